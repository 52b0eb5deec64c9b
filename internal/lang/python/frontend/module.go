package frontend

import (
	"slices"
	"strings"
)

// harmlessDunders are the special names that a module may bind.
var harmlessDunders = words(`__all__ __author__ __doc__ __license__ __version__`)

// check refuses a module whose import could do more than bind its names.
func (m *module) check() {
	top, _, _ := strings.Cut(m.name, ".")
	if reservedModules[top] || reservedModules[strings.TrimPrefix(top, "_")] || isDunder(top) {
		panic(m.tree.refusal("a project module with the name of the standard module %s", top))
	}
	for _, statement := range m.tree.all("body") {
		if !m.isSkipped(statement) {
			m.checkStatement(statement)
			checkNoPatching(statement)
		}
	}
}

func (m *module) checkStatement(n *node) {
	switch {
	case n.isInert():
	case n.is("Import", "ImportFrom"):
		m.checkImport(n)
	case n.isFunction():
		m.checkDecorators(n)
		checkSignature(n)
	case n.is("ClassDef"):
		m.program.classes[n].check()
	case n.is("Assign", "AnnAssign", "TypeAlias"):
		checkAssignment(n)
	case n.is("If") && externalName(n.one("test")) == "typing.TYPE_CHECKING" && n.one("orelse") == nil:
		checkAtImport(n.one("test"))
	case n.is("Expr") && n.one("value").is("Call") && m.specMethod(n.one("value").one("func")) == "example":
		checkArguments(n.one("value"))
	case n.is("Expr") && n.one("value").is("Call"):
		panic(n.refusal("a call of %s on import", n.one("value").one("func").spelling()))
	default:
		panic(n.refusal("%s that runs on import", n.construct()))
	}
}

// checkNoPatching looks even in functions that a proof does not reach, as callers may run those too.
func checkNoPatching(statement *node) {
	for n := range statement.walk() {
		name := boundName(n)
		switch {
		case isDunder(name) && strings.HasSuffix(name, "__") && !harmlessDunders[name] && n.scope.find(name).scope.isModule() && !n.is("arg"):
			panic(n.refusal("a module that binds %s", name))
		case n.is("Global") && slices.ContainsFunc(n.texts("names"), isDunder):
			panic(n.refusal("a global statement for a special name"))
		case n.is("Attribute", "Subscript") && !n.isRead() && isShared(n.one("value")):
			panic(n.refusal("a change to %s", n.one("value").spelling()))
		case n.is("Name") && slices.Contains([]string{"builtins.globals", "builtins.exec", "builtins.__builtins__"}, externalName(n)):
			panic(n.refusal("a use of %s", n.spelling()))
		case slices.Contains([]string{"setattr", "delattr", "vars"}, calledName(n)) && isShared(n.one("args")):
			panic(n.refusal("a call of %s on %s", calledName(n), n.one("args").spelling()))
		}
	}
}

// isShared reports whether n is part of a module, a class or a function.
func isShared(n *node) bool {
	for n.is("Attribute", "Subscript") {
		n = n.one("value")
	}
	kind := resolve(n).kind
	return kind == aModule || kind == aClass || kind == aFunction || kind == external
}

func (m *module) checkImport(n *node) {
	for _, alias := range n.children {
		name := alias.text("name")
		if name == "*" || slices.Contains(fieldMarkers, name) {
			panic(n.refusal("an import of %s", name))
		}
		if n.is("ImportFrom") {
			if from := m.importedFrom(n); from == "__future__" && name != "annotations" {
				panic(n.refusal("an import of %s from __future__", name))
			}
			name = m.importedFrom(n)
		}
		if m.program.modules[name] == nil && !quietModules[name] && (!m.program.isSpec || !specModules[name]) {
			panic(n.refusal("an import of %s", name))
		}
	}
}

// checkLocalImport allows only what cannot fail, as it may be on a path that no test has taken.
func checkLocalImport(n *node) {
	for _, alias := range n.children {
		name := alias.text("name")
		known := quietModules[name]
		if n.is("ImportFrom") {
			name = n.scope.module.importedFrom(n) + "." + name
			_, isConstant := standardConstants[name]
			from, _, _ := strings.Cut(name, ".")
			known = quietModules[from] && (isConstant || scalarFunctions[name] || containerFunctions[name] || lazyFunctions[name])
		}
		if !known {
			panic(n.refusal("an import of %s inside a function", name))
		}
	}
}

func checkAssignment(n *node) {
	for _, child := range n.children {
		switch child.role {
		case "value", "annotation":
			checkAtImport(child)
		default:
			for part := range child.walk() {
				if !part.is("Name", "Tuple") {
					panic(n.refusal("an assignment on import to anything but a name"))
				}
			}
		}
	}
}

// checkSignature covers the parts of a def that are evaluated when it is defined.
func checkSignature(function *node) {
	if function.one("type_params") != nil {
		panic(function.refusal("type parameters"))
	}
	for _, part := range slices.Concat(annotationsOf(function), function.one("args").all("defaults", "kw_defaults")) {
		checkAtImport(part)
	}
}

func annotationsOf(function *node) []*node {
	annotations := function.all("returns")
	for _, parameter := range function.one("args").children {
		annotations = append(annotations, parameter.all("annotation")...)
	}
	return annotations
}

// checkDecorators allows only ours, which give back the very function that they are given.
func (m *module) checkDecorators(function *node) {
	for _, decorator := range function.all("decorator_list") {
		callee := decorator
		if decorator.is("Call") {
			callee = decorator.one("func")
		}
		name, method := externalName(callee), m.specMethod(callee)
		switch isCall := callee != decorator; {
		case m.program.isSpec && (name == "proofmark.spec" && decorator.one("args") == nil || name == "proofmark.law" && !isCall):
			checkBound(callee)
		case isCall && method == "raises", !isCall && (method == "requires" || method == "ensures" || method == "proposes"):
		default:
			panic(decorator.refusal("the decorator %s", callee.spelling()))
		}
		checkArguments(decorator)
	}
}

// specMethod is the name of the method in `f.requires`, if f is a function under @spec; otherwise "".
func (m *module) specMethod(n *node) string {
	if !m.program.isSpec || !n.is("Attribute") {
		return ""
	}
	if owner := resolve(n.one("value")); owner.kind != aFunction || !hasDecorator(owner.node, "proofmark.spec") {
		return ""
	}
	checkBound(n.one("value"))
	return n.text("attr")
}

func hasDecorator(definition *node, name string) bool {
	return slices.ContainsFunc(definition.all("decorator_list"), func(decorator *node) bool {
		return externalName(decorator) == name || calledName(decorator) == name
	})
}

func (m *module) postponesAnnotations() bool {
	return slices.ContainsFunc(m.tree.all("body"), func(n *node) bool {
		return n.is("ImportFrom") && m.importedFrom(n) == "__future__"
	})
}
