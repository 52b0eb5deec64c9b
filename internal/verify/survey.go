package verify

import (
	"context"
	"slices"
	"strings"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

const (
	sampleSize         = 200
	maxSampleMishaps   = 4
	maxIllustrations   = 5 // for each function
	illustrationLength = 100
)

// Survey is what can be said of a spec before there is a candidate.
type Survey struct {
	// Report has the spec's sources and, as its only claims, the faults that were found in it.
	Report    *verdict.Report
	Functions []string
	Oracles   []string // the functions that have one
	Laws      int
	Brief     lang.Brief
	Examples  []verdict.Illustration
}

// SurveySpec examines a request's spec alone. Its candidate must be an empty file.
func SurveySpec(ctx context.Context, request Request) (*Survey, error) {
	survey := &Survey{Report: NewReport(request.Settings)}
	workspace, err := openWorkspace(ctx, request)
	if err != nil {
		return nil, err
	}
	defer workspace.Close()
	request.nameSides(workspace)
	s := newSession(ctx, request, workspace)
	defer s.close()
	if err := s.run(); err != nil {
		return nil, err
	}
	s.claims = slices.DeleteFunc(s.claims, func(claim *verdict.Claim) bool { return claim.Kind != verdict.KindSpec })
	s.fill(survey.Report)
	survey.Report.Sandbox, survey.Report.Runtime = request.Sandbox.Name(), workspace.Runtime()
	if len(s.claims) > 0 {
		return survey, nil
	}
	if typed, canWrite := s.spec.(lang.Candidate); canWrite && !s.language.ReadsCalls { // an empty file declares no types to write a call by
		s.notation = typed.Notation(value.Value{})
	}
	subjects := slices.DeleteFunc(slices.Clone(s.described.Subjects), func(subject *lang.Subject) bool { return subject.IsOptional })
	for _, subject := range subjects {
		if survey.Functions = append(survey.Functions, subject.Name); subject.HasOracle {
			survey.Oracles = append(survey.Oracles, subject.Name)
			examples, err := s.illustrate(subject)
			if err != nil {
				return nil, err
			}
			survey.Examples = append(survey.Examples, examples...)
		}
	}
	for _, law := range s.described.Laws {
		for _, function := range law.Functions {
			if !slices.Contains(survey.Functions, function) {
				survey.Functions, subjects = append(survey.Functions, function), append(subjects, &lang.Subject{Statement: lang.Statement{Name: function}})
			}
		}
	}
	survey.Laws = len(s.described.Laws)
	survey.Brief, err = workspace.Brief(subjects)
	return survey, err
}

// sampleOf tries inputs that depend on the spec alone, so that every candidate meets the same ones.
// It also returns how many it gave up on.
func (s *session) sampleOf(statement *lang.Statement, functions []string, target target, p *pair) (trials []trial, untried int, err error) {
	s.clock.Restart()
	inputs := searchOf(statement, s.spec.Constants(functions), DefaultSeed)
	if inputs == nil {
		return nil, 0, nil
	}
	defer inputs.Close()
	waiting := inputs.Next(sampleSize)
	for mishaps := 0; len(waiting) > 0 && mishaps < maxSampleMishaps && err == nil; {
		var more []trial
		if more, err = target.try(p, callsOf(waiting, false), searchLimits); len(more) > 0 && more[len(more)-1].wasCutShort() {
			mishaps++
		}
		trials, waiting = append(trials, more...), waiting[len(more):]
	}
	if err != nil && s.asUndecided(err) != nil {
		err = nil
	}
	return trials, len(waiting), err
}

func variety(call string) int {
	parts := strings.FieldsFunc(call, func(r rune) bool { return strings.ContainsRune("()[]{}, ", r) })
	slices.Sort(parts)
	return len(slices.Compact(parts))
}

// illustrate picks short calls with different outcomes: the simplest, each kind of error, and some from further on.
func (s *session) illustrate(subject *lang.Subject) ([]verdict.Illustration, error) {
	target := &subjectTarget{session: s, Subject: subject}
	trials, _, err := s.sampleOf(&subject.Statement, []string{subject.Name}, target, &pair{judge: s.searching.judge})
	var results, errors []verdict.Illustration
	seen := map[string]bool{}
	for i := range trials {
		t := &trials[i]
		if t.standing != returned {
			continue
		}
		example := verdict.Illustration{Call: s.mention(subject.Name, t.arguments), Gives: s.describe(&t.want)}
		if len(t.want.Declared) > 0 {
			example.Gives = s.declared(subject.Raises[t.want.Declared[0]].Class)
		} else if t.want.Kind == lang.Raised {
			example.Gives = s.wordsOf(t.want.Exception).Doing(t.want.Exception)
		}
		// Of the calls with one outcome, that with the most different arguments tells the most.
		if at := slices.IndexFunc(results, func(known verdict.Illustration) bool { return known.Gives == example.Gives }); at > 0 &&
			variety(example.Call) > variety(results[at].Call) && len(example.Call)+len(example.Gives) <= illustrationLength {
			results[at] = example
		}
		if seen[example.Gives] || example.Gives == "" || len(example.Call)+len(example.Gives) > illustrationLength {
			continue
		}
		if seen[example.Gives] = true; t.want.Kind == lang.Returned && len(t.want.Declared) == 0 {
			results = append(results, example)
		} else if len(errors) < maxIllustrations/2 {
			errors = append(errors, example)
		}
	}
	var chosen []verdict.Illustration
	for i, count := 0, min(len(results), maxIllustrations-len(errors)); i < count; i++ {
		chosen = append(chosen, results[i+(len(results)-count)*i/count])
	}
	return append(chosen, errors...), err
}
