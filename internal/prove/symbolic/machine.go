package symbolic

import (
	"maps"
	"slices"

	"proofmark/internal/core/ir"
	"proofmark/internal/prove/term"
)

// How says how a path leaves the code that it is in.
type How uint8

// The ways of leaving. A run's Outcome has only the first four.
const (
	Returned How = iota
	Raised
	Stuck     // the IR, or this package, does not say what happens; or a loop never ends
	Discarded // by an Intercept
	broke
	continued
)

// Exit is one way out, with the condition under which it is taken.
type Exit struct {
	How       How
	Guard     *term.Term
	Value     Value
	Exception ir.Exception
	Why       *ir.Unsupported // of Stuck
	variables variables
}

// variables are never changed in place, so that an Exit can keep them.
type variables map[string]Value

// Options shape one run.
type Options struct {
	// Frames says how much of the stack one call of a function takes. If it is nil, the stack has no limit.
	Frames func(f *ir.Function) int
	// Intercept returns how a call to a function with no body ends.
	Intercept func(f *ir.Function, args []Value) *Outcome
}

// run is what the machines of one run share.
type run struct {
	Options
	hints  *Hints
	stack  []*ir.Function
	fuel   int
	latest ir.Position // of the last operation
}

// Hints are things that the search for invariants may use. No proof depends on their being right.
type Hints struct {
	// Reached holds, for a loop's Def and parameters, the condition under which the loop runs.
	Reached map[string]*term.Term
	// Loops says where each Def came from.
	Loops map[*term.Def]ir.Position
	// Unknown is the first operation that was met of which little or nothing is known.
	Unknown *ir.Unsupported
}

// machine runs the statements of one function, or of one pass of a loop.
type machine struct {
	*World
	*run
	path      *term.Term   // under which execution has come this far since the machine began
	context   *term.Term   // under which the machine began
	known     []*term.Term // terms that are at most zero wherever the machine matters
	inLoop    bool
	unrolling bool // inside a loop that is being written out
	variables variables
	exits     []Exit
	at        ir.Position
	recurse   func(m *machine, args []Value) Value // stands in for a call of the function itself
}

const maxStatements = 20_000

func (m *machine) fork() *machine {
	child := *m
	child.path, child.context, child.exits = m.True, m.And(m.context, m.path), nil
	return &child
}

// leave ends the paths on which condition holds.
func (m *machine) leave(condition *term.Term, exit Exit) {
	if exit.Guard = m.And(m.path, condition); exit.Guard != m.False {
		if exit.variables == nil {
			exit.variables = m.variables
		}
		m.exits = append(m.exits, exit)
	}
	m.path = m.And(m.path, m.Not(condition))
}

func (m *machine) raiseIf(condition *term.Term, exception ir.Exception) {
	m.leave(condition, Exit{How: Raised, Exception: exception})
}

func (m *machine) stuckIf(condition *term.Term, construct string) {
	m.leave(condition, Exit{How: Stuck, Why: &ir.Unsupported{Construct: construct, At: m.at}})
}

func (m *machine) noteUnknown(what string) {
	if m.hints.Unknown == nil {
		m.hints.Unknown = &ir.Unsupported{Construct: what + ", which is not modelled", At: m.at}
	}
}

func (m *machine) stuck(construct string) Value {
	m.stuckIf(m.True, construct)
	return nil
}

func (m *machine) set(name string, v Value) {
	m.variables = maps.Clone(m.variables)
	m.variables[name] = v
}

func (w *World) read(vs variables, name string) Value {
	if v, found := vs[name]; found {
		return v
	}
	return w.only(Alternative{Kind: unbound})
}

func (w *World) mergeVariables(condition *term.Term, then, otherwise variables) variables {
	merged := variables{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(then)), maps.Keys(otherwise))))) {
		merged[name] = w.Merge(condition, w.read(then, name), w.read(otherwise, name))
	}
	return merged
}

// branch runs both ways and joins them.
func (m *machine) branch(condition *term.Term, then, otherwise func() Value) Value {
	switch m.And(m.path, condition) {
	case m.False:
		return otherwise()
	case m.path:
		return then()
	}
	path, before := m.path, m.variables
	m.path = m.And(path, condition)
	thenValue := then()
	thenPath, thenVariables := m.path, m.variables
	m.path, m.variables = m.And(path, m.Not(condition)), before
	otherValue := otherwise()
	switch {
	case thenPath == m.False:
		return otherValue
	case m.path == m.False:
		m.path, m.variables = thenPath, thenVariables
		return thenValue
	case thenPath == m.And(path, condition) && m.path == m.And(path, m.Not(condition)):
		m.path = path
	default:
		m.path = m.Or(thenPath, m.path)
	}
	m.variables = m.mergeVariables(condition, thenVariables, m.variables)
	return m.Merge(condition, thenValue, otherValue)
}

// each applies f to whichever alternative a value is.
func (m *machine) each(v Value, f func(Alternative) Value) Value {
	switch len(v) {
	case 0:
		return m.stuck("a value that is not modelled")
	case 1:
		return f(v[0])
	default:
		return m.branch(v[0].Guard, func() Value { return f(v[0]) }, func() Value { return m.each(v[1:], f) })
	}
}

// rejoin makes execution go on from some of the exits as well.
func (m *machine) rejoin(exits []Exit) {
	for _, exit := range exits {
		if m.path == m.False {
			m.variables = exit.variables
		} else {
			m.variables = m.mergeVariables(exit.Guard, exit.variables, m.variables)
		}
		m.path = m.Or(m.path, exit.Guard)
	}
}

// take removes and returns the exits from position from on that are wanted.
func (m *machine) take(from int, wanted func(Exit) bool) (taken []Exit) {
	kept := slices.Clone(m.exits[:from])
	for _, exit := range m.exits[from:] {
		if wanted(exit) {
			taken = append(taken, exit)
		} else {
			kept = append(kept, exit)
		}
	}
	m.exits = kept
	return taken
}

func is(how How) func(Exit) bool { return func(exit Exit) bool { return exit.How == how } }

func (m *machine) block(body []ir.Stmt) Value {
	for _, statement := range body {
		if m.path != m.False {
			m.statement(statement)
		}
	}
	return nil
}

func (m *machine) statement(statement ir.Stmt) {
	if m.fuel++; m.fuel > maxStatements {
		panic(term.ErrTooLarge)
	}
	switch s := statement.(type) {
	case *ir.Assign:
		m.set(s.Name, m.evaluate(s.Value))
	case *ir.If:
		m.branch(m.test(s.Test), func() Value { return m.block(s.Then) }, func() Value { return m.block(s.Else) })
	case *ir.While:
		m.whileLoop(s)
	case *ir.For:
		m.forLoop(s)
	case *ir.Break:
		m.leave(m.True, Exit{How: broke})
	case *ir.Continue:
		m.leave(m.True, Exit{How: continued})
	case *ir.Return:
		m.giveBack(m.evaluate(s.Value))
	case *ir.Raise:
		m.raiseIf(m.True, s.Exception)
	case *ir.Halt:
		m.leave(m.True, Exit{How: Stuck, Why: &s.Why})
	case *ir.Try:
		m.try(s)
	default:
		m.stuck("an unknown statement")
	}
}

func (m *machine) giveBack(v Value) {
	if isNowhere(v) {
		m.stuck("a value that is not modelled")
	}
	m.leave(m.True, Exit{How: Returned, Value: v})
}

func (m *machine) try(s *ir.Try) {
	from := len(m.exits)
	m.block(s.Body)
	caught := term.Map(s.Handlers, func(handler ir.Handler) []Exit {
		return m.take(from, func(exit Exit) bool {
			return exit.How == Raised && slices.ContainsFunc(handler.Classes, func(class string) bool { return slices.Contains(exit.Exception, class) })
		})
	})
	m.block(s.Else)
	for i, handler := range s.Handlers {
		ended := Exit{Guard: m.path, variables: m.variables}
		m.path = m.False
		m.rejoin(caught[i])
		if m.block(handler.Body); ended.Guard != m.False {
			m.rejoin([]Exit{ended})
		}
	}
}

func (m *machine) test(e ir.Expr) *term.Term { return m.truth(m.evaluate(e)) }

func (m *machine) truth(v Value) *term.Term {
	if result := m.each(v, func(a Alternative) Value { return m.boolean(m.truthOf(a)) }); len(result) > 0 {
		return result[0].Term
	}
	return m.False
}

func (m *machine) evaluate(expression ir.Expr) Value {
	if m.path == m.False {
		return nil
	}
	switch e := expression.(type) {
	case *ir.Const:
		if v := m.Constant(e.Value); !isNowhere(v) {
			return v
		}
		return m.stuck("a constant of a type that is not modelled")
	case *ir.Var:
		v := m.read(m.variables, e.Name)
		if at := slices.IndexFunc(v, func(a Alternative) bool { return a.Kind == unbound }); at >= 0 {
			m.at = e.At
			m.stuckIf(v[at].Guard, "a variable that may have no value")
			return m.narrowed(slices.Delete(slices.Clone(v), at, at+1))
		}
		return v
	case *ir.Prim:
		args := term.Map(e.Args, m.evaluate)
		m.at, m.latest = e.At, e.At
		return m.primitive(e, args)
	case *ir.Call:
		args := term.Map(e.Args, m.evaluate)
		m.at = e.At
		return m.call(e.Function, args)
	case *ir.Cond:
		return m.branch(m.test(e.Test), func() Value { return m.evaluate(e.Then) }, func() Value { return m.evaluate(e.Else) })
	case *ir.Block:
		m.block(e.Body)
		return m.evaluate(e.Result)
	default:
		return m.stuck("an unknown expression")
	}
}

// narrowed drops the guard of a value that has only one alternative left.
func (w *World) narrowed(v Value) Value {
	if len(v) == 1 {
		return w.only(v[0])
	}
	return v
}
