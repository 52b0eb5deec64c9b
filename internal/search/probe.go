package search

import (
	"math"
	"math/big"
	"slices"

	"proofmark/internal/core/value"
)

const maxProbeTrace = 128 // comparisons kept from each run

// probe runs an input with one number at x, x+step and x+2*step, and from how each comparison's gap
// moves it solves for the x that closes the gap. That reaches values that are written nowhere.
type probe struct {
	base    *Input
	at      int // the number's node
	start   node
	step    value.Integer
	traces  [3][]Comparison
	pending int
}

// probeAll starts probes on up to limit of an input's numbers.
func (s *Search) probeAll(input *Input, limit int) {
	if input.weight > heavyInput || s.hinted.full() {
		return
	}
	all := nodes(nil, s.root, &input.choice)
	for _, at := range s.generator.Perm(len(all)) {
		if n := all[at]; limit > 0 && (n.kind == integer || n.kind == float && !math.IsNaN(n.float) && !math.IsInf(n.float, 0)) {
			s.startProbe(&probe{base: input, at: at, start: n, step: one})
			limit--
		}
	}
}

func (p *probe) floatStep() float64 {
	return max(math.Abs(p.start.float)/1024, 0x1p-10) * p.step.Float()
}

func (s *Search) startProbe(p *probe) {
	if p.start.kind == integer && s.generator.oneIn(4) {
		p.step = value.Power(2, 4+s.generator.IntN(12)) // a long stride sees the slope through floor division
	}
	if p.start.kind == integer && !p.start.span.holds(p.start.integer.Add(p.step).Add(p.step)) {
		p.step = p.step.Neg()
	}
	var inputs []*Input
	for i := range p.traces {
		moved := choice{integer: p.start.integer.Add(p.step.Mul(value.Small(i)))}
		if p.start.kind == float {
			moved = choice{float: p.start.float + float64(i)*p.floatStep()}
		}
		input := s.input(withNode(&p.base.choice, p.at, moved), p.base.style)
		if input == nil {
			return
		}
		input.Traced, input.probe, input.probePoint = true, p, i
		inputs = append(inputs, input)
	}
	p.pending = len(inputs)
	for _, input := range inputs {
		s.hinted.push(input)
	}
}

func (s *Search) advance(p *probe, point int, comparisons []Comparison) {
	for _, c := range comparisons {
		if (c.Modulo || c.numeric()) && len(p.traces[point]) < maxProbeTrace {
			p.traces[point] = append(p.traces[point], c)
		}
	}
	if p.pending--; p.pending > 0 {
		return
	}
	var moduli []value.Integer
	for _, c := range p.traces[0] {
		if c.Modulo && c.Right.Kind == value.Int && c.Right.Int.BitLen() > 3 && c.Right.Int.BitLen() <= 256 && len(moduli) < 3 {
			moduli = append(moduli, c.Right.Int.Abs())
		}
	}
	limit := maxProposals
	for _, first := range p.traces[0] {
		// A comparison that has come out equal before needs only an occasional second look.
		if s.closest[first.Site] == 0 && !s.generator.oneIn(4) {
			continue
		}
		if points, found := p.follow(first); found {
			for _, solution := range p.solve(points, moduli) {
				if limit--; limit >= 0 {
					s.propose(p.base, p.at, solution)
				}
			}
		}
	}
	p.traces = [3][]Comparison{}
}

// follow finds the same comparison in all three traces.
func (p *probe) follow(first Comparison) (points [3]Comparison, found bool) {
	for i, trace := range p.traces {
		at := slices.IndexFunc(trace, func(c Comparison) bool { return c.Site == first.Site && c.Occurrence == first.Occurrence })
		if at < 0 || !trace[at].numeric() {
			return points, false
		}
		points[i] = trace[at]
	}
	return points, true
}

func (p *probe) solve(points [3]Comparison, moduli []value.Integer) []choice {
	var gaps [3]value.Integer
	exact := p.start.kind == integer
	for i, c := range points {
		exact = exact && c.Left.Kind == value.Int && c.Right.Kind == value.Int
		gaps[i] = c.Left.Int.Sub(c.Right.Int)
	}
	strides := -points[0].gap() / (points[1].gap() - points[0].gap())
	if p.start.kind == float {
		if math.IsNaN(strides) || math.IsInf(strides, 0) {
			return nil
		}
		return floatsAround(p.start.shape, p.start.float+strides*p.floatStep())
	}
	offsets := []value.Integer{truncate(strides * p.step.Float())}
	if exact {
		offsets = polynomialRoots(gaps, p.step)
	}
	var solutions []choice
	for _, offset := range offsets {
		if x := p.start.integer.Add(offset); offset.Sign() != 0 && x.BitLen() <= maxIntegerBits/8 {
			solutions = append(solutions, choice{integer: x}, choice{integer: x.Add(one)}, choice{integer: x.Sub(one)})
		}
	}
	for _, modulus := range moduli {
		if root, solved := modularRoot(gaps, modulus); exact && solved {
			x := p.start.integer.Add(root.Mul(p.step))
			solutions = append(solutions, choice{integer: x}, choice{integer: x.Mod(modulus)})
		}
	}
	return solutions
}

// polynomialRoots fits a line or a parabola through gaps at 0, step and 2*step, and returns where it is zero.
func polynomialRoots(gaps [3]value.Integer, step value.Integer) []value.Integer {
	slope := gaps[1].Sub(gaps[0])
	a := gaps[2].Sub(gaps[1]).Sub(slope)
	if a.Sign() == 0 {
		if slope.Sign() == 0 {
			return nil
		}
		return []value.Integer{gaps[0].Neg().Mul(step).Quo(slope)}
	}
	// Twice the gap after t strides is a*t*t + b*t + 2*gaps[0].
	b := slope.Add(slope).Sub(a)
	discriminant := b.Mul(b).Sub(value.Small(8).Mul(a).Mul(gaps[0])).Mul(step).Mul(step)
	if discriminant.Sign() < 0 {
		return nil
	}
	root, vertex := value.Large(new(big.Int).Sqrt(discriminant.Big())), b.Neg().Mul(step)
	return []value.Integer{vertex.Add(root).Quo(a.Add(a)), vertex.Sub(root).Quo(a.Add(a))}
}

// modularRoot returns the strides after which a gap that is linear modulo m is zero.
func modularRoot(gaps [3]value.Integer, m value.Integer) (value.Integer, bool) {
	slope := gaps[1].Sub(gaps[0]).Mod(m)
	if slope.Sign() == 0 || gaps[2].Sub(gaps[1]).Mod(m).Cmp(slope) != 0 {
		return value.Integer{}, false
	}
	inverse := new(big.Int)
	divisor := value.Large(new(big.Int).GCD(inverse, nil, slope.Big(), m.Big()))
	return gaps[0].Neg().Quo(divisor).Mul(value.Large(inverse)).Mod(m.Quo(divisor)), gaps[0].Mod(divisor).Sign() == 0
}
