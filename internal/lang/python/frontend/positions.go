package frontend

import (
	"slices"

	"proofmark/internal/core/ir"
)

// isCalledHere reports a function that is called at once, or given to a builtin that only calls it.
func isCalledHere(n *node) bool {
	if n.parent.is("keyword") && n.parent.text("arg") == "key" {
		call := n.parent.parent
		callee := call.one("func")
		isSort := callee.text("attr") == "sort" && resolve(callee).kind == aValue && !n.scope.module.program.hasAttribute("sort")
		return isSort || slices.Contains([]string{"sorted", "min", "max"}, calledName(call))
	}
	name := calledName(n.parent)
	return n.in("Call", "func") || (name == "map" || name == "filter") && n == n.parent.one("args")
}

// isTypeTest reports a class that is only compared, or tested for.
func isTypeTest(n *node) bool {
	switch parent := n.parent; {
	case parent.is("Tuple", "List"), parent.is("BinOp") && parent.text("op") == "BitOr":
		return isTypeTest(parent)
	case calledName(parent) == "isinstance":
		return n.role == "args" && n.index() == 1
	default:
		return parent.is("Compare") || n.in("MatchClass", "cls")
	}
}

// isEnumerated reports an enum whose members are listed, counted or looked up.
func isEnumerated(n *node) bool {
	return isConsumed(n) || n.in("Subscript", "value") || n.role == "args" && calledName(n.parent) == "len"
}

// isConsumed reports an iterable that is used up where it is made.
func isConsumed(n *node) bool {
	switch parent := n.parent; parent.kind {
	case "For", "comprehension":
		return n.role == "iter"
	case "Starred":
		return true
	case "Assign":
		return isBorrowed(n)
	case "Compare":
		ops := parent.texts("ops")
		return len(ops) == 1 && n.role == "comparators" && comparisons[ops[0]].op == ir.In
	case "Call":
		return n.role == "args" && (isConsumedBy(parent, n) || lazyFunctions[calledName(parent)] && !isCalledHere(n))
	default:
		return false
	}
}

func requireConsumed(n *node) {
	if !isConsumed(n) {
		panic(n.refusal("a lazy iterable that is not consumed where it is made"))
	}
}

// requireUnordered refuses a set whose order could be seen, here or through the one name that it is given.
func (p *purity) requireUnordered(n *node) {
	if isUnordered(n) {
		return
	}
	target := n.parent.one("target")
	if n.parent.is("Assign") {
		target = n.parent.one("targets")
	}
	if assignedTo(target) != n || target.scope.node.is("ClassDef") {
		panic(n.refusal("a set whose order may be seen"))
	}
	v := variableOf(target)
	for _, m := range p.program.ordered {
		for use := range m.tree.walk() {
			isLocalUse := use.is("Name") && variableOf(use) == v && (use.isRead() || use.parent.is("AugAssign"))
			if (isLocalUse || use.is("Name", "Attribute") && use.isRead() && resolve(use).node == n) && !isUnordered(use) {
				panic(use.refusal("a set whose order may be seen"))
			}
		}
	}
}

func isUnordered(n *node) bool {
	method, name := n.calledMethod(), calledName(n.parent)
	switch {
	case n.parent.is("Compare"), n.parent.is("UnaryOp"), n.role == "test", n.role == "ifs":
		return true
	case n.parent.is("BinOp") && slices.Contains([]string{"BitAnd", "BitOr", "BitXor", "Sub"}, n.parent.text("op")):
		return isUnordered(n.parent)
	case method != "":
		return (setMethods[method] || method == "remove") && !n.scope.module.program.hasMethod(method)
	default:
		return n.role == "args" && (name == "len" || name == "bool")
	}
}
