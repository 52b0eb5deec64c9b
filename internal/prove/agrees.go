package prove

import (
	"slices"
	"time"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/prove/symbolic"
	"proofmark/internal/prove/term"
	"proofmark/internal/prove/z3"
)

// Agreement says how the encoding of a function stands to the outcome of a real run.
type Agreement int

// The agreements.
const (
	Contradicted Agreement = iota // the encoding rules the outcome out
	Allowed                       // it allows that outcome and others, or the solver could not say
	Confirmed                     // it allows no other
)

// Agrees keeps the encoding honest. It encodes f for unknown arguments of the same types as args, and
// asks the solver what can happen when they are args. An *ir.Unsupported means that the run is stuck.
func Agrees(solver *z3.Solver, f *ir.Function, args []value.Value, want ir.Result) (Agreement, error) {
	return AgreesOver(solver, f, term.Map(args, typeOf), false, args, want)
}

// AgreesOver is Agrees for arguments of declared types. It can be made to write every query with vectors of bits.
func AgreesOver(solver *z3.Solver, f *ir.Function, types []*domain.Domain, onlyVectors bool, args []value.Value, want ir.Result) (agreement Agreement, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = symbolic.Refusal(cause, f.At)
		}
	}()
	s := newSession(solver, Effort{Queries: 3, Resources: 1 << 40, TimeLeft: func() time.Duration { return time.Minute }})
	s.FixedWidth, s.onlyVectors = f.FixedWidth, onlyVectors
	if f.FixedWidth { // a few products of wide numbers would take most of a soak's time
		s.effort.TimeLeft = func() time.Duration { return queryTime / 6 }
	}
	arguments := &domain.Domain{Form: domain.Arguments, Fields: make([]domain.Field, len(args)), Parts: types}
	c, err := s.newCall(arguments, slices.Repeat([]bool{true}, len(args)))
	if err != nil {
		return Allowed, err
	}
	run, err := s.execute(f, arguments.Fields, c.values, nil)
	sample := c.sample(value.Of(value.Tuple, args...))
	if err != nil || sample == nil {
		return Allowed, &ir.Unsupported{Construct: "these arguments", At: f.At}
	}
	for _, exit := range stuckExits(run.Outcome) {
		if sample.Holds(exit.Guard) {
			return Allowed, exit.Why
		}
	}
	pinned := s.True
	for i, input := range c.inputs {
		input.Bind(args[i], nil, func(f *term.Func, indices []int, n value.Integer) {
			pinned = s.And(pinned, s.Eq(s.Apply(f, term.Map(indices, s.Int)...), s.Integer(n)))
		})
	}
	matches := s.matches(run, want)
	if matches == nil {
		return Allowed, &ir.Unsupported{Construct: "this outcome", At: f.At}
	}
	// The sample only says how far each loop is worth writing out.
	g := s.ground(knowledge{}, 0, pinned)
	g.mention(matches, 0)
	g.mention(run.Ends(symbolic.Stuck), 0)
	g.close()
	g.follow(sample)
	g.instances = append(g.instances, s.Or(matches, run.Ends(symbolic.Stuck)))
	q, err := s.ask(g, 5*queryResources)
	if err != nil || q.answer == z3.Unknown {
		return Allowed, err
	}
	if q.answer == z3.Unsat {
		return Contradicted, nil
	}
	g.instances[len(g.instances)-1] = s.Not(matches)
	if q, err = s.ask(g, 5*queryResources); err != nil || q.answer != z3.Unsat {
		return Allowed, err
	}
	return Confirmed, nil
}

// maxFollowed bounds the passes of one loop, and the instances in all, that follow writes out.
const maxFollowedPasses, maxFollowedInstances = 40, 300

// follow writes out the passes that a sample takes, and no others. A Trace at an unknown pass is not
// unfolded, since that would mention the pass before it, and so on without end.
func (g *grounder) follow(sample *term.Sample) {
	passes := func(t *term.Term) int {
		n, _ := sample.Value(t)
		return min(n.Int(), maxFollowedPasses)
	}
	for done := 0; done < len(g.applications) && len(g.instances) < maxFollowedInstances; done++ {
		t := g.applications[done].Term
		switch role := t.Func.Role; {
		case role == term.Trace && t.Args[0].Op != term.OpConst:
			k := g.Int(passes(t.Args[0]))
			g.assert(g.Implies(g.Eq(t.Args[0], k), g.Eq(t, g.AtPass(t, k))), g.rounds+1)
		case role == term.Trace || role == term.First || role == term.Exit:
			for _, fact := range g.FactsOf(t) {
				if len(fact.Variables) == 0 {
					g.assert(fact.Body, g.rounds+1)
					continue
				}
				for k := range passes(t) + 1 {
					g.assert(g.Replace(fact.Body, fact.Variables[0], g.Int(k)), g.rounds+1)
				}
			}
		}
		g.close()
	}
}

// matches returns nil for an outcome that has no exact test, as one with a float or a set has not.
func (s *session) matches(run *execution, want ir.Result) *term.Term {
	all := value.Of(value.List, append(slices.Clone(want.Left), want.Value)...)
	if s.Constant(all) == nil || isInexact(all) {
		return nil
	}
	var matches *term.Term
	switch want.Ending {
	case ir.Returned:
		matches = s.And(run.Ends(symbolic.Returned), s.Identical(s.Constant(want.Value), run.Result()))
	case ir.Raised:
		matches = run.When(func(exit symbolic.Exit) bool {
			return exit.How == symbolic.Raised && exit.Exception[0] == want.Exception[0]
		})
	default:
		return nil
	}
	for i, left := range want.Left {
		if i < len(run.left) {
			matches = s.And(matches, s.Identical(s.Constant(left), run.left[i]))
		}
	}
	return matches
}

func isInexact(v value.Value) bool {
	if v.Kind == value.Record { // its fields are kept in a Dict
		return slices.ContainsFunc(v.At(0).Items, isInexact)
	}
	return v.Kind == value.Float || v.Kind >= value.Set && v.Kind <= value.Dict || slices.ContainsFunc(v.Items, isInexact)
}

// typeOf returns a domain that holds a value and others like it.
func typeOf(v value.Value) *domain.Domain {
	d := &domain.Domain{Form: domain.Literal, Value: v, MaxLength: domain.Unbounded, Name: v.Text}
	switch v.Kind {
	case value.Int:
		d.Form = domain.Int
	case value.Str:
		d.Form = domain.Str
	case value.Bool:
		d.Form, d.Parts = domain.Union, []*domain.Domain{{Form: domain.Literal, Value: value.OfBool(false)}, {Form: domain.Literal, Value: value.OfBool(true)}}
	case value.Tuple:
		d.Form, d.Parts = domain.Tuple, term.Map(v.Items, typeOf)
	case value.List:
		items := &domain.Domain{Form: domain.Union}
		for i, item := range v.Items {
			if isPlain := item.Kind <= value.Str; !isPlain || !slices.ContainsFunc(v.Items[:i], func(other value.Value) bool { return other.Kind == item.Kind }) {
				items.Parts = append(items.Parts, typeOf(item))
			}
		}
		if len(items.Parts) == 0 {
			items = typeOf(value.OfInt(0))
		}
		d.Form, d.Parts = domain.List, []*domain.Domain{items}
	case value.Record:
		d.Form = domain.Record
		for field := range slices.Chunk(v.At(0).Items, 2) {
			d.Fields, d.Parts = append(d.Fields, domain.Field{Name: field[0].Text}), append(d.Parts, typeOf(field[1]))
		}
	default:
	}
	return d
}
