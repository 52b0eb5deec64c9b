package impact

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"proofmark/internal/lang/reach"
)

// walker gathers the steps of a unit, and the names that it uses and changes.
type walker struct {
	*cutter
	unit *reach.Unit
	step int // the index of the statement that is being read, or -1
}

func (c *cutter) walk(unit *reach.Unit, n ast.Node) {
	w := &walker{cutter: c, unit: unit, step: -1}
	w.read(n, "")
}

// read takes in a node as far as the blocks within it, reads those as steps of their own, and returns them.
func (w *walker) read(n ast.Node, block string) (inner []ast.Node) {
	var visit func(child ast.Node) bool
	visit = func(child ast.Node) bool {
		switch x := child.(type) {
		case *ast.BlockStmt:
			inner = append(inner, x)
			w.steps(x.List, block+"b")
			return false
		case *ast.IfStmt:
			if other, isChained := n.(*ast.IfStmt); isChained && other.Else == x {
				inner = append(inner, x)
				w.steps([]ast.Stmt{x}, block+"e")
				return false
			}
		case *ast.SelectorExpr:
			if !w.readQualified(x) {
				w.useMethods(x.Sel.Name)
				ast.Inspect(x.X, visit)
			}
			return false
		case *ast.Ident:
			for _, name := range w.namesOf(x) {
				w.use(name)
			}
		case *ast.BasicLit:
			if text, err := strconv.Unquote(x.Value); err == nil && x.Kind == token.STRING {
				w.unit.Texts = append(w.unit.Texts, text)
			}
		case *ast.FuncDecl: // its own name is no use of a function so named
			for _, part := range []ast.Node{x.Recv, x.Type, x.Body} {
				if part != (*ast.FieldList)(nil) && part != (*ast.BlockStmt)(nil) {
					ast.Inspect(part, visit)
				}
			}
			return false
		default:
			w.noteWrites(child)
		}
		return true
	}
	ast.Inspect(n, visit)
	return inner
}

func (w *walker) steps(statements []ast.Stmt, block string) {
	outer := w.step
	defer func() { w.step = outer }()
	for _, statement := range statements {
		if _, isEmpty := statement.(*ast.EmptyStmt); isEmpty {
			continue
		}
		for labelled, ok := statement.(*ast.LabeledStmt); ok; labelled, ok = statement.(*ast.LabeledStmt) {
			statement = labelled.Stmt
			w.unit.Steps = append(w.unit.Steps, reach.Step{Line: w.line(statement.Pos()), Digest: labelled.Label.Name, Block: block})
		}
		at := len(w.unit.Steps)
		w.step, w.unit.Steps = at, append(w.unit.Steps, reach.Step{Line: w.line(statement.Pos()), Block: block})
		head, body, isClause := partsOf(statement)
		if !isClause {
			inner := w.read(statement, block)
			w.unit.Steps[at].Digest = w.digestOf(statement.Pos(), statement.End(), inner)
			w.unit.Steps[at].Nature = max(w.unit.Steps[at].Nature, w.natureOf(statement))
			continue
		}
		// No counter stands on a clause itself, so its first statement stands for it, or else the switch.
		end := statement.End()
		if w.unit.Steps[at].Line = w.unit.Steps[max(outer, 0)].Line; len(body) > 0 {
			w.unit.Steps[at].Line, end = w.line(body[0].Pos()), body[0].Pos()
		}
		for _, part := range head {
			w.read(part, block)
		}
		w.unit.Steps[at].Digest = w.digestOf(statement.Pos(), end, nil)
		w.steps(body, block+"b")
	}
}

func partsOf(statement ast.Stmt) (head []ast.Node, body []ast.Stmt, isClause bool) {
	switch clause := statement.(type) {
	case *ast.CaseClause:
		for _, each := range clause.List {
			head = append(head, each)
		}
		return head, clause.Body, true
	case *ast.CommClause:
		if clause.Comm != nil {
			head = append(head, clause.Comm)
		}
		return head, clause.Body, true
	default:
		return nil, nil, false
	}
}

func (w *walker) use(name string) {
	use := reach.Use{Name: name}
	if w.step >= 0 {
		use.Line = w.unit.Steps[w.step].Line
	}
	if last := len(w.unit.Uses) - 1; last < 0 || w.unit.Uses[last] != use {
		w.unit.Uses = append(w.unit.Uses, use)
	}
}

func (w *walker) useMethods(name string) {
	methods, isKnown := w.pkg.meanings[name]
	if !isKnown {
		for p := range w.pkg.visible {
			if p.methods[name] && (p == w.pkg || ast.IsExported(name)) {
				methods = append(methods, p.methodName(name))
			}
		}
		w.pkg.meanings[name] = methods
	}
	for _, method := range methods {
		w.use(method)
	}
}

// isLocal trusts the parser only where it has found a declaration inside a function. It may take a map's key for a field, but then finds none.
func (c *cutter) isLocal(name *ast.Ident) bool {
	return name.Obj != nil && c.syntax.Scope.Lookup(name.Name) != name.Obj
}

// namesOf returns what a bare identifier may stand for outside its function.
func (c *cutter) namesOf(name *ast.Ident) (names []string) {
	if c.isLocal(name) || name.Name == "_" {
		return nil
	}
	for _, p := range append([]*pkg{c.pkg}, c.dotted...) {
		names = append(names, p.id+"."+name.Name)
	}
	return names
}

// importOf returns the path of the package that a selector is into, or "".
func (c *cutter) importOf(selector *ast.SelectorExpr) string {
	if name, isName := selector.X.(*ast.Ident); isName && !c.isLocal(name) {
		return c.imports[name.Name]
	}
	return ""
}

func (w *walker) readQualified(selector *ast.SelectorExpr) bool {
	importPath := w.importOf(selector)
	if importPath == "" {
		return false
	}
	w.qualified[selector.X.Pos()] = strconv.Quote(importPath)
	own := w.imported[importPath]
	if own != nil {
		w.use(own.id + "." + selector.Sel.Name)
	}
	if first, _, _ := strings.Cut(importPath, "/"); w.pkg.module != nil && (own == nil && strings.Contains(first, ".") || own != nil && own.module != w.pkg.module) {
		w.use(w.pkg.module.dependencies())
	}
	if meetsOutside(importPath, selector.Sel.Name) && w.step >= 0 {
		w.unit.Steps[w.step].Nature = reach.Outside
	}
	return true
}

// meetsOutside reports whether a name of the standard library prints, writes, or reads the environment or the clock.
func meetsOutside(importPath, name string) bool {
	switch importPath {
	case "fmt":
		return strings.HasPrefix(name, "Print") || strings.Contains(name, "Scan")
	case "time":
		return slices.Contains([]string{"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker", "Local"}, name)
	case "os":
		return !strings.HasPrefix(name, "Err") && !strings.HasPrefix(name, "Is") && !strings.HasPrefix(name, "Path") && !strings.HasPrefix(name, "Mode")
	default:
		return slices.Contains([]string{"log", "log/slog", "os/exec", "os/signal", "flag"}, importPath)
	}
}

func (w *walker) natureOf(statement ast.Stmt) reach.Nature {
	var last ast.Expr
	var others []ast.Expr
	switch s := statement.(type) {
	case *ast.ExprStmt:
		last = s.X
	case *ast.ReturnStmt:
		if len(s.Results) > 0 {
			last, others = s.Results[len(s.Results)-1], s.Results[:len(s.Results)-1]
		}
	}
	callee := ""
	if call, isCall := last.(*ast.CallExpr); isCall {
		callee = w.text(call.Fun)
	} else if name, isName := last.(*ast.Ident); isName && name.Name == "err" && !slices.ContainsFunc(others, w.mayNotBeZero) { // err may be nil
		return reach.OnlyRaises
	}
	_, isForEffect := statement.(*ast.ExprStmt)
	switch {
	case slices.Contains([]string{"panic", "errors.New", "fmt.Errorf"}, callee):
		return reach.OnlyRaises
	case callee == "print" || callee == "println" || isForEffect && w.unit.Runs && strings.Contains(callee, "."):
		return reach.Outside
	default:
		return reach.Plain
	}
}

func (w *walker) mayNotBeZero(result ast.Expr) bool {
	if literal, isComposite := result.(*ast.CompositeLit); isComposite {
		return len(literal.Elts) > 0
	}
	return !slices.Contains([]string{"nil", "false", "0", "0.0", `""`}, w.text(result))
}

// changers are the built-in and standard functions that change their first argument.
var changers = strings.Fields("delete clear copy slices.Sort slices.SortFunc slices.SortStableFunc slices.Reverse maps.Copy maps.DeleteFunc sort.Slice sort.Sort sort.Ints sort.Strings")

// noteWrites takes a call whose result is dropped to be made for what it does to its receiver or its arguments.
func (w *walker) noteWrites(n ast.Node) {
	var targets []ast.Expr
	isCertain := true
	switch x := n.(type) {
	case *ast.AssignStmt:
		targets = x.Lhs
	case *ast.IncDecStmt:
		targets = []ast.Expr{x.X}
	case *ast.SendStmt:
		targets = []ast.Expr{x.Chan}
	case *ast.RangeStmt:
		targets = []ast.Expr{x.Key, x.Value}
	case *ast.UnaryExpr:
		if isCertain = false; x.Op == token.AND {
			targets = []ast.Expr{x.X}
		}
	case *ast.ExprStmt:
		if call, isCall := x.X.(*ast.CallExpr); isCall && len(call.Args) > 0 && slices.Contains(changers, w.text(call.Fun)) {
			targets = call.Args[:1]
		} else if isCall {
			w.write(call.Fun, !strings.HasSuffix(w.text(call.Fun), "ock")) // a lock holds no data
			targets, isCertain = call.Args, false
		}
	}
	for _, target := range targets {
		w.write(target, isCertain)
	}
}

func (w *walker) write(target ast.Expr, isCertain bool) {
	name := w.variableAt(target)
	if name == "" {
		return
	}
	if w.unit.Writes = append(w.unit.Writes, name); isCertain && w.step >= 0 {
		w.unit.Steps[w.step].Writes = append(w.unit.Steps[w.step].Writes, name)
	}
}

// variableAt names the package's variable that an expression is a part of, if any.
func (w *walker) variableAt(target ast.Expr) string {
	switch x := target.(type) {
	case *ast.Ident:
		if !w.isLocal(x) && w.pkg.variables[x.Name] && x.Name != "_" {
			return w.pkg.id + "." + x.Name
		}
	case *ast.SelectorExpr:
		if own := w.imported[w.importOf(x)]; own != nil && own.variables[x.Sel.Name] {
			return own.id + "." + x.Sel.Name
		}
		return w.variableAt(x.X)
	case *ast.IndexExpr:
		return w.variableAt(x.X)
	case *ast.SliceExpr:
		return w.variableAt(x.X)
	case *ast.StarExpr:
		return w.variableAt(x.X)
	case *ast.ParenExpr:
		return w.variableAt(x.X)
	}
	return ""
}
