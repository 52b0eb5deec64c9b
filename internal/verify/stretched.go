package verify

import (
	"fmt"

	"proofmark/internal/lang"
	"proofmark/internal/search"
)

// A few texts far longer than the search's come last. Right code may be too slow or too hungry for them, so the first
// on which a side is ends them, and the scope says so. A candidate that is quick on a quarter of the text has no such excuse.

const (
	stretchedSteps = 2_000_000 // for all of them
	// The smallest inputs are stretched, and any that did something new.
	smallestSources = 6
)

func (h *hunt) tryStretched() error {
	if h.refused || h.proof.isComplete() {
		return nil
	}
	var sources []*search.Input
	for i, kept := range h.retained {
		if (kept.novel || i < smallestSources) && kept.want.Kind != lang.Raised {
			sources = append(sources, kept.input)
		}
	}
	limits := scaled(searchLimits, secondChance)
	limits.Steps = stretchedSteps
	p, stepsLeft := &pair{judge: h.searching.judge, candidate: h.searching.candidate}, stretchedSteps
	for judged, stretch := range h.search.Stretched(sources) {
		if stepsLeft <= 0 || h.refused {
			break
		}
		steps, isJudged, err := h.tryStretch(p, stretch, limits)
		if err = ignoringBudget(err); err != nil {
			return err
		}
		if !isJudged {
			h.remarks += fmt.Sprintf("; judged only %d of the texts past a limit in its source, for lack of time, stack or memory", judged)
			break
		}
		stepsLeft -= steps
	}
	return nil
}

func (h *hunt) tryStretch(p *pair, stretch search.Stretch, limits lang.Limits) (steps int, isJudged bool, err error) {
	if h.outOfTime() {
		return 0, false, nil
	}
	p.candidate.Undisturb()
	t, err := h.tryOne(p, stretch.Arguments, limits)
	switch {
	case err != nil:
		return 0, false, err
	case t.standing == skipped, t.predicateLimit != "", t.got.Details != nil && t.got.LacksRoom():
		return 0, false, nil
	case t.standing == overran:
		// The generous time is over sixteen times this, which allows for a cost that grows as the square.
		limits.Time = searchLimits.Time
		if control, err := h.tryOne(p, stretch.Control, limits); err != nil || control.standing != returned && control.standing != raised {
			return 0, false, err
		}
		_, err = h.retryGenerously(t, true)
	case t.standing == obstructed:
		err = &undecided{Problem: *t.problem}
	case len(t.breaches) > 0:
		err = h.refute(t, t, t.breaches[0].claim)
	}
	h.noteRefusal(true)
	return t.steps, true, err
}
