package agent

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/report"
)

// Limits on what is fed back.
const (
	maxFindings       = 8
	maxValueLength    = 600
	maxLessonBytes    = 24 << 10
	maxTracebackLines = 12
)

// finding is a claim that did not hold, in words that quote the candidate and never the spec's source.
type finding struct {
	Problem             string
	Call, Got, Expected string
	Traceback           string
	isOfOldVersion      bool
}

// findingsOf lists what the code's author could mend.
func findingsOf(r *verdict.Report) (findings []finding) {
	for _, claim := range r.Claims {
		needsProof := r.Status == verdict.Verified && !r.Accepted && isObstructedByCandidate(r, claim)
		isUnvouched := !r.Accepted && claim.Status == verdict.Supported && (claim.Kind == verdict.KindUnchanged || claim.Kind == verdict.KindExercised)
		if !needsProof && !isUnvouched && claim.Status != verdict.Failed && claim.Status != verdict.Unresolved || claim.Kind == verdict.KindSpec {
			continue
		}
		f := findingOf(r, claim)
		isTold := func(other finding) bool { return other == f || f.Call != "" && f.hasCallOf(other) }
		if !slices.ContainsFunc(findings, isTold) {
			findings = append(findings, f)
		}
	}
	return findings[:min(len(findings), maxFindings)]
}

func objectionsOf(findings []finding) (objections []verdict.Objection) {
	for _, f := range findings {
		objections = append(objections, verdict.Objection{Problem: f.Problem, Call: f.Call, Expected: f.Expected, Got: f.Got, Where: f.Traceback})
	}
	return objections
}

func isObstructedByCandidate(r *verdict.Report, claim verdict.Claim) bool {
	return claim.Obstacle != nil && candidateLine(r, *claim.Obstacle) != ""
}

func findingOf(r *verdict.Report, claim verdict.Claim) finding {
	f := finding{Problem: claim.Subject + ": " + report.Clip(claim.Reason, maxValueLength), isOfOldVersion: claim.Kind == verdict.KindUnchanged}
	if claim.Status == verdict.Failed && !claim.Kind.Gate() {
		f.Problem = claim.Subject + " " + report.Clip(claim.Reason, maxValueLength)
	}
	if claim.Status == verdict.Supported {
		f.Problem = claim.Subject + ": no spec judges it, and the edit to it cannot be shown to be harmless; leave it as it was"
	} else if f.isOfOldVersion {
		f.Problem += "; it must keep doing what it did"
	}
	at := claim.Obstacle
	if claim.Kind == verdict.KindLoads || claim.Kind == verdict.KindStatic {
		at = &verdict.Position{File: claim.File, Line: claim.Line}
	}
	if example := claim.Counterexample; example != nil {
		f.Call = report.Clip(strings.Join(slices.Concat(example.Setup, example.Before, []string{example.Call}), "; "), 4*maxValueLength)
		f.Got, f.Expected, at = report.Clip(example.Got, maxValueLength), report.Clip(example.Expected, maxValueLength), example.At
	}
	if at != nil && candidateLine(r, *at) != "" {
		f.Traceback = fmt.Sprintf("%s, line %d: %s", at.File, at.Line, candidateLine(r, *at))
	}
	if lines := strings.Split(strings.TrimSpace(claim.Traceback), "\n"); claim.Traceback != "" {
		passesThroughSpec := func(source verdict.Source) bool {
			return source.Role == verdict.RoleSpec && strings.Contains(claim.Traceback, path.Base(source.Path))
		}
		if slices.ContainsFunc(r.Sources, passesThroughSpec) { // only the error's own lines, which pytest marks
			lines = slices.DeleteFunc(lines, func(line string) bool { return !strings.HasPrefix(line, "E ") })
		}
		f.Traceback = report.Clip(strings.Join(lines[max(len(lines)-maxTracebackLines, 0):], "\n    "), 3*maxValueLength)
	}
	return f
}

func candidateLine(r *verdict.Report, at verdict.Position) string {
	for _, source := range r.Sources {
		if source.Path == at.File && source.Role == verdict.RoleSpec {
			return ""
		}
	}
	for _, source := range r.Sources {
		if lines := strings.Split(source.Text, "\n"); source.Path == at.File && 0 < at.Line && at.Line <= len(lines) {
			return report.Clip(strings.TrimSpace(lines[at.Line-1]), maxValueLength)
		}
	}
	return ""
}

// gistOf says in a line what became of a candidate.
func gistOf(r *verdict.Report, findings []finding) string {
	const length = 120
	if len(findings) > 0 {
		f := findings[0]
		if f.Call == "" || f.isOfOldVersion {
			return f.Problem
		}
		got := report.Clip(f.Got, length)
		if !isRaising(got) {
			got = "gave " + got
		}
		return fmt.Sprintf("%s %s; expected: %s", report.Clip(f.Call, length), got, report.Clip(f.Expected, length))
	}
	for _, claim := range r.Claims {
		if !r.Accepted && claim.Reason != "" && !claim.Status.Reaches(r.Settings.Require) && (!claim.Kind.Gate() || !claim.Status.Reaches(verdict.Supported)) {
			return claim.Reason
		}
	}
	return "it meets the spec"
}

// lessons are the counterexamples of every candidate so far.
type lessons []finding

func (l *lessons) add(findings []finding) {
	for _, f := range findings {
		if f.Call != "" && !slices.ContainsFunc(*l, f.hasCallOf) {
			*l = append(*l, f)
		}
	}
}

func (f finding) hasCallOf(other finding) bool {
	return f.Call == other.Call
}

// besides returns those that are not among some findings: all of them, or as many of the latest as fit.
func (l lessons) besides(findings []finding) (rest []finding) {
	room := maxLessonBytes
	for _, f := range slices.Backward(l) {
		if room -= len(f.Call) + len(f.Expected); room > 0 && !slices.ContainsFunc(findings, f.hasCallOf) {
			rest = append(rest, f)
		}
	}
	slices.Reverse(rest)
	return rest
}
