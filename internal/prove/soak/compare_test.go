package soak

import (
	"errors"
	"fmt"
	"regexp"
	"runtime/debug"
	"testing"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/lang/python/frontend"
	"proofmark/internal/prove"
	"proofmark/internal/prove/z3"
	"proofmark/internal/prove/z3/z3test"
)

const maxSteps = 20_000

// What can become of a program.
const (
	confirmed  = "programs compared by all three, where Z3 allows only the real outcome"
	allowed    = "programs compared by all three, where Z3 does not rule out others"
	notEncoded = "programs compared by a real run and the evaluator, which the encoding refuses"
	notRun     = "programs with no input on which the evaluator can finish"
	refused    = "programs that the front end refuses"
	byTwoOnly  = "programs compared by CPython and Z3, on an input that the evaluator leaves undefined"
)

var numberedName = regexp.MustCompile(`\b[a-z]_?\d+\b`)

// comparer puts programs to the three judges.
type comparer struct {
	python *cpython
	solver *z3.Solver
	counts map[string]int
}

func newComparer(t *testing.T) *comparer {
	return &comparer{solver: z3test.Start(t), python: startCPython(t), counts: map[string]int{}}
}

func (c *comparer) compared() int { return c.counts[confirmed] + c.counts[allowed] }

// observation is what CPython did with an input.
type observation struct {
	input   string
	args    []value.Value
	result  ir.Result
	defined bool // whether the evaluator gave an outcome too
}

// compare returns the first disagreement about a program.
func (c *comparer) compare(p program) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	tree, inputs := c.python.load(p)
	f, err := translate(tree)
	if refusal, ok := errors.AsType[*ir.Unsupported](err); ok {
		c.refuse(refused, "the front end", refusal)
		return nil
	} else if err != nil {
		return err
	}
	observations, err := c.compareRuns(f, p, inputs)
	if err != nil {
		return err
	}
	if len(observations) == 0 {
		c.counts[notRun]++
		return nil
	}
	return c.compareEncoding(f, mostTelling(observations))
}

func translate(tree value.Value) (*ir.Function, error) {
	loaded, err := frontend.Load([]frontend.Source{{Name: "program", File: "program.py", Tree: tree}}, "program", false)
	if err != nil {
		return nil, err
	}
	f, err := loaded.Function(entry)
	if err != nil {
		return nil, err
	}
	return f, ir.Validate(f)
}

// compareRuns runs the evaluator first, which spares CPython the inputs that would take too long.
func (c *comparer) compareRuns(f *ir.Function, p program, inputs []value.Value) ([]observation, error) {
	var chosen []int
	evaluated := make([]ir.Result, len(inputs))
	for i, input := range inputs {
		evaluated[i] = ir.Run(f, input.Items, maxSteps)
		c.counts["runs of the evaluator: "+evaluated[i].Ending.String()]++
		if evaluated[i].Ending != ir.Stuck && evaluated[i].Ending != ir.OutOfSteps {
			chosen = append(chosen, i)
		}
	}
	var observations []observation
	for n, actual := range c.python.run(chosen) {
		i := chosen[n]
		defined := evaluated[i].Ending != ir.Undefined
		if defined && describe(actual) != describe(evaluated[i]) {
			return nil, fmt.Errorf("on %s\nCPython       %s\nthe evaluator %s\n%s", p.inputs[i], describe(actual), describe(evaluated[i]), f)
		}
		if actual.Ending != ir.OutOfSteps {
			observations = append(observations, observation{p.inputs[i], inputs[i].Items, actual, defined})
		}
	}
	return observations, nil
}

// describe tells apart any two outcomes, even 1 and True.
func describe(r ir.Result) string {
	outcome := ir.ValueText(r.Value)
	if r.Ending == ir.Raised {
		outcome = fmt.Sprint(r.Exception)
	}
	return fmt.Sprintf("%s %s, leaving %s", r.Ending, outcome, ir.ValueText(value.Of(value.Tuple, r.Left...)))
}

// mostTelling picks the one input that Z3 is asked about. A run that returned has been through more
// of the program, but exceptions must be asked about too.
func mostTelling(observations []observation) observation {
	if len(observations) > 1 && (observations[0].result.Ending == ir.Raised || !observations[0].defined) {
		return observations[1]
	}
	return observations[0]
}

func (c *comparer) compareEncoding(f *ir.Function, o observation) error {
	agreement, err := prove.Agrees(c.solver, f, o.args, o.result)
	if refusal, ok := errors.AsType[*ir.Unsupported](err); ok {
		c.refuse(notEncoded, "the encoding", refusal)
		return nil
	}
	switch {
	case err != nil:
		return fmt.Errorf("on %s\nthe encoding failed: %w\n%s", o.input, err, f)
	case agreement == prove.Contradicted:
		return fmt.Errorf("on %s\nCPython %s\nZ3 rules that out\n%s", o.input, describe(o.result), f)
	case !o.defined:
		c.counts[byTwoOnly]++
	case agreement == prove.Confirmed:
		c.counts[confirmed]++
	default:
		c.counts[allowed]++
	}
	return nil
}

func (c *comparer) refuse(class, by string, refusal *ir.Unsupported) {
	c.counts[class]++
	c.counts["refused by "+by+": "+numberedName.ReplaceAllString(refusal.Construct, "a variable")]++
}
