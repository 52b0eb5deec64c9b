package frontend

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

var (
	wrapping    = map[token.Token]ir.Op{token.ADD: ir.Add, token.SUB: ir.Sub, token.MUL: ir.Mul}
	bitwise     = map[token.Token]ir.Op{token.AND: ir.And, token.OR: ir.Or, token.XOR: ir.Xor}
	comparisons = map[token.Token]ir.Op{token.EQL: ir.Eq, token.NEQ: ir.Eq, token.LSS: ir.Lt, token.LEQ: ir.Le, token.GTR: ir.Gt, token.GEQ: ir.Ge}
)

func (f *function) unary(e *ast.UnaryExpr, t types.Type) ir.Expr {
	switch operand := f.expr(e.X); e.Op {
	case token.ADD:
		return operand
	case token.NOT:
		return f.prim(ir.Not, operand)
	case token.SUB:
		return f.wrap(widthOf(t), f.prim(ir.Neg, operand))
	case token.XOR:
		if width := widthOf(t); !width.Signed {
			return f.prim(ir.Sub, integer(width.Max()), operand)
		}
		return f.prim(ir.Invert, operand)
	default:
		f.refuse(e, "the operator "+e.Op.String())
		return nil
	}
}

func (f *function) binary(e *ast.BinaryExpr, t types.Type) ir.Expr {
	if op, isComparison := comparisons[e.Op]; isComparison && e.Op == token.NEQ {
		return f.prim(ir.Not, f.comparison(e, op))
	} else if isComparison {
		return f.comparison(e, op)
	}
	left := f.expr(e.X)
	if e.Op != token.LAND && e.Op != token.LOR {
		return f.operate(e.Op, t, left, f.expr(e.Y), e)
	}
	var right ir.Expr
	calls := f.collect(func() { right = f.expr(e.Y) })
	if len(calls) > 0 {
		right = &ir.Block{Body: calls, Result: right}
	}
	choice := &ir.Cond{Test: left, Then: right, Else: truth(false)}
	if e.Op == token.LOR {
		choice.Then, choice.Else = truth(true), right
	}
	if len(calls) > 0 {
		return f.keep(choice)
	}
	return choice
}

func (f *function) comparison(e *ast.BinaryExpr, op ir.Op) ir.Expr {
	switch {
	case f.info.Types[e.Y].IsNil():
		return f.isNil(e.X)
	case f.info.Types[e.X].IsNil():
		return f.isNil(e.Y)
	}
	// A string has no bytes just when it has no runes.
	if call, known := ast.Unparen(e.X), f.info.Types[e.Y].Value; f.builtin(call) == "len" && known != nil && constant.Sign(known) == 0 {
		if text := call.(*ast.CallExpr).Args[0]; isBasic(f.typeOf(text), types.IsString) {
			return f.prim(op, f.prim(ir.Len, f.expr(text)), number(0))
		}
	}
	if isError(f.typeOf(e.X)) || isError(f.typeOf(e.Y)) {
		f.refuse(e, "a comparison of errors")
	}
	return f.prim(op, f.expr(e.X), f.expr(e.Y))
}

func (f *function) isNil(e ast.Expr) ir.Expr {
	if isError(f.typeOf(e)) {
		return f.prim(ir.Not, f.expr(e))
	}
	v := f.variable(e)
	if v == nil || !f.isEntry || !isParameter(v) || slices.ContainsFunc(f.uses[v], f.isAssigned) {
		f.refuse(e, "a test for nil of a slice that is not an unchanged argument")
	}
	return f.read(f.nilFlag(v))
}

// operate emits nothing, so that it can stand anywhere.
func (f *function) operate(op token.Token, t types.Type, x, y ir.Expr, at ast.Node) ir.Expr {
	if op == token.ADD && isBasic(t, types.IsString) {
		return f.prim(ir.Add, x, y)
	} else if !isBasic(t, types.IsInteger) {
		f.refuse(at, "the operator "+op.String())
	}
	switch width := widthOf(t); {
	case wrapping[op] != "":
		return f.wrap(width, f.prim(wrapping[op], x, y))
	case bitwise[op] != "":
		return f.prim(bitwise[op], x, y)
	case op == token.AND_NOT:
		return f.prim(ir.And, x, f.prim(ir.Invert, y))
	case op == token.SHL || op == token.SHR:
		return f.deferred(func() ir.Expr { return f.shift(op, width, f.share(x), f.share(y)) })
	case op == token.QUO || op == token.REM:
		return f.deferred(func() ir.Expr { return f.divide(op, width, f.share(x), f.share(y)) })
	default:
		f.refuse(at, "the operator "+op.String())
		return nil
	}
}

func (f *function) divide(op token.Token, width ir.Width, x, y ir.Expr) ir.Expr {
	f.panicIf(f.prim(ir.Eq, y, number(0)))
	if op == token.REM {
		return f.prim(ir.Rem, x, y)
	} else if !width.Signed {
		return f.prim(ir.Quo, x, y)
	}
	// Only the least number overflows, and only when it is divided by -1.
	return &ir.Cond{Test: f.prim(ir.Eq, y, number(-1)), Then: f.wrap(width, f.prim(ir.Neg, x)), Else: f.prim(ir.Quo, x, y)}
}

func (f *function) shift(op token.Token, width ir.Width, x, count ir.Expr) ir.Expr {
	f.panicIf(f.prim(ir.Lt, count, number(0)))
	// Where the count is below the width the mask changes nothing, but shows the prover how small it is.
	isShort, masked := f.prim(ir.Lt, count, number(width.Bits)), f.prim(ir.And, count, number(width.Bits-1))
	if op == token.SHL {
		return &ir.Cond{Test: isShort, Then: f.wrap(width, f.prim(ir.Shl, x, masked)), Else: number(0)}
	}
	return &ir.Cond{Test: isShort, Then: f.prim(ir.Shr, x, masked), Else: f.prim(ir.FloorDiv, x, integer(value.Power(2, width.Bits)))}
}

// extreme is min with Le, and max with Ge.
func (f *function) extreme(op ir.Op, x, y ir.Expr) ir.Expr {
	return f.deferred(func() ir.Expr {
		x, y = f.share(x), f.share(y)
		return &ir.Cond{Test: f.prim(op, x, y), Then: x, Else: y}
	})
}

func (f *function) conversion(call *ast.CallExpr, to types.Type) ir.Expr {
	operand := call.Args[0]
	if f.info.Types[operand].IsNil() {
		return zero(to)
	}
	switch from := f.typeOf(operand); {
	case isBasic(from, types.IsInteger) && isBasic(to, types.IsInteger):
		return f.wrap(widthOf(to), f.expr(operand))
	case types.Identical(from, to), types.Identical(from.Underlying(), to.Underlying()) && (isSlice(to) || isArray(to) || isBasic(to, types.IsConstType)):
		return f.expr(operand)
	default:
		f.refuse(call, "a conversion to "+types.ExprString(call.Fun))
		return nil
	}
}
