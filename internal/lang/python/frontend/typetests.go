package frontend

import (
	"slices"

	"proofmark/internal/core/ir"
)

// typeName is what ir.HasType calls the class that n names.
func (l *lowerer) typeName(n *node) string {
	m := resolveUsable(n)
	switch {
	case m.kind == external && slices.Contains(plainTypes, shortName(m.name)):
		return shortName(m.name)
	case m.kind == aClass:
		return "class:" + l.program.classes[m.node].translated(n).Name
	case calledName(n) == "type" && len(n.children) == 2 && n.one("args").isNone():
		return "NoneType"
	default:
		panic(n.refusal("a test for the type %s", n.spelling()))
	}
}

// instanceTypes lists the types that isinstance accepts for n.
func (l *lowerer) instanceTypes(n *node) []string {
	var types []string
	switch {
	case n.is("Tuple"):
		for _, part := range n.children {
			types = append(types, l.instanceTypes(part)...)
		}
	case n.is("BinOp") && n.text("op") == "BitOr" && isSimpleType(n):
		for _, part := range n.children {
			types = append(types, l.instanceTypes(part)...)
		}
	case n.isNone() && n.parent.is("BinOp"):
		return []string{"NoneType"}
	default:
		if types = append(types, l.typeName(n)); types[0] == "int" {
			types = append(types, "bool")
		}
	}
	return types
}

func (l *lowerer) isInstance(n *node, e ir.Expr, types []string) ir.Expr {
	var c code
	if len(types) == 0 {
		l.hold(&c, n, e)
	} else if len(types) > 1 {
		e = l.share(&c, n, e)
	}
	return c.giving(n.hasType(e, types...))
}

// typeOperand is one side of a comparison of types: type(of), or else the classes that are named.
type typeOperand struct {
	of    ir.Expr
	types []string
}

func (l *lowerer) typeOperand(c *code, n *node, isCollection bool) typeOperand {
	switch {
	case isCollection && n.is("Tuple", "List", "Set"):
		var types []string
		for _, part := range n.children {
			types = append(types, l.typeName(part))
		}
		return typeOperand{types: types}
	case isCollection:
		panic(n.refusal("a collection of types that is not written out"))
	case calledName(n) == "type":
		return typeOperand{of: l.hold(c, n, l.expr(positional(n, 1, 1)[0]))}
	default:
		return typeOperand{types: []string{l.typeName(n)}}
	}
}

func (l *lowerer) compareTypes(n *node, operands []*node, ops []string) ir.Expr {
	var c code
	left := l.typeOperand(&c, operands[0], false)
	return c.giving(l.chainTypes(n, left, operands[1:], ops))
}

func (l *lowerer) chainTypes(n *node, left typeOperand, rest []*node, ops []string) ir.Expr {
	var c code
	comparison := comparisons[ops[0]]
	if !slices.Contains([]ir.Op{ir.Eq, ir.Is, ir.In}, comparison.op) || comparison.op == ir.In && len(ops) > 1 {
		panic(n.refusal("this comparison of types"))
	}
	right := l.typeOperand(&c, rest[0], comparison.op == ir.In)
	test := l.sameType(n, left, right)
	if comparison.negated {
		test = n.prim(ir.Not, test)
	}
	if len(ops) > 1 {
		test = both(test, l.chainTypes(n, right, rest[1:], ops[1:]))
	}
	return c.giving(test)
}

func (l *lowerer) sameType(n *node, left, right typeOperand) ir.Expr {
	switch {
	case left.of == nil && right.of == nil:
		return boolean(slices.Contains(right.types, left.types[0]))
	case right.of == nil:
		return n.hasType(left.of, right.types...)
	case left.of == nil:
		return n.hasType(right.of, left.types...)
	}
	types := append(slices.Clone(plainTypes), "NoneType")
	for _, class := range l.program.translatable() {
		types = append(types, "class:"+class.Name)
	}
	test := n.stuck()
	for _, name := range slices.Backward(types) {
		test = cond(n.hasType(left.of, name), n.hasType(right.of, name), test)
	}
	return test
}
