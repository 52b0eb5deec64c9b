package frontend

import (
	"slices"
	"strings"
)

// scope is a module, a class body, a function or a comprehension.
type scope struct {
	node     *node
	parent   *scope
	module   *module
	bindings map[string][]*node // every node that binds or deletes each name
	declared map[string]bool    // names in a global or nonlocal statement
}

// variable is a name in the scope that binds it.
type variable struct {
	scope *scope
	name  string
}

func (v variable) bindings() []*node { return v.scope.bindings[v.name] }

func openScope(n *node, parent *scope, m *module) *scope {
	n.inner = &scope{node: n, parent: parent, module: m, bindings: map[string][]*node{}, declared: map[string]bool{}}
	return n.inner
}

// function is the nearest scope that is not a comprehension.
func (s *scope) function() *scope {
	for s.node.isComprehension() {
		s = s.parent
	}
	return s
}

func (s *scope) isModule() bool { return s.parent == nil }

// isInClass reports a scope in which Python rewrites private names.
func (s *scope) isInClass() bool { return s != nil && (s.node.is("ClassDef") || s.parent.isInClass()) }

// assignScopes follows Python's rules on where each part of a definition is evaluated.
func assignScopes(n *node, s *scope) {
	n.scope = s
	if !s.module.isSkipped(n) {
		recordBinding(n, s)
	}
	if n.isFunction() || n.isComprehension() || n.is("ClassDef") {
		openScope(n, s, s.module)
	}
	for _, child := range n.children {
		switch {
		case n.isComprehension(), n.inner != nil && child.role == "body":
			assignScopes(child, n.inner)
		case child.in("comprehension", "iter") && n.index() == 0:
			assignScopes(child, s.parent)
		default:
			assignScopes(child, s)
		}
	}
}

func recordBinding(n *node, s *scope) {
	name := boundName(n)
	switch {
	case n.is("Global", "Nonlocal"):
		for _, declared := range n.texts("names") {
			s.declared[declared] = true
			if n.is("Global") {
				s.module.scope().declared[declared] = true
			}
		}
	case n.is("arg"):
		s = n.parent.parent.inner
	case n.in("NamedExpr", "target"):
		s = s.function()
	case n.in("AnnAssign", "target") && n.parent.one("value") == nil && (!s.node.isFunction() || !n.parent.flag("simple")):
		return // a bare annotation binds nothing, though in a function it makes the name local
	}
	if name != "" {
		s.bindings[name] = append(s.bindings[name], n)
	}
}

func boundName(n *node) string {
	switch n.kind {
	case "Name":
		if !n.isRead() {
			return n.text("id")
		}
	case "FunctionDef", "AsyncFunctionDef", "ClassDef", "ExceptHandler", "MatchAs", "MatchStar":
		return n.text("name")
	case "MatchMapping":
		return n.text("rest")
	case "arg":
		return n.text("arg")
	case "alias":
		if name := n.text("asname"); name != "" {
			return name
		}
		first, _, _ := strings.Cut(n.text("name"), ".")
		return first
	}
	return ""
}

// variableOf finds the scope of a Name. Builtins belong to the module's.
func variableOf(n *node) variable { return n.scope.find(n.text("id")) }

func (s *scope) find(name string) variable {
	for outer := s; !outer.isModule(); outer = outer.parent {
		if outer != s && outer.node.is("ClassDef") {
			continue
		}
		if outer.declared[name] || len(outer.bindings[name]) > 0 {
			return variable{outer, name}
		}
	}
	return variable{s.module.scope(), name}
}

// statementOf is the statement that makes a binding of an import, a definition or a plain assignment.
func statementOf(binding *node) *node {
	if binding.is("alias", "Name") {
		return binding.parent
	}
	return binding
}

// precedes reports whether a statement has always run by the time that use is evaluated.
func precedes(statement, use *node) bool {
	for n := use; n.parent != nil; n = n.parent {
		if n.role == "body" && n.parent.isFunction() && (n.parent == statement || n.parent.parent == statement) {
			return true // a function's own name is bound before its body can run
		}
		if n.parent == statement.parent && n.role == statement.role {
			return slices.Index(n.parent.children, statement) < slices.Index(n.parent.children, n)
		}
	}
	return false
}

// parameter is a parameter of a def or a lambda.
type parameter struct {
	*node
	fallback *node
}

func (p parameter) name() string { return p.text("arg") }

func parametersOf(function *node) []parameter {
	arguments := function.one("args")
	var parameters []parameter
	positional, defaults := arguments.all("posonlyargs", "args"), arguments.all("defaults")
	for i, n := range positional {
		p := parameter{node: n}
		if j := i - (len(positional) - len(defaults)); j >= 0 {
			p.fallback = defaults[j]
		}
		parameters = append(parameters, p)
	}
	defaults = arguments.all("kw_defaults")
	for i, n := range arguments.all("kwonlyargs") {
		p := parameter{node: n}
		if defaults[i].kind != "" {
			p.fallback = defaults[i]
		}
		parameters = append(parameters, p)
	}
	return parameters
}

// mentions lists the Names under n, and those in every nested function that they lead to.
func mentions(n *node) []*node {
	var names []*node
	roots := []*node{n}
	for i := 0; i < len(roots); i++ { // the list grows
		for name := range roots[i].walk() {
			if !name.is("Name") {
				continue
			}
			names = append(names, name)
			if m := resolve(name); m.kind == aFunction && !m.node.scope.isModule() && !slices.Contains(roots, m.node) {
				roots = append(roots, m.node)
			}
		}
	}
	return names
}

func isMentioned(v variable, n *node) bool {
	return slices.ContainsFunc(mentions(n), func(name *node) bool { return variableOf(name) == v })
}
