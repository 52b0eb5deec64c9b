package verify

import (
	"slices"
	"strings"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

const (
	relaySteps      = 1500 // what relaying one call costs
	wantedLawInputs = 2 * minInputs
	// A law that makes more calls than this, or gets more back, is skipped on that input.
	maxLawCalls = 2000
	maxLawBytes = 4 * value.MaxBytes
)

// lawTarget tries one law. The spec's worker runs it, and each call that it makes is relayed to the candidate's.
type lawTarget struct {
	*session
	*lang.Law
	index int
}

func (s *session) checkLaw(law *lang.Law) error {
	law.Functions = slices.DeleteFunc(law.Functions, s.isOtherMember)
	subjects := law.Functions
	if len(subjects) == 0 {
		subjects = []string{law.Name}
	}
	claims, err := s.lawClaims(law, subjects)
	if err != nil {
		return err
	}
	// A law is a claim about each function that it calls.
	for _, claim := range claims {
		for _, subject := range subjects {
			if claim.Kind == verdict.KindLoads && (subject != claim.Subject || len(s.claimsOf(subject)) > 0) {
				continue
			}
			each := *claim
			if claim.Kind != verdict.KindLoads {
				each.Subject, each.Line = subject, s.newClaim(subject, "", "", nil).Line
			}
			s.claims = append(s.claims, &each)
		}
	}
	return nil
}

// isOtherMember reports whether a name is one of the candidate's constants, variables or classes.
func (s *session) isOtherMember(name string) bool {
	return s.members.Get(name).Kind != value.None &&
		!slices.ContainsFunc(s.described.Subjects, func(subject *lang.Subject) bool { return subject.Name == name })
}

func (s *session) lawClaims(law *lang.Law, subjects []string) ([]*verdict.Claim, error) {
	if law.Fault != nil {
		if law.Fault.At == nil {
			law.Fault.At = law.At
		}
		return []*verdict.Claim{s.faultClaim(law.Name, law.Fault)}, nil
	}
	claims := []*verdict.Claim{s.newClaim(subjects[0], law.Name, verdict.KindLaw, law.At)}
	claims[0].Scope = law.Scope
	if isFault(s.claimsOf(subjects...)) {
		claims[0].Status, claims[0].Reason = verdict.NotRun, "the spec of a function that it calls is at fault"
		return claims, nil
	}
	var unusable []*verdict.Claim
	for _, function := range law.Functions {
		if claim := s.cannotCall(function); claim != nil {
			unusable = append(unusable, claim)
		}
	}
	if problem := s.lackedClass(&law.Statement); problem != nil && unusable == nil {
		return s.settle(law.Name, claims, &undecided{Problem: *problem})
	}
	if s.unusable != nil && unusable == nil {
		unusable = append(unusable, s.cannotCall(law.Name))
	}
	h := &hunt{
		refuter: refuter{s, &lawTarget{s, law, slices.Index(s.described.Laws, law)}, claims}, statement: &law.Statement,
		functions: append([]string{law.Name}, law.Functions...), mayBeFaulty: true, wantedInputs: wantedLawInputs,
		withCandidate: unusable == nil, refused: unusable != nil || anyFailed(s.claimsOf(subjects...)),
	}
	claims, err := s.settle(law.Name, claims, h.run())
	if unusable != nil && !isFault(claims) {
		return unusable, err
	}
	return claims, err
}

func (x *lawTarget) try(p *pair, calls []lang.Call, limits lang.Limits) ([]trial, error) {
	relayed := make([]trial, len(calls))
	stopped, size := len(calls), 0 // the first input on which the candidate gave no answer
	answer := func(index int, question value.Value) (value.Value, error) {
		if index >= stopped || p.candidate == nil {
			return value.Value{}, nil
		}
		t := &relayed[index]
		reply, err := x.relay(p, t, lang.Call{Function: question.At(0).Text, Arguments: value.Encoded(question.At(1).Text), Traced: calls[index].Traced}, limits)
		if reply.Kind != value.None {
			size += len(t.got.Result) + len(t.got.After) + len(t.got.Traits) + len(t.got.call.Arguments)
		}
		if size > maxLawBytes || len(t.earlier) > maxLawCalls {
			t.standing, reply = skipped, value.Value{}
		}
		if reply.Kind == value.None {
			stopped = index
		}
		return reply, err
	}
	outcomes, err := p.judge.Run(lang.Batch{
		Request: lang.Request{"op": value.OfStr("law"), "law": value.OfInt(x.index), "on_candidate": value.OfBool(p.candidate != nil), "members": x.members},
		Calls:   calls, Limits: limits, Answer: answer,
	})
	if err != nil {
		return nil, err
	}
	trials := make([]trial, min(len(outcomes), stopped+1))
	for i := range trials {
		t := &trials[i]
		*t = x.startTrial(calls[i].Arguments, outcomes[i], x.At)
		t.got, t.earlier, t.steps, t.broken = relayed[i].got, relayed[i].earlier, t.steps+relayed[i].steps, outcomes[i].Broken
		switch {
		case i == stopped:
			t.standing, t.breaches, t.problem = relayed[i].standing, relayed[i].breaches, relayed[i].problem
			t.isUncarried = relayed[i].isUncarried
		case t.standing == skipped && t.got.Details != nil:
			t.overranInPredicate(&outcomes[i])
		case t.standing != returned:
		case outcomes[i].Kind == lang.Raised:
			t.standing, t.problem = faulty, &lang.Problem{Reason: "the law " + x.Name + " raises " + outcomes[i].Exception.String(), Cure: "mend it", At: x.At}
		case outcomes[i].Unreadable:
			t.obstruct(lacking(&outcomes[i]))
		case len(t.broken) > 0:
			class, _, _ := strings.Cut(t.broken[0].Raised, ":")
			t.breach(0, falsified, class)
		case p.candidate != nil && t.got.Kind == lang.Raised && !slices.ContainsFunc(t.earlier, func(e exchange) bool { return e.Kind == lang.Returned }):
			t.standing = raised
		}
	}
	return trials, nil
}

// relay makes one of a law's calls. It answers None if the candidate gave no outcome that the law could use.
func (x *lawTarget) relay(p *pair, t *trial, call lang.Call, limits lang.Limits) (value.Value, error) {
	arguments, err := call.Arguments.Decode()
	if err != nil || arguments.Any(func(v *value.Value) bool { return v.Kind == value.Opaque }) {
		t.obstruct(&lang.Problem{
			Reason: "the law " + x.Name + " passes an object that cannot be sent to the candidate, such as a function",
			Cure:   "pass plain values, dataclasses or enums",
		})
		return value.Value{}, nil //nolint:nilerr // it is the trial that ends, not the run
	}
	call.Arguments = value.OfArguments(arguments.SplitArguments()).Encode()
	if t.got.Details != nil {
		t.earlier = append(t.earlier, t.got)
	}
	t.got, t.standing, t.steps = exchange{call: lang.PastCall{Function: call.Function, Arguments: call.Arguments}}, returned, t.steps+relaySteps
	outcomes, err := x.callCandidate(p, []lang.Call{call}, interest{arguments: true, traits: true}, limits)
	if err != nil {
		return value.Value{}, err
	}
	if t.got.Outcome = outcomes[0]; !x.admit(t, nil) {
		return value.Value{}, nil
	}
	// The spec's worker is given only what proofmark has read and written again.
	result, ok := t.decode(t.got.Result)
	t.steps += len(t.got.Result) // for copying it
	reply := value.Of(value.Tuple, value.OfInt(int(t.got.Kind)), value.OfBytes(result.Encode()), value.Value{}, value.Value{}, t.traits())
	if ok && t.got.After != "" {
		result, ok = t.decode(t.got.After)
		reply.Items[2] = value.OfBytes(result.Encode())
	}
	if !ok {
		return value.Value{}, nil
	}
	if raised := t.got.Exception; raised != nil && !raised.IsAny {
		reply.Items[3] = value.OfStrs(raised.Classes)
	}
	return reply, nil
}

func (x *lawTarget) explain(t *trial, b breach) (reason, expected, got string) {
	expected, got = x.Text, x.describe(&t.got.Outcome)
	if b.manner != falsified {
		return stoppedReason(&t.got.Outcome), "a result", got
	}
	reason = "breaks the law " + x.mention(x.Name, t.arguments)
	if raised := t.broken[0].Raised; raised != "" {
		reason += ", which raises " + raised
	}
	if t.got.After != "" {
		got += ", with its arguments left as " + x.showArguments(t.got.call.Function, t.got.After)
	}
	return reason, expected, got
}

func (x *lawTarget) agrees(_, _ *lang.Outcome) bool { return true }
