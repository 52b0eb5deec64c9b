package frontend

import (
	"slices"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

// changed names the variable whose list is changed in place at n, if no alias can see the change.
func (l *lowerer) changed(n *node) string {
	if !n.is("Name") {
		panic(n.refusal("a change in place to a part of a value"))
	}
	if !l.safe[n] {
		panic(n.refusal("a change in place to %s, which may be shared, in use or not a list", n.spelling()))
	}
	requireData(variableOf(n), n)
	return l.name(variableOf(n))
}

// requireList is stuck unless the variable holds a list. Python looks up a method before it evaluates the arguments.
func (l *lowerer) requireList(c *code, receiver *node) {
	l.hold(c, receiver, l.ofType(receiver, l.variable(receiver), "list"))
}

func isAlwaysList(v variable) bool {
	return !slices.ContainsFunc(v.bindings(), func(binding *node) bool {
		return !binding.in("AugAssign", "target") && !isNewList(pairedWith(binding))
	})
}

// changingCall translates a statement such as xs.append(x), and reports whether n is one.
func (l *lowerer) changingCall(c *code, n *node) bool {
	if !n.is("Call") || !n.one("func").is("Attribute") || resolve(n.one("func")).kind != aValue {
		return false
	}
	receiver, method := n.one("func").one("value"), n.one("func").text("attr")
	if !slices.Contains([]string{"append", "extend", "insert", "remove", "reverse", "clear", "sort"}, method) {
		return false
	}
	name := l.changed(receiver)
	list := n.read(name)
	if method == "append" {
		l.appendTo(c, n, receiver)
		return true
	}
	l.requireList(c, receiver)
	switch method {
	case "extend":
		l.extend(c, n, receiver)
	case "insert":
		arguments := positional(n, 2, 2)
		position, item := integer(constantPosition(arguments[0])), l.hold(c, n, l.expr(arguments[1]))
		front := n.prim(ir.Append, n.slice(list, none(), position), item)
		c.add(set(name, n.prim(ir.Add, front, n.slice(list, position, none()))))
	case "remove":
		item := l.hold(c, n, l.expr(positional(n, 1, 1)[0]))
		position := l.hold(c, n, l.found(n, list, item))
		c.add(set(name, n.prim(ir.Add, n.slice(list, none(), position), n.slice(list, n.prim(ir.Add, position, integer(1)), none()))))
	case "reverse":
		positional(n, 0, 0)
		c.add(set(name, n.backwards(list)))
	case "clear":
		positional(n, 0, 0)
		c.add(set(name, n.prim(ir.MakeList)))
	default:
		if isReadByArguments(n, receiver) { // a list looks empty while it is being sorted
			panic(n.refusal("a sort whose arguments read the list"))
		}
		positional(n, 0, 0, "key", "reverse")
		c.add(set(name, l.sorted(n, &stream{at: n, source: list})))
	}
	return true
}

func isReadByArguments(call, receiver *node) bool {
	return slices.ContainsFunc(argumentsOf(call), func(argument *node) bool { return isMentioned(variableOf(receiver), argument) })
}

func (l *lowerer) appendTo(c *code, call, receiver *node) {
	argument, name := positional(call, 1, 1)[0], l.changed(receiver)
	item := l.expr(argument)
	pops := slices.ContainsFunc(mentions(argument), func(other *node) bool { return other.calledMethod() == "pop" })
	if pops || !isAtom(item) && !isAlwaysList(variableOf(receiver)) {
		l.requireList(c, receiver)
		item = l.hold(c, call, item)
	}
	c.add(set(name, call.prim(ir.Append, call.read(name), item)))
}

func (l *lowerer) extend(c *code, call, receiver *node) {
	name := l.changed(receiver)
	s := l.stream(c, positional(call, 1, 1)[0])
	if isLazy(call.one("args")) && isReadByArguments(call, receiver) {
		panic(call.refusal("a list that is extended by a lazy iterable that reads it"))
	}
	if s.each == nil {
		more := l.hold(c, call, s.source)
		c.add(set(name, call.prim(ir.Extend, call.read(name), more)))
		return
	}
	l.consume(c, s, func(body *code, item ir.Expr, _ func() code) {
		body.add(set(name, call.prim(ir.Append, call.read(name), item)))
	})
}

func (l *lowerer) pop(n, receiver *node) ir.Expr {
	var c code
	name, position := l.changed(receiver), -1
	if arguments := positional(n, 0, 1); len(arguments) > 0 {
		position = constantPosition(arguments[0])
	}
	return c.giving(l.takeOut(&c, receiver, name, position))
}

func (l *lowerer) deletion(c *code, n *node) {
	for _, target := range n.children {
		if !target.is("Subscript") {
			panic(n.refusal("%s", n.construct()))
		}
		l.takeOut(c, target.one("value"), l.changed(target.one("value")), constantPosition(target.one("slice")))
	}
}

func (l *lowerer) takeOut(c *code, n *node, name string, position int) ir.Expr {
	l.requireList(c, n)
	list := n.read(name)
	item := l.hold(c, n, n.prim(ir.Index, list, integer(position)))
	front, back := n.slice(list, none(), integer(position)), n.slice(list, integer(position+1), none())
	switch position {
	case -1:
		c.add(set(name, front))
	case 0:
		c.add(set(name, back))
	default:
		c.add(set(name, n.prim(ir.Add, front, back)))
	}
	return item
}

// constantPosition keeps clear of the OverflowError that list methods raise on a huge position.
func constantPosition(n *node) int {
	position, known := fold(n)
	if !known || position.Kind != value.Int || position.Int.BitLen() > 30 {
		panic(n.refusal("an insertion or a removal at a position that is not a constant"))
	}
	return position.Int.Int()
}
