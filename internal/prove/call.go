package prove

import (
	"slices"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/prove/symbolic"
	"proofmark/internal/prove/term"
)

// call is the unknown arguments of one form of call.
type call struct {
	fields []domain.Field
	inputs []*symbolic.Input // nil where the argument is left out
	values []symbolic.Value
}

func (s *session) newCall(arguments *domain.Domain, given []bool) (*call, error) {
	c := &call{fields: arguments.Fields, inputs: make([]*symbolic.Input, len(given)), values: make([]symbolic.Value, len(given))}
	s.inputs = nil
	for i, part := range arguments.Parts {
		if !given[i] {
			continue
		}
		input, err := s.NewInput(part)
		if err != nil {
			return nil, err
		}
		c.inputs[i], c.values[i], s.inputs = input, input.Value(), append(s.inputs, input)
	}
	return c, nil
}

// byPosition counts the arguments that a call passes by position: those before the first that is left out or keyword-only.
func byPosition(fields []domain.Field, isGiven func(int) bool) (count int) {
	for count < len(fields) && isGiven(count) && !fields[count].KeywordOnly {
		count++
	}
	return count
}

// bind matches arguments with a function's parameters as the real call does. It also says which argument each one got, or -1.
func (s *session) bind(f *ir.Function, fields []domain.Field, args []symbolic.Value) ([]symbolic.Value, []int, error) {
	mismatch := &ir.Unsupported{Construct: "parameters of " + f.Name + " that do not fit the call", At: f.At}
	sources := slices.Repeat([]int{-1}, len(f.Params))
	positional := byPosition(fields, func(i int) bool { return args[i] != nil })
	for i, arg := range args {
		at := i
		if i >= positional {
			at = slices.IndexFunc(f.Params, func(p ir.Param) bool { return p.Name == fields[i].Name && !p.PositionalOnly })
		}
		if arg == nil {
			continue
		}
		if at < 0 || at >= len(f.Params) || sources[at] >= 0 || i < positional && f.Params[at].KeywordOnly {
			return nil, nil, mismatch
		}
		sources[at] = i
	}
	bound := make([]symbolic.Value, len(f.Params))
	for i, param := range f.Params {
		if sources[i] >= 0 {
			bound[i] = args[sources[i]]
		} else if param.Default != nil && !param.InPlace {
			bound[i] = s.Constant(*param.Default)
		}
		if bound[i] == nil {
			return nil, nil, mismatch
		}
	}
	return bound, sources, nil
}

type cell struct {
	f       *term.Func
	indices [3]int
}

func cellOf(f *term.Func, indices []int) (c cell) {
	c.f = f
	for i, index := range indices {
		c.indices[i%len(c.indices)] += index << (10 * (i / len(c.indices)))
	}
	return c
}

// sample gives the inputs' functions the values of some arguments, or returns nil if those are of another form.
func (c *call) sample(arguments value.Value) *term.Sample {
	positional, keywords := arguments.SplitArguments()
	cells, isInput := map[cell]value.Integer{}, map[*term.Func]bool{}
	given := 0
	for i, input := range c.inputs {
		if input == nil {
			continue
		}
		v := value.Of(value.Dict, keywords...).Get(c.fields[i].Name)
		if given++; i < len(positional) {
			v = positional[i]
		}
		if !input.Bind(v, nil, func(f *term.Func, indices []int, n value.Integer) { cells[cellOf(f, indices)], isInput[f] = n, true }) {
			return nil
		}
	}
	if given != len(positional)+len(keywords)/2 {
		return nil
	}
	return term.NewSample(func(f *term.Func, args []value.Integer) (value.Integer, bool) {
		return cells[cellOf(f, term.Map(args, value.Integer.Int))], isInput[f]
	})
}

func (c *call) samples(all []value.Value, premise *term.Term) (samples []*term.Sample) {
	for _, arguments := range all {
		// Functions that are not modelled have arbitrary values here, so a real input may fail the premise.
		if sample := c.sample(arguments); sample != nil && len(samples) < maxSamples && sample.Holds(premise) {
			samples = append(samples, sample)
		}
	}
	return samples
}

// maxModelReads bounds the questions about one model, whose lists may each be long and hold long lists.
const maxModelReads = 4500

// read returns the arguments in a query's model. Past the limits the rest are zeros, which is harmless in a mere suspect.
func (c *call) read(q *query) (arguments value.Value, err error) {
	reads := 0
	get := func(f *term.Func, indices []int) value.Integer {
		if reads++; reads > maxModelReads || q.effort.TimeLeft() <= 0 {
			return value.Integer{}
		}
		if err != nil {
			return value.Integer{}
		}
		var values []value.Value
		values, err = q.solver.Values([]string{q.script.Cell(f, indices)})
		return value.Of(value.List, values...).At(0).Int
	}
	var positional, keywords []value.Value
	count := byPosition(c.fields, func(i int) bool { return c.inputs[i] != nil })
	for i, input := range c.inputs {
		if i < count {
			positional = append(positional, input.Read(nil, get))
		} else if input != nil {
			keywords = append(keywords, value.OfStr(c.fields[i].Name), input.Read(nil, get))
		}
	}
	return value.OfArguments(positional, keywords), err
}
