package verify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/prove/z3"
)

// session is one check of one candidate.
type session struct {
	ctx       context.Context
	request   Request
	candidate lang.Candidate
	spec      lang.Program
	language  *lang.Language // of the candidate
	clock     *lang.Clock

	change *change // set where the spec is the candidate's old version

	described *lang.Spec
	notation  lang.Notation
	functions value.Value // that the candidate has: a line for each, or None if it cannot be called
	members   value.Value // what else it has, for the laws
	branches  branches
	ran       lineSet
	unusable  *verdict.Claim // why the candidate cannot be run at all
	// importTime is what loading both sides took, and loadTime what doing so again will cost the budget.
	importTime, loadTime time.Duration

	translatedSpec func() (lang.Translation, error)
	translations   *translations
	untranslatable error
	solver         *z3.Solver
	solverErr      error

	searching, fresh pair
	claims           []*verdict.Claim
	hunts            []*hunt // kept only for planting bugs and for grading
	failures         []failure
	found, suspects  []verdict.Witness
	uncarried        []string // examples that a port cannot be given
	lacked           []string // optional subjects that the candidate does not have
	bare             []string // functions that, with no spec, have nothing to be checked by
}

func (s *session) hasSpec() bool { return s.request.Spec != "" }

func (s *session) close() {
	if s.solver != nil {
		s.solver.Close()
	}
	if s.change != nil && s.change.runner != nil {
		s.change.runner.Close()
	}
	for _, runner := range []*lang.Runner{s.searching.judge, s.searching.candidate, s.fresh.judge, s.fresh.candidate} {
		if runner != nil {
			runner.Close()
		}
	}
}

func (s *session) run() error {
	s.notation, s.ran = s.candidate.Notation(value.Value{}), newLineSet(s.candidate)
	if claim, err := s.invariantsClaim(); err != nil {
		return err
	} else if claim != nil {
		// It joins the others last, so that it is never taken for a claim about behaviour.
		defer func() { s.claims = slices.Insert(s.claims, 0, claim) }()
		if claim.Status == verdict.Failed {
			return nil
		}
	}
	if !s.hasSpec() {
		if done, err := s.checkDocumentation(); done || err != nil {
			return err
		}
	}
	began := time.Now()
	problem, err := s.loadSpec(true)
	if err != nil {
		return err
	}
	if problem != nil {
		s.claims = append(s.claims, s.faultClaim(filepath.Base(s.request.Candidate), problem))
		return nil
	}
	if err := s.loadCandidate(); err != nil {
		return err
	}
	s.importTime = time.Since(began)
	s.loadTime = min(s.importTime, 2*lang.OrdinaryLoad)
	isWanted := func(function string) bool { return s.request.Only == nil || s.request.Only(function) }
	for _, mismatch := range s.described.Mismatches {
		if isWanted(mismatch.Name) {
			s.claims = append(s.claims, s.mismatchClaim(mismatch))
		}
	}
	for _, subject := range s.described.Subjects {
		if !isWanted(subject.Name) {
			continue
		}
		if subject.IsOptional && s.functions.Get(subject.Name).Kind == value.None {
			s.lacked = append(s.lacked, subject.Name)
			continue
		}
		covered := maps.Clone(s.branches.covered)
		if err := s.checkSubject(subject); err != nil {
			return err
		}
		if s.change != nil && s.unusable == nil && !s.isEvidence(s.claimsOf(subject.Name)[0]) {
			s.branches.covered = covered
			s.searching.candidate.Close() // which reports each branch only once
		}
		s.clock.Restart()
	}
	for _, law := range s.described.Laws {
		if law.Fault == nil && len(law.Functions) > 0 && !slices.ContainsFunc(law.Functions, isWanted) {
			continue
		}
		if err := s.checkLaw(law); err != nil {
			return err
		}
		s.clock.Restart()
	}
	if len(s.claims) == 0 && s.request.Only == nil {
		s.claims = append(s.claims, s.faultClaim(filepath.Base(s.request.Candidate), s.nothingToCheck()))
	}
	return nil
}

// notes says what a reader might think was checked, and was not.
func (s *session) notes() (notes []string) {
	if s.described != nil {
		notes = slices.Clone(s.described.Notes)
	}
	if len(s.bare) > 0 {
		notes = append(notes, "not checked, for want of "+s.language.Declarations+": "+strings.Join(s.bare, ", "))
	}
	if len(s.uncarried) > 0 {
		notes = append(notes, "not checked, as a parameter's type cannot hold one of its integers: "+strings.Join(s.uncarried, ", "))
	}
	if len(s.lacked) > 0 && s.unusable == nil {
		notes = append(notes, "not compared, as the candidate does not export it: "+strings.Join(s.lacked, ", "))
	}
	return notes
}

func (s *session) nothingToCheck() *lang.Problem {
	if len(s.bare) > 0 {
		return &lang.Problem{Reason: "there is no spec, and there are no " + s.language.Declarations + " to go by", Cure: s.language.Declare + ", or write a spec and name it with --spec"}
	}
	if !s.hasSpec() {
		return &lang.Problem{Reason: "there is no spec, and no public function to go by", Cure: "write a spec, and name it with --spec"}
	}
	return &lang.Problem{Reason: "the spec makes no claim", Cure: s.spec.Language().NoClaimCure}
}

func (s *session) referenceOptions() lang.Options {
	settings := s.request.Settings
	return lang.Options{
		Tolerance:      value.Tolerance{Relative: settings.RelTol, Absolute: settings.AbsTol},
		IgnoreMutation: settings.IgnoreMutation || !s.hasSpec(), Partial: settings.Partial,
	}
}

func (s *session) specOptions() lang.Request {
	given := s.referenceOptions()
	options := lang.Request{"options": lang.Request{
		"rel_tol": value.OfFloat(given.Tolerance.Relative), "abs_tol": value.OfFloat(given.Tolerance.Absolute),
		"ignore_mutation": value.OfBool(given.IgnoreMutation), "partial": value.OfBool(given.Partial),
	}.Value()}
	if s.change != nil {
		options = options.With(s.change.wanted())
	}
	return options
}

func (s *session) loadSpec(instrumented bool) (*lang.Problem, error) {
	if problem := s.spec.Problem(); problem != nil {
		return problem, nil
	}
	options := s.specOptions()
	s.searching.judge = lang.NewRunner(s.ctx, s.spec, instrumented, options, s.clock)
	s.translatedSpec = sync.OnceValues(s.spec.Translate)
	s.fresh.judge = lang.NewRunner(s.ctx, s.spec, false, options, s.clock)
	loaded, failure, err := s.load(s.spec, s.searching.judge)
	if failure != nil {
		if !failure.undecided {
			failure.Reason, failure.Cure = "the spec "+failure.Reason, "mend the spec"
		}
		return &failure.Problem, nil
	}
	if err == nil {
		s.described, err = s.spec.Describe(loaded, s.referenceOptions())
	}
	if err == nil && s.change != nil {
		for _, subject := range s.described.Subjects {
			subject.Tolerance.Exact = true
		}
	}
	if err == nil && !s.hasSpec() {
		s.described.Laws = nil // the candidate described itself
	}
	return nil, err
}

// loadFailure is why a program did not load. Unless undecided, it is the program's own fault.
type loadFailure struct {
	lang.Problem
	undecided bool
}

func (s *session) load(program lang.Program, runner *lang.Runner) (value.Value, *loadFailure, error) {
	words := &program.Language().Words
	loaded, err := runner.Load()
	if crash := (*lang.Crash)(nil); errors.As(err, &crash) {
		if obstacle := program.Obstacle(&lang.Exception{Classes: []string{lang.Died}, Message: crash.How}); obstacle != nil {
			return loaded, &loadFailure{Problem: *obstacle, undecided: true}, nil
		}
		return loaded, &loadFailure{Problem: lang.Problem{Reason: words.Unloadable + ": " + crash.How}}, nil
	}
	if errors.Is(err, lang.ErrBudget) || errors.Is(err, lang.ErrSilent) {
		return loaded, &loadFailure{undecided: true, Problem: lang.Problem{
			Reason: fmt.Sprintf("importing %s did not end within the budget of %s", s.nameOf(program), s.clock.Budget()),
			Cure:   words.SlowLoadCure,
		}}, nil
	}
	raised := lang.DecodeException(loaded.Get("error"))
	if raised == nil {
		return loaded, nil, err
	}
	runner.Close()
	at := program.Position(loaded.Get("error").Get("at"))
	if obstacle := program.Obstacle(raised); obstacle != nil {
		obstacle.At = at
		return loaded, &loadFailure{Problem: *obstacle, undecided: true}, nil
	}
	return loaded, &loadFailure{Problem: lang.Problem{Reason: words.Unloadable + ": " + raised.String(), At: at}}, nil
}

func (s *session) nameOf(program lang.Program) string {
	if program == s.spec && s.hasSpec() {
		return s.request.Spec
	}
	return s.request.Candidate
}

// candidateNeeds is what the candidate's worker must find once it has loaded.
func (s *session) candidateNeeds() lang.Request {
	if s.described == nil {
		return lang.Request{"functions": value.Of(value.List), "classes": value.Of(value.Dict)}
	}
	var names []string
	sequences := lang.Request{}
	for _, subject := range s.described.Subjects {
		if names = append(names, subject.Name); subject.IsSequence {
			sequences[subject.Name] = value.OfStr(subject.Observed)
		}
	}
	for _, law := range s.described.Laws {
		names = append(names, law.Functions...)
	}
	return lang.Request{
		"functions": value.OfStrs(names), "sequences": sequences.Value(), "classes": s.described.Classes, "members": value.OfBool(len(s.described.Laws) > 0),
	}
}

func (s *session) newCandidateRunner(instrumented bool) *lang.Runner {
	runner := lang.NewRunner(s.ctx, s.candidate, instrumented, s.candidateNeeds(), s.clock)
	runner.KeepsHistory = true
	return runner
}

// loadCandidate sets s.unusable if the candidate cannot be loaded.
func (s *session) loadCandidate() error {
	if problem := s.candidate.Problem(); problem != nil {
		failure := &loadFailure{Problem: *problem, undecided: problem.IsObstacle}
		if !problem.IsObstacle {
			failure.Reason = s.language.Unparsable + ": " + problem.Reason
		}
		s.unusable = s.loadClaim(failure)
		return nil
	}
	if s.searching.candidate != nil {
		s.searching.candidate.Close()
	}
	s.searching.candidate, s.fresh.candidate = s.newCandidateRunner(s.described != nil), s.newCandidateRunner(false)
	loaded, failure, err := s.load(s.candidate, s.searching.candidate)
	if failure != nil && !failure.undecided && s.described != nil {
		// Only a plain worker's failure counts. If that one loads, the search does without its hints.
		s.searching.candidate = s.newCandidateRunner(false)
		loaded, failure, err = s.load(s.candidate, s.searching.candidate)
	}
	if failure != nil {
		s.unusable = s.loadClaim(failure)
	}
	s.notation, s.functions = s.candidate.Notation(loaded), loaded.Get("functions")
	s.members, s.branches.places = loaded.Get("members"), loaded.Get("branches")
	return err
}

func (s *session) loadClaim(failure *loadFailure) *verdict.Claim {
	claim := s.newClaim("", string(verdict.KindLoads), verdict.KindLoads, nil)
	claim.Status, claim.Reason, claim.Cure = verdict.Failed, failure.Reason, failure.Cure
	if failure.undecided {
		claim.Status = verdict.Unresolved
	}
	if failure.At != nil {
		claim.File, claim.Line = failure.At.File, failure.At.Line
	}
	return claim
}

// cannotCall returns the claim that says why a function of the candidate cannot be called, or nil.
func (s *session) cannotCall(function string) *verdict.Claim {
	claim := s.newClaim(function, string(verdict.KindLoads), verdict.KindLoads, nil)
	switch {
	case s.unusable != nil:
		*claim = *s.unusable
		if claim.Subject = function; claim.Status == verdict.Failed && s.described != nil {
			claim.Reason = "is in a file that " + claim.Reason
		}
	case s.functions.Get(function).Kind == value.None:
		claim.Status, claim.Reason = verdict.Failed, "is not a function of "+s.request.Candidate
		if s.described != nil && s.described.IsReference {
			claim.Cure = s.spec.Language().LackCure
		}
	default:
		misfit := s.candidate.Misfit(function)
		if misfit == nil {
			return nil
		}
		if claim.Status, claim.Reason, claim.Cure = verdict.Failed, misfit.Reason, misfit.Cure; misfit.IsObstacle {
			claim.Status = verdict.Unresolved
		}
	}
	return claim
}

// lackedClass returns a problem if the inputs are of a class that the candidate cannot be given.
func (s *session) lackedClass(statement *lang.Statement) *lang.Problem {
	lacking := slices.DeleteFunc(s.notation.Lacks(), func(class string) bool { return !statement.Domain.Uses(class) })
	if len(lacking) == 0 {
		return nil
	}
	return &lang.Problem{
		Reason: "the candidate has no class " + strings.Join(lacking, " or ") + ", which its inputs are made of",
		Cure:   "define it there, or have both files import it from one module",
	}
}
