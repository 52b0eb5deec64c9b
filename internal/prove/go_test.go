package prove_test

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
	"proofmark/internal/lang/golang/frontend"
	"proofmark/internal/prove"
	"proofmark/internal/prove/z3"
	"proofmark/internal/prove/z3/z3test"
	"proofmark/internal/search"
)

var declaration = regexp.MustCompile(`(?ms)^func (\w+)\(.*?^}$`)

func load(source string) (lang.Typed, error) {
	translation, err := frontend.Translate([]frontend.Source{{Path: "a.go", Text: source}}, "1.26")
	typed, _ := translation.(lang.Typed)
	return typed, err
}

// pair is two versions of a function.
type pair struct {
	*prove.Subject
	inputs []value.Value
}

func newPair(candidate, spec, name string) (*pair, error) {
	p := &pair{Subject: &prove.Subject{HasOracle: true, KeepsArguments: true, Arguments: &domain.Domain{Form: domain.Arguments}}}
	own, err := load(candidate)
	if err != nil {
		return nil, err
	}
	wanted, err := load(spec)
	if err != nil {
		return nil, err
	}
	p.Signature.Function, p.Signature.Err = wanted.Function(name)
	p.Candidate, err = own.Function(name)
	if p.Frames = own.Frames; err != nil || p.Signature.Err != nil {
		return nil, errors.Join(err, p.Signature.Err)
	}
	signature, err := wanted.Signature(name)
	p.Arguments.Parts, p.Arguments.Fields = signature.Params, make([]domain.Field, len(signature.Params))
	inputs := search.New(p.Arguments, nil, 0)
	defer inputs.Close()
	for _, input := range inputs.Next(600) {
		arguments, _ := input.Arguments.Decode()
		p.inputs = append(p.inputs, arguments)
	}
	return p, errors.Join(err, ir.Validate(p.Candidate))
}

func (p *pair) attempt(t *testing.T, solver *z3.Solver, withSamples bool) prove.Result {
	t.Helper()
	var samples []value.Value
	for i, input := range p.inputs {
		if withSamples && i%3 == 0 && !input.Any(func(v *value.Value) bool { return v.Int.BitLen() > 9 || len(v.Items) > 9 }) {
			samples = append(samples, input)
		}
	}
	effort := prove.Effort{Queries: 120, Resources: 2_500_000, Induction: true, TimeLeft: func() time.Duration { return time.Minute }}
	result, err := prove.Attempt(solver, p.Subject, samples, effort)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// differs runs both versions in the evaluator, which the soak holds to the compiler.
func (p *pair) differs(arguments value.Value) bool {
	const steps = 5000
	args, _ := arguments.SplitArguments()
	outcome := func(r ir.Result) value.Encoded {
		return value.Of(value.List, append(r.Left, r.Value, value.OfStrs(r.Exception))...).Encode()
	}
	want, got := ir.Run(p.Signature.Function, args, steps), ir.Run(p.Candidate, args, steps)
	return want.Ending <= ir.Raised && got.Ending <= ir.Raised && outcome(want) != outcome(got)
}

func equalSources(t *testing.T) (candidate, spec string) {
	t.Helper()
	first, err := os.ReadFile("testdata/equal/candidate.go")
	second, otherErr := os.ReadFile("testdata/equal/spec.go")
	if err != nil || otherErr != nil {
		t.Fatal(err, otherErr)
	}
	return string(first), string(second)
}

func TestEqualGoFunctionsAreProven(t *testing.T) {
	solver := z3test.Start(t)
	candidate, spec := equalSources(t)
	for _, match := range declaration.FindAllStringSubmatch(candidate, -1) {
		t.Run(match[1], func(t *testing.T) {
			p, err := newPair(candidate, spec, match[1])
			if err != nil {
				t.Fatal(err)
			}
			before := solver.Spent()
			if why := p.attempt(t, solver, true).Blocked[0]; why != nil {
				t.Error(why)
			}
			t.Log(solver.Spent()-before, "units")
		})
	}
}

var slips = [][2]string{
	{" + ", " - "}, {" - ", " + "}, {" < ", " <= "}, {" > ", " >= "}, {" >= ", " > "}, {" == ", " != "}, {" != ", " == "}, {"&", "|"}, {"|", "^"},
	{"^", "&"}, {">>", "<<"}, {"<<", ">>"}, {" 0", " 1"}, {"1", "2"}, {"31", "30"}, {"63", "62"}, {"++", " += 2"}, {"+=", "-="}, {"/", "%"},
	{"%", "/"}, {"int64(", "int32("}, {"uint64(", "uint32("}, {"min(", "max("}, {"break", "continue"}, {"continue", "break"},
}

func TestNoRefutedGoMutantIsProvable(t *testing.T) {
	solver := z3test.Start(t)
	candidate, spec := equalSources(t)
	refuted := 0
	for _, span := range declaration.FindAllStringSubmatchIndex(candidate, -1) {
		for at := span[0] + strings.Index(candidate[span[0]:], "\n"); at < span[1]; at++ {
			for _, slip := range slips {
				if !strings.HasPrefix(candidate[at:], slip[0]) {
					continue
				}
				name, mutant := candidate[span[2]:span[3]], candidate[:at]+slip[1]+candidate[at+len(slip[0]):]
				if p, err := newPair(mutant, spec, name); err == nil && slices.ContainsFunc(p.inputs, p.differs) {
					if refuted++; p.attempt(t, solver, refuted%2 == 0).Blocked[0] == nil {
						t.Errorf("proved a mutant that testing refutes:\n%s", declaration.FindString(mutant[span[0]:]))
					}
				}
			}
		}
	}
	if t.Log(refuted, "mutants were refuted"); refuted < 100 {
		t.Error("too few mutants were refuted to show anything")
	}
}

func TestTheSolverFindsNeedlesInGo(t *testing.T) {
	solver := z3test.Start(t)
	for _, c := range [][3]string{
		{"(x int64) int64", "return max(x, -x) / 2", "if x < 0 { return -(x / 2) }; return x / 2"},
		{"(x uint32) bool", "return x*2654435761 != 0xdeadbeef", "return true"},
		{"(x uint64) bool", "return x^x>>7^x<<13 != 0x123456789abcdef", "return true"},
		{"(a, b int32) bool", "return b != 0 && a < 0 && b < 0 && a/b < 0", "return false"},
		{"(x int) int", "if x+1000003 < x && x+1000002 > x { return 0 }; return 1", "return 1"},
		{"(b []byte) bool", "return len(b) == 2 && uint16(b[0])<<8|uint16(b[1]) == 0xcafe", "return false"},
		{"(xs []int) int", "n := 0; for _, x := range xs { if x*3 != 7777777771 { n++ } }; return n", "return len(xs)"},
	} {
		source := func(body string) string { return "package p\nfunc F" + c[0] + " { " + body + " }" }
		p, err := newPair(source(c[1]), source(c[2]), "F")
		if err != nil {
			t.Fatal(err)
		}
		if result := p.attempt(t, solver, true); result.Blocked[0] == nil || !slices.ContainsFunc(result.Suspects, p.differs) {
			t.Errorf("%s: no suspect shows the difference (%v)", c[1], result.Blocked[0])
		}
	}
}
