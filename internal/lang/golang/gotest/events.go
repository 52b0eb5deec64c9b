package gotest

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"proofmark/internal/lang/reach"
	"proofmark/internal/lang/testrun"
)

const maxOutput = 8 << 10 // of one test

// events turns what `go test -json` prints into outcomes. A test's id is FILE::NAME, and a subtest's FILE::NAME[SUBTEST].
type events struct {
	*tester
	job      job
	module   string
	packages map[string]*tested // by folder
	builds   map[string]string  // what the compiler said, by package
	plain    string             // what the go command said outside any event
}

// tested is a package.
type tested struct {
	folder               string
	declared             map[string]testrun.Outcome // by name
	output               map[string]string          // by test; "" is the package's own
	running, failed      []string
	lastFailed           string
	hasEnded, hasCrashed bool
}

func newEvents(t *tester, j job) *events {
	manifest, _ := reach.Read(t.tree, path.Join(j.folder, "go.mod"))
	e := &events{tester: t, job: j, module: modfile.ModulePath([]byte(manifest)), packages: map[string]*tested{}, builds: map[string]string{}}
	for _, folder := range j.folders {
		e.packages[folder] = &tested{folder: folder, declared: map[string]testrun.Outcome{}, output: map[string]string{}}
	}
	for _, test := range j.testsIn(t.tree) {
		e.packages[path.Dir(test.File)].declared[nameOf(test)] = test
	}
	return e
}

func nameOf(test testrun.Outcome) string { return test.ID[len(test.File+"::"):] }

// reaching returns the names of the tests that a hasty run takes.
func (e *events) reaching(plan testrun.Plan) (names []string) {
	for _, p := range e.packages {
		for name := range p.declared {
			if slices.Contains(plan.Reach.Names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// fromRoot turns an import path within the module into a path from the project's root.
func (e *events) fromRoot(importPath string) string {
	if e.job.files != nil {
		return e.job.folder
	}
	return path.Join(e.job.folder, strings.TrimPrefix(importPath, e.module))
}

func appended(text, more string) string {
	if len(text) > maxOutput {
		return text
	}
	return text + more
}

func (e *events) take(line string) {
	var event struct{ Action, Package, ImportPath, Test, Output, FailedBuild string }
	if json.Unmarshal([]byte(line), &event) != nil {
		e.plain = appended(e.plain, line+"\n")
		return
	}
	p := e.packages[e.fromRoot(event.Package)]
	switch {
	case event.Action == "build-output":
		e.builds[event.ImportPath] = appended(e.builds[event.ImportPath], event.Output)
	case p == nil || event.Package == "":
	case event.Action == "output":
		if text := strings.TrimSpace(event.Output); !strings.HasPrefix(text, "=== ") && !strings.HasPrefix(text, "--- ") {
			p.output[event.Test] = appended(p.output[event.Test], event.Output)
			p.hasCrashed = p.hasCrashed || strings.HasPrefix(text, "panic: ")
		}
	case event.Action == "run":
		p.running, e.run.During = append(p.running, event.Test), p.outcomeOf(event.Test).ID
		e.run.Expect(e.run.During)
	case !slices.Contains([]string{"pass", "fail", "skip"}, event.Action):
	case event.Test != "":
		e.settle(p, event.Test, map[string]testrun.State{"pass": testrun.Passed, "fail": testrun.Failed, "skip": testrun.Skipped}[event.Action])
	case event.Action == "fail":
		e.failPackage(p, e.builds[event.FailedBuild])
	default:
		p.hasEnded = true
	}
}

func (p *tested) outcomeOf(test string) testrun.Outcome {
	name, subtest, isSubtest := strings.Cut(test, "/")
	outcome, isDeclared := p.declared[name]
	if !isDeclared {
		outcome = testrun.Outcome{ID: p.folder + "::" + name, File: p.folder}
	}
	if isSubtest {
		outcome.ID, outcome.Body = outcome.ID+"["+subtest+"]", outcome.Body+subtest
	}
	return outcome
}

var complaint = regexp.MustCompile(`(?m)^(?:panic: |fatal error: ).*|^\s+\S+\.go:\d+: .+`)

func (e *events) settle(p *tested, test string, state testrun.State) {
	outcome := p.outcomeOf(test)
	name, _, _ := strings.Cut(test, "/")
	p.running, outcome.State = slices.DeleteFunc(p.running, func(other string) bool { return other == test }), state
	if state != testrun.Passed {
		outcome.Traceback = testrun.FromRoot(cmp.Or(p.output[test], p.output[name], p.output[""]))
		first, _, _ := strings.Cut(outcome.Traceback, "\n")
		outcome.Reason = strings.TrimSpace(cmp.Or(complaint.FindString(" "+strings.Replace(outcome.Traceback, "panic: ", "\npanic: ", 1)), first))
		outcome.Reason = strings.ToValidUTF8(outcome.Reason[:min(len(outcome.Reason), 300)], "")
	}
	delete(p.output, test)
	isTold := slices.Contains(p.failed, name) && p.lastFailed != test && strings.HasPrefix(p.lastFailed, test+"/")
	if state == testrun.Failed && !slices.Contains(p.failed, name) {
		p.failed = append(p.failed, name)
	}
	if state == testrun.Failed && isTold { // by a subtest
		return
	} else if state == testrun.Failed {
		p.lastFailed = test
	}
	e.run.Settle(outcome)
}

var diagnostic = regexp.MustCompile(`(?m)^(\S+\.(?:go|s)):(\d+)(?::\d+)?: (.*)`)

// failPackage accounts for a failure that no test has owned up to.
func (e *events) failPackage(p *tested, built string) {
	p.hasEnded = true
	for _, test := range slices.Backward(slices.Clone(p.running)) {
		p.hasCrashed = true
		e.settle(p, test, testrun.Failed)
	}
	if len(p.failed) > 0 && built == "" {
		return
	}
	output := testrun.FromRoot(cmp.Or(built, e.plain+p.output[""]))
	first, _, _ := strings.Cut(output, "\n")
	outcome := testrun.Outcome{ID: p.folder, State: testrun.Failed, File: p.folder, IsCollector: true, Reason: first, Traceback: output}
	if at := diagnostic.FindStringSubmatch(output); at != nil {
		outcome.File, outcome.Reason, outcome.IsUnbuilt = path.Join(e.job.folder, at[1]), at[3], true
		outcome.Line, _ = strconv.Atoi(at[2])
	}
	if e.run.Settle(outcome); outcome.IsUnbuilt {
		return
	}
	for _, test := range p.declared { // the process died before them, or after
		if _, hasRun := e.run.Outcomes[test.ID]; !hasRun {
			e.run.Expect(test.ID)
		}
	}
}

// unfetched is how the go command says that it would need the network.
var unfetched = regexp.MustCompile(`.*(GOPROXY=off|module lookup disabled|toolchain not available|requires go >=|read-only file system|no space left on device).*`)

// finish fails the packages of which the go command said nothing, as when it cannot read go.mod.
func (e *events) finish(folders []string) error {
	said := e.plain + strings.Join(slices.Sorted(maps.Values(e.builds)), "")
	if line := unfetched.FindString(said); line != "" {
		return obstacle("the sandbox is offline, and needs what `go mod download` fetches (" + testrun.FromRoot(line) + ")")
	}
	for _, folder := range folders {
		if p := e.packages[folder]; !p.hasEnded {
			e.failPackage(p, "")
		}
		e.packages[folder].hasEnded = false
	}
	e.plain, e.run.During = "", ""
	return nil
}
