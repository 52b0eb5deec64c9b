package frontend

import (
	"slices"
	"strings"
)

type meaningKind int

const (
	aValue    meaningKind = iota // a local variable, or anything else that is known only when it runs
	aFunction                    // node is the def or the lambda
	aClass                       // node is the class statement
	aMember                      // of an enum: node is the class statement, and name the member
	aConstant                    // node is the expression that a module assigns to name
	aModule                      // of the project
	external                     // name is dotted: "math", "math.sqrt", "builtins.len"
	unusable                     // name says why
)

// meaning is what a name or a chain of attributes always stands for.
type meaning struct {
	kind   meaningKind
	node   *node
	name   string
	module *module
}

const maxAliases = 50

func cannotUse(why string) meaning { return meaning{kind: unusable, name: why} }

// resolve never refuses, since a name that is unusable matters only to code that is reached.
func resolve(n *node) meaning { return resolveWithin(n, maxAliases) }

// resolveUsable is resolve for code that runs.
func resolveUsable(n *node) meaning {
	m := resolve(n)
	if m.kind == unusable {
		panic(n.refusal("%s", m.name))
	}
	return m
}

// externalName is the dotted name of the standard object that n stands for, or "".
func externalName(n *node) string {
	if m := resolve(n); m.kind == external {
		return m.name
	}
	return ""
}

// calledName is the standard function that n is a call of, with no prefix for a builtin, or "".
func calledName(n *node) string {
	if !n.is("Call") {
		return ""
	}
	return shortName(externalName(n.one("func")))
}

func shortName(dotted string) string { return strings.TrimPrefix(dotted, "builtins.") }

func resolveWithin(n *node, steps int) meaning {
	switch {
	case n.is("Name"):
		return resolveName(n, steps)
	case n.is("Attribute"):
		return resolveAttribute(n, steps)
	default:
		return meaning{}
	}
}

func resolveName(n *node, steps int) meaning {
	v := variableOf(n)
	bindings := v.bindings()
	switch {
	case isDunder(v.name) && n.scope.isInClass():
		return cannotUse("the private name " + v.name)
	case v.scope.isModule():
		if found, bound := v.scope.module.lookUp(v.name, steps); bound {
			return found
		}
		if v.scope.module.submodule(v.name) != nil {
			return cannotUse("the name " + v.name + ", which importing a submodule binds")
		}
		return meaning{kind: external, name: "builtins." + v.name}
	case v.scope.declared[v.name]:
		return cannotUse("the name " + v.name + ", which is in a global or nonlocal statement")
	case v.scope.node.is("ClassDef"):
		return cannotUse("the name " + v.name + ", which a class body binds")
	case !slices.ContainsFunc(bindings, isDefinition):
		return meaning{}
	case len(bindings) > 1:
		return cannotUse("the name " + v.name + ", which is bound more than once")
	case n != bindings[0] && !precedes(statementOf(bindings[0]), n):
		return cannotUse("the name " + v.name + ", which may not be bound yet")
	default:
		return meaningOf(bindings[0], steps)
	}
}

// isDefinition reports a binding of something that is not data.
func isDefinition(binding *node) bool {
	return binding.is("FunctionDef", "AsyncFunctionDef", "ClassDef", "alias") || assignedTo(binding).is("Lambda")
}

// assignedTo is the expression in `name = expression`, or nil for any other binding.
func assignedTo(binding *node) *node {
	if binding.is("Name") && (binding.in("AnnAssign", "target") || binding.in("Assign", "targets") && len(binding.parent.all("targets")) == 1) {
		return binding.parent.one("value")
	}
	return nil
}

// pairedWith is assignedTo that also sees through `a, b = x, y`.
func pairedWith(binding *node) *node {
	targets := binding.parent
	if !targets.is("Tuple") || !targets.in("Assign", "targets") || len(targets.parent.all("targets")) > 1 {
		return assignedTo(binding)
	}
	values := targets.parent.one("value")
	if !values.is("Tuple") || len(values.children) != len(targets.children) || hasStar(values) || hasStar(targets) {
		return nil
	}
	return values.children[binding.index()]
}

func hasStar(n *node) bool {
	return slices.ContainsFunc(n.children, func(child *node) bool { return child.is("Starred") })
}

// lookUp finds what a module's own code binds to a name.
func (m *module) lookUp(name string, steps int) (found meaning, bound bool) {
	bindings := m.scope().bindings[name]
	switch {
	case m.scope().declared[name]:
		return cannotUse("the name " + name + ", which is in a global statement"), true
	case len(bindings) == 0:
		return meaning{}, false
	case len(bindings) > 1:
		return cannotUse("the name " + name + ", which is bound more than once"), true
	case steps == 0:
		return cannotUse("the name " + name + ", which is defined by way of itself"), true
	}
	statement := statementOf(bindings[0])
	if statement.is("Tuple") {
		statement = statement.parent
	}
	if statement.parent != m.tree {
		return cannotUse("the name " + name + ", which is not bound at the top level"), true
	}
	if sub := m.submodule(name); sub != nil {
		if b := bindings[0]; b.parent.is("ImportFrom") && b.text("name") == name && m.importedFrom(b.parent) == m.name {
			return meaning{kind: aModule, module: sub}, true
		}
		return cannotUse("the name " + name + ", which is also a submodule"), true
	}
	return meaningOf(bindings[0], steps-1), true
}

func meaningOf(binding *node, steps int) meaning {
	switch {
	case binding.isFunction():
		return meaning{kind: aFunction, node: binding}
	case binding.is("ClassDef") && binding.scope.isModule():
		return meaning{kind: aClass, node: binding}
	case binding.is("alias"):
		return meaningOfImport(binding, steps)
	}
	assigned := pairedWith(binding)
	switch {
	case assigned == nil:
		return cannotUse("the name " + boundName(binding) + ", which is not bound by a plain assignment")
	case assigned.is("Lambda"):
		return meaning{kind: aFunction, node: assigned}
	}
	if same := resolveWithin(assigned, steps); same.kind != aValue && same.kind != aConstant {
		return same
	}
	return meaning{kind: aConstant, node: assigned, name: boundName(binding)}
}

func meaningOfImport(alias *node, steps int) meaning {
	m, name := alias.scope.module, alias.text("name")
	if alias.parent.is("Import") {
		if alias.text("asname") == "" {
			name = boundName(alias)
		}
		target := m.program.modules[name]
		if target == nil {
			return meaning{kind: external, name: name}
		}
		if target.isHidden() {
			return cannotUse("the module " + name + ", whose name its package also binds")
		}
		return meaning{kind: aModule, module: target}
	}
	from := m.importedFrom(alias.parent)
	source := m.program.modules[from]
	if source == nil {
		return meaning{kind: external, name: from + "." + name}
	}
	if found, bound := source.lookUp(name, steps); bound {
		return found
	}
	if sub := source.submodule(name); sub != nil && !isDunder(name) {
		return meaning{kind: aModule, module: sub}
	}
	return cannotUse("the name " + name + ", which " + from + " does not bind")
}

func resolveAttribute(n *node, steps int) meaning {
	base, name := resolveWithin(n.one("value"), steps), n.text("attr")
	switch base.kind {
	case unusable:
		return base
	case external:
		return meaning{kind: external, name: base.name + "." + name}
	case aModule:
		if found, bound := base.module.lookUp(name, steps); bound {
			return found
		}
		if sub := base.module.submodule(name); sub != nil && n.scope.module.imports(sub) {
			return meaning{kind: aModule, module: sub}
		}
	case aClass:
		if c := n.scope.module.program.classes[base.node]; c != nil && slices.Contains(c.members, name) {
			return meaning{kind: aMember, node: base.node, name: name}
		}
	case aFunction:
	default:
		return meaning{}
	}
	return cannotUse("the attribute " + n.spelling())
}

func isDunder(name string) bool { return strings.HasPrefix(name, "__") }
