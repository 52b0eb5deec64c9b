package verify

import (
	"context"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// peeks is how many processes must give the same value, since one that is made by walking a map may vary.
const peeks = 4

// Peek returns what some functions with no parameters give in the old version and in the new. One that does not
// return, or not always the same, is left out.
func Peek(ctx context.Context, comparison Comparison) (map[*lang.Affected][2]value.Value, error) {
	first := comparison.Subjects[0]
	comparison.Spec, comparison.Candidate = first.Old.File, first.New.File
	workspace, err := comparison.open(ctx, comparison.Trees.New)
	if err != nil {
		return nil, err
	}
	defer workspace.Close()
	s := newSession(ctx, comparison.Request, workspace)
	defer s.close()
	s.change = &change{Comparison: &comparison}
	if problem, err := s.loadSpec(false); problem != nil || err != nil || s.candidate.Problem() != nil {
		return nil, err
	}
	s.fresh.candidate = s.newCandidateRunner(false)
	s.searching.judge.Close()
	found := map[*lang.Affected][2]value.Value{}
	for round := range peeks {
		s.clock.Restart()
		for _, subject := range comparison.Subjects {
			earlier, isKnown := found[subject]
			if round > 0 && !isKnown {
				continue
			}
			both, hasBoth, err := s.peekAt(subject.Name)
			if err != nil {
				return nil, err
			}
			if found[subject] = both; !hasBoth || isKnown && (both[0].Key() != earlier[0].Key() || both[1].Key() != earlier[1].Key()) {
				delete(found, subject)
			}
		}
		if !anyDiffers(found) {
			break
		}
		s.fresh.judge.Close()
		s.fresh.candidate.Close()
	}
	return found, nil
}

func anyDiffers(found map[*lang.Affected][2]value.Value) bool {
	for _, both := range found {
		if both[0].Key() != both[1].Key() {
			return true
		}
	}
	return false
}

func (s *session) peekAt(function string) (both [2]value.Value, hasBoth bool, err error) {
	limits, _ := s.generousLimits()
	calls := []lang.Call{{Function: function, Arguments: value.Of(value.Tuple).Encode()}}
	was, err := s.askJudge(&s.fresh, "expect", calls, limits)
	if err != nil {
		return both, false, err
	}
	now, err := s.callCandidate(&s.fresh, calls, interest{}, limits)
	if err != nil {
		return both, false, err
	}
	for i, outcome := range []lang.Outcome{was[0], now[0]} {
		result, unreadable := outcome.Result.DecodeInert()
		if both[i] = result; outcome.Kind != lang.Returned || unreadable != nil {
			return both, false, nil //nolint:nilerr // what cannot be read is left out
		}
	}
	return both, true, nil
}
