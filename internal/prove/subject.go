package prove

import (
	"cmp"
	"slices"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/ir"
	"proofmark/internal/prove/symbolic"
	"proofmark/internal/prove/term"
)

// This file is trusted: it says what each claim means, as docs/specs.md does in words.

// Code is a function in the IR, or what kept it from being one.
type Code struct {
	Function *ir.Function
	Err      error
}

// Predicate is a requires, an ensures or a raises.
type Predicate struct {
	Code
	Picks []int  // for each parameter: which of the subject's it gets, or next the result, or next `after`
	Class string // of a raises
}

// Subject is a function and all that its spec says. Its claims are the main one, each ensures, then each raises.
type Subject struct {
	Arguments *domain.Domain
	Candidate *ir.Function
	Frames    func(f *ir.Function) int // of the stack, for each call of one of the candidate's functions
	// Signature gives the spec's own defaults. It is the oracle if HasOracle is set.
	Signature Code
	HasOracle bool

	Requires, Ensures, Raises []Predicate
	Partial, KeepsArguments   bool
	// Channel is set for a port: it is the one class of the candidate's that meets any exception of the spec's.
	// Then a Bool is no Int, and a List of the candidate's may stand for a Tuple.
	Channel string
}

func (x *Subject) arguments() *domain.Domain { return x.Arguments }
func (x *Subject) claims() int               { return 1 + len(x.Ensures) + len(x.Raises) }
func (x *Subject) isFixedWidth() bool        { return x.Candidate.FixedWidth }

// execution is one side's run on the arguments.
type execution struct {
	*symbolic.Outcome
	left []symbolic.Value // the arguments afterwards
}

func (s *session) execute(f *ir.Function, fields []domain.Field, args []symbolic.Value, frames func(*ir.Function) int) (*execution, error) {
	bound, sources, err := s.bind(f, fields, args)
	if err != nil {
		return nil, err
	}
	e := &execution{s.Run(f, bound, symbolic.Options{Frames: frames}, s.hints), slices.Clone(args)}
	for i, param := range f.Params {
		if param.InPlace {
			e.left[sources[i]] = e.Last(param.Name)
		}
	}
	return e, nil
}

func stuckExits(o *symbolic.Outcome) []symbolic.Exit {
	return slices.DeleteFunc(slices.Clone(o.Exits), func(exit symbolic.Exit) bool { return exit.How != symbolic.Stuck })
}

// answer is what a predicate says. Where it raises, is stuck or returns None, it says neither.
type answer struct {
	yes, no *term.Term
	stuck   []symbolic.Exit
}

func (s *session) consult(p Predicate, offered []symbolic.Value) (answer, error) {
	if p.Err != nil {
		return answer{}, p.Err
	}
	f := p.Function
	args := make([]symbolic.Value, len(f.Params))
	fits := len(p.Picks) == len(f.Params)
	for i := 0; fits && i < len(args); i++ {
		if fits = p.Picks[i] >= 0 && p.Picks[i] < len(offered) && !f.Params[i].InPlace; fits {
			args[i] = offered[p.Picks[i]]
		}
	}
	if !fits {
		return answer{}, &ir.Unsupported{Construct: "a predicate that has defaults or changes its arguments", At: f.At}
	}
	outcome := s.Run(f, args, symbolic.Options{}, s.hints)
	yes, no := outcome.Decision()
	return answer{yes, no, stuckExits(outcome)}, nil
}

// withDefaults returns the arguments as the spec's predicates see them.
func (s *session) withDefaults(x *Subject, args []symbolic.Value) ([]symbolic.Value, error) {
	if !slices.ContainsFunc(args, func(arg symbolic.Value) bool { return arg == nil }) || len(x.Requires)+len(x.Ensures)+len(x.Raises) == 0 {
		return args, nil
	}
	if x.Signature.Err != nil {
		return nil, x.Signature.Err
	}
	bound, _, err := s.bind(x.Signature.Function, x.Arguments.Fields, args)
	return bound, err
}

// admission returns where the requires certainly reject some arguments, and where they all certainly answer.
// One that cannot be read rejects nothing, so a proof only covers more.
func (s *session) admission(x *Subject, offered []symbolic.Value) (rejected, answered *term.Term) {
	rejected, answered = s.False, s.True
	for _, requires := range x.Requires {
		a, err := s.consult(requires, offered)
		if err != nil {
			return rejected, nil // it might change the arguments that later ones see
		}
		rejected, answered = s.Or(rejected, a.no), s.And(answered, s.Or(rejected, a.yes, a.no))
	}
	return rejected, answered
}

// encoding is the terms of one Subject for one form of call.
type encoding struct {
	*session
	*Subject
	out               obligations
	args, offered     []symbolic.Value
	candidate, oracle *execution
	declared          []*term.Term // for each raises, where its predicate holds
	outside           *term.Term   // where a partial oracle raises
}

func (x *Subject) obligations(s *session, args []symbolic.Value) (*obligations, error) {
	e := &encoding{session: s, Subject: x, args: args, outside: s.False}
	var err error
	if e.offered, err = s.withDefaults(x, args); err != nil {
		return nil, err
	}
	if e.candidate, err = s.execute(x.Candidate, x.Arguments.Fields, args, x.Frames); err != nil {
		return nil, err
	}
	rejected, answered := s.admission(x, e.offered)
	e.out.premise, e.out.answered, e.out.stuck = s.Not(rejected), answered, stuckExits(e.candidate.Outcome)
	// Every claim needs the candidate to end, and needs to know where it must raise.
	ends := s.Not(e.candidate.Ends(symbolic.Stuck))
	for _, raises := range x.Raises {
		a, err := s.consult(raises, e.offered)
		if err != nil {
			return nil, err
		}
		e.declared, ends, e.out.stuck = append(e.declared, a.yes), s.And(ends, s.Or(a.yes, a.no)), append(e.out.stuck, a.stuck...)
	}
	// With no oracle, the first claim is that nothing undeclared happens. With one, a port's result is read in its terms.
	e.out.restsOnFirst = !x.HasOracle || x.Channel != ""
	main, err := e.mainGoal()
	add := func(goal *term.Term, err error) {
		if err == nil {
			goal = s.Or(e.outside, s.And(ends, goal))
		}
		e.out.goals, e.out.blocked = append(e.out.goals, goal), append(e.out.blocked, err)
	}
	add(main, err)
	for _, ensures := range x.Ensures {
		add(e.ensuresGoal(ensures))
	}
	for i := range x.Raises {
		add(e.raisesGoal(i), nil)
	}
	return &e.out, nil
}

func (e *encoding) mainGoal() (*term.Term, error) {
	declared, returns := e.Or(e.declared...), e.candidate.Ends(symbolic.Returned)
	if !e.HasOracle {
		return e.And(e.Or(declared, returns), e.leftAlike(e.args)), nil
	}
	err := e.Signature.Err
	if err == nil {
		e.oracle, err = e.execute(e.Signature.Function, e.Arguments.Fields, e.args, nil)
	}
	if err != nil {
		return nil, err
	}
	e.out.stuck = append(e.out.stuck, stuckExits(e.oracle.Outcome)...)
	agrees := e.And(e.oracle.Ends(symbolic.Returned), returns, e.same(e.oracle.Result(), e.candidate.Result()))
	if e.Partial {
		e.outside = e.And(e.Not(declared), e.oracle.Ends(symbolic.Raised))
	}
	for _, exit := range e.oracle.Exits {
		// An oracle that raises a declared class where its predicate does not hold contradicts its spec.
		isDeclared := slices.ContainsFunc(e.Raises, func(raises Predicate) bool { return slices.Contains(exit.Exception, raises.Class) })
		if exit.How == symbolic.Raised && !e.Partial && !isDeclared {
			agrees = e.Or(agrees, e.And(exit.Guard, e.raises(exit.Exception[0])))
		}
	}
	return e.Or(declared, e.And(agrees, e.leftAlike(e.oracle.left))), nil
}

func (e *encoding) same(wanted, got symbolic.Value) *term.Term {
	if e.Channel != "" {
		return e.Ported(wanted, got)
	}
	return e.Same(wanted, got)
}

// raises says that the candidate raises what meets a class of the spec's.
func (e *encoding) raises(class string) *term.Term {
	return e.candidate.Raises(cmp.Or(e.Channel, class))
}

// leftAlike says that the candidate leaves its arguments as wanted, if that matters.
func (e *encoding) leftAlike(wanted []symbolic.Value) *term.Term {
	alike := e.True
	for i, left := range e.candidate.left {
		if e.KeepsArguments && e.args[i] != nil && (len(left) == 0 || len(wanted[i]) == 0 || &left[0] != &wanted[i][0]) {
			alike = e.And(alike, e.same(wanted[i], left))
		}
	}
	return alike
}

func (e *encoding) ensuresGoal(ensures Predicate) (*term.Term, error) {
	returns := e.candidate.Ends(symbolic.Returned)
	if returns == e.False {
		return nil, cmp.Or[error](ensures.Err, ErrUnproven)
	}
	left := slices.Clone(e.offered)
	for i, v := range e.candidate.left {
		if v != nil {
			left[i] = v
		}
	}
	names := term.Map(e.Arguments.Fields, func(field domain.Field) string { return field.Name })
	result := e.candidate.Result()
	if e.Channel != "" && e.oracle != nil {
		result = e.oracle.Result()
	}
	a, err := e.consult(ensures, append(slices.Clone(e.offered), result, e.After(names, left)))
	if err != nil {
		return nil, err
	}
	for _, exit := range a.stuck {
		exit.Guard = e.And(returns, exit.Guard)
		e.out.stuck = append(e.out.stuck, exit)
	}
	return e.Or(e.Or(e.declared...), e.Not(returns), a.yes), nil
}

func (e *encoding) raisesGoal(index int) *term.Term {
	asDeclared := e.False
	for i, raises := range e.Raises {
		asDeclared = e.Or(asDeclared, e.And(e.declared[i], e.raises(raises.Class)))
	}
	return e.And(e.Implies(e.declared[index], asDeclared), e.Implies(e.raises(e.Raises[index].Class), e.Or(e.declared...)))
}
