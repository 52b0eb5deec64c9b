package port

import (
	"errors"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// candidate is a lang.Bridge to the program under test.
type candidate struct {
	lang.Portable
	subjects map[string]*lang.Subject
	misfits  map[string]*lang.Problem
	classes  map[string][]string
}

func newCandidate(own lang.Portable) *candidate {
	return &candidate{Portable: own, subjects: map[string]*lang.Subject{}, misfits: map[string]*lang.Problem{}, classes: map[string][]string{}}
}

// Misfit implements lang.Candidate.
func (c *candidate) Misfit(function string) *lang.Problem {
	if problem := c.misfits[function]; problem != nil {
		return problem
	}
	return c.Portable.Misfit(function)
}

// Notation implements lang.Candidate.
func (c *candidate) Notation(loaded value.Value) lang.Notation {
	return notation{c.Portable.Notation(loaded), c}
}

// Learn implements lang.Learner.
func (c *candidate) Learn(texts, setup []string) (int, error) {
	if learner, isLearner := c.Portable.(lang.Learner); isLearner {
		return learner.Learn(texts, setup)
	}
	return 0, nil
}

// Send implements lang.Bridge.
func (c *candidate) Send(call lang.PastCall) (value.Encoded, error) {
	arguments, err := call.Arguments.Decode()
	if err == nil {
		arguments, err = c.carry(call.Function, arguments)
	}
	return arguments.Encode(), err
}

// carry leaves out what the call left out, so that the port's own defaults are tried. A port that has none gets the spec's.
func (c *candidate) carry(function string, arguments value.Value) (value.Value, error) {
	given, err := inOrder(c.subjects[function], arguments)
	if err != nil {
		return value.Value{}, err
	}
	own, err := c.Carry(function, value.OfArguments(given, nil))
	if all := withDefaults(c.subjects[function], given); err != nil && !errors.Is(err, lang.ErrOutOfRange) && len(all) > len(given) {
		return c.Carry(function, value.OfArguments(all, nil))
	}
	return own, err
}

// Receive implements lang.Bridge.
func (c *candidate) Receive(call lang.PastCall, got, want *lang.Outcome) *lang.Problem {
	if got.Kind != lang.Returned && got.Kind != lang.Raised {
		return nil
	}
	r := reader{Mapping: c.Language().Mapping, classes: c.classes}
	subject := c.subjects[call.Function]
	if got.Kind == lang.Raised {
		got.Exception.IsAny = !got.Exception.Is(lang.WrongChannel)
	} else if result, err := got.Result.DecodeInert(); err == nil { // the verifier knows what to make of one that is not
		got.Result = r.result(subject, result, want).Encode()
	}
	if left, err := got.After.DecodeInert(); got.After != "" && err == nil {
		details := *got.Details
		details.Before, details.After = call.Arguments, r.arguments(subject, left, call, want).Encode()
		got.Details = &details
	}
	return r.problem
}

// notation writes a spec's arguments as the port gets them.
type notation struct {
	lang.Notation
	candidate *candidate
}

// Call falls back on the spec's own values for a call that the port cannot be given, which is only ever mentioned.
func (n notation) Call(function string, arguments value.Value, unshared bool) (string, lang.Setup) {
	if own, err := n.candidate.carry(function, arguments); err == nil {
		return n.Notation.Call(function, own, unshared)
	}
	return mention(n.Notation, function, arguments), lang.Setup{}
}

func (n notation) Arguments(function string, v value.Value) string {
	if own, err := n.candidate.carry(function, v); err == nil {
		v = own
	}
	return n.Notation.Arguments(function, v)
}
