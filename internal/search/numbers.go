package search

import (
	"math"
	"math/big"
	"sync"

	"proofmark/internal/core/value"
)

// maxIntegerBits is a little past the 4,300 digits at which Python stops turning integers into text.
const maxIntegerBits = 14_400

// numberMode is one way of drawing the numbers of an input.
type numberMode uint8

const (
	tiny numberMode = iota
	small
	medium
	wide     // any number of bits
	constant // from the sources
	boundary // of the machine types or of the domain
	nearBase // all close to one number
	scaled   // all small multiples of one number
	mixed    // a new mode for each number
)

var numberModes = []numberMode{
	tiny, tiny, small, small, small, small, medium, medium, medium, wide, wide, constant, constant,
	boundary, nearBase, nearBase, scaled, mixed, mixed, mixed,
}

var integerBoundaries = sync.OnceValue(func() []value.Integer {
	var all []value.Integer
	for _, power := range [][2]int{
		{10, 1}, {2, 4}, {2, 5}, {2, 6}, {10, 2}, {2, 7}, {2, 8}, {10, 3}, {2, 10}, {2, 12}, {10, 4}, {2, 15}, {2, 16}, {10, 5},
		{10, 6}, {2, 20}, {2, 24}, {10, 9}, {2, 31}, {2, 32}, {10, 12}, {10, 15}, {2, 53}, {10, 16}, {2, 54}, {10, 18}, {2, 63},
		{2, 64}, {10, 23}, {10, 28}, {2, 128}, {2, 1024},
		{1<<26 + 1, 2}, // a double holds the number before this one, and rounds its root up
	} {
		all = append(all, value.Power(power[0], power[1]))
	}
	return all
})

var floatBoundaries = []float64{
	0, math.Copysign(0, -1), 1, 0.5, 0.1, 1.5, 2.5, 1.0 / 3, math.NaN(), math.Inf(1), 0.49999999999999994, 1e-9, 1e-7, 1e-5,
	1 << 31, 1 << 52, 1 << 53, 1 << 63, 1e15, 1e16, 1e22, 1e154, 1.5e154, 1e308, math.MaxFloat64,
	0x1p-52, 1e-162, 0x1p-1022, math.SmallestNonzeroFloat64,
}

func truncate(f float64) value.Integer {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return value.Integer{}
	}
	n, _ := big.NewFloat(f).Int(nil)
	return value.Large(n)
}

func (g *generator) numberMode() numberMode {
	mode := g.style.numbers
	for mode == mixed {
		mode = oneOf(g, numberModes)
	}
	if g.oneIn(g.style.strayOdds) {
		return oneOf(g, []numberMode{tiny, wide, constant, boundary})
	}
	return mode
}

func (g *generator) negative() bool { return g.style.negativeOdds > 0 && g.oneIn(g.style.negativeOdds) }

func (g *generator) signed(n value.Integer) value.Integer {
	if g.negative() {
		return n.Neg()
	}
	return n
}

// nudge is usually -1, 0 or 1.
func (g *generator) nudge() value.Integer {
	if g.oneIn(6) {
		return value.Small(g.IntN(17) - 8)
	}
	return value.Small(g.IntN(3) - 1)
}

func (g *generator) integer(s *shape) value.Integer {
	if g.style.sparseness > 0 && !g.oneIn(g.style.sparseness) {
		return s.origin
	}
	if len(g.integers) > 0 && g.oneIn(g.style.relateOdds) {
		if n := g.relatedInteger(oneOf(g, g.integers)); s.span.holds(n) {
			return n
		}
	}
	n := s.span.fold(g.freshInteger(s))
	if len(g.integers) < maxRemembered {
		g.integers = append(g.integers, n)
	}
	return n
}

func (g *generator) freshInteger(s *shape) value.Integer {
	// A short range, such as the months, is better covered evenly than from its low end.
	if s.extent <= 60 && g.oneIn(2) {
		return s.span.low.Add(value.Small(g.IntN(s.extent + 1)))
	}
	switch g.numberMode() {
	case tiny:
		return s.origin.Add(g.signed(value.Small(g.IntN(4) + g.style.least)))
	case small:
		return s.origin.Add(g.signed(value.Small(g.IntN(1<<(3+g.IntN(3))) + g.style.least)))
	case medium:
		return s.origin.Add(g.signed(g.bits(6 + g.IntN(11))))
	case wide:
		return g.signed(g.wideInteger(s))
	case constant:
		return g.constantInteger().Add(g.nudge())
	case boundary:
		return g.boundaryInteger(s)
	case nearBase:
		return g.style.base.Add(g.nudge())
	default:
		return g.signed(g.style.base.Mul(value.Small(g.IntN(14) + g.style.least)))
	}
}

// bits returns a number below 2**n.
func (g *generator) bits(n int) value.Integer {
	if n < 63 {
		return value.Small(g.Int64N(1 << n))
	}
	drawn := new(big.Int)
	for ; n > 0; n -= 32 {
		drawn.Lsh(drawn, uint(min(n, 32))).Add(drawn, big.NewInt(g.Int64N(1<<min(n, 32))))
	}
	return value.Large(drawn)
}

func (g *generator) wideInteger(s *shape) value.Integer {
	width := 8 + g.IntN(62)
	switch {
	case s.span.hasLow && s.span.hasHigh && g.oneIn(2):
		width = min(s.span.high.Sub(s.span.low).BitLen()+1, maxIntegerBits)
	case g.oneIn(10):
		width = 64 + g.IntN(140)
	}
	switch g.IntN(12) {
	case 0: // exact powers are where roots and logarithms go wrong
		exponent := 2 + g.IntN(2)*g.IntN(3)
		root := g.bits(min(width, 100))
		return value.Large(new(big.Int).Exp(root.Big(), big.NewInt(int64(exponent)), nil)).Add(value.Small(g.IntN(2) * (g.IntN(3) - 1)))
	case 1:
		base := oneOf(g, []int{2, 2, 10, 10, 3, 5, 7})
		return value.Power(base, g.IntN(min(width, 200))).Add(g.nudge())
	case 2: // round numbers
		return g.bits(1 + g.IntN(10)).Mul(value.Power(10, g.IntN(7)))
	default:
		return g.bits(width)
	}
}

// constantInteger also combines constants, since a threshold is often their product or sum.
func (g *generator) constantInteger() value.Integer {
	if len(g.dictionary.integers) == 0 {
		return g.signed(g.bits(7))
	}
	n := oneOf(g, g.dictionary.integers)
	switch other := oneOf(g, g.dictionary.integers); g.IntN(10) {
	case 0:
		n = n.Mul(other)
	case 1:
		n = n.Add(other)
	case 2, 3:
		n = n.Mul(value.Small(g.IntN(12)))
	}
	return g.signed(n)
}

func (g *generator) boundaryInteger(s *shape) value.Integer {
	switch {
	case s.span.hasHigh && g.oneIn(2):
		return s.span.high.Sub(g.nudge().Abs())
	case s.span.hasLow && g.oneIn(3):
		return s.span.low.Add(g.nudge().Abs())
	default:
		return g.signed(oneOf(g, integerBoundaries()).Add(g.nudge()))
	}
}

func (g *generator) relatedInteger(n value.Integer) value.Integer {
	other := n
	if len(g.integers) > 0 {
		other = oneOf(g, g.integers)
	}
	if n.BitLen()+other.BitLen() > maxIntegerBits/8 {
		return n.Add(g.nudge())
	}
	switch g.IntN(12) {
	case 0, 1, 2:
		return n.Add(g.nudge())
	case 3:
		return n.Neg()
	case 4:
		return n.Add(other)
	case 5:
		return n.Sub(other)
	case 6:
		return n.Mul(other)
	case 7:
		return n.Mul(value.Small(2 + g.IntN(9)))
	case 8:
		return n.Quo(value.Small(2))
	default:
		return n
	}
}

func (g *generator) float(s *shape) float64 {
	var f float64
	if len(g.floats) > 0 && g.oneIn(g.style.relateOdds) {
		f = g.relatedFloat(oneOf(g, g.floats))
	} else {
		f = g.freshFloat(s)
	}
	if f = s.foldFloat(f); len(g.floats) < maxRemembered {
		g.floats = append(g.floats, f)
	}
	return f
}

func (g *generator) freshFloat(s *shape) float64 {
	sign := 1.0
	if g.negative() {
		sign = -1
	}
	switch g.numberMode() {
	case tiny:
		return sign * float64(g.IntN(8)+g.style.least) / float64(1+g.IntN(2))
	case small:
		return sign * float64(g.IntN(200)+g.style.least) / oneOf(g, []float64{1, 2, 4, 10, 10, 100})
	case medium:
		if width := s.high - s.low; !math.IsInf(width, 0) && g.oneIn(2) {
			return s.low + g.Float64()*width
		}
		return sign * float64(g.IntN(1_000_000)) / oneOf(g, []float64{100, 1000, 1000, 7919, 1e6})
	case wide:
		reach := oneOf(g, []int{30, 70, 70, 1023})
		return sign * math.Ldexp(1+g.Float64(), g.IntN(2*reach)-reach)
	case constant:
		if len(g.dictionary.floats) > 0 {
			return g.beside(sign * oneOf(g, g.dictionary.floats))
		}
		return sign * g.Float64()
	case boundary:
		if g.oneIn(3) {
			return g.beside(oneOf(g, []float64{s.low, s.high}))
		}
		return g.beside(sign * oneOf(g, floatBoundaries))
	case nearBase:
		return g.close(g.style.floatBase)
	default:
		return sign * g.style.floatBase * float64(g.IntN(14))
	}
}

// beside returns f or a neighbouring float.
func (g *generator) beside(f float64) float64 {
	if g.oneIn(3) {
		return math.Nextafter(f, math.Inf(g.IntN(2)*2-1))
	}
	return f
}

// close returns a float that shares f's leading digits, so that their difference cancels.
func (g *generator) close(f float64) float64 {
	if g.oneIn(3) {
		return g.beside(f + g.nudge().Float())
	}
	return g.beside(f * (1 + g.nudge().Float()*math.Pow(10, -float64(1+g.IntN(15)))))
}

func (g *generator) relatedFloat(f float64) float64 {
	switch g.IntN(8) {
	case 0:
		return -f
	case 1:
		return f * oneOf(g, []float64{2, 0.5, 10, 0.1})
	case 2:
		return math.Trunc(f) + oneOf(g, []float64{0, 0.5, -0.5})
	case 3, 4, 5:
		return g.close(f)
	default:
		return f
	}
}

// foldFloat brings f inside the shape's bounds.
func (s *shape) foldFloat(f float64) float64 {
	switch width := s.high - s.low; {
	case math.IsNaN(f) && s.nan:
		return math.NaN() // one bit pattern on every machine
	case s.holdsFloat(f):
		return f
	case s.holdsFloat(-f):
		return -f
	case math.IsNaN(f):
		f = 0
	case math.IsInf(f, 0) || width == 0 || math.IsNaN(width):
	case math.Abs(s.low) < math.MaxFloat64:
		f = s.low + math.Mod(math.Abs(f), width)
	default:
		f = s.high - math.Abs(f)
	}
	return min(max(f, s.low), s.high)
}
