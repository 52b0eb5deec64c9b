package verify

import (
	"errors"
	"fmt"
	"slices"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

var methods = map[verdict.Kind]verdict.Method{
	verdict.KindOracle: verdict.Differential, verdict.KindEnsures: verdict.Property, verdict.KindRaises: verdict.Property,
	verdict.KindLaw: verdict.Property, verdict.KindReturns: verdict.Property, verdict.KindAnnotations: verdict.Property,
	verdict.KindExample: verdict.Example, verdict.KindDoctest: verdict.Example,
	verdict.KindLoads: verdict.Static, verdict.KindSpec: verdict.Static,
}

// newClaim makes a claim that has no status yet.
func (s *session) newClaim(subject, name string, kind verdict.Kind, at *verdict.Position) *verdict.Claim {
	line := s.functions.Get(subject).Int.Int()
	if defined := s.candidate.Line(subject); line <= 0 || 0 < defined-line && defined-line < 10 {
		line = defined // a worker knows only where the decorators begin
	}
	return &verdict.Claim{Subject: subject, File: s.request.Candidate, Line: line, Name: name, Kind: kind, Method: methods[kind], Spec: at}
}

func (s *session) faultClaim(subject string, problem *lang.Problem) *verdict.Claim {
	claim := s.newClaim(subject, string(verdict.KindSpec), verdict.KindSpec, problem.At)
	claim.Status, claim.Reason, claim.Cure = verdict.Unresolved, problem.Reason, problem.Cure
	return claim
}

// undecided ends the check of a statement without a verdict.
type undecided struct {
	lang.Problem
	specFault bool
}

func (u *undecided) Error() string { return u.Reason }

func specFault(problem lang.Problem) error { return &undecided{problem, true} }

// asUndecided sorts what ended a check early: nil means an error that ends the whole run.
func (s *session) asUndecided(err error) *undecided {
	var known *undecided
	var load *lang.LoadError
	switch {
	case errors.As(err, &known):
		return known
	case errors.As(err, &load):
		return &undecided{Problem: lang.Problem{Reason: "a file that had been imported once failed the next time: " + load.Cause, Cure: "make importing it repeatable"}}
	case errors.Is(err, lang.ErrBudget), errors.Is(err, lang.ErrSilent):
		return &undecided{Problem: lang.Problem{Reason: fmt.Sprintf("the budget of %s ran out", s.clock.Budget()), Cure: "raise --budget"}}
	default:
		return nil
	}
}

// settle gives a status to the claims that an early end left open. A fault of the spec replaces them all.
func (s *session) settle(subject string, claims []*verdict.Claim, err error) ([]*verdict.Claim, error) {
	if err == nil {
		return claims, nil
	}
	end := s.asUndecided(err)
	if end == nil {
		return nil, err
	}
	if end.specFault {
		return []*verdict.Claim{s.faultClaim(subject, &end.Problem)}, nil
	}
	for _, claim := range claims {
		if claim.Status == "" {
			claim.Status, claim.Reason, claim.Cure = verdict.Unresolved, end.Reason, end.Cure
		}
	}
	return claims, nil
}

func anyFailed(claims []*verdict.Claim) bool {
	return slices.ContainsFunc(claims, func(claim *verdict.Claim) bool { return claim.Status == verdict.Failed })
}

func isFault(claims []*verdict.Claim) bool {
	return slices.ContainsFunc(claims, func(claim *verdict.Claim) bool { return claim.Kind == verdict.KindSpec })
}

// claimsOf returns the claims made so far about some subjects.
func (s *session) claimsOf(subjects ...string) []*verdict.Claim {
	return slices.DeleteFunc(slices.Clone(s.claims), func(claim *verdict.Claim) bool { return !slices.Contains(subjects, claim.Subject) })
}
