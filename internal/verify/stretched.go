package verify

import (
	"time"

	"proofmark/internal/lang"
	"proofmark/internal/search"
)

// A few texts far longer than the search's come last. Right code may be too slow or too hungry for them, so only
// a completed call counts, and the first that is not ends them.

const (
	stretchedSteps = 2_000_000 // for all of them
	stretchedTime  = 250 * time.Millisecond
	// The smallest inputs are stretched, and any that did something new.
	smallestSources = 6
)

func (h *hunt) tryStretched() error {
	if h.refused || h.proof.isComplete() || h.outOfTime() {
		return nil
	}
	var sources []*search.Input
	for i, kept := range h.retained {
		if (kept.novel || i < smallestSources) && kept.want.Kind != lang.Raised {
			sources = append(sources, kept.input)
		}
	}
	limits := scaled(searchLimits, secondChance)
	limits.Steps, limits.Time = stretchedSteps, searchLimits.Time
	stop := h.clock.Left() - stretchedTime
	for _, arguments := range h.search.Stretched(sources) {
		h.searching.candidate.Undisturb()
		t, err := h.tryOne(&pair{judge: h.searching.judge, candidate: h.searching.candidate}, arguments, limits)
		if err != nil || t.wasCutShort() {
			return ignoringBudget(err)
		}
		if len(t.breaches) > 0 {
			err := h.refute(t, t, t.breaches[0].claim)
			h.noteRefusal(true)
			return err
		}
		if limits.Steps -= t.steps; limits.Steps <= 0 || h.clock.Left() < stop {
			break
		}
	}
	return nil
}
