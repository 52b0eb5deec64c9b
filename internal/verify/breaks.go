package verify

import (
	"fmt"
	"slices"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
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
		call, err := firstUnbreakable(p.candidate, calls, item, nil)
		if err != nil {
			return ignoringBudget(err)
		}
		if call == nil {
			continue
		}
		if own, err := firstUnbreakable(p.judge, calls, item, nil); own != nil || err != nil {
			return err
		}
		return h.failBreak(*call, item)
	}
	return nil
}

func (h *hunt) failBreak(call lang.Call, item int) error {
	arguments, _ := call.Arguments.Decode()
	var setup lang.Setup
	call.Text, setup = h.notation.Call(call.Function, arguments, false)
	h.fresh.candidate.Close()
	confirmed, err := firstUnbreakable(h.fresh.candidate, []lang.Call{call}, item, setup.Imports)
	if err != nil {
		return err
	}
	if confirmed == nil {
		return &undecided{Problem: lang.Problem{
			Reason: h.mention(call.Function, call.Arguments) + " failed as a loop over it broke, and did not do so again in a fresh process", Cure: breakCure,
		}}
	}
	h.failForEffect("returns an iterator that does not stop when its loop breaks", breakCure, &verdict.Counterexample{
		Call: call.Text, Setup: append([]string{}, setup.Imports...), Before: []string{},
		Expected: fmt.Sprintf("a loop over it can break at item %d", item), Got: "that loop panics",
	})
	return nil
}

// firstUnbreakable returns the first call that fails when the loop over its result breaks at an item.
func firstUnbreakable(runner *lang.Runner, calls []lang.Call, item int, setup []string) (*lang.Call, error) {
	request := lang.Request{"op": value.OfStr("call"), "break": value.OfInt(item), "setup": value.OfStrs(setup)}
	for len(calls) > 0 {
		outcomes, err := runner.Run(lang.Batch{Request: request, Calls: calls, Limits: rerunLimits})
		if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(outcomes, func(each lang.Outcome) bool { return each.Kind == lang.Raised }); at >= 0 {
			return &calls[at], nil
		}
		calls = calls[len(outcomes):]
	}
	return nil, nil
}
