package term

import (
	"fmt"
	"strconv"
	"strings"

	"proofmark/internal/core/value"
)

// Script writes terms as SMT-LIB. This file is trusted: each Op maps to the SMT-LIB operator of its
// name, and every function is uninterpreted, with no fact but that a Natural one is not negative.
//
// All facts go in one assertion, under a let for each shared term. Z3 walks the whole body of a
// define-fun wherever it is used, which takes quadratic time.
type Script struct {
	declarations, lets, facts strings.Builder
	depth                     int // of the lets
	watched                   map[*Term]bool
	names                     map[*Term]string
	declared                  map[*Func]bool
	vectors                   *vectors // nil if every integer is written as one
	hasIntegers, hasBitAnd    bool
}

// NewScript returns an empty Script.
func NewScript() *Script {
	return &Script{watched: map[*Term]bool{}, names: map[*Term]string{}, declared: map[*Func]bool{}}
}

func (s *Script) String() string {
	return s.declarations.String() + "(assert\n" + s.lets.String() + "(and true" + s.facts.String() + ")" + strings.Repeat(")", s.depth) + ")\n"
}

// Assert adds a boolean term as a fact.
func (s *Script) Assert(t *Term) {
	name := s.bind(t)
	s.facts.WriteString(" " + name)
}

// Name returns a constant that equals a term. To read it in a model, name the term before the check too.
func (s *Script) Name(t *Term) string {
	name := fmt.Sprint("w", t.ID)
	if !s.watched[t] {
		s.watched[t] = true
		bound := s.bind(t)
		fmt.Fprintf(&s.declarations, "(declare-const %s %s)\n", name, sort(t.IsBool))
		fmt.Fprintf(&s.facts, " (= %s %s)", name, bound)
	}
	return name
}

func sort(isBool bool) string {
	if isBool {
		return "Bool"
	}
	return "Int"
}

func numeral(n value.Integer) string {
	if n.Sign() < 0 {
		return "(- " + n.Neg().String() + ")"
	}
	return n.String()
}

var operators = map[Op]string{OpProduct: "*", OpDiv: "div", OpMod: "mod", OpIf: "ite", OpAtMostZero: "<=", OpIsZero: "=", OpNot: "not", OpAnd: "and"}

// bind defines a term in the script, if it is not there yet, and returns how to refer to it.
func (s *Script) bind(t *Term) string {
	switch {
	case t.Op == OpConst && t.IsBool:
		return fmt.Sprint(t.N.Sign() != 0)
	case t.Op == OpConst:
		return numeral(t.N)
	case s.names[t] != "":
		return s.names[t]
	}
	switch {
	case s.vectors.suit(t):
		s.hasIntegers = true
		s.names[t] = s.let(fmt.Sprint("t", t.ID), integerOf(s.vectors.low(t, t.Range().bits()), t.Range()))
	case (t.Op == OpAtMostZero || t.Op == OpIsZero) && s.vectors.suit(t.Args[0]):
		s.names[t] = s.let(fmt.Sprint("t", t.ID), s.vectors.compare(t.Op, t.Args[0]))
	case t.Op == OpApply && len(t.Args) == 0:
		s.names[t] = s.plain(t)
	default:
		s.names[t] = s.let(fmt.Sprint("t", t.ID), s.plain(t))
	}
	if t.Op == OpApply && t.Func.Natural {
		fmt.Fprintf(&s.facts, " (<= 0 %s)", s.names[t])
	}
	return s.names[t]
}

func (s *Script) let(name, expression string) string {
	fmt.Fprintf(&s.lets, "(let ((%s %s))\n", name, expression)
	if s.depth++; s.lets.Len() > maxScriptBytes {
		panic(ErrTooLarge)
	}
	return name
}

// plain writes a term's own operation on integers and booleans.
func (s *Script) plain(t *Term) string {
	s.hasIntegers = s.hasIntegers || !t.IsBool
	switch {
	case t.Op == OpApply:
		return s.application(t)
	case t.Op == OpWrap:
		return s.wrapInteger(t)
	case t.isBitwise():
		return s.bitwiseInteger(t)
	}
	head, args := operators[t.Op], Map(t.Args, s.bind)
	switch t.Op {
	case OpSum:
		for i, coefficient := range t.Coefficients {
			if coefficient.Cmp(one) != 0 {
				args[i] = "(* " + numeral(coefficient) + " " + args[i] + ")"
			}
		}
		head, args = "+", append(args, numeral(t.N))
	case OpAtMostZero, OpIsZero:
		args = append(args, "0")
	default:
	}
	return applied(head, args)
}

func applied(head string, args []string) string {
	if len(args) == 0 {
		return head
	}
	return "(" + head + " " + strings.Join(args, " ") + ")"
}

func (s *Script) application(t *Term) string {
	args := Map(t.Args, s.bind)
	s.hasIntegers = s.hasIntegers || len(args) > 0
	return applied(s.Declare(t.Func, Map(t.Args, func(arg *Term) bool { return arg.IsBool })), args)
}

// IsAllVectors reports whether the script holds nothing but booleans and vectors of bits.
func (s *Script) IsAllVectors() bool { return s.vectors != nil && !s.hasIntegers }

func (s *Script) givesVectors(f *Func) bool { return s.vectors != nil && s.vectors.funcs[f] }

// Declare declares a function, if it is not there yet, and returns its name. None of the user's text is in it.
func (s *Script) Declare(f *Func, boolArgs []bool) string {
	name := fmt.Sprint("f", f.ID)
	if !s.declared[f] {
		s.declared[f] = true
		result := sort(f.IsBool)
		if s.givesVectors(f) {
			result = fmt.Sprintf("(_ BitVec %d)", f.Range.bits())
		}
		fmt.Fprintf(&s.declarations, "(declare-fun %s (%s) %s)\n", name, strings.Join(Map(boolArgs, sort), " "), result)
	}
	return name
}

// Cell returns how to ask a model for the integer that a declared function gives for some indices.
func (s *Script) Cell(f *Func, indices []int) string {
	cell := applied(s.Declare(f, nil), Map(indices, strconv.Itoa))
	if s.givesVectors(f) {
		return integerOf(cell, f.Range)
	}
	return cell
}
