// Package npmtest runs the test scripts of a project's packages in the sandbox, and reads what they report as inert data.
package npmtest

import (
	"context"
	_ "embed" // for the driver
	"encoding/json"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/lang"
	"proofmark/internal/lang/javascript"
	"proofmark/internal/lang/reach"
	"proofmark/internal/lang/testrun"
	"proofmark/internal/sandbox"
)

//go:embed driver.js
var driver string

//go:embed preload.js
var preload string

const maxReport = 256 << 20

type suite struct {
	testrun.Site
	node    *javascript.Node
	npm     string // its script
	missing *lang.Problem
}

// New returns the tests of a project's packages.
func New(ctx context.Context, site testrun.Site) testrun.Suite {
	s := &suite{Site: site, missing: site.Unfit("npm test")}
	var err error
	if s.node, err = javascript.FindNode(ctx); err != nil {
		s.missing = testrun.Lacking(err)
	} else if s.npm = findNpm(s.node); s.npm == "" {
		s.missing = &lang.Problem{Reason: "there is no npm beside " + s.node.Path + " or on PATH", Cure: "install it"}
	}
	return s
}

// findNpm passes over a version manager's shim, which Node could not run.
func findNpm(node *javascript.Node) string {
	onPath, _ := exec.LookPath("npm")
	for _, link := range []string{filepath.Join(filepath.Dir(node.Path), "npm"), onPath} {
		if script, err := filepath.EvalSymlinks(link); err == nil && filepath.Ext(script) == ".js" {
			return script
		}
	}
	return ""
}

func (s *suite) Missing() *lang.Problem    { return s.missing }
func (s *suite) HasTests(tree string) bool { return len(s.packagesIn(tree)) > 0 }

// packagesIn returns, for the files that are reached, the nearest folders above that have a test script.
func (s *suite) packagesIn(tree string) []string {
	reached, tested := s.Reached, map[string]bool{}
	if reached == nil {
		reached = reach.Files(tree, func(file string) bool { return path.Base(file) == manifestName && !inTestFolder(file) })
	}
	for _, file := range reached {
		for folder := path.Dir(file); !tested[folder]; folder = path.Dir(folder) {
			if _, isKnown := tested[folder]; !isKnown {
				tested[folder] = manifestIn(tree, folder).script("test") != ""
			}
			if tested[folder] || folder == "." {
				break
			}
		}
	}
	maps.DeleteFunc(tested, func(_ string, isTested bool) bool { return !isTested })
	return slices.Sorted(maps.Keys(tested))
}

func (s *suite) Run(ctx context.Context, plan testrun.Plan) (*testrun.Run, error) {
	plan.Restore = slices.Clone(plan.Restore)
	for i, file := range plan.Restore {
		if path.Base(file.Path) == manifestName && file.Link == "" {
			plan.Restore[i].Content = withRunnerOf(file.Content, manifestIn(plan.Tree, path.Dir(file.Path)))
		}
	}
	staged, err := testrun.Stage(plan)
	if err != nil {
		return nil, err
	}
	defer staged.Remove()
	limited, cancel := context.WithTimeout(ctx, plan.Timeout)
	defer cancel()
	run, folders := testrun.NewRun(), s.packagesIn(staged.Path)
	declared := declaredIn(staged.Path, folders)
	installed := linkInstalled(s.Root, staged.Path)
	for _, folder := range folders {
		said, exit, err := s.start(limited, staged.Path, folder, installed, plan.Lines)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil && limited.Err() == nil:
			return nil, err
		case said == nil:
			run.EndedEarly(limited, plan, exit)
			return run, nil
		}
		said.settle(run, folder, declared[folder])
		said.cover(run, staged.Path, plan.Lines)
	}
	run.HasCollected = true
	return run, nil
}

// start returns no report if the driver did not get to its end.
func (s *suite) start(ctx context.Context, tree, folder string, installed []string, lines []lang.Line) (*report, sandbox.Exit, error) {
	wanted := []string{}
	for _, line := range lines {
		wanted = append(wanted, line.File)
	}
	flags := flagsFor(manifestIn(tree, folder), "test", len(wanted) > 0, func(name string) bool {
		return slices.ContainsFunc(installed, func(modules string) bool { _, err := os.Stat(filepath.Join(modules, name)); return err == nil })
	})
	input, _ := json.Marshal(map[string]any{ // all are strings
		"preload": preload, "source": tree, "folder": folder, "wanted": slices.Compact(wanted), "command": append([]string{s.node.Path, s.npm, "test", "--silent", "--"}, flags...),
	})
	bin, npm := filepath.Dir(s.node.Path), filepath.Dir(filepath.Dir(s.npm))
	env := []string{
		"PATH=" + bin + ":/usr/bin:/bin", "LANG=C.UTF-8", "USER=guest", "CI=true", "NO_COLOR=1",
		"npm_config_offline=true", "npm_config_update_notifier=false", "npm_config_loglevel=silent",
	}
	process, err := s.Sandbox.Start(ctx, sandbox.Job{
		Path: s.node.Path, Args: []string{"-e", driver}, Env: testrun.Overridden(append(s.node.Job().Env, env...), s.Env), Suite: true, Tree: tree, Hide: s.Hide,
		Read:   slices.Concat(s.node.Job().Read, []string{filepath.Join(bin, "npm"), filepath.Join(bin, "npx"), npm}, installed),
		Limits: sandbox.Limits{IsResident: true},
	})
	if err != nil {
		return nil, sandbox.Exit{}, err
	}
	go func() {
		_, _ = process.Stdin.Write(input) // a guest that does not read it ends early
		_ = process.Stdin.Close()
	}()
	said := &report{}
	if json.NewDecoder(io.LimitReader(process.Stdout, maxReport)).Decode(said) != nil {
		said = nil
	}
	_, _ = io.Copy(io.Discard, io.LimitReader(process.Stdout, maxReport))
	process.Kill()
	return said, process.Wait(), nil
}

// flagsFor asks the runner that a script ends with, if it is a known one, to tell of each test and to count lines.
func flagsFor(m manifest, name string, wantsLines bool, isInstalled func(name string) bool) []string {
	script := m.script(name)
	last := strings.Fields(script[strings.LastIndexAny(script, "&;|")+1:])
	if len(last) == 3 && last[0] == "npm" && last[1] == "run" && name == "test" && last[2] != name {
		return append([]string{"--"}, flagsFor(m, last[2], wantsLines, isInstalled)...)
	}
	runs := func(name string) bool {
		return !slices.Contains(last, "run-s") && !slices.Contains(last, "npm") &&
			slices.ContainsFunc(last, func(word string) bool {
				return strings.TrimPrefix(stemOf(word), "_") == name && !strings.HasSuffix(word, "/")
			})
	}
	var flags, counting []string
	switch {
	case runs("jest"):
		flags = []string{"--json", "--outputFile=$HOME/report/jest.json", "--watchman=false"}
		counting = []string{"--coverage", "--coverageReporters=json", "--coverageDirectory=$HOME/istanbul", "--coverageThreshold={}"}
	case runs("vitest"):
		flags = []string{"--reporter=json", "--outputFile=$HOME/report/vitest.json"}
		if isInstalled("@vitest/coverage-v8") && !strings.Contains(script, "--coverage") {
			counting = []string{"--coverage.enabled", "--coverage.reporter=json", "--coverage.reportsDirectory=$HOME/istanbul"}
		}
	case runs("mocha"):
		flags = []string{"--reporter=tap"}
	case runs("ava"):
		flags = []string{"--tap"}
	}
	if wantsLines && !strings.Contains(script, "--coverageDirectory") {
		flags = append(flags, counting...)
	}
	return flags
}

func stemOf(word string) string { return strings.TrimSuffix(path.Base(word), ".js") }

// linkInstalled gives a staged tree the project's installed packages, and returns the folders that hold them.
// A workspace's own packages lead into the tree, so that each side is tested with its own code.
func linkInstalled(root, tree string) (installed []string) {
	root, _ = filepath.EvalSymlinks(root)
	var link func(folder string)
	link = func(folder string) {
		entries, _ := os.ReadDir(filepath.Join(root, folder))
		if os.Mkdir(filepath.Join(tree, folder), 0o755) != nil {
			return // it is committed
		}
		for _, entry := range entries {
			name := filepath.Join(folder, entry.Name())
			target, _ := filepath.EvalSymlinks(filepath.Join(root, name))
			if own, err := filepath.Rel(root, target); err == nil && filepath.IsLocal(own) && !strings.Contains(own, "node_modules") {
				target, _ = filepath.Rel(folder, own)
			}
			if strings.HasPrefix(entry.Name(), "@") {
				link(name)
			} else if !strings.HasPrefix(entry.Name(), ".") || entry.Name() == ".bin" { // the others are caches, which must be writable
				_ = os.Symlink(target, filepath.Join(tree, name))
			}
		}
	}
	for _, file := range reach.Files(tree, func(file string) bool { return path.Base(file) == manifestName }) {
		folder := filepath.Join(filepath.Dir(file), "node_modules")
		if info, err := os.Stat(filepath.Join(root, folder)); err == nil && info.IsDir() {
			installed = append(installed, filepath.Join(root, folder))
			link(folder)
		}
	}
	return installed
}
