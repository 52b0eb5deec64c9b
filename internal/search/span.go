package search

import (
	"math/big"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
)

var one = value.Small(1)

// span is a range of integers, inclusive, either end of which may be open.
type span struct {
	low, high       value.Integer
	hasLow, hasHigh bool
}

func closed(low, high value.Integer) span { return span{low, high, true, true} }

// scaledSpan holds every n for which n * step / scale is within the bounds of d.
func scaledSpan(d *domain.Domain, scale, step value.Integer) span {
	var within span
	factor := new(big.Rat).SetFrac(scale.Big(), step.Big())
	floor := func(r *big.Rat) value.Integer {
		r.Mul(r, factor)
		return value.Large(new(big.Int).Div(r.Num(), r.Denom()))
	}
	if low := d.Min.Rational(); low != nil {
		within.low, within.hasLow = floor(low.Neg(low)).Neg(), true
	}
	if high := d.Max.Rational(); high != nil {
		within.high, within.hasHigh = floor(high), true
	}
	return within
}

func (s span) empty() bool { return s.hasLow && s.hasHigh && s.low.Cmp(s.high) > 0 }

func (s span) holds(n value.Integer) bool {
	return (!s.hasLow || n.Cmp(s.low) >= 0) && (!s.hasHigh || n.Cmp(s.high) <= 0)
}

func (s span) clamp(n value.Integer) value.Integer {
	switch {
	case s.hasLow && n.Cmp(s.low) < 0:
		return s.low
	case s.hasHigh && n.Cmp(s.high) > 0:
		return s.high
	default:
		return n
	}
}

// fold brings n inside without piling values up on a bound, as clamp would.
func (s span) fold(n value.Integer) value.Integer {
	switch {
	case s.holds(n) || s.empty():
		return n
	case s.holds(n.Neg()):
		return n.Neg()
	case s.hasLow && s.hasHigh:
		return s.low.Add(n.Abs().Mod(s.high.Sub(s.low).Add(one)))
	case s.hasLow:
		return s.low.Add(n.Abs())
	default:
		return s.high.Sub(n.Abs())
	}
}
