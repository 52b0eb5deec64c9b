package frontend

import (
	"go/ast"
	"go/constant"
	"go/types"
	"math/big"
	"unicode/utf8"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

// Go orders the calls of a statement, but not what may panic between them. So a call is emitted at once, and all else is left
// in the expression that is returned: a panic is then never taken to come before a call that might not end.

const maxInitialiserSteps = 200_000

func (f *function) expr(e ast.Expr) ir.Expr {
	if call, isCall := e.(*ast.CallExpr); isCall && f.builtin(call) == "" && !f.isConversion(call) {
		result := f.call(call)
		f.typeOf(e)
		return result
	}
	t := f.typeOf(e)
	if known := f.info.Types[e].Value; known != nil {
		return f.constant(known, t, e)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return f.expr(e.X)
	case *ast.Ident:
		return f.identifier(e, t)
	case *ast.UnaryExpr:
		return f.unary(e, t)
	case *ast.BinaryExpr:
		return f.binary(e, t)
	case *ast.CallExpr:
		if f.isConversion(e) {
			return f.conversion(e, t)
		}
		return f.builtinCall(e, t)
	case *ast.IndexExpr:
		return f.item(e)
	case *ast.SliceExpr:
		return f.reslice(e)
	case *ast.CompositeLit:
		return f.literal(e, t)
	case *ast.SelectorExpr:
		if selection := f.info.Selections[e]; selection != nil && selection.Kind() == types.FieldVal {
			return f.field(f.expr(e.X), e.Sel.Name)
		}
	}
	f.refuse(e, "the expression "+types.ExprString(e))
	return nil
}

// value is expr for what is assigned to a type, which nil needs. That is nil for the blank identifier.
func (f *function) value(e ast.Expr, wanted types.Type) ir.Expr {
	if wanted != nil && f.info.Types[e].IsNil() {
		return zero(wanted)
	}
	result := f.expr(e)
	f.admitAssigning(f.typeOf(e), wanted, e)
	return result
}

func (f *function) admitAssigning(given, wanted types.Type, at ast.Node) {
	if wanted != nil && isError(wanted) && !isError(given) {
		f.refuse(at, "an error of a type of its own")
	}
}

// values translates one expression for each type, or one call that gives them all.
func (f *function) values(all []ast.Expr, wanted []types.Type) []ir.Expr {
	if len(all) == len(wanted) {
		values := make([]ir.Expr, len(all))
		for i, e := range all {
			values[i] = f.value(e, wanted[i])
		}
		return values
	}
	call, isCall := ast.Unparen(all[0]).(*ast.CallExpr)
	results, isSeveral := f.info.TypeOf(all[0]).(*types.Tuple)
	if !isCall || !isSeveral || results.Len() != len(wanted) {
		f.refuse(all[0], "a map, a channel or a type assertion")
	}
	for i, t := range wanted {
		f.admitAssigning(f.resolve(results.At(i).Type()), t, call)
	}
	return f.unpack(f.call(call), len(wanted))
}

func (f *function) constant(known constant.Value, t types.Type, at ast.Node) ir.Expr {
	switch whole := constant.ToInt(known); {
	case isBasic(t, types.IsInteger) && whole.Kind() == constant.Int:
		n, _ := new(big.Int).SetString(whole.ExactString(), 10)
		return integer(value.Large(n))
	case isBasic(t, types.IsBoolean) && known.Kind() == constant.Bool:
		return truth(constant.BoolVal(known))
	case isBasic(t, types.IsString) && known.Kind() == constant.String && utf8.ValidString(constant.StringVal(known)):
		return &ir.Const{Value: value.OfStr(constant.StringVal(known))}
	}
	f.refuse(at, "this constant")
	return nil
}

func (f *function) identifier(name *ast.Ident, t types.Type) ir.Expr {
	v := f.variable(name)
	if v == nil {
		f.refuse(name, "this use of "+name.Name)
	} else if !isGlobal(v) {
		return f.read(f.name(v))
	}
	f.spend(name)
	initialiser := f.initialiser(v, name)
	if initialiser == nil {
		return zero(t)
	}
	body := f.collect(func() { f.emit(&ir.Return{Value: f.value(initialiser, t)}) })
	result := ir.Run(&ir.Function{Body: body}, nil, maxInitialiserSteps)
	if result.Ending != ir.Returned {
		f.refuse(initialiser, "this initialiser")
	}
	return &ir.Const{Value: result.Value}
}

func (f *function) item(e *ast.IndexExpr) ir.Expr {
	if isBasic(f.typeOf(e.X), types.IsString) {
		f.refuse(e, "a position in a string")
	}
	whole, index := f.expr(e.X), f.expr(e.Index)
	return f.deferred(func() ir.Expr {
		whole, index = f.share(whole), f.share(index)
		f.panicIf(f.outside(index, f.prim(ir.Len, whole)))
		return f.prim(ir.Index, whole, index)
	})
}

func (f *function) reslice(e *ast.SliceExpr) ir.Expr {
	if !isSlice(f.typeOf(e.X)) {
		f.refuse(e, "a slice of a string or an array")
	}
	whole, bounds := f.expr(e.X), f.bounds(e)
	return f.deferred(func() ir.Expr {
		whole = f.share(whole)
		low, high := f.checkBounds(whole, bounds, e)
		return f.prim(ir.Slice, whole, low, high, none)
	})
}

func (f *function) bounds(e *ast.SliceExpr) (bounds [2]ir.Expr) {
	if e.Slice3 {
		f.refuse(e, "a slice with a capacity")
	}
	for i, bound := range []ast.Expr{e.Low, e.High} {
		if bound != nil {
			bounds[i] = f.expr(bound)
		}
	}
	return bounds
}

func (f *function) checkBounds(whole ir.Expr, bounds [2]ir.Expr, at ast.Node) (low, high ir.Expr) {
	length := f.prim(ir.Len, whole)
	low, high = number(0), length
	if bounds[0] != nil {
		low = f.share(bounds[0])
	}
	if bounds[1] != nil {
		high = f.share(bounds[1])
	}
	f.panicIf(f.outside(low, f.prim(ir.Add, high, number(1))))
	if bounds[1] != nil {
		f.haltIf(f.outside(high, f.prim(ir.Add, length, number(1))), at, "a slice that may reach past the length, into the capacity")
	}
	return low, high
}

func (f *function) literal(e *ast.CompositeLit, t types.Type) ir.Expr {
	if structure, isStruct := t.Underlying().(*types.Struct); isStruct {
		record := zero(t).(*ir.Prim)
		for at, element := range e.Elts {
			if pair, isKeyed := element.(*ast.KeyValueExpr); isKeyed {
				for at, element = 0, pair.Value; structure.Field(at).Name() != pair.Key.(*ast.Ident).Name; {
					at++
				}
			}
			record.Args[at] = f.value(element, structure.Field(at).Type())
		}
		return record
	}
	made, itemType := &ir.Prim{Op: ir.MakeList, At: f.at}, t.Underlying().(interface{ Elem() types.Type }).Elem()
	if isArray(t) {
		made = zero(t).(*ir.Prim)
	}
	at := int64(0)
	for _, element := range e.Elts {
		if pair, isKeyed := element.(*ast.KeyValueExpr); isKeyed {
			at, _ = constant.Int64Val(constant.ToInt(f.info.Types[pair.Key].Value))
			element = pair.Value
		}
		if at >= maxArrayLength {
			f.refuse(e, "a long literal")
		}
		for int64(len(made.Args)) <= at {
			made.Args = append(made.Args, zero(itemType))
		}
		made.Args[at] = f.value(element, itemType)
		at++
	}
	f.bytes += len(made.Args) * int(sizes.Sizeof(itemType))
	return made
}
