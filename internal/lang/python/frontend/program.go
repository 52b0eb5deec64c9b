// Package frontend translates Python to the IR, from an allow-list. Whatever it cannot translate exactly,
// it refuses, naming the construct and its line.
//
// Load checks all that importing a snapshot runs. Functions are translated later, and only if reached.
// Where a case depends on types that are not known here, the translation gets stuck in that case, and it is
// left to the proof to show that it cannot happen.
package frontend

import (
	"maps"
	"slices"
	"strings"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

// ImplPrefix starts the name of the bodiless function that stands for a law's call of the candidate.
const ImplPrefix = "impl."

// Source is one module of one side's snapshot.
type Source struct {
	Name      string // dotted
	File      string // for positions
	IsPackage bool
	Tree      value.Value // what syntax_export.export gives; None for a namespace package
}

// Program is a snapshot whose import is known to run nothing but definitions. It is not safe for concurrent use.
type Program struct {
	modules   map[string]*module
	ordered   []*module
	entry     *module
	isSpec    bool
	classes   map[*node]*class
	classList []*class // in the order of the sources
	functions map[*node]*ir.Function
	frames    map[*ir.Function]int
	readOnly  map[*node]bool // the mutable constants that have passed requireUnchanging
}

type module struct {
	name, file string
	isPackage  bool
	tree       *node
	program    *Program
}

// Load checks what importing the snapshot runs. Any imported module that is not among sources is standard
// or installed. Errors are *ir.Unsupported.
func Load(sources []Source, entry string, isSpec bool) (*Program, error) {
	p := &Program{
		modules: map[string]*module{}, isSpec: isSpec, classes: map[*node]*class{},
		functions: map[*node]*ir.Function{}, frames: map[*ir.Function]int{}, readOnly: map[*node]bool{},
	}
	for _, source := range sources {
		m := &module{name: source.Name, file: source.File, isPackage: source.IsPackage, program: p}
		m.tree = readNode(source.Tree, nil, "")
		top := openScope(m.tree, nil, m)
		assignScopes(m.tree, top)
		p.modules[m.name], p.ordered = m, append(p.ordered, m)
	}
	if p.entry = p.modules[entry]; p.entry == nil {
		return nil, &ir.Unsupported{Construct: "a module whose source is missing", At: ir.Position{File: entry, Line: 1}}
	}
	err := attempt(func() {
		for _, m := range p.ordered {
			m.readClasses()
		}
		for _, m := range p.ordered {
			m.check()
		}
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Function translates what a caller gets from the entry module under that name, with all that it calls.
func (p *Program) Function(name string) (*ir.Function, error) {
	return p.translate(func() *node { return p.definitionNamed(name) })
}

// FunctionAt translates the top-level def whose `def` is on that line.
func (p *Program) FunctionAt(file string, line int) (*ir.Function, error) {
	return p.translate(func() *node { return p.definitionAt(file, line) })
}

// Frames bounds the levels of Python's stack that one run of f takes, apart from the functions that it
// calls in the IR. Comprehensions, lambdas and builtins take levels that the IR does not show.
func (p *Program) Frames(f *ir.Function) int { return max(1, p.frames[f]) }

// Class returns the class that the entry module binds to that name, or false if it binds nothing.
func (p *Program) Class(name string) (*ir.Class, bool, error) {
	found, bound := p.entry.lookUp(name, maxAliases)
	if !bound {
		return nil, false, nil
	}
	var translated *ir.Class
	err := attempt(func() {
		if found.kind != aClass || found.node.text("name") != name {
			panic(p.entry.bindingOf(name).refusal("the name %s, which is not bound once to a class of that name", name))
		}
		translated = p.classes[found.node].translated(found.node)
	})
	return translated, true, err
}

// Classes returns every class of the snapshot by its name. One whose instances the IR cannot hold is nil.
func (p *Program) Classes() map[string]*ir.Class {
	all := map[string]*ir.Class{}
	for _, c := range p.classList {
		name := c.node.text("name")
		if attempt(func() { all[name] = c.translated(c.node) }) != nil {
			all[name] = nil
		}
	}
	return all
}

// Pure returns nil if the function is deterministic, has no effects and keeps no state, given arguments
// that hold no set.
func (p *Program) Pure(name string) error {
	return attempt(func() { p.requirePure(p.definitionNamed(name)) })
}

// PureAt is Pure for the top-level def whose `def` is on that line.
func (p *Program) PureAt(file string, line int) error {
	return attempt(func() { p.requirePure(p.definitionAt(file, line)) })
}

func (p *Program) translate(find func() *node) (*ir.Function, error) {
	var f *ir.Function
	// A failure leaves functions half made, and finished ones may call those.
	before := maps.Clone(p.functions)
	err := attempt(func() { f = p.lowered(find()) })
	if err != nil {
		p.functions = before
	}
	return f, err
}

func (p *Program) definitionNamed(name string) *node {
	switch found, _ := p.entry.lookUp(name, maxAliases); found.kind {
	case aFunction:
		return found.node
	case unusable:
		panic(p.entry.bindingOf(name).refusal("%s", found.name))
	default:
		panic(p.entry.bindingOf(name).refusal("the name %s, which is not bound by a def", name))
	}
}

func (p *Program) definitionAt(file string, line int) *node {
	for _, m := range p.ordered {
		for _, statement := range m.tree.all("body") {
			if m.file == file && statement.isFunction() && statement.line == line {
				return statement
			}
		}
	}
	panic(&ir.Unsupported{Construct: "a function that is not a top-level def", At: ir.Position{File: file, Line: line}})
}

func (m *module) scope() *scope { return m.tree.inner }

// bindingOf is the best place to report a name at.
func (m *module) bindingOf(name string) *node {
	if bindings := m.scope().bindings[name]; len(bindings) > 0 {
		return bindings[len(bindings)-1]
	}
	return m.tree
}

func (m *module) submodule(name string) *module { return m.program.modules[m.name+"."+name] }

// isHidden reports whether a package on the way to m binds the name of its submodule to something else.
func (m *module) isHidden() bool {
	dot := strings.LastIndex(m.name, ".")
	if dot < 0 {
		return false
	}
	parent := m.program.modules[m.name[:dot]]
	if parent == nil {
		return true
	}
	name := m.name[dot+1:]
	found, bound := parent.lookUp(name, 1)
	return bound && found.module != m || parent.isHidden()
}

// importedFrom is the absolute name of the module in a `from` import.
func (m *module) importedFrom(statement *node) string {
	var parts []string
	if level := statement.data.Get("level").Int.Int(); level > 0 {
		parts = strings.Split(m.name, ".")
		if m.isPackage {
			level--
		}
		if level >= len(parts) {
			return "."
		}
		parts = parts[:len(parts)-level]
	}
	if name := statement.text("module"); name != "" {
		parts = append(parts, name)
	}
	return strings.Join(parts, ".")
}

// imports reports whether m surely makes sub an attribute of its package.
func (m *module) imports(sub *module) bool {
	return slices.ContainsFunc(m.tree.all("body"), func(statement *node) bool {
		return statement.is("Import") && slices.ContainsFunc(statement.children, func(alias *node) bool {
			return strings.HasPrefix(alias.text("name")+".", sub.name+".")
		})
	})
}

// isSkipped reports whether n is inside `if __name__ == "__main__":`, which an import does not run.
func (m *module) isSkipped(n *node) bool {
	for n.parent != nil && n.parent != m.tree {
		n = n.parent
	}
	if !n.is("If") || n.one("orelse") != nil {
		return false
	}
	test := n.one("test")
	if !test.is("Compare") || !slices.Equal(test.texts("ops"), []string{"Eq"}) {
		return false
	}
	left, right := test.one("left"), test.one("comparators")
	return left.is("Name") && left.text("id") == "__name__" && right.isText() && right.literal().Text == "__main__"
}
