package frontend

import (
	"fmt"
	"go/ast"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

// The two ways in which a Go function can fail to give a result, named as the worker names them.
var (
	panicked = ir.Exception{"panic"}
	failed   = ir.Exception{"error"}
)

var none = &ir.Const{}

func number(n int) ir.Expr            { return &ir.Const{Value: value.OfInt(n)} }
func integer(n value.Integer) ir.Expr { return &ir.Const{Value: value.OfInteger(n)} }
func truth(b bool) ir.Expr            { return &ir.Const{Value: value.OfBool(b)} }

func (f *function) prim(op ir.Op, args ...ir.Expr) ir.Expr {
	return &ir.Prim{Op: op, Args: args, At: f.at}
}

func (f *function) wrap(width ir.Width, e ir.Expr) ir.Expr {
	return &ir.Prim{Op: ir.Wrap, Name: width.String(), Args: []ir.Expr{e}, At: f.at}
}

func (f *function) field(e ir.Expr, name string) ir.Expr {
	return &ir.Prim{Op: ir.Field, Name: name, Args: []ir.Expr{e}, At: f.at}
}

func (f *function) read(name string) *ir.Var { return &ir.Var{Name: name, At: f.at} }

func (f *function) emit(statements ...ir.Stmt) { f.out = append(f.out, statements...) }

func (f *function) set(name string, e ir.Expr) { f.emit(&ir.Assign{Name: name, Value: e}) }

// collect returns what some work emits, and leaves it out of the present block.
func (f *function) collect(work func()) []ir.Stmt {
	outer := f.out
	f.out = nil
	work()
	inner := f.out
	f.out = outer
	return inner
}

// deferred makes one expression of what some work emits and returns.
func (f *function) deferred(work func() ir.Expr) ir.Expr {
	var result ir.Expr
	if body := f.collect(func() { result = work() }); len(body) > 0 {
		return &ir.Block{Body: body, Result: result}
	}
	return result
}

func (f *function) temporary() string {
	f.temporaries++
	return fmt.Sprint("%", f.temporaries)
}

// keep evaluates an expression now, into a variable of its own.
func (f *function) keep(e ir.Expr) ir.Expr {
	if _, isConstant := e.(*ir.Const); isConstant {
		return e
	}
	name := f.temporary()
	f.set(name, e)
	return f.read(name)
}

// share is keep for a value that is read several times before any variable changes.
func (f *function) share(e ir.Expr) ir.Expr {
	if _, isVariable := e.(*ir.Var); isVariable {
		return e
	}
	return f.keep(e)
}

func (f *function) panicIf(test ir.Expr) {
	f.emit(&ir.If{Test: test, Then: []ir.Stmt{&ir.Raise{Exception: panicked, At: f.at}}})
}

func (f *function) haltIf(test ir.Expr, node ast.Node, construct string) {
	f.emit(&ir.If{Test: test, Then: []ir.Stmt{&ir.Halt{Why: ir.Unsupported{Construct: construct, At: f.position(node)}}}})
}

// outside says that a position is not from 0 to just below a limit.
func (f *function) outside(position, limit ir.Expr) ir.Expr {
	return f.prim(ir.Not, f.prim(ir.Below, position, limit))
}
