package frontend

import (
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

var unaryBuiltins = map[string]ir.Op{
	"len": ir.Len, "abs": ir.Abs, "bool": ir.Truth, "int": ir.ToInt, "str": ir.ToStr, "ord": ir.Ord, "chr": ir.Chr, "list": ir.Items,
}

var emptyValues = map[string]value.Value{
	"int": value.OfInt(0), "bool": value.OfBool(false), "str": value.OfStr(""), "float": value.OfFloat(0),
	"list": value.Of(value.List), "tuple": value.Of(value.Tuple), "set": value.Of(value.Set),
}

func (l *lowerer) builtin(n *node, name string) ir.Expr {
	var c code
	if empty, known := emptyValues[name]; known && len(n.children) == 1 {
		return &ir.Const{Value: empty}
	}
	switch name {
	case "sum":
		return l.accumulate(n, ir.AddInts, 0, 2)
	case "math.prod":
		return l.accumulate(n, ir.Mul, 1, 1)
	case "any", "all":
		return l.quantify(n, name == "any")
	case "min":
		return l.extreme(n, ir.Lt)
	case "max":
		return l.extreme(n, ir.Gt)
	case "statistics.median":
		return l.median(n)
	case "next":
		return l.next(n)
	case "sorted":
		return c.giving(l.sorted(n, l.stream(&c, positional(n, 1, 1, "key", "reverse")[0])))
	case "list":
		return l.listOf(positional(n, 1, 1)[0])
	case "tuple":
		return n.prim(ir.ToTuple, l.listOf(positional(n, 1, 1)[0]))
	case "set":
		return c.giving(n.prim(ir.ToSet, l.listAtOnce(&c, l.stream(&c, positional(n, 1, 1)[0]))))
	case "isinstance":
		arguments := positional(n, 2, 2)
		return l.isInstance(n, l.expr(arguments[0]), l.instanceTypes(arguments[1]))
	}
	if isLazy(n) {
		panic(n.refusal("a call of %s whose result is not consumed where it is made", name))
	}
	if unaryBuiltins[name] != "" || name == "divmod" || name == "pow" || isOpaque(name) {
		if result := l.simpleBuiltin(n, name, l.exprs(positional(n, 1, 3))); result != nil {
			return result
		}
		panic(n.refusal("a call of %s with these arguments", name))
	}
	panic(n.refusal("a call of %s", name))
}

// simpleBuiltin is nil unless name is a function of just those values.
func (l *lowerer) simpleBuiltin(n *node, name string, arguments []ir.Expr) ir.Expr {
	var c code
	switch {
	case unaryBuiltins[name] != "" && len(arguments) == 1:
		return n.prim(unaryBuiltins[name], arguments...)
	case name == "pow" && len(arguments) == 2:
		return n.prim(ir.Pow, arguments...)
	case name == "divmod" && len(arguments) == 2:
		a := l.hold(&c, n, arguments[0])
		b := l.hold(&c, n, arguments[1])
		return c.giving(n.prim(ir.MakeTuple, n.prim(ir.FloorDiv, a, b), n.prim(ir.Mod, a, b)))
	case !isOpaque(name):
		return nil
	default:
		return n.opaque(name, arguments)
	}
}

// isOpaque leaves out the entries of ir.Builtins that are not plain functions of Python.
func isOpaque(name string) bool {
	_, known := ir.Builtins[name]
	return known && !strings.HasPrefix(name, "sorted")
}

// opaque is nil if ir.Builtins has no form of the function for that many arguments.
func (n *node) opaque(name string, arguments []ir.Expr) ir.Expr {
	for _, form := range []string{name, fmt.Sprintf("%s/%d", name, len(arguments))} {
		if builtin, known := ir.Builtins[form]; known && len(builtin.Params) == len(arguments) {
			return n.named(ir.Opaque, form, arguments...)
		}
	}
	return nil
}

func (l *lowerer) method(n, receiver *node, name string) ir.Expr {
	switch name {
	case "pop":
		return l.pop(n, receiver)
	case "copy":
		positional(n, 0, 0)
		return l.ofType(n, l.expr(receiver), "list")
	case "join":
		return n.prim(ir.Join, l.ofType(n, l.expr(receiver), "str"), l.listOf(positional(n, 1, 1)[0]))
	case "get":
		return l.get(n, receiver)
	case "count":
		return n.prim(ir.Count, l.withReceiver(receiver, positional(n, 1, 1), "str", "list", "tuple")...)
	case "index":
		operands := l.withReceiver(receiver, positional(n, 1, 1), "str", "list", "tuple")
		return l.found(n, operands[0], operands[1])
	case "find":
		return n.prim(ir.Find, l.ofType(n, l.expr(receiver), "str"), l.expr(positional(n, 1, 1)[0]))
	case "startswith":
		return l.affixTest(n, receiver, ir.StartsWith)
	case "endswith":
		return l.affixTest(n, receiver, ir.EndsWith)
	case "removeprefix", "removesuffix":
		return l.withoutAffix(n, receiver, name == "removeprefix")
	}
	for _, owner := range []string{"str", "int"} {
		if isOpaque(owner + "." + name) {
			if result := n.opaque(owner+"."+name, l.withReceiver(receiver, positional(n, 0, 2), owner)); result != nil {
				return result
			}
		}
	}
	panic(n.refusal("a call of the method %s", name))
}

// withReceiver is for an operation that is itself stuck on other types. A receiver with no such method
// must get stuck before an argument can raise.
func (l *lowerer) withReceiver(receiver *node, arguments []*node, types ...string) []ir.Expr {
	operands := l.exprs(slices.Concat([]*node{receiver}, arguments))
	if !areAtoms(operands[1:]) {
		operands[0] = l.ofType(receiver, operands[0], types...)
	}
	return operands
}

// found is the index() of a sequence.
func (l *lowerer) found(n *node, sequence, item ir.Expr) ir.Expr {
	var c code
	position := l.hold(&c, n, n.prim(ir.Find, sequence, item))
	c.add(when(n.prim(ir.Lt, position, integer(0)), n.raise(ir.ValueError)))
	return c.giving(position)
}

func (l *lowerer) get(n, receiver *node) ir.Expr {
	var c code
	dict := l.hold(&c, n, l.ofType(n, l.expr(receiver), "dict"))
	arguments := append(l.holdAll(&c, positional(n, 1, 2)), none())
	return c.giving(cond(n.prim(ir.In, arguments[0], dict), n.prim(ir.Index, dict, arguments[0]), arguments[1]))
}

func (l *lowerer) affixTest(n, receiver *node, op ir.Op) ir.Expr {
	var c code
	var affixes, tests []ir.Expr
	argument := positional(n, 1, 1)[0]
	constant, known := fold(argument)
	if isConstant := known && constant.Kind == value.Tuple; !isConstant && !argument.is("Tuple") {
		return n.prim(op, l.withReceiver(receiver, []*node{argument}, "str")...)
	}
	subject := l.hold(&c, n, l.ofType(n, l.expr(receiver), "str"))
	if known {
		for _, affix := range constant.Items {
			affixes = append(affixes, &ir.Const{Value: affix})
		}
	} else {
		affixes = l.holdAll(&c, argument.children)
	}
	for _, affix := range affixes {
		tests = append(tests, n.prim(op, subject, affix))
	}
	return c.giving(either(tests...))
}

func (l *lowerer) withoutAffix(n, receiver *node, isPrefix bool) ir.Expr {
	var c code
	subject := l.hold(&c, n, l.ofType(n, l.expr(receiver), "str"))
	affix := l.holdAll(&c, positional(n, 1, 1))[0]
	length := n.prim(ir.Len, affix)
	if isPrefix {
		return c.giving(cond(n.prim(ir.StartsWith, subject, affix), n.slice(subject, length, none()), subject))
	}
	end := n.prim(ir.Sub, n.prim(ir.Len, subject), length)
	return c.giving(cond(n.prim(ir.EndsWith, subject, affix), n.slice(subject, none(), end), subject))
}
