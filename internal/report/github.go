package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

const (
	maxAnnotations   = 10   // of each level; GitHub drops the rest of a step's
	annotationLength = 4000 // the runner cuts a message at 4,096 characters
)

// JudgedNothing reports whether a run was refused before it could judge anything, as when no sandbox works.
// Gates that only read the sources do not count.
func JudgedNothing(report *verdict.Report) bool {
	return !report.Accepted && (report.Sandbox == "none" || report.Status == verdict.NotRun || len(report.Claims) == 0)
}

// annotation is one workflow command of GitHub Actions. With no file, it is about the whole run.
type annotation struct {
	level, title string
	file         string
	region       sarifRegion
	lines        []string
}

// GitHub writes annotations: errors for what failed, warnings for what is undecided, and notices for the reviewer.
func GitHub(w io.Writer, report *verdict.Report) error {
	var text strings.Builder
	all := annotations(report)
	for _, level := range []string{"error", "warning", "notice"} {
		shown := slices.DeleteFunc(slices.Clone(all), func(a annotation) bool { return a.level != level })
		if len(shown) > maxAnnotations {
			rest := count(len(shown)-maxAnnotations+1, "more "+level) + "; the JSON report has them all"
			shown = append(shown[:maxAnnotations-1], annotation{level: level, title: "and more", lines: []string{rest}})
		}
		for _, a := range shown {
			text.WriteString(a.command())
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func annotations(report *verdict.Report) []annotation {
	undecided := "warning"
	if JudgedNothing(report) {
		undecided = "error"
	}
	var all []annotation
	subjects := subjectsOf(report)
	for _, f := range findings(triage(subjects).open) {
		role, at := verdict.RoleCandidate, verdict.Position{File: f.File, Line: f.Line}
		if f.Counterexample != nil && f.Counterexample.At != nil {
			at = *f.Counterexample.At
		} else if f.Spec != nil && faultsSpec(f.Claim) {
			role, at = verdict.RoleSpec, *f.Spec
		}
		a := annotation{level: undecided, title: string(f.Status), lines: explained(report, f.conclusion(), f.evidenceAndCure())}
		if f.Status == verdict.Failed {
			a.level = "error"
		}
		all = append(all, a.at(report, role, at))
	}
	for _, s := range subjects {
		if s.fallsShort(report) {
			a := annotation{level: undecided, title: string(s.Status), lines: explained(report, s.shortfall(report), heldFields(s.claims, nil))}
			all = append(all, a.at(report, verdict.RoleCandidate, verdict.Position{File: s.File, Line: leadingClaim(s.claims).Line}))
		}
	}
	if isRefused(report) && len(all) == 0 {
		all = append(all, annotation{level: undecided, title: "refused", lines: []string{refusal(report)}})
	}
	if replay := report.Replay; replay != nil && !replay.Reproduced {
		all = append(all, annotation{level: "error", title: "replay", lines: append([]string{replayConclusion(replay)}, replayLines(report)...)})
	}
	return append(all, notices(report)...)
}

// notices tell of what an accepted run let through.
func notices(report *verdict.Report) (all []annotation) {
	if report.Change != nil {
		for _, allowance := range report.Change.Allowed {
			if len(allowance.Covers) > 0 {
				by := "--allow"
				if allowance.Commit != "" {
					by = fmt.Sprintf("a trailer of commit %.8s", allowance.Commit)
				}
				line := fmt.Sprintf("%s allows %s, which covers %s", by, allowance.Name, series(allowance.Covers, maxNames))
				all = append(all, annotation{level: "notice", title: "allowed", lines: []string{line}})
			}
		}
	}
	if report.Strength != nil {
		for _, s := range report.Strength.Survivors {
			conclusion := fmt.Sprintf("the spec lets through a bug planted in %s (%s)", s.Subject, s.Kind)
			a := annotation{level: "notice", title: "survivor", lines: append(explained(report, conclusion, survivorFields(s)), diffLines(s.Diff)...)}
			all = append(all, a.at(report, verdict.RoleCandidate, verdict.Position{File: s.File, Line: s.Line}))
		}
	}
	return all
}

func explained(report *verdict.Report, conclusion string, fields []field) []string {
	return append([]string{cmp.Or(conclusion, "no reason is given")}, plainLines(report, func(p *page) { p.fields(fields...) })...)
}

func (a annotation) at(report *verdict.Report, role verdict.Role, at verdict.Position) annotation {
	if at.File != "" {
		a.file, a.region = projectPath(report, at.File), region(report, role, at)
	}
	return a
}

var (
	// The runner finds ##[command] anywhere in a line that it has not taken for a command already.
	dataEscapes     = strings.NewReplacer("%", "%25", "\n", "%0A", "##[", `##\x5b`)
	propertyEscapes = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C", "##[", `##\x5b`)
)

func (a annotation) command() string {
	place := ""
	if a.file != "" {
		r := a.region
		place = fmt.Sprintf("file=%s,line=%d,endLine=%d,col=%d,endColumn=%d,", propertyEscapes.Replace(Printable(a.file)), r.StartLine, r.EndLine, r.StartColumn, r.EndColumn)
	}
	title := propertyEscapes.Replace(Printable(Clip(program+" "+a.title, nameLength)))
	return fmt.Sprintf("::%s %stitle=%s::%s\n", a.level, place, title, dataEscapes.Replace(a.message()))
}

// message cuts the longest lines first, so that a huge call does not push out what the call gave.
func (a annotation) message() string {
	lines := bothEnds(a.lines, 2*maxLines)
	for length := annotationLength; ; length /= 2 {
		var clipped []string
		for _, line := range lines {
			clipped = append(clipped, Clip(Printable(line), length))
		}
		if text := strings.Join(clipped, "\n"); len(text) <= annotationLength || length == 0 {
			return text
		}
	}
}
