package ir

import (
	"slices"

	"proofmark/internal/core/value"
)

// Ending is how a run ended.
type Ending int

// The endings.
const (
	Returned   Ending = iota
	Raised            // an exception left the function
	Stuck             // the language does not say what happens
	Undefined         // there is one outcome, but it hangs on a Float, the order of a Set or a Builtin that Run leaves out
	OutOfSteps        // or of memory or stack
)

func (e Ending) String() string {
	return [...]string{"returned", "raised", "stuck", "undefined", "out of steps"}[e]
}

// Result is the outcome of a run.
type Result struct {
	Ending    Ending
	Value     value.Value   // if it Returned
	Exception Exception     // if it Raised
	Left      []value.Value // the arguments afterwards: a parameter's last value if it is InPlace, else as passed
}

// A cell is one value, or one byte of a Str or an Int.
const (
	cellsPerStep = 16
	maxCells     = 1 << 18 // in one value
	maxCallDepth = 1000
)

// Run defines the language: it calls a valid function with one argument for each parameter. Every
// statement and expression takes a step, and an operation on large values takes more.
func Run(f *Function, args []value.Value, steps int) Result {
	if len(args) != len(f.Params) {
		return Result{Ending: Stuck, Left: args}
	}
	entry := (&machine{steps: steps}).enter(f, args)
	result := Result{Left: slices.Clone(args)}
	if h := attempt(func() { result.Value = entry.call(f) }); h != nil {
		result.Ending, result.Exception = h.ending, h.exception
	}
	for i, param := range f.Params {
		if param.InPlace {
			result.Left[i] = entry.variables[param.Name]
		}
	}
	return result
}

// halt is the panic that unwinds a run, so that each rule can be written without its error paths.
type halt struct {
	ending    Ending
	exception Exception
}

var (
	stuck      = &halt{ending: Stuck}
	undefined  = &halt{ending: Undefined}
	outOfSteps = &halt{ending: OutOfSteps}
)

func raise(exception Exception) *halt { return &halt{Raised, exception} }

// require gets stuck unless an operation is given what it lists.
func require(listed bool) {
	if !listed {
		panic(stuck)
	}
}

func attempt(work func()) (h *halt) {
	defer func() {
		cause := recover()
		if h, _ = cause.(*halt); h == nil && cause != nil {
			panic(cause)
		}
	}()
	work()
	return nil
}

type machine struct{ steps int }

func (m *machine) spend(steps int) {
	if m.steps -= steps; m.steps < 0 {
		panic(outOfSteps)
	}
}

// handle pays for an operand or a result. Parts that are shared count each time that they appear.
func (m *machine) handle(v value.Value) {
	cells := 0
	v.Any(func(part *value.Value) bool {
		require(inLanguage(part))
		cells += 1 + len(part.Text) + part.Int.BitLen()/8
		return cells > maxCells
	})
	reserve(value.Small(cells))
	m.spend(cells / cellsPerStep)
}

// reserve refuses a value that would be too large, before it is built.
func reserve(cells value.Integer) {
	if cells.Cmp(value.Small(maxCells)) > 0 {
		panic(outOfSteps)
	}
}

// inLanguage judges a value's own kind, and not its parts.
func inLanguage(v *value.Value) bool {
	switch v.Kind {
	case value.Enum:
		return len(v.Items) == 1 && v.Items[0].Kind == value.Str
	case value.Record:
		return len(v.At(1).Items) == 0 && len(v.At(2).Items) == 0
	default:
		return v.Kind <= value.Dict && v.Kind != value.Bytes
	}
}

// frame is one call in progress.
type frame struct {
	*machine
	depth     int
	variables map[string]value.Value
	returned  value.Value
}

func (m *machine) enter(f *Function, args []value.Value) *frame {
	variables := map[string]value.Value{}
	for i, param := range f.Params {
		variables[param.Name] = args[i]
	}
	return &frame{machine: m, variables: variables}
}

func (fr *frame) call(f *Function) value.Value {
	if fr.depth > maxCallDepth {
		panic(outOfSteps)
	}
	fr.run(f.Body)
	return fr.returned
}

// flow is where a statement sends control.
type flow int

const (
	onward flow = iota
	breaking
	continuing
	returning
)

func (fr *frame) run(body []Stmt) flow {
	for _, stmt := range body {
		if next := fr.execute(stmt); next != onward {
			return next
		}
	}
	return onward
}

func (fr *frame) execute(stmt Stmt) flow {
	fr.spend(1)
	switch s := stmt.(type) {
	case *Assign:
		fr.variables[s.Name] = fr.evaluate(s.Value)
		return onward
	case *If:
		if truthy(fr.evaluate(s.Test)) {
			return fr.run(s.Then)
		}
		return fr.run(s.Else)
	case *While:
		return fr.loop(s.Body, func(int) bool { return truthy(fr.evaluate(s.Test)) })
	case *For:
		over := fr.evaluate(s.Over)
		fr.handle(over)
		all := items(over)
		return fr.loop(s.Body, func(pass int) bool {
			if pass < len(all) {
				fr.variables[s.Name] = all[pass]
			}
			return pass < len(all)
		})
	case *Break:
		return breaking
	case *Continue:
		return continuing
	case *Return:
		fr.returned = fr.evaluate(s.Value)
		return returning
	case *Raise:
		panic(raise(s.Exception))
	case *Try:
		return fr.try(s)
	}
	panic(stuck)
}

func (fr *frame) loop(body []Stmt, begin func(pass int) bool) flow {
	for pass := 0; begin(pass); pass++ {
		fr.spend(1)
		switch fr.run(body) {
		case breaking:
			return onward
		case returning:
			return returning
		}
	}
	return onward
}

func (fr *frame) try(s *Try) flow {
	var next flow
	h := attempt(func() { next = fr.run(s.Body) })
	switch {
	case h == nil && next == onward:
		return fr.run(s.Else)
	case h == nil:
		return next
	}
	for _, handler := range s.Handlers {
		if slices.ContainsFunc(h.exception, func(class string) bool { return slices.Contains(handler.Classes, class) }) {
			return fr.run(handler.Body)
		}
	}
	panic(h)
}

func (fr *frame) evaluate(expr Expr) value.Value {
	fr.spend(1)
	switch e := expr.(type) {
	case *Const:
		return e.Value
	case *Var:
		v, set := fr.variables[e.Name]
		require(set)
		return v
	case *Prim:
		args := fr.evaluateAll(e.Args)
		for _, arg := range args {
			fr.handle(arg)
		}
		result := apply(e, args)
		fr.handle(result)
		return result
	case *Call:
		callee := fr.enter(e.Function, fr.evaluateAll(e.Args))
		callee.depth = fr.depth + 1
		return callee.call(e.Function)
	case *Cond:
		if truthy(fr.evaluate(e.Test)) {
			return fr.evaluate(e.Then)
		}
		return fr.evaluate(e.Else)
	case *Block:
		require(fr.run(e.Body) == onward)
		return fr.evaluate(e.Result)
	}
	panic(stuck)
}

func (fr *frame) evaluateAll(exprs []Expr) []value.Value {
	values := make([]value.Value, len(exprs))
	for i, expr := range exprs {
		values[i] = fr.evaluate(expr)
	}
	return values
}
