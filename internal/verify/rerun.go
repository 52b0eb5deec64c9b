package verify

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
	"proofmark/internal/search"
)

// Before a claim is accepted, its corpus runs again in fresh workers, the candidate's with no instrumentation. That
// catches code that behaves only while it is watched, and a spec that answers differently the second time.

const (
	firstRetained   = 400 // the small inputs, all kept
	retainEvery     = 16
	maxRetained     = 4000
	maxRetainedWork = 2_000_000
	maxRetainedSize = 16 << 10
)

var rerunLimits = lang.Limits{Steps: 1 << 50, Time: time.Second, Bytes: value.MaxBytes}

type retained struct {
	input *search.Input
	want  lang.Outcome
	novel bool
	work  int
}

func (h *hunt) retain(input *search.Input, t *trial, novel bool) {
	if h.refused || t.standing != returned && t.standing != raised || len(h.retained) >= maxRetained {
		return
	}
	checked, work := h.tally.Checked(), t.steps+len(t.arguments)+len(t.want.Result)
	sampled := (checked <= firstRetained || checked%retainEvery == 0) && h.retainedWork < maxRetainedWork && len(t.want.Result) < maxRetainedSize
	if novel && h.retainedWork < 4*maxRetainedWork || sampled {
		// A copy lets go of the reply that the result is a part of.
		want := lang.Outcome{Kind: t.want.Kind, Result: value.Encoded(strings.Clone(string(t.want.Result))), Details: t.want.Details}
		h.retained, h.retainedWork = append(h.retained, retained{input, want, novel, work}), h.retainedWork+work
	}
}

func (h *hunt) rerun() error {
	h.fresh.candidate.Close()
	p := &pair{judge: h.fresh.judge, candidate: h.newCandidateRunner(false), keeps: h.language.Recalls && h.watchedSubject() != nil}
	defer p.candidate.Close()
	if h.proof.endsSearch() { // the spec was translated, so it cannot answer differently in another process
		p.judge = h.searching.judge
	} else if _, isCompiled := h.spec.(lang.Learner); isCompiled && h.change == nil {
		// A reference that wavers does so in a new process of the same build too, which saves linking another.
		p.judge = lang.NewRunner(h.ctx, h.spec, true, h.specOptions(), h.clock)
		defer p.judge.Close()
	}
	limits := rerunLimits
	limits.Time = max(limits.Time, h.limits.Time)
	all := slices.Concat(h.retained, h.repetitions())
	inputs := make([]*search.Input, len(all))
	for i, kept := range all {
		inputs[i] = kept.input
	}
	for done := 0; done < len(inputs) && !h.refused; {
		trials, err := h.target.try(p, callsOf(inputs[done:min(done+batchSize, len(inputs))], false), limits)
		if errors.Is(err, lang.ErrBudget) && done >= min(len(inputs), minInputs)/4 && done > 0 {
			h.remarks += fmt.Sprintf("; the budget allowed only %d of %d to be run again without instrumentation", done, len(inputs))
			break // a slow candidate has had all the time that there is
		}
		if err != nil {
			return err
		}
		for i := range trials {
			if err := h.review(p, &all[done+i], &trials[i]); err != nil {
				return err
			}
		}
		done += len(trials)
	}
	for _, runner := range []*lang.Runner{h.searching.candidate, p.candidate} {
		if lost := runner.Unexplained; lost != nil && !h.refused {
			runner.Unexplained = nil
			return &undecided{Problem: lang.Problem{
				Reason: "the candidate stopped once (" + lost.Error() + "), and the same calls did not stop it again",
				Cure:   "take out what varies from run to run, or run the check again on a quieter machine",
			}}
		}
	}
	if err := h.checkKept(p); err != nil {
		return err
	}
	if err := h.checkRoom(p); err != nil {
		return err
	}
	return h.checkBreaks(p)
}

func (h *hunt) review(p *pair, kept *retained, t *trial) error {
	if h.hasSpec() && !h.target.agrees(&kept.want, &t.want) && (h.change == nil || !hasUnsteadySet(t.arguments)) {
		return h.wavering(t)
	}
	if t.standing == overran && !h.refused {
		_, err := h.retryGenerously(t, true) // it ended under far tighter limits before
		if h.noteRefusal(true); h.refused {
			h.noteWitness(h.statement.Name, kept.input.Arguments)
		}
		return err
	}
	return h.pursue(p, kept.input, t)
}
