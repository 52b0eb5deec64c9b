package frontend

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"proofmark/internal/core/ir"
)

func (f *function) block(statements []ast.Stmt) {
	for _, statement := range statements {
		f.statement(statement)
	}
}

func (f *function) spend(on ast.Node) {
	if f.statements++; f.statements > maxStatements {
		f.refuse(on, "code that is too large to translate")
	}
}

func (f *function) statement(statement ast.Stmt) {
	if statement == nil {
		return
	}
	f.spend(statement)
	f.at = f.position(statement)
	switch s := statement.(type) {
	case *ast.EmptyStmt:
	case *ast.BlockStmt:
		f.block(s.List)
	case *ast.LabeledStmt:
		f.statement(s.Stmt)
	case *ast.DeclStmt:
		f.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		f.assignment(s)
	case *ast.IncDecStmt:
		f.update(s.X, map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Tok], nil)
	case *ast.ExprStmt:
		f.effect(s.X)
	case *ast.ReturnStmt:
		f.returning(s)
	case *ast.IfStmt:
		f.statement(s.Init)
		test := f.expr(s.Cond)
		f.emit(&ir.If{Test: test, Then: f.collect(func() { f.statement(s.Body) }), Else: f.collect(func() { f.statement(s.Else) })})
	case *ast.SwitchStmt:
		f.switching(s)
	case *ast.ForStmt:
		f.forLoop(s)
	case *ast.RangeStmt:
		f.rangeLoop(s)
	case *ast.BranchStmt:
		f.branch(s)
	case *ast.DeferStmt:
		f.refuse(s, "a defer statement")
	case *ast.TypeSwitchStmt:
		f.refuse(s, "a type switch")
	default:
		f.refuse(s, "a goroutine or a channel")
	}
}

func (f *function) declaration(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return // constants and types are resolved where they are used
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		var names []ast.Expr
		for _, name := range spec.Names {
			if names = append(names, name); len(spec.Values) == 0 && name.Name != "_" {
				f.set(f.name(f.variable(name)), zero(f.typeOf(name)))
			}
		}
		if len(spec.Values) > 0 {
			f.assign(names, spec.Values)
		}
	}
}

func (f *function) effect(e ast.Expr) {
	call, isCall := ast.Unparen(e).(*ast.CallExpr)
	switch {
	case !isCall:
		f.refuse(e, "a goroutine or a channel")
	case f.builtin(call) == "panic":
		f.panicking(call)
	case f.builtin(call) == "copy":
		f.copying(call)
	case f.builtin(call) != "":
		f.refuse(call, "a call of "+f.builtin(call))
	default:
		f.call(call)
	}
}

func (f *function) returning(s *ast.ReturnStmt) {
	var results []ir.Expr
	var wanted []types.Type
	for _, result := range f.results {
		results, wanted = append(results, f.read(f.name(result))), append(wanted, f.resolve(result.Type()))
	}
	if len(s.Results) > 0 {
		results = f.values(s.Results, wanted)
	}
	f.giveBack(results)
}

func (f *function) switching(s *ast.SwitchStmt) {
	f.statement(s.Init)
	matches := f.expr
	if s.Tag != nil {
		if isError(f.typeOf(s.Tag)) || isSlice(f.typeOf(s.Tag)) {
			f.refuse(s.Tag, "a switch on an error or a slice")
		}
		tag := f.keep(f.expr(s.Tag))
		matches = func(e ast.Expr) ir.Expr {
			if isError(f.typeOf(e)) {
				f.refuse(e, "a comparison of errors")
			}
			return f.prim(ir.Eq, tag, f.expr(e))
		}
	}
	if !f.isBrokenOutOf(s) {
		f.clauses(s.Body.List, 0, matches)
		return
	}
	f.breakable(&target{statement: s}, func() ir.Stmt {
		once := f.prim(ir.MakeList, none)
		return &ir.For{Name: f.temporary(), Over: once, At: f.at, Body: f.collect(func() { f.clauses(s.Body.List, 0, matches) })}
	})
}

func (f *function) isBrokenOutOf(s *ast.SwitchStmt) bool {
	for node := range ast.Preorder(s) {
		if jump, ok := node.(*ast.BranchStmt); ok && jump.Tok == token.BREAK && f.destination(jump) == s {
			return true
		}
	}
	return false
}

// clauses tries each case from one on, and then the default.
func (f *function) clauses(all []ast.Stmt, from int, matches func(ast.Expr) ir.Expr) {
	isDefault := func(clause ast.Stmt) bool { return clause.(*ast.CaseClause).List == nil }
	switch {
	case from == len(all):
		if at := slices.IndexFunc(all, isDefault); at >= 0 {
			f.clause(all[at:])
		}
	case isDefault(all[from]):
		f.clauses(all, from+1, matches)
	default:
		var test ir.Expr
		for _, option := range slices.Backward(all[from].(*ast.CaseClause).List) {
			if one := f.deferred(func() ir.Expr { return matches(option) }); test == nil {
				test = one
			} else {
				test = &ir.Cond{Test: one, Then: truth(true), Else: test}
			}
		}
		f.emit(&ir.If{Test: test, Then: f.collect(func() { f.clause(all[from:]) }), Else: f.collect(func() { f.clauses(all, from+1, matches) })})
	}
}

// clause runs the first of some, and those that it falls through to.
func (f *function) clause(rest []ast.Stmt) {
	for _, statement := range rest[0].(*ast.CaseClause).Body {
		if jump, ok := statement.(*ast.BranchStmt); ok && jump.Tok == token.FALLTHROUGH {
			f.clause(rest[1:])
		} else {
			f.statement(statement)
		}
	}
}
