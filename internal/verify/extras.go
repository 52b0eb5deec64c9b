package verify

import (
	"maps"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// What the checks share that make some of the rerun's calls again, as another kind of caller would.

const (
	maxExtraInputs = 600
	maxExtraWork   = 300_000
)

type outcomeTest func(lang.Call, *lang.Outcome) bool

// extraCalls are the first inputs, which are the smallest, and then those that did something new.
func (h *hunt) extraCalls(function string, isWanted func(retained) bool) (calls []lang.Call) {
	work := 0
	for i, kept := range h.retained {
		if (i < firstRetained || kept.novel) && isWanted(kept) && len(calls) < maxExtraInputs && work+kept.work <= maxExtraWork {
			calls, work = append(calls, lang.Call{Function: function, Arguments: kept.input.Arguments}), work+kept.work
		}
	}
	return calls
}

// firstOutcome makes calls in the way that how asks for, up to the first that is faulty.
func firstOutcome(runner *lang.Runner, how lang.Request, calls []lang.Call, isFaulty outcomeTest) (lang.Call, *lang.Outcome, error) {
	request := lang.Request{"op": value.OfStr("call"), "setup": value.OfStrs(nil)}
	maps.Copy(request, how)
	for len(calls) > 0 {
		outcomes, err := runner.Run(lang.Batch{Request: request, Calls: calls, Limits: rerunLimits, InDetail: calls[0].Text != ""})
		if err != nil {
			return lang.Call{}, nil, err
		}
		for i := range outcomes {
			if isFaulty(calls[i], &outcomes[i]) {
				return calls[i], &outcomes[i], nil
			}
		}
		calls = calls[len(outcomes):]
	}
	return lang.Call{}, nil, nil
}

// confirmExtra runs a call's text in a fresh worker. The outcome is nil unless it is faulty there too.
func (h *hunt) confirmExtra(how lang.Request, call lang.Call, setup lang.Setup, isFaulty outcomeTest) (*verdict.Counterexample, *lang.Outcome, error) {
	how["setup"] = value.OfStrs(setup.Imports)
	h.fresh.candidate.Close()
	_, confirmed, err := firstOutcome(h.fresh.candidate, how, []lang.Call{call}, isFaulty)
	return &verdict.Counterexample{Call: call.Text, Setup: append([]string{}, setup.Imports...), Before: []string{}}, confirmed, err
}

func (h *hunt) unconfirmed(call lang.Call, did, cure string) error {
	return &undecided{Problem: lang.Problem{Reason: h.mention(call.Function, call.Arguments) + " " + did + ", and did not do so again in a fresh process", Cure: cure}}
}
