package gotest

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/golang/impact"
	"proofmark/internal/lang/reach"
	"proofmark/internal/lang/testrun"
)

var testName = regexp.MustCompile(`^(Test|Fuzz|Example)($|\P{Ll})`)

func parse(tree, file string) (*ast.File, *token.FileSet, string) {
	source, _ := reach.Read(tree, file)
	positions := token.NewFileSet()
	syntax, _ := parser.ParseFile(positions, file, source, parser.SkipObjectResolution) // the compiler will tell of errors
	return syntax, positions, source
}

// testsIn returns the tests that a job's sources declare.
func (j job) testsIn(tree string) (tests []testrun.Outcome) {
	files := slices.Clone(j.files)
	for i := 0; j.files == nil && i < len(j.folders); i++ {
		files = append(files, sourcesIn(tree, j.folders[i])...)
	}
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return !impact.IsTest(file) }) {
		syntax, positions, source := parse(tree, file)
		for _, declaration := range syntax.Decls {
			f, isFunction := declaration.(*ast.FuncDecl)
			if !isFunction || f.Recv != nil || f.Body == nil || !testName.MatchString(f.Name.Name) || f.Name.Name == "TestMain" {
				continue
			}
			body := source[positions.Position(f.Body.Pos()).Offset:min(positions.Position(f.Body.End()).Offset, len(source))]
			if !strings.HasPrefix(f.Name.Name, "Example") || strings.Contains(strings.ToLower(body), "output:") {
				tests = append(tests, testrun.Outcome{
					ID: file + "::" + f.Name.Name, File: file, Line: positions.Position(f.Pos()).Line, Body: verdict.Digest(strings.Join(strings.Fields(body), " ")),
				})
			}
		}
	}
	return tests
}

// block is a run of statements that a passing package's tests entered. Each end is a line and a column.
type block struct{ from, to [2]int }

func (b block) holds(at token.Position) bool {
	place := []int{at.Line, at.Column}
	return slices.Compare(b.from[:], place) <= 0 && slices.Compare(place, b.to[:]) < 0
}

func (t *tester) readCoverage(e *events) error {
	blocks := map[string][]block{}
	err := t.do(`cat "$HOME"/covered/* | sort -u; rm -f "$HOME"/covered/*`, func(line string) {
		var b block
		colon := max(strings.LastIndex(line, ":"), 0)
		if _, err := fmt.Sscanf(line[colon:], ":%d.%d,%d.%d", &b.from[0], &b.from[1], &b.to[0], &b.to[1]); err == nil {
			file := path.Join(e.fromRoot(path.Dir(line[:colon])), path.Base(line[:colon]))
			blocks[file] = append(blocks[file], b)
		}
	})
	for file, entered := range blocks {
		if slices.ContainsFunc(t.plan.Lines, func(line lang.Line) bool { return line.File == file }) {
			for number, wasRun := range linesRun(t.tree, file, entered) {
				t.run.Covered[lang.Line{File: file, Number: number}] = wasRun
			}
		}
	}
	return err
}

// linesRun counts a line only if every statement that starts on it ran.
func linesRun(tree, file string, entered []block) map[int]bool {
	syntax, positions, _ := parse(tree, file)
	lines := map[int]bool{}
	note := func(statements ...ast.Stmt) {
		for _, statement := range statements {
			switch s := statement.(type) {
			case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
				continue
			case *ast.LabeledStmt:
				statement = s.Stmt
			}
			at := positions.PositionFor(statement.Pos(), false)
			others, isSeen := lines[at.Line]
			lines[at.Line] = (others || !isSeen) && slices.ContainsFunc(entered, func(b block) bool { return b.holds(at) })
		}
	}
	ast.Inspect(syntax, func(n ast.Node) bool {
		switch x := n.(type) {
		case *ast.BlockStmt:
			note(x.List...)
		case *ast.CaseClause:
			note(x.Body...)
		case *ast.CommClause:
			note(x.Body...)
		case *ast.IfStmt:
			if chained, isChained := x.Else.(*ast.IfStmt); isChained {
				note(chained)
			}
		}
		return true
	})
	return lines
}
