package term

import (
	"math/big"
	"slices"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

// Integers of a fixed width are ordinary integers that have been wrapped.

// Width is a type of integer in two's complement.
type Width = ir.Width

// maxStrippedAtoms bounds the product that is multiplied out once its factors have lost their Wraps.
const maxStrippedAtoms = 12

// RangeOf returns the values of a type.
func RangeOf(w Width) Range { return Between(w.Min(), w.Max()) }

// Width returns the type that an OpWrap wraps to.
func (t *Term) Width() Width { return Width{Bits: t.N.Abs().Int(), Signed: t.N.Sign() < 0} }

// Wrap makes the value of a type that has the same low bits as x.
func (b *Builder) Wrap(x *Term, w Width) *Term {
	if x.Range().Inside(RangeOf(w)) {
		return x
	}
	if x = b.congruent(x, w.Bits); x.Op == OpConst {
		return b.Integer(w.Wrap(x.N))
	} else if x.Range().Inside(RangeOf(w)) {
		return x
	}
	n := value.Small(w.Bits)
	if w.Signed {
		n = n.Neg()
	}
	return b.intern(Term{Op: OpWrap, N: n, Args: []*Term{x}})
}

// congruent returns a term with the same low bits and fewer Wraps, so that the order of sums and products does not matter.
func (b *Builder) congruent(t *Term, bits int) *Term {
	key := sized{t, bits}
	if b.congruents[key] == nil {
		b.congruents[key] = b.findCongruent(t, bits)
	}
	return b.congruents[key]
}

func (b *Builder) findCongruent(t *Term, bits int) *Term {
	switch t.Op {
	case OpWrap:
		if t.Width().Bits >= bits {
			return b.congruent(t.Args[0], bits)
		}
	case OpSum:
		sum := b.Linear(t.N, t.Coefficients, Map(t.Args, func(arg *Term) *Term { return b.congruent(arg, bits) }))
		constant, coefficients, atoms := sum.Parts()
		nearZero := Width{Bits: bits, Signed: true}.Wrap
		return b.Linear(nearZero(constant), Map(coefficients, nearZero), atoms)
	case OpProduct:
		factors, size, degree := Map(t.Args, func(arg *Term) *Term { return b.congruent(arg, bits) }), 1, 0
		for _, factor := range factors {
			_, _, atoms := factor.Parts()
			size = min(size*max(len(atoms), 1), maxStrippedAtoms+1)
			for _, atom := range atoms {
				if degree++; atom.Op == OpProduct {
					degree += len(atom.Args) - 1
				}
			}
		}
		if size <= maxStrippedAtoms && degree <= maxStrippedAtoms {
			return b.rebuild(t, factors)
		}
	default:
	}
	return t
}

// Exponent returns n if a term is the constant 2**n.
func (t *Term) Exponent() (n int, isPowerOfTwo bool) {
	n = t.N.BitLen() - 1
	return n, t.Op == OpConst && t.N.Sign() > 0 && t.N.Cmp(value.Power(2, n)) == 0
}

func combineBits(op Op, x, y value.Integer) value.Integer {
	combine := map[Op]func(z, x, y *big.Int) *big.Int{OpBitAnd: (*big.Int).And, OpBitOr: (*big.Int).Or, OpBitXor: (*big.Int).Xor}[op]
	return value.Large(combine(new(big.Int), x.Big(), y.Big()))
}

// Bitwise makes an OpBitAnd, OpBitOr or OpBitXor.
func (b *Builder) Bitwise(op Op, x, y *Term) *Term {
	if x.Op == OpConst || y.Op != OpConst && y.ID < x.ID {
		x, y = y, x
	}
	ones := b.Int(-1)
	switch bits, isMask := b.Plus(y, 1).Exponent(); {
	case x.Op == OpConst:
		return b.Integer(combineBits(op, x.N, y.N))
	case op == OpBitXor && x == y, op == OpBitAnd && y == b.Zero:
		return b.Zero
	case x == y, y == b.Zero, op == OpBitAnd && y == ones:
		return x
	case op == OpBitXor && y == ones:
		return b.Sub(ones, x)
	case op == OpBitAnd && isMask:
		return b.Wrap(x, Width{Bits: bits})
	default:
		return b.intern(Term{Op: op, Args: []*Term{x, y}})
	}
}

func (t *Term) isBitwise() bool { return t.Op == OpBitAnd || t.Op == OpBitOr || t.Op == OpBitXor }

// unwrapped solves states that are only added and multiplied, and wrapped to one type, as the Wraps of states
// that never wrap. Those have the same low bits at every pass, and far simpler invariants. It returns nil for any others.
func (s *solver) unwrapped(tangle []State) []Variable {
	isHole := func(f *Func) bool {
		return slices.ContainsFunc(tangle, func(state State) bool { return state.Hole == f })
	}
	readsHole := Mentions(isHole)
	var width Width
	Walk(Map(tangle, func(state State) *Term { return state.Step }), func(t *Term) bool {
		if t.Op == OpWrap && readsHole(t) && width.Bits == 0 {
			width = t.Width()
		}
		return readsHole(t)
	})
	if width.Bits == 0 {
		return nil
	}
	fits := true
	strip := s.Rewriter(func(t *Term, strip func(*Term) *Term) *Term {
		switch {
		case !readsHole(t), isHole(t.Func):
			return t
		case t.Op == OpWrap && t.Width().Bits >= width.Bits:
			return strip(t.Args[0])
		case t.Op == OpSum, t.Op == OpProduct, t.Op == OpIf && !readsHole(t.Args[0]):
			return nil
		}
		fits = false
		return t
	})
	plain := slices.Clone(tangle)
	for i, state := range tangle {
		// The states must stay within the type, or their Wraps would not be themselves.
		fits = fits && len(state.Indices) == 0 && !state.Hole.IsBool && state.Init.Range().Inside(RangeOf(width))
		for _, outcome := range state.Step.Branches() {
			fits = fits && (isHole(outcome.Func) || outcome.Range().Inside(RangeOf(width)))
		}
		if !fits {
			return nil
		}
		if plain[i].Step = strip(state.Step); !fits {
			return nil
		}
	}
	return Map(s.solveTangle(plain), func(variable Variable) Variable {
		return func(passes *Term, _ ...*Term) *Term { return s.Wrap(variable(passes), width) }
	})
}

// Branches returns the terms that a nest of Ifs chooses among.
func (t *Term) Branches() (branches []*Term) {
	seen := map[*Term]bool{}
	for pending := []*Term{t}; len(pending) > 0; pending = pending[1:] {
		switch next := pending[0]; {
		case seen[next]:
		case next.Op == OpIf:
			pending = append(pending, next.Args[1:]...)
		default:
			branches = append(branches, next)
		}
		seen[pending[0]] = true
	}
	return branches
}
