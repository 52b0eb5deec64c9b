package port

import (
	"slices"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// spec is the judge, with each domain narrowed to what the port can be given.
type spec struct {
	lang.Program
	candidate *candidate
}

// LoadRequest implements lang.Program.
func (s *spec) LoadRequest(instrumented bool) lang.Request {
	return s.Program.LoadRequest(instrumented).With(lang.Request{"results": value.OfBool(true)})
}

// Describe implements lang.Program.
func (s *spec) Describe(loaded value.Value, options lang.Options) (*lang.Spec, error) {
	described, err := s.Program.Describe(loaded, options)
	if err != nil {
		return nil, err
	}
	for _, subject := range described.Subjects {
		if subject.Fault == nil && s.candidate.Problem() == nil {
			s.candidate.subjects[subject.Name], s.candidate.misfits[subject.Name] = subject, s.adapt(subject)
		}
	}
	return described, nil
}

func (s *spec) adapt(subject *lang.Subject) *lang.Problem {
	const plainCure = "specify a function of plain values, lists, dicts, sets and dataclasses"
	switch {
	case subject.IsSequence:
		return &lang.Problem{Reason: "is specified by a class with methods, which a port cannot be held to", Cure: plainCure, IsObstacle: true}
	case subject.Yields:
		return &lang.Problem{Reason: "is specified to give an iterator, which has no counterpart in a port", Cure: "have the spec return a list", IsObstacle: true}
	}
	intake, problem := s.candidate.Intake(subject.Name, subject.Domain)
	if problem != nil {
		return problem
	}
	if subject.Domain = intake.Domain; intake.Limit != "" {
		subject.Narrowed = ", and only " + intake.Limit
	}
	// The port's twin of a tuple or of bytes can be changed, so it is watched even where the spec's arguments need not be.
	subject.Watch = subject.Watch || !subject.IgnoreMutation && subject.Domain.Holds(domain.Tuple, domain.VarTuple, domain.NamedTuple, domain.FrozenSet, domain.Bytes)
	subject.Tolerance.StrictBools = true
	subject.Searched = narrowedProposals(subject.Searched, intake.Domain)
	return nil
}

// narrowedProposals keeps a spec's recipes for whole calls beside the narrowed domain.
func narrowedProposals(searched, narrowed *domain.Domain) *domain.Domain {
	if searched == nil {
		return nil
	}
	recipes := slices.DeleteFunc(slices.Clone(searched.Parts), func(part *domain.Domain) bool { return part.Form != domain.Built })
	return &domain.Domain{Form: domain.Union, Parts: append([]*domain.Domain{narrowed}, recipes...)}
}

// parameter returns the declared domain of an argument, if there is just one.
func parameter(subject *lang.Subject, at int) *domain.Domain {
	if subject == nil || subject.Domain.Form != domain.Arguments || at >= len(subject.Domain.Parts) {
		return nil
	}
	return subject.Domain.Parts[at]
}
