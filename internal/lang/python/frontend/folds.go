package frontend

import (
	"proofmark/internal/core/ir"
)

// accumulate is sum() and math.prod().
func (l *lowerer) accumulate(n *node, op ir.Op, neutral, maxPositional int) ir.Expr {
	var c code
	s, start := l.stream(&c, positional(n, 1, maxPositional, "start")[0]), integer(neutral)
	if given := argumentOf(n, 1, "start"); given != nil {
		if start = l.expr(given); knownType(start) != "int" {
			l.pin(&c, s)
			start = l.ofType(n, start, "int")
		}
	}
	total := l.fresh("total")
	c.add(set(total, start))
	l.consume(&c, s, func(body *code, item ir.Expr, _ func() code) {
		body.add(set(total, n.prim(op, n.read(total), item)))
	})
	return c.giving(n.read(total))
}

// quantify is any(), which looks for a true item, and all(), which looks for a false one.
func (l *lowerer) quantify(n *node, sought bool) ir.Expr {
	var c code
	s := l.stream(&c, positional(n, 1, 1)[0])
	result := l.fresh("result")
	c.add(set(result, boolean(!sought)))
	l.consume(&c, s, func(body *code, item ir.Expr, stop func() code) {
		if !sought {
			item = n.prim(ir.Not, item)
		}
		body.add(when(item, append(code{set(result, boolean(sought))}, stop()...)...))
	})
	return c.giving(n.read(result))
}

// next takes the first item of a generator. StopIteration is not translated.
func (l *lowerer) next(n *node) ir.Expr {
	var c code
	arguments := positional(n, 1, 2)
	if name := calledName(arguments[0]); !arguments[0].is("GeneratorExp") && name != "filter" && name != "map" {
		panic(n.refusal("a call of next on anything but a new generator"))
	}
	s := l.stream(&c, arguments[0])
	result, found := l.fresh("result"), l.fresh("found")
	fallback := n.stuck()
	if len(arguments) == 2 {
		fallback = l.afterSource(&c, s, arguments[1])
	}
	c.add(set(found, boolean(false)))
	l.consume(&c, s, func(body *code, item ir.Expr, stop func() code) {
		body.add(set(result, item), set(found, boolean(true)))
		body.add(stop()...)
	})
	return c.giving(cond(n.read(found), n.read(result), fallback))
}

// afterSource evaluates an argument that comes after an iterable, and before its items are made.
func (l *lowerer) afterSource(c *code, s *stream, n *node) ir.Expr {
	e := l.expr(n)
	if !isConst(e) {
		l.pin(c, s)
	}
	return l.hold(c, n, e)
}

// extreme is min() and max(). An item wins only if it beats the best so far, so the first of equals stays.
func (l *lowerer) extreme(n *node, beats ir.Op) ir.Expr {
	arguments, key, fallback := positional(n, 1, len(n.children), "key", "default"), keyOf(n), argumentOf(n, -1, "default")
	if len(arguments) > 1 && fallback != nil {
		panic(n.refusal("a default beside several arguments"))
	}
	if len(arguments) > 1 && key == nil {
		return l.extremeOf(n, beats, arguments)
	}
	var c code
	var s *stream
	if len(arguments) > 1 {
		s = &stream{at: n, source: n.prim(ir.MakeList, l.exprs(arguments)...)}
	} else {
		s = l.stream(&c, arguments[0])
	}
	best := l.fresh("best")
	empty := n.raise(ir.ValueError)
	if fallback != nil {
		empty = set(best, l.afterSource(&c, s, fallback))
	}
	list := l.hold(&c, n, l.listAtOnce(&c, s))
	search := code{set(best, n.prim(ir.Index, list, integer(0)))}
	bestKey := best
	if key != nil {
		bestKey = l.fresh("key")
		search.add(set(bestKey, l.apply(key, n.read(best))))
	}
	l.consume(&search, &stream{at: n, source: list}, func(body *code, item ir.Expr, _ func() code) {
		itemKey, win := item, code{set(best, item)}
		if key != nil {
			itemKey = l.hold(body, n, l.apply(key, item))
			win.add(set(bestKey, itemKey))
		}
		body.add(when(n.prim(beats, itemKey, n.read(bestKey)), win...))
	})
	isEmpty := n.prim(ir.Eq, n.prim(ir.Len, list), integer(0))
	if fallback == nil {
		c.add(when(isEmpty, empty))
		c.add(search...)
	} else {
		c.add(&ir.If{Test: isEmpty, Then: code{empty}, Else: search})
	}
	return c.giving(n.read(best))
}

func (l *lowerer) extremeOf(n *node, beats ir.Op, arguments []*node) ir.Expr {
	var c code
	items := l.exprs(arguments)
	if !areAtoms(items) {
		for i, item := range items {
			items[i] = l.hold(&c, n, item)
		}
	}
	best := items[0]
	for _, item := range items[1:] {
		best = l.share(&c, n, best)
		best = cond(n.prim(beats, item, best), item, best)
	}
	return c.giving(best)
}

func keyOf(call *node) *node {
	if key := argumentOf(call, -1, "key"); !key.isNone() {
		return key
	}
	return nil
}

// sorted takes its key and direction from the call. Python makes all the items, then all the keys, then sorts.
func (l *lowerer) sorted(n *node, s *stream) ir.Expr {
	var c code
	key, descending := keyOf(n), boolean(false)
	given := argumentOf(n, -1, "reverse")
	if given == nil && key == nil {
		return c.giving(n.named(ir.Opaque, "sorted", l.list(&c, s)))
	}
	if given != nil {
		descending = l.afterSource(&c, s, given)
		l.hold(&c, n, l.ofType(n, descending, "bool"))
	}
	list := l.hold(&c, n, l.list(&c, s))
	keys := list
	if key != nil {
		keys = l.list(&c, derived(n, &stream{at: n, source: list}, func(c *code, inner *stream, use consumer) {
			l.consume(c, inner, func(body *code, item ir.Expr, stop func() code) { use(body, l.apply(key, item), stop) })
		}))
	}
	return c.giving(n.named(ir.Opaque, "sorted_by", list, keys, descending))
}

// median follows statistics.median. Its StatisticsError on no data is not translated.
func (l *lowerer) median(n *node) ir.Expr {
	var c code
	list := l.hold(&c, n, n.named(ir.Opaque, "sorted", l.listOf(positional(n, 1, 1)[0])))
	count := n.prim(ir.Len, list)
	middle := l.hold(&c, n, n.prim(ir.FloorDiv, count, integer(2)))
	lower, upper := n.prim(ir.Index, list, n.prim(ir.Sub, middle, integer(1))), n.prim(ir.Index, list, middle)
	mean := n.prim(ir.Div, n.prim(ir.Add, lower, upper), integer(2))
	return c.giving(cond(n.prim(ir.Mod, count, integer(2)), upper, cond(count, mean, n.stuck())))
}
