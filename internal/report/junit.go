package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

type junitDocument struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suite junitSuite `xml:"testsuite"`
}

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuite struct {
	junitTotals
	Timestamp  string          `xml:"timestamp,attr,omitempty"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Detail  string `xml:",chardata"`
}

// JUnit writes a test case for each claim. Viewers show a skipped case as green, so a claim that
// refuses a run without having failed is an error.
func JUnit(w io.Writer, report *verdict.Report) error {
	suite := junitSuite{Cases: junitCases(report)}
	suite.junitTotals = totals(suite.Cases, report.Seconds)
	if !report.Started.IsZero() {
		suite.Timestamp = report.Started.UTC().Format("2006-01-02T15:04:05") // the format has no zone
	}
	suite.Properties = []junitProperty{{"outcome", outcome(report)}, {"status", oneLine(string(report.Status))}}
	if report.Strength != nil {
		suite.Properties = append(suite.Properties, junitProperty{"strength", strengthConclusion(report.Strength)})
	}
	for _, fact := range runFacts(report) {
		suite.Properties = append(suite.Properties, junitProperty{fact.name, fact.value})
	}
	// The encoder replaces the characters that XML forbids and Printable lets through.
	document, err := xml.MarshalIndent(junitDocument{junitTotals: suite.junitTotals, Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, document)
	return err
}

func junitCases(report *verdict.Report) []junitCase {
	var cases []junitCase
	for _, s := range subjectsOf(report) {
		for _, claim := range s.claims {
			cases = append(cases, claimCase(report, s, claim))
		}
	}
	if isRefused(report) && !slices.ContainsFunc(cases, func(c junitCase) bool { return c.Failure != nil || c.Error != nil }) {
		problem := &junitProblem{Message: oneLine(refusal(report)), Type: oneLine(string(report.Status))}
		cases = append(cases, junitCase{Class: program, Name: "verdict", Error: problem})
	}
	if report.Replay != nil {
		cases = append(cases, replayCase(report))
	}
	// Of cases with one name GitLab shows only one, which might be the one that passed.
	taken := map[[2]string]bool{}
	for i, c := range cases {
		for n := i + 1; taken[[2]string{c.Class, cases[i].Name}]; n++ {
			cases[i].Name = fmt.Sprintf("%s (%d)", c.Name, n)
		}
		taken[[2]string{c.Class, cases[i].Name}] = true
	}
	return cases
}

func replayCase(report *verdict.Report) junitCase {
	conclusion, detail := oneLine(replayConclusion(report.Replay)), strings.Join(replayLines(report), "\n")
	if report.Replay.Reproduced {
		return junitCase{Class: program, Name: "replay", Output: conclusion + "\n" + detail}
	}
	return junitCase{Class: program, Name: "replay", Failure: &junitProblem{Message: conclusion, Type: "NOT_REPRODUCED", Detail: detail}}
}

func claimCase(report *verdict.Report, s subject, claim verdict.Claim) junitCase {
	file := oneLine(projectPath(report, claim.File))
	c := junitCase{Class: file, Name: oneLine(claim.Subject + ": " + claimTitle(claim)), File: file, Line: max(claim.Line, 0)}
	if isStatic(claim) {
		if c.Name = oneLine(claim.Subject); claim.File == "" {
			c.Class, c.File = program, ""
		} else {
			c.Name = oneLine(claim.Subject + ": " + claim.Reason)
		}
	}
	if claim.Status.Reaches(verdict.Supported) {
		alone := subject{verdict.Subject{Name: s.Name, Status: claim.Status}, []verdict.Claim{claim}}
		c.Output = strings.Join(plainLines(report, func(p *page) { p.held(alone) }), "\n")
		if s.fallsShort(report) && s.isLimitedBy(claim) {
			c.Error = &junitProblem{Message: oneLine(s.shortfall(report)), Type: oneLine(string(s.Status)), Detail: c.Output}
		}
		return c
	}
	f := findings([]verdict.Claim{claim})[0]
	problem := &junitProblem{
		Message: oneLine(f.conclusion()),
		Type:    oneLine(string(claim.Status)),
		Detail:  strings.Join(plainLines(report, func(p *page) { p.finding(f) }), "\n"),
	}
	switch {
	case s.discounts(claim):
		c.Skipped = &junitProblem{Message: "the spec is at fault, so this claim counts for nothing"}
	case claim.Status == verdict.Failed:
		c.Failure = problem
	case report.Accepted || s.leftOut(claim):
		c.Skipped = &junitProblem{Message: problem.Message}
	default:
		c.Error = problem
	}
	return c
}

func totals(cases []junitCase, seconds float64) junitTotals {
	if !(seconds > 0) {
		seconds = 0
	}
	sum := junitTotals{Name: program, Tests: len(cases), Time: fmt.Sprintf("%.3f", seconds)}
	for _, c := range cases {
		switch {
		case c.Failure != nil:
			sum.Failures++
		case c.Error != nil:
			sum.Errors++
		case c.Skipped != nil:
			sum.Skipped++
		}
	}
	return sum
}
