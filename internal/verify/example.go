package verify

import (
	"errors"
	"fmt"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// exampleTarget tries the one call of an example.
type exampleTarget struct {
	*session
	subject *lang.Subject
	want    lang.Outcome
}

// checkExamples tries each example on the oracle and, if it can be called, on the candidate.
func (s *session) checkExamples(subject *lang.Subject, withCandidate bool) ([]*verdict.Claim, error) {
	var claims []*verdict.Claim
	for i, example := range subject.Examples {
		claim := s.newClaim(subject.Name, fmt.Sprintf("example %d", i+1), verdict.KindExample, example.At)
		claim.Scope = s.mention(subject.Name, example.Arguments)
		target := &exampleTarget{s, subject, expectation(subject, example)}
		err := target.checkOracle(example, claim.Scope)
		if err == nil {
			err = target.checkPredicates(i, claim.Scope)
		}
		if err == nil && withCandidate {
			err = target.checkCandidate(example, claim)
		}
		if errors.Is(err, errUncarried) {
			s.uncarried = append(s.uncarried, claim.Name+" of "+subject.Name)
			continue
		}
		settled, err := s.settle(subject.Name, []*verdict.Claim{claim}, err)
		if err != nil || isFault(settled) {
			return settled, err
		}
		claims = append(claims, claim)
	}
	return claims, nil
}

// expectation reads `returns=` as what is awaited from a coroutine, and as what an iterator yields.
func expectation(subject *lang.Subject, example lang.Example) lang.Outcome {
	if example.Raises != "" {
		return lang.Outcome{Kind: lang.Raised, Result: value.Value{}.Encode(), Details: &lang.Details{Exception: &lang.Exception{Classes: []string{example.Raises}}}}
	}
	v, _ := example.Returns.Decode()
	if subject.Yields && (v.Kind == value.List || v.Kind == value.Tuple) {
		v = value.Of(value.Iterator, value.Of(value.List, v.Items...), value.OfBool(false))
	}
	if subject.Async {
		v = value.Of(value.Awaited, v)
	}
	return lang.Outcome{Function: subject.Name, Kind: lang.Returned, Result: v.Encode(), Details: &lang.Details{}}
}

func (x *exampleTarget) checkOracle(example lang.Example, call string) error {
	if arguments, err := example.Arguments.Decode(); err != nil || arguments.Any(func(v *value.Value) bool { return v.Kind == value.Opaque }) {
		return specFault(lang.Problem{Reason: "an example has an argument that cannot be sent", Cure: "use plain values, dataclasses or enums", At: example.At})
	}
	if !x.subject.HasOracle {
		return nil
	}
	t, calls := trial{want: x.want}, []lang.Call{{Function: x.subject.Name, Arguments: example.Arguments}}
	// Where a raises applies it speaks for the spec, and the oracle need not.
	declared, err := x.askJudge(&x.searching, "expect", calls, scaled(searchLimits, 10))
	if err != nil {
		return err
	}
	outcomes := declared
	if indices := declared[0].Declared; len(indices) > 0 {
		outcomes[0] = expectation(x.subject, lang.Example{Raises: x.subject.Raises[indices[0]].Class})
		if example.Raises != "" {
			return nil // checkPredicates knows whether the two classes are related
		}
	} else if declared[0].Kind != lang.Returned {
		if outcomes, err = x.askJudge(&x.searching, "consult", calls, scaled(searchLimits, 100)); err != nil {
			return err
		}
	}
	if t.got.Outcome = outcomes[0]; t.got.Kind == lang.Raised && x.spec.Obstacle(t.got.Exception) != nil || t.got.Kind >= lang.Overran {
		return nil // the search will meet and report it
	}
	if x.judge(&t); len(t.breaches) > 0 {
		return specFault(lang.Problem{
			Reason: fmt.Sprintf("the oracle breaks its own example: %s gives %s, not %s", call, shorten(x.describe(&t.got.Outcome), 200), shorten(x.describe(&x.want), 200)),
			Cure:   "mend one of them", At: example.At,
		})
	}
	return nil
}

// checkPredicates holds an example to the raises and ensures, since no candidate can meet a spec that contradicts itself.
func (x *exampleTarget) checkPredicates(index int, call string) error {
	if x.subject.HasOracle && len(x.subject.Raises) == 0 {
		return nil
	}
	example := x.subject.Examples[index]
	calls := []lang.Call{{Function: x.subject.Name, Arguments: example.Arguments, Extra: []value.Value{value.OfInt(index)}}}
	outcomes, err := x.askJudge(&x.searching, "example", calls, scaled(searchLimits, 10))
	if err != nil || outcomes[0].Kind != lang.Fault {
		return err
	}
	return specFault(lang.Problem{Reason: outcomes[0].Reason + ", as in " + call, Cure: outcomes[0].Cure, At: example.At})
}

func (x *exampleTarget) checkCandidate(example lang.Example, claim *verdict.Claim) error {
	r := refuter{session: x.session, target: x, claims: []*verdict.Claim{claim}}
	t, err := r.tryOne(&x.searching, example.Arguments, scaled(searchLimits, 10))
	switch {
	case err != nil:
		return err
	case t.standing == obstructed:
		return &undecided{Problem: *t.problem}
	case t.standing == discarded:
		return errUncarried
	case t.standing == overran:
		_, err = r.retryGenerously(t, true)
	case len(t.breaches) > 0:
		err = r.refute(t, t, 0)
	}
	if claim.InputsChecked = 1; x.want.Kind == lang.Raised {
		claim.Inputs.Raised = 1
	} else {
		claim.Inputs.Returned = 1
	}
	if err == nil && claim.Status == "" {
		claim.Status = verdict.Supported
	}
	return err
}

func (x *exampleTarget) try(p *pair, calls []lang.Call, limits lang.Limits) ([]trial, error) {
	t := trial{arguments: calls[0].Arguments, standing: returned, want: x.want}
	t.got.call = lang.PastCall{Function: x.subject.Name, Arguments: t.arguments}
	outcomes, err := x.callCandidate(p, []lang.Call{{Function: x.subject.Name, Arguments: t.arguments}}, interest{}, limits)
	if err != nil {
		return nil, err
	}
	if t.got.Outcome = outcomes[0]; x.admit(&t, &x.want) {
		x.judge(&t)
	}
	return []trial{t}, nil
}

func (x *exampleTarget) judge(t *trial) {
	switch got := t.got.Exception; {
	case got != nil && (x.want.Kind != lang.Raised || !got.Meets(x.want.Exception.Classes[0])):
		t.breach(0, wrongException, got.Name())
	case got == nil && x.want.Kind == lang.Raised:
		t.breach(0, noException, "")
	case got == nil:
		t.compare(x.want.Result, t.got.Result, x.subject.Tolerance, wrongResult)
	}
}

func (x *exampleTarget) explain(t *trial, b breach) (reason, expected, got string) {
	reason = "does not match an example"
	if b.manner == crashed || b.manner == endless {
		reason = stoppedReason(&t.got.Outcome)
	}
	return reason, x.describe(&t.want), x.describe(&t.got.Outcome)
}

func (x *exampleTarget) agrees(_, _ *lang.Outcome) bool { return true }
