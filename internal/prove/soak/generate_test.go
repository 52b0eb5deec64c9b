package soak

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	entry            = "f"
	inputsPerProgram = 4
	oddsOfWrongType  = 60
)

// program is a module that defines the entry function, and tuples of arguments for it, all as Python.
type program struct {
	source string
	inputs []string
}

// generator fills the holes of the grammar. It is passed by value, so what a hole changes stays inside it.
type generator struct {
	random    *rand.Rand
	variables []string
	params    *[]string // of the entry function, which gains them as its body asks for them
	maxParams int
	assigned  *[]string // by the statement that is being written
	result    string    // the type to return
	helper    int       // 1 + an index into helpers, where one may be called
	depth     int       // how much deeper expressions may go
	nesting   int       // how much deeper statements may go
	inLoop    bool
	sharing   bool // only sharingStatements
	constant  bool // only well-typed literals
}

// generate gives the same program for the same seed.
func generate(seed uint64) program {
	g := generator{random: rand.New(rand.NewPCG(seed, 0)), depth: 1}
	source := ""
	if g.oneIn(5) {
		chosen := g.random.IntN(len(helpers))
		g.result = helpers[chosen].result
		source = g.fill(helpers[chosen].definition) + "\n"
		g.helper = chosen + 1
	}
	g.params = new([]string)
	g.result, g.nesting, g.maxParams = typeOf(g.letter()), g.random.IntN(3), 5
	body := "<body>"
	switch g.random.IntN(10) {
	case 0, 1, 2: // one deep expression
		g.depth, body = 2, "\n    return <result>"
	case 3:
		g.depth, g.sharing = 0, true
	case 4:
		*g.params, g.maxParams = []string{"l_0", "n_1", "s_2"}, 0
		body = indent("\nlog = []\n" + g.pick(tangledLoops) + "\nreturn log, n_1, s_2")
	}
	body = g.fill(body)
	p := program{source: source + "def " + entry + "(" + strings.Join(*g.params, ", ") + "):" + body + "\n"}
	var signature strings.Builder
	for _, param := range *g.params {
		signature.WriteString("<" + typeOf(param) + ">, ")
	}
	for range inputsPerProgram {
		p.inputs = append(p.inputs, generator{random: g.random, constant: true}.fill("("+signature.String()+")"))
	}
	for _, prelude := range preludes {
		if strings.Contains(p.source+p.inputs[0], prelude.name) {
			p.source = prelude.source + p.source
		}
	}
	return p
}

func typeOf(variable string) string { return typeOfLetter[variable[0]] }

func letterOf(name string) byte {
	return variableLetters[strings.IndexFunc(variableLetters, func(r rune) bool { return typeOf(string(r)) == name })]
}

func (g generator) oneIn(n int) bool             { return g.random.IntN(n) == 0 }
func (g generator) pick(options []string) string { return options[g.random.IntN(len(options))] }
func (g generator) letter() string               { return g.pick(strings.Split(variableLetters, "")) }

var hole = regexp.MustCompile(`<[=+]?[a-z]+( [a-z]\d*)*>`)

func (g generator) fill(template string) string {
	return hole.ReplaceAllStringFunc(strings.ReplaceAll(template, "#", strconv.Itoa(g.nesting)), func(found string) string {
		words := strings.Fields(found[1 : len(found)-1])
		inner := g
		inner.variables = slices.Concat(g.variables, words[1:])
		return inner.expand(words[0])
	})
}

func (g generator) expand(name string) string {
	switch {
	case name == "body":
		count := 1 + g.random.IntN(2)
		if g.sharing {
			count++
		}
		statements := g.statements(count)
		return indent(statements + "\nreturn " + g.lastResult())
	case name == "block" || name == "loop" || name == "case":
		g.nesting, g.inLoop = g.nesting-1, g.inLoop || name == "loop"
		if name == "case" {
			return indent(indent(g.statements(1)))
		}
		return indent(g.statements(1 + g.random.IntN(3)/2))
	case name == "result":
		return g.expression(g.result)
	case name[0] == '=':
		return g.variable(name[1:], g.assignable(name[1:]))
	case name[0] == '+':
		return g.target(name[1:])
	case choices[name] != nil:
		return g.fill(g.pick(choices[name]))
	default:
		return g.expression(name)
	}
}

func indent(lines string) string { return strings.ReplaceAll(lines, "\n", "\n    ") }

// lastResult mostly shows every variable, or the statements would have no effect to compare.
func (g generator) lastResult() string {
	if all := g.visible(); g.params != nil && len(all) > 0 && !g.oneIn(5) {
		return strings.Join(all, ", ")
	}
	return g.expression(g.result)
}

// statements adds the variables that they set to g.
func (g *generator) statements(count int) string {
	var lines strings.Builder
	for range count {
		options := simpleStatements
		if g.sharing {
			options = sharingStatements
		} else if g.nesting > 0 && g.random.IntN(3) < g.nesting {
			options = compoundStatements
		} else if g.inLoop && g.oneIn(4) {
			options = jumps
		}
		g.assigned = new([]string)
		lines.WriteString("\n" + g.fill(g.pickPossible(options)))
		g.variables = slices.Concat(g.variables, *g.assigned)
	}
	return lines.String()
}

// pickPossible passes over templates that need a variable which is not there.
func (g generator) pickPossible(options []string) string {
	for {
		template := g.pick(options)
		if !slices.ContainsFunc(strings.Split(template, "<=")[1:], func(rest string) bool {
			name, _, _ := strings.Cut(rest, ">")
			return literals[name] != nil && len(g.assignable(name)) == 0 && !g.canAddParam()
		}) {
			return template
		}
	}
}

func (g generator) canAddParam() bool { return g.params != nil && len(*g.params) < g.maxParams }

// variable picks one of those known, or makes a parameter. Constants would leave Z3 little to do.
func (g generator) variable(name string, known []string) string {
	if len(known) > 0 && (!g.canAddParam() || !g.oneIn(1+2*len(known))) {
		return g.pick(known)
	}
	param := fmt.Sprintf("%c_%d", letterOf(name), len(*g.params))
	*g.params = append(*g.params, param)
	return param
}

func (g generator) visible() []string {
	if g.params == nil {
		return slices.Clone(g.variables)
	}
	return slices.Concat(*g.params, g.variables)
}

func (g generator) ofType(name string) []string {
	return slices.DeleteFunc(g.visible(), func(variable string) bool { return typeOf(variable) != name })
}

// assignable leaves out the counters that end loops and recursion.
func (g generator) assignable(name string) []string {
	return slices.DeleteFunc(g.ofType(name), func(variable string) bool { return variable[0] == 'k' })
}

func (g generator) target(name string) string {
	if known := g.assignable(name); len(known) > 0 && !g.oneIn(3) {
		return g.pick(known)
	}
	variable := fmt.Sprintf("%c%d", letterOf(name), len(g.variables)+len(*g.assigned))
	*g.assigned = append(*g.assigned, variable)
	return variable
}

func (g generator) expression(name string) string {
	if !g.constant && g.depth >= 0 && g.oneIn(oddsOfWrongType) {
		return "(" + g.expression(typeOf(g.letter())) + ")"
	}
	g.depth--
	known := g.ofType(name)
	switch leaf := g.depth < 0 || g.oneIn(5); {
	case g.depth >= -1 && g.helper > 0 && helpers[g.helper-1].result == name && g.oneIn(2):
		return g.fill(helpers[g.helper-1].call)
	case leaf && (len(known) > 0 || g.canAddParam()) && !g.oneIn(5):
		return g.variable(name, known)
	case leaf:
		return g.fill(g.pick(literals[name]))
	case g.oneIn(15):
		return g.fill("(<" + name + "> if <cond> else <" + name + ">)")
	default:
		return "(" + g.fill(g.pickPossible(compounds[name])) + ")"
	}
}
