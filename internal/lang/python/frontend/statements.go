package frontend

import (
	"slices"

	"proofmark/internal/core/ir"
)

func (l *lowerer) block(statements []*node) code {
	var c code
	for _, n := range statements {
		if !n.isInert() {
			l.statement(&c, n)
		}
	}
	return c
}

func (l *lowerer) statement(c *code, n *node) {
	switch n.kind {
	case "Return":
		c.add(&ir.Return{Value: l.optional(n.one("value"))})
	case "Assign", "AnnAssign":
		l.assignment(c, n)
	case "AugAssign":
		l.augmented(c, n)
	case "Expr":
		if e := n.one("value"); !l.changingCall(c, e) {
			l.hold(c, e, l.expr(e))
		}
	case "If":
		c.add(&ir.If{Test: l.test(n.one("test")), Then: l.block(n.all("body")), Else: l.block(n.all("orelse"))})
	case "While", "For":
		l.loop(c, n)
	case "Break":
		c.add(l.exits[len(l.exits)-1]()...)
	case "Continue":
		c.add(&ir.Continue{})
	case "Assert":
		test := l.test(n.one("test"))
		c.add(when(n.prim(ir.Not, test), l.raising(n, builtInException("AssertionError"), n.all("msg"))...))
	case "Raise":
		l.raise(c, n)
	case "Try":
		l.try(c, n)
	case "Match":
		l.match(c, n)
	case "Delete":
		l.deletion(c, n)
	case "FunctionDef":
		checkLocalDefinition(n)
	case "Import", "ImportFrom":
		checkLocalImport(n)
	default:
		panic(n.refusal("%s", n.construct()))
	}
}

// checkLocalDefinition covers all that defining a nested function does. Its body is translated where it is called.
func checkLocalDefinition(function *node) {
	checkLocalSignature(function)
	for _, parameter := range parametersOf(function) {
		if parameter.fallback != nil {
			constantDefault(parameter.fallback)
		}
	}
}

func (l *lowerer) loop(c *code, n *node) {
	otherwise, broken := n.all("orelse"), ""
	if len(otherwise) > 0 {
		broken = l.fresh("broken")
		c.add(set(broken, boolean(false)))
	}
	body := func(stop func() code) code {
		l.exits = append(l.exits, func() code {
			if broken == "" {
				return stop()
			}
			return append(code{set(broken, boolean(true))}, stop()...)
		})
		defer func() { l.exits = l.exits[:len(l.exits)-1] }()
		return l.block(n.all("body"))
	}
	if n.is("While") {
		c.add(&ir.While{Test: l.test(n.one("test")), Body: body(breakOut), At: n.at()})
	} else {
		l.forEach(c, l.stream(c, n.one("iter")), n.one("target"), body)
	}
	if broken != "" {
		c.add(when(n.prim(ir.Not, n.read(broken)), l.block(otherwise)...))
	}
}

func breakOut() code { return code{&ir.Break{}} }

func (l *lowerer) raise(c *code, n *node) {
	raised := n.one("exc")
	if raised == nil {
		panic(n.refusal("a bare raise"))
	}
	if cause := n.one("cause"); cause != nil && !cause.isNone() && !isCaughtHere(cause) {
		panic(cause.refusal("a cause that is not the exception being handled"))
	}
	var arguments []*node
	if raised.is("Call") {
		if raised.one("keywords") != nil {
			panic(raised.refusal("an exception with keyword arguments"))
		}
		raised, arguments = raised.one("func"), raised.all("args")
	}
	c.add(l.raising(n, requireLineage(raised), arguments)...)
}

func requireLineage(n *node) ir.Exception {
	resolveUsable(n)
	lineage := lineageOf(n)
	if lineage == nil {
		panic(n.refusal("the exception %s", n.spelling()))
	}
	return lineage
}

// isCaughtHere reports the name of the exception that the nearest handler is dealing with.
func isCaughtHere(n *node) bool {
	handler := n
	for handler != nil && !handler.is("ExceptHandler") && !handler.isFunction() {
		handler = handler.parent
	}
	if !n.is("Name") || !handler.is("ExceptHandler") || handler.text("name") != n.text("id") {
		return false
	}
	return !slices.ContainsFunc(variableOf(n).bindings(), func(binding *node) bool { return binding != handler && binding.isUnder(handler) })
}

// raising evaluates the parts of a message only for what that may raise.
func (l *lowerer) raising(n *node, exception ir.Exception, arguments []*node) code {
	var c code
	for _, argument := range arguments {
		if !argument.is("JoinedStr") {
			l.hold(&c, argument, l.expr(argument))
			continue
		}
		var values []ir.Expr
		parts := slices.DeleteFunc(slices.Clone(argument.children), (*node).isText)
		for _, part := range parts {
			if part.one("format_spec") != nil {
				panic(part.refusal("a format specification"))
			}
			values = append(values, l.expr(part.one("value")))
		}
		// Printing fails only on a huge int, with a ValueError, which changes nothing if that is to be raised anyway.
		isMoot := slices.Equal(exception, ir.ValueError) && len(arguments) == 1
		for i, part := range parts {
			v := l.hold(&c, part, values[i])
			if !isMoot || !areAtoms(values[i+1:]) {
				printable := cond(part.hasType(v, "str", "bool", "NoneType", "float"), text(""), part.stuck())
				l.hold(&c, part, cond(part.hasType(v, "int"), part.prim(ir.ToStr, v), printable))
			}
		}
	}
	c.add(n.raise(exception))
	return c
}

func (l *lowerer) try(c *code, n *node) {
	if last := n.one("finalbody"); last != nil {
		panic(last.refusal("a finally clause"))
	}
	try := &ir.Try{Body: l.block(n.all("body"))}
	for _, handler := range n.all("handlers") {
		var classes []string
		for _, caught := range caughtBy(handler) {
			classes = append(classes, requireLineage(caught)[0])
		}
		if handler.one("type") == nil {
			classes = []string{"builtins.BaseException"}
		}
		try.Handlers = append(try.Handlers, ir.Handler{Classes: classes, Body: l.block(handler.all("body"))})
	}
	try.Else = l.block(n.all("orelse"))
	c.add(try)
}

func caughtBy(handler *node) []*node {
	if caught := handler.one("type"); caught.is("Tuple") {
		return caught.children
	}
	return handler.all("type")
}
