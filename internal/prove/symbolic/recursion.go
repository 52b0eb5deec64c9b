package symbolic

import (
	"fmt"
	"maps"
	"slices"

	"proofmark/internal/core/ir"
	"proofmark/internal/prove/term"
)

func callsItself(f *ir.Function) (found bool) {
	inspect(f.Body, func(node any) {
		if call, isCall := node.(*ir.Call); isCall && call.Function == f {
			found = true
		}
	})
	return found
}

// recursion runs a function that calls itself at most once on any path as two loops: one goes down
// through the arguments of each call, and the other brings the result back up.
func (m *machine) recursion(f *ir.Function, args []Value) {
	const result, called = "%result", "%called"
	inLoopOrTry := false
	inspect(f.Body, func(node any) {
		switch s := node.(type) {
		case *ir.Try:
			inLoopOrTry = true
		case *ir.For, *ir.While:
			inspect([]ir.Stmt{s.(ir.Stmt)}, func(inner any) {
				call, isCall := inner.(*ir.Call)
				inLoopOrTry = inLoopOrTry || isCall && call.Function == f
			})
		}
	})
	if m.at = f.At; inLoopOrTry {
		m.stuck("recursion together with a loop or a try")
		return
	}
	if m.recurrence(f, args) {
		return
	}
	names := make([]string, len(args))
	for i := range args {
		names[i] = fmt.Sprint("%argument", i)
		m.set(names[i], args[i])
	}
	// level runs the body once. Where that returns, it sets the result and goes on.
	level := func(pass *machine, from variables, recurse func(*machine, []Value) Value) {
		frame := pass.fork()
		frame.variables, frame.recurse = variables{called: pass.boolean(pass.False)}, recurse
		frame.body(f, term.Map(names, func(name string) Value { return from[name] }))
		for _, exit := range frame.take(0, is(continued)) {
			next := maps.Clone(pass.variables)
			for i, name := range names {
				next[name] = exit.Value[0].Fields[i]
			}
			pass.leave(exit.Guard, Exit{How: continued, variables: next})
		}
		pass.set(result, pass.resume(frame.exits))
	}
	from := len(m.exits)
	depth, argumentsAt := m.loop(nil, names, f.At, func(pass *machine, _ *term.Term) {
		level(pass, pass.variables, func(frame *machine, next []Value) Value {
			frame.leave(frame.True, Exit{How: continued, Value: frame.Record("", nil, next)})
			return nil
		})
		pass.leave(pass.True, Exit{How: broke})
	})
	// The stack overflows on the way down, however the deepest call would have ended.
	if tooDeep := m.tooDeep(f, depth); tooDeep != m.False {
		for _, exit := range m.take(from, func(Exit) bool { return true }) {
			overflow := Exit{How: Stuck, Guard: m.And(exit.Guard, tooDeep), Why: &ir.Unsupported{Construct: overflowing, At: f.At}, variables: exit.variables}
			exit.Guard = m.And(exit.Guard, m.Not(tooDeep))
			m.exits = append(m.exits, exit, overflow)
		}
		m.at = f.At
		m.stuckIf(tooDeep, overflowing)
	}
	if m.path == m.False {
		return
	}
	m.loop(&Sequence{Length: depth}, []string{result}, f.At, func(pass *machine, k *term.Term) {
		below := pass.variables[result]
		level(pass, argumentsAt(pass.Sub(pass.Plus(depth, -1), k)), func(frame *machine, _ []Value) Value {
			frame.stuckIf(frame.truth(frame.variables[called]), "a function that calls itself more than once")
			frame.set(called, frame.boolean(frame.True))
			return below
		})
	})
	m.giveBack(m.evaluate(&ir.Var{Name: result, At: f.At}))
}

const overflowing = "a recursion that may overflow the stack"

// tooDeep says that f, calling itself this many times, needs more of the stack than there is.
func (m *machine) tooDeep(f *ir.Function, depth *term.Term) *term.Term {
	switch {
	case m.Frames == nil:
		return m.False
	case slices.ContainsFunc(m.stack[:len(m.stack)-1], callsItself): // they share it, so only the outermost may be deep
		return m.Lt(m.Zero, depth)
	default:
		return m.Lt(m.Int(recursionFrames/m.Frames(f)), depth)
	}
}
