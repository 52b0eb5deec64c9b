package soak

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
	golang "proofmark/internal/lang/golang/frontend"
	"proofmark/internal/prove"
	"proofmark/internal/prove/z3"
	"proofmark/internal/prove/z3/z3test"
	"proofmark/internal/testneed"
)

//go:embed go_driver.txt
var goDriver string

const (
	goHeader = "package main\nimport (\"cmp\"; \"errors\"; \"fmt\"; \"math/bits\"; \"slices\")\n"
	goUses   = "var _, _, _, _ = cmp.Less[int], fmt.Sprint, bits.Len, slices.Min[[]int]\n"
	goBatch  = 500
	goTries  = 5 // for each program, since many are meant to be refused
	// The default run compares this fraction of the programs that Python's does, since each costs more.
	goShare = 4
)

// goTrial is a program that translates, with the inputs on which the evaluator finishes.
type goTrial struct {
	goProgram
	translated *ir.Function
	types      []*domain.Domain
	evaluated  []ir.Result
}

func TestGoSoak(t *testing.T) {
	c, wanted := &comparer{solver: z3test.Start(t), counts: map[string]int{}}, *programs
	if !isSet("programs") {
		wanted /= goShare
	}
	defer func() {
		for _, name := range slices.Sorted(maps.Keys(c.counts)) {
			t.Logf("%7d %s", c.counts[name], name)
		}
	}()
	seed := *firstSeed
	for done := 0; done < wanted && !t.Failed(); {
		var batch []*goTrial
		for ; len(batch) < min(goBatch, wanted-done); seed++ {
			if seed-*firstSeed > uint64(goTries*wanted+50) {
				t.Fatalf("only %d of %d programs could be compared", done+len(batch), seed-*firstSeed)
			}
			if trial := c.prepareGo(t, generateGo(seed)); trial != nil {
				batch = append(batch, trial)
			}
		}
		for i, lines := range runGo(t, batch) {
			if err := c.compareGo(batch[i], lines); err != nil {
				t.Errorf("\n%s%v\nsee it again: go test ./internal/prove/soak -run TestGoSoak -seed %d -programs 1", batch[i].source, err, batch[i].seed)
			}
		}
		done += len(batch)
	}
	if c.counts[confirmed] < wanted/2 {
		t.Errorf("Z3 pinned down the outcome of only %d programs in %d", c.counts[confirmed], wanted)
	}
}

func (c *comparer) prepareGo(t *testing.T, p goProgram) *goTrial {
	trial := &goTrial{goProgram: p}
	translation, err := golang.Translate([]golang.Source{{Path: "program.go", Text: goHeader + p.source}}, "1.24")
	if err == nil {
		trial.translated, err = translation.Function(p.entry.name)
	}
	if refusal, ok := errors.AsType[*ir.Unsupported](err); ok {
		c.refuse(refused, "the front end", refusal)
		return nil
	}
	signature, err := translation.(lang.Typed).Signature(p.entry.name)
	if err = errors.Join(err, ir.Validate(trial.translated)); err != nil {
		t.Fatalf("\n%s%v", p.source, err)
	}
	for _, d := range signature.Params {
		if d.Form == domain.List && d.MaxLength == domain.Unbounded {
			d = &domain.Domain{Form: domain.Union, Parts: []*domain.Domain{{Form: domain.Literal}, d}}
		}
		trial.types = append(trial.types, d)
	}
	trial.inputs = nil
	for _, args := range p.inputs {
		result := ir.Run(trial.translated, args, maxSteps)
		if c.counts["runs of the evaluator: "+result.Ending.String()]++; result.Ending <= ir.Raised {
			trial.inputs, trial.evaluated = append(trial.inputs, args), append(trial.evaluated, result)
		}
	}
	if trial.inputs == nil {
		c.counts[notRun]++
		return nil
	}
	return trial
}

// runGo compiles a batch as one package, and returns the lines that each program's inputs print.
func runGo(t *testing.T, batch []*goTrial) (printed [][]string) {
	if _, err := exec.LookPath("go"); err != nil {
		testneed.Missing(t, "%v", err)
	}
	var source, calls strings.Builder
	for _, trial := range batch {
		fmt.Fprintf(&source, "%sfunc run%d() {\n", trial.source, trial.seed)
		for _, args := range trial.inputs {
			source.WriteString("try(" + trial.entry.name)
			for i, kind := range trial.entry.params {
				fmt.Fprintf(&source, ", %s(%s)", kind, trial.literal(args[i], kind))
			}
			source.WriteString(")\n")
		}
		source.WriteString("}\n")
		fmt.Fprintf(&calls, "run%d()\n", trial.seed)
	}
	folder := t.TempDir()
	for name, text := range map[string]string{
		"go.mod": "module soak\ngo 1.24\n", "driver.go": goDriver, "programs.go": goHeader + goUses + source.String() + "func main() {\n" + calls.String() + "}\n",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.CommandContext(t.Context(), "go", "run", ".")
	command.Dir, command.Env = folder, append(os.Environ(), "GOWORK=off")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output[max(len(output)-2000, 0):])
	}
	lines := strings.Split(string(output), "\n")
	for _, trial := range batch {
		printed, lines = append(printed, lines[:len(trial.inputs)]), lines[len(trial.inputs):]
	}
	return printed
}

func (c *comparer) compareGo(trial *goTrial, printed []string) error {
	for i, result := range trial.evaluated {
		result.Left = slices.Clone(result.Left)
		for at, left := range result.Left {
			if left.Kind == value.None {
				result.Left[at] = value.Of(value.List)
			}
		}
		if describe(result) != printed[i] {
			return fmt.Errorf("on %s\nGo            %s\nthe evaluator %s\n%s", argumentsText(trial.inputs[i]), printed[i], describe(result), trial.translated)
		}
	}
	// A run that returned has been through more of the program.
	at := max(slices.IndexFunc(trial.evaluated[:min(len(printed), 3)], func(r ir.Result) bool { return r.Ending == ir.Returned }), 0)
	class := allowed
	for _, onlyVectors := range []bool{false, true} {
		agreement, err := prove.AgreesOver(c.solver, trial.translated, trial.types, onlyVectors, trial.inputs[at], trial.evaluated[at])
		if refusal, ok := errors.AsType[*ir.Unsupported](err); ok {
			c.refuse(notEncoded, "the encoding", refusal)
			return nil
		} else if errors.Is(err, z3.ErrHung) { // as on a busy machine; a check would go without its proof
			c.counts["queries that Z3 did not answer in time"]++
		} else if err != nil || agreement == prove.Contradicted {
			return fmt.Errorf("on %s\nGo %s\nZ3 rules that out, or fails (%w; only vectors: %t)\n%s", argumentsText(trial.inputs[at]), printed[at], err, onlyVectors, trial.translated)
		} else if agreement == prove.Confirmed {
			class = confirmed
		}
	}
	c.counts[class]++
	return nil
}

func argumentsText(args []value.Value) string { return ir.ValueText(value.Of(value.Tuple, args...)) }

func isSet(name string) (found bool) {
	flag.Visit(func(f *flag.Flag) { found = found || f.Name == name })
	return found
}
