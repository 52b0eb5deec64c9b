package frontend

import (
	"slices"

	"proofmark/internal/core/ir"
)

func (l *lowerer) match(c *code, n *node) {
	subject := l.hold(c, n, l.expr(n.one("subject")))
	c.add(l.cases(subject, n.all("cases"))...)
}

func (l *lowerer) cases(subject ir.Expr, arms []*node) code {
	if len(arms) == 0 {
		return nil
	}
	// Names are bound once the whole pattern has matched, and stay bound if the guard then fails.
	var captured code
	test := l.pattern(&captured, arms[0].one("pattern"), subject)
	if guard := arms[0].one("guard"); guard != nil {
		test, captured = both(test, captured.giving(l.test(guard))), nil
	}
	captured.add(l.block(arms[0].all("body"))...)
	if always, is := test.(*ir.Const); is && always.Value.True() {
		return captured
	}
	return code{&ir.If{Test: test, Then: captured, Else: l.cases(subject, arms[1:])}}
}

// pattern gives a test. Subject is evaluated again at each use, and cannot raise.
func (l *lowerer) pattern(captured *code, n *node, subject ir.Expr) ir.Expr {
	var tests []ir.Expr
	switch n.kind {
	case "MatchValue":
		return n.prim(ir.Eq, subject, l.expr(n.one("value")))
	case "MatchSingleton":
		return n.prim(ir.Is, subject, &ir.Const{Value: n.literal()})
	case "MatchAs":
		if inner := n.one("pattern"); inner != nil {
			tests = append(tests, l.pattern(captured, inner, subject))
		}
		if name := n.text("name"); name != "" {
			captured.add(set(l.name(n.scope.find(name)), subject))
		}
	case "MatchOr":
		var inside code
		for _, choice := range n.children {
			tests = append(tests, l.pattern(&inside, choice, subject))
		}
		if len(inside) > 0 {
			panic(n.refusal("alternative patterns that bind names"))
		}
		return either(tests...)
	case "MatchSequence":
		tests = append(tests, n.hasType(subject, "tuple", "list"), n.prim(ir.Eq, n.prim(ir.Len, subject), integer(len(n.children))))
		for i, part := range n.children {
			tests = append(tests, l.pattern(captured, part, n.prim(ir.Index, subject, integer(i))))
		}
	case "MatchClass":
		return l.classPattern(captured, n, subject)
	default:
		panic(n.refusal("%s", n.construct()))
	}
	return both(tests...)
}

func (l *lowerer) classPattern(captured *code, n *node, subject ir.Expr) ir.Expr {
	tests := []ir.Expr{n.hasType(subject, l.instanceTypes(n.one("cls"))...)}
	byPosition, parts := n.all("patterns"), n.all("patterns", "kwd_patterns")
	m := resolve(n.one("cls"))
	if m.kind == external && len(parts) == 1 && len(byPosition) == 1 {
		return both(tests[0], l.pattern(captured, parts[0], subject))
	}
	var fields []string
	if m.kind == aClass {
		fields = l.program.classes[m.node].fieldNames()
	}
	names := slices.Concat(fields[:min(len(fields), len(byPosition))], n.texts("kwd_attrs"))
	for i, part := range parts {
		if len(names) != len(parts) || !slices.Contains(fields, names[i]) || slices.Index(names, names[i]) != i {
			panic(n.refusal("a class pattern that does not fit the fields of %s", n.one("cls").spelling()))
		}
		tests = append(tests, l.pattern(captured, part, n.named(ir.Field, names[i], subject)))
	}
	return both(tests...)
}
