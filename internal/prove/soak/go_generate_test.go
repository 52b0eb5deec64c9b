package soak

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

var goIntegers = []string{"int", "int", "int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32", "uint64"}

type goVariable struct{ name, kind string }

// goGenerator writes one program. It has one type each of slice, array and struct, made of its item type.
type goGenerator struct {
	*rand.Rand
	suffix, item string
	scope        []goVariable
	helpers      []goFunction
	results      []string
	loops        []string // their labels
	inSwitch     bool
	names        int
}

type goFunction struct {
	name            string
	params, results []string
}

// goProgram is declarations whose names end in its seed, so that many can be compiled together.
type goProgram struct {
	seed         uint64
	source, item string
	entry        goFunction
	inputs       [][]value.Value
}

func (g *goGenerator) oneOf(options ...string) string { return options[g.IntN(len(options))] }
func (g *goGenerator) chance(percent int) bool        { return g.IntN(100) < percent }
func (g *goGenerator) slice() string                  { return "[]" + g.item }
func (g *goGenerator) array() string                  { return "[3]" + g.item }
func (g *goGenerator) record() string                 { return "S" + g.suffix }

func (g *goGenerator) anyKind() string {
	return g.oneOf("int", g.item, g.oneOf(goIntegers...), g.oneOf(goIntegers...), g.slice(), g.slice(), "bool", g.oneOf(g.array(), g.record(), "string"))
}

func (g *goGenerator) declare(kind string) string {
	g.names++
	g.scope = append(g.scope, goVariable{fmt.Sprint("v", g.names), kind})
	return g.scope[len(g.scope)-1].name
}

func generateGo(seed uint64) goProgram {
	g := &goGenerator{Rand: rand.New(rand.NewPCG(seed, 12)), suffix: fmt.Sprint("_", seed)}
	g.item = g.oneOf(goIntegers...)
	source := fmt.Sprintf("type %s struct {\nA %s\nB %s\n}\nvar table%s = %s{1, 2: 100}\nvar failure%[4]s = errors.New(\"no\")\n", g.record(), g.item, g.array(), g.suffix, g.array())
	for i := range g.IntN(3) {
		helper, text := g.function(fmt.Sprint("h", i, g.suffix), 2)
		g.helpers, source = append(g.helpers, helper), source+text
	}
	entry, text := g.function("F"+g.suffix, 4)
	p := goProgram{seed: seed, source: source + text, item: g.item, entry: entry}
	for range 6 {
		var args []value.Value
		for _, kind := range entry.params {
			args = append(args, g.input(kind))
		}
		p.inputs = append(p.inputs, args)
	}
	return p
}

func (g *goGenerator) function(name string, statements int) (goFunction, string) {
	f := goFunction{name: name, params: []string{"int", g.oneOf(g.slice(), g.anyKind())}, results: []string{g.anyKind()}}
	for range g.IntN(3) {
		f.params = append(f.params, g.anyKind())
	}
	for g.chance(35) {
		f.results = append(f.results, g.anyKind())
	}
	if g.chance(25) {
		f.results = append(f.results, "error")
	}
	g.scope, g.results, g.names = nil, f.results, 0
	var params, body []string
	for _, kind := range f.params {
		params = append(params, g.declare(kind)+" "+kind)
	}
	results := slices.Clone(f.results)
	isNamed := g.chance(25)
	for i := 0; isNamed && i < len(results); i++ {
		results[i] = g.declare(results[i]) + " " + results[i]
	}
	if g.chance(10) {
		args := []string{"v1 - " + g.oneOf("1", "2")}
		for _, kind := range f.params[1:] {
			args = append(args, g.expr(kind, 1))
		}
		body = append(body, fmt.Sprintf("if v1 > 0 && v1 < 9 {\nreturn %s(%s)\n}", name, strings.Join(args, ", ")))
	}
	for range 1 + g.IntN(statements) {
		body = append(body, g.statement(2))
	}
	if body = append(body, g.returning()); isNamed && g.chance(70) {
		body[len(body)-1] = "return"
	}
	return f, fmt.Sprintf("func %s(%s) (%s) {\n%s\n}\n", name, strings.Join(params, ", "), strings.Join(results, ", "), strings.Join(body, "\n"))
}

func goWidth(kind string) ir.Width {
	if width, isSized := ir.WidthNamed(kind); isSized {
		return width
	}
	return ir.Width{Bits: 64, Signed: kind == "int"}
}

func (g *goGenerator) integer(kind string) value.Integer {
	width, small := goWidth(kind), value.Small(g.IntN(4))
	switch g.IntN(12) {
	case 0:
		return width.Min().Add(small.Quo(value.Small(3)))
	case 1:
		return width.Max().Sub(small)
	case 2:
		return width.Wrap(value.Small(g.Int64() - g.Int64()))
	case 3:
		return width.Wrap(value.Power(2, g.IntN(width.Bits)).Sub(small))
	case 4:
		return width.Wrap(value.Small(-1 - g.IntN(2)))
	default:
		return value.Small(g.IntN(6))
	}
}

func (g *goGenerator) input(kind string) value.Value {
	items := func(count int) value.Value {
		v := value.Of(value.List)
		for range count {
			v.Items = append(v.Items, g.input(g.item))
		}
		return v
	}
	switch kind {
	case "bool":
		return value.OfBool(g.chance(50))
	case "string":
		return value.OfStr(g.oneOf("", "a", "ab", "é", "\uffff", "😀b"))
	case g.slice():
		if g.chance(10) {
			return value.Value{}
		}
		return items(g.IntN(6))
	case g.array():
		return items(3)
	case g.record():
		fields := value.Of(value.Dict, value.OfStr("A"), g.input(g.item), value.OfStr("B"), g.input(g.array()))
		return value.Value{Kind: value.Record, Text: kind, Items: []value.Value{fields, value.Of(value.Tuple), value.Of(value.Tuple)}}
	default:
		return value.OfInteger(g.integer(kind))
	}
}

// literal writes an input as a value of a type.
func (p goProgram) literal(v value.Value, kind string) string {
	var parts []string
	switch v.Kind {
	case value.None:
		return "nil"
	case value.Bool:
		return fmt.Sprint(v.True())
	case value.Int, value.Str:
		return ir.ValueText(v)
	case value.Record:
		return kind + "{" + p.literal(v.At(0).Get("A"), "") + ", " + p.literal(v.At(0).Get("B"), "[3]"+p.item) + "}"
	default:
		for _, item := range v.Items {
			parts = append(parts, p.literal(item, ""))
		}
		return kind + "{" + strings.Join(parts, ", ") + "}"
	}
}
