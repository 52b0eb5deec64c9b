package soak

import (
	"fmt"
	"slices"
	"strings"
)

// The grammar also writes aliases and appends that the front end must refuse, so that one that it lets through shows.

// variable returns "" if none of a type is in scope.
func (g *goGenerator) variable(kind string) string {
	names := []string{}
	for _, v := range g.scope {
		if v.kind == kind {
			names = append(names, v.name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return g.oneOf(append(names, names[len(names)-1])...)
}

func (g *goGenerator) exprs(kinds []string, depth int) string {
	var all []string
	for _, kind := range kinds {
		all = append(all, g.expr(kind, depth))
	}
	return strings.Join(all, ", ")
}

// expr never gives a constant integer, which could overflow.
func (g *goGenerator) expr(kind string, depth int) string {
	if name := g.variable(kind); name != "" && (depth <= 0 || g.chance(25)) {
		return name
	}
	for _, helper := range g.helpers {
		if depth > 0 && slices.Equal(helper.results, []string{kind}) && g.chance(40) {
			return helper.name + "(" + g.exprs(helper.params, depth-1) + ")"
		}
	}
	switch depth--; kind {
	case "bool":
		return g.test(depth)
	case "error":
		return g.oneOf("nil", "nil", "nil", "failure"+g.suffix, `fmt.Errorf("%d", `+g.expr("int", depth)+")")
	case "string":
		if depth < 0 {
			return g.oneOf(`""`, `"a"`, `"é"`)
		}
		return g.oneOf(g.expr(kind, depth)+" + "+g.expr(kind, depth), "max("+g.exprs([]string{kind, kind}, depth)+")")
	case g.array():
		return g.oneOf("table"+g.suffix, "("+kind+"{"+g.expr(g.item, depth)+", 2: "+g.operand(g.item, depth)+"})")
	case g.record():
		return "(" + kind + "{B: " + g.expr(g.array(), depth) + ", A: " + g.operand(g.item, depth) + "})"
	case g.slice():
		return g.sliceExpr(depth)
	default:
		return g.number(kind, depth)
	}
}

func (g *goGenerator) operand(kind string, depth int) string {
	if g.chance(40) {
		return "(" + g.integer(kind).String() + ")"
	}
	return g.expr(kind, depth)
}

func (g *goGenerator) index() string {
	return g.oneOf("0", "1", g.expr("int", 0), g.expr("int", 0)+"&1", g.expr(g.oneOf(goIntegers...), 0)+"%3")
}

func (g *goGenerator) operation(kind string, depth int) (op, operand string) {
	switch op = g.oneOf("+", "+", "-", "-", "*", "/", "%", "&", "|", "^", "&^", "<<", ">>"); op {
	case "<<", ">>":
		return op, g.oneOf(fmt.Sprint(g.IntN(9)), fmt.Sprint(g.IntN(70)), g.expr(g.oneOf(goIntegers...), depth))
	case "/", "%":
		return op, strings.Replace(g.operand(kind, depth), "(0)", "(3)", 1)
	default:
		return op, g.operand(kind, depth)
	}
}

func (g *goGenerator) number(kind string, depth int) string {
	if depth < 0 {
		return kind + "(" + g.oneOf("v1", g.variable("int")) + ")"
	}
	switch g.IntN(14) {
	case 0:
		return "(" + g.oneOf("-", "^", "+") + g.expr(kind, depth) + ")"
	case 1, 2:
		return kind + "(" + g.expr(g.oneOf(goIntegers...), depth) + ")"
	case 3:
		return g.oneOf("min(", "max(") + g.expr(kind, depth) + ", " + g.operand(kind, depth) + ")"
	case 4:
		return kind + "(len(" + g.expr(g.slice(), depth) + "))"
	case 5, 6:
		return kind + "(" + g.expr(g.oneOf(g.slice(), g.slice(), g.array()), depth) + "[" + g.index() + "])"
	case 7:
		return kind + "(" + g.modelled(depth) + ")"
	case 8:
		return "(" + kind + "(" + g.integer(kind).String() + ") " + g.oneOf("-", "/", "%", "<<", ">>", "&^") + " " + g.expr(kind, depth) + ")"
	default:
		op, operand := g.operation(kind, depth)
		return "(" + g.expr(kind, depth) + " " + op + " " + operand + ")"
	}
}

func (g *goGenerator) modelled(depth int) string {
	size := g.oneOf("8", "16", "32", "64", "")
	switch g.IntN(7) {
	case 0:
		return "bits." + g.oneOf("OnesCount", "Len", "LeadingZeros", "TrailingZeros", "Reverse") + size + "(" + g.expr("uint"+size, depth) + ")"
	case 1:
		return "bits.RotateLeft" + size + "(" + g.exprs([]string{"uint" + size, "int"}, depth) + ")"
	case 2:
		size = strings.Replace(size, "8", "16", 1)
		return "bits.ReverseBytes" + size + "(" + g.expr("uint"+size, depth) + ")"
	case 3:
		return "slices." + g.oneOf("Min", "Max") + "(" + g.expr(g.slice(), depth) + ")"
	case 4:
		return "slices.Index(" + g.exprs([]string{g.slice(), g.item}, depth) + ")"
	case 5:
		return "cmp.Compare(" + g.exprs([]string{g.item, g.item}, depth) + ")"
	default:
		return g.expr(g.record(), depth) + ".A"
	}
}

func (g *goGenerator) test(depth int) string {
	kind := g.oneOf("int", g.item, g.oneOf(goIntegers...))
	switch choice := g.IntN(12); {
	case depth >= 0 && choice < 3:
		return "(" + g.expr("bool", depth) + g.oneOf(" && ", " || ", " != ") + g.expr("bool", depth) + ")"
	case depth >= 0 && choice == 3:
		return "!" + g.expr("bool", depth)
	case choice == 4:
		kind = g.oneOf(g.array(), g.record(), "string")
		return "(" + g.expr(kind, depth) + " == " + g.expr(kind, depth) + ")"
	case choice == 5 && g.variable("error") != "":
		return "(" + g.variable("error") + " != nil)"
	case choice == 6 && g.variable(g.slice()) != "":
		return g.oneOf("("+g.variable(g.slice())+" == nil)", "slices.Contains("+g.exprs([]string{g.slice(), g.item}, depth)+")",
			"slices.Equal("+g.exprs([]string{g.slice(), g.slice()}, depth)+")")
	default:
		return "(" + g.expr(kind, depth) + g.oneOf(" < ", " <= ", " > ", " >= ", " == ", " != ") + g.operand(kind, depth) + ")"
	}
}

func (g *goGenerator) bounds() string {
	return "[" + g.oneOf("1:", ":0", ":1", g.index()+":", ":"+g.index(), "v1&1:"+g.index(), ":") + "]"
}

func (g *goGenerator) sliceExpr(depth int) string {
	switch choice := g.IntN(10); {
	case depth < 0 || choice < 2:
		return "(" + g.slice() + "{" + g.oneOf("", g.operand(g.item, depth), "1, "+g.exprs([]string{g.item, g.item}, depth)) + "})"
	case choice < 4:
		return "make(" + g.slice() + ", " + g.index() + g.oneOf("", ", 4", ", v1") + ")"
	case choice < 5:
		return "slices.Clone(" + g.expr(g.slice(), depth) + ")"
	case choice < 6:
		return "append(" + g.oneOf(g.slice()+"(nil)", g.slice()+"{7}", g.expr(g.slice(), depth)) + ", " + g.expr(g.slice(), depth) + "...)"
	default:
		return g.expr(g.slice(), depth) + g.bounds()
	}
}

func (g *goGenerator) returning() string { return "return " + g.exprs(g.results, 1+g.IntN(2)) }

func (g *goGenerator) block(depth int) string {
	outer := len(g.scope)
	defer func() { g.scope = g.scope[:outer] }()
	var lines []string
	for range 1 + g.IntN(3) {
		lines = append(lines, g.statement(depth-1))
	}
	return strings.Join(lines, "\n") + "\n"
}

func used(name, kind string) string {
	if strings.HasPrefix(kind, "[]") {
		return "\n_ = len(" + name + ")"
	}
	return "\n_ = " + name
}

// place returns something that can be assigned to, and its type.
func (g *goGenerator) place() (text, kind string) {
	v := g.scope[g.IntN(len(g.scope))]
	switch {
	case g.chance(20):
	case v.kind == g.slice() || v.kind == g.array():
		return v.name + "[" + g.index() + "]", g.item
	case v.kind == g.record():
		return v.name + g.oneOf(".A", ".B["+g.index()+"]"), g.item
	}
	return v.name, v.kind
}

func (g *goGenerator) simple() string {
	place, kind := g.place()
	switch list, choice := g.variable(g.slice()), g.IntN(12); {
	case choice < 4 && slices.Contains(goIntegers, kind):
		op, operand := g.operation(kind, 1)
		return place + g.oneOf("++", "--", " += "+g.operand(kind, 1), " "+op+"= "+operand, " "+op+"= "+operand)
	case choice == 4:
		other, otherKind := g.place()
		return place + ", " + other + " = " + g.exprs([]string{kind, otherKind}, 1)
	case choice == 5 && list != "" && list != "v2":
		return list + " = append(" + list + g.oneOf("", "", g.bounds()) + ", " + g.oneOf(g.operand(g.item, 1), g.expr(g.slice(), 1)+"...") + ")"
	case choice == 6 && list != "":
		return "copy(" + list + g.oneOf("", g.bounds()) + ", " + g.expr(g.slice(), 1) + ")"
	case choice == 7 && len(g.helpers) > 0:
		helper := g.helpers[g.IntN(len(g.helpers))]
		call, uses := helper.name+"("+g.exprs(helper.params, 1)+")", ""
		var names []string
		for _, kind := range helper.results {
			names = append(names, g.declare(kind))
			uses += used(names[len(names)-1], kind)
		}
		return strings.Join(names, ", ") + " := " + call + uses
	case choice < 10:
		kind = g.anyKind()
		given := g.oneOf("", " = "+g.expr(kind, 2), " = "+g.expr(kind, 2))
		name := g.declare(kind)
		return "var " + name + " " + kind + given + used(name, kind)
	default:
		return place + " = " + g.expr(kind, 2)
	}
}

func (g *goGenerator) jump() string {
	switch {
	case len(g.loops) > 0 && g.chance(40):
		return g.oneOf("break ", "continue ") + g.oneOf(g.loops...)
	case len(g.loops) > 0 && g.chance(70):
		return g.oneOf("break", "continue")
	case g.inSwitch && g.chance(70):
		return "break"
	case g.chance(15):
		return `panic(fmt.Sprintf("%v", ` + g.expr("int", 1) + "))"
	default:
		return g.returning()
	}
}

func (g *goGenerator) statement(depth int) string {
	switch choice := g.IntN(12); {
	case choice == 0 || choice == 1 && len(g.loops) > 0:
		return "if " + g.expr("bool", 1) + " {\n" + g.jump() + "\n}"
	case depth <= 0 || choice < 6:
		return g.simple()
	case choice < 8:
		return "if " + g.expr("bool", 2) + " {\n" + g.block(depth) + g.oneOf("}", "} else {\n"+g.block(1)+"}")
	case choice < 9:
		return g.switching(depth)
	default:
		return g.loop(depth)
	}
}

func (g *goGenerator) switching(depth int) string {
	defer func(was bool) { g.inSwitch = was }(g.inSwitch)
	g.inSwitch = true
	tag, cases := "", []string{"case " + g.expr("bool", 1), "case " + g.exprs([]string{"bool", "bool"}, 1), "default"}
	if g.chance(50) {
		tag, cases = g.expr("int", 1), []string{"case 0, 3", "case 1, " + g.expr("int", 1), "default"}
	}
	g.Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	return "switch " + tag + " {\n" + cases[0] + ":\n" + g.block(depth) + g.oneOf("", "fallthrough\n") + cases[1] + ":\n" + g.block(depth) +
		g.oneOf("", g.oneOf("", "fallthrough\n")+cases[2]+":\n") + "}"
}

func (g *goGenerator) loop(depth int) string {
	outer, kind := len(g.scope), g.oneOf("int", "int", g.oneOf(goIntegers...))
	limit, list, text := g.oneOf(kind+"(3)", g.expr(kind, 0), g.expr(kind, 1)+"%5"), g.expr(g.oneOf(g.slice(), g.slice(), g.array()), g.IntN(2)), g.expr("string", 0)
	i := g.declare(kind)
	var head string
	switch g.IntN(9) {
	case 0, 1:
		head = fmt.Sprintf("%[1]s := %[2]s(0); %[1]s %[3]s %[4]s; %[1]s%[5]s {", i, kind, g.oneOf("<", "<=", "!="), limit, g.oneOf("++", "++", " += 2"))
	case 2:
		head = fmt.Sprintf("%[1]s := %[2]s; %[1]s %[3]s; %[1]s%[4]s {", i, limit, g.oneOf("> 0", ">= 1", "> 2"), g.oneOf("--", " /= 2", " >>= 3", " += 100"))
	case 3:
		head = fmt.Sprintf("%[1]s := %[2]s; ; {\nif %[1]s--; %[1]s < 1 || %[1]s > 7 {\nbreak\n}", i, limit)
	case 4:
		head = i + " := range " + limit + " {"
	case 5:
		g.scope[outer].kind = "int32"
		head = "_, " + i + " := range " + text + " {"
	case 6:
		g.scope[outer].kind = "int"
		head = i + " := range " + list + " {"
	default:
		g.scope[outer].kind = "int"
		item := g.declare(g.item)
		head = i + ", " + item + " := range " + list + " {" + used(item, g.item)
	}
	label := "L" + i
	g.loops = append(g.loops, label)
	loop := "for " + head + used(i, kind) + "\n" + g.block(depth) + "}"
	if g.loops, g.scope = g.loops[:len(g.loops)-1], g.scope[:outer]; strings.Contains(loop, label+"\n") {
		return label + ":\n" + loop
	}
	return loop
}
