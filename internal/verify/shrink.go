package verify

import (
	"errors"

	"proofmark/internal/lang"
	"proofmark/internal/search"
)

// shrinkSteps bounds the work of one shrink to about a second.
const shrinkSteps = 20_000_000

// shrink returns the smallest input whose trial fails in the same way, and whether it ran out of things to try.
func (h *hunt) shrink(p *pair, input *search.Input, t *trial, isOverrun bool, same func(*trial) bool) (*search.Input, *trial, bool, error) {
	own := &pair{judge: p.judge, candidate: p.candidate}
	stop := h.clock.Left() / 2
	if isOverrun {
		stop = max(h.generousTime()+h.loadTime+2*closingTime, stop/2)
	}
	stepsLeft := shrinkSteps * h.factor
	var failure error
	staysDeclared := false // a short recipe would pass for simpler than the call that it makes
	test := func(inputs []*search.Input) (int, bool) {
		for done := 0; done < len(inputs); {
			if stepsLeft < 0 || h.clock.Left() < stop {
				return -1, false
			}
			var trials []trial
			if trials, failure = h.target.try(own, callsOf(inputs[done:], false), h.limits); failure != nil {
				return -1, false
			}
			for i := range trials {
				if stepsLeft -= trials[i].steps; same(&trials[i]) && (!staysDeclared || trials[i].arguments == inputs[done+i].Arguments) {
					t = &trials[i]
					return done + i, true
				}
			}
			done += len(trials)
		}
		return -1, true
	}
	smallest, complete := h.search.Shrink(input, isOverrun, test)
	if plain := h.asDeclared(smallest, t); plain != nil && failure == nil {
		staysDeclared = true
		smallest, complete = h.search.Shrink(plain, isOverrun, test)
	}
	if errors.Is(failure, lang.ErrBudget) {
		failure = nil
	}
	return smallest, t, complete, failure
}

// asDeclared turns a proposal into the call that it made, which shrinks further than the helper could
// take it and replays whatever becomes of the helper. It returns nil for any other input.
func (h *hunt) asDeclared(input *search.Input, t *trial) *search.Input {
	if h.statement.Searched == nil || t.arguments == input.Arguments {
		return nil
	}
	arguments, err := t.arguments.Decode()
	if err != nil {
		return nil
	}
	return h.search.InputOf(arguments)
}
