package ir_test

import (
	"strings"
	"testing"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

func TestPrintedForm(t *testing.T) {
	namesake, fallback := function(), valueOf(tuple{"a"})
	f := function()
	f.Params = []ir.Param{{Name: "x", Default: &fallback, KeywordOnly: true}}
	namesake.Body = body{give(&ir.Call{Function: f, Args: []ir.Expr{expr(dict{1, set{2.5}})}})}
	f.Body = body{
		&ir.While{Test: &ir.Call{Function: namesake}, Body: body{&ir.If{Test: read("x"), Then: body{&ir.Break{}}, Else: body{&ir.Continue{}}}}},
		&ir.Try{
			Body:     body{&ir.For{Name: "i", Over: read("x"), Body: body{&ir.Raise{Exception: ir.KeyError}}}},
			Handlers: []ir.Handler{{Classes: []string{"A", "B"}}},
		},
		give(&ir.Block{
			Body:   body{assign("y", named(ir.HasType, "int", read("x")))},
			Result: &ir.Cond{Test: read("y"), Then: expr(nil), Else: &ir.Call{Function: namesake}},
		}),
	}
	const want = `func f(keyword x = ("a",)) {
  while call f#2() {
    if x {
      break
    } else {
      continue
    }
  }
  try {
    for i in x {
      raise builtins.KeyError
    }
  } catch A, B {
  }
  return do {
    y = hastype[int](x)
    (y ? None : call f#2())
  }
}

func f#2() {
  return call f({1: set(float(2.5))})
}
`
	if err := ir.Validate(f); f.String() != want || err != nil {
		t.Errorf("got error %v and\n%s", err, f)
	}
}

func TestValidateNamesTheBrokenRule(t *testing.T) {
	withParams := func(params ...ir.Param) *ir.Function { return &ir.Function{Name: "g", Params: params} }
	call := func(f *ir.Function, args ...ir.Expr) *ir.Function {
		return function(give(&ir.Call{Function: f, Args: args}))
	}
	inBlock := func(stmt ir.Stmt) ir.Stmt { return assign("x", &ir.Block{Body: body{stmt}, Result: expr(0)}) }
	mutable := valueOf(tuple{list{}})
	for _, c := range []struct {
		want string
		f    *ir.Function
	}{
		{"add takes 2 operands, not 1", function(give(prim(ir.Neg, prim(ir.Add, 1))))},
		{"new takes 0 operands", function(give(ofClass(ir.New, &ir.Class{}, 1)))},
		{"opaque takes 1 operands", function(give(named(ir.Opaque, "sorted")))},
		{"is no operation", function(give(prim("print")))},
		{"is no builtin", function(give(named(ir.Opaque, "print")))},
		{"is no type", function(give(named(ir.HasType, "Point", 1)))},
		{"needs an enum", function(give(prim(ir.EnumName, 1)))},
		{"outside the language", function(give(list{value.OfBytes("b")}))},
		{"an expression is missing", function(&ir.Return{})},
		{"a statement is missing", function(nil)},
		{"has no class", function(&ir.Raise{})},
		{"no loop to leave", call(function(&ir.Continue{}))},
		{"no loop to leave", function(&ir.While{Test: expr(true), Body: body{inBlock(&ir.Break{})}})},
		{"a block returns", function(inBlock(&ir.While{Test: expr(true), Body: body{give(1)}}))},
		{"g takes 0 arguments, not 1", call(withParams(), expr(1))},
		{"changes a parameter in place", call(withParams(ir.Param{Name: "x", InPlace: true}), expr(1))},
		{"repeated", withParams(ir.Param{Name: "x"}, ir.Param{Name: "x"})},
		{"is mutable", withParams(ir.Param{Name: "x", Default: &mutable})},
	} {
		if err := ir.Validate(c.f); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", err, c.want)
		}
	}
}
