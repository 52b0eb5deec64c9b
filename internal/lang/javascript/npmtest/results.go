package npmtest

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/lang/reach"
	"proofmark/internal/lang/testrun"
)

// report is what the driver prints.
type report struct {
	Ending  string // how the script failed; empty if it did not
	Output  string
	Reports []struct { // in Jest's form, which is Vitest's too
		TestResults []struct {
			Name, Status, Message string
			AssertionResults      []struct {
				FullName, Title, Status string
				FailureMessages         []string
			}
		}
	}
	Scripts      []script
	Instrumented []instrumented
}

// declaration is a test as its source shows it.
type declaration struct {
	file, title string
	line        int
	isOff       bool
	mustFail    bool // runners tell of such a test as passed when it fails
}

var (
	declares = regexp.MustCompile("(?m)^(?:[^/\\n]*?[^\\w./\\n])?(x?)(?:it|test|describe|suite)((?:\\.\\w+)*)\\(\\s*(?:\"([^\"\\n]*)\"|'([^'\\n]*)'|`([^`$]*)`)(\\s*,\\s*\\{\\s*(?:skip|todo))?")
	comments = regexp.MustCompile(`(?ms)^\s*/\*.*?\*/`)
)

// declaredIn returns the tests of each package. A file of tests is one too, with no title.
func declaredIn(tree string, folders []string) map[string][]declaration {
	all := map[string][]declaration{}
	for _, file := range reach.Files(tree, func(file string) bool { return isModule(file) && !strings.Contains(file, "node_modules/") }) {
		source, _ := reach.Read(tree, file)
		source = comments.ReplaceAllStringFunc(source, func(comment string) string { return strings.Repeat("\n", strings.Count(comment, "\n")) })
		found := []declaration{{file: file}}
		for _, at := range declares.FindAllStringIndex(source, -1) {
			match := declares.FindStringSubmatch(source[at[0]:at[1]])
			isOff := match[1]+match[6] != "" || strings.Contains(match[2], "skip") || strings.Contains(match[2], "todo") ||
				strings.Contains(source, ".only(") && !strings.Contains(match[2], "only")
			mustFail := strings.Contains(match[2], ".fail")
			found = append(found, declaration{file, match[3] + match[4] + match[5], 1 + strings.Count(source[:at[0]], "\n"), isOff || mustFail, mustFail})
		}
		for _, folder := range folders {
			if folder == "." || strings.HasPrefix(file, folder+"/") {
				all[folder] = append(all[folder], found...)
			}
		}
	}
	return all
}

// settle notes each test that the runner told of, and the script as one more. A test's id is FILE::TITLE.
func (r *report) settle(run *testrun.Run, folder string, declared []declaration) {
	manifest := path.Join(folder, manifestName)
	tests := r.fromJest(declared)
	if len(tests) == 0 {
		tests = fromTAP(r.Output, manifest, declared)
	}
	taken := map[string]int{}
	for _, test := range tests {
		if test.State == testrun.Passed && slices.ContainsFunc(declared, func(d declaration) bool { return d.mustFail && d.file == test.File && d.line == test.Line }) {
			test.State = testrun.XFailed
		}
		if taken[test.ID]++; taken[test.ID] > 1 {
			test.ID += fmt.Sprintf("[%d]", taken[test.ID])
		}
		test.Traceback, test.Reason = testrun.FromRoot(test.Traceback), shortened(testrun.FromRoot(test.Reason))
		run.Settle(test)
	}
	whole := testrun.Outcome{ID: manifest + "::test", File: manifest, State: testrun.Passed}
	switch {
	case slices.ContainsFunc(tests, func(test testrun.Outcome) bool { return test.State == testrun.Failed }):
		run.Expect(whole.ID)
		run.Notes = append(run.Notes, "no line counts as run by the test script of "+manifest+", since some of its tests fail")
	case r.Ending != "":
		whole.State, whole.Reason, whole.Traceback = testrun.Failed, "the script "+r.Ending, testrun.FromRoot(r.Output[max(0, len(r.Output)-4000):])
		if absent := notFound.FindStringSubmatch(r.Output); absent != nil && strings.HasSuffix(r.Ending, " 127") {
			whole.Reason = "the script starts " + absent[1] + ", which is not installed; run `npm install`"
			if slices.Contains([]string{"pnpm", "yarn", "bun", "deno"}, absent[1]) { // seldom a dependency
				whole.Reason = "the script starts " + absent[1] + ", which the sandbox lacks; have the script call the test runner itself"
			}
		}
		if hasBegun := len(tests) > 0 || tapStart.MatchString(r.Output); hasBegun && len(r.Reports) == 0 && !tapEnd.MatchString(r.Output) {
			run.Trouble = whole.Reason
		} else if shortfall := lowCoverage.FindString(r.Output); len(tests) > 0 && shortfall != "" {
			whole.Reason, whole.LacksCoverage = shortened(shortfall), true
		}
		run.Settle(whole)
	case len(tests) > 0 || isEmpty.MatchString(r.Output):
		whole.IsSum = true
		run.Settle(whole)
	default:
		run.Settle(whole)
		run.Notes = append(run.Notes, "the test script of "+manifest+" does not tell of single tests, so it counts as one")
	}
	// A runner that tells of no tests would not show that one is dropped, so the sources do.
	for _, test := range declared {
		if len(tests) == 0 && !test.isOff {
			run.Expect(strings.TrimSuffix(test.file+"::"+test.title, "::"))
		}
	}
}

var (
	isEmpty     = regexp.MustCompile(`(?m)^(# tests 0|1\.\.0)$`)
	notFound    = regexp.MustCompile(`(?m)^sh: (?:(?:line )?\d+: )?(\S{1,80}): (?:command )?not found$`)
	tapStart    = regexp.MustCompile(`(?m)^TAP version \d+$`)
	tapEnd      = regexp.MustCompile(`(?m)^1\.\.\d+`)
	lowCoverage = regexp.MustCompile(`ERROR: Coverage for .* does not meet .*`)
)

func shortened(reason string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(reason), "\n")
	return strings.ToValidUTF8(first[:min(len(first), 300)], "")
}

var colour = regexp.MustCompile("\x1b\\[[0-9;]*m")

func (r *report) fromJest(declared []declaration) (tests []testrun.Outcome) {
	for _, document := range r.Reports {
		for _, module := range document.TestResults {
			file := testrun.FromRoot(module.Name)
			if message := colour.ReplaceAllString(module.Message, ""); module.Status == "failed" && len(module.AssertionResults) == 0 {
				reason := strings.TrimPrefix(strings.TrimSpace(message), "● Test suite failed to run")
				tests = append(tests, testrun.Outcome{ID: file, File: file, State: testrun.Failed, IsCollector: true, Reason: reason, Traceback: message})
			}
			for _, test := range module.AssertionResults {
				outcome := testrun.Outcome{ID: file + "::" + strings.TrimSpace(test.FullName), File: file, Body: test.FullName, State: testrun.Skipped}
				if test.Status == "passed" || test.Status == "failed" {
					outcome.State = testrun.State(test.Status)
				}
				if at := slices.IndexFunc(declared, func(d declaration) bool { return d.file == file && d.title == test.Title }); at >= 0 {
					outcome.Line = declared[at].line
				}
				outcome.Traceback = colour.ReplaceAllString(strings.Join(test.FailureMessages, "\n"), "")
				outcome.Reason = outcome.Traceback
				tests = append(tests, outcome)
			}
		}
	}
	return tests
}
