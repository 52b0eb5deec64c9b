package search

import (
	"iter"
	"math"
	"slices"

	"proofmark/internal/core/value"
)

const (
	smallInputs      = 400     // enumerated before anything is drawn at random
	maxSweep         = 70_000  // values in a domain that is enumerated whole
	enumerationSteps = 200_000 // visits that the small inputs may take to find
)

var boundaryLengths = []int{9, 11, 17, 21, 33, 51, 65, 101, 129, 257, 513, 1001, 1025, 1500, 2049, 4097}

// opening yields the inputs that every search tries: the smallest ones, then each number at each of
// its boundaries and constants, then long ones. Sizes rise, so the governor learns before the worst come.
func (s *Search) opening() iter.Seq[*Input] {
	return func(yield func(*Input) bool) {
		g := s.generator
		offer := func(c choice) bool {
			input := s.novel(c, g.style)
			if input != nil {
				input.standing = planned
			}
			return input == nil || yield(input)
		}
		left := smallInputs
		for c := range s.enumerator(enumerationSteps).ascending(s.root) {
			if g.begin(g.style); left%8 == 0 {
				g.newStyle()
			}
			if !offer(c.clone()) {
				return
			}
			if left--; left == 0 {
				break
			}
		}
		for i, stage := range []iter.Seq[choice]{s.ordinaryInputs, s.boundaryInputs, s.longInputs} {
			s.progress.pastBoundaries = i == 2
			for c := range stage {
				if !offer(c) {
					return
				}
			}
		}
	}
}

func (s *Search) enumerator(visits int) *enumerator {
	return &enumerator{visitsLeft: visits, alphabet: s.dictionary.smallAlphabet(), texts: map[*shape][]string{}}
}

func (s *Search) drawIn(st *style) choice {
	s.generator.begin(st)
	return s.generator.draw(s.root, 0, 0)
}

// ordinaryInputs come before the extreme ones, so that a bug is first met on an input a person might use.
func (s *Search) ordinaryInputs(yield func(choice) bool) {
	for range 200 {
		st := s.generator.newStyle()
		st.numbers, st.strayOdds, st.exactLength = oneOf(s.generator, []numberMode{tiny, small}), rarely, min(st.exactLength, 8)
		if !yield(s.drawIn(st)) {
			return
		}
	}
}

func (s *Search) boundaryInputs(yield func(choice) bool) {
	g := s.generator
	integers := slices.Concat(s.dictionary.integers[:min(len(s.dictionary.integers), 60)], integerBoundaries(), []value.Integer{value.Power(10, 4300)})
	slices.SortFunc(integers, func(a, b value.Integer) int { return a.Abs().Cmp(b.Abs()) })
	floats := slices.Concat(floatBoundaries, s.dictionary.floats[:min(len(s.dictionary.floats), 60)])
	// Every number is set at once, and then one alone among ordinary ones.
	place := func(kind kind, set func(node)) bool {
		for _, together := range []bool{true, false} {
			st := g.newStyle()
			st.numbers, st.strayOdds, st.exactLength = small, rarely, 1+g.IntN(3)
			c := s.drawIn(st)
			targets := slices.DeleteFunc(nodes(nil, s.root, &c), func(n node) bool { return n.kind != kind })
			if len(targets) == 0 {
				continue
			}
			if !together {
				targets = []node{oneOf(g, targets)}
			}
			for _, n := range targets {
				set(n)
			}
			if !yield(c) {
				return false
			}
		}
		return true
	}
	for _, boundary := range integers {
		for _, x := range []value.Integer{boundary.Sub(one), boundary, boundary.Add(one), boundary.Neg(), boundary.Neg().Sub(one)} {
			if s.uses[integer] && !place(integer, func(n node) { n.integer = n.span.clamp(x) }) {
				return
			}
		}
	}
	for _, boundary := range floats {
		for _, x := range []float64{boundary, -boundary, math.Nextafter(boundary, 0)} {
			if s.uses[float] && !place(float, func(n node) { n.float = n.foldFloat(min(max(x, n.low), n.high)) }) {
				return
			}
		}
	}
	for _, r := range trapRunes {
		if s.uses[text] && !place(text, func(n node) { n.text = oneOf(g, []string{"", n.text}) + string(r) + oneOf(g, []string{"", n.text}) }) {
			return
		}
	}
}

func (s *Search) longInputs(yield func(choice) bool) {
	lengths := slices.Clone(boundaryLengths)
	for _, n := range s.dictionary.lengths() {
		if n > 8 && len(lengths) < 60 {
			lengths = append(lengths, n, n+1)
		}
	}
	slices.Sort(lengths)
	for _, length := range slices.Compact(lengths) {
		for _, arrangement := range []arrangement{asDrawn, ascending, uniform} {
			if !s.uses[seq] && !s.uses[text] {
				return
			}
			st := s.generator.newStyle()
			// An input that met the preconditions knows which values they want.
			if accepted := s.corpus.choose(s.generator); accepted != nil && arrangement != asDrawn {
				*st = *accepted.style
			}
			st.numbers, st.strayOdds, st.relateOdds = oneOf(s.generator, []numberMode{small, medium}), rarely, rarely
			st.exactLength, st.arrangement = length, arrangement
			if !yield(s.drawIn(st)) {
				return
			}
		}
	}
}

// sweep yields every input of a small domain that has not been tried yet.
func (s *Search) sweep() iter.Seq[*Input] {
	return func(yield func(*Input) bool) {
		if !s.finite {
			return
		}
		e := s.enumerator(100 * maxSweep)
		for c := range e.ascending(s.root) {
			if input := s.novel(c.clone(), s.generator.style); input != nil {
				if input.standing = required; !yield(input) {
					return
				}
			}
		}
		s.swept = e.finished()
	}
}

// kindsIn notes which kinds of choice a shape can hold.
func kindsIn(s *shape, seen map[*shape]bool, uses *[fixed + 1]bool) {
	if !seen[s] {
		seen[s], uses[s.kind] = true, true
		for _, part := range s.parts {
			kindsIn(part, seen, uses)
		}
	}
}
