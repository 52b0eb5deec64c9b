package verify

import (
	"cmp"
	"slices"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// The rules by which a candidate's outcome meets or breaks a subject's claims.

// judge notes the breaches of a call that returned or raised, and reports whether the ensures must be asked too.
func (x *subjectTarget) judge(t *trial) (ensure bool) {
	want, got := &t.want, &t.got.Outcome
	switch {
	case len(want.Declared) > 0:
		x.judgeDeclared(t)
	case got.Kind == lang.Raised && want.Kind == lang.Raised && got.Exception.Matches(want.Exception, x.Tolerance):
		t.compare(want.Result, got.Result, x.Tolerance, wrongResult)
	case got.Kind == lang.Raised && !x.hasSpec() && (got.Exception.Deliberate || slices.ContainsFunc(x.language.Exits, got.Exception.Is)):
		t.standing = discarded
	case got.Kind == lang.Raised:
		x.judgeUndeclared(t)
	case want.Kind == lang.Raised:
		t.breach(0, noException, "")
	case want.Kind == lang.Returned:
		t.compare(want.Result, got.Result, x.Tolerance, wrongResult)
		// The ensures have been asked of the oracle's result, so they hold of its twin.
		ensure = want.Result != got.Result || want.After != got.After || want.Traits != got.Traits
	case x.hasSpec() && got.Result.IsAwaited() != x.Async:
		t.breach(0, wrongAwait, "")
	default:
		ensure = true
	}
	if len(t.breaches) == 0 && x.comparesArguments(want) && want.After+got.After != "" {
		expected, left := argumentsLeft(t)
		t.compare(expected, left, x.Tolerance, wrongArguments)
	}
	return ensure && len(x.Ensures) > 0
}

func (x *subjectTarget) judgeDeclared(t *trial) {
	got, claim := t.got.Exception, x.raisesClaim(t.want.Declared[0])
	if got == nil {
		t.breach(claim, noException, "")
	} else if !slices.ContainsFunc(t.want.Declared, func(i int) bool { return got.Meets(x.Raises[i].Class) }) {
		t.breach(claim, wrongException, got.Name())
	}
}

func (x *subjectTarget) judgeUndeclared(t *trial) {
	got := t.got.Exception
	for i, predicate := range x.Raises {
		if got.Is(predicate.Class) {
			t.breach(x.raisesClaim(i), wrongException, got.Name())
		}
	}
	if x.HasOracle || len(t.breaches) == 0 {
		t.breach(0, wrongException, got.Name())
	}
}

func (x *subjectTarget) comparesArguments(want *lang.Outcome) bool {
	if x.IgnoreMutation || !x.hasSpec() {
		return false
	}
	if x.HasOracle {
		return want.Kind != lang.Unstated
	}
	return !slices.ContainsFunc(x.Ensures, func(predicate lang.Predicate) bool { return predicate.TakesAfter })
}

// argumentsLeft returns the arguments after each side's call. A side that changed nothing sends nothing.
func argumentsLeft(t *trial) (want, got value.Encoded) {
	return cmp.Or(t.want.After, t.got.Before), cmp.Or(t.got.After, t.want.Before)
}

// compare notes a breach of the main claim if two values differ.
func (t *trial) compare(want, got value.Encoded, tolerance value.Tolerance, how manner) {
	if want == got && !want.MayBeOpaque() {
		return
	}
	expected, err := want.Decode()
	if err != nil {
		t.standing = skipped
		return
	}
	actual, ok := t.decode(got)
	if !ok {
		return
	}
	switch value.Compare(expected, actual, tolerance.For(t.arguments)) {
	case value.Different:
		t.breach(0, how, "")
	case value.Unreadable:
		t.obstruct(unreadable())
	case value.Hidden:
		t.obstruct(&lang.Problem{
			Reason: "a result differs only in its private state, which a method might show",
			Cure:   "show that state in a public attribute or property, or have the function return the class itself, annotated, so that its methods are called",
		})
		t.isHidden = true
	case value.Reshaped:
		t.isReshaped = true
	case value.Same:
	}
}

// decode reads a value that the candidate sent. One that its worker would never have written is a crash.
func (t *trial) decode(sent value.Encoded) (value.Value, bool) {
	v, err := sent.DecodeInert()
	if err != nil {
		t.got.Kind, t.got.Details = lang.Crashed, &lang.Details{How: "it sent a value that cannot be read (" + err.Error() + ")"}
		t.breaches = []breach{{0, crashed, ""}}
	}
	return v, err == nil
}

func (x *subjectTarget) agrees(first, second *lang.Outcome) bool {
	if first.Kind == lang.Overran || first.Kind == lang.Crashed || second.Kind == lang.Overran || second.Kind == lang.Crashed {
		return true
	}
	return slices.Equal(first.Declared, second.Declared) && sameOutcome(first, second, x.Tolerance, x.IgnoreMutation)
}

func sameOutcome(first, second *lang.Outcome, tolerance value.Tolerance, ignoreMutation bool) bool {
	if first.Kind != second.Kind || first.Kind == lang.Raised &&
		(first.Exception.Classes[0] != second.Exception.Classes[0] || !slices.Equal(first.Exception.Attributes, second.Exception.Attributes)) {
		return false
	}
	var t trial
	t.compare(first.Result, second.Result, tolerance, wrongResult)
	if !ignoreMutation && first.After+second.After != "" {
		t.compare(cmp.Or(first.After, second.Before), cmp.Or(second.After, first.Before), tolerance, wrongArguments)
	}
	return len(t.breaches) == 0
}
