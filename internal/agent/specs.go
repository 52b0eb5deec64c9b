package agent

import (
	"context"
	"fmt"
	"slices"

	"proofmark/internal/core/verdict"
	"proofmark/internal/project/draft"
)

const user = "user"

// takeUsersSpecs returns a result if one of them is at fault, since no code could then be accepted.
func (r *run) takeUsersSpecs(ctx context.Context) (*Result, error) {
	ctx, cancel := r.budget.Context(ctx)
	defer cancel()
	for _, target := range r.Targets {
		if target.Spec == "" {
			continue
		}
		r.tell(verdict.StageExamining, "examining the spec %s", target.Spec)
		spec, err := r.draft.Examine(ctx, target, nil)
		if err != nil {
			return nil, err
		}
		if spec.IsFaulty() {
			r.stop(verdict.StopSpec, "the spec is at fault, so no code was written")
			return &Result{Report: spec.Report}, nil
		}
		r.specs = append(r.specs, spec)
	}
	// From here on they are out of every model's sight.
	return nil, r.draft.Freeze(r.specs)
}

// freeze shows each spec, asks for approval where that is needed, and fixes them all by hash.
func (r *run) freeze(ctx context.Context) error {
	for _, spec := range r.specs {
		frozen := verdict.FrozenSpec{File: spec.File, Spec: spec.Spec, SHA256: spec.Digest(), Author: user, Examples: spec.Examples}
		for _, lazy := range spec.Lazy {
			frozen.Lazy = append(frozen.Lazy, lazy.String())
		}
		if spec.Text != nil {
			frozen.Text, frozen.Author = *spec.Text, r.record.SpecAttempts[len(r.record.SpecAttempts)-1].Model
		}
		spec.Doubt = doubtOf(spec)
		frozen.Approved = spec.Doubt == nil
		event := verdict.Event{Kind: verdict.EventSpec, Spec: new(frozen)}
		if spec.Text == nil {
			event.Source = spec.Sources()[0].Text
		}
		r.Events.Send(event)
		if !frozen.Approved && r.Approve != nil {
			r.budget.Pause(func() { frozen.Approved = r.Approve(ctx, frozen) })
		}
		if frozen.Approved {
			spec.Doubt = nil
		}
		r.record.Specs = append(r.record.Specs, frozen)
	}
	for _, spec := range r.specs {
		if err := r.draft.GuardTarget(spec.File); err != nil {
			return fmt.Errorf("%w; keep the specs from importing the files that are to be written", err)
		}
	}
	return r.draft.Freeze(r.specs)
}

func doubtOf(spec *draft.Spec) *verdict.Doubt {
	if spec.Text != nil {
		return &verdict.Doubt{Reason: "a model wrote the spec, and nobody approved it", Cure: "read the spec (--json has its text), then save it and name it with --spec; or add --approve-spec"}
	}
	if at := slices.IndexFunc(spec.Lazy, func(lazy draft.Lazy) bool { return !lazy.MayBeMeant }); at >= 0 {
		return &verdict.Doubt{
			Reason: fmt.Sprintf("the spec is too weak to write code against: `%s` meets it as %s", spec.Lazy[at].Body, spec.Lazy[at].Function),
			Cure:   "add an oracle, an ensures or a law that this breaks; or add --approve-spec",
		}
	}
	return nil
}
