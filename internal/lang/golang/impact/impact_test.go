package impact_test

import (
	"fmt"
	"strings"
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
	"a/last.go":       "package a\n\ntype last struct{}\n",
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
			Want: "Calls[]; Calls[2m]; Calls* new uncomparable; Calls* gone"},
		{Name: "method, across packages", File: a, Old: "p.X + p.Y", New: "p.X - p.Y", Want: "Point.Sum[41]; Point.Sum*; Point; Sum"},
		{Name: "method that only fmt calls", File: a, Old: `"l"`, New: `"L"`, Want: "label.String[43]; Label*"},
		{Name: "iota", File: a, Old: "\tHigh", New: "\tmiddle\n\tHigh", Want: "middle[]; High[30o]; High* was `1`, and is now `2`; Look; Calls"},
		{Name: "same value", File: a, Old: "\tHigh", New: "\tHigh = 1", Want: "High[]; High* same; Look; Calls"},
		{Name: "argument in init", File: a, Old: "fill(1)", New: "fill(3)", Want: "init[24] runs; Look*; Calls"},
		{Name: "variable that another reads", File: a, Old: "calls++", New: "calls += 2", Want: "Look[30o]; Look*; Calls"},
		{Name: "embedded file", File: "a/words/one.txt", New: "two", Want: "words[37]; Words*"},
		{Name: "signature", File: a, Old: "Calls() int", New: "Calls(_ ...byte) int", Want: "Calls[35m]; Calls* was `func() int`, and is now `func(...uint8) int`"},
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

func TestStateAndEffects(t *testing.T) {
	base := map[string]string{"go.mod": "module m\n", a: `package a

import "net/http"

var table = map[string]int{}
var memo = map[int]int{}
const usual = 5

var ready = register("eur", 2)

var _ bool = register("usd", 4)

var _ error = (*fault)(nil)

var failure = http.ListenAndServe(":80", nil)

func register(name string, n int) bool { table[name] = n; return true }

func Rate(name string) int { return table[name] }

func Reset(n int) int {
	m := twice(n) + usual
	register("gbp", m)
	return n + 1
}

func twice(n int) int { return n * 2 }

func remember(n int) int { memo[n] = n; return memo[n] }

func Cached(n int) int { return remember(n) }

func Total(n int, err error) (int, error) {
	if n == 7 {
		return 0, err
	}
	return n * 3, err
}
`}
	doubling := []byte("package a\nconst s = \"ab\"\ntype t = int\n")
	for name := "s"; len(name) <= 40; name += "s" {
		doubling = fmt.Appendf(doubling, "const %[1]ss = %[1]s + %[1]s\n", name)
	}
	for name := "t"; len(name) <= 9; name += "t" {
		doubling = fmt.Appendf(doubling, "type %[1]st = func(%[2]s)\n", name, strings.Repeat(name+",", 40))
	}
	base["a/large.go"] = string(doubling)
	reachtest.Run(t, impact.Analyse, base, []reachtest.Case{
		{Name: "named initialiser", File: a, Old: `"eur", 2`, New: `"eur", 3`, Want: "ready[] runs; Rate*; Reset*"},
		{Name: "blank with a type", File: a, Old: `"usd", 4`, New: `"usd", 3`, Want: "_[] runs; Rate*; Reset*"},
		{Name: "conversion", File: a, Old: "*fault", New: "*other", Want: "_[]"},
		{Name: "effect elsewhere", File: a, Old: ":80", New: ":81", Want: "failure[15] runs"},
		{Name: "write by a helper", File: a, Old: `"gbp"`, New: `"chf"`, Want: "Reset[23o]; Reset*; Rate"},
		{Name: "before the write", File: a, Old: "+ usual", New: "- usual", Want: "Reset[22o]; Reset*; Rate"},
		{Name: "after the write", File: a, Old: "n + 1", New: "1 + n", Want: "Reset[24]; Reset*"},
		{Name: "helper of what is written", File: a, Old: "n * 2", New: "n * 4", Want: "twice[27o]; Reset*"},
		{Name: "constant that is written", File: a, Old: "usual = 5", New: "usual = 6", Want: "usual[22o]; Reset*"},
		{Name: "cache of its own", File: a, Old: "return remember(n)", New: "return remember(n + 0)", Want: "Cached[31]; Cached*"},
		{Name: "only an error", File: a, Old: "0, err\n", New: "0.0, err\n", Want: "Total[35m]; Total*"},
		{Name: "result beside an error", File: a, Old: "n * 3", New: "n * 4", Want: "Total[37]; Total*"},
	})
}
