package symbolic

import (
	"fmt"
	"math"
	"math/big"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/prove/term"
)

const (
	maxWrittenPower  = 6
	maxConstantShift = 4096
	// floatSafeBits is a size up to which an int always converts to a float.
	floatSafeBits = 400
)

// floorDiv and floorMod are Python's, for a divisor that is not zero.
func (w *World) floorDiv(a, b *term.Term) *term.Term {
	return w.If(w.Lt(w.Zero, b), w.Div(a, b), w.Div(w.Neg(a), w.Neg(b)))
}

func (w *World) floorMod(a, b *term.Term) *term.Term {
	return w.If(w.Lt(w.Zero, b), w.Mod(a, b), w.Neg(w.Mod(w.Neg(a), w.Neg(b))))
}

// power is base ** exponent, for an exponent that is not negative.
func (w *World) power(base, exponent *term.Term) *term.Term {
	n, known := exponent.Small()
	if known && (n <= maxWrittenPower || base.Op == term.OpConst && n*base.N.BitLen() <= 8*maxConstantShift) {
		product := w.One
		if base.Op == term.OpConst {
			return w.Integer(value.Large(new(big.Int).Exp(base.N.Big(), big.NewInt(int64(max(n, 0))), nil)))
		}
		for range n {
			product = w.Mul(product, base)
		}
		return product
	}
	hole := w.NewFunc(term.Func{Name: "power"})
	return w.Solve(w.Counter("k"), []term.State{{Hole: hole, Init: w.One, Step: w.Mul(w.Apply(hole), base)}})[0](w.Max(exponent, w.Zero))
}

// bitAnd is exact when one side is a constant. Otherwise it is a function that is known one bit at a time.
func (w *World) bitAnd(a, b *term.Term) *term.Term {
	if a.Op == term.OpConst || b.Op != term.OpConst && b.ID < a.ID {
		a, b = b, a
	}
	switch {
	case a == b:
		return a
	case b.Op == term.OpConst && b.N.Sign() < 0:
		return w.Sub(a, w.bitAnd(a, w.Sub(w.Int(-1), b)))
	case b.Op == term.OpConst && b.N.BitLen() <= maxConstantShift:
		mask, total := b.N.Big(), w.Zero
		for low := 0; low < mask.BitLen(); low++ {
			high := low
			for mask.Bit(high) == 1 {
				high++
			}
			if high > low {
				total = w.Add(total, w.Mul(w.PowerOfTwo(low), w.Mod(w.Div(a, w.PowerOfTwo(low)), w.PowerOfTwo(high-low))))
			}
			low = high
		}
		return total
	}
	return w.Apply(w.Named(term.Func{Name: "and", Facts: w.bitAndFacts, Meaning: func(args, _ []value.Integer) value.Integer {
		return value.Large(new(big.Int).And(args[0].Big(), args[1].Big()))
	}}), a, b)
}

func (w *World) bitAndFacts(t *term.Term) []term.Fact {
	a, b, two := t.Args[0], t.Args[1], w.Int(2)
	isOdd := func(x *term.Term) *term.Term { return w.Eq(w.Mod(x, two), w.One) }
	bounded := func(x, other *term.Term) *term.Term {
		return w.And(w.Implies(w.Le(w.Zero, x), w.And(w.Le(w.Zero, t), w.Le(t, x))), w.Implies(w.Eq(x, w.Int(-1)), w.Eq(t, other)))
	}
	return []term.Fact{{Body: w.And(
		bounded(a, b), bounded(b, a), w.Implies(w.Eq(a, b), w.Eq(t, a)), w.Eq(t, w.Apply(t.Func, b, a)),
		w.Implies(w.And(w.Lt(a, w.Zero), w.Lt(b, w.Zero)), w.And(w.Le(t, a), w.Le(t, b), w.Lt(w.Add(a, b), t))),
		w.Eq(isOdd(t), w.And(isOdd(a), isOdd(b))),
	)}}
}

func (m *machine) arithmetic(op ir.Op, x, y Alternative) Value {
	if !x.isNumber() || !y.isNumber() {
		return m.stuck(fmt.Sprintf("the operation %s on these types", op))
	}
	if x.Kind == value.Float || y.Kind == value.Float || op == ir.Div {
		return m.floatArithmetic(op, x, y)
	}
	if x.Kind == value.Bool && y.Kind == value.Bool {
		switch op {
		case ir.And:
			return m.boolean(m.And(x.Term, y.Term))
		case ir.Or:
			return m.boolean(m.Or(x.Term, y.Term))
		case ir.Xor:
			return m.boolean(m.Not(m.Eq(x.Term, y.Term)))
		default:
		}
	}
	return m.integer(m.integerArithmetic(op, m.Number(x.Term), m.Number(y.Term)))
}

func (m *machine) integerArithmetic(op ir.Op, a, b *term.Term) *term.Term {
	if exact := m.onBits(op, a, b); exact != nil {
		return exact
	}
	switch op {
	case ir.Add, ir.AddInts:
		return m.Add(a, b)
	case ir.Sub:
		return m.Sub(a, b)
	case ir.Mul:
		return m.Mul(a, b)
	case ir.FloorDiv:
		m.raiseIf(m.Eq(b, m.Zero), ir.ZeroDivisionError)
		return m.floorDiv(a, b)
	case ir.Mod:
		m.raiseIf(m.Eq(b, m.Zero), ir.ZeroDivisionError)
		return m.floorMod(a, b)
	case ir.Pow:
		m.stuckIf(m.Lt(b, m.Zero), "a power whose exponent may be negative")
		return m.power(a, b)
	case ir.Shl:
		m.raiseIf(m.Lt(b, m.Zero), ir.ValueError)
		m.mayRaise("shift", []*term.Term{a, b}, m.Le(m.PowerOfTwo(60), b), ir.OverflowError)
		return m.Mul(a, m.power(m.Int(2), b))
	case ir.Shr:
		m.raiseIf(m.Lt(b, m.Zero), ir.ValueError)
		return m.Div(a, m.power(m.Int(2), b))
	case ir.And:
		return m.bitAnd(a, b)
	case ir.Or:
		return m.Sub(m.Add(a, b), m.bitAnd(a, b))
	default: // Xor
		return m.Sub(m.Add(a, b), m.Scale(value.Small(2), m.bitAnd(a, b)))
	}
}

// Floats are never modelled: each operation is a function of the bits that nothing is known about.

func (w *World) floatName(op string, operands ...Alternative) (string, []*term.Term) {
	name := fmt.Sprint("float.", op, term.Map(operands, func(a Alternative) bool { return a.Kind == value.Float }))
	return name, term.Map(operands, func(a Alternative) *term.Term { return w.Number(a.Term) })
}

func (w *World) floatTest(op ir.Op, x, y Alternative) *term.Term {
	if op == ir.Eq && (x.Kind != value.Float || y.Kind == value.Float && y.Term.ID < x.Term.ID) {
		x, y = y, x
	}
	name, args := w.floatName(string(op), x, y)
	return w.Apply(w.Named(term.Func{Name: name, IsBool: true}), args...)
}

func (w *World) unknownFloat(op string, operands ...Alternative) Value {
	name, args := w.floatName(op, operands...)
	return w.only(Alternative{Kind: value.Float, Term: w.Apply(w.Named(term.Func{Name: name}), args...)})
}

// mayRaise lets an unknown function of some arguments decide which exception is raised, if any, where possible holds.
func (m *machine) mayRaise(name string, args []*term.Term, possible *term.Term, exceptions ...ir.Exception) {
	for _, exception := range exceptions {
		raises := m.Named(term.Func{Name: name + " raises " + exception[0], IsBool: true, Meaning: func(_, _ []value.Integer) value.Integer { return value.Integer{} }})
		m.raiseIf(m.And(possible, m.Apply(raises, args...)), exception)
	}
}

func (w *World) isHuge(a Alternative, bits int) *term.Term {
	if a.Kind != value.Int {
		return w.False
	}
	return w.Not(w.Within(w.Neg(w.PowerOfTwo(bits)), a.Term, w.PowerOfTwo(bits)))
}

func (m *machine) floatArithmetic(op ir.Op, x, y Alternative) Value {
	divides := op == ir.Div || op == ir.FloorDiv || op == ir.Mod
	if !divides && op != ir.Add && op != ir.Sub && op != ir.Mul {
		return m.stuck(fmt.Sprintf("the operation %s on a float", op))
	}
	if (op == ir.Add || op == ir.Mul) && (x.Kind != value.Float || y.Kind == value.Float && y.Term.ID < x.Term.ID) {
		x, y = y, x // these commute, but for which nan they give
	}
	m.noteUnknown("arithmetic on floats")
	name, args := m.floatName(string(op), x, y)
	if x.Kind != value.Float && y.Kind != value.Float {
		m.raiseIf(m.Eq(args[1], m.Zero), ir.ZeroDivisionError)
	}
	m.mayRaise(name, args, m.Or(m.isHuge(x, floatSafeBits), m.isHuge(y, floatSafeBits)), ir.OverflowError)
	switch bits, isConstant := y.Term.N.Int64(); {
	case !divides:
	case y.Kind != value.Float:
		m.raiseIf(m.Eq(args[1], m.Zero), ir.ZeroDivisionError)
	case y.Term.Op == term.OpConst && isConstant:
		m.raiseIf(m.Bool(math.Float64frombits(uint64(bits)) == 0), ir.ZeroDivisionError)
	default:
		m.raiseIf(m.Not(m.truthOf(y)), ir.ZeroDivisionError)
	}
	return m.unknownFloat(string(op), x, y)
}

func (m *machine) unary(op ir.Op, a Alternative) Value {
	switch {
	case a.Kind == value.Float && op != ir.Invert:
		return m.unknownFloat(string(op), a)
	case !a.isInteger():
		return m.stuck(fmt.Sprintf("the operation %s on this type", op))
	case op == ir.Neg:
		return m.integer(m.Neg(m.Number(a.Term)))
	case op == ir.Abs:
		return m.integer(m.Abs(m.Number(a.Term)))
	default:
		return m.integer(m.Sub(m.Int(-1), m.Number(a.Term)))
	}
}
