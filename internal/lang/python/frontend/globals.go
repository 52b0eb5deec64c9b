package frontend

import "slices"

// unknownDepth stands for a value that may be mutable all the way down.
const unknownDepth = 100

// mutableDepth is how many times one must take an item of a module's constant to be sure of an immutable value.
func mutableDepth(n *node) int {
	budget := maxFoldedNodes
	return depthWithin(n, &budget)
}

func depthWithin(n *node, budget *int) int {
	if *budget--; *budget < 0 {
		return unknownDepth
	}
	deepest := func(nodes ...*node) int {
		depth := 0
		for _, part := range nodes {
			depth = max(depth, depthWithin(part, budget))
		}
		return depth
	}
	switch n.kind {
	case "Constant", "JoinedStr", "Compare", "UnaryOp":
		return 0
	case "List", "Set", "Dict":
		return 1 + deepest(n.children...)
	case "ListComp", "SetComp", "DictComp", "GeneratorExp":
		return 1 + deepest(n.all("elt", "key", "value")...)
	case "Tuple":
		if depth := deepest(n.children...); depth > 0 {
			return depth + 1
		}
		return 0
	case "BinOp", "BoolOp", "IfExp":
		return deepest(n.children...)
	case "Subscript":
		return deepest(n.one("value"))
	case "Name", "Attribute":
		return depthOfName(n, budget)
	case "Call":
		name, method := calledName(n), n.one("func").text("attr")
		switch {
		case scalarFunctions[name], name == "" && scalarMethods[method] && resolve(n.one("func")).kind == aValue:
			return 0
		case name == "" && splittingMethods[method] && resolve(n.one("func")).kind == aValue:
			return 1
		case n.one("keywords") != nil:
		case name == "tuple" || name == "frozenset":
			if depth := deepest(n.all("args")...); depth > 1 {
				return depth
			}
			return 0
		case slices.Contains([]string{"list", "sorted", "set", "dict"}, name):
			return max(1, deepest(n.all("args")...))
		case name == "zip" || name == "enumerate":
			if deepest(n.all("args")...) <= 1 {
				return 1
			}
		}
		if isFrozenRecord(n) && deepest(argumentsOf(n)...) == 0 {
			return 0
		}
	}
	return unknownDepth
}

func depthOfName(n *node, budget *int) int {
	switch m := resolve(n); m.kind {
	case aConstant:
		return depthWithin(m.node, budget)
	case aMember:
		return 0
	case aClass:
		if n.scope.module.program.classes[m.node].isEnum() {
			return 0
		}
	case external:
		if _, known := standardConstants[m.name]; known {
			return 0
		}
	case aValue:
		if !n.is("Name") || len(variableOf(n).bindings()) != 1 {
			break
		}
		clause := variableOf(n).bindings()[0]
		for clause.is("Name", "Tuple") {
			clause = clause.parent
		}
		if clause.is("comprehension") {
			return max(0, depthWithin(clause.one("iter"), budget)-1)
		}
	default:
	}
	return unknownDepth
}

func argumentsOf(call *node) []*node {
	arguments := call.all("args")
	for _, keyword := range call.all("keywords") {
		arguments = append(arguments, keyword.one("value"))
	}
	return arguments
}

func isFrozenRecord(call *node) bool {
	m := resolve(call.one("func"))
	if m.kind != aClass || call.scope.module.program.classes[m.node].kind != recordClass {
		return false
	}
	return slices.ContainsFunc(m.node.one("decorator_list").all("keywords"), func(option *node) bool {
		return option.text("arg") == "frozen" && option.one("value").literal().True()
	})
}

// requireUnchanging refuses a mutable constant unless all the code of the snapshot only reads it, and so
// it always has its first value. What it was built from must be unchanging too.
func (p *Program) requireUnchanging(constant meaning) {
	if p.readOnly[constant.node] {
		return
	}
	if depth := mutableDepth(constant.node); depth > 0 {
		for _, m := range p.ordered {
			for n := range m.tree.walk() {
				if mayExpose(n, constant, depth) && !m.isSkipped(n) {
					panic(n.refusal("the global %s, which may be changed or shared", constant.name))
				}
			}
		}
	}
	p.readOnly[constant.node] = true
}

func mayExpose(n *node, constant meaning, depth int) bool {
	switch n.kind {
	case "alias": // uses of the imported name must be traceable
		bound := n.scope.find(boundName(n))
		return n.text("name") == constant.name && n.parent.is("ImportFrom") &&
			(len(bound.bindings()) > 1 || bound.scope.declared[bound.name] || n.parent.parent != n.scope.module.tree)
	case "Name":
		return n.isRead() && resolve(n).node == constant.node && !isOnlyRead(n, depth)
	case "Attribute": // of whatever may be the module
		return (n.text("attr") == constant.name || resolve(n).node == constant.node) && (!n.isRead() || !isOnlyRead(n, depth))
	default:
		return false
	}
}

// isOnlyRead reports whether a use can neither change a value nor keep any mutable part of it.
func isOnlyRead(n *node, depth int) bool {
	method := n.calledMethod()
	switch {
	case depth == 0:
		return true
	case n.in("Subscript", "value"):
		if n.parent.one("slice").is("Slice") && depth > 1 {
			return n.parent.isRead() && isOnlyRead(n.parent, depth)
		}
		return n.parent.isRead() && isOnlyRead(n.parent, depth-1)
	case method != "" && n.scope.module.program.hasAttribute(method):
		return false
	case method == "get":
		return isOnlyRead(n.parent.parent, depth-1)
	case method != "":
		return scalarMethods[method] || depth == 1 && (viewMethods[method] || method == "copy")
	case depth == 1:
		return isBorrowed(n)
	default:
		return n.parent.is("Compare") || n.role == "args" && inspectors[calledName(n.parent)]
	}
}

// isBorrowed reports whether a use leaves no new reference to the container itself once its statement ends.
func isBorrowed(n *node) bool {
	parent := n.parent
	switch parent.kind {
	case "Compare", "BinOp", "UnaryOp", "FormattedValue", "Starred", "AugAssign", "Expr", "If", "While", "For", "comprehension":
		return true
	case "Subscript":
		return n.role == "value"
	case "Assert":
		return n.role == "test"
	case "BoolOp", "IfExp":
		return n.role == "test" || isBorrowed(parent)
	case "Attribute":
		return n.calledMethod() != ""
	case "Assign":
		return !slices.ContainsFunc(parent.all("targets"), func(target *node) bool { return !target.is("Tuple", "List") })
	case "Call":
		name := calledName(parent)
		return n.role == "args" && (inspectors[name] || lazyFunctions[name] || isConsumedBy(parent, n))
	default:
		return false
	}
}

// isConsumedBy reports whether a call takes the items of that argument and lets go of it.
func isConsumedBy(call, argument *node) bool {
	name, callee := calledName(call), call.one("func")
	if argument != call.one("args") {
		return false
	}
	if method := callee.text("attr"); (method == "join" || method == "extend") && resolve(callee).kind == aValue {
		return !call.scope.module.program.hasAttribute(method)
	}
	return consumers[name] && (name != "min" && name != "max" || len(call.all("args")) == 1)
}
