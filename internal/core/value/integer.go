package value

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"strconv"
)

// Integer is an immutable integer of any size that allocates only past 64 bits.
type Integer struct {
	small int64
	big   *big.Int // nil whenever the number fits in small
}

// Small makes an Integer from a machine integer.
func Small[T int | int32 | int64](n T) Integer { return Integer{small: int64(n)} }

// Large makes an Integer that owns n.
func Large(n *big.Int) Integer {
	if n.IsInt64() {
		return Integer{small: n.Int64()}
	}
	return Integer{big: n}
}

// Power returns base raised to exponent.
func Power(base, exponent int) Integer {
	return Large(new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(exponent)), nil))
}

// Int64 returns the number and whether it fits.
func (n Integer) Int64() (int64, bool) { return n.small, n.big == nil }

// Int returns a number that is known to be small.
func (n Integer) Int() int { return int(n.small) }

// Big returns the number as a big.Int, which the caller must not change.
func (n Integer) Big() *big.Int {
	if n.big != nil {
		return n.big
	}
	return big.NewInt(n.small)
}

// Float returns the nearest float, which is infinite for a huge number.
func (n Integer) Float() float64 {
	if n.big == nil {
		return float64(n.small)
	}
	f, _ := n.big.Float64()
	return f
}

// Sign returns -1, 0 or 1.
func (n Integer) Sign() int {
	if n.big != nil {
		return n.big.Sign()
	}
	return cmp.Compare(n.small, 0)
}

// BitLen returns the number of bits in the magnitude.
func (n Integer) BitLen() int {
	if n.big != nil {
		return n.big.BitLen()
	}
	return bits.Len64(uint64(max(n.small, -n.small)))
}

// Cmp orders two numbers.
func (n Integer) Cmp(m Integer) int {
	switch {
	case n.big == nil && m.big == nil:
		return cmp.Compare(n.small, m.small)
	case m.big == nil:
		return n.big.Sign()
	case n.big == nil:
		return -m.big.Sign()
	default:
		return n.big.Cmp(m.big)
	}
}

// Add returns n + m.
func (n Integer) Add(m Integer) Integer {
	if sum := n.small + m.small; n.big == nil && m.big == nil && (sum > n.small) == (m.small > 0) {
		return Integer{small: sum}
	}
	return Large(new(big.Int).Add(n.Big(), m.Big()))
}

// Sub returns n - m.
func (n Integer) Sub(m Integer) Integer { return n.Add(m.Neg()) }

// Neg returns -n.
func (n Integer) Neg() Integer {
	if n.big == nil && n.small != math.MinInt64 {
		return Integer{small: -n.small}
	}
	return Large(new(big.Int).Neg(n.Big()))
}

// Abs returns the magnitude.
func (n Integer) Abs() Integer {
	if n.Sign() < 0 {
		return n.Neg()
	}
	return n
}

// Mul returns n * m.
func (n Integer) Mul(m Integer) Integer {
	if n.big == nil && m.big == nil && n.BitLen()+m.BitLen() < 63 {
		return Integer{small: n.small * m.small}
	}
	return Large(new(big.Int).Mul(n.Big(), m.Big()))
}

// Quo returns n / m, rounded towards zero. m must not be zero.
func (n Integer) Quo(m Integer) Integer {
	if n.big == nil && m.big == nil && n.small != math.MinInt64 {
		return Integer{small: n.small / m.small}
	}
	return Large(new(big.Int).Quo(n.Big(), m.Big()))
}

// Mod returns the remainder of n / m that is not negative. m must not be zero.
func (n Integer) Mod(m Integer) Integer {
	if n.big == nil && m.big == nil && m.small > 0 {
		rest := n.small % m.small
		if rest < 0 {
			rest += m.small
		}
		return Integer{small: rest}
	}
	return Large(new(big.Int).Mod(n.Big(), m.Big()))
}

// String returns the decimal digits.
func (n Integer) String() string {
	if n.big != nil {
		return n.big.String()
	}
	return strconv.FormatInt(n.small, 10)
}
