package symbolic

import (
	"strconv"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/prove/term"
)

// maxReach is how far back a recurrence may look, and how late it may begin.
const maxReach = 8

// recurrence runs a function of one int that calls itself on the few numbers just below, as Fibonacci's
// does, from the bottom up. It reports whether the function is of that kind.
func (m *machine) recurrence(f *ir.Function, args []Value) bool {
	if len(args) != 1 || len(args[0]) != 1 || args[0][0].Kind != value.Int {
		return false
	}
	reach := 0
	anyN := m.Symbol("n")
	for _, arg := range m.callsAt(f, anyN) {
		reach = max(reach, m.distance(anyN, arg))
	}
	if reach < 2 {
		return false
	}
	// Any reach and any first would be sound, since a call that does not fit them is stuck.
	first := 0
	for first < maxReach && len(m.callsAt(f, m.Int(first))) == 0 {
		first++
	}
	below := func(distance int) string { return "%below" + strconv.Itoa(distance) }
	// valueAt gives f(n), where the variables hold the known values just below n.
	valueAt := func(in *machine, n *term.Term, known int) Value {
		frame := in.fork()
		frame.variables, frame.recurse = variables{}, func(caller *machine, next []Value) Value {
			if distance := m.distance(n, next[0]); 0 < distance && distance <= known {
				return in.variables[below(distance)]
			}
			return caller.stuck("a recursion that does not follow one pattern")
		}
		frame.body(f, []Value{m.integer(n)})
		return in.resume(frame.exits)
	}
	n := args[0][0].Term
	m.giveBack(m.branch(m.Lt(n, m.Int(first)), func() Value { return valueAt(m, n, 0) }, func() Value {
		passes, from := m.Plus(n, 1-first), len(m.exits)
		m.stuckIf(m.tooDeep(f, passes), overflowing)
		var names []string
		for distance := 1; distance <= reach; distance++ {
			names = append(names, below(distance))
			m.set(below(distance), valueAt(m, m.Int(first-distance), 0))
		}
		if m.path != m.False {
			m.loop(&Sequence{Length: passes}, names, f.At, func(pass *machine, k *term.Term) {
				next := valueAt(pass, m.Plus(k, first), reach)
				for distance := reach; distance > 1; distance-- {
					pass.set(below(distance), pass.variables[below(distance-1)])
				}
				pass.set(below(1), next)
			})
		}
		// The real recursion may never come to the number that raised here, or come to another first.
		for i := range m.exits[from:] {
			if exit := &m.exits[from+i]; exit.How != Stuck {
				exit.How, exit.Why = Stuck, &ir.Unsupported{Construct: "an exception inside a recursion that branches", At: f.At}
			}
		}
		return m.variables[below(1)]
	}))
	return true
}

// callsAt returns the argument of each call that a function of one int may make of itself.
func (m *machine) callsAt(f *ir.Function, n *term.Term) (args []Value) {
	trial := m.fork()
	trial.variables, trial.recurse = variables{}, func(_ *machine, next []Value) Value {
		args = append(args, next[0])
		return m.integer(m.Symbol("result"))
	}
	trial.body(f, []Value{m.integer(n)})
	return args
}

// distance returns n - arg if that is a constant from 1 to maxReach, and otherwise 0.
func (w *World) distance(n *term.Term, arg Value) int {
	if len(arg) != 1 || arg[0].Kind != value.Int {
		return 0
	}
	if distance, known := w.Sub(n, arg[0].Term).Small(); known && 0 < distance && distance <= maxReach {
		return distance
	}
	return 0
}
