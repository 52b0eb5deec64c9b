package verify

import (
	"errors"
	"slices"
	"time"

	"proofmark/internal/lang"
)

// In a language with Confirmations, ordinary code varies from run to run, as Go's does with the order of a map.
// A call is first repeated in one worker, which is cheap. That says whether fresh workers are worth starting, and how many.

const (
	inSomeRuns = " in some runs, though not in all"

	repeatTime = 200 * time.Millisecond
	// rareFactor times the Confirmations are spent on a difference that has been seen and does not come back at once.
	rareFactor = 5
	// certainty times the runs that a thing takes on average miss it once in 3,000 times.
	certainty = 8

	maxRepetitions = 3000
)

func (s *session) isUnsteady() bool { return s.language.Confirmations > 1 }

// repeat makes a trial's call many times in one worker, and counts how often that breaks a claim. The spec must say the same each time.
func (r *refuter) repeat(t *trial, how spelling, times int) (broken, tried int, err error) {
	r.fresh.candidate.Close()
	p := &pair{judge: r.secondJudge(), candidate: r.fresh.candidate, spelling: how}
	for stop := max(r.clock.Left()-repeatTime, r.clock.Left()*3/4); tried < times && r.clock.Left() > stop; {
		trials, err := r.target.try(p, slices.Repeat([]lang.Call{{Arguments: t.arguments}}, min(times-tried, 1+4*tried)), rerunLimits)
		if err != nil {
			return 0, 0, err
		}
		for i := range trials {
			if r.hasSpec() && !r.target.agrees(&t.want, &trials[i].want) {
				return 0, 0, r.wavering(t)
			}
			if tried++; len(trials[i].breaches) > 0 {
				broken++
			}
			if trials[i].got.Kind == lang.Crashed || trials[i].standing == overran { // each would cost a process
				return broken, tried, nil
			}
		}
	}
	return broken, tried, nil
}

// freshRuns is how many will show a thing that happened so many times in so many.
func (r *refuter) freshRuns(happened, tried int) int {
	if happened == 0 {
		return 0
	}
	return min(certainty*tried/happened, rareFactor*r.language.Confirmations)
}

// persist tries again to confirm a failure that a fresh worker has not shown.
func (r *refuter) persist(t *trial, claim int) (bool, error) {
	if !r.isUnsteady() {
		return false, nil
	}
	broken, tried, err := r.repeat(t, printed, 2*rareFactor*r.language.Confirmations)
	for runs, stop := r.freshRuns(broken, tried), r.clock.Left()/2; err == nil && runs > 0 && r.clock.Left() > stop; runs-- {
		var again *trial
		if again, err = r.afresh(t.arguments, nil, printed); err != nil || len(again.breaches) == 0 {
			continue
		}
		if r.hasSpec() && !r.target.agrees(&t.want, &again.want) {
			return false, r.wavering(t)
		}
		r.failAs(again, claim, printed, inSomeRuns)
		return true, nil
	}
	return false, err
}

// unsteadiness returns the words for a confirmed failure that some fresh worker does not show.
func (r *refuter) unsteadiness(t *trial, how spelling) (string, error) {
	if !r.isUnsteady() || len(t.history()) > 0 {
		return "", nil
	}
	broken, tried, err := r.repeat(t, how, r.language.Confirmations)
	runs := min(r.freshRuns(tried-broken, tried), r.language.Confirmations)
	for stop := r.clock.Left() / 2; err == nil && runs > 0 && r.clock.Left() > stop; runs-- {
		var again *trial
		if again, err = r.afresh(t.arguments, nil, how); err == nil && len(again.breaches) == 0 && again.standing != overran {
			return inSomeRuns, nil
		}
	}
	if errors.Is(err, lang.ErrBudget) { // the failure stands without the remark
		err = nil
	}
	return "", err
}

// repetitions are more runs, before an acceptance, of each input that did something new, or of all if they are few.
// The search tries an input once, and may have only one that reaches the code that varies.
func (h *hunt) repetitions() (again []retained) {
	if !h.isUnsteady() || h.proof.endsSearch() {
		return nil
	}
	areFew, work := len(h.retained)*h.language.Confirmations <= maxRepetitions, 0
	for range h.language.Confirmations {
		for _, kept := range h.retained {
			if (kept.novel || areFew) && len(again) < maxRepetitions && work+kept.work <= maxRetainedWork {
				again, work = append(again, kept), work+kept.work
			}
		}
	}
	return again
}

// foresee lets a compiled candidate build one worker for the texts of some calls, and not one for each.
func (r *refuter) foresee(calls []lang.PastCall) error {
	if _, isLearner := r.candidate.(lang.Learner); !isLearner || len(calls) < 2 {
		return nil
	}
	var texts, setup []string
	seen := map[lang.PastCall]bool{}
	for _, call := range calls {
		if !seen[call] && r.canCarry(call) {
			text, needs := r.spell(printed, call.Function, call.Arguments)
			texts, setup, seen[call] = append(texts, text), appendNew(setup, needs.Imports...), true
		}
	}
	return r.fresh.candidate.Foresee(texts, setup)
}

func (r *refuter) canCarry(call lang.PastCall) bool {
	carried, _ := r.carry([]lang.Call{{Function: call.Function, Arguments: call.Arguments}})
	return call.Function != "" && len(carried) == 1
}

// calls returns those that a trial made of the candidate.
func (t *trial) calls() []lang.PastCall {
	var made []lang.PastCall
	for i := range t.earlier {
		made = append(made, t.earlier[i].call)
	}
	return append(made, t.got.call)
}
