package term

import (
	"fmt"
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
	head, args := operators[t.Op], Map(t.Args, s.bind)
	switch t.Op {
	case OpApply:
		head = s.Declare(t.Func, Map(t.Args, func(arg *Term) bool { return arg.IsBool }))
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
	name := head
	if len(args) > 0 {
		name = fmt.Sprint("t", t.ID)
		fmt.Fprintf(&s.lets, "(let ((%s (%s %s)))\n", name, head, strings.Join(args, " "))
		s.depth++
	}
	if s.names[t] = name; t.Op == OpApply && t.Func.Natural {
		fmt.Fprintf(&s.facts, " (<= 0 %s)", name)
	}
	return name
}

// Declare declares a function, if it is not there yet, and returns its name. None of the user's text is in it.
func (s *Script) Declare(f *Func, boolArgs []bool) string {
	name := fmt.Sprint("f", f.ID)
	if !s.declared[f] {
		s.declared[f] = true
		fmt.Fprintf(&s.declarations, "(declare-fun %s (%s) %s)\n", name, strings.Join(Map(boolArgs, sort), " "), sort(f.IsBool))
	}
	return name
}
