package verify

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

const maxTypeSamples = 40

// examineSpec plants bugs and writes tests, as far as they were asked for. It returns the inputs on
// which an accepted candidate turned out to break its spec, and then does neither.
func (s *session) examineSpec(report *verdict.Report) (suspects []verdict.Witness, err error) {
	if !s.request.plantsBugs() {
		return nil, nil
	}
	settings := s.request.Settings
	if !report.Accepted && settings.Strength {
		report.Notes = append(report.Notes, "the spec's strength was not measured, as bugs are planted only in an accepted candidate")
	}
	writesTests := s.request.TestsPath != "" && s.request.Stored == nil
	if !report.Accepted && !writesTests {
		return nil, nil
	}
	pools, err := s.gatherPools()
	var strength *verdict.Strength
	var shared []string
	if err == nil && report.Accepted {
		strength, shared, err = s.plantBugs(pools)
		for _, l := range pools {
			suspects = append(suspects, l.broken[:min(len(l.broken), firstBatch)]...)
		}
	}
	if err != nil || len(suspects) > 0 {
		return suspects, err
	}
	if settings.Strength && strength != nil {
		if report.Strength = strength; len(shared) > 0 {
			report.Notes = append(report.Notes, "no bug was planted in "+strings.Join(shared, ", ")+
				", which the spec imports too: an edit there changes both sides, so the check may accept it")
		}
		if claim := s.shortfall(strength); claim != nil {
			report.Claims = append(report.Claims, *claim)
		}
	}
	if writesTests {
		err = s.writeTests(pools, report)
	}
	return nil, err
}

// shortfall returns the claim that refuses a run whose spec is weaker than the user demands, or nil.
// A mutant that was not tried, or not planted in a file of both sides, counts against it.
func (s *session) shortfall(strength *verdict.Strength) *verdict.Claim {
	planted, least := strength.Total+strength.Untried+strength.Shared, s.request.Settings.MinStrength
	reaches := func(caught int) bool { return planted > 0 && float64(caught) >= least*float64(planted)-1e-9 }
	if least == 0 || reaches(strength.Caught) {
		return nil
	}
	claim := &verdict.Claim{
		Subject: filepath.Base(s.request.Spec), File: s.request.Spec, Name: string(verdict.KindStrength), Kind: verdict.KindStrength,
		Status: verdict.Unresolved, Method: verdict.Property,
		Reason: fmt.Sprintf("the spec caught %d of %d planted bugs, and %.4g%% are required", strength.Caught, planted, 100*least),
		Cure:   "add an ensures, a law or an oracle that the survivors break",
	}
	switch {
	case planted == 0:
		claim.Reason, claim.Cure = "no bug that changes what the candidate does could be planted, so the spec's strength is unknown", "leave out --min-strength"
	case reaches(strength.Caught + strength.Untried):
		claim.Cure = fmt.Sprintf("raise --budget, so that the other %d can be tried", strength.Untried)
	case strength.Shared > 0 && !reaches(planted-strength.Shared):
		claim.Cure = "keep the spec from importing the code that it judges; give it a version of its own"
	}
	if strength.Shared > 0 {
		claim.Reason += fmt.Sprintf(" (%d count as missed, since the spec imports their files too)", strength.Shared)
	}
	return claim
}

// planter tries the mutants of one candidate in one worker.
type planter struct {
	*session
	pools   []*pool
	workers *pair
	// patience is how long a mutant may take to load.
	patience time.Duration
}

// plantBugs also returns the files that it left alone because the spec shares them.
func (s *session) plantBugs(pools []*pool) (*verdict.Strength, []string, error) {
	var functions []string
	for _, l := range pools {
		functions = appendNew(functions, slices.DeleteFunc(slices.Clone(l.functions), func(name string) bool { return s.functions.Get(name).Kind == value.None })...)
	}
	mutants, err := s.candidate.Mutants(functions, typeSamples(pools))
	if err != nil {
		return nil, nil, err
	}
	p := &planter{s, pools, &pair{judge: s.searching.judge, candidate: s.newCandidateRunner(true)}, time.Second + 3*s.importTime}
	p.workers.candidate.KeepsHistory = false
	defer p.workers.candidate.Close()
	auditions := make([]*audition, len(mutants.All))
	sound, err := p.control(mutants.Unchanged)
	for _, function := range functions {
		if s.clock.Restart(); sound && err == nil {
			err = p.auditionAll(mutants.All, function, auditions)
		}
		if sound && err == nil {
			err = p.reviewSetApart(mutants.All, function, auditions)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	strength := p.count(mutants.All, auditions)
	strength.Shared = mutants.Shared
	return strength, mutants.SharedFiles, nil
}

// typeSamples returns a few calls of each function, spread over the smaller inputs.
func typeSamples(pools []*pool) map[string][]lang.Sample {
	samples := map[string][]lang.Sample{}
	for _, l := range pools {
		small := l.samples[:min(len(l.samples), 2*shortlist)]
		for i := 0; i < len(small); i += 1 + len(small)/maxTypeSamples {
			for _, e := range small[i].exchanges() {
				arguments, _ := e.call.Arguments.Decode()
				result, err := e.Result.DecodeInert()
				if result.Kind == value.Awaited {
					result = result.At(0)
				}
				if err == nil && e.Kind == lang.Returned && len(samples[e.call.Function]) < maxTypeSamples {
					samples[e.call.Function] = append(samples[e.call.Function], lang.Sample{Arguments: arguments, Result: result})
				}
			}
		}
	}
	return samples
}

// control reports whether the candidate passes when it is treated as a mutant. If it does not, as when
// it cannot be imported twice, every mutant would seem to be caught.
func (p *planter) control(unchanged lang.Variant) (bool, error) {
	p.clock.Restart()
	if unchanged == nil {
		return false, nil
	}
	a := &audition{workers: p.workers}
	err := p.workers.candidate.Become(unchanged, p.patience)
	for _, l := range p.pools {
		if err == nil {
			err = a.faceSamples(l, l.samples[:min(len(l.samples), firstBatch)])
		}
	}
	if err != nil && p.asUndecided(err) == nil {
		return false, err
	}
	return err == nil && !a.caught, nil
}

// auditionAll tries the mutants that belong first to a function. If the budget runs out, those that were tried span it.
func (p *planter) auditionAll(mutants []lang.Mutant, function string, auditions []*audition) error {
	const stride = 7
	for start := range stride {
		for i := start; i < len(mutants); i += stride {
			if mutants[i].Functions[0] != function {
				continue
			}
			a, err := p.audition(i, &mutants[i])
			if errors.Is(err, lang.ErrBudget) {
				return nil
			}
			if err != nil && p.asUndecided(err) == nil {
				return err
			}
			if err == nil || a.caught {
				auditions[i] = a
			}
			if report := p.request.Progress; report != nil {
				report(Progress{"bugs planted in " + function, len(slices.DeleteFunc(slices.Clone(auditions), isNil)), float64(start) / stride})
			}
		}
	}
	return nil
}

func isNil(a *audition) bool { return a == nil }

func (p *planter) audition(index int, mutant *lang.Mutant) (*audition, error) {
	a := &audition{index: index, workers: p.workers, exhaustive: p.request.TestsPath != ""}
	variant, err := mutant.Compile()
	if a.stillborn = variant == nil; a.stillborn || err != nil {
		return a, err
	}
	err = p.workers.candidate.Become(variant, p.patience)
	if load := (*lang.LoadError)(nil); errors.As(err, &load) {
		a.stillborn = true
		return a, nil
	}
	if err != nil {
		return a, err
	}
	return a, a.face(p.poolsOf(mutant))
}

func (p *planter) poolsOf(mutant *lang.Mutant) []*pool {
	return slices.DeleteFunc(slices.Clone(p.pools), func(l *pool) bool {
		return !slices.ContainsFunc(l.functions, func(name string) bool { return slices.Contains(mutant.Functions, name) })
	})
}

func (p *planter) count(mutants []lang.Mutant, auditions []*audition) *verdict.Strength {
	strength := &verdict.Strength{Survivors: []verdict.Survivor{}, SetApart: []verdict.Mutant{}}
	for i, a := range auditions {
		switch mutant := mutants[i].Mutant; {
		case a == nil:
			strength.Untried++
		case a.stillborn:
		case a.caught:
			strength.Caught++
		case a.difference == nil:
			mutant.Diff, mutant.Unreached = mutants[i].Diff(), a.unreached
			strength.SetApart = append(strength.SetApart, mutant)
		default:
			mutant.Diff = mutants[i].Diff()
			strength.Survivors = append(strength.Survivors, p.survivor(mutant, a.difference))
		}
	}
	strength.Total = strength.Caught + len(strength.Survivors)
	return strength
}

func (p *planter) survivor(mutant verdict.Mutant, d *difference) verdict.Survivor {
	call, setup := p.spell(printed, d.mutant.call.Function, d.mutant.call.Arguments)
	survivor := verdict.Survivor{
		Mutant: mutant, Subject: d.mutant.call.Function, Call: call, Setup: appendNew(append([]string{}, setup.Imports...), setup.Classes...),
		Candidate: p.describe(&d.candidate.Outcome), Got: p.describe(&d.mutant.Outcome),
	}
	if d.candidate.After != d.mutant.After {
		t := trial{want: d.candidate.Outcome, got: d.mutant}
		theirs, own := argumentsLeft(&t)
		survivor.Candidate += ", with its arguments left as " + p.showArguments(survivor.Subject, theirs)
		survivor.Got += ", with its arguments left as " + p.showArguments(survivor.Subject, own)
	}
	return survivor
}
