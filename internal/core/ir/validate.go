package ir

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"proofmark/internal/core/value"
)

// Validate reports the first rule of form that f, or a function that it can reach, breaks. That is a
// fault in a front end, never in the user's code.
func Validate(f *Function) error {
	v := &validator{functions: []*Function{f}}
	for i := 0; i < len(v.functions) && v.err == nil; i++ {
		v.current = v.functions[i]
		v.params()
		v.body(v.current.Body, place{})
	}
	return v.err
}

type validator struct {
	functions []*Function
	current   *Function
	err       error
}

// place says which jumps a statement may make.
type place struct{ inLoop, inBlock bool }

func (v *validator) expect(holds bool, format string, args ...any) bool {
	if !holds && v.err == nil {
		v.err = fmt.Errorf("invalid IR in %s: %s", v.current.Name, fmt.Sprintf(format, args...))
	}
	return holds
}

func (v *validator) params() {
	seen := map[string]bool{}
	for _, param := range v.current.Params {
		v.expect(param.Name != "" && !seen[param.Name], "the parameter name %q is empty or repeated", param.Name)
		seen[param.Name] = true
		v.expect(!param.KeywordOnly || !param.PositionalOnly, "%s can be passed in no way", param.Name)
		if param.Default != nil {
			v.constant(*param.Default)
			v.expect(!isMutable(*param.Default), "the default of %s is mutable", param.Name)
		}
	}
}

// isMutable cannot tell whether a Record is frozen, and gives it the benefit of the doubt.
func isMutable(v value.Value) bool {
	if v.Kind == value.Record {
		return slices.ContainsFunc(v.At(0).Items, isMutable)
	}
	return v.Kind == value.List || v.Kind == value.Set || v.Kind == value.Dict || slices.ContainsFunc(v.Items, isMutable)
}

func (v *validator) constant(c value.Value) {
	v.expect(!c.Any(func(part *value.Value) bool { return !inLanguage(part) }), "a constant is outside the language")
}

func (v *validator) body(body []Stmt, at place) {
	for _, stmt := range body {
		v.stmt(stmt, at)
	}
}

func (v *validator) stmt(stmt Stmt, at place) {
	looping := place{inLoop: true, inBlock: at.inBlock}
	switch s := stmt.(type) {
	case *Assign:
		v.expect(s.Name != "", "an assignment has no variable")
		v.exprs(s.Value)
	case *If:
		v.exprs(s.Test)
		v.body(s.Then, at)
		v.body(s.Else, at)
	case *While:
		v.exprs(s.Test)
		v.body(s.Body, looping)
	case *For:
		v.expect(s.Name != "", "a loop has no variable")
		v.expect(!slices.ContainsFunc(v.current.Params, func(p Param) bool { return p.InPlace && p.Name == s.Name }),
			"a loop rebinds %s, which is changed in place", s.Name)
		v.exprs(s.Over)
		v.body(s.Body, looping)
	case *Break, *Continue:
		v.expect(at.inLoop, "a break or continue has no loop to leave")
	case *Return:
		v.expect(!at.inBlock, "a block returns")
		v.exprs(s.Value)
	case *Raise:
		v.expect(len(s.Exception) > 0, "an exception has no class")
	case *Halt:
		v.expect(s.Why.Construct != "", "a halt has no reason")
	case *Try:
		v.body(s.Body, at)
		for _, handler := range s.Handlers {
			v.body(handler.Body, at)
		}
		v.body(s.Else, at)
	default:
		v.expect(false, "a statement is missing")
	}
}

func (v *validator) exprs(exprs ...Expr) {
	for _, expr := range exprs {
		switch e := expr.(type) {
		case *Const:
			v.constant(e.Value)
		case *Var:
			v.expect(e.Name != "", "a variable has no name")
		case *Prim:
			v.prim(e)
			v.exprs(e.Args...)
		case *Call:
			v.call(e)
			v.exprs(e.Args...)
		case *Cond:
			v.exprs(e.Test, e.Then, e.Else)
		case *Block:
			v.body(e.Body, place{inBlock: true})
			v.exprs(e.Result)
		default:
			v.expect(false, "an expression is missing")
		}
	}
}

func (v *validator) call(c *Call) {
	f := c.Function
	if !v.expect(f != nil, "a call has no function") {
		return
	}
	v.expect(len(c.Args) == len(f.Params), "%s takes %d arguments, not %d", f.Name, len(f.Params), len(c.Args))
	v.expect(!slices.ContainsFunc(f.Params, func(p Param) bool { return p.InPlace }), "%s is called, but changes a parameter in place", f.Name)
	if !slices.Contains(v.functions, f) {
		v.functions = append(v.functions, f)
	}
}

func (v *validator) prim(p *Prim) {
	want := len(p.Args)
	switch p.Op {
	case MakeList, MakeTuple, Zip:
	case Neg, Abs, Invert, ToInt, Truth, Not, Items, ToTuple, ToSet, Len, Ord, Chr, ToStr:
		want = 1
	case Add, AddFresh, AddInts, Sub, Mul, MulFresh, Div, FloorDiv, Mod, Pow, And, Or, Xor, Shl, Shr, Quo, Rem, Below,
		Eq, Lt, Le, Gt, Ge, Is, In, StartsWith, EndsWith, Index, Count, Find, Join, Append, Extend:
		want = 2
	case Range, SetIndex:
		want = 3
	case Slice:
		want = 4
	case HasType:
		want = 1
		v.expect(strings.HasPrefix(p.Name, "class:") || slices.Contains(slices.Collect(maps.Values(typeNames)), p.Name), "%q is no type", p.Name)
	case Wrap:
		want = 1
		_, isWidth := WidthNamed(p.Name)
		v.expect(isWidth, "%q is no type of integer", p.Name)
	case Field:
		want = 1
		v.expect(p.Name != "", "a field has no name")
	case EnumValue, EnumName:
		want = 1
		v.expect(p.Class != nil && len(p.Class.Members) == len(p.Class.Values), "%s needs an enum with a value for each member", p.Op)
	case New:
		if v.expect(p.Class != nil && len(p.Class.Members) == 0, "new needs a record class") {
			want = len(p.Class.Fields)
		}
	case Opaque:
		builtin, known := Builtins[p.Name]
		want = len(builtin.Params)
		v.expect(known, "%q is no builtin", p.Name)
	default:
		v.expect(false, "%q is no operation", p.Op)
	}
	v.expect(len(p.Args) == want, "%s takes %d operands, not %d", p.Op, want, len(p.Args))
}
