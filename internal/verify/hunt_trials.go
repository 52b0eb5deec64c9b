package verify

import (
	"errors"
	"hash/maphash"
	"slices"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/search"
)

// What a hunt does with each trial that comes back.

// take acts on one trial of the search.
func (h *hunt) take(p *pair, input *search.Input, t *trial) error {
	if h.takesHang(p, input, t) {
		return nil
	}
	feedback := t.feedback(h.factor)
	if t.standing == overran {
		if err := h.examineOverrun(p, input, t); err != nil {
			return err
		}
		h.noteRefusal(true)
	}
	if err := h.record(p, input, t, !input.Repeat && h.isDistinct(input, t)); err != nil {
		return err
	}
	novel := h.search.Observe(input, feedback)
	if h.lively = h.lively || novel; !feedback.Overran && !input.Repeat {
		h.retain(input, t, novel)
	}
	return nil
}

// record counts a trial and pursues it. One whose difference may have come of a call that was cut
// short does not count, and is replaced by another in a new worker.
func (h *hunt) record(p *pair, input *search.Input, t *trial, counts bool) error {
	before := h.tally.Counts
	if counts {
		h.tally.count(t, h.spec.Language().Accidents)
		h.postpone(input, t)
	}
	err := h.pursue(p, input, t)
	if err == nil || !errors.As(err, &errDisturbed{}) || h.disturbances >= maxDisturbances {
		return err
	}
	h.disturbances, h.tally.Counts = h.disturbances+1, before
	p.candidate.Close()
	again, err := h.tryOne(p, t.arguments, h.limits)
	if err != nil {
		return err
	}
	*t = *again
	return h.record(p, input, t, counts)
}

// pursue follows up whatever is wrong in a trial.
func (h *hunt) pursue(p *pair, input *search.Input, t *trial) error {
	switch {
	case t.standing == faulty:
		return h.reportFault(p, input, t)
	case t.standing == obstructed && h.refused:
		h.withCandidate = false
	case t.standing == obstructed:
		if h.change != nil && t.got.Kind != lang.Raised {
			h.change.unsettled = append(h.change.unsettled, h.statement.Name)
		}
		return &undecided{Problem: *t.problem}
	}
	for _, b := range t.breaches {
		if h.claims[b.claim].Status != "" || !h.withCandidate || h.passesOver(t) {
			continue
		}
		shrunk, smallest, _, err := h.shrink(p, input, t, false, func(t *trial) bool { return slices.Contains(t.breaches, b) && h.wavered[t.arguments] == nil })
		if err == nil && h.keepsBack(shrunk, smallest, t) {
			continue
		}
		if err == nil {
			err = h.refute(smallest, t, b.claim)
		}
		if h.overlooks(smallest, err) {
			return h.pursue(p, input, t) // it may shrink another way
		}
		if err != nil {
			return err
		}
		if h.lastFailure().arguments != smallest.arguments {
			shrunk = input
		}
		h.noteWitness(h.statement.Name, shrunk.Arguments)
		h.noteRefusal(b.manner == crashed || h.claims[b.claim].Status == "")
	}
	return nil
}

// noteRefusal keeps the counts at which claims failed. With final set, the candidate is not called again.
func (h *hunt) noteRefusal(final bool) {
	for _, claim := range h.claims {
		if claim.Status == verdict.Failed && claim.InputsChecked == 0 {
			claim.Inputs, claim.InputsChecked = h.tally.Counts, max(h.tally.Checked(), 1)
			h.refused, h.withCandidate = true, h.withCandidate && !final
		}
	}
}

func (h *hunt) reportFault(p *pair, input *search.Input, t *trial) error {
	_, smallest, _, err := h.shrink(p, input, t, false, func(other *trial) bool {
		return other.standing == faulty && other.problem.Reason == t.problem.Reason
	})
	if err != nil {
		return err
	}
	problem := *smallest.problem
	// A recipe that could not be built has no spelling.
	if arguments, _ := smallest.arguments.Decode(); !arguments.Any(func(v *value.Value) bool { return v.Kind == value.Recipe }) {
		problem.Reason += ", as in " + h.mention(h.statement.Name, smallest.arguments)
	}
	return specFault(problem)
}

var builtSeed = maphash.MakeSeed()

func (h *hunt) isDistinct(input *search.Input, t *trial) bool {
	if t.arguments == input.Arguments {
		return true
	}
	if h.built == nil {
		h.built = map[uint64]bool{}
	}
	hash := maphash.String(builtSeed, string(t.arguments))
	known := h.built[hash]
	h.built[hash] = true
	return !known
}
