package verify

import (
	"cmp"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// No input of a search has spare capacity, but a caller's may: it passes a part of something longer. So after the
// rerun some inputs are given room. Writing to it fails the candidate, as does heeding it, unless the oracle does so too.

const (
	ampleRoom = 64 // items

	spillCure = "copy the argument before adding to it"
	roomCure  = "go by an argument's length, not its capacity, and copy it before adding to it"
)

func (h *hunt) checkRoom(p *pair) error {
	x := h.watchedSubject()
	notation, isRoomy := h.notation.(lang.Roomy)
	if x == nil || !isRoomy || x.IgnoreMutation || !notation.TakesRoom(x.Name) {
		return nil
	}
	calls := h.extraCalls(x.Name, func(retained) bool { return true })
	if err := h.checkSpills(p, notation, calls); err != nil || h.refused || !x.HasOracle {
		return err
	}
	return h.checkRoomyOutcomes(p, x, notation, calls)
}

func roomyRequest() lang.Request { return lang.Request{"room": value.OfInt(ampleRoom)} }

func (h *hunt) checkSpills(p *pair, notation lang.Roomy, calls []lang.Call) error {
	spills := func(_ lang.Call, outcome *lang.Outcome) bool { return outcome.Spill != nil }
	call, seen, err := firstOutcome(p.candidate, roomyRequest(), calls, spills)
	if seen == nil {
		return ignoringBudget(err)
	}
	if _, own, err := firstOutcome(p.judge, roomyRequest(), calls, spills); own != nil || err != nil {
		return err
	}
	// The least room is the easiest to read, but a write whose last items are zeros needs more than it shows.
	example, confirmed, err := h.confirmWithRoom(notation, call, spills, seen.Spill.Room, lang.Room{Path: seen.Spill.Path, Items: ampleRoom})
	if confirmed == nil {
		return cmp.Or(err, h.unconfirmed(call, "wrote past the end of an argument that had spare capacity", spillCure))
	}
	expected, got := notation.Spilt(call.Function, *confirmed.Spill)
	example.Expected, example.Got = expected, shorten(got, maxShown)
	h.failForEffect("writes past the end of an argument, into its caller's memory", spillCure, example)
	return nil
}

// checkRoomyOutcomes holds each call to what the oracle gave without room.
func (h *hunt) checkRoomyOutcomes(p *pair, x *subjectTarget, notation lang.Roomy, calls []lang.Call) error {
	wanted := map[value.Encoded]*lang.Outcome{}
	for i := range h.retained {
		wanted[h.retained[i].input.Arguments] = &h.retained[i].want
	}
	differs := func(call lang.Call, got *lang.Outcome) bool {
		var t trial
		want := wanted[call.Arguments]
		if got.Kind == lang.Returned && want.Kind == lang.Returned {
			t.compare(want.Result, got.Result, x.Tolerance, wrongResult)
		}
		return len(t.breaches) > 0 || got.Kind != want.Kind && got.Kind != lang.Overran
	}
	call, seen, err := firstOutcome(p.candidate, roomyRequest(), calls, differs)
	if seen == nil {
		return ignoringBudget(err)
	}
	if _, own, err := firstOutcome(p.judge, roomyRequest(), calls, differs); own != nil || err != nil {
		return err
	}
	example, confirmed, err := h.confirmWithRoom(notation, call, differs, lang.Room{Items: 1}, lang.Room{Items: ampleRoom})
	if confirmed == nil {
		return cmp.Or(err, h.unconfirmed(call, "differed from the oracle when the slices in its arguments had spare capacity", roomCure))
	}
	want := *wanted[call.Arguments]
	want.Function = x.Name
	example.Expected, example.Got = h.describe(&want), h.describe(confirmed)
	h.failForEffect("differs from the oracle when an argument has spare capacity", roomCure, example)
	return nil
}

// confirmWithRoom prints a call with each room in turn, until a fresh worker shows the fault in that text.
func (h *hunt) confirmWithRoom(notation lang.Roomy, call lang.Call, isFaulty outcomeTest, rooms ...lang.Room) (*verdict.Counterexample, *lang.Outcome, error) {
	arguments, _ := call.Arguments.Decode()
	for _, room := range rooms {
		var setup lang.Setup
		call.Text, setup = notation.RoomyCall(call.Function, arguments, room)
		if example, confirmed, err := h.confirmExtra(roomyRequest(), call, setup, isFaulty); confirmed != nil || err != nil {
			return example, confirmed, err
		}
	}
	return nil, nil, nil
}
