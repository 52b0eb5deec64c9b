package prove

import (
	"cmp"
	"slices"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/ir"
	"proofmark/internal/prove/symbolic"
	"proofmark/internal/prove/term"
)

// Law is a property of several calls. It has one claim.
type Law struct {
	Arguments *domain.Domain
	Function  *ir.Function
	// Callee returns the candidate's function behind a call with no body, and whatever its spec says; or nil.
	Callee func(stub *ir.Function) (*Subject, error)
}

func (l *Law) arguments() *domain.Domain { return l.Arguments }
func (l *Law) claims() int               { return 1 }
func (l *Law) isFixedWidth() bool        { return false }

func (l *Law) obligations(s *session, args []symbolic.Value) (*obligations, error) {
	bound, _, err := s.bind(l.Function, l.Arguments.Fields, args)
	if err != nil {
		return nil, err
	}
	outcome := s.Run(l.Function, bound, symbolic.Options{Intercept: func(stub *ir.Function, args []symbolic.Value) *symbolic.Outcome {
		called, failure := l.call(s, stub, args)
		err = cmp.Or(err, failure)
		return called
	}}, s.hints)
	holds, _ := outcome.Decision()
	return &obligations{
		premise: s.True, goals: []*term.Term{s.Or(outcome.Ends(symbolic.Discarded), holds)}, blocked: []error{nil}, stuck: stuckExits(outcome),
	}, err
}

// call runs the candidate, unless the arguments are certainly outside the domain of its spec.
func (l *Law) call(s *session, stub *ir.Function, args []symbolic.Value) (*symbolic.Outcome, error) {
	subject, err := l.Callee(stub)
	if subject == nil || err != nil {
		return nil, err
	}
	f := subject.Candidate
	if slices.ContainsFunc(f.Params, func(p ir.Param) bool { return p.InPlace }) {
		return nil, &ir.Unsupported{Construct: "a law that calls a function that changes its arguments", At: f.At}
	}
	run, err := s.execute(f, make([]domain.Field, len(args)), args, subject.Frames)
	if err != nil {
		return nil, err
	}
	outside := s.False
	if subject.Arguments != nil && subject.Arguments.Form == domain.Arguments && len(args) == len(subject.Arguments.Parts) {
		outside, _ = s.admission(subject, args)
		for i, part := range subject.Arguments.Parts {
			outside = s.Or(outside, s.Outside(args[i], part))
		}
		if subject.Partial && subject.HasOracle && subject.Signature.Err == nil && len(subject.Raises) == 0 {
			if oracle, err := s.execute(subject.Signature.Function, subject.Arguments.Fields, args, nil); err == nil {
				outside = s.Or(outside, oracle.Ends(symbolic.Raised))
			}
		}
	}
	exits := []symbolic.Exit{{How: symbolic.Discarded, Guard: outside}}
	for _, exit := range run.Exits {
		exit.Guard = s.And(s.Not(outside), exit.Guard)
		exits = append(exits, exit)
	}
	return &symbolic.Outcome{World: s.World, Exits: exits}, nil
}
