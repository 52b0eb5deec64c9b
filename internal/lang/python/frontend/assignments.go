package frontend

import (
	"slices"

	"proofmark/internal/core/ir"
)

func (l *lowerer) assignment(c *code, n *node) {
	targets, assigned := n.all("targets", "target"), n.one("value")
	switch {
	case n.is("AnnAssign") && !targets[0].is("Name"):
		panic(n.refusal("an annotation on anything but a name"))
	case assigned == nil:
	case assigned.is("Lambda") && assignedTo(targets[0]) != nil:
		checkLocalDefinition(assigned)
	case len(targets) > 1:
		held := l.hold(c, n, l.expr(assigned))
		for _, target := range targets {
			l.assign(c, target, held)
		}
	case targets[0].is("Tuple", "List") && isLazy(assigned):
		l.assign(c, targets[0], l.firstItems(c, targets[0], l.stream(c, assigned)))
	default:
		l.assign(c, targets[0], l.expr(assigned))
	}
}

// assign evaluates e and then the target.
func (l *lowerer) assign(c *code, target *node, e ir.Expr) {
	switch target.kind {
	case "Name":
		c.add(set(l.name(variableOf(target)), e))
	case "Tuple", "List":
		for i, part := range l.unpack(c, target, e) {
			l.assign(c, target.children[i], part)
		}
	case "Subscript":
		held := l.hold(c, target, e)
		name := l.changed(target.one("value"))
		c.add(set(name, target.prim(ir.SetIndex, target.read(name), l.position(target), held)))
	default:
		panic(target.refusal("%s", target.construct()))
	}
}

func (l *lowerer) position(target *node) ir.Expr {
	if target.one("slice").is("Slice") {
		panic(target.refusal("a change to a slice"))
	}
	return l.expr(target.one("slice"))
}

// unpack gives one expression for each part of the target. None of them can raise or be changed by an assignment.
func (l *lowerer) unpack(c *code, target *node, e ir.Expr) []ir.Expr {
	var parts []ir.Expr
	count := len(target.children)
	if hasStar(target) {
		panic(target.refusal("a starred target"))
	}
	switch whole := e.(type) {
	case *ir.Block:
		c.add(whole.Body...)
		return l.unpack(c, target, whole.Result)
	case *ir.Prim:
		if isOp(e, ir.MakeTuple, ir.MakeList) && len(whole.Args) == count {
			for _, part := range whole.Args {
				parts = append(parts, l.hold(c, target, part))
			}
			return parts
		}
	}
	if v, is := e.(*ir.Var); !is || l.arity[v.Name] != count || count == 0 {
		e = l.hold(c, target, l.ofType(target, e, "tuple", "list", "str"))
		fits := target.prim(ir.Eq, target.prim(ir.Len, e), integer(count))
		c.add(when(target.prim(ir.Not, fits), target.raise(ir.ValueError)))
	}
	for i := range count {
		parts = append(parts, target.prim(ir.Index, e, integer(i)))
	}
	return parts
}

// firstItems takes no more from a lazy iterable than unpacking does, which is one item too many.
func (l *lowerer) firstItems(c *code, target *node, s *stream) ir.Expr {
	if s.each == nil {
		return target.items(s.source)
	}
	taken := l.fresh("taken")
	c.add(set(taken, target.prim(ir.MakeList)))
	l.consume(c, s, func(body *code, item ir.Expr, _ func() code) {
		body.add(set(taken, target.prim(ir.Append, target.read(taken), item)))
		body.add(when(target.prim(ir.Gt, target.prim(ir.Len, target.read(taken)), integer(len(target.children))), target.raise(ir.ValueError)))
	})
	return target.read(taken)
}

func (l *lowerer) augmented(c *code, n *node) {
	target, op := n.one("target"), binaryOp(n)
	switch op {
	case ir.Add:
		op = ir.AddFresh
	case ir.Mul:
		op = ir.MulFresh
	default:
	}
	switch target.kind {
	case "Name":
		current := l.variable(target)
		if op == ir.AddFresh && (isListExtension(target) || l.safe[target] && mayHoldList(variableOf(target))) {
			l.changed(target)
			op = ir.Extend
		}
		l.assign(c, target, n.prim(op, current, l.expr(n.one("value"))))
	case "Subscript":
		name := l.changed(target.one("value"))
		position := l.hold(c, target, l.afterReading(target.one("value"), l.position(target)))
		updated := n.prim(op, target.prim(ir.Index, target.read(name), position), l.expr(n.one("value")))
		c.add(set(name, target.prim(ir.SetIndex, target.read(name), position, updated)))
	default:
		panic(target.refusal("%s", target.construct()))
	}
}

// afterReading is e, but stuck first if a variable that Python reads before it has no value.
func (l *lowerer) afterReading(name *node, e ir.Expr) ir.Expr {
	if isAtom(e) {
		return e
	}
	var c code
	l.hold(&c, name, l.variable(name))
	return c.giving(e)
}

// mayHoldList is only a hint: += is exact either way, but on a list it is stuck unless it is an Extend.
func mayHoldList(v variable) bool {
	return slices.ContainsFunc(v.bindings(), func(binding *node) bool {
		assigned := pairedWith(binding)
		return assigned != nil && (isNewList(assigned) || assigned.is("Subscript", "Call") && isUnshared(assigned))
	})
}
