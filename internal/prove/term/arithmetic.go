package term

import (
	"math/big"
	"slices"

	"proofmark/internal/core/value"
)

const (
	maxExpansion    = 48 // terms in a product of sums that is multiplied out
	maxConstantBits = 1 << 16
)

var one = value.Small(1)

// Parts returns a term as a constant plus multiples of terms that are no sums.
func (t *Term) Parts() (constant value.Integer, coefficients []value.Integer, atoms []*Term) {
	switch t.Op {
	case OpConst:
		return t.N, nil, nil
	case OpSum:
		return t.N, t.Coefficients, t.Args
	default:
		return value.Integer{}, []value.Integer{one}, []*Term{t}
	}
}

// Linear makes constant plus each term times its coefficient.
func (b *Builder) Linear(constant value.Integer, coefficients []value.Integer, terms []*Term) *Term {
	type part struct {
		coefficient value.Integer
		atom        *Term
	}
	var parts []part
	for i, t := range terms {
		n, inner, atoms := t.Parts()
		constant = constant.Add(n.Mul(coefficients[i]))
		for j, atom := range atoms {
			parts = append(parts, part{inner[j].Mul(coefficients[i]), atom})
		}
	}
	slices.SortStableFunc(parts, func(x, y part) int { return x.atom.ID - y.atom.ID })
	sum := Term{Op: OpSum, N: constant}
	for i := 0; i < len(parts); {
		atom, total := parts[i].atom, value.Integer{}
		for ; i < len(parts) && parts[i].atom == atom; i++ {
			total = total.Add(parts[i].coefficient)
		}
		if total.BitLen() > maxConstantBits {
			panic(ErrTooLarge)
		}
		if total.Sign() != 0 {
			sum.Args, sum.Coefficients = append(sum.Args, atom), append(sum.Coefficients, total)
		}
	}
	switch {
	case constant.BitLen() > maxConstantBits:
		panic(ErrTooLarge)
	case len(sum.Args) == 0:
		return b.Integer(constant)
	case len(sum.Args) == 1 && constant.Sign() == 0 && sum.Coefficients[0].Cmp(one) == 0:
		return sum.Args[0]
	default:
		return b.intern(sum)
	}
}

// Add makes x + y.
func (b *Builder) Add(x, y *Term) *Term {
	return b.Linear(value.Integer{}, []value.Integer{one, one}, []*Term{x, y})
}

// Sub makes x - y.
func (b *Builder) Sub(x, y *Term) *Term {
	return b.Linear(value.Integer{}, []value.Integer{one, one.Neg()}, []*Term{x, y})
}

// Plus makes x + n.
func (b *Builder) Plus(x *Term, n int) *Term {
	return b.Linear(value.Small(n), []value.Integer{one}, []*Term{x})
}

// Scale makes n * x.
func (b *Builder) Scale(n value.Integer, x *Term) *Term {
	return b.Linear(value.Integer{}, []value.Integer{n}, []*Term{x})
}

// Neg makes -x.
func (b *Builder) Neg(x *Term) *Term { return b.Scale(one.Neg(), x) }

// Mul makes x * y, multiplied out so that equal polynomials are equal terms.
func (b *Builder) Mul(x, y *Term) *Term {
	xn, xCoefficients, xAtoms := x.Parts()
	yn, yCoefficients, yAtoms := y.Parts()
	if len(xAtoms)*len(yAtoms) > maxExpansion {
		return b.product(x, y)
	}
	coefficients, terms := []value.Integer{xn, yn}, []*Term{y, x}
	for i, xAtom := range xAtoms {
		for j, yAtom := range yAtoms {
			coefficients, terms = append(coefficients, xCoefficients[i].Mul(yCoefficients[j])), append(terms, b.product(xAtom, yAtom))
		}
	}
	return b.Linear(xn.Mul(yn).Neg(), coefficients, terms)
}

func (b *Builder) product(x, y *Term) *Term {
	var factors []*Term
	for _, t := range []*Term{x, y} {
		if t.Op == OpProduct {
			factors = append(factors, t.Args...)
		} else {
			factors = append(factors, t)
		}
	}
	if len(factors) > maxExpansion {
		panic(ErrTooLarge)
	}
	slices.SortFunc(factors, func(p, q *Term) int { return p.ID - q.ID })
	return b.intern(Term{Op: OpProduct, Args: factors})
}

func euclid(x, y value.Integer) (quotient, remainder value.Integer) {
	remainder = x.Mod(y)
	return x.Sub(remainder).Quo(y), remainder
}

// Div makes SMT-LIB's quotient.
func (b *Builder) Div(x, y *Term) *Term {
	switch {
	case y == b.One:
		return x
	case x.Op == OpConst && y.Op == OpConst && y != b.Zero:
		quotient, _ := euclid(x.N, y.N)
		return b.Integer(quotient)
	default:
		return b.intern(Term{Op: OpDiv, Args: []*Term{x, y}})
	}
}

// Mod makes SMT-LIB's remainder.
func (b *Builder) Mod(x, y *Term) *Term {
	switch {
	case y == b.One:
		return b.Zero
	case x.Op == OpConst && y.Op == OpConst && y != b.Zero:
		return b.Integer(x.N.Mod(y.N))
	default:
		return b.intern(Term{Op: OpMod, Args: []*Term{x, y}})
	}
}

// Max makes the greater of two.
func (b *Builder) Max(x, y *Term) *Term {
	if b.Sub(x, y).natural {
		return x
	}
	return b.If(b.Le(x, y), y, x)
}

// Min makes the lesser of two.
func (b *Builder) Min(x, y *Term) *Term {
	if b.Sub(x, y).natural {
		return y
	}
	return b.If(b.Le(x, y), x, y)
}

// Abs makes the magnitude.
func (b *Builder) Abs(x *Term) *Term { return b.If(b.Le(b.Zero, x), x, b.Neg(x)) }

// Le makes x <= y.
func (b *Builder) Le(x, y *Term) *Term {
	difference := b.Sub(x, y)
	switch {
	case b.Neg(difference).natural:
		return b.True
	case b.Plus(difference, -1).natural:
		return b.False
	}
	// Of a comparison and its opposite only one is made, so that their conjunction is seen to be false.
	if _, coefficients, _ := difference.Parts(); coefficients[0].Sign() < 0 && y != b.Zero {
		return b.Not(b.intern(Term{Op: OpAtMostZero, IsBool: true, Args: []*Term{b.Sub(b.One, difference)}}))
	}
	return b.intern(Term{Op: OpAtMostZero, IsBool: true, Args: []*Term{difference}})
}

// Lt makes x < y.
func (b *Builder) Lt(x, y *Term) *Term { return b.Not(b.Le(y, x)) }

// Within makes low <= x < high.
func (b *Builder) Within(low, x, high *Term) *Term { return b.And(b.Le(low, x), b.Lt(x, high)) }

// Eq makes x == y, of two integers or two booleans.
func (b *Builder) Eq(x, y *Term) *Term {
	if x.IsBool {
		return b.If(x, y, b.Not(y))
	}
	difference := b.Sub(x, y)
	_, coefficients, _ := difference.Parts()
	switch {
	case difference.Op == OpConst:
		return b.Bool(difference == b.Zero)
	case coefficients[0].Sign() < 0:
		difference = b.Neg(difference)
	}
	if b.Plus(difference, -1).natural {
		return b.False
	}
	return b.intern(Term{Op: OpIsZero, IsBool: true, Args: []*Term{difference}})
}

// Number makes 1 of true and 0 of false, and leaves an integer as it is.
func (b *Builder) Number(t *Term) *Term {
	if t.IsBool {
		return b.If(t, b.One, b.Zero)
	}
	return t
}

// PowerOfTwo makes the constant 2**n.
func (b *Builder) PowerOfTwo(n int) *Term {
	return b.Integer(value.Large(new(big.Int).Lsh(big.NewInt(1), uint(n))))
}
