package symbolic

import (
	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/prove/term"
)

const (
	// maxBitPasses is the longest loop that is written out where integers have fixed widths: one pass for each bit.
	maxBitPasses = 64
	// maxShiftBits is the size of the largest count of places that is taken apart into its bits.
	maxShiftBits = 7
)

// isNeverPositive reports whether x - y is at most zero, by the bounds of its parts.
func (w *World) isNeverPositive(x, y *term.Term) bool {
	if !w.FixedWidth {
		return false
	}
	r := w.Sub(x, y).Range()
	return r.HasHigh && r.High.Sign() <= 0
}

func (m *machine) wrap(x *term.Term, name string) Value {
	width, isWidth := ir.WidthNamed(name)
	switch {
	case !isWidth:
		return m.stuck("an unknown type of integer")
	case m.atMost(m.Integer(width.Min()), x) == m.True && m.atMost(x, m.Integer(width.Max())) == m.True:
		return m.integer(x)
	default:
		return m.integer(m.Wrap(x, width))
	}
}

func (m *machine) machineOperation(op ir.Op, a, b *term.Term) Value {
	if op == ir.Below {
		return m.boolean(m.And(m.atMost(m.Zero, a), m.atMost(m.Plus(a, 1), b)))
	}
	m.stuckIf(m.Eq(b, m.Zero), "a division by zero")
	// With a dividend that is not negative, SMT-LIB's division rounds towards zero.
	divide := m.Div
	if op == ir.Rem {
		divide = m.Mod
	}
	return m.integer(m.If(m.atMost(m.Zero, a), divide(a, b), m.Neg(divide(m.Neg(a), b))))
}

// onBits returns an operation in the terms that vectors of bits can decide, or nil if it has no such form.
func (m *machine) onBits(op ir.Op, a, b *term.Term) *term.Term {
	if !m.FixedWidth {
		return nil
	}
	switch op {
	case ir.And:
		return m.Bitwise(term.OpBitAnd, a, b)
	case ir.Or:
		return m.Bitwise(term.OpBitOr, a, b)
	case ir.Xor:
		return m.Bitwise(term.OpBitXor, a, b)
	case ir.Mod:
		if bits, isPowerOfTwo := b.Exponent(); isPowerOfTwo && bits >= 8 {
			return m.Wrap(a, term.Width{Bits: bits})
		}
	case ir.Shl, ir.Shr:
		if r := b.Range(); r.IsNatural() && r.HasHigh && r.High.BitLen() <= maxShiftBits {
			return m.shifted(op, a, b)
		}
	default:
	}
	return nil
}

// shifted moves a by each bit of a small count in turn.
func (w *World) shifted(op ir.Op, a, count *term.Term) *term.Term {
	move := w.Div
	if op == ir.Shl {
		move = w.Mul
	}
	if places, isConstant := count.Small(); isConstant {
		return move(a, w.PowerOfTwo(places))
	}
	for bit := range count.Range().High.BitLen() {
		isClear := w.Eq(w.Mod(w.Div(count, w.PowerOfTwo(bit)), w.Int(2)), w.Zero)
		a = w.If(isClear, a, move(a, w.PowerOfTwo(1<<bit)))
	}
	return a
}

func (m *machine) passesToUnroll(body []ir.Stmt) int {
	if !m.FixedWidth || m.unrolling {
		return maxUnrolledPasses
	}
	passes := maxBitPasses
	inspect(body, func(node any) {
		switch node.(type) {
		case *ir.While, *ir.For:
			passes = maxUnrolledPasses
		}
	})
	return passes
}

// unrolled writes out a loop whose test is a constant at every pass, if it soon ends.
func (m *machine) unrolled(s *ir.While) bool {
	if _, isEndless := s.Test.(*ir.Const); isEndless || !m.FixedWidth {
		return false
	}
	trial, fuel := *m, m.fuel
	trial.exits, trial.unrolling = nil, true
	for range m.passesToUnroll(s.Body) + 1 {
		test := trial.test(s.Test)
		if test == m.False || trial.path == m.False {
			trial.rejoin(trial.take(0, is(broke)))
			m.path, m.variables, m.exits = trial.path, trial.variables, append(m.exits, trial.exits...)
			return true
		}
		if test != m.True {
			break
		}
		trial.block(s.Body)
		trial.rejoin(trial.take(0, is(continued)))
	}
	m.fuel = fuel
	return false
}

// count is a variable that would rise or fall steadily if it did not wrap.
type count struct {
	name    string
	initial *term.Term
	stride  value.Integer
}

func (w *World) countAt(c count, pass *term.Term) *term.Term {
	return w.Add(c.initial, w.Scale(c.stride, pass))
}

// wrappingCounters guesses at the counts that decide when a loop stops. Such a one is hardly ever meant to wrap.
func (m *machine) wrappingCounters(state []*carried, pass *machine) (found []count) {
	for _, c := range state {
		initial, next := m.integerSteps(c, pass)
		if !m.FixedWidth || next == nil {
			continue
		}
		plain := m.Rewriter(func(t *term.Term, rewrite func(*term.Term) *term.Term) *term.Term {
			if t.Op == term.OpWrap {
				return rewrite(t.Args[0])
			}
			return nil
		})(next)
		stride, decides := m.Sub(plain, c.start[0].Term), false
		for _, exit := range pass.exits {
			decides = decides || term.MentionsAny(c.start[0].Term)(exit.Guard)
		}
		if plain != next && stride.Op == term.OpConst && decides {
			found = append(found, count{c.name, initial, stride.N})
		}
	}
	return found
}

// holdToCount gets stuck where a pass ends with a count that is not as guessed, so that a wrong guess proves nothing.
func (m *machine) holdToCount(counts []count, pass *term.Term) {
	for _, c := range counts {
		guessed := m.integer(m.countAt(c, pass))
		m.stuckIf(m.Not(m.Identical(guessed, m.read(m.variables, c.name))), "a loop whose counter may overflow")
		m.set(c.name, guessed)
	}
}
