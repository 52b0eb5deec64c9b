// Package agent writes code until it earns a verdict: it settles a spec, has a model or a search propose patches,
// and feeds back what the verifier says. It only proposes; every status in its reports is the verifier's.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"proofmark/internal/agent/loop"
	"proofmark/internal/agent/model"
	"proofmark/internal/agent/research"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/project/change"
	"proofmark/internal/project/draft"
	"proofmark/internal/project/patch"
	"proofmark/internal/verify"
)

// MaxTaskBytes is the limit on a task's words.
const MaxTaskBytes = 32 << 10

// Target is a file to write, and its spec. Paths are absolute or from the root. One of the two may be empty.
type Target = draft.Target

// Job is what to write, with what, and within which limits.
type Job struct {
	// Task is empty for a repair of the targets as they are.
	Task    string
	Targets []Target
	// Language is that of the files which no target names. Nil means their spec's, or Python.
	Language *lang.Language
	// Models is nil if none is to be used, and NoModel then says why.
	Models   *model.Models
	NoModel  string
	Research *research.Client // may be nil
	Limits   loop.Limits
	// Approve is asked about a spec that a model wrote, or that lazy code meets. Nil approves none.
	Approve func(ctx context.Context, spec verdict.FrozenSpec) bool
	Events  verdict.Events
	// Redact takes keys out of what is sent and recorded. It may be nil.
	Redact func(string) string
}

// Result is a run's report, and the patch that this is about.
type Result struct {
	Report *verdict.Report
	Patch  patch.Patch
	// Stale says why the verdict no longer speaks for the work tree, so that the patch is not to be written.
	Stale error
}

// run is the state of one job.
type run struct {
	Job
	draft    *draft.Draft
	budget   *loop.Budget
	settings verdict.Settings
	record   *verdict.Agent

	specs    []*draft.Spec
	sources  []research.Source
	research []verdict.Claim
}

// Run never changes the project. An error means that an input could not be used. Once a model has been asked, there is always a result.
func Run(ctx context.Context, request change.Request, job Job) (*Result, error) {
	begun := verify.NewReport(request.Settings)
	if job.Redact == nil {
		job.Redact = func(text string) string { return text }
	}
	job.Task = job.Redact(strings.ToValidUTF8(strings.TrimSpace(job.Task), "\uFFFD"))
	r := &run{Job: job, budget: loop.NewBudget(job.Limits), settings: request.Settings}
	r.record = &verdict.Agent{Command: map[bool]string{true: "fix", false: "solve"}[r.isFix()], Task: job.Task, Specs: []verdict.FrozenSpec{}}
	if job.Models != nil {
		r.record.Provider = job.Models.Name
	}
	if len(job.Task) > MaxTaskBytes {
		return nil, errors.New("the task is longer than the limit of 32 KiB; shorten it, or put the details in a spec")
	}
	var err error
	if r.draft, err = draft.Open(ctx, request); err != nil {
		return nil, err
	}
	defer r.draft.Close()
	if err := r.locateTargets(); err != nil {
		return nil, err
	}
	result, err := r.work(ctx)
	switch isPaidFor := len(r.record.SpecAttempts) > 0; {
	case err == nil:
	case ctx.Err() == nil && r.budget.Left() <= 0, ctx.Err() != nil && isPaidFor:
		r.stop(r.budget.Lapse(ctx))
		result = r.withoutCandidate(nil)
	case isPaidFor:
		r.stop(verdict.StopSpec, err.Error())
		result = r.withoutCandidate(nil)
	default:
		return nil, err
	}
	r.finish(result, begun)
	return result, nil
}

func (r *run) isFix() bool { return r.Task == "" }

func (r *run) tell(stage verdict.Stage, format string, args ...any) {
	r.Events.Send(verdict.Event{Kind: verdict.EventStage, Stage: stage, Text: fmt.Sprintf(format, args...)})
}

func (r *run) stop(why verdict.Stop, reason string) {
	r.record.Stopped, r.record.StopReason = why, reason
}

// work takes the user's specs before anything that costs money, and every spec before any code.
func (r *run) work(ctx context.Context) (*Result, error) {
	if unable, err := r.expectTargets(ctx); unable != nil || err != nil {
		return unable, err
	}
	if faulty, err := r.takeUsersSpecs(ctx); faulty != nil || err != nil {
		return faulty, err
	}
	if !r.isFix() {
		r.lookUp(ctx)
	}
	if len(r.specs) < max(len(r.Targets), 1) {
		if unsettled, err := r.draftSpecs(ctx); unsettled != nil || err != nil {
			return unsettled, err
		}
	}
	if err := r.freeze(ctx); err != nil {
		return nil, err
	}
	return r.writeCode(ctx)
}

func (r *run) noModel() string { return cmp.Or(r.NoModel, model.ErrNotSet.Error()) }
