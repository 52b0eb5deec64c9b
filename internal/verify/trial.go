package verify

import (
	"cmp"
	"slices"
	"time"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// searchLimits are tight, so that thousands of inputs fit in a second. A call that overruns them is
// looked at again with more; see slow.go.
var searchLimits = lang.Limits{Steps: 200_000, Time: 100 * time.Millisecond, Bytes: 128 << 10}

func scaled(limits lang.Limits, factor int) lang.Limits {
	return lang.Limits{
		Steps: limits.Steps * factor,
		Time:  limits.Time * time.Duration(1+factor/3),
		Bytes: min(limits.Bytes*factor, value.MaxBytes),
	}
}

// A target is something that can be tried on arguments: a subject, one of its examples, or a law.
type target interface {
	// try runs calls in order and returns the trials of one or more, from the first on.
	try(p *pair, calls []lang.Call, limits lang.Limits) ([]trial, error)
	// explain says in words how a trial broke a claim.
	explain(t *trial, b breach) (reason, expected, got string)
	// agrees reports whether the spec said the same of an input on two occasions.
	agrees(first, second *lang.Outcome) bool
}

// spelling says how calls reach the workers.
type spelling uint8

const (
	encoded  spelling = iota
	printed           // as the very text that a report shows
	unshared          // as such text, in which equal arguments are separate objects
)

// pair is a spec's worker and a candidate's. With no candidate, only the spec is examined.
type pair struct {
	judge, candidate *lang.Runner
	spelling         spelling
	inDetail         bool // exceptions come with their messages, as they do for calls that are spelt as text
	isHasty          bool // the oracle gets only hastySteps
	keeps            bool // the candidate holds on to its results; see overwrites.go

	// unused holds what the spec said of calls that the candidate has not reached yet.
	unused map[value.Encoded]lang.Outcome
	// passed holds trials that broke nothing, by their arguments. The ensures are not asked about the same outcome again.
	passed map[value.Encoded]*trial
}

func (p *pair) hasPassed(t *trial) bool {
	known := p.passed[t.arguments]
	return known != nil && known.got.Kind == t.got.Kind && known.got.Result == t.got.Result && known.got.After == t.got.After && known.got.Traits == t.got.Traits
}

// standing says what a trial counts as.
type standing uint8

const (
	discarded standing = iota // outside the domain
	skipped                   // the spec overran
	returned                  // or, with no candidate, the spec had its say
	raised
	overran    // the candidate did, or a predicate did on what the candidate gave
	faulty     // the spec contradicts itself
	obstructed // no verdict is possible here
)

// manner is the way in which a claim broke. Shrinking keeps to it.
type manner uint8

const (
	wrongResult manner = iota
	wrongException
	noException
	wrongArguments
	wrongAwait
	falsified
	crashed
	endless
)

type breach struct {
	claim  int // its position among the target's claims
	manner manner
	detail string // the class that was raised
}

// exchange is one call to the candidate.
type exchange struct {
	call lang.PastCall
	lang.Outcome
}

// trial is what became of one input.
type trial struct {
	arguments value.Encoded
	standing  standing
	want      lang.Outcome
	got       exchange   // the last call to the candidate
	earlier   []exchange // a law's other calls
	breaches  []breach
	broken    []lang.Broken
	problem   *lang.Problem
	steps     int

	isHidden, isReshaped bool // its only difference is in private state; see value.Likeness
	isUncarried          bool // it was discarded as a port cannot be given it
	isUnjudged           bool // it was skipped as neither side's result could be read

	predicateLimit lang.Limit // that an ensures or a law overran once it had the candidate's outcome
}

func (t *trial) breach(claim int, how manner, detail string) {
	t.breaches = append(t.breaches, breach{claim, how, detail})
}

func (t *trial) obstruct(problem *lang.Problem) { t.standing, t.problem = obstructed, problem }

// overranInPredicate holds the candidate to account, as a wrong result can make a right predicate run for ever.
func (t *trial) overranInPredicate(outcome *lang.Outcome) {
	t.standing, t.predicateLimit = overran, cmp.Or(outcome.Limit, lang.OfTime)
}

// history is the calls that the candidate's worker had completed before the trial began.
func (t *trial) history() []lang.PastCall {
	if len(t.earlier) > 0 {
		return t.earlier[0].History
	}
	return t.got.History
}

// startTrial sorts what the spec said of a call. The candidate is wanted only if the standing is returned.
func (s *session) startTrial(arguments value.Encoded, want lang.Outcome, at *verdict.Position) trial {
	t := trial{arguments: arguments, want: want, steps: want.Steps, standing: returned}
	if want.Arguments != "" {
		t.arguments = want.Arguments
	}
	switch want.Kind {
	case lang.Discarded:
		t.standing = discarded
	case lang.Overran, lang.Crashed:
		t.standing = skipped
	case lang.Fault:
		t.standing, t.problem = faulty, &lang.Problem{Reason: want.Reason, Cure: want.Cure, At: s.spec.Position(want.At)}
		if t.problem.At == nil {
			t.problem.At = at
		}
	case lang.Raised:
		if obstacle := s.spec.Obstacle(want.Exception); obstacle != nil {
			t.obstruct(obstacle)
		}
	default:
	}
	return t
}

// spell writes a call as text.
func (s *session) spell(how spelling, function string, encoded value.Encoded) (string, lang.Setup) {
	arguments, _ := encoded.Decode() // they come from the search or the spec, and have been read before
	return s.notation.Call(function, arguments, how == unshared)
}

// send sends calls to one worker, with whatever their text needs.
func (s *session) send(p *pair, runner *lang.Runner, request lang.Request, calls []lang.Call, limits lang.Limits) ([]lang.Outcome, error) {
	var setup []string
	// The text is the candidate's own, so a spec gets it only if it is as cheap to read there.
	if p.spelling != encoded && (runner == p.candidate || s.spec.Language().ReadsCalls && s.spec.Language() == s.language) {
		calls = slices.Clone(calls)
		for i, call := range calls {
			text, needs := s.spell(p.spelling, call.Function, call.Arguments)
			calls[i].Text, setup = text, appendNew(setup, needs.Imports...)
			if runner == p.candidate {
				setup = appendNew(setup, needs.Classes...)
			}
		}
	}
	request["setup"] = value.OfStrs(setup)
	return runner.Run(lang.Batch{Request: request, Calls: calls, Limits: limits, InDetail: p.inDetail || p.spelling != encoded})
}

func (s *session) askJudge(p *pair, operation string, calls []lang.Call, limits lang.Limits) ([]lang.Outcome, error) {
	return s.send(p, p.judge, lang.Request{"op": value.OfStr(operation)}, calls, limits)
}

// interest says what is wanted of a call besides its result.
type interest struct{ arguments, traits bool }

// callCandidate also refuses the kinds of outcome that only a spec may report.
func (s *session) callCandidate(p *pair, calls []lang.Call, wanted interest, limits lang.Limits) ([]lang.Outcome, error) {
	request := lang.Request{"op": value.OfStr("call"), "watch": value.OfBool(wanted.arguments), "traits": value.OfBool(wanted.traits)}
	if p.keeps {
		request["keep"] = value.OfBool(true)
	}
	calls, gaps := s.carry(calls)
	if len(calls) == 0 {
		return gaps.fill(nil, 0), nil
	}
	outcomes, err := s.send(p, p.candidate, request, calls, limits)
	for i := range outcomes {
		if outcomes[i].Kind > lang.Crashed {
			outcomes[i].Kind, outcomes[i].Details = lang.Crashed, &lang.Details{How: "it forged a reply"}
		}
		s.ran.add(outcomes[i].Ran)
		if outcomes[i].Kind != lang.Overran {
			s.branches.cover(outcomes[i].Reached)
		}
	}
	return gaps.fill(outcomes, len(calls)), err
}

// admit sorts the candidate's outcomes that no claim needs to look at, and reports whether any does.
// want is the spec's outcome, if it has one.
func (s *session) admit(t *trial, want *lang.Outcome) bool {
	t.steps += t.got.Steps
	if !s.receive(t, want) {
		return false
	}
	switch t.got.Kind {
	case lang.Overran:
		t.standing = overran
		return false
	case lang.Crashed:
		t.breach(0, crashed, "")
		return false
	case lang.Raised:
		if obstacle := s.candidate.Obstacle(t.got.Exception); obstacle != nil {
			t.obstruct(obstacle)
			return false
		}
		t.standing = raised
	default:
	}
	return true
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
