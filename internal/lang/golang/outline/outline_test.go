package outline

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"testing"

	"proofmark/internal/lang"
)

const reference = `package shapes

const sides = 4

const secretFactor int = 31337

// Kind is documented.
type Kind int

const (
	Square Kind = iota
	Round
)

type (
	Shape struct {
		Kind  Kind
		Edges [sides]int
	}
	secretMemo map[int]int
)

var table = func() int { return 31337 }

// EdgeSum adds them up.
func EdgeSum(s *Shape) (low, high int, err error) {
	// secret comment
	return secretFactor, table(), nil
}

func (m *Stack[T]) Push() {}

type Stack[T any] struct{}

func Reset(s *Shape) { s.Kind = 31337 }
`

func TestBriefHasTypesAndNoBodies(t *testing.T) {
	brief := Brief(reference, []*lang.Subject{{Statement: lang.Statement{Name: "EdgeSum"}}, {Statement: lang.Statement{Name: "Reset"}}})
	for _, want := range []string{"const sides = 4", "Square Kind = iota", "type Shape struct", "// EdgeSum adds them up.\nfunc EdgeSum(s *Shape) (low, high int, err error)\n"} {
		if !strings.Contains(brief.Signatures, want) {
			t.Errorf("%q is not in\n%s", want, brief.Signatures)
		}
	}
	if strings.Contains(brief.Signatures, "secret") || strings.Contains(brief.Signatures+outline(reference), "31337") {
		t.Errorf("a body shows in\n%s\n%s", brief.Signatures, outline(reference))
	}
	files := token.NewFileSet()
	lazy, err := parser.ParseFile(files, "", brief.Lazy[0].Source, 0)
	if err == nil {
		_, err = new(types.Config).Check("", files, []*ast.File{lazy}, nil)
	}
	if err != nil || !strings.Contains(brief.Lazy[0].Source, "{ return *new(int), *new(int), *new(error);") {
		t.Errorf("%v in the lazy candidate\n%s", err, brief.Lazy[0].Source)
	}
}

func TestBriefHasTheExportedMethodsOfItsTypes(t *testing.T) {
	const methods = "type Area int\n\nfunc (s *Shape) Area() Area { return 31337 }\nfunc (a Area) Half() Area { return a }\nfunc (s Shape) secret() {}\n"
	got := Brief(reference+methods, []*lang.Subject{{Statement: lang.Statement{Name: "Reset"}}}).Signatures
	for text, times := range map[string]int{"type Area int": 1, "func (s *Shape) Area() Area\n": 1, "Half()": 1, "secret": 0, "31337": 0, "Push": 0} {
		if strings.Count(got, text) != times {
			t.Errorf("%q is not %d times in\n%s", text, times, got)
		}
	}
}

func TestWithoutBodiesTakesASpecsSpelling(t *testing.T) {
	got := withoutBodies(reference, []string{"edge_sum"})
	if strings.Contains(got, "secret comment") || !strings.Contains(got, "s.Kind = 31337") || parse(got) == nil {
		t.Errorf("got\n%s", got)
	}
}

func TestDefinitionsOfABrokenSource(t *testing.T) {
	whole, broken := definitions(reference), definitions(strings.Replace(reference, "table(), nil\n}", "table(", 1))
	want := []string{"EdgeSum", "Kind", "Reset", "Shape", "Square", "Stack", "Stack.Push", "secretFactor", "sides", "table"}
	if got := slices.Sorted(maps.Keys(broken)); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	for name := range whole {
		if (whole[name] == broken[name]) == (name == "EdgeSum") {
			t.Errorf("%s is %q, and was %q", name, broken[name], whole[name])
		}
	}
}
