// Package prover fills the holes of a Lean repository: with the tactic portfolio, and then with a model on the agent's
// loop. It only proposes. The draft keeps what passes the gate, and every status in the report is the gate's.
package prover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"proofmark/internal/agent/loop"
	"proofmark/internal/agent/model"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lean"
	"proofmark/internal/lean/draft"
)

// DefaultTime bounds a run that names no limit.
const DefaultTime = 90 * time.Minute

// Job says where to write, with what, and within which limits.
type Job struct {
	Out string
	// Models is nil if none is to be used, and NoModel then says why.
	Models  *model.Models
	NoModel string
	// Limits.Attempts is how many replies in a row may gain nothing for some goals.
	Limits loop.Limits
	Events verdict.Events
	// Redact takes keys out of what is sent. It may be nil.
	Redact func(string) string
}

// run is the state of one job.
type run struct {
	Job
	draft         *draft.Draft
	budget        *loop.Budget
	started       time.Time
	settledBefore int

	attempts []verdict.Attempt
	route    loop.Route
	stopped  verdict.Stop // why the model is asked no more
	reason   string
	fault    error // of this machine's, which ends the run

	// By obligation: the goal states at which tactics gave up, and values that seem to refute it.
	stuck   map[string][]string
	suspect map[string]string
	// isUntried says that a full round of tactics might close more than the last one did.
	isUntried bool
	needCode  []string // the obligations in which the tactics found a sorry that is no proof
}

// Run never changes the base. An error means that an input could not be used. Once the folder is open there is a
// report, whatever ends the run.
func Run(ctx context.Context, request lean.Request, job Job) (*verdict.Report, error) {
	job.Limits.Time = cmp.Or(job.Limits.Time, DefaultTime)
	if job.Redact == nil {
		job.Redact = func(text string) string { return text }
	}
	r := &run{Job: job, budget: loop.NewBudget(job.Limits), started: time.Now(), stuck: map[string][]string{}, suspect: map[string]string{}}
	limited, cancel := r.budget.Context(ctx)
	defer cancel()
	base, err := lean.Open(limited, request)
	if err == nil {
		defer base.Close()
		r.draft, err = draft.Open(limited, base, job.Out)
	}
	if _, isUnavailable := errors.AsType[*lean.UnavailableError](err); err != nil && ctx.Err() == nil && (isUnavailable || limited.Err() != nil) {
		return r.unbegun(ctx, request)
	} else if err != nil {
		return nil, err
	}
	defer r.draft.Close()
	r.settledBefore = r.draft.Report().Lean.Settled
	r.work(ctx)
	return r.report(ctx)
}

// work fills the code first, since nothing closes until then, and tries what is free before what is not.
func (r *run) work(ctx context.Context) {
	if r.draft.Resumed() {
		r.tell("going on from %s: %s", r.Out, r.progress())
	} else {
		r.tell("writing to %s: %s", r.Out, r.progress())
	}
	if r.Models == nil {
		r.stopped, r.reason = verdict.StopNoModel, cmp.Or(r.NoModel, model.ErrNotSet.Error())
		r.tell("trying tactics alone: %s", r.reason)
		r.tryTactics(ctx, r.budget.Left())
		return
	}
	r.writeCode(ctx)
	r.tryTactics(ctx, r.budget.Left()/tacticsShare)
	r.writeProofs(ctx)
	if r.isUntried {
		r.tryTactics(ctx, r.budget.Left())
	}
}

func (r *run) isOver(ctx context.Context) bool {
	return ctx.Err() != nil || r.budget.Left() <= 0 || r.fault != nil
}

func (r *run) tell(format string, args ...any) {
	r.Events.Send(verdict.Event{Kind: verdict.EventStage, Stage: verdict.StageChecking, Text: fmt.Sprintf(format, args...)})
}

func (r *run) progress() string {
	counts := r.draft.Report().Lean
	return fmt.Sprintf("%d of %d settled", counts.Settled, counts.Obligations)
}
