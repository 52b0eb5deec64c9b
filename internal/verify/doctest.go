package verify

import (
	"cmp"
	"path/filepath"
	"strings"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// checkDocumentation runs the doctests of a candidate that has no spec. It is done if the candidate does not load.
func (s *session) checkDocumentation() (done bool, err error) {
	if err := s.loadCandidate(); err != nil {
		return true, err
	}
	file := filepath.Base(s.request.Candidate)
	if claim := s.cannotCall(file); s.unusable != nil {
		s.claims = append(s.claims, claim)
		return true, nil
	}
	doctests, err := s.candidate.Doctests()
	if err != nil {
		return true, err
	}
	for _, doctest := range doctests {
		if len(doctest.Examples) == 0 && doctest.Problem == nil {
			continue
		}
		claim := s.newClaim(cmp.Or(doctest.Owner, file), string(verdict.KindDoctest), verdict.KindDoctest, nil)
		claim.Line, claim.Scope = doctest.Line, "the examples in its docstring"
		if _, err := s.settle(claim.Subject, []*verdict.Claim{claim}, s.runDoctest(doctest, claim)); err != nil {
			return true, err
		}
		s.claims = append(s.claims, claim)
		s.clock.Restart()
	}
	return false, nil
}

// runDoctest sends the statements, as they are written, to a worker that has no instrumentation.
func (s *session) runDoctest(doctest lang.Doctest, claim *verdict.Claim) error {
	if doctest.Problem != nil {
		return &undecided{Problem: *doctest.Problem}
	}
	before := []string{}
	for i, example := range doctest.Examples {
		limits, isAmple := s.generousLimits()
		outcomes, err := s.searching.candidate.Run(lang.Batch{
			Request: lang.Request{"op": value.OfStr("statements"), "afresh": value.OfBool(i == 0)},
			Calls:   []lang.Call{{Text: example.Source}}, Limits: limits, InDetail: true,
		})
		if err != nil {
			return err
		}
		got := &outcomes[0]
		output, _ := got.Result.Decode()
		reason, shown, passes := "does not match its doctest", output.Text, false
		switch {
		case got.Kind == lang.Raised && s.candidate.Obstacle(got.Exception) != nil:
			return &undecided{Problem: *s.candidate.Obstacle(got.Exception)}
		case got.Kind == lang.Overran && !isAmple:
			return lang.ErrBudget
		case got.Kind >= lang.Overran:
			reason, shown = stoppedReason(got), cmp.Or(s.describe(got), noAnswer(limits))
		default:
			if passes, err = example.Passes(output.Text, got.Kind == lang.Raised); err != nil {
				return err
			}
		}
		claim.InputsChecked++
		source := strings.TrimSuffix(example.Source, "\n")
		if !passes {
			claim.Status, claim.Reason, claim.Spec = verdict.Failed, reason, &verdict.Position{File: claim.File, Line: example.Line}
			claim.Counterexample = &verdict.Counterexample{
				Call: source, Expected: cmp.Or(strings.TrimSuffix(example.Want, "\n"), "no output"),
				Got: cmp.Or(shorten(strings.TrimSuffix(shown, "\n"), maxShown), "no output"), Setup: []string{}, Before: before,
			}
			return nil
		}
		before = append(before, source)
		if got.Kind == lang.Raised {
			claim.Inputs.Raised++
		} else {
			claim.Inputs.Returned++
		}
	}
	claim.Status = verdict.Supported
	return nil
}
