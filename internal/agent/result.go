package agent

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/project/patch"
	"proofmark/internal/verify"
)

// resultOf reports the best try. The exit code must be the last candidate's, so one that would change it is only pointed to.
func (r *run) resultOf(l *codeLoop) *Result {
	if len(l.Tries) == 0 {
		result := r.withoutCandidate(l.Attempts)
		result.Report.Attempts = l.Attempts
		return result
	}
	exitOf := func(try *codeTry) int { return try.Candidate.judged.ExitCode() }
	last := l.Tries[len(l.Tries)-1]
	shown, best := l.Best(func(try *codeTry) bool { return exitOf(try) == exitOf(last) }), l.Best(nil)
	firstOf := func(try *codeTry) int { // a repeat is no try of its own
		return l.Tries[slices.IndexFunc(l.Tries, func(other *codeTry) bool { return other.Key == try.Key })].Number
	}
	r.record.Shown, r.record.Best = firstOf(shown), firstOf(best)
	result := &Result{Report: shown.Candidate.judged.Report, Patch: slices.Clone(shown.Candidate.patch)}
	result.Report.Attempts = l.Attempts
	if r.record.Best != r.record.Shown && r.record.Best > 0 {
		result.Report.Notes = append(result.Report.Notes, fmt.Sprintf("attempt %d came nearer, and was %s; --json has its patch", best.Number, best.Status))
	}
	// A spec that nobody approved is not saved, as a later check would take it for the user's.
	for _, spec := range r.specs {
		if spec.Text != nil && spec.Doubt == nil {
			result.Patch = append(result.Patch, patch.File{Path: spec.Spec, New: *spec.Text})
		}
	}
	return result
}

// withoutCandidate is the result of a run that judged no code.
func (r *run) withoutCandidate(attempts []verdict.Attempt) *Result {
	claim := verdict.Claim{
		Subject: "the task", Name: string(verdict.KindLoads), Kind: verdict.KindLoads, Method: verdict.Static,
		Status: verdict.Unresolved, Reason: "no code came to be judged",
	}
	if len(attempts) > 0 && r.record.Stopped != verdict.StopProvider {
		claim.Reason += "; the last attempt: " + attempts[len(attempts)-1].Reason
	} else {
		claim.Status = verdict.NotRun
	}
	report := verify.NewReport(r.settings)
	report.Claims = []verdict.Claim{claim}
	for _, spec := range r.specs {
		report.Sources = append(report.Sources, spec.Sources()...)
	}
	return &Result{Report: report}
}

// finish makes a candidate's report that of the whole run.
func (r *run) finish(result *Result, begun *verdict.Report) {
	report := result.Report
	report.ID, report.Started, report.Seconds = begun.ID, begun.Started, time.Since(begun.Started).Round(time.Millisecond).Seconds()
	report.Claims, report.Patch = append(report.Claims, r.research...), new(result.Patch.Diff())
	report.Agent, r.record.Usage = r.record, r.budget.Spent
	report.Sandbox = cmp.Or(report.Sandbox, "none")
	if report.Attempts == nil {
		report.Attempts = []verdict.Attempt{}
	}
	if len(report.Recipe.Checks) == 0 { // a spec that was examined alone stood against no candidate
		report.Sources = slices.DeleteFunc(report.Sources, func(source verdict.Source) bool { return source.Role == verdict.RoleCandidate })
		report.Recipe = verdict.Recipe{}
	}
	if result.Stale = r.draft.Thawed(); result.Stale != nil {
		report.Notes = append(report.Notes, result.Stale.Error())
	}
	if report.Conclude(); !report.Accepted && r.draft.Original("__init__.py") != nil {
		report.Notes = append(report.Notes, "the project's root is a package, whose copy cannot be imported by its name; run from the folder above it")
	}
}
