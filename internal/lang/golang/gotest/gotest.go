// Package gotest runs `go test` in the sandbox, on the packages that a change reaches, and reads what it reports as inert data.
package gotest

import (
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"proofmark/internal/lang"
	"proofmark/internal/lang/golang/impact"
	"proofmark/internal/lang/golang/toolchain"
	"proofmark/internal/lang/reach"
	"proofmark/internal/lang/testrun"
	"proofmark/internal/sandbox"
)

type suite struct {
	testrun.Site
	toolchain *toolchain.Toolchain
	missing   *lang.Problem
}

// New returns a project's Go tests.
func New(ctx context.Context, site testrun.Site) testrun.Suite {
	s := &suite{Site: site, missing: site.Unfit("go test")}
	var err error
	if s.toolchain, err = toolchain.Find(ctx); err != nil {
		s.missing = testrun.Lacking(err)
	}
	return s
}

func (s *suite) Missing() *lang.Problem    { return s.missing }
func (*suite) IsModule(file string) bool   { return impact.IsTest(file) && impact.IsSource(file) }
func (*suite) IsSupport(file string) bool  { return strings.Contains("/"+file, "/testdata/") }
func (*suite) Settings(_, _ string) string { return "" }
func (*suite) Command(_, _ string) string  { return "" }

func (s *suite) HasTests(tree string) bool {
	return slices.ContainsFunc(s.jobsIn(tree), func(j job) bool { return len(j.testsIn(tree)) > 0 })
}

// job is what one go command tests: packages of a module or, outside any, one file with its tests.
type job struct {
	folder  string   // in which it runs
	folders []string // of its packages, from the project's root
	files   []string
}

func (s *suite) jobsIn(tree string) (jobs []job) {
	reached := s.Reached
	if reached == nil {
		reached = reach.Files(tree, impact.IsSource)
	}
	modules, loose := map[string][]string{}, map[string]bool{}
	for _, file := range reached {
		folder := packageOf(tree, file)
		module, isInModule := moduleOf(tree, folder)
		switch stem := strings.TrimSuffix(strings.TrimSuffix(file, ".go"), "_test"); {
		case folder == "":
		case isInModule && !slices.Contains(modules[module], folder):
			modules[module] = append(modules[module], folder)
		case !isInModule && impact.IsSource(file):
			loose[stem] = true
		}
	}
	for _, module := range slices.Sorted(maps.Keys(modules)) {
		jobs = append(jobs, job{folder: module, folders: modules[module]})
	}
	for _, stem := range slices.Sorted(maps.Keys(loose)) {
		if files := slices.DeleteFunc([]string{stem + ".go", stem + "_test.go"}, func(file string) bool { return !exists(tree, file) }); len(files) > 0 {
			jobs = append(jobs, job{folder: path.Dir(stem), folders: []string{path.Dir(stem)}, files: files})
		}
	}
	return jobs
}

func exists(tree, file string) bool {
	_, err := os.Lstat(filepath.Join(tree, file))
	return err == nil
}

func sourcesIn(tree, folder string) (files []string) {
	entries, _ := os.ReadDir(filepath.Join(tree, folder))
	for _, entry := range entries {
		if file := path.Join(folder, entry.Name()); impact.IsSource(file) && !entry.IsDir() && impact.IsBuilt(tree, file) {
			files = append(files, file)
		}
	}
	return files
}

// packageOf returns the folder of a source, or the nearest package above any other file; or "".
func packageOf(tree, file string) string {
	for folder := path.Dir(file); ; folder = path.Dir(folder) {
		if len(sourcesIn(tree, folder)) > 0 {
			return folder
		}
		if folder == "." || impact.IsSource(file) {
			return ""
		}
	}
}

func moduleOf(tree, folder string) (string, bool) {
	for ; !exists(tree, path.Join(folder, "go.mod")); folder = path.Dir(folder) {
		if folder == "." {
			return "", false
		}
	}
	return folder, true
}

// Run builds everything before it runs anything, so that the cache is kept while only the toolchain has written to it.
func (s *suite) Run(ctx context.Context, plan testrun.Plan) (*testrun.Run, error) {
	staged, err := testrun.Stage(plan)
	if err != nil {
		return nil, err
	}
	defer staged.Remove()
	run, jobs := testrun.NewRun(), s.jobsIn(staged.Path)
	if run.HasCollected = len(jobs) == 0; run.HasCollected {
		return run, nil
	}
	caches := openCaches(s.toolchain, s.Root)
	limited, cancel := context.WithTimeout(ctx, plan.Timeout)
	defer cancel()
	process, err := s.Sandbox.Start(limited, s.job(staged.Path, caches))
	if err != nil {
		return nil, err
	}
	t := &tester{shell: newShell(process), plan: plan, tree: staged.Path, run: run, goCommand: s.goCommand(), buildsEnd: time.Now().Add(plan.Timeout * 3 / 4)}
	err = t.testAll(jobs, caches)
	process.Kill()
	switch exit, obstacle := process.Wait(), obstacle(""); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.As(err, &obstacle):
		run.Trouble = string(obstacle)
	case err != nil:
		run.EndedEarly(limited, plan, exit)
	}
	return run, nil
}

// obstacle is why a run cannot go on, through no fault of the code's.
type obstacle string

func (o obstacle) Error() string { return string(o) }

var assignment = regexp.MustCompile(`(?s)^([A-Za-z_]\w*)=(.*)`)

// goCommand has the project's environment. That can name programs for the build to run, so nothing that is cached may be built with it.
func (s *suite) goCommand() (command string) {
	for _, entry := range s.Env {
		if match := assignment.FindStringSubmatch(entry); match != nil && match[1] != "GOCACHE" && match[1] != "GOPATH" {
			command += match[1] + "=" + quoted(match[2]) + " "
		}
	}
	return command + quoted(filepath.Join(s.toolchain.Root, "bin", "go"))
}

func (s *suite) job(tree string, caches caches) sandbox.Job {
	env := append(s.toolchain.Env(), "PATH="+filepath.Join(s.toolchain.Root, "bin")+":/usr/bin:/bin", "LANG=C.UTF-8", "USER=guest", "GOFLAGS=-buildvcs=false")
	return sandbox.Job{
		Path: "/bin/sh", Args: []string{"-s"}, Env: env, Suite: true, Tree: tree, Hide: s.Hide,
		Read:   []string{s.toolchain.Root, s.toolchain.ModuleCache, string(caches.shared), string(caches.own)},
		Limits: sandbox.Limits{IsResident: true},
	}
}
