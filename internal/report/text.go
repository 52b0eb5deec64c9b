package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

// Options say how and for whom a report is shown.
type Options struct {
	Palette
	Command []string // the words that repeat the run; none for a run that is read back from the ledger
}

// Text writes a report for a person: what broke, what is undecided, what held, and what to do next.
func Text(w io.Writer, report *verdict.Report, options Options) error {
	p := &page{Options: options, report: report}
	p.replay()
	p.patch()
	subjects, passedGates := withoutPassedGates(subjectsOf(report))
	claims := triage(subjects)
	p.findings(claims.open)
	p.blank()
	p.aside("also failed", claims.examples)
	p.aside("not run", claims.leftOut)
	for _, s := range subjects {
		if s.held() && report.Lean == nil && p.showsHeld(s) {
			p.held(s)
		}
	}
	p.leanHeld(subjects)
	p.strength()
	p.blank()
	p.fields(slices.Concat(agentFields(report), changeFields(report), projectFields(report), leanFields(report), []field{value("gates passed", series(passedGates, maxNames), reasonLength)})...)
	for _, note := range report.Notes {
		p.line(p.Quiet("note:") + " " + oneLine(note))
	}
	p.closing()
	_, err := io.WriteString(w, strings.Join(p.lines, "\n")+"\n")
	return err
}

// Findings explains some of a report's claims that did not hold, and nothing else.
func Findings(report *verdict.Report, claims []verdict.Claim) string {
	part := *report
	part.Claims = claims
	p := &page{report: &part}
	p.findings(triage(subjectsOf(&part)).open)
	return strings.TrimSpace(strings.Join(p.lines, "\n"))
}

func (p *page) findings(open []verdict.Claim) {
	found := findings(open)
	for _, f := range found[:min(len(found), maxFindings)] {
		p.finding(f)
	}
	if len(found) > maxFindings {
		p.unshown(found[maxFindings:])
	}
}

func (p *page) aside(label string, names []string) {
	if len(names) > 0 {
		p.line("  " + p.Quiet(label+": "+Printable(series(names, maxNames))))
	}
}

func (p *page) unshown(rest []*finding) {
	var subjects []string
	for _, f := range rest {
		subjects = appendNew(subjects, f.Subject)
	}
	p.blank()
	p.line(fmt.Sprintf("... and %s more, in %s (--json has them all)", Number(len(rest)), Printable(series(subjects, maxNames))))
}
