package symbolic

import (
	"errors"
	"slices"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/prove/term"
)

// Python has 1,000 frames: 50 for the caller, up to helperFrames for calls that do not recurse, and the rest for one that does.
const (
	helperFrames    = 120
	recursionFrames = 800
)

// Outcome is every way in which a run can end. Exactly one guard holds.
type Outcome struct {
	*World
	Exits []Exit
}

// Run returns how a function ends on some arguments, one for each parameter.
func (w *World) Run(f *ir.Function, args []Value, options Options, hints *Hints) *Outcome {
	m := &machine{World: w, run: &run{Options: options, hints: hints}, path: w.True, context: w.True, at: f.At}
	defer func() {
		if cause := recover(); cause != nil {
			panic(Refusal(cause, m.latest))
		}
	}()
	return &Outcome{w, m.enter(f, args)}
}

// Refusal turns the panic with which an encoding gives up into an *ir.Unsupported. Any other goes on.
func Refusal(cause any, at ir.Position) *ir.Unsupported {
	if refusal, isRefusal := cause.(*ir.Unsupported); isRefusal {
		return refusal
	}
	if err, isError := cause.(error); isError && (errors.Is(err, term.ErrTooLarge) || errors.Is(err, term.ErrNotClosed)) {
		return &ir.Unsupported{Construct: err.Error(), At: at}
	}
	panic(cause)
}

// When returns the condition under which the run takes an exit that is wanted.
func (o *Outcome) When(wanted func(Exit) bool) *term.Term {
	var guards, others []*term.Term
	for _, exit := range o.Exits {
		if wanted(exit) {
			guards = append(guards, exit.Guard)
		} else {
			others = append(others, exit.Guard)
		}
	}
	if len(others) < len(guards) {
		return o.Not(o.Or(others...))
	}
	return o.Or(guards...)
}

// Ends returns the condition under which the run ends in one way.
func (o *Outcome) Ends(how How) *term.Term { return o.When(is(how)) }

// Raises returns the condition under which the run raises a class or a subclass of it.
func (o *Outcome) Raises(class string) *term.Term {
	return o.When(func(exit Exit) bool { return exit.How == Raised && slices.Contains(exit.Exception, class) })
}

func (o *Outcome) merged(of func(Exit) Value) (v Value) {
	for _, exit := range slices.Backward(o.Exits) {
		v = o.Merge(exit.Guard, of(exit), v)
	}
	return v
}

// Result is what the run returns, where it does.
func (o *Outcome) Result() Value { return o.merged(func(exit Exit) Value { return exit.Value }) }

// Last is the last value of a variable, where the run returns or raises.
func (o *Outcome) Last(name string) Value {
	return o.merged(func(exit Exit) Value {
		if exit.How > Raised {
			return nil
		}
		return exit.variables[name]
	})
}

// enter runs a function in a machine of its own, and returns its exits.
func (m *machine) enter(f *ir.Function, args []Value) []Exit {
	callee := m.fork()
	callee.variables, callee.recurse = variables{}, nil
	m.stack = append(m.stack, f)
	defer func() { m.stack = m.stack[:len(m.stack)-1] }()
	switch {
	case len(args) != len(f.Params):
		callee.stuck("a call with the wrong number of arguments")
	case m.framesInUse() > helperFrames:
		callee.stuck("helpers that are nested too deeply")
	case callsItself(f):
		callee.recursion(f, args)
	default:
		callee.body(f, args)
	}
	return callee.exits
}

func (m *machine) body(f *ir.Function, args []Value) {
	for i, param := range f.Params {
		m.set(param.Name, args[i])
	}
	m.block(f.Body)
	m.giveBack(m.none())
}

func (m *machine) call(f *ir.Function, args []Value) Value {
	switch {
	case m.path == m.False:
		return nil
	case len(f.Body) == 0 && m.Intercept != nil:
		if outcome := m.Intercept(f, args); outcome != nil {
			return m.resume(outcome.Exits)
		}
	case m.recurse != nil && f == m.stack[len(m.stack)-1]:
		return m.recurse(m, args)
	case slices.Contains(m.stack, f):
		return m.stuck("recursion through another function")
	}
	return m.resume(m.enter(f, args))
}

func (m *machine) framesInUse() (frames int) {
	for _, f := range m.stack {
		if frames++; m.Frames != nil {
			frames += m.Frames(f) - 1
		}
	}
	return frames
}

// resume goes on after a call that has these exits.
func (m *machine) resume(exits []Exit) Value {
	for _, exit := range exits {
		if exit.variables = nil; exit.How != Returned {
			m.leave(exit.Guard, exit)
		}
	}
	return (&Outcome{m.World, exits}).Result()
}

// inspect visits every statement and expression of a body, without following calls.
func inspect(body []ir.Stmt, visit func(node any)) {
	var expressions func(...ir.Expr)
	expressions = func(all ...ir.Expr) {
		for _, expression := range all {
			visit(expression)
			switch e := expression.(type) {
			case *ir.Prim:
				expressions(e.Args...)
			case *ir.Call:
				expressions(e.Args...)
			case *ir.Cond:
				expressions(e.Test, e.Then, e.Else)
			case *ir.Block:
				inspect(e.Body, visit)
				expressions(e.Result)
			}
		}
	}
	for _, statement := range body {
		visit(statement)
		switch s := statement.(type) {
		case *ir.Assign:
			expressions(s.Value)
		case *ir.Return:
			expressions(s.Value)
		case *ir.If:
			expressions(s.Test)
			inspect(slices.Concat(s.Then, s.Else), visit)
		case *ir.While:
			expressions(s.Test)
			inspect(s.Body, visit)
		case *ir.For:
			expressions(s.Over)
			inspect(s.Body, visit)
		case *ir.Try:
			inspect(slices.Concat(s.Body, s.Else), visit)
			for _, handler := range s.Handlers {
				inspect(handler.Body, visit)
			}
		}
	}
}

// Decision returns where a predicate's run gives a true answer, and where a false one. None is neither.
func (o *Outcome) Decision() (yes, no *term.Term) {
	yes, no = o.False, o.False
	for _, a := range o.Result() {
		if a.Kind != value.None {
			yes, no = o.Or(yes, o.And(a.Guard, o.truthOf(a))), o.Or(no, o.And(a.Guard, o.Not(o.truthOf(a))))
		}
	}
	return o.And(o.Ends(Returned), yes), o.And(o.Ends(Returned), no)
}
