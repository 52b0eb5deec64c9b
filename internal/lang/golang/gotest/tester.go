package gotest

import (
	_ "embed" // for the script
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"proofmark/internal/lang/testrun"
)

//go:embed start.sh
var startScript string

// maxRounds bounds how often a package runs again without the tests that failed.
const maxRounds = 4

// tester is one run.
type tester struct {
	*shell
	plan testrun.Plan
	tree string // on the host
	run  *testrun.Run

	buildsEnd time.Time
	goCommand string // for the tests themselves
}

func (t *tester) testAll(jobs []job, caches caches) error {
	if err := t.do("set -- "+quoted(t.tree)+"\n"+startScript, ignore); err != nil {
		return err
	}
	for _, c := range []cache{caches.shared, caches.own} {
		if err := c.link(t.shell); err != nil {
			return err
		}
	}
	const public = `{{if and (not .ForTest) (or .Standard (and .Module .Module.Version (not .Module.Replace)))}}{{.ImportPath}}{{end}}`
	for _, step := range []struct {
		cache
		command func(j job) string
	}{
		{caches.shared, func(j job) string {
			return "go list -e -deps -test -f " + quoted(public) + " " + j.arguments(j.folders) + " 2>/dev/null | xargs " + t.inTime() + "go list -e -export testing runtime/coverage"
		}},
		{caches.own, func(j job) string {
			return t.inTime() + "go list -e -export -test " + t.coverFlags(j) + j.arguments(j.folders)
		}},
	} {
		for _, j := range jobs {
			if err := t.do(j.enter()+step.command(j), ignore); err != nil {
				return err
			}
		}
		if err := step.keep(t.shell); err != nil {
			return err
		}
	}
	for _, j := range jobs {
		if err := t.test(j); err != nil {
			return err
		}
	}
	t.run.HasCollected = true
	return nil
}

// inTime stops a build early enough for what it has made to be kept, so that runs which are short of time still get further each time.
func (t *tester) inTime() string {
	return fmt.Sprintf("${timeout:+timeout %.1f} ", max(time.Until(t.buildsEnd).Seconds(), 0.1))
}

func (j job) enter() string { return `cd "$HOME/tree"/` + quoted(j.folder) + " && " }

func (j job) relative(name string) string {
	relative, _ := filepath.Rel(j.folder, name)
	return "./" + filepath.ToSlash(relative)
}

func (j job) arguments(folders []string) string {
	if j.files != nil {
		folders = j.files
	}
	var words []string
	for _, name := range folders {
		words = append(words, j.relative(name))
	}
	return quoted(words...)
}

// coverFlags has only the packages with wanted lines counted.
func (t *tester) coverFlags(j job) string {
	patterns := map[string]bool{}
	for _, line := range t.plan.Lines {
		if module, _ := moduleOf(t.tree, path.Dir(line.File)); j.files == nil && module == j.folder && packageOf(t.tree, line.File) != "" {
			patterns[j.relative(path.Dir(line.File))] = true
		} else if slices.Contains(j.files, line.File) {
			return "-cover "
		}
	}
	if len(patterns) == 0 {
		return ""
	}
	return quoted("-coverpkg="+strings.Join(slices.Sorted(maps.Keys(patterns)), ",")) + " "
}

// test runs a package again without its failed tests, if one of them has kept the rest from running or their coverage from counting.
func (t *tester) test(j job) error {
	events := newEvents(t, j)
	flags := t.coverFlags(j)
	if flags != "" {
		flags += `-coverprofile="$HOME/profile" `
	}
	if t.plan.Reach != nil {
		flags += quoted("-run="+anyOf(events.reaching(t.plan))) + " "
	}
	round := func(folders []string, skipped []string) error {
		command := t.goCommand + ` test -json -vet=off -count=1 -timeout=0 -exec="$HOME/run-tests" ` + flags + quoted("-skip="+anyOf(skipped)) + " " + j.arguments(folders)
		if err := t.do(j.enter()+command, events.take); err != nil {
			return err
		}
		return events.finish(folders)
	}
	if err := round(j.folders, nil); err != nil {
		return err
	}
	for _, folder := range j.folders {
		p := events.packages[folder]
		for skipped, rounds := 0, 0; len(p.failed) > skipped && (p.hasCrashed || t.coverFlags(j) != "") && rounds < maxRounds; rounds++ {
			skipped, p.hasCrashed = len(p.failed), false
			if err := round([]string{folder}, p.failed); err != nil {
				return err
			}
		}
	}
	return t.readCoverage(events)
}

func anyOf(names []string) string {
	var patterns []string
	for _, name := range names {
		patterns = append(patterns, regexp.QuoteMeta(name))
	}
	return "^(" + strings.Join(patterns, "|") + ")$"
}
