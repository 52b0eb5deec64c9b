package bench

import (
	"context"
	"fmt"
	"slices"
	"time"

	"proofmark/internal/agent/loop"
	"proofmark/internal/core/verdict"
)

// StopError means that a run could not be made, for a reason that is not the model's.
const StopError verdict.Stop = "error"

// Trial is one run of a model's attempts at one thing.
type Trial struct {
	Accepted bool              `json:"accepted"`
	Status   verdict.Status    `json:"status"`
	Stopped  verdict.Stop      `json:"stopped"`
	Reason   string            `json:"stop_reason,omitempty"`
	Seconds  float64           `json:"seconds"`
	Attempts []verdict.Attempt `json:"attempts"`
	verdict.Usage
}

// counts is false for a run that was denied its attempts, which says nothing about the model.
func (t Trial) counts() bool {
	return t.Accepted || slices.Contains([]verdict.Stop{verdict.StopSettled, verdict.StopAttempts, verdict.StopTime}, t.Stopped)
}

func (t Trial) stop(why verdict.Stop, reason string) Trial {
	t.Stopped, t.Reason = why, reason
	return t
}

// runTrial gives a run what is left of the whole bench's limit on cost. locate says where in the bench a fault was.
func runTrial(ctx context.Context, whole loop.Limits, spent verdict.Usage, locate func(fault string) string, run func(loop.Limits) (*verdict.Report, error)) Trial {
	const interrupted = "it was interrupted"
	t, limits := Trial{Usage: verdict.Free(), Attempts: []verdict.Attempt{}}, whole
	switch {
	case ctx.Err() != nil:
		return t.stop(verdict.StopInterrupted, interrupted)
	case whole.Cost != nil && spent.Cost == nil:
		return t.stop(verdict.StopCost, "the cost so far is unknown, so --max-cost cannot be kept to; set PROOFMARK_MODEL_PRICES, or leave the limit out")
	case whole.Cost != nil:
		limits.Cost = new(max(*whole.Cost-*spent.Cost, 0))
	}

	began := time.Now()
	report, err := run(limits)
	t.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	if report != nil && report.Agent != nil {
		t.Accepted, t.Status, t.Usage = report.Accepted, report.Status, report.Agent.Usage
		t.Stopped, t.Reason, t.Attempts = report.Agent.Stopped, report.Agent.StopReason, append(t.Attempts, report.Attempts...)
	} else {
		t.Usage = verdict.Usage{} // it may have spent something
	}
	switch {
	case t.Accepted:
		return t
	case ctx.Err() != nil:
		return t.stop(verdict.StopInterrupted, interrupted)
	case err != nil:
		return t.stop(StopError, locate(err.Error()))
	case report.Agent == nil: // it had no sandbox
		return t.stop(StopError, locate(report.Claims[0].Reason))
	case t.Stopped == verdict.StopSpec:
		return t.stop(verdict.StopSpec, locate(t.Reason))
	case t.Stopped == verdict.StopCost && whole.Cost != nil && t.Cost != nil: // its reason names only what was left
		return t.stop(verdict.StopCost, fmt.Sprintf("another request could pass the limit of $%g; raise --max-cost", *whole.Cost))
	default:
		return t
	}
}
