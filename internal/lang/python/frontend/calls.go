package frontend

import (
	"fmt"
	"slices"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

// positional gives the positional arguments of a call of a builtin, which may also have the named keywords.
func positional(call *node, least, most int, keywords ...string) []*node {
	arguments := call.all("args")
	if len(arguments) < least || len(arguments) > most || hasStar(call) ||
		slices.ContainsFunc(call.all("keywords"), func(keyword *node) bool { return !slices.Contains(keywords, keyword.text("arg")) }) {
		panic(call.refusal("a call of %s with these arguments", call.one("func").spelling()))
	}
	return arguments
}

// argumentOf finds an argument that may come at a position or by name, or gives nil.
func argumentOf(call *node, position int, name string) *node {
	var found *node
	if arguments := call.all("args"); position >= 0 && position < len(arguments) {
		found = arguments[position]
	}
	for _, keyword := range call.all("keywords") {
		if keyword.text("arg") == name {
			if found != nil {
				panic(call.refusal("a call that gives %s twice", name))
			}
			found = keyword.one("value")
		}
	}
	return found
}

func (l *lowerer) call(n *node) ir.Expr {
	callee := n.one("func")
	switch m := resolveUsable(callee); {
	case m.kind == aFunction:
		return l.callFunction(n, m.node, argumentsOf(n), nil)
	case callee.is("Lambda"):
		var c code
		return c.giving(l.inline(callee, l.holdAll(&c, positional(n, 0, len(n.children)))...))
	case m.kind == aClass:
		return l.construct(n, l.program.classes[m.node])
	case m.kind == external:
		return l.builtin(n, shortName(m.name))
	case m.kind != aValue || !callee.is("Attribute"):
		panic(n.refusal("a call of %s", callee.spelling()))
	case callee.one("value").is("Name") && isImpl(variableOf(callee.one("value"))):
		return l.callImpl(n)
	default:
		return l.method(n, callee.one("value"), callee.text("attr"))
	}
}

func (l *lowerer) callImpl(n *node) ir.Expr {
	impl, name := n.one("func").one("value"), n.one("func").text("attr")
	if len(variableOf(impl).bindings()) > 1 || name[0] == '_' {
		panic(n.refusal("a call of %s", n.one("func").spelling()))
	}
	if slices.ContainsFunc(l.program.classList, func(c *class) bool { return c.name() == name }) {
		panic(n.refusal("a class that is reached through %s", impl.spelling()))
	}
	arguments := l.exprs(positional(n, 0, len(n.children)))
	f := &ir.Function{Name: ImplPrefix + name, At: n.at()}
	for i := range arguments {
		f.Params = append(f.Params, ir.Param{Name: fmt.Sprintf("argument%d", i+1)})
	}
	return &ir.Call{Function: f, Args: arguments, At: n.at()}
}

// callFunction passes either the arguments of a call in the source, or one item.
func (l *lowerer) callFunction(n, function *node, arguments []*node, item ir.Expr) ir.Expr {
	if hasDecorator(function, "proofmark.law") {
		panic(n.refusal("a call of the law %s", function.text("name")))
	}
	f := l.program.lowered(function)
	for _, param := range f.Params {
		if param.InPlace {
			panic(n.refusal("a call of %s, which changes its argument %s in place", f.Name, param.Name))
		}
	}
	var c code
	passed := l.pass(&c, n, f.Params[:len(parametersOf(function))], arguments, item)
	for _, v := range captures(function) {
		requireData(v, n)
		passed = append(passed, n.read(l.name(v)))
	}
	return c.giving(&ir.Call{Function: f, Args: passed, At: n.at()})
}

// pass gives one expression for each parameter, and keeps the order in which the source evaluates them.
func (l *lowerer) pass(c *code, n *node, params []ir.Param, arguments []*node, item ir.Expr) []ir.Expr {
	given, places := l.exprs(arguments), make([]int, len(arguments))
	if item != nil {
		given, places = []ir.Expr{item}, []int{0}
	}
	misfit := n.refusal("a call whose arguments do not fit the parameters")
	for i := range given {
		if item == nil && arguments[i].parent.is("keyword") {
			name := arguments[i].parent.text("arg")
			places[i] = slices.IndexFunc(params, func(p ir.Param) bool { return p.Name == name && !p.PositionalOnly })
		} else if places[i] = i; i >= len(params) || params[i].KeywordOnly {
			panic(misfit)
		}
	}
	passed := make([]ir.Expr, len(params))
	for i, place := range places {
		if place < 0 || passed[place] != nil {
			panic(misfit)
		}
		if passed[place] = given[i]; !slices.IsSorted(places) {
			passed[place] = l.hold(c, n, given[i])
		}
	}
	for i, param := range params {
		if passed[i] == nil && param.Default == nil {
			panic(misfit)
		} else if passed[i] == nil {
			passed[i] = &ir.Const{Value: *param.Default}
		}
	}
	return passed
}

// apply calls the function that was given to map, filter or a key. The item must be an atom.
func (l *lowerer) apply(function *node, item ir.Expr) ir.Expr {
	switch m := resolveUsable(function); {
	case function.is("Lambda"):
		return l.inline(function, item)
	case m.kind == aFunction:
		return l.callFunction(function, m.node, nil, item)
	case m.kind == external:
		if result := l.simpleBuiltin(function, shortName(m.name), []ir.Expr{item}); result != nil {
			return result
		}
	}
	panic(function.refusal("a use of %s as a function", function.spelling()))
}

func (l *lowerer) inline(lambda *node, arguments ...ir.Expr) ir.Expr {
	checkCallable(lambda)
	parameters := parametersOf(lambda)
	if len(parameters) != len(arguments) || slices.ContainsFunc(parameters, func(p parameter) bool { return p.fallback != nil || p.role == "kwonlyargs" }) {
		panic(lambda.refusal("a lambda whose parameters do not fit its arguments"))
	}
	var c code
	for i, p := range parameters {
		c.add(set(l.name(variable{lambda.inner, p.name()}), arguments[i]))
	}
	return c.giving(l.expr(lambda.one("body")))
}

func (l *lowerer) construct(n *node, class *class) ir.Expr {
	var c code
	made := class.translated(n)
	if class.isEnum() {
		sought := l.hold(&c, n, l.expr(positional(n, 1, 1)[0]))
		missing := code{n.raise(ir.ValueError)}
		found := missing.giving(none())
		for i, v := range slices.Backward(made.Values) {
			found = cond(n.prim(ir.Eq, sought, &ir.Const{Value: v}), &ir.Const{Value: class.member(made.Members[i])}, found)
		}
		return c.giving(cond(n.hasType(sought, "class:"+made.Name), sought, found))
	}
	var params []ir.Param
	for i, field := range class.fields {
		var fallback *value.Value
		if given := field.one("value"); given != nil {
			fallback = constantDefault(given)
		}
		params = append(params, ir.Param{Name: made.Fields[i], Default: fallback})
	}
	return c.giving(&ir.Prim{Op: ir.New, Class: made, Args: l.pass(&c, n, params, argumentsOf(n), nil), At: n.at()})
}
