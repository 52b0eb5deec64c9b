package symbolic

import (
	"slices"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/prove/term"
)

// dwindled writes out a loop that shifts or divides away a variable of its test, if bounds alone show that it soon ends.
func (m *machine) dwindled(s *ir.While) bool {
	if !m.FixedWidth || m.unrolling || m.inLoop || !onlyDivides(s.Body) {
		return false
	}
	var tested []string
	inspect([]ir.Stmt{&ir.If{Test: s.Test}}, func(node any) {
		if read, isVariable := node.(*ir.Var); isVariable {
			tested = append(tested, read.Name)
		}
	})
	trial, fuel := *m, m.fuel
	trial.exits, trial.unrolling = nil, true
	for range maxBitPasses + 1 {
		if trial.leave(trial.Not(trial.test(s.Test)), Exit{How: broke}); trial.path == m.False {
			breaks := trial.take(0, is(broke))
			slices.Reverse(breaks)
			trial.rejoin(breaks)
			left := term.Map(trial.exits, func(exit Exit) *term.Term { return exit.Guard })
			m.path, m.variables, m.exits = m.And(m.path, m.Not(m.Or(left...))), trial.variables, append(m.exits, trial.exits...)
			return true
		}
		before, shrank := trial.variables, false
		trial.block(s.Body)
		trial.rejoin(trial.take(0, is(continued)))
		for _, name := range tested {
			was, now := m.boundsOf(before, name), m.boundsOf(trial.variables, name)
			if was.IsBounded() && now.Inside(was) && !was.Inside(now) {
				if shrank = true; now.Low.Cmp(now.High) == 0 {
					trial.set(name, m.integer(m.Integer(now.Low)))
				}
			}
		}
		if !shrank {
			break
		}
	}
	m.fuel = fuel
	return false
}

// onlyDivides reports whether some code shifts right or divides, and has no loop and no call.
func onlyDivides(body []ir.Stmt) bool {
	divides, isPlain := false, true
	inspect(body, func(node any) {
		switch node := node.(type) {
		case *ir.While, *ir.For, *ir.Call:
			isPlain = false
		case *ir.Prim:
			divides = divides || node.Op == ir.Shr || node.Op == ir.Quo || node.Op == ir.FloorDiv
		}
	})
	return divides && isPlain
}

func (w *World) boundsOf(vs variables, name string) term.Range {
	if v := w.read(vs, name); len(v) == 1 && v[0].Kind == value.Int {
		return v[0].Term.Range()
	}
	return term.Range{}
}
