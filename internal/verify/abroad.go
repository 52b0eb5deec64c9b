package verify

import (
	"errors"

	"proofmark/internal/lang"
	"proofmark/internal/search"
)

// tryAbroad runs the corpus with both sides in another time zone, since in UTC local time passes for universal.
func (h *hunt) tryAbroad() error {
	x := h.watchedSubject()
	candidate, canGo := h.candidate.(lang.Traveller)
	spec, canFollow := h.spec.(lang.Traveller)
	if x == nil || !canGo || !canFollow || !candidate.ReadsLocalTime(x.Name) && !spec.ReadsLocalTime(x.Name) {
		return nil
	}
	movedCandidate, setting := candidate.Abroad()
	movedSpec, _ := spec.Abroad()
	newPair := func(instrumented bool) pair {
		runner := lang.NewRunner(h.ctx, movedCandidate, instrumented, h.candidateNeeds(), h.clock)
		runner.KeepsHistory = true
		return pair{judge: lang.NewRunner(h.ctx, movedSpec, instrumented, h.specOptions(), h.clock), candidate: runner}
	}
	searching, fresh := h.searching, h.fresh
	h.searching, h.fresh = newPair(true), newPair(false)
	defer func() {
		for _, runner := range []*lang.Runner{h.searching.judge, h.searching.candidate, h.fresh.judge, h.fresh.candidate} {
			runner.Close()
		}
		h.searching, h.fresh = searching, fresh
	}()
	err, where := h.pursueRetained(), ", with "+setting+" in the environment"
	if failed := h.claims[0]; failed.Counterexample != nil {
		failed.Reason += where
	} else if open := (*undecided)(nil); errors.As(err, &open) {
		open.Reason += where
	} else if errors.Is(err, lang.ErrBudget) {
		h.remarks += "; the budget did not allow all to be run again with " + setting
	}
	return ignoringBudget(err)
}

func (h *hunt) pursueRetained() error {
	var inputs []*search.Input
	for _, kept := range h.retained {
		inputs = append(inputs, kept.input)
	}
	h.isFinishing = true
	for len(inputs) > 0 && !h.refused {
		if h.outOfTime() {
			return lang.ErrBudget
		}
		trials, err := h.target.try(&h.searching, callsOf(inputs, false), h.limits)
		if err != nil {
			return err
		}
		for i := range trials {
			if trials[i].standing == overran {
				if err := h.examineOverrun(&h.searching, inputs[i], &trials[i]); err != nil {
					return err
				}
				h.noteRefusal(true)
			}
			if err := h.pursue(&h.searching, inputs[i], &trials[i]); err != nil {
				return err
			}
		}
		inputs = inputs[len(trials):]
	}
	return nil
}
