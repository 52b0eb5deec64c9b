package frontend

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"proofmark/internal/core/ir"
)

// No closure or pointer is translated, so nothing can tell whether each pass has variables of its own, as it has from Go 1.22.

// target is a statement that has become a loop of the IR.
type target struct {
	statement ast.Stmt
	post      ast.Stmt
	beyond    []farJump
}

// farJump leaves more than one loop: it sets a flag, leaves the innermost, and jumps again from there.
type farJump struct {
	flag string
	kind token.Token
	to   ast.Node
}

// destination returns the loop or switch that a break or continue means.
func (f *function) destination(jump *ast.BranchStmt) ast.Node {
	for node := f.parents[jump]; node != nil; node = f.parents[node] {
		switch s := node.(type) {
		case *ast.LabeledStmt:
			if jump.Label != nil && s.Label.Name == jump.Label.Name {
				return s.Stmt
			}
		case *ast.ForStmt, *ast.RangeStmt:
			if jump.Label == nil {
				return s
			}
		case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			if jump.Label == nil && jump.Tok == token.BREAK {
				return s
			}
		}
	}
	return nil
}

func (f *function) branch(s *ast.BranchStmt) {
	to := f.destination(s)
	if s.Tok != token.BREAK && s.Tok != token.CONTINUE || !slices.ContainsFunc(f.targets, func(t *target) bool { return t.statement == to }) {
		f.refuse(s, "this "+s.Tok.String())
	}
	f.jump(s.Tok, to)
}

func (f *function) jump(kind token.Token, to ast.Node) {
	switch innermost := f.targets[len(f.targets)-1]; {
	case innermost.statement != to:
		far := farJump{f.temporary(), kind, to}
		innermost.beyond = append(innermost.beyond, far)
		f.set(far.flag, truth(true))
		f.emit(&ir.Break{})
	case kind == token.BREAK:
		f.emit(&ir.Break{})
	default:
		f.statement(innermost.post)
		f.emit(&ir.Continue{})
	}
}

func (f *function) breakable(t *target, build func() ir.Stmt) {
	f.targets = append(f.targets, t)
	loop := build()
	f.targets = f.targets[:len(f.targets)-1]
	for _, far := range t.beyond {
		f.set(far.flag, truth(false))
	}
	f.emit(loop)
	for _, far := range t.beyond {
		f.emit(&ir.If{Test: f.read(far.flag), Then: f.collect(func() { f.jump(far.kind, far.to) })})
	}
}

func (f *function) forLoop(s *ast.ForStmt) {
	f.statement(s.Init)
	f.breakable(&target{statement: s, post: s.Post}, func() ir.Stmt {
		loop := &ir.While{Test: truth(true), At: f.position(s)}
		if s.Cond != nil {
			loop.Test = f.deferred(func() ir.Expr { return f.expr(s.Cond) })
		}
		loop.Body = f.collect(func() { f.block([]ast.Stmt{s.Body, s.Post}) })
		return loop
	})
}

func isBlank(e ast.Expr) bool {
	name, isName := ast.Unparen(e).(*ast.Ident)
	return e == nil || isName && name.Name == "_"
}

func (f *function) rangeLoop(s *ast.RangeStmt) {
	t, loop := f.typeOf(s.X), &ir.For{Name: f.temporary(), At: f.position(s)}
	var key, item ir.Expr = f.read(loop.Name), nil
	upTo := func(n ir.Expr) ir.Expr { return f.prim(ir.Range, number(0), n, number(1)) }
	switch over := f.expr(s.X); {
	case isBasic(t, types.IsInteger):
		loop.Over = upTo(over)
	case isBasic(t, types.IsString):
		if !isBlank(s.Key) {
			f.refuse(s.Key, "a position in a string")
		}
		loop.Over, item = over, f.prim(ir.Ord, key)
	case isBlank(s.Value):
		if isArray(t) && f.variable(s.X) == nil {
			f.refuse(s.X, "a range over an array that may not be evaluated")
		}
		loop.Over = upTo(f.prim(ir.Len, over))
	default:
		if !isSlice(t) || !f.changesUnder(s) {
			over = f.keep(over)
		}
		loop.Over, item = upTo(f.prim(ir.Len, over)), f.prim(ir.Index, over, key)
	}
	f.breakable(&target{statement: s}, func() ir.Stmt {
		loop.Body = f.collect(func() {
			f.rangeVariable(s.Key, key)
			f.rangeVariable(s.Value, item)
			f.statement(s.Body)
		})
		return loop
	})
}

// changesUnder reports whether a loop writes to the slice that it goes through, so that each item must be read as it then is.
func (f *function) changesUnder(s *ast.RangeStmt) bool {
	v := f.resliced(s.X)
	if v == nil {
		return false
	}
	isAssigned, isWritten := f.happensIn(s, v, f.isAssigned), f.happensIn(s.Body, v, f.writes)
	if isAssigned && f.owns(v, 0) || isWritten && (isAssigned || f.variable(s.X) == nil) {
		f.refuse(s, "a range over a slice that the loop changes")
	}
	return isWritten
}

func (f *function) rangeVariable(e ast.Expr, given ir.Expr) {
	if isBlank(e) {
		return
	}
	v := f.variable(e)
	if isError(f.typeOf(e)) || v == nil || isGlobal(v) {
		f.refuse(e, "a range that assigns to what is not a plain local variable")
	}
	f.set(f.name(v), given)
}
