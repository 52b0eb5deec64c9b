package frontend

import (
	"slices"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

func none() ir.Expr { return &ir.Const{} }

func boolean(b bool) ir.Expr { return &ir.Const{Value: value.OfBool(b)} }

func integer(n int) ir.Expr { return &ir.Const{Value: value.OfInt(n)} }

func text(s string) ir.Expr { return &ir.Const{Value: value.OfStr(s)} }

func (n *node) prim(op ir.Op, args ...ir.Expr) ir.Expr {
	return &ir.Prim{Op: op, Args: args, At: n.at()}
}

func (n *node) named(op ir.Op, name string, args ...ir.Expr) ir.Expr {
	return &ir.Prim{Op: op, Name: name, Args: args, At: n.at()}
}

func (n *node) read(name string) ir.Expr { return &ir.Var{Name: name, At: n.at()} }

func (n *node) raise(exception ir.Exception) ir.Stmt {
	return &ir.Raise{Exception: exception, At: n.at()}
}

// stuck stands where Python does something that is not translated. A proof must show that it is not reached.
func (n *node) stuck() ir.Expr { return n.prim(ir.Len, none()) }

func (n *node) hasType(e ir.Expr, types ...string) ir.Expr {
	var tests []ir.Expr
	for _, name := range types {
		tests = append(tests, n.named(ir.HasType, name, e))
	}
	return either(tests...)
}

func (n *node) slice(e, start, stop ir.Expr) ir.Expr { return n.prim(ir.Slice, e, start, stop, none()) }

func (n *node) backwards(e ir.Expr) ir.Expr { return n.prim(ir.Slice, e, none(), none(), integer(-1)) }

func cond(test, then, otherwise ir.Expr) ir.Expr {
	return &ir.Cond{Test: test, Then: then, Else: otherwise}
}

// either is `or` on Bools.
func either(tests ...ir.Expr) ir.Expr {
	switch len(tests) {
	case 0:
		return boolean(false)
	case 1:
		return tests[0]
	default:
		return cond(tests[0], boolean(true), either(tests[1:]...))
	}
}

// both is `and` on Bools.
func both(tests ...ir.Expr) ir.Expr {
	switch len(tests) {
	case 0:
		return boolean(true)
	case 1:
		return tests[0]
	default:
		return cond(tests[0], both(tests[1:]...), boolean(false))
	}
}

func set(name string, e ir.Expr) ir.Stmt { return &ir.Assign{Name: name, Value: e} }

func when(test ir.Expr, then ...ir.Stmt) ir.Stmt { return &ir.If{Test: test, Then: then} }

// code is statements under construction.
type code []ir.Stmt

func (c *code) add(statements ...ir.Stmt) { *c = append(*c, statements...) }

func (c *code) giving(result ir.Expr) ir.Expr {
	if len(*c) == 0 {
		return result
	}
	return &ir.Block{Body: *c, Result: result}
}

func isConst(e ir.Expr) bool {
	_, is := e.(*ir.Const)
	return is
}

// isAtom reports an expression that cannot raise or assign, and costs nothing to repeat.
func isAtom(e ir.Expr) bool {
	_, is := e.(*ir.Var)
	return is || isConst(e)
}

func areAtoms(exprs []ir.Expr) bool {
	return !slices.ContainsFunc(exprs, func(e ir.Expr) bool { return !isAtom(e) })
}

func isOp(e ir.Expr, ops ...ir.Op) bool {
	prim, is := e.(*ir.Prim)
	return is && slices.Contains(ops, prim.Op)
}

// knownType is the type that e has if it has a value, or "".
func knownType(e ir.Expr) string {
	switch e := e.(type) {
	case *ir.Const:
		return map[value.Kind]string{
			value.None: "NoneType", value.Bool: "bool", value.Int: "int", value.Float: "float", value.Str: "str",
			value.List: "list", value.Tuple: "tuple", value.Dict: "dict",
		}[e.Value.Kind]
	case *ir.Block:
		return knownType(e.Result)
	case *ir.Cond:
		if then := knownType(e.Then); then == knownType(e.Else) {
			return then
		}
	}
	switch {
	case isOp(e, ir.Truth, ir.Not, ir.Eq, ir.Lt, ir.Le, ir.Gt, ir.Ge, ir.Is, ir.In, ir.StartsWith, ir.EndsWith, ir.HasType):
		return "bool"
	case isOp(e, ir.MakeList, ir.Items, ir.Range, ir.Zip):
		return "list"
	case isOp(e, ir.MakeTuple, ir.ToTuple):
		return "tuple"
	case isOp(e, ir.ToStr, ir.Join, ir.Chr):
		return "str"
	default:
		return ""
	}
}

// items is list(e).
func (n *node) items(e ir.Expr) ir.Expr {
	if knownType(e) == "list" {
		return e
	}
	return n.prim(ir.Items, e)
}

func (n *node) truth(e ir.Expr) ir.Expr {
	if knownType(e) == "bool" {
		return e
	}
	return n.prim(ir.Truth, e)
}
