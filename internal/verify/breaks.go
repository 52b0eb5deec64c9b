package verify

import (
	"cmp"
	"fmt"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// A search reads an iterator to its end, but a caller's loop may break. So after the rerun some loops do.
// An iterator that fails then fails the candidate, unless the oracle's does too.

const (
	lastBreak = 6 // items; a recursive walk may only miss a break that comes from deep inside it
	breakCure = "return from the iterator as soon as yield returns false"
)

func (h *hunt) checkBreaks(p *pair) error {
	x := h.watchedSubject()
	notation, isBreakable := h.notation.(lang.Breakable)
	if x == nil || !isBreakable || !notation.GivesIterator(x.Name) {
		return nil
	}
	calls := h.extraCalls(x.Name, func(kept retained) bool { return kept.want.Kind == lang.Returned })
	for item := 1; item <= lastBreak; item++ {
		breaking := lang.Request{"break": value.OfInt(item)}
		call, seen, err := firstOutcome(p.candidate, breaking, calls, isRaised)
		if err != nil {
			return ignoringBudget(err)
		}
		if seen == nil {
			continue
		}
		if _, own, err := firstOutcome(p.judge, breaking, calls, isRaised); own != nil || err != nil {
			return err
		}
		arguments, _ := call.Arguments.Decode()
		var setup lang.Setup
		call.Text, setup = h.notation.Call(call.Function, arguments, false)
		example, confirmed, err := h.confirmExtra(breaking, call, setup, isRaised)
		if confirmed == nil {
			return cmp.Or(err, h.unconfirmed(call, "failed as a loop over it broke", breakCure))
		}
		example.Expected, example.Got = fmt.Sprintf("a loop over it can break at item %d", item), "that loop panics"
		h.failForEffect("returns an iterator that does not stop when its loop breaks", breakCure, example)
		break
	}
	return nil
}

func isRaised(_ lang.Call, outcome *lang.Outcome) bool { return outcome.Kind == lang.Raised }
