package frontend

import (
	"fmt"
	"slices"

	"proofmark/internal/core/ir"
)

// maxLoweredNodes bounds the translation of one function, in which constants and keys may be repeated.
const maxLoweredNodes = 100_000

// lowerer translates one def or lambda.
type lowerer struct {
	program  *Program
	function *node
	names    map[variable]string
	fixed    wordSet        // variables that hold one value for as long as any expression reads them
	arity    map[string]int // of the temporaries that are known to hold tuples
	safe     map[*node]bool // see safeChanges
	exits    []func() code  // how to leave each enclosing loop of the source
	count    int
	size     int
}

// lowered translates a function once, so that calls can form cycles.
func (p *Program) lowered(function *node) *ir.Function {
	if f := p.functions[function]; f != nil {
		return f
	}
	checkCallable(function)
	f := &ir.Function{Name: nameOfFunction(function), At: function.at()}
	p.functions[function], p.frames[f] = f, 1+hiddenFrames(function)
	l := &lowerer{program: p, function: function, names: map[variable]string{}, fixed: wordSet{}, arity: map[string]int{}}
	var changed []variable
	for _, parameter := range parametersOf(function) {
		v := variable{function.inner, parameter.name()}
		if isImpl(v) {
			continue
		}
		param := ir.Param{
			Name: l.name(v), InPlace: isChangedInPlace(v),
			KeywordOnly: parameter.role == "kwonlyargs", PositionalOnly: parameter.role == "posonlyargs",
		}
		if parameter.fallback != nil {
			param.Default = constantDefault(parameter.fallback)
		}
		if param.InPlace {
			changed = append(changed, v)
		}
		l.fixed[param.Name] = len(v.bindings()) == 1 && !param.InPlace
		f.Params = append(f.Params, param)
	}
	for _, v := range captures(function) {
		f.Params = append(f.Params, ir.Param{Name: l.name(v), PositionalOnly: true})
	}
	l.safe = safeChanges(function, changed)
	if function.is("Lambda") {
		f.Body = code{&ir.Return{Value: l.expr(function.one("body"))}}
	} else {
		f.Body = l.block(function.all("body"))
	}
	return f
}

// checkCallable refuses a function whose call does not simply run its body.
func checkCallable(function *node) {
	if function.is("AsyncFunctionDef") {
		panic(function.refusal("%s", function.construct()))
	}
	for n := range function.walk() {
		if n.is("Yield", "YieldFrom") && n.scope.function() == function.inner {
			panic(n.refusal("%s", n.construct()))
		}
	}
	if rest := function.one("args").all("vararg", "kwarg"); len(rest) > 0 {
		panic(rest[0].refusal("the starred parameter %s", rest[0].text("arg")))
	}
}

func nameOfFunction(function *node) string {
	name := function.text("name")
	if function.is("Lambda") {
		name = fmt.Sprintf("lambda%d", function.line)
	}
	if outer := function.scope.function(); !outer.isModule() {
		return nameOfFunction(outer.node) + "." + name
	}
	return name
}

// hiddenFrames counts generously: a generator's frame, and the levels of the builtin that runs it.
func hiddenFrames(n *node) int {
	deepest := 0
	for _, child := range n.children {
		deepest = max(deepest, hiddenFrames(child))
	}
	if n.isComprehension() || n.is("Lambda") || n.is("Call") && resolve(n.one("func")).kind != aFunction {
		return deepest + 2
	}
	return deepest
}

// isImpl reports the first parameter of a law.
func isImpl(v variable) bool {
	if !v.scope.node.isFunction() || !hasDecorator(v.scope.node, "proofmark.law") {
		return false
	}
	parameters := parametersOf(v.scope.node)
	return len(parameters) > 0 && parameters[0].name() == v.name
}

// isChangedInPlace reports a parameter that always holds the caller's list, which the function changes.
func isChangedInPlace(v variable) bool {
	if slices.ContainsFunc(v.bindings(), func(binding *node) bool { return !binding.is("arg") && !isListExtension(binding) }) {
		return false
	}
	for n := range v.scope.node.walk() {
		if n.is("Name") && isChanged(n) && variableOf(n) == v {
			return true
		}
	}
	return false
}

// captures lists the variables of enclosing functions that a nested one reads. Each call passes their
// values at that moment, which is exact since nothing can assign to them while it runs.
func captures(function *node) []variable {
	var found []variable
	for _, name := range mentions(function) {
		v := variableOf(name)
		if !v.scope.isModule() && v.scope != function.inner && function.isUnder(v.scope.node) &&
			resolve(name).kind == aValue && !isImpl(v) && !slices.Contains(found, v) {
			found = append(found, v)
		}
	}
	return found
}

// name keeps a function's own names. All others get a dot, which no name in Python has.
func (l *lowerer) name(v variable) string {
	if v.scope == l.function.inner {
		return v.name
	}
	if l.names[v] == "" {
		l.names[v] = l.fresh(v.name)
	}
	return l.names[v]
}

func (l *lowerer) fresh(hint string) string {
	l.count++
	return fmt.Sprintf("%s.%d", hint, l.count)
}

// hold evaluates e now, and gives an expression that can be repeated or left out.
func (l *lowerer) hold(c *code, n *node, e ir.Expr) ir.Expr {
	if v, is := e.(*ir.Var); isConst(e) || is && l.fixed[v.Name] {
		return e
	}
	name := l.fresh("t")
	l.fixed[name] = true
	c.add(set(name, e))
	return n.read(name)
}

// share is hold for a value that is read at once, and then only before anything else is evaluated.
func (l *lowerer) share(c *code, n *node, e ir.Expr) ir.Expr {
	if isAtom(e) {
		return e
	}
	return l.hold(c, n, e)
}

func (l *lowerer) holdAll(c *code, nodes []*node) []ir.Expr {
	var held []ir.Expr
	for _, n := range nodes {
		held = append(held, l.hold(c, n, l.expr(n)))
	}
	return held
}

// ofType is e, but stuck unless it has one of the types.
func (l *lowerer) ofType(n *node, e ir.Expr, types ...string) ir.Expr {
	if slices.Contains(types, knownType(e)) {
		return e
	}
	var c code
	e = l.share(&c, n, e)
	return c.giving(cond(n.hasType(e, types...), e, n.stuck()))
}
