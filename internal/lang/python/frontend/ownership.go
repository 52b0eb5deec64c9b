package frontend

import (
	"maps"
	"slices"
)

const maxOwnershipSteps = 200_000

// owned is the set of variables that hold no list that anything else refers to. Nil is for code that
// cannot be reached.
type owned map[variable]bool

func meet(a, b owned) owned {
	if a == nil {
		return maps.Clone(b)
	}
	both := maps.Clone(a)
	maps.DeleteFunc(both, func(v variable, _ bool) bool { return b != nil && !b[v] })
	return both
}

// ownership follows the flow of one function, to find the changes in place that no alias could see.
type ownership struct {
	function *node
	now      owned
	iterated []variable // by the enclosing loops
	tries    []owned    // for each enclosing try, what has been owned all through it
	breaks   owned
	repeats  owned
	safe     map[*node]bool // by the Name of the variable that is changed
	steps    int
}

// safeChanges starts with only the given parameters owned.
func safeChanges(function *node, parameters []variable) map[*node]bool {
	o := &ownership{function: function, now: owned{}, safe: map[*node]bool{}}
	for _, v := range parameters {
		o.now[v] = true
	}
	if !function.is("Lambda") {
		o.block(function.all("body"))
	}
	return o.safe
}

// isChanged reports whether a Name is that of a list which is changed in place there.
func isChanged(n *node) bool {
	return changingMethods[n.calledMethod()] || n.in("Subscript", "value") && !n.parent.isRead() || isListExtension(n)
}

// isListExtension reports the target of `name += [...]`, which works only on a list.
func isListExtension(n *node) bool {
	return n.in("AugAssign", "target") && n.parent.text("op") == "Add" && n.parent.one("value").is("List", "ListComp")
}

// isNewList reports an expression that surely makes a list.
func isNewList(n *node) bool {
	if n.is("BinOp") && (n.text("op") == "Add" || n.text("op") == "Mult") {
		return isNewList(n.one("left"))
	}
	return n.is("List", "ListComp") || calledName(n) == "list" || calledName(n) == "sorted"
}

// isUnshared reports an expression whose value, if it is a list, is a new one.
func isUnshared(n *node) bool {
	switch {
	case n.is("IfExp"):
		return isUnshared(n.one("body")) && isUnshared(n.one("orelse"))
	case n.is("Subscript"):
		return n.one("slice").is("Slice")
	case n.is("Call") && n.one("func").is("Attribute") && resolve(n.one("func")).kind == aValue:
		method := n.one("func").text("attr")
		return splittingMethods[method] || method == "copy"
	default:
		return n.is("Constant", "BinOp") || isNewList(n)
	}
}

func (o *ownership) block(statements []*node) {
	for _, statement := range statements {
		if o.steps++; o.steps > maxOwnershipSteps {
			panic(o.function.refusal("a function that is too large"))
		}
		o.statement(statement)
	}
}

func (o *ownership) statement(n *node) {
	switch n.kind {
	case "If":
		o.evaluate(n.one("test"))
		o.branches(n.all("body"), n.all("orelse"))
	case "While", "For":
		o.loop(n)
	case "Try":
		o.try(n)
	case "Match":
		o.match(n)
	case "Break":
		o.breaks, o.now = meet(o.breaks, o.now), nil
	case "Continue":
		o.repeats, o.now = meet(o.repeats, o.now), nil
	case "Return", "Raise":
		o.evaluate(n)
		o.now = nil
	case "FunctionDef": // what it does with a variable counts where it is called
	default:
		o.evaluate(n)
		for _, target := range n.all("targets", "target") {
			for name := range target.walk() {
				if name.is("Name") && !name.isRead() && !n.is("AugAssign") {
					o.bind(variableOf(name), pairedWith(name))
				}
			}
		}
	}
}

func (o *ownership) bind(v variable, assigned *node) {
	if assigned == nil || !isUnshared(assigned) {
		o.share(v)
	} else if o.now != nil {
		o.now[v] = true
	}
}

func (o *ownership) branches(blocks ...[]*node) {
	before, after := o.now, owned(nil)
	for _, block := range blocks {
		o.now = maps.Clone(before)
		o.block(block)
		after = meet(after, o.now)
	}
	o.now = after
}

func (o *ownership) loop(n *node) {
	breaks, repeats, iterated := o.breaks, o.repeats, o.iterated
	o.breaks = nil
	var finished owned
	for {
		start := maps.Clone(o.now)
		o.repeats, o.iterated = nil, iterated
		// A lazy iterable is evaluated bit by bit, so it counts on every pass.
		for _, part := range n.all("test", "iter") {
			o.evaluate(part)
		}
		finished = maps.Clone(o.now)
		if n.is("For") {
			o.iterated = slices.Concat(iterated, heldBy(n.one("iter")))
			o.evaluate(n.one("target"))
		}
		o.block(n.all("body"))
		if o.now = meet(start, meet(o.now, o.repeats)); start == nil || len(o.now) == len(start) {
			break
		}
	}
	broken := o.breaks
	o.breaks, o.repeats, o.iterated, o.now = breaks, repeats, iterated, finished
	o.block(n.all("orelse"))
	o.now = meet(o.now, broken)
}

// heldBy lists the variables that a loop over n goes on reading.
func heldBy(n *node) []variable {
	var held []variable
	if name := calledName(n); name == "range" || name == "list" || name == "sorted" || name == "tuple" || n.is("Subscript", "ListComp") {
		return nil
	}
	for _, name := range mentions(n) {
		held = append(held, variableOf(name))
	}
	return held
}

func (o *ownership) try(n *node) {
	o.tries = append(o.tries, maps.Clone(o.now))
	o.block(n.all("body"))
	raised := o.tries[len(o.tries)-1]
	o.tries = o.tries[:len(o.tries)-1]
	o.block(n.all("orelse"))
	after := o.now
	for _, handler := range n.all("handlers") {
		o.now = maps.Clone(raised)
		o.block(handler.all("body"))
		after = meet(after, o.now)
	}
	o.now = after
}

func (o *ownership) match(n *node) {
	o.evaluate(n.one("subject"))
	blocks := [][]*node{nil}
	for _, arm := range n.all("cases") {
		for _, part := range arm.all("pattern", "guard") {
			o.evaluate(part)
		}
		blocks = append(blocks, arm.all("body"))
	}
	o.branches(blocks...)
}

// evaluate takes a simple statement or an expression. It does not follow the order inside: whatever is
// shared or bound anywhere in it counts as shared from its start.
func (o *ownership) evaluate(n *node) {
	if assigned := n.one("value"); n.is("Assign") && assigned.is("Lambda") {
		return
	}
	names := mentions(n)
	for _, name := range names {
		if name.isRead() && !isBorrowed(name) {
			o.share(variableOf(name))
		}
	}
	for part := range n.walk() {
		if bound := boundName(part); bound != "" && !part.in("AugAssign", "target") && !part.is("arg") {
			o.share(part.scope.find(bound))
		}
	}
	for name := range n.walk() {
		if name.is("Name") && (isChanged(name) || name.in("AugAssign", "target")) {
			wasSafe, seen := o.safe[name]
			o.safe[name] = (wasSafe || !seen) && o.mayChange(name, names)
		}
	}
}

func (o *ownership) share(v variable) {
	delete(o.now, v)
	for _, throughout := range o.tries {
		delete(throughout, v)
	}
}

func (o *ownership) mayChange(name *node, neighbours []*node) bool {
	v := variableOf(name)
	if v.scope != o.function.inner || o.now != nil && !o.now[v] || slices.Contains(o.iterated, v) {
		return false
	}
	for s := name.scope; s != v.scope; s = s.parent {
		if !s.node.is("ListComp") || name.calledMethod() != "pop" {
			return false
		}
	}
	// A pop is the one change that happens in the middle of a statement, where the list may be in use.
	return name.calledMethod() != "pop" || !slices.ContainsFunc(neighbours, func(other *node) bool {
		return variableOf(other) == v && other.calledMethod() != "pop" && other.calledMethod() != "append"
	})
}
