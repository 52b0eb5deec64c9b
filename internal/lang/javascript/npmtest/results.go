package npmtest

import (
	"cmp"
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
			found = append(found, declaration{file, match[3] + match[4] + match[5], 1 + strings.Count(source[:at[0]], "\n"), isOff})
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
		run.Settle(whole)
	case len(tests) > 0 || isEmpty.MatchString(r.Output):
		run.Expect(whole.ID)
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

var isEmpty = regexp.MustCompile(`(?m)^(# tests 0|1\.\.0)$`)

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

var (
	tapResult = regexp.MustCompile(`^( *)(not )?ok \d+(?: -)? ?(.*?)(?: # ((?i:skip|todo)).*| # time=.*)?$`)
	tapHeader = regexp.MustCompile(`^( *)# (Subtest: )?(.*)`)
	tapError  = regexp.MustCompile(`(?m)^\s*(?:error|message): (?:[|>]-?\s+)?(.+)`)
)

// fromTAP reads the Test Anything Protocol. A test is placed by finding its title in the sources.
func fromTAP(output, manifest string, declared []declaration) (tests []testrun.Outcome) {
	var open []string // the subtests around a line
	heading, lastDepth, isDetail := "", 0, false
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\r\n")
		match := tapResult.FindStringSubmatch(line)
		if header := tapHeader.FindStringSubmatch(line); header != nil && header[2] != "" {
			open, isDetail = append(open[:min(len(open), len(header[1])/4)], header[3]), false
		} else if header != nil && slices.ContainsFunc(declared, func(d declaration) bool { return d.title == header[3] }) {
			heading, isDetail = header[3], false // tape names a test, and then tells of its assertions
		} else if match == nil && isDetail && len(tests[len(tests)-1].Traceback) < 8<<10 {
			tests[len(tests)-1].Traceback += line + "\n"
		}
		if match == nil {
			continue
		}
		depth := len(match[1]) / 4
		isHolder := depth < lastDepth
		lastDepth, isDetail = depth, false
		if isHolder && (match[2] == "" || slices.ContainsFunc(tests, func(test testrun.Outcome) bool {
			return test.State == testrun.Failed && strings.Contains(test.Body, match[3]+" > ")
		})) {
			continue
		}
		title := testrun.FromRoot(strings.Join(slices.DeleteFunc(append(slices.Clone(open[:min(len(open), depth)]), heading, match[3]), func(part string) bool { return part == "" }), " > "))
		test := testrun.Outcome{File: manifest, State: testrun.Passed, Body: title}
		if at := place(declared, cmp.Or(heading, title)); at != nil {
			test.File, test.Line = at.file, at.line
		}
		if test.ID = test.File + "::" + title; match[4] != "" {
			test.State = testrun.Skipped
		} else if match[2] != "" {
			test.State, isDetail = testrun.Failed, true
		}
		if test.File == title && test.State == testrun.Failed { // Node tells of a file as a test if it has none, or dies
			test.ID, test.IsCollector = test.File, true
		}
		tests = append(tests, test)
	}
	for i, test := range tests {
		if tests[i].Reason = strings.TrimPrefix(strings.TrimSpace(test.Traceback), "---"); tapError.MatchString(test.Traceback) {
			tests[i].Reason = unquoted(tapError.FindStringSubmatch(test.Traceback)[1])
		}
	}
	return tests
}

func unquoted(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == text[last] && strings.ContainsAny(text[:1], `'"`) {
		return text[1:last]
	}
	return text
}

// place returns the declaration with the longest title that a test's full one ends with, in the file that accounts for most of it.
func place(declared []declaration, title string) (best *declaration) {
	shares := map[string]int{}
	for _, d := range declared {
		if strings.Contains(title, d.title) {
			shares[d.file] += len(d.title)
		}
	}
	for i, d := range declared {
		if d.title == "" && d.file == title {
			return &declared[i]
		}
		if d.title != "" && strings.HasSuffix(title, d.title) &&
			(best == nil || cmp.Or(len(d.title)-len(best.title), shares[d.file]-shares[best.file]) > 0) {
			best = &declared[i]
		}
	}
	return best
}
