package frontend

import (
	"slices"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

var binaryOps = map[string]ir.Op{
	"Add": ir.Add, "Sub": ir.Sub, "Mult": ir.Mul, "Div": ir.Div, "FloorDiv": ir.FloorDiv, "Mod": ir.Mod, "Pow": ir.Pow,
	"BitAnd": ir.And, "BitOr": ir.Or, "BitXor": ir.Xor, "LShift": ir.Shl, "RShift": ir.Shr,
}

var comparisons = map[string]struct {
	op      ir.Op
	negated bool
}{
	"Eq": {ir.Eq, false}, "NotEq": {ir.Eq, true}, "Is": {ir.Is, false}, "IsNot": {ir.Is, true}, "In": {ir.In, false},
	"NotIn": {ir.In, true}, "Lt": {ir.Lt, false}, "LtE": {ir.Le, false}, "Gt": {ir.Gt, false}, "GtE": {ir.Ge, false},
}

func binaryOp(n *node) ir.Op {
	op, known := binaryOps[n.text("op")]
	if !known {
		panic(n.refusal("the operator @"))
	}
	return op
}

func (l *lowerer) optional(n *node) ir.Expr {
	if n == nil {
		return none()
	}
	return l.expr(n)
}

func (l *lowerer) exprs(nodes []*node) []ir.Expr {
	var lowered []ir.Expr
	for _, n := range nodes {
		lowered = append(lowered, l.expr(n))
	}
	return lowered
}

func (l *lowerer) expr(n *node) ir.Expr {
	if l.size++; l.size > maxLoweredNodes {
		panic(l.function.refusal("a function that is too large"))
	}
	if !n.is("Tuple", "List") {
		if v, known := fold(n); known {
			return &ir.Const{Value: v}
		}
	}
	switch n.kind {
	case "Constant":
		panic(n.refusal("bytes"))
	case "Name", "Attribute":
		return l.reference(n)
	case "BinOp":
		if n.text("op") == "Mod" && n.one("left").isText() {
			panic(n.refusal("formatting with %%"))
		}
		return n.prim(binaryOp(n), l.expr(n.one("left")), l.expr(n.one("right")))
	case "UnaryOp":
		return l.unary(n)
	case "BoolOp":
		return l.operands(n, n.children)
	case "Compare":
		return l.compare(n)
	case "IfExp":
		return cond(l.test(n.one("test")), l.expr(n.one("body")), l.expr(n.one("orelse")))
	case "NamedExpr":
		return l.walrus(n)
	case "Tuple", "List", "Set":
		return l.display(n)
	case "Dict":
		panic(n.refusal("a dict that is not a constant"))
	case "Subscript":
		subject, part := l.expr(n.one("value")), n.one("slice")
		if part.is("Slice") {
			return n.prim(ir.Slice, subject, l.optional(part.one("lower")), l.optional(part.one("upper")), l.optional(part.one("step")))
		}
		return n.prim(ir.Index, subject, l.expr(part))
	case "ListComp":
		var c code
		return c.giving(l.list(&c, l.comprehension(&c, n)))
	case "SetComp":
		var c code
		return c.giving(n.prim(ir.ToSet, l.listAtOnce(&c, l.comprehension(&c, n))))
	case "JoinedStr":
		return l.formatted(n)
	case "Call":
		return l.call(n)
	default:
		panic(n.refusal("%s", n.construct()))
	}
}

// test translates an expression of which only the truth counts, to a Bool.
func (l *lowerer) test(n *node) ir.Expr {
	if !n.is("BoolOp") {
		return n.truth(l.expr(n))
	}
	var tests []ir.Expr
	for _, operand := range n.children {
		tests = append(tests, l.test(operand))
	}
	if n.text("op") == "And" {
		return both(tests...)
	}
	return either(tests...)
}

func (l *lowerer) unary(n *node) ir.Expr {
	operand := n.one("operand")
	switch n.text("op") {
	case "Not":
		return n.prim(ir.Not, l.test(operand))
	case "USub":
		return n.prim(ir.Neg, l.expr(operand))
	case "UAdd":
		return n.prim(ir.Neg, n.prim(ir.Neg, l.expr(operand)))
	default:
		return n.prim(ir.Invert, l.expr(operand))
	}
}

// operands translates `and` and `or`, which give one of their operands.
func (l *lowerer) operands(n *node, operands []*node) ir.Expr {
	first := l.expr(operands[0])
	if len(operands) == 1 {
		return first
	}
	var c code
	isAnd := n.text("op") == "And"
	decided := boolean(!isAnd)
	if knownType(first) != "bool" {
		first = l.share(&c, n, first)
		decided = first
	}
	rest := l.operands(n, operands[1:])
	if isAnd {
		return c.giving(cond(first, rest, decided))
	}
	return c.giving(cond(first, decided, rest))
}

func (l *lowerer) compare(n *node) ir.Expr {
	operands, ops := n.all("left", "comparators"), n.texts("ops")
	if slices.ContainsFunc(operands, func(operand *node) bool { return calledName(operand) == "type" }) {
		return l.compareTypes(n, operands, ops)
	}
	return l.chain(n, l.expr(operands[0]), operands[1:], ops)
}

func (l *lowerer) chain(n *node, left ir.Expr, rest []*node, ops []string) ir.Expr {
	var c code
	var right ir.Expr
	comparison := comparisons[ops[0]]
	if comparison.op == ir.In && len(ops) == 1 && calledName(rest[0]) == "range" {
		right = l.rangeOf(rest[0])
	} else {
		right = l.expr(rest[0])
	}
	if len(ops) > 1 && !isAtom(right) {
		left = l.hold(&c, n, left)
		right = l.hold(&c, n, right)
	}
	test := n.prim(comparison.op, left, right)
	if comparison.negated {
		test = n.prim(ir.Not, test)
	}
	if len(ops) > 1 {
		test = both(test, l.chain(n, right, rest[1:], ops[1:]))
	}
	return c.giving(test)
}

func (l *lowerer) walrus(n *node) ir.Expr {
	// The items of a lazy iterable are sometimes made earlier here than in Python.
	for s := n.scope; s != l.function.inner; s = s.parent {
		if !s.node.is("ListComp") {
			panic(n.refusal("an assignment expression in a generator or a lambda"))
		}
	}
	var c code
	l.assign(&c, n.one("target"), l.expr(n.one("value")))
	return c.giving(l.variable(n.one("target")))
}

func (l *lowerer) display(n *node) ir.Expr {
	if !hasStar(n) {
		parts := l.exprs(n.children)
		switch n.kind {
		case "Tuple":
			return n.prim(ir.MakeTuple, parts...)
		case "List":
			return n.prim(ir.MakeList, parts...)
		default:
			if len(parts) > maxSetDisplay {
				panic(n.refusal("a long set that is not a constant"))
			}
			return n.prim(ir.ToSet, n.prim(ir.MakeList, parts...))
		}
	}
	if n.is("Set") {
		panic(n.refusal("a starred expression in a set"))
	}
	whole := n.prim(ir.MakeList)
	for _, part := range n.children {
		if part.is("Starred") {
			whole = n.prim(ir.Add, whole, l.listOf(part.one("value")))
		} else {
			whole = n.prim(ir.Append, whole, l.expr(part))
		}
	}
	if n.is("Tuple") {
		return n.prim(ir.ToTuple, whole)
	}
	return whole
}

// maxSetDisplay is the most items that CPython evaluates before it hashes any.
const maxSetDisplay = 30

func (l *lowerer) formatted(n *node) ir.Expr {
	whole := text("")
	for i, part := range n.children {
		piece := text(part.literal().Text)
		if !part.isText() {
			if conversion := part.data.Get("conversion").Int.Int(); part.one("format_spec") != nil || conversion != -1 && conversion != 's' {
				panic(part.refusal("a format specification"))
			}
			piece = part.prim(ir.ToStr, l.expr(part.one("value")))
		}
		if i == 0 {
			whole = piece
		} else {
			whole = n.prim(ir.Add, whole, piece)
		}
	}
	return whole
}

// reference reads a name or an attribute as data.
func (l *lowerer) reference(n *node) ir.Expr {
	switch m := resolveUsable(n); m.kind {
	case aValue:
		if n.is("Name") {
			return l.variable(n)
		}
		return l.field(n)
	case aConstant:
		l.program.requireUnchanging(m)
		if v, known := fold(m.node); known {
			return &ir.Const{Value: v}
		}
		return l.expr(m.node) // it is pure, so evaluating it again gives the same
	case aMember:
		c := l.program.classes[m.node]
		c.translated(n)
		return &ir.Const{Value: c.member(m.name)}
	default:
		panic(n.refusal("a use of %s as a value", n.spelling()))
	}
}

func (l *lowerer) variable(n *node) ir.Expr {
	v := variableOf(n)
	switch {
	case resolveUsable(n).kind != aValue:
		panic(n.refusal("a use of %s as a value", v.name))
	case isImpl(v):
		panic(n.refusal("a use of %s other than to call one of its functions", v.name))
	case v.scope.node.isComprehension() && !isBoundByClause(v, n):
		panic(n.refusal("a use of %s before its comprehension binds it", v.name))
	}
	requireData(v, n)
	return n.read(l.name(v))
}

func requireData(v variable, use *node) {
	if slices.ContainsFunc(v.bindings(), func(binding *node) bool { return binding.is("ExceptHandler") }) {
		panic(use.refusal("a use of the exception %s", v.name))
	}
}

// isBoundByClause keeps a comprehension from reading what its last run left in a variable.
func isBoundByClause(v variable, use *node) bool {
	first := v.bindings()[0]
	for !first.is("comprehension") {
		first = first.parent
	}
	for _, clause := range v.scope.node.all("generators")[:first.index()+1] {
		if use.isUnder(clause) {
			return clause == first && !use.isUnder(clause.one("iter")) && !use.isUnder(clause.one("target"))
		}
	}
	return true
}

func (l *lowerer) field(n *node) ir.Expr {
	name := n.text("attr")
	op, isOfEnum := map[string]ir.Op{"value": ir.EnumValue, "name": ir.EnumName}[name]
	isStandard := (standardMethods[name] || dataAttributes[name]) && !l.program.hasAttribute(name)
	if !isOfEnum && (isStandard || isDunder(name) || l.program.hasMethod(name)) {
		panic(n.refusal("the attribute %s", name))
	}
	var c code
	subject := l.expr(n.one("value"))
	if !isOfEnum {
		return n.named(ir.Field, name, subject)
	}
	subject = l.share(&c, n, subject)
	result := n.named(ir.Field, name, subject)
	for _, class := range l.program.translatable() {
		if len(class.Members) > 0 {
			result = cond(n.hasType(subject, "class:"+class.Name), &ir.Prim{Op: op, Class: class, Args: []ir.Expr{subject}, At: n.at()}, result)
		}
	}
	return c.giving(result)
}

// members is the list that iterating over an enum gives, or nil if n does not name one.
func (l *lowerer) members(n *node) ir.Expr {
	m := resolve(n)
	if m.kind != aClass || !l.program.classes[m.node].isEnum() {
		return nil
	}
	c, list := l.program.classes[m.node], value.Of(value.List)
	for _, name := range c.translated(n).Members {
		list.Items = append(list.Items, c.member(name))
	}
	return &ir.Const{Value: list}
}
