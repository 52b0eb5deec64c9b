package search

import (
	"iter"
	"math"
	"slices"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
)

const (
	sweptIntegers  = 10_000 // upwards from the origin; a tenth as many go downwards
	latticeInputs  = 1000
	maxLatticeStep = 1_000_000
)

// sweep yields the systematic inputs that take turns with random ones once the opening is over.
func (s *Search) sweep() iter.Seq[*Input] {
	return func(yield func(*Input) bool) {
		if s.finite {
			s.sweepWhole(yield)
			return
		}
		// The small inputs come again in case the opening cut them short.
		for _, stage := range []iter.Seq[choice]{s.leftoverSmallInputs, s.consecutiveIntegers, s.lattice} {
			for c := range stage {
				if input := s.novel(c, s.fresh); input != nil && !yield(input) {
					return
				}
			}
		}
	}
}

func (s *Search) sweepWhole(yield func(*Input) bool) {
	complete := true
	for c := range s.root.everyChoice() {
		oversized := s.progress.oversized
		input := s.novel(c, s.generator.style)
		if complete = complete && s.progress.oversized == oversized; input != nil {
			if input.standing = required; !yield(input) {
				return
			}
		}
	}
	s.swept = complete
}

func (s *Search) leftoverSmallInputs(yield func(choice) bool) {
	if s.progress.smallInputsCut {
		s.smallInputs(yield)
	}
}

// sweptCall is the shape of the arguments that are swept: the first way to call, where there are only such ways.
func (s *Search) sweptCall() *shape {
	isOther := func(part *shape) bool { return part.domain == nil || part.domain.Form != domain.Arguments }
	if s.root.kind == pick && !slices.ContainsFunc(s.root.parts, isOther) && s.root.parts[0].depth != never {
		return s.root.parts[0]
	}
	return s.root
}

// drawSwept draws a whole input of that shape, and also returns its arguments for the caller to change.
func (s *Search) drawSwept() (c choice, arguments []choice) {
	s.generator.begin(s.fresh)
	if c = s.generator.draw(s.sweptCall(), 0, 0); s.sweptCall() != s.root {
		return choice{kids: []choice{c}}, c.kids
	}
	return c, c.kids
}

// openIntegers returns the positions of the parameters that have many values, if all of them are integers.
func (s *Search) openIntegers() (positions []int) {
	const few = 100
	for i, part := range s.sweptCall().parts {
		switch {
		case s.sweptCall().kind != fixed || part.census().choices <= few:
		case part.kind == integer:
			positions = append(positions, i)
		case !s.sweptCall().isOptional(i):
			return nil
		}
	}
	return positions
}

// consecutiveIntegers leaves no gaps, for faults that are scattered among the integers as pseudoprimes are.
func (s *Search) consecutiveIntegers(yield func(choice) bool) {
	positions := s.openIntegers()
	if len(positions) != 1 {
		return
	}
	at := positions[0]
	offer := func(offset int) bool {
		c, arguments := s.drawSwept()
		arguments[at].integer = s.sweptCall().parts[at].origin.Add(value.Small(offset))
		return yield(c)
	}
	for n := range sweptIntegers {
		if !offer(n) || n%10 == 0 && !offer(-n/10) {
			return
		}
	}
}

// lattice yields all small combinations of a few integers, scaled up past their bounds and constants.
// A relation such as a*a + b*b == c*c survives scaling, and is all but impossible to hit at the larger size.
func (s *Search) lattice(yield func(choice) bool) {
	positions := s.openIntegers()
	if len(positions) < 2 || len(positions) > 4 {
		return
	}
	step := one
	for _, n := range s.dictionary.integers {
		if n.Cmp(step) > 0 && n.Cmp(value.Small(maxLatticeStep)) <= 0 {
			step = n
		}
	}
	for _, at := range positions {
		if origin := s.sweptCall().parts[at].origin; origin.Abs().Cmp(one) > 0 {
			step = origin
		}
	}
	side := int(math.Pow(latticeInputs+1, 1/float64(len(positions))))
	for point := range int(math.Pow(float64(side), float64(len(positions)))) {
		c, arguments := s.drawSwept()
		for _, at := range positions {
			arguments[at].integer, point = step.Mul(value.Small(1+point%side)), point/side
		}
		if !yield(c) {
			return
		}
	}
}
