package prover

import (
	"context"
	"fmt"
	"slices"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lean"
)

const commandName = "lean prove"

// report is the gate's on the folder as it is. The gate ran on the last change, so it runs again only after an edit by hand.
func (r *run) report(ctx context.Context) (*verdict.Report, error) {
	report, err := r.draft.FinalReport(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s was edited during the run, and could not be judged again; run `proofmark lean check` on it: %w", r.Out, err)
	}
	prover := &verdict.LeanProver{
		Out: r.Out, Resumed: r.draft.Resumed(), SettledBefore: r.settledBefore,
		Open: []string{}, Swapped: append([]string{}, r.draft.Swapped()...), Suspects: []verdict.LeanSuspect{},
	}
	for _, hole := range r.openHoles() {
		if slices.Contains(prover.Open, hole.Obligation) {
			continue
		}
		prover.Open = append(prover.Open, hole.Obligation)
		if values, isSuspect := r.suspect[hole.Obligation]; isSuspect {
			prover.Suspects = append(prover.Suspects, verdict.LeanSuspect{Obligation: hole.Obligation, Values: values})
		}
	}
	report.Lean.Prover, report.Attempts = prover, append([]verdict.Attempt{}, r.attempts...)
	report.Agent = &verdict.Agent{Command: commandName, Specs: []verdict.FrozenSpec{}, Usage: r.budget.Spent, Written: []string{r.Out}}
	if r.Models != nil {
		report.Agent.Provider = r.Models.Name
	}
	report.Agent.Stopped, report.Agent.StopReason = r.whyStopped(ctx)
	if report != r.draft.Report() {
		report.Agent.Stopped, report.Agent.StopReason = verdict.StopInterrupted, r.Out+" was edited during the run; the verdict is for what is there now"
	}
	r.stamp(report)
	return report, nil
}

func (r *run) whyStopped(ctx context.Context) (verdict.Stop, string) {
	open := r.openHoles()
	switch {
	case r.draft.Report().Accepted:
		return verdict.StopAccepted, ""
	case len(open) == 0:
		return verdict.StopSettled, ""
	case r.fault != nil:
		return verdict.StopInterrupted, r.fault.Error()
	case r.isOver(ctx), r.Models == nil && r.isUntried:
		return r.budget.Lapse(ctx)
	case r.Models == nil && slices.ContainsFunc(open, r.needsCode):
		return r.stopped, "only a model writes code, and " + r.reason
	case r.Models == nil:
		return r.stopped, "the tactics close no more, and " + r.reason
	case r.stopped != "":
		return r.stopped, r.reason
	case len(filter(open, r.isHopeless)) == len(open):
		return verdict.StopSettled, "all that is open seems false, so no model was asked to prove it"
	default:
		return verdict.StopAttempts, fmt.Sprintf("what is open did not move within the limit of %d on attempts; raise --attempts, or set a stronger model", r.budget.Attempts)
	}
}

// unbegun reports on a base that could not be opened here, or not in time. The gate says what is lacking, in the words of a check.
func (r *run) unbegun(ctx context.Context, request lean.Request) (*verdict.Report, error) {
	files, err := lean.ReadFiles(request.Base)
	if err != nil {
		return nil, err
	}
	isLate := r.budget.Left() <= 0
	report, err := lean.Judge(ctx, request, files, r.budget.Left())
	if err != nil {
		return nil, err
	}
	if isLate {
		report.Claims[0].Reason, report.Claims[0].Cure = fmt.Sprintf("it was not built within %s", r.budget.Time), "raise --max-time"
	}
	report.Settings.BudgetSeconds, report.Attempts = r.budget.Time.Seconds(), []verdict.Attempt{}
	r.stamp(report)
	report.Conclude()
	return report, nil
}

func (r *run) stamp(report *verdict.Report) {
	report.Started, report.Seconds = r.started.UTC().Truncate(time.Millisecond), seconds(r.started)
}
