package frontend_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
	"proofmark/internal/lang/golang/frontend"
)

func load(source string) (lang.Translation, error) {
	return frontend.Translate([]frontend.Source{{Path: "a.go", Text: source}}, "1.26")
}

func translated(source, name string) (*ir.Function, error) {
	translation, err := load("package p\n" + source)
	if err != nil {
		return nil, err
	}
	return translation.Function(name)
}

func expectRefusal(t *testing.T, source, construct string, err error) {
	t.Helper()
	refusal, isRefusal := errors.AsType[*ir.Unsupported](err)
	if !isRefusal || !strings.Contains(refusal.Construct, construct) || refusal.At.File != "a.go" || refusal.At.Line < 2 {
		t.Errorf("%s\ngives %v, want a refusal of %q with its line", source, err, construct)
	}
}

func TestWhatIsNotModelledIsRefused(t *testing.T) {
	const plain = "\nfunc F(x int) int { return x }"
	const reads = "\nfunc F(x int) int { return g[0] }"
	body := func(code string) string { return "func F(xs []int) int { " + code + "; return 0 }" }
	for source, construct := range map[string]string{
		"func init() {}" + plain:                                    "an init function",
		`import "unsafe"` + plain:                                   "an import of unsafe",
		`import _ "example.com/m/hook"` + plain:                     "an import of example.com/m/hook",
		`import . "math"` + plain:                                   "a dot import",
		"//go:linkname F runtime.f" + plain:                         "a compiler directive",
		"//line other.go:7" + plain:                                 "a compiler directive",
		"func G()" + plain:                                          "no body",
		"var _ = F(1)" + plain:                                      "to initialise a variable",
		"var _ = func() int { for {} }()" + plain:                   "initialises a variable",
		"var c chan int\nvar _ = <-c" + plain:                       "a channel",
		"import \"os\"\nvar _ = os.Getpid()" + plain:                "a use of os.Getpid",
		"import \"time\"\nfunc F() int { return int(time.Second) }": "a use of time.Second",

		"import \"time\"\nconst c = time.Second\nfunc F() int { return int(c) }": "type",
		"import \"os\"\nvar n int = len(os.Args)\nfunc F() int { return n }":     "a use of os.Args",
		"var g [2]int\nfunc G() { g[1]++ }" + reads:                              "may change",
		"var g [2]int\nfunc G() { (g)[1], _ = 1, 2 }" + reads:                    "may change",
		"var g [2]int\nvar h = g[:]" + reads:                                     "may change",
		"var g [2]int\nvar h = &g[0]" + reads:                                    "may change",
		"var g = []int{1}\nfunc G() []int { return g }" + reads:                  "may change",
		"var g = []int{1}\nfunc G() { for g[0] = range 3 {} }" + reads:           "may change",
		"type T [1]int\nfunc (t *T) M() {}\nvar g T\nvar m = g.M" + reads:        "may change",
		"import \"os\"\nvar g = []int{1}\nfunc G() { os.X(g) }" + reads:          "may change",

		body("ys := xs; ys[0] = 1"):                                               "another may share",
		body("ys := []int{1}; zs := ys[:]; ys[0] = 2; _ = zs"):                    "another may share",
		body("ys := []int{1}; zs := [][]int{ys}; ys[0] = 2; _ = zs"):              "another may share",
		body("ys := [][]int{{1}}; ys[0][0] = 2"):                                  "another may share",
		body("xs = append(xs, 1)"):                                                "an append",
		body("ys := append(xs[:0], 1); _ = ys"):                                   "an append",
		body("var ys []int; zs := append(ys, 1); _ = zs"):                         "an append",
		body("xs = xs[1:]; xs[0] = 1"):                                            "another may share",
		body("ys := []int{1}; for _, y := range ys { ys = append(ys, y) }"):       "the loop changes",
		body("for _, x := range xs[1:] { xs[2] = x }"):                            "the loop changes",
		body("ys := id(xs); ys[0] = 1") + "\nfunc id(s []int) []int { return s }": "another may share",
		body("set(xs)") + "\nfunc set(s []int) { s[0] = 1 }":                      "its caller's slice",
		body("if xs[1:] == nil { return 1 }"):                                     "a test for nil",
		body("_ = cap(xs)"):                                                       "cap",
		body("_ = xs[:1:1]"):                                                      "a capacity",
		body("_ = &xs[0]"):                                                        "*int",
		body("defer func() {}()"):                                                 "defer",
		body("go F(nil)"):                                                         "a goroutine",
		body("L: goto L"):                                                         "goto",
		body("len := func([]int) int { return 1 }; _ = len(xs)"):                  "func",
		body("_ = 1.5 * float64(xs[0])"):                                          "float64",
		body(`s := "é"; _ = len(s)`):                                              "in bytes",
		body(`s := "\xff"; _ = s`):                                                "this constant",
		body("panic(nil)"):                                                        "nil",

		"func F() ([]int, []int) { s := make([]int, 0, 1); return append(s, 1), append(s, 2) }":                               "an append",
		"type E int\nfunc (E) Error() string { for {} }\nfunc F() error { return E(1) }":                                      "a type of its own",
		"import \"fmt\"\ntype E int\nfunc (E) String() string { for {} }\nfunc F() error { return fmt.Errorf(\"%v\", E(1)) }": "formatting",
		"import \"errors\"\nvar e = errors.New(\"\")\nfunc F() bool { return e == errors.New(\"\") }":                         "a comparison of errors",
	} {
		_, err := translated(source, "F")
		expectRefusal(t, source, construct, err)
	}
}

func TestWhatOnlyARunCanTell(t *testing.T) {
	const forever = "\nfunc forever() int { for {} }"
	for source, want := range map[string]string{
		"func F(n int) int { return []int{}[n] + forever() }" + forever:               "out of steps None",
		"func F(n int) int { return len(make([]int, 0, 9)[:n]) }":                     "stuck None",
		"func F(n int) int { return len(make([]int, n<<40)) }":                        "stuck None",
		"func F(n int) int { m := 1; m <<= 40; return len(make([]int, m)) }":          "stuck None",
		"func F(n int) int { var err error; panic(err) }":                             "stuck None",
		"func F(n int) int { return min(n, 9) }\nfunc min(a, b int) int { return b }": "returned 9",
		"const true = false\nfunc F(n int) bool { return true }":                      "returned False",
		"type int = int8\nfunc F(n int) int { return n << 7 }":                        "returned -128",
	} {
		f, err := translated(source, "F")
		if err != nil {
			t.Fatalf("%s\n%v", source, err)
		}
		if result := ir.Run(f, []value.Value{value.OfInt(1)}, 1000); fmt.Sprint(result.Ending, " ", ir.ValueText(result.Value)) != want {
			t.Errorf("%s\ngives %v, want %s", source, result, want)
		}
	}
}

func TestAPanicInTheMiddleOfAnAssignmentIsNotModelled(t *testing.T) {
	f, err := translated("func F(xs []int, n int) { xs[0], n = 7, 1/n }", "F")
	if err != nil {
		t.Fatal(err)
	}
	for n, want := range []ir.Ending{ir.Stuck, ir.Returned} {
		if got := ir.Run(f, []value.Value{value.Of(value.List, value.OfInt(1)), value.OfInt(n)}, 1000).Ending; got != want {
			t.Errorf("with n = %d it is %s, want %s", n, got, want)
		}
	}
}

func TestANameMustMeanOneFunction(t *testing.T) {
	const source = "func ShiftDay() {}\nfunc Gcd() {}\nfunc gcd() {}\n"
	for name, want := range map[string]string{"shift_day": "ShiftDay", "Gcd": "Gcd", "gcd": "", "GCD": "", "other": ""} {
		if f, err := translated(source, name); (err == nil) != (want != "") || err == nil && f.Name != want {
			t.Errorf("%s gives %v, %v; want %q", name, f, err, want)
		}
	}
}

func TestANewerLanguageIsRefused(t *testing.T) {
	for _, c := range []struct {
		constraint, version string
		isRefused           bool
	}{{"", "1.99.0", true}, {"//go:build go1.99", "1.22", true}, {"//go:build ignore", "1.22", false}} {
		if _, err := frontend.Translate([]frontend.Source{{Path: "a.go", Text: c.constraint + "\n\npackage p"}}, c.version); (err != nil) != c.isRefused {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}

func TestPurity(t *testing.T) {
	const counter = "\ntype c struct{ n int }\nfunc (*c) Error() string { return \"\" }\nvar e error = &c{}"
	body := func(imports, code string) string {
		return "import (" + imports + ")\nfunc F(x uint8) any { " + code + " }"
	}
	for source, construct := range map[string]string{
		body(`"fmt"; "strings"`, `return strings.ToUpper(fmt.Sprintf("%x", x))`):                               "",
		body(`"math"`, `m := map[uint8]*float64{x: new(float64)}; *m[x] = math.Sqrt(2); return *m[x]`):         "",
		body(`"strings"`, `var b strings.Builder; add := func() { b.WriteByte(x) }; add(); return b.String()`): "",
		body("", "return names[x]") + "\nvar names = map[uint8]string{1: \"one\"}":                             "",
		body(`"time"`, "return x") + "\nfunc G() { time.Sleep(1) }":                                            "",

		body(`"time"`, "return time.Now()"):                                         "a use of time.Now",
		body(`"math/rand"`, "return rand.Intn(2)"):                                  "a use of rand.Intn",
		body(`"fmt"`, "fmt.Println(x); return x"):                                   "a use of fmt.Println",
		body(`"fmt"`, "return fmt.Sprint(&x)"):                                      "formatting",
		body(`"fmt"`, "f := fmt.Sprint; return f(&x)"):                              "this use of fmt.Sprint",
		body("", "for k := range map[uint8]int{x: 1, 2: 2} { return k }; return 0"): "a range over a map",
		body("", "return g()") + "\nvar n int\nfunc g() int { n++; return n }":      "may change",
		body("", "return g") + "\nvar g = map[int]int{}":                            "may change",
		body("", "return cap(append([]int{}, 1))"):                                  "cap",
		body("", "go F(x); return x"):                                               "a goroutine",
		body("", "defer func() { recover() }(); return x"):                          "defer",
		body("", "var e error; return e.Error()"):                                   "through an interface",
		"func F(f func() int) int { return f() }":                                   "a parameter",

		body("", "s := e.(*c); s.n++; return s.n") + counter:                    "a type assertion",
		body("", "switch s := e.(type) { case *c: s.n++ }; return x") + counter: "a type assertion",

		"import \"time\"\ntype T = time.Time\nfunc F() any { var t T; return t.Local() }": "a use of Local",
	} {
		translation, err := load("package p\n" + source)
		if err == nil {
			err = translation.Pure("F")
		}
		if construct != "" {
			expectRefusal(t, source, construct, err)
		} else if err != nil {
			t.Errorf("%s\n%v", source, err)
		}
	}
}

func TestAChainOfInitialisersIsNotFollowedWithoutEnd(t *testing.T) {
	var source strings.Builder
	for i := range 60 {
		fmt.Fprintf(&source, "var v%d = v%d ^ v%[2]d\n", i, i+1)
	}
	_, err := translated(source.String()+"var v60 = 1\nfunc F() int { return v0 }", "F")
	expectRefusal(t, "a chain of variables", "too large", err)
}
