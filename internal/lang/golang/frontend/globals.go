package frontend

import (
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"slices"
	"strconv"
	"strings"
)

// This file is the allow-list for a package as a whole: what it imports, what runs before any call, and which variables never change.

// inertDirectives change no meaning. A build constraint has already done its work, in choosing the files.
var inertDirectives = []string{"//go:build", "//go:fix", "//go:generate", "//go:noinline"}

// newestVersion is the last whose meaning has been checked against this package.
const newestVersion = "go1.26"

func (p *program) admitVersion(language string, file *ast.File) {
	if version.Compare(version.Lang(language), newestVersion) > 0 {
		p.refuse(file.Name, "a version of Go that is newer than proofmark's")
	}
}

func (p *program) admitFile(file *ast.File) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			word, _, _ := strings.Cut(comment.Text, " ")
			isDirective := strings.HasPrefix(word, "//go:") || word == "//line" || word == "/*line"
			if isDirective && !slices.Contains(inertDirectives, word) {
				p.refuse(comment, "a compiler directive")
			}
		}
	}
	p.admitVersion(file.GoVersion, file)
	for _, spec := range file.Imports {
		name, _ := strconv.Unquote(spec.Path.Value)
		if !slices.Contains(harmless, name) {
			p.refuse(spec, "an import of "+name)
		}
		if spec.Name != nil && spec.Name.Name == "." {
			p.refuse(spec, "a dot import")
		}
	}
}

func (p *program) admitDeclarations(file *ast.File) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil && decl.Name.Name == "init" {
				p.refuse(decl, "an init function")
			} else if decl.Body == nil {
				p.refuse(decl, "a function with no body")
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if values, ok := spec.(*ast.ValueSpec); ok && decl.Tok == token.VAR && p.runsCode(values) {
					p.pureInitialiser(values)
				}
			}
		}
	}
}

func (p *program) runsCode(spec *ast.ValueSpec) (runs bool) {
	ast.Inspect(spec, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			runs = runs || !p.isConversion(node)
		case *ast.UnaryExpr:
			runs = runs || node.Op == token.ARROW
		case *ast.FuncLit:
			return false
		}
		return true
	})
	return runs
}

// admitChecked refuses code that uses what has no model.
func (p *program) admitChecked(code ast.Node) {
	for _, fault := range p.faults {
		if fault < code.Pos() || code.End() <= fault {
			continue
		}
		at, construct := code, "code whose types are not known"
		ast.Inspect(code, func(node ast.Node) bool {
			if node == nil || fault < node.Pos() || node.End() <= fault {
				return false
			}
			at = node
			if selector, ok := node.(*ast.SelectorExpr); ok && selector.Sel.Pos() == fault {
				construct = "a use of " + types.ExprString(selector)
			}
			return true
		})
		p.refuse(at, construct)
	}
}

func isGlobal(v *types.Var) bool { return v.Pkg() != nil && v.Parent() == v.Pkg().Scope() }

// initialiser returns what a package-level variable holds for good, or nil if that is its zero value.
func (p *program) initialiser(v *types.Var, mention ast.Node) ast.Expr {
	var spec *ast.ValueSpec
	at := 0
	for _, use := range p.uses[v] {
		if p.info.Defs[use] == v {
			spec = p.parents[use].(*ast.ValueSpec)
			at = slices.Index(spec.Names, use)
		} else if !p.onlyReads(use) {
			p.refuse(mention, "the package-level variable "+v.Name()+", which may change")
		}
	}
	if spec == nil || len(spec.Values) > 0 && len(spec.Values) != len(spec.Names) {
		p.refuse(mention, "the package-level variable "+v.Name())
	}
	if p.pureInitialiser(spec); len(spec.Values) == 0 {
		return nil
	}
	return spec.Values[at]
}

// onlyReads reports whether a mention of a variable neither changes it nor yields a way to.
func (p *program) onlyReads(e ast.Expr) bool {
	parent, held := p.parent(e)
	t := p.info.TypeOf(e)
	switch parent := parent.(type) {
	case *ast.IndexExpr:
		if parent.X == held {
			return p.onlyReads(parent)
		}
	case *ast.SelectorExpr:
		selection := p.info.Selections[parent]
		return selection != nil && selection.Kind() == types.FieldVal && p.onlyReads(parent)
	case *ast.AssignStmt:
		if slices.Contains(parent.Lhs, held) {
			return false
		}
	case *ast.IncDecStmt:
		return false
	case *ast.UnaryExpr:
		if parent.Op == token.AND {
			return false
		}
	case *ast.SliceExpr:
		if parent.X == held {
			return t != nil && isBasic(t, types.IsString)
		}
	case *ast.RangeStmt:
		if parent.X != held || t == nil {
			return false
		}
		if slice, isSlice := t.Underlying().(*types.Slice); isSlice {
			t = slice.Elem()
		}
	case *ast.CallExpr:
		if p.builtin(parent) == "len" {
			return true
		}
	}
	if pair, isPair := t.(*types.Tuple); isPair { // a map's item, and whether it is there
		t = pair.At(0).Type()
	}
	return t != nil && (isFlat(t) || isError(t))
}
