package npmtest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/lang/testrun"
)

var (
	tapResult = regexp.MustCompile(`^( *)(not )?ok \d+(?: -)? ?(.*?)(?: # ((?i:skip|todo)).*| # time=.*)?$`)
	tapHeader = regexp.MustCompile(`^( *)# (Subtest: )?(.*)`)
	tapError  = regexp.MustCompile(`(?m)^\s*(?:error|message): (?:[|>]-?\s+)?(.+)`)
	tapPlan   = regexp.MustCompile(`^ *1\.\.\d+`)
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
		} else if tapPlan.MatchString(line) {
			isDetail = false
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
		title, among := withoutPrefix(title, declared)
		test := testrun.Outcome{File: manifest, State: testrun.Passed, Body: title}
		if at := place(among, cmp.Or(heading, title)); at != nil {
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
		tests[i].Traceback = withoutFences(test.Traceback)
		if tests[i].Reason = tests[i].Traceback; tapError.MatchString(test.Traceback) {
			tests[i].Reason = unquoted(tapError.FindStringSubmatch(test.Traceback)[1])
		}
	}
	return withCrashes(tests, manifest, declared)
}

// withoutFences returns what a block of YAML holds, at the margin.
func withoutFences(detail string) string {
	var kept strings.Builder
	margin, isFirst := "", true
	for line := range strings.Lines(detail) {
		if text := strings.TrimSpace(line); text != "---" && text != "..." && text != "" {
			if isFirst {
				margin, _, _ = strings.Cut(line, text)
				isFirst = false
			}
			kept.WriteString(strings.TrimPrefix(line, margin))
		}
	}
	return kept.String()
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
