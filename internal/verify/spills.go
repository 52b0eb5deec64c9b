package verify

import (
	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// No input of a search has spare capacity, but a caller's may: it passes a part of something longer. So after the
// rerun some inputs are given room. A write to it fails the candidate, unless the oracle makes such writes too.

const (
	ampleRoom      = 64 // items
	maxExtraInputs = 600
	maxExtraWork   = 300_000

	spillCure = "copy the argument before adding to it"
)

func (h *hunt) checkRoom(p *pair) error {
	x := h.watchedSubject()
	notation, isRoomy := h.notation.(lang.Roomy)
	if x == nil || !isRoomy || x.IgnoreMutation || !notation.TakesRoom(x.Name) {
		return nil
	}
	calls := h.extraCalls(x.Name, func(retained) bool { return true })
	call, seen, err := firstSpill(p.candidate, calls, nil)
	if seen == nil {
		return ignoringBudget(err)
	}
	if _, own, err := firstSpill(p.judge, calls, nil); own != nil || err != nil {
		return err
	}
	arguments, _ := call.Arguments.Decode()
	// The least room is the easiest to read, but a write whose last items are zeros needs more than it shows.
	for _, room := range []lang.Room{seen.Room, {Path: seen.Path, Items: ampleRoom}} {
		var setup lang.Setup
		call.Text, setup = notation.RoomyCall(x.Name, arguments, room)
		h.fresh.candidate.Close()
		_, confirmed, err := firstSpill(h.fresh.candidate, []lang.Call{call}, setup.Imports)
		if err != nil {
			return err
		}
		if confirmed != nil {
			example := &verdict.Counterexample{Call: call.Text, Setup: append([]string{}, setup.Imports...), Before: []string{}}
			expected, got := notation.Spilt(x.Name, *confirmed)
			example.Expected, example.Got = expected, shorten(got, maxShown)
			h.failForEffect("writes past the end of an argument, into its caller's memory", spillCure, example)
			return nil
		}
	}
	return &undecided{Problem: lang.Problem{
		Reason: h.mention(x.Name, call.Arguments) + " wrote past the end of an argument that had spare capacity, and did not do so again in a fresh process",
		Cure:   spillCure,
	}}
}

// extraCalls are those of a check after the rerun: the first inputs, which are the smallest, and then those that did something new.
func (h *hunt) extraCalls(function string, isWanted func(retained) bool) (calls []lang.Call) {
	work := 0
	for i, kept := range h.retained {
		if (i < firstRetained || kept.novel) && isWanted(kept) && len(calls) < maxExtraInputs && work+kept.work <= maxExtraWork {
			calls, work = append(calls, lang.Call{Function: function, Arguments: kept.input.Arguments}), work+kept.work
		}
	}
	return calls
}

// firstSpill returns the first call that writes to the room in its arguments. A call's text has its own room.
func firstSpill(runner *lang.Runner, calls []lang.Call, setup []string) (lang.Call, *lang.Spill, error) {
	request := lang.Request{"op": value.OfStr("call"), "room": value.OfInt(ampleRoom), "setup": value.OfStrs(setup)}
	for len(calls) > 0 {
		outcomes, err := runner.Run(lang.Batch{Request: request, Calls: calls, Limits: rerunLimits})
		if err != nil {
			return lang.Call{}, nil, err
		}
		for i := range outcomes {
			if spill := outcomes[i].Spill; spill != nil {
				return calls[i], spill, nil
			}
		}
		calls = calls[len(outcomes):]
	}
	return lang.Call{}, nil, nil
}
