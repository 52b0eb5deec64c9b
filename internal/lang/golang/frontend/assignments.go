package frontend

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"proofmark/internal/core/ir"
)

// place is a variable, or a part of one, whose indices have been evaluated.
type place struct {
	node  ast.Expr
	root  *types.Var // nil for the blank identifier
	steps []step
}

// isCallers reports whether a store there is seen by the caller, even after a panic.
func (p place) isCallers() bool {
	return len(p.steps) > 0 && isParameter(p.root) && isSlice(p.steps[0].from)
}

const halfDone = "an assignment that may panic when it is half done"

// step goes from a value of a type to an item or a field.
type step struct {
	from  types.Type
	index ir.Expr
	field string
}

var updates = map[token.Token]token.Token{
	token.ADD_ASSIGN: token.ADD, token.SUB_ASSIGN: token.SUB, token.MUL_ASSIGN: token.MUL, token.QUO_ASSIGN: token.QUO,
	token.REM_ASSIGN: token.REM, token.AND_ASSIGN: token.AND, token.OR_ASSIGN: token.OR, token.XOR_ASSIGN: token.XOR,
	token.SHL_ASSIGN: token.SHL, token.SHR_ASSIGN: token.SHR, token.AND_NOT_ASSIGN: token.AND_NOT,
}

func (f *function) assignment(s *ast.AssignStmt) {
	if op, isUpdate := updates[s.Tok]; isUpdate {
		f.update(s.Lhs[0], op, s.Rhs[0])
	} else {
		f.assign(s.Lhs, s.Rhs)
	}
}

func (f *function) place(e ast.Expr) place {
	var inner ast.Expr
	var last step
	switch part := ast.Unparen(e).(type) {
	case *ast.Ident:
		v := f.variable(part)
		if isBlank(part) {
			return place{node: e}
		} else if v == nil || isGlobal(v) {
			f.refuse(e, "a change to the package-level variable "+part.Name)
		}
		return place{node: e, root: v}
	case *ast.IndexExpr:
		inner, last.from = part.X, f.typeOf(part.X)
		if isSlice(last.from) {
			f.admitWriting(f.variable(inner), e)
		}
		whole := f.place(inner)
		last.index = f.expr(part.Index)
		return place{e, whole.root, append(whole.steps, last)}
	case *ast.SelectorExpr:
		inner, last.from, last.field = part.X, f.typeOf(part.X), part.Sel.Name
	default:
		f.refuse(e, "an assignment to this expression")
	}
	whole := f.place(inner)
	return place{e, whole.root, append(whole.steps, last)}
}

func (f *function) admitWriting(v *types.Var, at ast.Node) {
	if !f.owns(v, 0) {
		f.refuse(at, "a write to a slice whose array another may share")
	}
	if isParameter(v) && (!f.isEntry || !f.isWritten(v)) {
		f.refuse(at, "a helper that writes to its caller's slice")
	}
}

func (f *function) fixIndices(p place) {
	for i, s := range p.steps {
		if s.index != nil {
			p.steps[i].index = f.keep(s.index)
		}
	}
}

// assign evaluates every index and value, and only then stores them, from left to right.
func (f *function) assign(left, right []ast.Expr) {
	places, wanted := make([]place, len(left)), make([]types.Type, len(left))
	for i, e := range left {
		if places[i] = f.place(e); places[i].root != nil {
			wanted[i] = f.typeOf(e)
		}
	}
	values := f.values(right, wanted)
	if p := places[0]; len(places) == 1 && p.root != nil && len(p.steps) == 0 {
		f.set(f.name(p.root), values[0])
		return
	}
	for i, p := range places {
		evaluation := f.collect(func() {
			f.fixIndices(p)
			values[i] = f.keep(values[i])
		})
		// The compiler may put off a shift or a division, and its panic, until after the stores before it.
		if slices.ContainsFunc(places[:i], place.isCallers) && len(evaluation) > 0 {
			halt := &ir.Halt{Why: ir.Unsupported{Construct: halfDone, At: f.position(p.node)}}
			evaluation = []ir.Stmt{&ir.Try{Body: evaluation, Handlers: []ir.Handler{{Classes: panicked, Body: []ir.Stmt{halt}}}}}
		}
		f.emit(evaluation...)
		if len(p.steps) > 0 && slices.ContainsFunc(places, func(other place) bool { return other.root == p.root && len(other.steps) == 0 }) {
			f.refuse(p.node, "an assignment to both a variable and a part of it")
		}
	}
	for i, p := range places {
		if p.root != nil {
			f.set(f.name(p.root), f.replaced(f.read(f.name(p.root)), p, slices.ContainsFunc(places[:i], place.isCallers), func(ir.Expr) ir.Expr { return values[i] }))
		}
	}
}

// update is x op= y, where a y of nil is 1.
func (f *function) update(x ast.Expr, op token.Token, y ast.Expr) {
	t, p, operand := f.typeOf(x), f.place(x), number(1)
	if y != nil {
		operand = f.expr(y)
	}
	f.fixIndices(p)
	f.set(f.name(p.root), f.replaced(f.read(f.name(p.root)), p, false, func(old ir.Expr) ir.Expr { return f.operate(op, t, old, operand, x) }))
}

// replaced returns a whole value with the part at a place changed. isLate says that a store of the same statement
// came first and would show, though compilers differ on whether it comes before a panic.
func (f *function) replaced(whole ir.Expr, p place, isLate bool, change func(old ir.Expr) ir.Expr) ir.Expr {
	if len(p.steps) == 0 {
		return change(whole)
	}
	s, rest := p.steps[0], place{p.node, p.root, p.steps[1:]}
	if s.index == nil {
		record := &ir.Prim{Op: ir.New, Class: classOf(s.from), At: f.at}
		for _, name := range record.Class.Fields {
			part := f.field(whole, name)
			if name == s.field {
				part = f.replaced(part, rest, isLate, change)
			}
			record.Args = append(record.Args, part)
		}
		return record
	}
	if isOutside := f.outside(s.index, f.prim(ir.Len, whole)); isLate {
		f.haltIf(isOutside, p.node, halfDone)
	} else {
		f.panicIf(isOutside)
	}
	item := f.replaced(f.prim(ir.Index, whole, s.index), rest, isLate, change)
	return f.prim(ir.SetIndex, whole, s.index, item)
}

// copying is a statement that copies into a variable, or into a slice of one.
func (f *function) copying(call *ast.CallExpr) {
	into := ast.Unparen(call.Args[0])
	part, isPart := into.(*ast.SliceExpr)
	if isPart {
		into = part.X
	}
	if len(call.Args) != 2 || !isSlice(f.typeOf(into)) || !isSlice(f.typeOf(call.Args[1])) {
		f.refuse(call, "this use of copy")
	}
	f.admitWriting(f.variable(into), call)
	whole, start := f.read(f.name(f.variable(into))), number(0)
	end := f.prim(ir.Len, whole)
	var bounds [2]ir.Expr
	if isPart {
		bounds = f.bounds(part)
	}
	from := f.share(f.expr(call.Args[1]))
	if isPart {
		start, end = f.checkBounds(whole, bounds, part)
	}
	count := f.keep(f.extreme(ir.Le, f.prim(ir.Sub, end, start), f.prim(ir.Len, from)))
	slice := func(of, low, high ir.Expr) ir.Expr { return f.prim(ir.Slice, of, low, high, none) }
	f.set(whole.Name, f.prim(ir.Add, f.prim(ir.Add, slice(whole, none, start), slice(from, none, count)), slice(whole, f.prim(ir.Add, start, count), none)))
}
