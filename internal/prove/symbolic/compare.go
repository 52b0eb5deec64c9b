package symbolic

import (
	"slices"
	"strings"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/prove/term"
)

// equality compares values. Where it cannot say, it answers false and is inexact.
type equality struct {
	*World
	sameBits bool // a Float equals one with the same bits, as results do, and nan too
	strict   bool // a Bool is not an Int
	ported   bool // a Tuple on the left equals a List on the right
	inexact  bool
}

// Same returns a condition under which two results are certainly the same.
func (w *World) Same(a, b Value) *term.Term {
	return (&equality{World: w, sameBits: true}).values(a, b)
}

// Identical is Same, but tells a Bool from an Int.
func (w *World) Identical(a, b Value) *term.Term {
	return (&equality{World: w, sameBits: true, strict: true}).values(a, b)
}

// Ported is Identical for a spec's value and a port's, which may have a List for a Tuple.
func (w *World) Ported(wanted, got Value) *term.Term {
	return (&equality{World: w, sameBits: true, strict: true, ported: true}).values(wanted, got)
}

func (w *World) anyPair(a, b Value, test func(x, y Alternative) *term.Term) *term.Term {
	var cases []*term.Term
	for _, x := range a {
		for _, y := range b {
			if both := w.And(x.Guard, y.Guard); both != w.False {
				cases = append(cases, w.And(both, test(x, y)))
			}
		}
	}
	return w.Or(cases...)
}

func (e *equality) values(a, b Value) *term.Term { return e.anyPair(a, b, e.alternatives) }

func isSetOrDict(a Alternative) bool {
	return a.Kind == value.Set || a.Kind == value.FrozenSet || a.Kind == value.Dict
}

func (e *equality) alternatives(x, y Alternative) *term.Term {
	switch {
	case x.Kind == y.Kind && (x.isInteger() || x.Kind == value.Enum):
		return e.Eq(x.Term, y.Term)
	case x.isInteger() && y.isInteger() && !e.strict:
		return e.Eq(e.Number(x.Term), e.Number(y.Term))
	case x.isNumber() && y.isNumber(), isSetOrDict(x) && isSetOrDict(y):
		if e.inexact = true; e.sameBits && x.key() == y.key() {
			if x.Constant != nil {
				return e.True
			}
			return e.Eq(x.Term, y.Term)
		}
		return e.False
	case e.ported && x.Kind == value.Tuple && y.Kind == value.List:
		return e.sequences(x.Sequence, y.Sequence)
	case x.Kind != y.Kind || x.Class != y.Class:
		return e.False
	case x.Kind == value.Record:
		all := e.Bool(len(x.Names) == len(y.Names))
		for i, name := range x.Names {
			at := slices.Index(y.Names, name)
			if e.inexact = e.inexact || at < 0 || all == e.False && len(x.Names) != len(y.Names); at < 0 {
				return e.False
			}
			all = e.And(all, e.values(x.Fields[i], y.Fields[at]))
		}
		return all
	case x.isSequence():
		return e.sequences(x.Sequence, y.Sequence)
	default:
		return e.Bool(x.Kind == value.None)
	}
}

func (e *equality) sequences(x, y *Sequence) *term.Term {
	sameLength := e.Eq(x.Length, y.Length)
	if sameLength == e.False {
		return e.False
	}
	return e.And(sameLength, e.agreeAt(x, y, e.Zero))
}

// agreeAt makes the claim that whole has the items of part from an offset on, given that it is long enough.
func (e *equality) agreeAt(whole, part *Sequence, offset *term.Term) *term.Term {
	if whole.limit() > 0 && part.limit() == 0 && offset == e.Zero {
		// Only the positions that both have matter.
		return e.every(whole, func(i *term.Term) *term.Term {
			return e.Implies(e.Lt(i, part.Length), e.values(e.At(whole, i), e.At(part, i)))
		})
	}
	return e.every(part, func(i *term.Term) *term.Term { return e.values(e.At(whole, e.Add(offset, i)), e.At(part, i)) })
}

// every makes the claim that holds is true of each position of a sequence.
func (w *World) every(s *Sequence, holds func(i *term.Term) *term.Term) *term.Term {
	if s.limit() == 0 || s.at != nil && s.limit() > maxUnrolledPasses {
		return w.All(s.Length, holds)
	}
	var all []*term.Term
	for i := range s.limit() {
		if inRange := w.Lt(w.Int(i), s.Length); inRange != w.False {
			all = append(all, w.Implies(inRange, holds(w.Int(i))))
		}
	}
	return w.And(all...)
}

// exactly gives f Python's own ==. The run is stuck if that is not modelled for what f compares.
func (m *machine) exactly(f func(e *equality) Value) Value {
	e, before := &equality{World: m.World}, *m
	if result := f(e); !e.inexact {
		return result
	}
	*m = before // whatever f raised rested on a wrong answer
	return m.stuck("comparing containers of floats, sets or dicts")
}

func (m *machine) equal(x, y Alternative) Value {
	switch {
	case x.isNumber() && y.isNumber() && (x.Kind == value.Float || y.Kind == value.Float):
		m.noteUnknown("comparing floats")
		return m.boolean(m.floatTest(ir.Eq, x, y))
	case x.Kind == value.Set && y.Kind == value.Set && x.Constant == nil && y.Constant == nil:
		return m.exactly(func(e *equality) Value {
			subset := func(a, b *Sequence) *term.Term {
				return m.every(a, func(i *term.Term) *term.Term { return e.contains(b, m.At(a, i)) })
			}
			return m.boolean(m.And(subset(x.Sequence, y.Sequence), subset(y.Sequence, x.Sequence)))
		})
	default:
		return m.exactly(func(e *equality) Value { return m.boolean(e.alternatives(x, y)) })
	}
}

func (e *equality) contains(s *Sequence, item Value) *term.Term {
	if s.at == nil {
		return e.Or(term.Map(s.Items, func(other Value) *term.Term { return e.values(other, item) })...)
	}
	from := e.streamOf(s)
	return e.Lt(e.Find(from.count, func(k *term.Term) *term.Term { return e.And(from.keeps(k), e.values(from.item(k), item)) }), from.count)
}

// order compares two values: less is true if a < b, and atMost if a <= b. It is inexact unless they can be ordered.
func (e *equality) order(a, b Value) (less, atMost *term.Term) {
	less = e.anyPair(a, b, func(x, y Alternative) *term.Term {
		switch {
		case x.isInteger() && y.isInteger():
			return e.Lt(e.Number(x.Term), e.Number(y.Term))
		case x.isSequence() && x.Kind == y.Kind:
			return e.sequenceLess(x.Sequence, y.Sequence)
		default:
			e.inexact = true
			return e.False
		}
	})
	if len(a) == 1 && len(b) == 1 && a[0].isInteger() && b[0].isInteger() {
		return less, e.Le(e.Number(a[0].Term), e.Number(b[0].Term))
	}
	return less, e.Or(less, e.values(a, b))
}

func (e *equality) sequenceLess(x, y *Sequence) *term.Term {
	if x.at == nil && y.at == nil {
		result := e.Bool(len(x.Items) < len(y.Items))
		for i := min(len(x.Items), len(y.Items)) - 1; i >= 0; i-- {
			less, _ := e.order(x.Items[i], y.Items[i])
			result = e.If(e.values(x.Items[i], y.Items[i]), result, less)
		}
		return result
	}
	shared := e.Min(x.Length, y.Length)
	first := e.Find(shared, func(i *term.Term) *term.Term { return e.Not(e.values(e.At(x, i), e.At(y, i))) })
	less, _ := e.order(e.At(x, first), e.At(y, first))
	return e.If(e.Lt(first, shared), less, e.Lt(x.Length, y.Length))
}

func (m *machine) ordered(op ir.Op, x, y Alternative) Value {
	switch op {
	case ir.Gt:
		op, x, y = ir.Lt, y, x
	case ir.Ge:
		op, x, y = ir.Le, y, x
	default:
	}
	if x.isNumber() && y.isNumber() && (x.Kind == value.Float || y.Kind == value.Float) {
		m.noteUnknown("comparing floats")
		return m.boolean(m.floatTest(op, x, y))
	}
	e := &equality{World: m.World}
	less, atMost := e.order(m.only(x), m.only(y))
	switch {
	case e.inexact:
		return m.stuck("ordering these types")
	case op == ir.Lt:
		return m.boolean(less)
	default:
		return m.boolean(atMost)
	}
}

func (m *machine) identical(x, y Alternative) Value {
	isSingleton := func(a Alternative) bool { return a.Kind == value.None || a.Kind == value.Bool || a.Kind == value.Enum }
	switch {
	case !isSingleton(x) && !isSingleton(y):
		return m.stuck("`is` on values that are not singletons")
	case x.Kind != y.Kind:
		return m.boolean(m.False)
	default:
		return m.equal(x, y)
	}
}

func (w *World) truthOf(a Alternative) *term.Term {
	switch {
	case a.Kind == value.None:
		return w.False
	case a.Kind == value.Bool:
		return a.Term
	case a.Kind == value.Int:
		return w.Not(w.Eq(a.Term, w.Zero))
	case a.Kind == value.Float:
		return w.Not(w.floatTest(ir.Eq, a, w.integer(w.Zero)[0]))
	case a.Constant != nil:
		return w.Bool(len(a.Constant.Items) > 0)
	case a.Sequence != nil:
		return w.Lt(w.Zero, a.Sequence.Length)
	default:
		return w.True
	}
}

var typeKinds = map[string]value.Kind{
	"NoneType": value.None, "bool": value.Bool, "int": value.Int, "float": value.Float, "str": value.Str, "list": value.List,
	"tuple": value.Tuple, "set": value.Set, "frozenset": value.FrozenSet, "dict": value.Dict,
}

func (m *machine) hasType(a Alternative, name string) Value {
	if kind, isPlain := typeKinds[name]; isPlain {
		return m.boolean(m.Bool(a.Kind == kind))
	}
	if class, isClass := strings.CutPrefix(name, "class:"); isClass {
		return m.boolean(m.Bool(a.Class == class))
	}
	return m.stuck("a test for the type " + name)
}
