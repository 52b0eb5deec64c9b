package frontend

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"proofmark/internal/core/ir"
)

const (
	// maxMadeLength is the most items that make may be asked for, unless the size follows from slices that exist.
	maxMadeLength = 1 << 24
	// maxGrowth is how many times longer than those it may then be.
	maxGrowth = 16
	// maxStackSlice is the most that the compiler puts on the stack for one make.
	maxStackSlice = 64 << 10
)

// call emits a call, and returns its result.
func (f *function) call(call *ast.CallExpr) ir.Expr {
	callee, isFunction := f.callee(call).(*types.Func)
	if !isFunction {
		f.refuse(call, "a call of a function value")
	}
	if f.isLibrary(callee, "errors.New", "fmt.Errorf") {
		f.discard(f.message(call.Args, call))
		return truth(true)
	}
	var args []ir.Expr
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && callee.Signature().Recv() != nil {
		if selection := f.info.Selections[selector]; selection == nil || selection.Kind() != types.MethodVal || len(selection.Index()) != 1 {
			f.refuse(call, "this call of a method")
		}
		args = append(args, f.expr(selector.X))
	}
	var typeArgs []types.Type
	for actual := range f.info.Instances[calledName(call.Fun)].TypeArgs.Types() {
		if typeArgs = append(typeArgs, f.admitted(actual, call)); !isNameable(typeArgs[len(typeArgs)-1]) {
			f.refuse(call, "a generic function of this type")
		}
	}
	var made *ir.Function
	if why := refusal(func() { made = f.helper(callee.Origin(), typeArgs, call) }); why != nil && f.isLibrary(callee) {
		f.refuse(call, "a call of "+types.ExprString(call.Fun))
	} else if why != nil {
		panic(why)
	}
	args = append(args, f.arguments(call)...)
	f.bytes += f.frames[made]
	return f.keep(&ir.Call{Function: made, Args: args, At: f.position(call)})
}

// isNameable reports whether a type argument is told from every other by its name, and is no error.
func isNameable(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return t.Obj().Pkg() != nil && t.Obj().Parent() == t.Obj().Pkg().Scope()
	case interface{ Elem() types.Type }:
		return isNameable(t.Elem())
	default:
		return true
	}
}

func (f *function) arguments(call *ast.CallExpr) []ir.Expr {
	signature := f.info.TypeOf(call.Fun).(*types.Signature)
	var wanted []types.Type
	for param := range signature.Params().Variables() {
		wanted = append(wanted, f.admitted(param.Type(), call))
	}
	if !signature.Variadic() || call.Ellipsis.IsValid() {
		return f.values(call.Args, wanted)
	}
	last := len(wanted) - 1
	if len(call.Args) < last {
		f.refuse(call, "this call of a variadic function")
	}
	return append(f.values(call.Args[:last], wanted[:last]), f.items(call.Args[last:], wanted[last]))
}

func (f *function) items(all []ast.Expr, slice types.Type) ir.Expr {
	items := make([]ir.Expr, len(all))
	for i, e := range all {
		items[i] = f.value(e, slice.Underlying().(*types.Slice).Elem())
	}
	return f.prim(ir.MakeList, items...)
}

func (f *function) discard(all []ir.Expr) {
	for _, e := range all {
		f.share(e)
	}
}

// message returns the parts of the text of an error or a panic. No one reads that, but they too may panic.
func (f *function) message(parts []ast.Expr, whole *ast.CallExpr) (evaluated []ir.Expr) {
	for _, part := range parts {
		call, isCall := ast.Unparen(part).(*ast.CallExpr)
		switch known := f.info.Types[part]; {
		case isCall && f.isLibrary(f.callee(call), "fmt.Sprintf", "fmt.Sprint", "strconv.Itoa"):
			evaluated = append(evaluated, f.message(call.Args, call)...)
		case known.Value != nil && isPrintable(known.Type):
		case whole.Ellipsis.IsValid() || !isError(f.typeOf(part)) && !isPrintable(f.typeOf(part)):
			f.refuse(part, "formatting what is not a plain number, boolean or string")
		default:
			evaluated = append(evaluated, f.expr(part))
		}
	}
	return evaluated
}

func (f *function) panicking(call *ast.CallExpr) {
	parts := f.message(call.Args, call)
	if t := f.info.TypeOf(call.Args[0]); isError(t) {
		f.haltIf(f.prim(ir.Not, parts[0]), call, "a panic that may be given nil")
	}
	f.discard(parts)
	f.emit(&ir.Raise{Exception: panicked, At: f.position(call)})
}

func (f *function) builtinCall(call *ast.CallExpr, t types.Type) ir.Expr {
	switch name := f.builtin(call); name {
	case "len":
		if isBasic(f.typeOf(call.Args[0]), types.IsString) {
			f.refuse(call, "the length in bytes of a string")
		}
		return f.prim(ir.Len, f.expr(call.Args[0]))
	case "min", "max":
		best := f.expr(call.Args[0])
		for _, arg := range call.Args[1:] {
			best = f.extreme(map[string]ir.Op{"min": ir.Le, "max": ir.Ge}[name], best, f.expr(arg))
		}
		return best
	case "append":
		return f.appending(call, t)
	case "make":
		return f.making(call, t)
	default:
		f.refuse(call, "this use of "+name)
		return nil
	}
}

func (f *function) appending(call *ast.CallExpr, t types.Type) ir.Expr {
	if !f.mayAppend(call) {
		f.refuse(call, "an append to a slice whose array another may share")
	}
	start := f.expr(call.Args[0])
	if !call.Ellipsis.IsValid() {
		return f.prim(ir.Add, start, f.items(call.Args[1:], t))
	}
	if !isSlice(f.typeOf(call.Args[1])) {
		f.refuse(call, "the bytes of a string")
	}
	return f.prim(ir.Add, start, f.expr(call.Args[1]))
}

func (f *function) making(call *ast.CallExpr, t types.Type) ir.Expr {
	item := t.Underlying().(*types.Slice).Elem()
	var counts []ir.Expr
	for _, arg := range call.Args[1:] {
		counts = append(counts, f.expr(arg))
	}
	f.bytes += maxStackSlice
	return f.deferred(func() ir.Expr {
		for i := range counts {
			counts[i] = f.share(counts[i])
		}
		length, capacity := counts[0], counts[len(counts)-1]
		f.panicIf(f.outside(length, f.prim(ir.Add, capacity, number(1))))
		if f.growth(call.Args[len(call.Args)-1], 0) > maxGrowth {
			limit := maxMadeLength / (1 + int(sizes.Sizeof(item))/64)
			f.haltIf(f.prim(ir.Gt, capacity, number(limit)), call, "a make that may ask for more memory than there is")
		}
		return f.prim(ir.Mul, f.prim(ir.MakeList, zero(item)), length)
	})
}

// growth bounds a size, as a multiple of the longest slice that exists or of a thousand. Past maxGrowth it is unknown.
func (f *function) growth(size ast.Expr, depth int) int {
	const unknown, unit, maxDepth = maxGrowth + 1, 1000, 6
	literal := func(e ast.Expr) int {
		if known := f.info.Types[e].Value; known != nil {
			if n, ok := constant.Int64Val(constant.ToInt(known)); ok && 0 <= n && n <= unit {
				return int(n)
			}
		}
		return -1
	}
	if size = ast.Unparen(size); depth > maxDepth {
		return unknown
	}
	if literal(size) >= 0 || f.builtin(size) == "len" {
		return 1
	}
	if given := f.onlyValue(f.variable(size)); given != nil {
		return f.growth(given, depth+1)
	}
	sum, isBinary := size.(*ast.BinaryExpr)
	switch {
	case !isBinary:
	case sum.Op == token.ADD || sum.Op == token.SUB:
		return min(f.growth(sum.X, depth+1)+f.growth(sum.Y, depth+1), unknown)
	case sum.Op == token.QUO && literal(sum.Y) > 0:
		return f.growth(sum.X, depth+1)
	case sum.Op == token.MUL && literal(sum.X) > 0:
		return min(literal(sum.X)*f.growth(sum.Y, depth+1), unknown)
	case sum.Op == token.MUL && literal(sum.Y) > 0:
		return min(literal(sum.Y)*f.growth(sum.X, depth+1), unknown)
	}
	return unknown
}

// onlyValue returns what a local variable is declared with, if nothing else is assigned to it.
func (f *function) onlyValue(v *types.Var) (only ast.Expr) {
	if v == nil || v.Kind() != types.LocalVar {
		return nil
	}
	for _, use := range f.uses[v] {
		if f.info.Defs[use] == v {
			only, _ = f.given(use)
		} else if !f.onlyReads(use) {
			return nil
		}
	}
	return only
}
