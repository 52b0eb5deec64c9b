package ir

import (
	"strconv"
	"strings"

	"proofmark/internal/core/value"
)

// Width is a type of integer in two's complement.
type Width struct {
	Bits   int
	Signed bool
}

// String is the Name of a Wrap: "int32", "uint8".
func (w Width) String() string {
	if w.Signed {
		return "int" + strconv.Itoa(w.Bits)
	}
	return "uint" + strconv.Itoa(w.Bits)
}

// WidthNamed is the inverse of String.
func WidthNamed(name string) (Width, bool) {
	bits, _ := strconv.Atoi(strings.TrimLeft(name, "uint"))
	w := Width{bits, !strings.HasPrefix(name, "u")}
	return w, 0 < bits && bits <= 64 && w.String() == name
}

// Min is the least value of the type.
func (w Width) Min() value.Integer {
	if w.Signed {
		return value.Power(2, w.Bits-1).Neg()
	}
	return value.Integer{}
}

// Max is the greatest value of the type.
func (w Width) Max() value.Integer { return w.Min().Add(value.Power(2, w.Bits)).Sub(one) }

// Wrap returns the value of the type that has the same low bits as n.
func (w Width) Wrap(n value.Integer) value.Integer {
	return n.Sub(w.Min()).Mod(value.Power(2, w.Bits)).Add(w.Min())
}

func truncated(op Op, a, b value.Integer) value.Integer {
	require(b.Sign() != 0)
	if op == Quo {
		return a.Quo(b)
	}
	return a.Sub(a.Quo(b).Mul(b))
}
