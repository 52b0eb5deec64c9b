package impact_test

import (
	"testing"

	"proofmark/internal/lang/golang/impact"
	"proofmark/internal/lang/reach/reachtest"
)

const a, b = "a/a.go", "b/b.go"

var base = map[string]string{
	"go.mod": "module m\n\ngo 1.21\n\nrequire example.test/x v1.0.0\n",
	a: `package a

import (
	_ "embed"
	"math/rand"
)

const (
	Low = iota
	High
)

var table = map[int]int{}

var calls int

//go:embed words/*.txt
var words string

type Point struct{ X, Y int }

type label int

func init() { fill(1) }

func fill(n int) { table[n] = 2 }

func Look(n int) int {
	if n == High {
		calls++
	}
	return table[n]
}

func Calls() int { return calls }

func Words() string { return words }

func Roll() int { return rand.Int() }

func (p Point) Sum() int { return p.X + p.Y }

func (l label) String() string { return "l" }

func Label(table int) any { return label(table) }
`,
	"a/words/one.txt": "one",
	b: `package b

import (
	"example.test/x"
	other "m/a"
)

func Sum(p other.Point) int { return p.Sum() }

func Fetched() int { return x.N }

var Size, Sizes = 1, []int{1}

var Limit = 0x10
`,
	"cmd/main.go": "package main\n\nfunc main() { println(n()) }\n\nfunc n() int { return 1 }\n",
}

func TestImpact(t *testing.T) {
	reachtest.Run(t, impact.Analyse, base, []reachtest.Case{
		{Name: "layout", File: a, Old: "{ return calls }", New: "{\n\t// so far\n\treturn calls\n}", Want: "reworded [a/a.go]"},
		{Name: "name of an import", File: b, Old: "other \"m/a\"\n)\n\nfunc Sum(p other.", New: "\"m/a\"\n)\n\nfunc Sum(p a.", Want: "reworded [b/b.go]"},
		{Name: "path of an import", File: a, Old: "math/rand", New: "math/rand/v2", Want: "Roll[39]; Roll*"},
		{Name: "move", File: a, Old: "func Calls() int { return calls }", Also: &reachtest.Case{File: "a/c.go", New: "package a\nfunc Calls() int { return calls }"}, Want: "reworded [a/a.go]"},
		{Name: "move to a platform", File: a, Old: "func Calls() int { return calls }", Also: &reachtest.Case{File: "a/c_plan9.go", New: "package a\nfunc Calls() int { return calls }"},
			Want: "Calls[]; Calls[2]; Calls* new uncomparable; Calls* gone"},
		{Name: "method, across packages", File: a, Old: "p.X + p.Y", New: "p.X - p.Y", Want: "Point.Sum[41]; Point.Sum*; Point; Sum"},
		{Name: "method that only fmt calls", File: a, Old: `"l"`, New: `"L"`, Want: "label.String[43]; Label*"},
		{Name: "iota", File: a, Old: "\tHigh", New: "\tmiddle\n\tHigh", Want: "middle[]; High[30]; High* was `1`, and is now `2`; Look; Calls"},
		{Name: "same value", File: a, Old: "\tHigh", New: "\tHigh = 1", Want: "High[]; High* same; Look; Calls"},
		{Name: "argument in init", File: a, Old: "fill(1)", New: "fill(3)", Want: "init[24] runs; Look*; Calls"},
		{Name: "variable that another reads", File: a, Old: "calls++", New: "calls += 2", Want: "Look[30o]; Look*; Calls"},
		{Name: "embedded file", File: "a/words/one.txt", New: "two", Want: "words[37]; Words*"},
		{Name: "signature", File: a, Old: "Calls() int", New: "Calls(_ ...byte) int", Want: "Calls[35]; Calls* was `func() int`, and is now `func(...uint8) int`"},
		{Name: "names of parameters", File: b, Old: "(p other.Point) int { return p.", New: "(q other.Point) (n int) { return q.", Want: "Sum[8]; Sum*"},
		{Name: "field goes", File: a, Old: "X, Y int", New: "X, y int", Want: "Point[]; Point* no longer has `Y int`; Point.Sum uncomparable; Sum uncomparable"},
		{Name: "variable", File: b, Old: "0x10", New: "17", Want: "Limit[]; Limit* was `16`, and is now `17`"},
		{Name: "data", File: b, Old: "Size, Sizes = 1, []int{1}", New: "Sizes = []int{2}", Want: "Sizes[]; Size[]; Sizes* its definition has changed, and its two values cannot be compared; Size* gone"},
		{Name: "program", File: "cmd/main.go", Old: "return 1", New: "return 2", Want: "n[5] runs"},
		{Name: "dependency", File: "go.mod", Old: "v1.0.0", New: "v1.1.0", Want: "go.mod[] setting; Fetched"},
		{Name: "comment in go.mod", File: "go.mod", Old: "v1.0.0", New: "v1.0.0 // indirect", Want: "reworded [go.mod]"},
		{Name: "syntax error", File: b, Old: "x.N }", New: "x.N +}", Want: "broken b/b.go:10"},
	})
}
