package term

import (
	"fmt"
	"slices"

	"proofmark/internal/core/value"
)

// Role says how a function is defined. In each, the first argument is the one named here, the Def's
// Params follow, and k is its Pass.
type Role uint8

const (
	// Free is defined by nothing but its Facts.
	Free Role = iota
	// Trace of (t, params, indices) is a loop's variable after t passes: Init if t <= 0, and otherwise Step at k = t-1.
	Trace
	// First of (n, params) is the least k >= 0 at which k >= n or Body holds.
	First
	// Exit of (reached, params) is the least k >= 0 at which reached is false or Body holds, if there is one.
	Exit
	// Ends of (reached, params) says that there is one.
	Ends
	// Pack of (n, params) is a number that depends only on the sequence of Body for k from 0 to n-1.
	Pack
)

// Def is a closed definition: it mentions nothing of its surroundings but through Params. So two loops
// that are written alike get one Def, and the solver sees that equal arguments give equal results.
type Def struct {
	Params []*Term
	Pass   *Term
	Body   *Term
	States []State
	Funcs  []*Func // one for each State; or the function itself, and for an Exit its Ends
}

// State is one variable of a loop. With Indices it is an array.
type State struct {
	Hole       *Func   // stands for the variable at the start of a pass
	Indices    []*Term // symbols
	Init, Step *Term
}

func (b *Builder) placeholder(kind string, n int, isBool bool) *Func {
	return b.Named(Func{Name: fmt.Sprint("%", kind, n, isBool), IsBool: isBool, Natural: kind == "pass"})
}

// lifter rewrites the terms of a definition so that whatever is not bound by it becomes a parameter.
type lifter struct {
	def  *Def
	args []*Term
	lift func(*Term) *Term
}

// newLifter takes the placeholder for each function that the definition binds.
func (b *Builder) newLifter(pass *Term, bound map[*Func]*Func) *lifter {
	l := &lifter{def: &Def{Pass: b.Apply(b.placeholder("pass", 0, false))}}
	bound[pass.Func] = l.def.Pass.Func
	isBound := Mentions(func(f *Func) bool { return bound[f] != nil })
	l.lift = b.Rewriter(func(t *Term, lift func(*Term) *Term) *Term {
		switch {
		case t.Op == OpConst:
			return t
		case !isBound(t):
			param := b.Apply(b.placeholder("param", len(l.args), t.IsBool))
			l.args, l.def.Params = append(l.args, t), append(l.def.Params, param)
			return param
		case t.Op == OpApply && bound[t.Func] != nil:
			return b.Apply(bound[t.Func], Map(t.Args, lift)...)
		case t.Op == OpApply && t.Func.Local:
			panic(ErrNotClosed)
		default:
			return nil
		}
	})
	return l
}

// share returns the Def that was made before from the same terms, if there is one.
func (b *Builder) share(role Role, def *Def, makeFuncs func()) *Def {
	ids := Map(def.Params, func(t *Term) int { return t.ID })
	if def.Body != nil {
		ids = append(ids, def.Body.ID)
	}
	for _, state := range def.States {
		ids = append(ids, state.Hole.ID, len(state.Indices), state.Init.ID, state.Step.ID)
	}
	key := fmt.Sprint(role, len(def.Params), ids)
	if b.defs[key] == nil {
		b.defs[key] = def
		makeFuncs()
	}
	return b.defs[key]
}

func (b *Builder) define(role Role, head, pass, body *Term) *Term {
	l := b.newLifter(pass, map[*Func]*Func{})
	l.def.Body = l.lift(body)
	def := b.share(role, l.def, func() {
		l.def.Funcs = []*Func{b.NewFunc(Func{Name: "loop", Role: role, Def: l.def, Natural: role != Pack})}
		if role == Exit {
			l.def.Funcs = append(l.def.Funcs, b.NewFunc(Func{Name: "ends", Role: Ends, Def: l.def, IsBool: true}))
		}
	})
	return b.Apply(def.Funcs[0], append([]*Term{head}, l.args...)...)
}

// FirstOf makes the least k from 0 to n-1 at which stop holds, or else n (0 if n is negative). pass is a Counter.
func (b *Builder) FirstOf(n, pass, stop *Term) *Term {
	if !MentionsAny(pass)(stop) {
		return b.If(stop, b.Zero, b.Max(n, b.Zero))
	}
	return b.define(First, n, pass, stop)
}

// Find is FirstOf for a condition that is given as a function.
func (b *Builder) Find(n *Term, stop func(k *Term) *Term) *Term {
	pass := b.Counter("k")
	return b.FirstOf(n, pass, stop(pass))
}

// All makes the claim that holds is true for every k from 0 to n-1.
func (b *Builder) All(n *Term, holds func(k *Term) *Term) *Term {
	return b.Le(n, b.Find(n, func(k *Term) *Term { return b.Not(holds(k)) }))
}

// ExitOf makes the pass in which a loop with no set length stops, and the claim that it does.
// Neither means anything unless reached is true.
func (b *Builder) ExitOf(reached, pass, stop *Term) (exit, ends *Term) {
	// A test such as i >= n, where i rises by a constant, sets a length after all.
	reasons := b.Disjuncts(stop)
	for i, reason := range reasons {
		if n := b.passesUntil(reason, pass); n != nil {
			return b.FirstOf(n, pass, b.Or(slices.Delete(slices.Clone(reasons), i, i+1)...)), b.True
		}
	}
	if !MentionsAny(pass)(stop) {
		return b.Zero, stop
	}
	// So does a test such as i == n, if i comes to n at all.
	if stop.Op == OpIsZero {
		if slope, rest := b.Split(stop.Args[0], pass); rest != nil && slope.BitLen() == 1 {
			n := b.Scale(slope.Neg(), rest)
			return b.Max(n, b.Zero), b.Le(b.Zero, n)
		}
	}
	exit = b.define(Exit, reached, pass, stop)
	return exit, b.EndsOf(exit)
}

// EndsOf makes the claim that the loop of an Exit stops.
func (b *Builder) EndsOf(exit *Term) *Term {
	if exit.Op != OpApply || exit.Func.Role != Exit {
		return b.True
	}
	return b.Apply(exit.Func.Def.Funcs[1], exit.Args...)
}

// passesUntil returns n such that condition is pass >= n, or nil.
func (b *Builder) passesUntil(condition, pass *Term) *Term {
	bounds := b.Bounds(condition)
	if len(bounds) != 1 || condition.Op == OpAnd {
		return nil
	}
	slope, rest := b.Split(bounds[0], pass)
	if rest == nil || slope.Sign() >= 0 {
		return nil
	}
	rate := b.Integer(slope.Neg())
	return b.Div(b.Plus(b.Add(rest, rate), -1), rate)
}

// Split writes t as slope * symbol + rest. rest is nil if t is not of that form.
func (b *Builder) Split(t, symbol *Term) (slope value.Integer, rest *Term) {
	_, coefficients, atoms := t.Parts()
	if at := slices.Index(atoms, symbol); at >= 0 {
		slope = coefficients[at]
	}
	if rest = b.Sub(t, b.Scale(slope, symbol)); MentionsAny(symbol)(rest) {
		return slope, nil
	}
	return slope, rest
}

// PackOf makes a number that stands for a sequence of integers.
func (b *Builder) PackOf(n *Term, item func(k *Term) *Term) *Term {
	pass := b.Counter("k")
	return b.define(Pack, n, pass, item(pass))
}

// BodyAt returns the Body of a First, Exit, Ends or Pack application at pass k.
func (b *Builder) BodyAt(application, k *Term) *Term {
	def := application.Func.Def
	return b.Substitution(append([]*Term{def.Pass}, def.Params...), append([]*Term{k}, application.Args[1:]...))(def.Body)
}

// AtPass returns a Trace application moved to another pass.
func (b *Builder) AtPass(trace, k *Term) *Term {
	return b.Apply(trace.Func, append([]*Term{k}, trace.Args[1:]...)...)
}

// Indices returns the array indices of a Trace application.
func (t *Term) Indices() []*Term { return t.Args[1+len(t.Func.Def.Params):] }

// Next returns the value that a Trace application has one pass later, in terms of the present pass.
func (b *Builder) Next(trace *Term) *Term {
	return b.instantiate(trace.Func, trace.Args, trace.Func.Def.States[trace.Func.State].Step)
}

func (b *Builder) instantiate(f *Func, args []*Term, body *Term) *Term {
	def := f.Def
	from := slices.Concat([]*Term{def.Pass}, def.Params, def.States[f.State].Indices)
	return b.Rewriter(func(t *Term, rewrite func(*Term) *Term) *Term {
		if at := slices.Index(from, t); at >= 0 {
			return args[at]
		}
		if at := slices.IndexFunc(def.States, func(s State) bool { return s.Hole == t.Func }); at >= 0 {
			return b.Apply(def.Funcs[at], slices.Concat(args[:1+len(def.Params)], Map(t.Args, rewrite))...)
		}
		return nil
	})(body)
}

// maxUnrolled is the most passes of a loop of constant length that are written out.
const maxUnrolled = 8

func (b *Builder) simplifyDefined(f *Func, args []*Term) *Term {
	n, isConstant := args[0].Small()
	switch {
	case !isConstant:
		return nil
	case f.Role == Trace && n <= 0:
		return b.instantiate(f, args, f.Def.States[f.State].Init)
	case f.Role == First && n <= maxUnrolled:
		first, application := b.Int(max(n, 0)), &Term{Func: f, Args: args}
		for k := n - 1; k >= 0; k-- {
			first = b.If(b.BodyAt(application, b.Int(k)), b.Int(k), first)
		}
		return first
	default:
		return nil
	}
}
