package golang

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// Instrumentation only inserts text, and never a line, so every position in a stack trace is the source's own.

const (
	// meterName is what a source calls the worker's package.
	meterName = "_proofmark_"
	// maxMarks is the worker's MaxMarks.
	maxMarks = 1 << 17
	maxCases = 24 // of a switch, that are traced
)

var operators = map[token.Token]string{
	token.EQL: "Equal", token.NEQ: "Unequal", token.LSS: "Less", token.LEQ: "AtMost", token.GTR: "Greater", token.GEQ: "AtLeast", token.REM: "Remainder",
}

// mark is a place whose running a worker reports. Its number is its position among a program's marks.
type mark struct {
	file        string
	line, last  int // the lines that it spans
	function    *ast.FuncDecl
	isStatement bool
	isBranch    bool // it is the first statement of a block, or follows one that may leave it
}

// edit replaces some bytes, or none, with a text.
type edit struct {
	at, length int
	text       string
}

// instrumenter adds counters and traces to the files of one program.
type instrumenter struct {
	marks []mark
	sites int

	*checked
	file     string
	function *ast.FuncDecl
	edits    []edit
}

func (in *instrumenter) instrument(c *checked, file *ast.File, name, source string) string {
	in.checked, in.file, in.edits = c, name, nil
	in.insert(file.Name.End(), fmt.Sprintf("; import %s %q", meterName, workerPath))
	for _, declaration := range file.Decls {
		in.function, _ = declaration.(*ast.FuncDecl)
		in.walk(declaration)
	}
	// What closes an operand goes before the operator that touches it, as in n%2==0.
	slices.SortStableFunc(in.edits, func(a, b edit) int { return cmp.Or(a.at-b.at, a.length-b.length) })
	var out strings.Builder
	done := 0
	for _, e := range in.edits {
		out.WriteString(source[done:e.at])
		out.WriteString(e.text)
		done = e.at + e.length
	}
	return out.String() + source[done:] + "\nvar _ = " + meterName + ".Step\n"
}

func (in *instrumenter) insert(at token.Pos, text string) {
	in.edits = append(in.edits, edit{at: in.position(at).Offset, text: text})
}

// wrapping is text for either side of a node.
type wrapping struct{ before, after string }

// walk makes edits in the order of their texts: what opens on the way down, and what closes on the way up.
func (in *instrumenter) walk(root ast.Node) {
	var path []ast.Node
	wrapped := map[ast.Node][]wrapping{}
	ast.Inspect(root, func(n ast.Node) bool {
		if n == nil {
			n, path = path[len(path)-1], path[:len(path)-1]
			for _, w := range slices.Backward(wrapped[n]) {
				in.insert(n.End(), w.after)
			}
			return true
		}
		if expression, isExpression := n.(ast.Expr); isExpression && in.info.Types[expression].Value != nil {
			return false // a constant must stay one
		}
		in.visit(n, func(part ast.Node, before, after string) {
			wrapped[part] = append(wrapped[part], wrapping{before, after})
		})
		for _, w := range wrapped[n] {
			in.insert(n.Pos(), w.before)
		}
		path = append(path, n)
		return true
	})
}

func (in *instrumenter) visit(n ast.Node, wrap func(part ast.Node, before, after string)) {
	switch n := n.(type) {
	case *ast.FuncDecl:
		if n.Body != nil {
			in.insert(n.Body.Lbrace+1, in.step(n, mark{}, 2))
		}
	case *ast.ForStmt:
		in.insert(n.Body.Lbrace+1, fmt.Sprintf("%s.Spend(%d);", meterName, in.ticks(n.Cond)+in.ticks(n.Post)-1))
	case *ast.RangeStmt:
		in.insert(n.Body.Lbrace+1, meterName+".Spend(1);")
	case *ast.BlockStmt:
		in.statements(n.List)
	case *ast.CaseClause:
		in.insert(n.Colon+1, in.step(n, mark{}, 1))
		in.statements(n.Body)
	case *ast.CommClause:
		in.insert(n.Colon+1, in.step(n, mark{}, channelTicks))
		in.statements(n.Body)
	case *ast.IfStmt:
		if next, isChained := n.Else.(*ast.IfStmt); isChained {
			wrap(next, "{"+in.step(next, mark{isStatement: true}, in.ticks(next)), "}")
		}
	case *ast.SwitchStmt:
		if cases := in.constantCases(n); len(cases) > 0 {
			wrap(n.Tag, in.traced("Among", len(cases)), ", "+strings.Join(cases, ", ")+")")
		}
	case *ast.BinaryExpr:
		if name := operators[n.Op]; name != "" && in.isTraceable(n) {
			wrap(n, in.traced(name, 1), ")")
			in.edits = append(in.edits, edit{in.position(n.OpPos).Offset, len(n.Op.String()), ","})
		}
	case *ast.CallExpr:
		if slices.Contains([]string{"make", "strings.Repeat", "bytes.Repeat", "slices.Repeat"}, calleeOf(in.info, n)) && len(n.Args) > 1 {
			if count := n.Args[len(n.Args)-1]; in.is(count, types.IsInteger) && in.info.Types[count].Value == nil {
				wrap(count, meterName+".Bulk(", ")")
			}
		}
	}
}

func (in *instrumenter) statements(list []ast.Stmt) {
	isBranch := true
	for _, statement := range list {
		switch statement.(type) {
		case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
			continue
		}
		text := in.step(statement, mark{isStatement: true, isBranch: isBranch}, in.ticks(statement))
		isBranch = false
		switch s := statement.(type) {
		case *ast.ReturnStmt:
			text += fmt.Sprintf("if %[1]s.Locating { %[1]s.Returning() };", meterName)
		case *ast.AssignStmt:
			if name, isName := s.Lhs[0].(*ast.Ident); isName && s.Tok != token.DEFINE && in.is(name, types.IsString) && in.joinsStrings(s) {
				text += meterName + ".Copying(" + name.Name + ");"
			}
		case *ast.IfStmt, *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt, *ast.LabeledStmt:
			isBranch = true
		}
		in.insert(statement.Pos(), text)
	}
}

func (in *instrumenter) joinsStrings(s *ast.AssignStmt) bool {
	_, isSum := s.Rhs[0].(*ast.BinaryExpr)
	return isSum || s.Tok == token.ADD_ASSIGN
}

// step returns the statement that reports a new mark.
func (in *instrumenter) step(n ast.Node, m mark, ticks int) string {
	if len(in.marks) == maxMarks {
		return ""
	}
	m.file, m.line, m.last, m.function = in.file, in.position(n.Pos()).Line, in.position(n.End()).Line, in.function
	in.marks = append(in.marks, m)
	return fmt.Sprintf("%s.Step(%d, %d);", meterName, len(in.marks)-1, ticks)
}

func (in *instrumenter) traced(name string, sites int) string {
	in.sites += sites
	return fmt.Sprintf(" %s.%s(%d, ", meterName, name, in.sites-sites)
}

func (in *instrumenter) is(e ast.Expr, sort types.BasicInfo) bool {
	t := in.info.TypeOf(e)
	if t == nil {
		return false
	}
	basic, isBasic := t.Underlying().(*types.Basic)
	return isBasic && basic.Info()&sort != 0
}

// isTraceable reports whether a generic function would work in the same type as the operator does, and give the same type.
func (in *instrumenter) isTraceable(e *ast.BinaryExpr) bool {
	_, givesPlainType := in.info.TypeOf(e).(*types.Basic)
	return in.is(e.X, types.IsOrdered) && in.is(e.Y, types.IsOrdered) && (in.hasOwnType(e.X) || in.hasOwnType(e.Y)) && (givesPlainType || e.Op == token.REM)
}

// hasOwnType is false for what may take its type from its surroundings, as 1<<n does.
func (in *instrumenter) hasOwnType(e ast.Expr) bool {
	if in.info.Types[e].Value != nil {
		return false
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return in.hasOwnType(e.X)
	case *ast.UnaryExpr:
		return in.hasOwnType(e.X)
	case *ast.BinaryExpr:
		return in.hasOwnType(e.X) || e.Op != token.SHL && e.Op != token.SHR && in.hasOwnType(e.Y)
	default:
		return true
	}
}

func (in *instrumenter) constantCases(s *ast.SwitchStmt) (cases []string) {
	if s.Tag == nil || !in.is(s.Tag, types.IsInteger|types.IsString) || !in.hasOwnType(s.Tag) {
		return nil
	}
	for _, clause := range s.Body.List {
		for _, each := range clause.(*ast.CaseClause).List {
			if c := in.info.Types[each].Value; c != nil && (c.Kind() == constant.Int || c.Kind() == constant.String) && len(cases) < maxCases {
				cases = append(cases, c.ExactString())
			}
		}
	}
	return cases
}
