package verify

import (
	"errors"

	"proofmark/internal/lang"
)

// A port has other values than its spec. Trials are kept in the spec's terms, and only cross here.

// errUncarried ends the check of an example that is outside a port's domain.
var errUncarried = errors.New("the port cannot be given it")

// gaps are the outcomes of the calls that a port could not be sent, by their places among all.
type gaps map[int]lang.Outcome

// carry returns the calls that the candidate can be sent, ready for its worker.
func (s *session) carry(calls []lang.Call) ([]lang.Call, gaps) {
	bridge, isPort := s.candidate.(lang.Bridge)
	if !isPort {
		return calls, nil
	}
	carried, missing := make([]lang.Call, 0, len(calls)), gaps{}
	for i, call := range calls {
		var err error
		switch call.Carried, err = bridge.Send(lang.PastCall{Function: call.Function, Arguments: call.Arguments}); {
		case err == nil:
			carried = append(carried, call)
		case errors.Is(err, lang.ErrOutOfRange):
			missing[i] = lang.Outcome{Kind: lang.Discarded, Details: &lang.Details{}}
		default:
			missing[i] = lang.Outcome{Kind: lang.Fault, Details: &lang.Details{Reason: call.Function + " cannot be given its spec's arguments: " + err.Error()}}
		}
	}
	return carried, missing
}

// fill puts the gaps among the outcomes of the calls that were sent, as far as those were answered.
func (g gaps) fill(outcomes []lang.Outcome, sent int) []lang.Outcome {
	if len(g) == 0 {
		return outcomes
	}
	all, isWhole := make([]lang.Outcome, 0, len(outcomes)+len(g)), len(outcomes) == sent
	for {
		if gap, isGap := g[len(all)]; isGap && (isWhole || len(outcomes) > 0) {
			all = append(all, gap)
		} else if len(outcomes) > 0 {
			all, outcomes = append(all, outcomes[0]), outcomes[1:]
		} else {
			return all
		}
	}
}

// receive puts a port's outcome in the spec's terms, and reports whether it can be judged.
func (s *session) receive(t *trial, want *lang.Outcome) bool {
	bridge, isPort := s.candidate.(lang.Bridge)
	switch {
	case !isPort:
		return true
	case t.got.Kind == lang.Discarded:
		t.standing, t.isUncarried = discarded, true
	case t.got.Kind == lang.Fault:
		t.obstruct(&lang.Problem{Reason: t.got.Reason, Cure: "give its parameters the types that stand for the spec's"})
	default:
		problem := bridge.Receive(t.got.call, &t.got.Outcome, want)
		if problem == nil {
			return true
		}
		t.obstruct(problem)
	}
	return false
}
