package verify

import (
	"context"
	"errors"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
	"proofmark/internal/prove"
	"proofmark/internal/search"
)

// ProvesAlone reports whether the solver proves every claim of every subject, with no search to stop it.
// Without samples, no guess is filtered and nothing but the solver stands between a claim and its proof.
func ProvesAlone(ctx context.Context, request Request, withSamples bool) (bool, error) {
	workspace, err := openWorkspace(ctx, request)
	if err != nil {
		return false, err
	}
	defer workspace.Close()
	s := newSession(ctx, request, workspace)
	defer s.close()
	if problem, err := s.loadSpec(true); problem != nil || err != nil {
		return false, errors.Join(err, errors.New("the spec does not load"))
	}
	solver, err := s.prover()
	t, untranslatable := s.translated()
	if err != nil || untranslatable != nil {
		return false, err
	}
	effort := fullEffort
	effort.TimeLeft = s.clock.Left
	for _, subject := range s.described.Subjects {
		statement, untranslatable := (&subjectTarget{session: s, Subject: subject}).statement(t)
		if untranslatable != nil {
			return false, nil
		}
		var samples []value.Value
		if withSamples {
			samples = smallInputs(subject)
		}
		if result, err := prove.Attempt(solver, statement, samples, effort); err != nil || errors.Join(result.Blocked...) != nil {
			return false, err
		}
	}
	return true, nil
}

func smallInputs(subject *lang.Subject) (samples []value.Value) {
	inputs := search.New(subject.Domain, nil, 0)
	defer inputs.Close()
	for i, input := range inputs.Next(600) {
		if arguments, err := input.Arguments.Decode(); err == nil && i%3 == 0 {
			samples = append(samples, arguments)
		}
	}
	return samples
}

// Violations returns all of a candidate's breaches of the default invariants, of which a claim lists only the first few.
func Violations(ctx context.Context, request Request) ([]lang.Violation, error) {
	workspace, err := openWorkspace(ctx, request)
	if err != nil {
		return nil, err
	}
	defer workspace.Close()
	candidate, _ := workspace.Sides()
	return candidate.Violations(DefaultInvariants().Imports)
}
