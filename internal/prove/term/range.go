package term

import (
	"slices"

	"proofmark/internal/core/value"
)

// maxRangeBits is the size past which a bound is forgotten.
const maxRangeBits = 300

// Range holds every value that an integer term can have. Its ends are inclusive.
type Range struct {
	Low, High       value.Integer
	HasLow, HasHigh bool
}

// Between returns the Range with two ends.
func Between(low, high value.Integer) Range { return Range{low, high, true, true} }

// IsBounded reports whether it has both ends.
func (r Range) IsBounded() bool { return r.HasLow && r.HasHigh }

// IsNatural reports whether it holds no negative number.
func (r Range) IsNatural() bool { return r.HasLow && r.Low.Sign() >= 0 }

// Inside reports whether a bounded Range holds all of this one.
func (r Range) Inside(outer Range) bool {
	return r.IsBounded() && outer.Low.Cmp(r.Low) <= 0 && r.High.Cmp(outer.High) <= 0
}

// Hull returns the least Range that holds both.
func (r Range) Hull(other Range) Range {
	return Range{least(r.Low, other.Low), greatest(r.High, other.High), r.HasLow && other.HasLow, r.HasHigh && other.HasHigh}
}

func least(all ...value.Integer) value.Integer    { return slices.MinFunc(all, value.Integer.Cmp) }
func greatest(all ...value.Integer) value.Integer { return slices.MaxFunc(all, value.Integer.Cmp) }

func (r Range) scaled(by value.Integer) Range {
	if by.Sign() < 0 {
		return Range{r.High.Mul(by), r.Low.Mul(by), r.HasHigh, r.HasLow}
	}
	return Range{r.Low.Mul(by), r.High.Mul(by), r.HasLow, r.HasHigh}
}

func (r Range) times(other Range) Range {
	if r.IsBounded() && other.IsBounded() {
		return r.scaled(other.Low).Hull(r.scaled(other.High))
	}
	return Range{HasLow: r.IsNatural() && other.IsNatural()}
}

func (r Range) magnitude() value.Integer { return greatest(r.Low.Abs(), r.High.Abs()) }

// bits is how many a bounded Range needs: in two's complement, unless it is natural.
func (r Range) bits() int {
	if r.IsNatural() {
		return max(r.High.BitLen(), 1)
	}
	return r.signedBits()
}

func (r Range) signedBits() int {
	return 1 + greatest(r.High, r.Low.Neg().Sub(one), value.Integer{}).BitLen()
}

// Range bounds an integer term, for all values of its symbols. Here a zero divisor gives 0, which is one of the things that it may.
func (t *Term) Range() Range {
	if t.bounds == nil {
		r := t.findRange()
		if !r.HasLow || r.Low.BitLen() > maxRangeBits {
			r.Low, r.HasLow = value.Integer{}, false
		}
		if !r.HasHigh || r.High.BitLen() > maxRangeBits {
			r.High, r.HasHigh = value.Integer{}, false
		}
		if t.natural && !r.IsNatural() {
			r.Low, r.HasLow = value.Integer{}, true
		}
		t.bounds = &r
	}
	return *t.bounds
}

func (t *Term) findRange() Range {
	switch t.Op {
	case OpConst:
		return Between(t.N, t.N)
	case OpApply:
		if t.Func.Role == First {
			n := t.Args[0].Range()
			return Range{High: greatest(n.High, value.Integer{}), HasHigh: n.HasHigh}
		}
		return t.Func.Range
	case OpSum:
		sum := Between(t.N, t.N)
		for i, arg := range t.Args {
			part := arg.Range().scaled(t.Coefficients[i])
			sum = Range{sum.Low.Add(part.Low), sum.High.Add(part.High), sum.HasLow && part.HasLow, sum.HasHigh && part.HasHigh}
		}
		return sum
	case OpProduct:
		product := Between(one, one)
		for _, arg := range t.Args {
			product = product.times(arg.Range())
		}
		return product
	case OpDiv:
		return quotientRange(t.Args[0].Range(), t.Args[1])
	case OpMod:
		divisor := t.Args[1].Range()
		return Range{High: greatest(divisor.magnitude().Sub(one), value.Integer{}), HasLow: true, HasHigh: divisor.IsBounded()}
	case OpIf:
		return t.Args[1].Range().Hull(t.Args[2].Range())
	case OpWrap:
		return RangeOf(t.Width())
	case OpBitAnd, OpBitOr, OpBitXor:
		return bitwiseRange(t.Op, t.Args[0].Range(), t.Args[1].Range())
	default:
		return Range{}
	}
}

func quotientRange(x Range, divisor *Term) Range {
	switch {
	case divisor.Op == OpConst && divisor.N.Sign() > 0:
		x.Low, _ = euclid(x.Low, divisor.N)
		x.High, _ = euclid(x.High, divisor.N)
		return x
	case x.IsNatural() && divisor.Range().IsNatural():
		return Range{High: x.High, HasLow: true, HasHigh: x.HasHigh}
	case x.IsBounded():
		return Between(x.magnitude().Neg(), x.magnitude())
	default:
		return Range{}
	}
}

func bitwiseRange(op Op, x, y Range) Range {
	if y.IsNatural() && (!x.IsNatural() || y.HasHigh && (!x.HasHigh || y.High.Cmp(x.High) < 0)) {
		x, y = y, x
	}
	switch {
	case op == OpBitAnd && x.IsNatural():
		return Range{High: x.High, HasLow: true, HasHigh: x.HasHigh}
	case !x.IsBounded() || !y.IsBounded():
		return Range{HasLow: x.IsNatural() && y.IsNatural()}
	default:
		both := x.Hull(y)
		return RangeOf(Width{Bits: both.bits(), Signed: !both.IsNatural()})
	}
}
