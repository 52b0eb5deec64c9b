package frontend

import (
	"proofmark/internal/core/ir"
)

// consumer adds the code for one item to body. It must evaluate item exactly once, before anything else.
// Stop gives the code that ends the iteration.
type consumer func(body *code, item ir.Expr, stop func() code)

// stream is an iterable at the place where it is consumed. Its source is still to be evaluated, and
// nothing else may be evaluated before that is, unless the stream is pinned.
type stream struct {
	at     *node
	source ir.Expr
	arity  int // of the source's items, if they are known to be tuples
	// each is nil if the items are just those of the source. Otherwise it adds the loops that make them.
	each func(c *code, source ir.Expr, use consumer)
}

// isLazy reports an expression that is translated only where it is consumed.
func isLazy(n *node) bool {
	if n.is("Call") && n.one("func").is("Attribute") && resolve(n.one("func")).kind == aValue {
		return viewMethods[n.one("func").text("attr")]
	}
	return n.is("GeneratorExp") || lazyFunctions[calledName(n)] || calledName(n) == "range"
}

// stream may add to c what making the iterable evaluates.
func (l *lowerer) stream(c *code, n *node) *stream {
	if members := l.members(n); members != nil {
		return &stream{at: n, source: members}
	}
	if !isLazy(n) {
		return &stream{at: n, source: l.expr(n)}
	}
	if n.is("GeneratorExp") {
		return l.comprehension(c, n)
	}
	switch calledName(n) {
	case "range":
		return &stream{at: n, source: l.rangeOf(n)}
	case "reversed":
		return l.reversed(n)
	case "zip":
		return l.zip(c, n)
	case "enumerate":
		return l.enumerate(c, n)
	case "map":
		return l.mapped(c, n)
	case "filter":
		return l.filtered(c, n)
	case "":
		return l.view(c, n)
	default:
		panic(n.refusal("a call of %s", n.one("func").spelling()))
	}
}

// pin evaluates the source now.
func (l *lowerer) pin(c *code, s *stream) { s.source = l.hold(c, s.at, s.at.items(s.source)) }

func (l *lowerer) consume(c *code, s *stream, use consumer) {
	if s.each != nil {
		s.each(c, s.source, use)
		return
	}
	item := l.fresh("item")
	l.fixed[item], l.arity[item] = true, s.arity
	var body code
	use(&body, s.at.read(item), breakOut)
	c.add(&ir.For{Name: item, Over: s.source, Body: body, At: s.at.at()})
}

// forEach runs the body with each item assigned to the target.
func (l *lowerer) forEach(c *code, s *stream, target *node, body func(stop func() code) code) {
	if s.each == nil && target.is("Name") {
		c.add(&ir.For{Name: l.name(variableOf(target)), Over: s.source, Body: body(breakOut), At: s.at.at()})
		return
	}
	l.consume(c, s, func(pass *code, item ir.Expr, stop func() code) {
		l.assign(pass, target, item)
		pass.add(body(stop)...)
	})
}

// derived is a stream that makes its items from those of another, in the same loop.
func derived(n *node, inner *stream, each func(c *code, inner *stream, use consumer)) *stream {
	return &stream{at: n, source: inner.source, each: func(c *code, source ir.Expr, use consumer) {
		pinned := *inner
		pinned.source = source
		each(c, &pinned, use)
	}}
}

// list gives the items as a List.
func (l *lowerer) list(c *code, s *stream) ir.Expr {
	if s.each == nil {
		return s.at.items(s.source)
	}
	list := l.fresh("list")
	c.add(set(list, s.at.prim(ir.MakeList)))
	l.consume(c, s, func(body *code, item ir.Expr, _ func() code) {
		body.add(set(list, s.at.prim(ir.Append, s.at.read(list), item)))
	})
	return s.at.read(list)
}

func (l *lowerer) listOf(n *node) ir.Expr {
	var c code
	return c.giving(l.list(&c, l.stream(&c, n)))
}

// listAtOnce is list for a consumer that in Python works between one item and the next. It might have
// raised first, so an exception from making an item leaves the run stuck.
func (l *lowerer) listAtOnce(c *code, s *stream) ir.Expr {
	if s.each == nil {
		return l.list(c, s)
	}
	var body code
	list := l.list(&body, s)
	failed := code{set(l.fresh("t"), s.at.stuck())}
	c.add(&ir.Try{Body: body, Handlers: []ir.Handler{{Classes: []string{"builtins.BaseException"}, Body: failed}}})
	return list
}

func (l *lowerer) comprehension(c *code, n *node) *stream {
	clauses := n.all("generators")
	return derived(n, l.stream(c, clauses[0].one("iter")), func(c *code, first *stream, use consumer) {
		l.clauses(c, first, clauses, use)
	})
}

func (l *lowerer) clauses(c *code, s *stream, clauses []*node, use consumer) {
	clause := clauses[0]
	if clause.flag("is_async") {
		panic(clause.refusal("an async comprehension"))
	}
	l.forEach(c, s, clause.one("target"), func(stop func() code) code {
		var tests []ir.Expr
		for _, test := range clause.all("ifs") {
			tests = append(tests, l.test(test))
		}
		var body code
		if len(clauses) == 1 {
			use(&body, l.expr(clause.parent.one("elt")), stop)
		} else {
			l.innerClauses(&body, clauses[1:], use, stop)
		}
		if len(tests) == 0 {
			return body
		}
		return code{when(both(tests...), body...)}
	})
}

// innerClauses passes a stop on to the loop outside.
func (l *lowerer) innerClauses(c *code, clauses []*node, use consumer, stopOuter func() code) {
	var loop code
	stopped := ""
	l.clauses(&loop, l.stream(&loop, clauses[0].one("iter")), clauses, func(body *code, item ir.Expr, stop func() code) {
		use(body, item, func() code {
			if stopped == "" {
				stopped = l.fresh("stopped")
			}
			return append(code{set(stopped, boolean(true))}, stop()...)
		})
	})
	if stopped != "" {
		c.add(set(stopped, boolean(false)))
		loop.add(when(clauses[0].read(stopped), stopOuter()...))
	}
	c.add(loop...)
}

func (l *lowerer) rangeOf(n *node) ir.Expr {
	bounds := l.exprs(positional(n, 1, 3))
	if len(bounds) == 1 {
		bounds = []ir.Expr{integer(0), bounds[0]}
	}
	if len(bounds) == 2 {
		bounds = append(bounds, integer(1))
	}
	return n.prim(ir.Range, bounds...)
}

func (l *lowerer) reversed(n *node) *stream {
	argument := positional(n, 1, 1)[0]
	if calledName(argument) == "range" {
		return &stream{at: n, source: n.backwards(l.rangeOf(argument))}
	}
	return &stream{at: n, source: n.backwards(n.items(l.ofType(n, l.expr(argument), "list", "str", "tuple")))}
}

func (l *lowerer) zip(c *code, n *node) *stream {
	var lists []ir.Expr
	for _, argument := range positional(n, 1, len(n.children)) {
		before := len(*c)
		s := l.stream(c, argument)
		if s.each != nil || len(*c) != before {
			panic(argument.refusal("a zip of a lazy iterable"))
		}
		lists = append(lists, n.items(s.source))
	}
	return &stream{at: n, source: n.prim(ir.Zip, lists...), arity: len(lists)}
}

func (l *lowerer) enumerate(c *code, n *node) *stream {
	arguments := positional(n, 1, 2, "start")
	inner, start := l.stream(c, arguments[0]), integer(0)
	if given := argumentOf(n, 1, "start"); given != nil {
		if start = l.expr(given); knownType(start) != "int" {
			l.pin(c, inner)
			start = l.hold(c, n, l.ofType(n, start, "int"))
		}
	}
	return derived(n, inner, func(c *code, inner *stream, use consumer) {
		count := l.fresh("count")
		c.add(set(count, start))
		l.consume(c, inner, func(body *code, item ir.Expr, stop func() code) {
			item = l.hold(body, n, item)
			position := l.hold(body, n, n.read(count))
			body.add(set(count, n.prim(ir.Add, n.read(count), integer(1))))
			use(body, n.prim(ir.MakeTuple, position, item), stop)
		})
	})
}

func (l *lowerer) mapped(c *code, n *node) *stream {
	arguments := positional(n, 2, 2)
	return derived(n, l.stream(c, arguments[1]), func(c *code, inner *stream, use consumer) {
		l.consume(c, inner, func(body *code, item ir.Expr, stop func() code) {
			use(body, l.apply(arguments[0], l.hold(body, n, item)), stop)
		})
	})
}

func (l *lowerer) filtered(c *code, n *node) *stream {
	arguments := positional(n, 2, 2)
	return derived(n, l.stream(c, arguments[1]), func(c *code, inner *stream, use consumer) {
		l.consume(c, inner, func(body *code, item ir.Expr, stop func() code) {
			item = l.hold(body, n, item)
			test := item
			if !arguments[0].isNone() {
				test = l.apply(arguments[0], item)
			}
			var kept code
			use(&kept, item, stop)
			body.add(when(test, kept...))
		})
	})
}

// view is the keys(), values() or items() of a dict.
func (l *lowerer) view(c *code, n *node) *stream {
	positional(n, 0, 0)
	method := n.one("func").text("attr")
	keys := &stream{at: n, source: l.ofType(n, l.expr(n.one("func").one("value")), "dict")}
	if method == "keys" {
		return keys
	}
	dict := l.hold(c, n, keys.source)
	keys.source = dict
	return derived(n, keys, func(c *code, keys *stream, use consumer) {
		l.consume(c, keys, func(body *code, key ir.Expr, stop func() code) {
			item := n.prim(ir.Index, dict, key)
			if method == "items" {
				item = n.prim(ir.MakeTuple, key, item)
			}
			use(body, item, stop)
		})
	})
}
