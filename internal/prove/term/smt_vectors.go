package term

import (
	"fmt"
	"strings"

	"proofmark/internal/core/value"
)

// This file is trusted: it writes integers as vectors of bits. A term that has a Range gets enough bits to hold all
// of it, so nothing overflows; and under a Wrap only the low bits are worked out.

// Survey says which way of writing some terms suits them.
type Survey struct {
	Wraps, Bitwise bool // they hold such operations
	Bounded        bool // every integer in them has a Range

	roots []*Term
}

// NewSurvey looks through some terms.
func NewSurvey(roots []*Term) Survey {
	survey := Survey{Bounded: true, roots: roots}
	Walk(roots, func(t *Term) bool {
		survey.Wraps, survey.Bitwise = survey.Wraps || t.Op == OpWrap, survey.Bitwise || t.isBitwise()
		survey.Bounded = survey.Bounded && (t.IsBool || t.Op != OpApply || t.Func.Range.IsBounded())
		return true
	})
	return survey
}

// vectors is what a Script knows of the terms that it writes as bits.
type vectors struct {
	*Script
	funcs  map[*Func]bool // those that give vectors
	suited map[*Term]bool
	named  map[sized]string
}

type sized struct {
	*Term
	bits int
}

// NewVectorScript returns an empty Script in which bitwise operations are exact. Unless all the surveyed terms
// are bounded, it uses vectors only for those operations and what they read.
func NewVectorScript(survey Survey) *Script {
	s := NewScript()
	s.vectors = &vectors{Script: s, funcs: map[*Func]bool{}, suited: map[*Term]bool{}, named: map[sized]string{}}
	var read []*Term
	Walk(survey.roots, func(t *Term) bool {
		if t.isBitwise() || survey.Bounded {
			read = append(read, t)
		}
		return true
	})
	Walk(read, func(t *Term) bool {
		if t.Op == OpApply && t.Func.Range.IsBounded() {
			s.vectors.funcs[t.Func] = true
		}
		return t.Op != OpApply
	})
	return s
}

// suit reports whether an integer is better written as a vector.
func (v *vectors) suit(t *Term) bool {
	return v != nil && !t.IsBool && t.Range().IsBounded() && v.reach(t)
}

func (v *vectors) reach(t *Term) bool {
	found, known := v.suited[t]
	if !known {
		found = t.isBitwise() || v.funcs[t.Func]
		for _, arg := range t.Args {
			found = found || t.Op != OpApply && v.reach(arg)
		}
		v.suited[t] = found
	}
	return found
}

func vectorOf(n value.Integer, bits int) string {
	return fmt.Sprintf("(_ bv%s %d)", Width{Bits: bits}.Wrap(n), bits)
}

func extract(vector string, high, low int) string {
	return fmt.Sprintf("((_ extract %d %d) %s)", high, low, vector)
}

// integerOf turns a vector that holds a Range into its number.
func integerOf(vector string, r Range) string {
	if r.IsNatural() {
		return "(bv2nat " + vector + ")"
	}
	half := value.Power(2, r.bits()-1)
	return fmt.Sprintf("(- (bv2nat (bvxor %s %s)) %s)", vector, vectorOf(half, r.bits()), half)
}

// compare writes t <= 0 or t = 0, with what is subtracted moved to the other side.
func (v *vectors) compare(op Op, t *Term) string {
	constant, coefficients, atoms := t.Parts()
	left, right := &Term{Op: OpSum}, &Term{Op: OpSum, N: constant.Neg()}
	for i, atom := range atoms {
		side := left
		if coefficients[i].Sign() < 0 {
			side = right
		}
		side.Args, side.Coefficients = append(side.Args, atom), append(side.Coefficients, coefficients[i].Abs())
	}
	both := left.findRange().Hull(right.findRange())
	head := "bvsle"
	if op == OpIsZero {
		head = "="
	} else if both.IsNatural() {
		head = "bvule"
	}
	return "(" + head + " " + v.sum(left, both.bits()) + " " + v.sum(right, both.bits()) + ")"
}

// low returns the low bits of any integer term.
func (v *vectors) low(t *Term, bits int) string {
	if t.Op == OpConst {
		return vectorOf(t.N, bits)
	}
	key := sized{t, bits}
	if v.named[key] == "" {
		v.named[key] = v.let(fmt.Sprint("v", t.ID, "_", bits), v.write(t, bits))
	}
	return v.named[key]
}

func (v *vectors) write(t *Term, bits int) string {
	switch r := t.Range(); {
	case r.IsBounded() && bits > r.bits() && r.IsNatural():
		return fmt.Sprintf("((_ zero_extend %d) %s)", bits-r.bits(), v.low(t, r.bits()))
	case r.IsBounded() && bits > r.bits():
		return fmt.Sprintf("((_ sign_extend %d) %s)", bits-r.bits(), v.low(t, r.bits()))
	case v.funcs[t.Func]:
		return extract(v.application(t), bits-1, 0)
	case t.Op == OpSum:
		return v.sum(t, bits)
	case t.Op == OpProduct, t.isBitwise():
		head := map[Op]string{OpProduct: "bvmul", OpBitAnd: "bvand", OpBitOr: "bvor", OpBitXor: "bvxor"}[t.Op]
		return "(" + head + " " + strings.Join(Map(t.Args, func(arg *Term) string { return v.low(arg, bits) }), " ") + ")"
	case t.Op == OpIf:
		return "(ite " + v.bind(t.Args[0]) + " " + v.low(t.Args[1], bits) + " " + v.low(t.Args[2], bits) + ")"
	case t.Op == OpWrap && bits <= t.Width().Bits:
		return v.low(t.Args[0], bits)
	case t.Op == OpDiv, t.Op == OpMod:
		if written := v.divide(t, bits); written != "" {
			return written
		}
	}
	return fmt.Sprintf("((_ int2bv %d) %s)", bits, v.plain(t))
}

func (v *vectors) sum(t *Term, bits int) string {
	minusOne := one.Neg()
	if len(t.Args) == 1 && t.Coefficients[0].Cmp(minusOne) == 0 && (Width{Bits: bits, Signed: true}).Wrap(t.N).Cmp(minusOne) == 0 {
		return "(bvnot " + v.low(t.Args[0], bits) + ")"
	}
	total := vectorOf(t.N, bits)
	for i, arg := range t.Args {
		head, part := "bvadd", v.low(arg, bits)
		if t.Coefficients[i].Sign() < 0 {
			head = "bvsub"
		}
		if size := t.Coefficients[i].Abs(); size.Cmp(value.Power(2, size.BitLen()-1)) != 0 {
			part = "(bvmul " + vectorOf(size, bits) + " " + part + ")"
		} else if size.BitLen() > bits {
			continue
		} else if size.BitLen() > 1 {
			part = "(bvshl " + part + " " + vectorOf(value.Small(size.BitLen()-1), bits) + ")"
		}
		total = "(" + head + " " + total + " " + part + ")"
	}
	return total
}

// divide returns "" if the operands have no bounds.
func (v *vectors) divide(t *Term, bits int) string {
	dividend, divisor := t.Args[0], t.Args[1]
	if places, isShift := divisor.Exponent(); isShift && t.Op == OpDiv {
		return extract(v.low(dividend, bits+places), bits+places-1, places)
	} else if isShift && bits <= places {
		return v.low(dividend, bits)
	}
	both := dividend.Range().Hull(divisor.Range())
	if !both.IsBounded() {
		return ""
	}
	size := max(both.bits(), bits)
	if !both.IsNatural() {
		size++ // for the magnitude of the least number
	}
	x, y, zero := v.low(dividend, size), v.low(divisor, size), vectorOf(value.Integer{}, size)
	result := fmt.Sprintf("(bvsmod %[1]s (ite (bvslt %[2]s %[3]s) (bvneg %[2]s) %[2]s))", x, y, zero)
	switch {
	case both.IsNatural() && t.Op == OpDiv:
		result = "(bvudiv " + x + " " + y + ")"
	case both.IsNatural():
		result = "(bvurem " + x + " " + y + ")"
	case t.Op == OpDiv:
		result = "(bvsdiv (bvsub " + x + " " + result + ") " + y + ")"
	}
	return extract("(ite (= "+y+" "+zero+") "+zero+" "+result+")", bits-1, 0)
}
