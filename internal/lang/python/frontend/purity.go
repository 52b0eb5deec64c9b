package frontend

import (
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/core/value"
)

// purity checks code that is really run on every input, so that only its determinism needs to be shown.
//
// It rests on one rule: the only values that flow anywhere are data. Functions, classes, bound methods and
// lazy iterators appear only where they are used up, and sets only where their order cannot be seen. So
// every call has a known callee, and no text or order can depend on an address or on the hash seed.
type purity struct {
	program *Program
	seen    map[*node]bool
}

// plainSyntax is pure if its parts are.
var plainSyntax = words(`Return Assign AugAssign For While If Match Raise Assert Expr Pass Break Continue Delete
	BoolOp NamedExpr BinOp UnaryOp IfExp Dict ListComp DictComp FormattedValue JoinedStr Constant Ellipsis Subscript
	Starred List Tuple Slice keyword comprehension match_case MatchValue MatchSingleton MatchSequence MatchMapping
	MatchStar MatchAs MatchOr`)

var dataAttributes = words(`name value real imag numerator denominator args year month day days`)

// setMethods neither show the order of a set nor give one.
var setMethods = words(`add discard isdisjoint issubset issuperset`)

// fieldLookup finds a replacement field such as {0.real}, which reads an attribute.
var fieldLookup = regexp.MustCompile(`\{[^{}:]*[.\[]`)

func (p *Program) requirePure(function *node) {
	check := &purity{program: p, seen: map[*node]bool{}}
	// Any class may come in as an argument, and any of its methods be called by name.
	for _, c := range p.classList {
		check.class(c)
	}
	check.function(function)
}

func (p *purity) class(c *class) {
	if c.kind == otherClass && (len(c.node.inner.bindings) > 0 || c.node.one("decorator_list") != nil) {
		panic(c.node.refusal("the class %s, which is not a plain enum, dataclass or named tuple", c.name()))
	}
	for _, statement := range c.node.all("body") {
		switch assigned := statement.one("value"); {
		case hasDecorator(statement, "builtins.classmethod"):
			panic(statement.refusal("a class method"))
		case statement.isFunction():
			p.function(statement)
		case assigned != nil && !statement.isInert() && calledName(assigned) != "enum.auto":
			p.immutable(assigned)
		}
	}
}

func (p *purity) function(n *node) {
	if p.seen[n] {
		return
	}
	p.seen[n] = true
	if n.is("AsyncFunctionDef") {
		panic(n.refusal("%s", n.construct()))
	}
	for _, parameter := range parametersOf(n) {
		if parameter.fallback != nil {
			p.immutable(parameter.fallback)
		}
	}
	p.each(n.all("body"))
}

// immutable checks a value that outlives a call.
func (p *purity) immutable(n *node) {
	if mutableDepth(n) > 0 {
		panic(n.refusal("a default or a member that may be mutable"))
	}
	p.check(n)
}

func (p *purity) each(nodes []*node) {
	for _, n := range nodes {
		p.check(n)
	}
}

func (p *purity) check(n *node) {
	switch n.kind {
	case "":
	case "Name", "Attribute":
		p.reference(n)
	case "Call":
		p.call(n)
	case "Lambda":
		if !isCalledHere(n) && assignedTo(n.parent.one("targets")) != n {
			panic(n.refusal("%s", n.construct()))
		}
		p.function(n)
	case "FunctionDef":
		checkLocalSignature(n)
		p.function(n)
	case "AnnAssign":
		p.each(n.all("target", "value"))
	case "Import", "ImportFrom":
		checkLocalImport(n)
	case "Try":
		p.try(n)
	case "Compare":
		p.compare(n)
	case "Set", "SetComp":
		p.requireUnordered(n)
		p.each(n.children)
	case "GeneratorExp":
		requireConsumed(n)
		p.each(n.children)
	case "MatchClass":
		for _, name := range n.texts("kwd_attrs") {
			p.attribute(n, name)
		}
		p.each(n.children)
	default:
		if !plainSyntax[n.kind] || n.flag("is_async") {
			panic(n.refusal("%s", n.construct()))
		}
		p.each(n.children)
	}
}

func (p *purity) try(n *node) {
	if last := n.one("finalbody"); last != nil {
		panic(last.refusal("a finally clause"))
	}
	for _, handler := range n.all("handlers") {
		// Whether the stack or memory runs out depends on the caller.
		if handler.one("type") == nil || slices.ContainsFunc(caughtBy(handler), func(caught *node) bool {
			return slices.Contains(builtInException("RuntimeError"), requireLineage(caught)[0])
		}) {
			panic(handler.refusal("a handler that catches RecursionError or MemoryError"))
		}
		p.each(handler.all("body"))
	}
	p.each(n.all("body", "orelse"))
}

func (p *purity) compare(n *node) {
	operands := n.all("left", "comparators")
	for i, op := range n.texts("ops") {
		if (op == "Is" || op == "IsNot") && !isSingleton(operands[i]) && !isSingleton(operands[i+1]) {
			panic(n.refusal("a test of identity"))
		}
	}
	p.each(operands)
}

func isSingleton(n *node) bool {
	return n.isNone() || n.is("Constant") && n.literal().Kind == value.Bool || resolve(n).kind == aMember || calledName(n) == "type"
}

func (p *purity) reference(n *node) {
	m := resolveUsable(n)
	_, isConstant := standardConstants[m.name]
	switch {
	case n.is("Attribute") && !n.isRead():
		panic(n.refusal("%s", n.construct()))
	case !n.isRead(), m.kind == aMember, m.kind == external && isConstant:
	case m.kind == aValue && n.is("Attribute"):
		p.attribute(n, n.text("attr"))
		p.check(n.one("value"))
	case m.kind == aValue:
		if isImpl(variableOf(n)) && n.calledMethod() == "" {
			panic(n.refusal("a use of %s other than to call one of its functions", n.spelling()))
		}
	case m.kind == aConstant:
		p.constant(m)
	case m.kind == aFunction && isCalledHere(n):
		p.function(m.node)
	case m.kind == external && isCalledHere(n) && isPlainFunction(shortName(m.name)):
	case m.kind == aClass && (isCalledHere(n) && p.program.classes[m.node].kind != otherClass || p.program.classes[m.node].isEnum() && isEnumerated(n)):
	case (m.kind == aClass || m.kind == external && slices.Contains(plainTypes, shortName(m.name))) && isTypeTest(n):
	case lineageOf(n) != nil && (n.in("Raise", "exc") || n.in("Call", "func")):
	default:
		panic(n.refusal("a use of %s", n.spelling()))
	}
}

func (p *purity) constant(m meaning) {
	if !p.seen[m.node] {
		p.seen[m.node] = true
		p.program.requireUnchanging(m)
		p.check(m.node)
	}
}

// attribute checks one that is read and not called.
func (p *purity) attribute(n *node, name string) {
	isMethod := slices.ContainsFunc(p.program.classList, func(c *class) bool {
		return slices.ContainsFunc(c.node.inner.bindings[name], func(binding *node) bool {
			return binding.isFunction() && !hasDecorator(binding, "builtins.property")
		})
	})
	if isMethod || standardMethods[name] || strings.HasPrefix(name, "_") || !dataAttributes[name] && !p.program.hasAttribute(name) {
		panic(n.refusal("the attribute %s", name))
	}
}

// isPlainFunction reports a standard function that gives data.
func isPlainFunction(name string) bool {
	method, isMethod := strings.CutPrefix(name, "str.")
	return scalarFunctions[name] || containerFunctions[name] || isMethod && (scalarMethods[method] || splittingMethods[method])
}

func (p *purity) call(n *node) {
	callee, name := n.one("func"), calledName(n)
	m := resolveUsable(callee)
	switch {
	case lazyFunctions[name]:
		requireConsumed(n)
	case setFunctions[name]:
		p.requireUnordered(n)
	case name == "next":
	case name == "type":
		if positional(n, 1, 1); !isTypeTest(n) {
			panic(n.refusal("a call of type outside a comparison"))
		}
	case m.kind == aValue && callee.is("Attribute"):
		p.method(n, callee.one("value"), callee.text("attr"))
		p.check(callee.one("value"))
	case m.kind == aValue && !callee.is("Lambda"), m.kind == aConstant, m.kind == external && !isPlainFunction(name) && lineageOf(callee) == nil:
		panic(n.refusal("a call of %s", callee.spelling()))
	default:
		p.check(callee)
	}
	p.each(n.all("args", "keywords"))
}

func (p *purity) method(n, receiver *node, name string) {
	switch {
	case strings.HasPrefix(name, "_"):
	case receiver.is("Name") && isImpl(variableOf(receiver)) && len(variableOf(receiver).bindings()) == 1:
		return // whoever asks about a law must ask about the candidate too
	case viewMethods[name]: // a view makes a set under & | - ^
		requireConsumed(n)
		return
	case name == "format":
		if receiver.isText() && !fieldLookup.MatchString(receiver.literal().Text) {
			return
		}
	case scalarMethods[name], splittingMethods[name], readingMethods[name], changingMethods[name], setMethods[name],
		p.program.hasMethod(name) && !standardMethods[name]:
		return
	}
	panic(n.refusal("a call of the method %s", name))
}
