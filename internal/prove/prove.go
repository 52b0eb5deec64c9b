// Package prove shows that claims hold for every input, or proposes inputs on which they may not.
//
// A claim is proven only when the solver finds its negation unsatisfiable, given the definitions in
// package term and lemmas that were proven by induction in the same way. Samples and templates only
// choose what to try.
package prove

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/prove/symbolic"
	"proofmark/internal/prove/term"
	"proofmark/internal/prove/z3"
)

// Effort bounds one attempt. Counts decide, so that attempts repeat; time is the backstop.
type Effort struct {
	Induction          bool // look for invariants, and unroll loops to look for bugs
	Queries, Resources int
	TimeLeft           func() time.Duration
}

// Statement is a Subject or a Law.
type Statement interface {
	arguments() *domain.Domain
	// obligations encodes the statement for a call that is given these arguments; nil stands for one that is left out.
	obligations(s *session, args []symbolic.Value) (*obligations, error)
	claims() int
	isFixedWidth() bool
}

// obligations are what must hold of every input that meets the premise.
type obligations struct {
	premise  *term.Term
	goals    []*term.Term // one for each claim; nil if it cannot be stated, with the reason in blocked
	blocked  []error
	answered *term.Term // the spec's own parts end and answer; nil if that cannot be stated
	stuck    []symbolic.Exit
	// restsOnFirst says that no claim counts as proven unless the first is.
	restsOnFirst bool
}

// Result is what an attempt found.
type Result struct {
	// Blocked says for each claim what stopped its proof. Nil means that it is proven.
	Blocked []error
	// SpecAnswers says that the spec, too, was shown to have no fault on any input.
	SpecAnswers bool
	// Suspects are arguments on which some claim may fail.
	Suspects []value.Value
}

// ErrUnproven is what stopped a proof of code that has no loop.
var ErrUnproven = errors.New("the solver could not decide it")

const maxOptional = 3

// Attempt tries to prove each claim of a statement. samples are arguments that are known to be in its domain.
// An error means that the solver failed.
func Attempt(solver *z3.Solver, statement Statement, samples []value.Value, effort Effort) (result Result, err error) {
	result = Result{Blocked: make([]error, statement.claims()), SpecAnswers: true}
	blockAll := func(why error) {
		result.SpecAnswers = false
		for i := range result.Blocked {
			result.Blocked[i] = why
		}
	}
	// A fault of the prover's must cost no more than the proof.
	defer func() {
		if cause := recover(); cause != nil {
			blockAll(fmt.Errorf("a fault in the prover (%v)", cause))
		}
	}()
	defer func() {
		if cause := recover(); cause != nil {
			blockAll(symbolic.Refusal(cause, ir.Position{}))
		}
	}()
	forms, err := callForms(statement.arguments())
	s := newSession(solver, effort)
	s.FixedWidth = statement.isFixedWidth()
	for i := 0; i < len(forms) && err == nil; i++ {
		err = s.attempt(statement, forms[i], samples, &result)
	}
	if err != nil {
		blockAll(err)
	}
	if unsupported := (*ir.Unsupported)(nil); errors.As(err, &unsupported) || errors.Is(err, ErrEffort) {
		err = nil
	}
	return result, err
}

// callForms lists the ways of leaving out optional arguments, each as which are given.
func callForms(arguments *domain.Domain) ([][]bool, error) {
	if arguments.Form != domain.Arguments {
		return nil, &ir.Unsupported{Construct: "a parameter whose type is a type variable"}
	}
	forms := [][]bool{{}}
	for _, field := range arguments.Fields {
		var longer [][]bool
		for _, form := range forms {
			if longer = append(longer, append(slices.Clone(form), true)); field.Optional {
				longer = append(longer, append(slices.Clone(form), false))
			}
		}
		// Nothing can be passed by position after a gap.
		forms = slices.DeleteFunc(longer, func(form []bool) bool {
			return field.PositionalOnly && form[len(form)-1] && slices.Contains(form, false)
		})
		if len(forms) > 1<<maxOptional {
			return nil, &ir.Unsupported{Construct: fmt.Sprintf("more than %d optional parameters", maxOptional)}
		}
	}
	return forms, nil
}

func (s *session) attempt(statement Statement, given []bool, samples []value.Value, result *Result) error {
	call, err := s.newCall(statement.arguments(), given)
	if err != nil {
		return err
	}
	o, err := statement.obligations(s, call.values)
	if err != nil {
		return err
	}
	a := &attempt{session: s, call: call, obligations: o, knowledge: knowledge{[]term.Fact{known(o.premise)}, call.samples(samples, o.premise)}}
	for i, goal := range o.goals {
		if result.Blocked[i] = cmp.Or(result.Blocked[i], o.blocked[i]); result.Blocked[i] != nil {
			continue
		}
		proven, err := a.prove(goal)
		if err != nil && !errors.Is(err, ErrEffort) {
			return err
		}
		if !proven {
			result.Blocked[i] = a.explain(err)
		}
	}
	if o.restsOnFirst {
		for i, why := range result.Blocked {
			result.Blocked[i] = cmp.Or(why, result.Blocked[0])
		}
	}
	if result.SpecAnswers = result.SpecAnswers && o.answered != nil && errors.Join(result.Blocked...) == nil; result.SpecAnswers {
		if _, result.SpecAnswers, err = s.follows(knowledge{}, o.answered, 2); errors.Is(err, ErrEffort) {
			err = nil
		}
	}
	result.Suspects = append(result.Suspects, a.suspects...)
	return err
}

// attempt is the proof of the claims for one form of call. Lemmas are shared among them.
type attempt struct {
	*session
	*obligations
	knowledge
	call     *call
	suspects []value.Value
}

// prove reports whether the goal is proven.
func (a *attempt) prove(goal *term.Term) (bool, error) {
	q, proven, err := a.follows(a.knowledge, goal, 2)
	if proven || err != nil {
		return proven, err
	}
	if err := a.suspect(q); err != nil || !a.effort.Induction {
		return false, err
	}
	whole := a.ground(knowledge{}, 0, a.Not(goal), a.premise)
	if slices.ContainsFunc(whole.applications, func(o occurrence) bool { return o.Func.Def != nil }) {
		return a.proveWithLemmas(goal, whole)
	}
	if q.answer == z3.Sat {
		return false, nil
	}
	if q, err = a.ask(a.ground(a.knowledge, 2, a.Not(goal)), 4*queryResources); err != nil {
		return false, err
	}
	return q.answer == z3.Unsat, a.suspect(q)
}

func (a *attempt) proveWithLemmas(goal *term.Term, whole *grounder) (bool, error) {
	// A sample that breaks the goal shows that it does not follow from what is modelled, however long we look.
	if a.isBrokenBySample(goal) {
		return false, nil
	}
	for _, stage := range []stage{firstStage, secondStage} {
		lemmas, err := a.discover(a.knowledge, whole, func(*term.Term) bool { return true }, stage)
		if err != nil {
			return false, err
		}
		a.knowledge = a.with(lemmas...)
		for rounds := 2; rounds <= 3 && (len(lemmas) > 0 || stage == firstStage); rounds++ {
			if _, proven, err := a.follows(a.knowledge, goal, rounds); proven || err != nil {
				return proven, err
			}
		}
		if stage == firstStage {
			if err := a.unrollForBugs(goal); err != nil {
				return false, err
			}
		}
	}
	return false, nil
}

// unrollForBugs asks for an input on which the goal fails within a few passes of each loop.
func (a *attempt) unrollForBugs(goal *term.Term) error {
	const passes = 4
	g := a.ground(knowledge{}, 0, a.Not(goal), a.premise)
	g.unroll(func(*term.Term) int { return passes })
	for _, o := range slices.Clone(g.applications) {
		switch o.Func.Role {
		case term.First, term.Exit:
			g.assert(a.And(a.Le(o.Term, a.Int(passes)), a.EndsOf(o.Term)), 0)
		case term.Trace, term.Pack:
			g.assert(a.Le(o.Args[0], a.Int(passes)), 0)
		default:
		}
	}
	q, err := a.ask(g, queryResources)
	if err != nil {
		return err
	}
	return a.suspect(q)
}

func (a *attempt) suspect(q *query) error {
	if q.answer != z3.Sat {
		return nil
	}
	arguments, err := a.call.read(q)
	a.suspects = append(a.suspects, arguments)
	return err
}

// explain names the likeliest obstacle: a place where a sample gets stuck, or else a loop.
func (a *attempt) explain(cause error) error {
	for _, exit := range a.stuck {
		if slices.ContainsFunc(a.samples, func(sample *term.Sample) bool { return sample.Holds(exit.Guard) }) {
			return exit.Why
		}
	}
	var first *ir.Unsupported
	for _, at := range a.hints.Loops {
		if first == nil || at.File < first.At.File || at.File == first.At.File && at.Line < first.At.Line {
			first = &ir.Unsupported{Construct: "a loop or recursion for which no sufficient invariant was found", At: at}
		}
	}
	switch {
	case a.hints.Unknown != nil && (first == nil || cause == nil && slices.ContainsFunc(a.goals, a.isBrokenBySample)):
		return a.hints.Unknown
	case first != nil:
		return first
	case len(a.stuck) > 0:
		return a.stuck[0].Why
	case cause != nil:
		return cause
	default:
		return ErrUnproven
	}
}

func (a *attempt) isBrokenBySample(goal *term.Term) bool {
	return goal != nil && slices.ContainsFunc(a.samples, func(sample *term.Sample) bool { return sample.Holds(a.Not(goal)) })
}
