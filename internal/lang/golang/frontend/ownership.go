package frontend

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// ownership lets slices be values. An array may be written only through a variable that is the one way to reach it:
// all that it is ever given is new, and it is never copied, stored or passed to what could keep it.
type ownership struct{ p *program }

// maxFreshDepth bounds the calls that are followed to see that a result is new.
const maxFreshDepth = 3

func (o ownership) variable(e ast.Expr) *types.Var {
	if name, ok := ast.Unparen(e).(*ast.Ident); ok {
		v, _ := o.p.info.ObjectOf(name).(*types.Var)
		return v
	}
	return nil
}

// resliced returns the variable that an expression is, or is a slice of; or nil.
func (o ownership) resliced(e ast.Expr) *types.Var {
	if slice, ok := ast.Unparen(e).(*ast.SliceExpr); ok {
		return o.resliced(slice.X)
	}
	return o.variable(e)
}

// source is resliced, but sees through one append.
func (o ownership) source(e ast.Expr) *types.Var {
	if e = ast.Unparen(e); o.p.builtin(e) == "append" {
		e = e.(*ast.CallExpr).Args[0]
	}
	return o.resliced(e)
}

func isParameter(v *types.Var) bool { return v.Kind() == types.ParamVar || v.Kind() == types.RecvVar }

// owns reports whether nothing else can reach a variable's array. For a parameter, that leaves out the caller.
func (o ownership) owns(v *types.Var, depth int) bool {
	if v == nil || isGlobal(v) {
		return false
	}
	return !slices.ContainsFunc(o.p.uses[v], func(use *ast.Ident) bool {
		given, isAssigned := o.given(use)
		if !isAssigned {
			return !o.staysWith(v, use, depth)
		}
		return isParameter(v) || given != nil && o.source(given) != v && !o.isFresh(given, depth)
	})
}

// given returns what a mention of a variable assigns to it. That is nil for a zero value, and unknown for what has no expression of its own.
func (o ownership) given(use *ast.Ident) (given ast.Expr, isAssigned bool) {
	unknown := &ast.BadExpr{}
	paired := func(at, count int, values []ast.Expr) (ast.Expr, bool) {
		if at >= 0 && len(values) == count {
			return values[at], true
		}
		return unknown, at >= 0
	}
	switch parent, held := o.p.parent(use); parent := parent.(type) {
	case *ast.AssignStmt:
		return paired(slices.Index(parent.Lhs, held), len(parent.Lhs), parent.Rhs)
	case *ast.ValueSpec:
		if len(parent.Values) == 0 {
			return nil, true
		}
		return paired(slices.Index(parent.Names, use), len(parent.Names), parent.Values)
	case *ast.RangeStmt:
		return unknown, parent.X != held
	default:
		return nil, false
	}
}

// staysWith reports whether an expression that shares a variable's array leaves no other way to reach it.
func (o ownership) staysWith(v *types.Var, e ast.Expr, depth int) bool {
	switch parent, held := o.p.parent(e); parent := parent.(type) {
	case *ast.Field, *ast.IndexExpr, *ast.RangeStmt, *ast.ReturnStmt, *ast.BinaryExpr:
		return true
	case *ast.SliceExpr:
		return o.staysWith(v, parent, depth)
	case *ast.AssignStmt:
		return len(parent.Lhs) == len(parent.Rhs) && o.variable(parent.Lhs[slices.Index(parent.Rhs, held)]) == v
	case *ast.CallExpr:
		switch o.p.builtin(parent) {
		case "len", "copy":
			return true
		case "append":
			if parent.Args[0] == held {
				return o.staysWith(v, parent, depth)
			}
			return parent.Ellipsis.IsValid()
		case "":
			return !o.p.isConversion(parent) && o.keepsNothing(parent, depth)
		}
	}
	return false
}

// keepsNothing reports whether no result of a call can hold an argument's array. A callee has nowhere else to put one.
func (o ownership) keepsNothing(call *ast.CallExpr, depth int) bool {
	isPlain := func(t types.Type) bool { return isFlat(t) || isError(t) }
	switch t := o.p.info.TypeOf(call).(type) {
	case nil:
		return false
	case *types.Tuple:
		return !slices.ContainsFunc(slices.Collect(t.Variables()), func(result *types.Var) bool { return !isPlain(result.Type()) })
	default:
		slice, isSlice := t.Underlying().(*types.Slice)
		return isPlain(t) || isSlice && isFlat(slice.Elem()) && o.isFresh(call, depth)
	}
}

// isFresh reports whether an expression gives an array that nothing else can reach, or none.
func (o ownership) isFresh(e ast.Expr, depth int) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return o.p.info.Types[e].IsNil()
	case *ast.CompositeLit:
		return true
	case *ast.SliceExpr:
		return o.isFresh(e.X, depth)
	case *ast.CallExpr:
		if o.p.isConversion(e) || o.p.builtin(e) == "append" {
			return o.isFresh(e.Args[0], depth)
		}
		callee, isFunction := o.p.callee(e).(*types.Func)
		return o.p.builtin(e) == "make" || isFunction && depth < maxFreshDepth && o.returnsFresh(callee.Origin(), depth+1)
	default:
		return false
	}
}

func (o ownership) returnsFresh(callee *types.Func, depth int) bool {
	decl, results := o.p.decls[callee], callee.Signature().Results()
	if decl == nil || decl.Body == nil || results.Len() != 1 {
		return false
	}
	isOwnLocal := func(v *types.Var) bool { return v != nil && !isParameter(v) && o.owns(v, depth) }
	for node := range ast.Preorder(decl.Body) {
		if returned, ok := node.(*ast.ReturnStmt); ok {
			if len(returned.Results) == 0 && !isOwnLocal(results.At(0)) ||
				len(returned.Results) > 0 && !o.isFresh(returned.Results[0], depth) && !isOwnLocal(o.source(returned.Results[0])) {
				return false
			}
		}
	}
	return true
}

// mayAppend reports whether nothing could see where an append puts its items, but through its result.
func (o ownership) mayAppend(call *ast.CallExpr) bool {
	if o.isFresh(call.Args[0], 0) {
		return true
	}
	v := o.resliced(call.Args[0])
	if !o.owns(v, 0) || isParameter(v) {
		return false
	}
	switch parent, held := o.p.parent(call); parent := parent.(type) {
	case *ast.AssignStmt:
		return len(parent.Lhs) == 1 && o.variable(parent.Lhs[0]) == v
	case *ast.ReturnStmt:
		return !slices.ContainsFunc(o.p.uses[v], func(use *ast.Ident) bool { return holds(parent, use) && !holds(held, use) })
	default:
		return false
	}
}

func holds(outer, inner ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

// writes reports whether a mention of a slice is the start of a place that is assigned to or copied into.
func (o ownership) writes(use *ast.Ident) bool {
	for e := ast.Expr(use); ; {
		parent, held := o.p.parent(e)
		switch parent := parent.(type) {
		case *ast.IndexExpr, *ast.SelectorExpr, *ast.SliceExpr:
			if parent.Pos() != held.Pos() {
				return false
			}
			e = parent.(ast.Expr)
		case *ast.AssignStmt:
			return e != use && slices.Contains(parent.Lhs, held)
		case *ast.IncDecStmt:
			return true
		case *ast.CallExpr:
			return o.p.builtin(parent) == "copy" && parent.Args[0] == held
		default:
			return false
		}
	}
}

func (o ownership) isAssigned(use *ast.Ident) bool {
	_, isAssigned := o.given(use)
	return isAssigned
}

func (o ownership) isWritten(v *types.Var) bool { return slices.ContainsFunc(o.p.uses[v], o.writes) }

func (o ownership) isTestedForNil(v *types.Var) bool {
	return slices.ContainsFunc(o.p.uses[v], func(use *ast.Ident) bool {
		parent, _ := o.p.parent(use)
		test, ok := parent.(*ast.BinaryExpr)
		return ok && (test.Op == token.EQL || test.Op == token.NEQ)
	})
}

// happensIn reports whether some code has a mention of a variable that passes a test.
func (o ownership) happensIn(code ast.Node, v *types.Var, test func(*ast.Ident) bool) bool {
	return slices.ContainsFunc(o.p.uses[v], func(use *ast.Ident) bool { return holds(code, use) && test(use) })
}
