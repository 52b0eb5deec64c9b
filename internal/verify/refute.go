package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

const (
	// secondOpinions is how often a cheap oracle is asked again about a counterexample. One that
	// tosses a coin agrees with itself that often once in four thousand.
	secondOpinions = 12
	cheapSteps     = 5000
	historyTrials  = 60 // fresh workers that shortening a history may start
)

// refuter turns a breach that was seen into a confirmed counterexample. Nothing else fails a claim of a spec.
type refuter struct {
	*session
	target target
	claims []*verdict.Claim
}

// failure is a confirmed counterexample.
type failure struct {
	*trial
	target   target
	breach   breach
	spelling spelling
	example  *verdict.Counterexample
}

func (s *session) lastFailure() failure { return s.failures[len(s.failures)-1] }

// errDisturbed is a difference that does not reproduce, seen in a worker whose earlier call was cut short.
type errDisturbed struct{ error }

func (e errDisturbed) Unwrap() error { return e.error }

func (r *refuter) tryOne(p *pair, arguments value.Encoded, limits lang.Limits) (*trial, error) {
	trials, err := r.target.try(p, []lang.Call{{Arguments: arguments}}, limits)
	if err != nil {
		return nil, err
	}
	return &trials[0], nil
}

// refute confirms the smallest failure if it can, else the first one seen, else either with its history.
func (r *refuter) refute(smallest, first *trial, claim int) error {
	confirmed, err := r.reproduce(smallest, first, claim)
	if errors.Is(err, lang.ErrBudget) {
		if r.change != nil {
			r.change.unsettled = append(r.change.unsettled, r.claims[0].Subject)
		}
		return &undecided{Problem: lang.Problem{Reason: "the budget ran out before a difference at " + r.mentionCall(smallest) + " was confirmed", Cure: "raise --budget"}}
	}
	if confirmed || err != nil {
		return err
	}
	err = &undecided{Problem: lang.Problem{
		Reason: "a difference at " + r.mentionCall(first) + " does not reproduce in a fresh process, even with the calls before it",
		Cure:   "take out what varies from run to run, such as randomness, the clock or object addresses",
	}}
	if r.change != nil {
		if err := r.checkOracle(first); err != nil {
			return err
		}
		r.change.unsettled = append(r.change.unsettled, r.claims[0].Subject)
	}
	if first.got.Disturbed {
		return errDisturbed{err}
	}
	return err
}

func (r *refuter) mentionCall(t *trial) string {
	return r.mention(t.got.call.Function, t.got.call.Arguments)
}

func (r *refuter) reproduce(smallest, first *trial, claim int) (bool, error) {
	if err := r.checkOracle(smallest); err != nil {
		return false, err
	}
	for _, t := range slices.Compact([]*trial{smallest, first}) {
		if err := r.foresee(t.calls()); err != nil {
			return false, err
		}
		for _, how := range []spelling{printed, unshared} {
			if confirmed, err := r.confirm(t.arguments, nil, how, claim); confirmed || err != nil {
				return confirmed, err
			}
		}
		if confirmed, err := r.persist(t, claim); confirmed || err != nil {
			return confirmed, err
		}
	}
	history, err := r.repeatUntilBroken(smallest.arguments, len(smallest.history()))
	arguments := smallest.arguments
	if history == nil && err == nil {
		arguments = first.arguments
		history, err = r.shortenHistory(first.history(), arguments)
	}
	if history == nil || err != nil {
		return false, err
	}
	// A failure that comes at random would pass for one that needs its history.
	t, err := r.afresh(arguments, history, encoded)
	if err != nil || len(t.breaches) == 0 {
		return false, err
	}
	if err := r.foresee(slices.Concat(history, t.calls())); err != nil {
		return false, err
	}
	if r.change != nil {
		return r.confirmAlike(t, history, claim)
	}
	return r.confirm(arguments, history, printed, claim)
}

// secondJudge returns a spec's worker that the search cannot have influenced. Code that is shown to be
// pure keeps no state and cannot notice its counters, so for that the running one serves, which saves a process.
func (r *refuter) secondJudge() *lang.Runner {
	if target, isSubject := r.target.(*subjectTarget); isSubject && r.hasSpec() && r.change == nil && target.hasPureSpec() {
		return r.searching.judge
	}
	return r.fresh.judge
}

// checkOracle makes sure that it is not the spec that wavers.
func (r *refuter) checkOracle(t *trial) error {
	if _, isSubject := r.target.(*subjectTarget); !isSubject {
		return nil
	}
	calls := []lang.Call{{Arguments: t.arguments}}
	if t.want.Steps < cheapSteps {
		calls = slices.Repeat(calls, max(secondOpinions, r.spec.Language().Confirmations))
	}
	limits, _ := r.generousLimits()
	for len(calls) > 0 {
		again, err := r.target.try(&pair{judge: r.secondJudge()}, calls, limits)
		if err != nil {
			return err
		}
		for i := range again {
			if !r.target.agrees(&t.want, &again[i].want) {
				return r.wavering(t)
			}
		}
		calls = calls[len(again):]
	}
	return nil
}

func (r *refuter) wavering(t *trial) error {
	if r.change != nil {
		return specFault(lang.Problem{Reason: "what " + r.mention(r.claims[0].Subject, t.arguments) + " gives depends on the clock, on chance, on an address or on earlier calls"})
	}
	return specFault(lang.Problem{
		Reason: "the spec disagrees with itself about " + r.mention(r.claims[0].Subject, t.arguments),
		Cure:   cmp.Or(r.spec.Language().WaverCure, "make the oracle and the predicates depend on their arguments alone"), At: r.claims[0].Spec,
	})
}

// afresh tries arguments in a new, uninstrumented worker, after the calls of a history.
func (r *refuter) afresh(arguments value.Encoded, history []lang.PastCall, how spelling) (*trial, error) {
	r.fresh.candidate.Close()
	p := &pair{judge: r.secondJudge(), candidate: r.fresh.candidate, spelling: how}
	limits, _ := r.generousLimits()
	before := make([]lang.Call, len(history))
	for i, past := range history {
		before[i] = lang.Call{Function: past.Function, Arguments: past.Arguments}
	}
	for rest := before; len(rest) > 0; {
		run := 1
		for run < min(len(rest), batchSize) && rest[run].Function == rest[0].Function {
			run++
		}
		outcomes, err := r.callCandidate(p, rest[:run], interest{}, limits)
		if err != nil {
			return nil, err
		}
		rest = rest[len(outcomes):]
	}
	return r.tryOne(p, arguments, limits)
}

// confirm runs the very text that the report will show, and fails a claim if that breaks it.
func (r *refuter) confirm(arguments value.Encoded, history []lang.PastCall, how spelling, claim int) (bool, error) {
	t, err := r.afresh(arguments, history, how)
	if err != nil || len(t.breaches) == 0 {
		return false, err
	}
	if r.change != nil { // a clock may have ticked between the two sides' calls
		if err := r.checkOracle(t); err != nil {
			return false, err
		}
	}
	remark, err := r.unsteadiness(t, how)
	if err != nil {
		return false, err
	}
	r.failAs(t, claim, how, remark)
	return true, nil
}

// failAs fails a claim, or else the first that a confirmed trial breaks, and adds a remark to its reason.
func (r *refuter) failAs(t *trial, claim int, how spelling, remark string) {
	b := t.breaches[max(0, slices.IndexFunc(t.breaches, func(b breach) bool { return b.claim == claim }))]
	if failed := r.claims[b.claim]; failed.Status == "" {
		r.fail(t, b, how, "")
		failed.Reason += remark
	}
}

// repeatUntilBroken returns the history of a failure that only needs the same call made again and again.
func (r *refuter) repeatUntilBroken(arguments value.Encoded, times int) ([]lang.PastCall, error) {
	r.fresh.candidate.Close()
	p := &pair{judge: r.secondJudge(), candidate: r.fresh.candidate}
	for stop := r.clock.Left() * 2 / 3; times >= 0 && r.clock.Left() > stop; {
		trials, err := r.target.try(p, slices.Repeat([]lang.Call{{Arguments: arguments}}, min(times+1, batchSize)), rerunLimits)
		if err != nil {
			return nil, err
		}
		for i := range trials {
			if len(trials[i].breaches) > 0 {
				return trials[i].history(), nil
			}
		}
		times -= len(trials)
	}
	return nil, nil
}

// shortenHistory drops the earlier calls that a failure does not need. It returns nil if even all of them do not cause it.
func (r *refuter) shortenHistory(history []lang.PastCall, arguments value.Encoded) ([]lang.PastCall, error) {
	breaks := func(history []lang.PastCall) (bool, error) {
		t, err := r.afresh(arguments, history, encoded)
		return err == nil && len(t.breaches) > 0, err
	}
	if broken, err := breaks(history); !broken {
		return nil, err
	}
	return r.shortenCalls(history, breaks)
}

// shortenCalls drops runs of calls for as long as the rest still break something.
func (r *refuter) shortenCalls(history []lang.PastCall, breaks func([]lang.PastCall) (bool, error)) ([]lang.PastCall, error) {
	trials, stop := historyTrials, r.clock.Left()/2
	for chunk := (len(history) + 1) / 2; chunk > 0; chunk = min(chunk/2, (len(history)+1)/2) {
		for at := 0; at < len(history) && trials > 0 && r.clock.Left() > stop; trials-- {
			shorter := slices.Concat(history[:at], history[min(at+chunk, len(history)):])
			broken, err := breaks(shorter)
			if err != nil {
				return nil, err
			}
			if broken {
				history = shorter
			} else {
				at += chunk
			}
		}
	}
	return history, nil
}

// fail records a confirmed trial. fallback describes an outcome that has no words of its own.
func (r *refuter) fail(t *trial, b breach, how spelling, fallback string) {
	claim := r.claims[b.claim]
	if claim.Status != "" {
		return
	}
	reason, expected, got := r.target.explain(t, b)
	// All that the fresh worker was asked, in order, is the counterexample.
	example := r.exampleOf(append(slices.Clip(t.got.History), t.got.call), how)
	example.Expected, example.Got = expected, cmp.Or(got, fallback)
	switch earlier := len(t.history()); earlier {
	case 0:
		for i := range t.earlier {
			example.Results = append(example.Results, r.describe(&t.earlier[i].Outcome))
		}
		example.At = r.locate(t, b)
	case 1:
		reason += " after an earlier call"
	default:
		reason += fmt.Sprintf(" after %d earlier calls", earlier)
	}
	if x, isSubject := r.target.(*subjectTarget); isSubject && x.IsSequence {
		x.spellOut(t, example)
	}
	if r.change != nil {
		reason = tell(example, b.manner, r.language.Verbs)
	}
	claim.Status, claim.Reason, claim.Counterexample = verdict.Failed, reason, example
	r.failures = append(r.failures, failure{t, r.target, b, how, example})
}

// exampleOf writes down some calls, with what they need.
func (s *session) exampleOf(calls []lang.PastCall, how spelling) *verdict.Counterexample {
	var texts, classes []string
	imports := []string{}
	for _, call := range calls {
		text, setup := s.spell(how, call.Function, call.Arguments)
		texts, imports, classes = append(texts, text), appendNew(imports, setup.Imports...), appendNew(classes, setup.Classes...)
	}
	return &verdict.Counterexample{Setup: append(imports, classes...), Before: texts[:len(texts)-1], Call: texts[len(texts)-1]}
}

// locate finds the line at which the candidate returned, raised or looped. It is only a pointer for the reader.
func (r *refuter) locate(t *trial, b breach) *verdict.Position {
	if t.got.Kind == lang.Raised || b.manner == crashed || b.manner == wrongArguments {
		return r.candidate.Position(t.got.At)
	}
	if len(t.earlier) > 0 && b.manner == falsified {
		return nil // any of a law's calls may be the wrong one
	}
	calls, _ := r.carry([]lang.Call{{Function: t.got.call.Function, Arguments: t.got.call.Arguments}})
	outcomes, err := r.searching.candidate.Run(lang.Batch{
		Request: lang.Request{"op": value.OfStr("locate")}, Limits: searchLimits, InDetail: true,
		Calls: calls,
	})
	if err != nil {
		return nil
	}
	return r.candidate.Position(outcomes[0].At)
}
