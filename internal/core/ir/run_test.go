package ir_test

import (
	"strings"
	"testing"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

type (
	list  []any
	tuple []any
	set   []any
	dict  []any
	body  = []ir.Stmt
)

var huge = value.Power(10, 30)

func valueOf(x any) value.Value {
	container := func(kind value.Kind, parts []any) value.Value {
		v := value.Of(kind)
		for _, part := range parts {
			v.Items = append(v.Items, valueOf(part))
		}
		return v
	}
	switch x := x.(type) {
	case value.Value:
		return x
	case bool:
		return value.OfBool(x)
	case int:
		return value.OfInt(x)
	case value.Integer:
		return value.OfInteger(x)
	case float64:
		return value.OfFloat(x)
	case string:
		return value.OfStr(x)
	case list:
		return container(value.List, x)
	case tuple:
		return container(value.Tuple, x)
	case set:
		return container(value.Set, x)
	case dict:
		return container(value.Dict, x)
	}
	return value.Value{}
}

func expr(x any) ir.Expr {
	if e, ok := x.(ir.Expr); ok {
		return e
	}
	return &ir.Const{Value: valueOf(x)}
}

func prim(op ir.Op, args ...any) *ir.Prim {
	p := &ir.Prim{Op: op}
	for _, arg := range args {
		p.Args = append(p.Args, expr(arg))
	}
	return p
}

func named(op ir.Op, name string, args ...any) *ir.Prim {
	p := prim(op, args...)
	p.Name = name
	return p
}

func ofClass(op ir.Op, class *ir.Class, args ...any) *ir.Prim {
	p := prim(op, args...)
	p.Class = class
	return p
}

func read(name string) ir.Expr          { return &ir.Var{Name: name} }
func assign(name string, x any) ir.Stmt { return &ir.Assign{Name: name, Value: expr(x)} }
func give(x any) ir.Stmt                { return &ir.Return{Value: expr(x)} }

func function(stmts ...ir.Stmt) *ir.Function { return &ir.Function{Name: "f", Body: stmts} }

func expectOutcome(t *testing.T, f *ir.Function, want string, args ...value.Value) ir.Result {
	t.Helper()
	if err := ir.Validate(f); err != nil {
		t.Fatal(err)
	}
	result := ir.Run(f, args, 100_000)
	got := result.Ending.String()
	switch result.Ending {
	case ir.Returned:
		got = ir.ValueText(result.Value)
	case ir.Raised:
		got = strings.TrimPrefix(result.Exception[0], "builtins.")
	}
	if got != want {
		t.Errorf("got %.200s, want %s, from\n%.500s", got, want, f)
	}
	return result
}

// The soak compares ordinary results with CPython's. These are the edges, and where the language stops.
func TestOperations(t *testing.T) {
	point := &ir.Class{Name: "Point", Fields: []string{"x", "y"}}
	colour := &ir.Class{Name: "Colour", Members: []string{"RED"}, Values: []value.Value{value.OfInt(0)}}
	red := value.Value{Kind: value.Enum, Text: "Colour", Items: []value.Value{value.OfStr("RED")}}
	for want, exprs := range map[string][]*ir.Prim{
		"-4":  {prim(ir.FloorDiv, 7, -2), prim(ir.FloorDiv, -7, 2), prim(ir.Shr, -7, 1), prim(ir.Invert, 3), prim(ir.And, -3, -2), prim(ir.ToInt, " -0_4\n")},
		"-1":  {prim(ir.Mod, 7, -2), prim(ir.Shr, -1, huge), prim(ir.Pow, -1, huge.Add(value.Small(1))), prim(ir.Find, list{1}, "1")},
		"0":   {prim(ir.Shl, 0, huge), prim(ir.FloorDiv, 0, -3), prim(ir.Pow, 0, huge), ofClass(ir.EnumValue, colour, red)},
		"1":   {prim(ir.Abs, true), prim(ir.Or, true, 0), prim(ir.Pow, 0, 0), prim(ir.Find, "éa", "a"), prim(ir.Len, prim(ir.ToSet, list{1, true}))},
		"2":   {prim(ir.Count, prim(ir.Chr, 0xD800), ""), prim(ir.Index, dict{1, 2}, true), named(ir.Field, "y", ofClass(ir.New, point, 1, 2))},
		"[]":  {prim(ir.Mul, list{}, 1<<62), prim(ir.Mul, -1, list{1}), prim(ir.Range, huge, 0, 1), prim(ir.Zip)},
		`"a"`: {prim(ir.Slice, "abc", nil, nil, huge), prim(ir.Slice, "abc", -3, huge.Neg(), -1), named(ir.Opaque, "str.strip", "\x1ca ")},
		"True": {
			prim(ir.Xor, true, false), prim(ir.Eq, list{1}, list{true}), prim(ir.Truth, red), prim(ir.Lt, tuple{nil, 1}, tuple{nil, 2}),
			prim(ir.Eq, prim(ir.Ord, prim(ir.Chr, 0xDFFF)), 0xDFFF), named(ir.HasType, "class:Colour", red), prim(ir.Eq, set{1, 2}, set{2, 1}),
		},
		"False":             {prim(ir.Is, true, 1), prim(ir.Eq, list{}, tuple{}), named(ir.HasType, "int", true), prim(ir.In, 2, dict{1, 2})},
		`[1, "a", "b"]`:     {prim(ir.Extend, list{1}, "ab"), named(ir.Opaque, "sorted_by", list{"a", "b", 1}, list{0, 0, 5}, true)},
		"ZeroDivisionError": {prim(ir.Div, 1, 0), prim(ir.Mod, 1, false)},
		"IndexError":        {prim(ir.Index, "", 0), prim(ir.Index, list{1}, huge), prim(ir.SetIndex, list{1}, -2, 0)},
		"KeyError":          {prim(ir.Index, dict{}, 0)},
		"OverflowError":     {prim(ir.Mul, "", huge.Neg())},
		"ValueError": {
			prim(ir.Shl, 0, -1), prim(ir.Slice, "", nil, nil, 0), prim(ir.Range, 0, 0, 0), prim(ir.Chr, 0x110000), prim(ir.ToInt, "1__0"),
			prim(ir.ToInt, "-+1"), prim(ir.ToInt, strings.Repeat("0", 4301)), prim(ir.ToStr, value.Power(10, 4300)),
		},
		"stuck": {
			prim(ir.Add, 1, "a"), prim(ir.Add, list{}, tuple{}), prim(ir.AddFresh, list{}, list{}), prim(ir.MulFresh, list{}, 1),
			prim(ir.AddInts, 1, 1.0), prim(ir.Pow, 2, -1), prim(ir.Is, 1, 1), prim(ir.Eq, list{1.0}, list{1.0}), prim(ir.In, 1.0, list{1.0}),
			prim(ir.In, list{}, set{}), prim(ir.In, 1, "1"), prim(ir.Lt, list{nil}, list{1}), prim(ir.ToStr, true), prim(ir.Chr, 1<<31),
			prim(ir.Ord, "ab"), prim(ir.Neg, read("unset")), named(ir.Field, "z", ofClass(ir.New, point, 1, 2)),
			named(ir.Opaque, "sorted", list{1, "a"}), named(ir.Opaque, "bin", true), prim(ir.Len, 1),
		},
		"undefined": {
			prim(ir.Div, 1, 1), prim(ir.Add, 1, 1.0), prim(ir.Eq, 1.0, 1.0), prim(ir.Items, set{1, 2}), prim(ir.ToInt, "٣"),
			named(ir.Opaque, "str.lower", "É"), named(ir.Opaque, "math.sqrt", 4),
		},
		"out of steps": {
			prim(ir.Pow, 2, huge), prim(ir.Shl, 1, huge), prim(ir.Mul, "a", 1<<62), prim(ir.Range, 0, huge, 1),
			prim(ir.Join, prim(ir.Mul, "a", 50_000), prim(ir.Mul, list{""}, 50_000)),
		},
	} {
		for _, e := range exprs {
			expectOutcome(t, function(give(e)), want)
		}
	}
	echo := &ir.Function{Params: []ir.Param{{Name: "x"}}, Body: body{give(prim(ir.Len, read("x")))}}
	expectOutcome(t, echo, "stuck", value.OfBytes("foreign"))
}

func TestControlFlow(t *testing.T) {
	note := func(x any) ir.Stmt { return assign("log", prim(ir.Append, read("log"), x)) }
	f := function(
		&ir.For{Name: "i", Over: expr(list{0, 1, 2, 3, 4}), Body: body{&ir.Try{
			Body: body{
				&ir.If{Test: prim(ir.Eq, read("i"), 2), Then: body{&ir.Continue{}}},
				note(prim(ir.FloorDiv, 6, read("i"))),
			},
			Handlers: []ir.Handler{{Classes: ir.ValueError[:1]}, {Classes: []string{"builtins.ArithmeticError"}, Body: body{note("caught")}}},
			Else:     body{&ir.If{Test: prim(ir.Eq, read("i"), 3), Then: body{&ir.Break{}}, Else: body{note("else")}}},
		}}},
		note(read("i")),
		assign("other", nil),
		&ir.Try{Handlers: []ir.Handler{{Classes: ir.KeyError}}, Else: body{&ir.Raise{Exception: ir.KeyError}}},
	)
	f.Params = []ir.Param{{Name: "log", InPlace: true}, {Name: "other"}}
	result := expectOutcome(t, f, "KeyError", valueOf(list{}), valueOf(7))
	if got, want := ir.ValueText(value.Of(value.Tuple, result.Left...)), `(["caught", 6, "else", 2, 3], 7)`; got != want {
		t.Errorf("left %s, want %s", got, want)
	}
	expectOutcome(t, function(), "None")
	expectOutcome(t, function(&ir.Try{Body: body{give(read("unset"))}, Handlers: []ir.Handler{{Classes: ir.KeyError}}}), "stuck")
}

func TestRunsAreBounded(t *testing.T) {
	forever := func(start any, next ir.Expr) *ir.Function {
		return function(assign("x", start), &ir.While{Test: expr(true), Body: body{assign("x", next)}})
	}
	recursive := function()
	recursive.Body = body{give(&ir.Call{Function: recursive})}
	x := read("x")
	for _, f := range []*ir.Function{
		recursive, forever(0, x), forever(3, prim(ir.Mul, x, x)), forever("a", prim(ir.Add, x, x)), forever(nil, prim(ir.MakeList, x, x)),
	} {
		expectOutcome(t, f, "out of steps")
	}
}
