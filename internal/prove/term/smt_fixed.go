package term

import (
	"fmt"

	"proofmark/internal/core/value"
)

// This file is trusted: it writes the operations on fixed widths in the arithmetic of integers.

func (s *Script) wrapInteger(t *Term) string {
	x, r, bounds := s.bind(t.Args[0]), t.Args[0].Range(), t.Range()
	low, high, period := numeral(bounds.Low), numeral(bounds.High), value.Power(2, t.Width().Bits)
	if r.Inside(Between(bounds.Low.Sub(period), bounds.High.Add(period))) {
		return fmt.Sprintf("(ite (< %[1]s %[2]s) (+ %[1]s %[4]s) (ite (> %[1]s %[3]s) (- %[1]s %[4]s) %[1]s))", x, low, high, period)
	}
	return fmt.Sprintf("(ite (<= %[2]s %[1]s %[3]s) %[1]s (+ %[2]s (mod (- %[1]s %[2]s) %[4]s)))", x, low, high, period)
}

// bitwiseInteger is not exact: it says only a few true things of the function bitand.
func (s *Script) bitwiseInteger(t *Term) string {
	if !s.hasBitAnd {
		s.hasBitAnd = true
		s.declarations.WriteString("(declare-fun bitand (Int Int) Int)\n")
	}
	x, y := s.bind(t.Args[0]), s.bind(t.Args[1])
	both := s.let(fmt.Sprint("a", t.ID), "(bitand "+x+" "+y+")")
	for _, pair := range [][2]string{{x, y}, {y, x}} {
		fmt.Fprintf(&s.facts, " (=> (<= 0 %[1]s) (<= 0 %[3]s %[1]s)) (=> (= %[1]s (- 1)) (= %[3]s %[2]s))", pair[0], pair[1], both)
	}
	fmt.Fprintf(&s.facts, " (= %[3]s (bitand %[2]s %[1]s)) (=> (= %[1]s %[2]s) (= %[3]s %[1]s))"+
		" (=> (and (< %[1]s 0) (< %[2]s 0)) (and (<= %[3]s %[1]s) (<= %[3]s %[2]s) (< (+ %[1]s %[2]s) %[3]s)))", x, y, both)
	var whole string
	switch t.Op {
	case OpBitOr:
		whole = fmt.Sprintf("(- (+ %s %s) %s)", x, y, both)
	case OpBitXor:
		whole = fmt.Sprintf("(- (+ %s %s) (* 2 %s))", x, y, both)
	default:
		whole = both
	}
	if r := t.Range(); r.IsBounded() {
		fmt.Fprintf(&s.facts, " (<= %s %s %s)", numeral(r.Low), whole, numeral(r.High))
	}
	return whole
}
