package verify

import (
	"slices"
	"strings"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

const wantedInputs = 10_000

// subjectTarget tries one function. Its claims are the main one, then each ensures, then each raises.
type subjectTarget struct {
	*session
	*lang.Subject
	hindrance string // why inputs that a comparison skipped could not be judged
}

func (s *session) checkSubject(subject *lang.Subject) error {
	claims, err := s.subjectClaims(subject)
	if err != nil {
		return err
	}
	// What holds only in the background is listed when it breaks.
	s.claims = append(s.claims, slices.DeleteFunc(claims, func(claim *verdict.Claim) bool {
		return claim.Kind == verdict.KindReturns && (claim.Status == verdict.NotRun || claim.Status.Reaches(verdict.Supported) ||
			claim.Status == verdict.Unresolved && len(subject.Ensures)+len(subject.Raises) > 0)
	})...)
	return nil
}

func (s *session) subjectClaims(subject *lang.Subject) ([]*verdict.Claim, error) {
	if fault := s.staticFault(subject); fault != nil {
		if !s.hasSpec() && len(s.claimsOf(subject.Name)) > 0 {
			return nil, nil // its doctests are what there is to go by
		}
		if !s.hasSpec() && subject.IsBare {
			s.bare = append(s.bare, subject.Name)
			return nil, nil
		}
		return []*verdict.Claim{s.faultClaim(subject.Name, fault)}, nil
	}
	target := &subjectTarget{session: s, Subject: subject}
	claims := target.newClaims()
	unusable := s.cannotCall(subject.Name)
	if problem := s.lackedClass(&subject.Statement); problem != nil && unusable == nil {
		return s.settle(subject.Name, claims, &undecided{Problem: *problem})
	}
	examples, err := s.checkExamples(subject, unusable == nil)
	if err != nil || isFault(examples) {
		return examples, err
	}
	h := &hunt{refuter: refuter{s, target, claims}, statement: &subject.Statement, refused: unusable != nil || anyFailed(examples)}
	h.functions, h.withCandidate, h.wantedInputs = []string{subject.Name}, unusable == nil, wantedInputs
	h.mayBeFaulty = len(subject.Requires)+len(subject.Ensures)+len(subject.Raises) > 0
	h.models = subject.Seeds
	for _, example := range subject.Examples {
		h.seeds = append(h.seeds, example.Arguments)
	}
	if unusable != nil && s.change != nil {
		return []*verdict.Claim{unusable}, nil
	}
	if claims, err = s.settle(subject.Name, claims, h.run()); err != nil || isFault(claims) && target.hindrance == "" {
		return claims, err
	}
	if unusable != nil {
		return []*verdict.Claim{unusable}, nil
	}
	if target.hindrance != "" && claims[0].Status == verdict.Unresolved && h.tally.Checked() < minInputs && !slices.Contains(s.change.unsettled, subject.Name) {
		claims[0].Reason = target.hindrance
	}
	return append(claims, examples...), nil
}

func (s *session) staticFault(subject *lang.Subject) *lang.Problem {
	if fault := subject.Fault; fault != nil {
		if fault.At == nil {
			fault.At = subject.At
		}
		return fault
	}
	inLaw := slices.ContainsFunc(s.described.Laws, func(law *lang.Law) bool { return law.Fault != nil || slices.Contains(law.Functions, subject.Name) })
	if s.hasSpec() && !subject.HasOracle && !inLaw && len(subject.Ensures)+len(subject.Raises)+len(subject.Examples) == 0 {
		return &lang.Problem{
			Reason: "the spec makes no claim about " + subject.Name,
			Cure:   "give it a body as its oracle, or an ensures, a raises, a law or an example", At: subject.At,
		}
	}
	return nil
}

func (x *subjectTarget) newClaims() []*verdict.Claim {
	kind := verdict.KindReturns
	if x.HasOracle && x.hasSpec() {
		kind = verdict.KindOracle
	} else if !x.hasSpec() {
		kind = verdict.KindAnnotations
	}
	claims := []*verdict.Claim{x.newClaim(x.Name, string(kind), kind, x.At)}
	if x.hasSpec() {
		for _, predicate := range x.Ensures {
			claims = append(claims, x.newClaim(x.Name, predicate.Name, verdict.KindEnsures, predicate.At))
		}
		for _, predicate := range x.Raises {
			claims = append(claims, x.newClaim(x.Name, predicate.Name, verdict.KindRaises, predicate.At))
		}
	} else {
		// The description came from the candidate itself, so nothing in it may raise the verdict.
		claims[0].Spec, x.HasOracle, x.Raises, x.Examples = nil, false, nil, nil
	}
	scope := x.Scope
	if len(x.Requires) > 0 {
		var names []string
		for _, predicate := range x.Requires {
			names = append(names, predicate.Name)
		}
		scope += " where " + strings.Join(names, " and ")
	}
	if x.Partial && x.HasOracle {
		scope += ", where the oracle returns"
	}
	for _, claim := range claims {
		claim.Scope = scope + x.Narrowed
	}
	return claims
}

func (x *subjectTarget) raisesClaim(index int) int { return 1 + len(x.Ensures) + index }

func (x *subjectTarget) ensuresClaim(index int) int {
	if !x.hasSpec() {
		return 0
	}
	return 1 + index
}

func (x *subjectTarget) try(p *pair, calls []lang.Call, limits lang.Limits) ([]trial, error) {
	trials, err := x.expect(p, calls, limits)
	if err != nil || p.candidate == nil {
		return trials, err
	}
	admitted, positions := make([]lang.Call, 0, len(trials)), make([]int, 0, len(trials))
	for i := range trials {
		if t := &trials[i]; t.standing == returned {
			admitted = append(admitted, lang.Call{Function: x.Name, Arguments: t.arguments, Traced: calls[i].Traced})
			positions = append(positions, i)
		}
	}
	if len(admitted) == 0 {
		return trials, x.excuse(p, trials, limits)
	}
	outcomes, err := x.callCandidate(p, admitted, interest{x.Watch, x.hasSpec() && len(x.Ensures) > 0}, limits)
	if err != nil {
		return nil, err
	}
	if len(outcomes) < len(admitted) {
		p.unused = map[value.Encoded]lang.Outcome{}
		for i := positions[len(outcomes)]; i < len(trials); i++ {
			p.unused[calls[i].Arguments] = trials[i].want
		}
		trials = trials[:positions[len(outcomes)]]
	}
	var toEnsure []*trial
	for i, outcome := range outcomes {
		t := &trials[positions[i]]
		if x.change != nil {
			x.change.maskTrees(&outcome)
		}
		t.got = exchange{lang.PastCall{Function: x.Name, Arguments: t.arguments}, outcome}
		if x.admit(t, &t.want) && x.judge(t) && !p.hasPassed(t) {
			toEnsure = append(toEnsure, t)
		}
	}
	if err := x.ensure(p, toEnsure, limits); err != nil {
		return nil, err
	}
	return trials, x.excuse(p, trials, limits)
}

// expect asks the spec about each call.
func (x *subjectTarget) expect(p *pair, calls []lang.Call, limits lang.Limits) ([]trial, error) {
	var outcomes []lang.Outcome
	for _, call := range calls {
		outcome, known := p.unused[call.Arguments]
		if !known || outcome.Kind == lang.Overran && len(calls) == 1 {
			break
		}
		delete(p.unused, call.Arguments)
		outcomes = append(outcomes, outcome)
	}
	if len(outcomes) == 0 {
		for i := range calls {
			calls[i].Function = x.Name
		}
		if p.isHasty {
			limits.Steps = hastySteps
		}
		var err error
		if outcomes, err = x.askJudge(p, "expect", calls, limits); err != nil {
			return nil, err
		}
	}
	trials := make([]trial, len(outcomes))
	for i, outcome := range outcomes {
		if !x.hasSpec() {
			outcome = withoutExpectation(outcome)
		}
		if slices.ContainsFunc(outcome.Declared, func(index int) bool { return index < 0 || index >= len(x.Raises) }) {
			return nil, specFault(lang.Problem{Reason: "the spec's worker named a raises that does not exist", Cure: "keep the spec from changing its worker", At: x.At})
		}
		trials[i] = x.startTrial(calls[i].Arguments, outcome, x.At)
		if x.Partial && outcome.Kind == lang.Raised && trials[i].standing == returned {
			trials[i].standing = discarded
		}
	}
	return trials, nil
}

// withoutExpectation keeps only whether the input is in the domain. With no spec it is the candidate that speaks.
func withoutExpectation(said lang.Outcome) lang.Outcome {
	if said.Kind < lang.Overran {
		said.Kind = lang.Unstated
	}
	return lang.Outcome{Kind: said.Kind, Steps: said.Steps, Details: &lang.Details{Limit: said.Limit, Arguments: said.Arguments, Reason: said.Reason, Cure: said.Cure}}
}
