// Package frontend translates Go to the IR, exactly or not at all, and says which functions are pure.
//
// It is trusted. Whatever it does not list is refused, by a panic with an *ir.Unsupported that its entry points catch.
package frontend

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"sync"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// Source is one file of a package.
type Source struct {
	Path string // as reports name it
	Text string
}

// Assumptions are what every proof about Go rests on.
var Assumptions = []string{"arguments share no parts, and int has 64 bits", "no other package alters a variable of this one or of the standard library"}

// ModelAssumptions are added for a proof by the solver.
var ModelAssumptions = []string{
	"there is enough time, and memory for every slice and string",
	"the goroutine's stack can grow by 32 MB, and the oracle's has no limit",
}

// frameBytes is how much of the stack counts as one of the prover's frames, of which there are fewer than a thousand.
const frameBytes = 16 << 10

// program is one package, and the models of those that it imports.
type program struct {
	files   *token.FileSet
	own     []*ast.File
	pkg     *types.Package
	info    *types.Info
	faults  []token.Pos // of type errors, which in code that compiles are uses of what has no model
	models  map[string]*types.Package
	decls   map[*types.Func]*ast.FuncDecl
	parents map[ast.Node]ast.Node
	uses    map[types.Object][]*ast.Ident

	mutex  sync.Mutex
	frames map[*ir.Function]int
	pure   map[*ast.ValueSpec]bool // the initialisers that have been found so
}

// Translate reads all the files that are compiled into one package. goVersion is its language version, as "1.22" or "go1.22".
func Translate(files []Source, goVersion string) (lang.Translation, error) {
	p := &program{
		files: token.NewFileSet(), models: map[string]*types.Package{}, decls: map[*types.Func]*ast.FuncDecl{},
		parents: map[ast.Node]ast.Node{}, uses: map[types.Object][]*ast.Ident{}, frames: map[*ir.Function]int{}, pure: map[*ast.ValueSpec]bool{},
		info: &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			Selections: map[*ast.SelectorExpr]*types.Selection{}, Instances: map[*ast.Ident]types.Instance{},
		},
	}
	if err := p.attempt(func() { p.load(files, goVersion) }); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *program) load(sources []Source, goVersion string) {
	if strconv.IntSize != 64 || len(sources) == 0 {
		panic(&ir.Unsupported{Construct: "a package with no files, or a machine whose int is not 64 bits"})
	}
	for _, source := range sources {
		file, err := parser.ParseFile(p.files, source.Path, source.Text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			panic(&ir.Unsupported{Construct: "a file that proofmark's own parser cannot read", At: ir.Position{File: source.Path}})
		}
		p.admitFile(file)
		p.own = append(p.own, file)
	}
	config := types.Config{Importer: p, Sizes: sizes, Error: func(err error) {
		// A use of what has no model can also make a variable seem unused.
		if fault := err.(types.Error); !strings.HasPrefix(fault.Msg, "declared and not used") { //nolint:errorlint // go/types says so
			p.faults = append(p.faults, fault.Pos)
		}
	}}
	if goVersion != "" {
		config.GoVersion = "go" + strings.TrimPrefix(goVersion, "go")
	}
	p.admitVersion(config.GoVersion, p.own[0])
	p.pkg, _ = config.Check("own", p.files, p.own, p.info) // its errors have been noted
	for _, file := range p.own {
		p.index(file)
	}
	for _, file := range p.own {
		p.admitDeclarations(file)
	}
}

// index notes each node's parent, each function's declaration and each mention of a variable.
func (p *program) index(file *ast.File) {
	ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool {
		if len(stack) > 0 {
			p.parents[node] = stack[len(stack)-1]
		}
		switch node := node.(type) {
		case *ast.FuncDecl:
			if declared, ok := p.info.Defs[node.Name].(*types.Func); ok {
				p.decls[declared] = node
			}
		case *ast.Ident:
			object := p.info.ObjectOf(node)
			if object == nil && p.pkg != nil {
				object = p.pkg.Scope().Lookup(node.Name) // code that was not checked may mean it
			}
			p.uses[object] = append(p.uses[object], node)
		}
		return true
	})
}

// parent skips parentheses. It also returns the outermost of them, which is what the parent holds.
func (p *program) parent(e ast.Expr) (ast.Node, ast.Expr) {
	for {
		paren, isParen := p.parents[e].(*ast.ParenExpr)
		if !isParen {
			return p.parents[e], e
		}
		e = paren
	}
}

func (p *program) position(node ast.Node) ir.Position {
	at := p.files.PositionFor(node.Pos(), false)
	return ir.Position{File: at.Filename, Line: at.Line}
}

func (p *program) refuse(node ast.Node, construct string) {
	panic(&ir.Unsupported{Construct: construct, At: p.position(node)})
}

func refusal(work func()) (unsupported *ir.Unsupported) {
	defer func() {
		cause := recover()
		if unsupported, _ = cause.(*ir.Unsupported); unsupported == nil && cause != nil {
			panic(cause)
		}
	}()
	work()
	return nil
}

func (p *program) attempt(work func()) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if unsupported := refusal(work); unsupported != nil {
		return unsupported
	}
	return nil
}

// named finds the function that a spec's name stands for, unless a worker could take it to mean another.
func (p *program) named(name string) *types.Func {
	if strings.Contains(name, ".") {
		panic(&ir.Unsupported{Construct: "a method as the subject"})
	}
	names := p.pkg.Scope().Names()
	if !token.IsExported(name) || !slices.Contains(names, name) {
		names = slices.DeleteFunc(names, func(each string) bool { return lang.Folded(each) != lang.Folded(name) })
	}
	if len(names) == 1 || token.IsExported(name) {
		if found := lang.Namesakes(name, names); len(found) == 1 {
			if function, ok := p.pkg.Scope().Lookup(found[0]).(*types.Func); ok && p.decls[function] != nil {
				return function
			}
		}
	}
	panic(&ir.Unsupported{Construct: "the name " + name + ", which is not that of just one plain function"})
}

// Function implements lang.Translation.
func (p *program) Function(name string) (f *ir.Function, err error) {
	err = p.attempt(func() { f, _ = p.entry(p.named(name)) })
	return f, err
}

// Signature implements lang.Typed.
func (p *program) Signature(name string) (signature *lang.Signature, err error) {
	err = p.attempt(func() { _, signature = p.entry(p.named(name)) })
	return signature, err
}

// Pure implements lang.Translation.
func (p *program) Pure(name string) error {
	return p.attempt(func() { p.pureEntry(p.named(name)) })
}

// Frames implements lang.Translation.
func (p *program) Frames(f *ir.Function) int {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return 1 + p.frames[f]/frameBytes
}

var errUnnamed = &ir.Unsupported{Construct: "a function that has no name"}

// A Go spec has no predicates, laws or classes.

func (*program) FunctionAt(*verdict.Position) (*ir.Function, error) { return nil, errUnnamed }
func (*program) PureAt(*verdict.Position) error                     { return errUnnamed }
func (*program) Callee(*ir.Function) (string, bool)                 { return "", false }
func (*program) Class(string) (*ir.Class, bool, error)              { return nil, false, nil }
func (*program) Classes() map[string]*ir.Class                      { return nil }
