package ir

import (
	"math/big"
	"strings"

	"proofmark/internal/core/value"
)

// maxDigits is CPython's default limit on conversions between ints and decimal text.
const maxDigits = 4300

var one = value.Small(1)

func arithmetic(op Op, left, right value.Value) value.Value {
	require(isNumber(left) && isNumber(right))
	a, b := number(left), number(right)
	switch {
	case op == Add:
		return value.OfInteger(a.Add(b))
	case op == Sub:
		return value.OfInteger(a.Sub(b))
	case op == Mul:
		return value.OfInteger(a.Mul(b))
	case b.Sign() == 0:
		panic(raise(ZeroDivisionError))
	case op == FloorDiv:
		return value.OfInteger(floorDiv(a, b))
	case op == Mod:
		return value.OfInteger(a.Sub(floorDiv(a, b).Mul(b)))
	}
	panic(undefined) // a / b is a Float
}

func floorDiv(a, b value.Integer) value.Integer {
	truncated := a.Quo(b)
	if a.Sign() != b.Sign() && truncated.Mul(b).Cmp(a) != 0 {
		return truncated.Sub(one)
	}
	return truncated
}

func power(base, exponent value.Integer) value.Integer {
	require(exponent.Sign() >= 0)
	reserve(exponent.Mul(value.Small(base.BitLen() - 1)).Quo(value.Small(8)))
	return value.Large(new(big.Int).Exp(base.Big(), exponent.Big(), nil))
}

// bitwise leans on big.Int, which like Python acts as if on an endless two's complement.
func bitwise(op Op, a, b value.Value) value.Value {
	combine := map[Op]func(z, x, y *big.Int) *big.Int{And: (*big.Int).And, Or: (*big.Int).Or, Xor: (*big.Int).Xor}[op]
	result := value.Large(combine(new(big.Int), integer(a).Big(), integer(b).Big()))
	if a.Kind == value.Bool && b.Kind == value.Bool {
		return value.OfBool(result.Sign() != 0)
	}
	return value.OfInteger(result)
}

func shift(op Op, a, places value.Integer) value.Integer {
	switch {
	case places.Sign() < 0:
		panic(raise(ValueError))
	case a.Sign() == 0:
		return a
	case op == Shl:
		return a.Mul(power(value.Small(2), places))
	default:
		return floorDiv(a, value.Power(2, clamp(places, 0, a.BitLen())))
	}
}

func clamp(n value.Integer, low, high int) int {
	switch {
	case n.Cmp(value.Small(low)) < 0:
		return low
	case n.Cmp(value.Small(high)) > 0:
		return high
	default:
		return n.Int()
	}
}

func parseInteger(source string) value.Integer {
	signed := strings.Trim(ascii(source), " \t\n\v\f\r")
	unsigned, negative := strings.CutPrefix(signed, "-")
	if !negative {
		unsigned = strings.TrimPrefix(signed, "+")
	}
	for group := range strings.SplitSeq(unsigned, "_") {
		if !consistsOf(group, digits) {
			panic(raise(ValueError))
		}
	}
	if unsigned = strings.ReplaceAll(unsigned, "_", ""); len(unsigned) > maxDigits {
		panic(raise(ValueError))
	}
	n, _ := new(big.Int).SetString(unsigned, 10)
	if negative {
		n.Neg(n)
	}
	return value.Large(n)
}

func toStr(v value.Value) value.Value {
	if v.Kind == value.Str {
		return v
	}
	require(v.Kind == value.Int)
	if len(v.Int.Abs().String()) > maxDigits {
		panic(raise(ValueError))
	}
	return value.OfStr(v.Int.String())
}
