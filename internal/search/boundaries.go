package search

import (
	"math"
	"slices"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
)

const maxOpeningConstants = 60 // of each type

// place sets every matching node of an ordinary input at once, and then one alone.
func (s *Search) place(matches func(*shape) bool, set func(node), yield func(choice) bool) bool {
	g := s.generator
	for _, together := range []bool{true, false} {
		st := s.plainStyle()
		st.numbers, st.exactLength = small, 1+g.IntN(3)
		c := s.drawIn(st)
		g.scratch = nodes(g.scratch[:0], s.root, &c)
		targets := slices.DeleteFunc(g.scratch, func(n node) bool { return !matches(n.shape) })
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
		if s.hurried() {
			break
		}
	}
	return true
}

func (s *Search) integerInputs(yield func(choice) bool) {
	if !s.uses(isKind(integer)) {
		return
	}
	constants := s.dictionary.integers[:min(len(s.dictionary.integers), maxOpeningConstants)]
	integers := slices.Concat(constants, integerBoundaries(), []value.Integer{value.Power(10, 4300)})
	slices.SortFunc(integers, func(a, b value.Integer) int { return a.Abs().Cmp(b.Abs()) })
	for _, boundary := range integers {
		around := []value.Integer{boundary.Sub(one), boundary, boundary.Add(one), boundary.Neg(), boundary.Neg().Sub(one)}
		if s.hurried() && !slices.ContainsFunc(constants, func(n value.Integer) bool { return n.Cmp(boundary) == 0 }) {
			around = []value.Integer{boundary, boundary.Neg().Sub(one)}
		}
		for _, x := range around {
			if !s.place(isKind(integer), func(n node) { n.integer = n.span.clamp(x) }, yield) {
				return
			}
		}
	}
}

func (s *Search) floatInputs(yield func(choice) bool) {
	if !s.uses(isKind(float)) {
		return
	}
	for _, boundary := range slices.Concat(floatBoundaries, s.dictionary.floats[:min(len(s.dictionary.floats), maxOpeningConstants)]) {
		for i, x := range []float64{boundary, -boundary, math.Nextafter(boundary, 0)} {
			if (i == 0 || !s.hurried()) && !s.place(isKind(float), func(n node) { n.float = n.foldFloat(min(max(x, n.low), n.high)) }, yield) {
				return
			}
		}
	}
}

// trapInputs hold each constant string whole, and each character that is known to cause trouble.
func (s *Search) trapInputs(yield func(choice) bool) {
	if !s.uses(isKind(text)) {
		return
	}
	for _, word := range s.dictionary.words[:min(len(s.dictionary.words), maxOpeningConstants)] {
		if !s.place(isKind(text), func(n node) { n.text = word }, yield) {
			return
		}
	}
	g := s.generator
	for i, r := range trapRunes {
		set := func(n node) { n.text = oneOf(g, []string{"", n.text}) + string(r) + oneOf(g, []string{"", n.text}) }
		if (i%4 == 0 || !s.hurried()) && !s.place(isKind(text), set, yield) {
			return
		}
	}
}

func isMoment(s *shape) bool {
	return s.domain != nil && (s.domain.Form == domain.Date || s.domain.Form == domain.DateTime)
}

// calendarInputs are the ends of months and years, in years that are leap years by each rule and in ones that are not.
func (s *Search) calendarInputs(yield func(choice) bool) {
	if !s.uses(isMoment) {
		return
	}
	const last = 31 // which assembling lowers to the month's own
	days := [][2]int{{2, last}, {12, last}, {1, 1}, {3, 1}, {2, 28}, {1, last}}
	for i, year := range []int{2024, 2023, 2000, 1900, 2100, 2020, 1, 9999} {
		if i == 1 {
			for month := 3; month < 12; month++ {
				days = append(days, [2]int{month, last})
			}
		}
		for j, day := range days {
			if (j < 2 || !s.hurried()) && !s.place(isMoment, func(n node) { setDay(n, year, day) }, yield) {
				return
			}
		}
	}
}

func setDay(n node, year int, day [2]int) {
	years := n.parts[0].span
	// A year that is out of range moves by fours, so that a leap year stays one.
	moved := years.clamp(value.Small(year)).Int()
	if moved > year {
		moved += (4 - (moved-year)%4) % 4
	} else {
		moved -= (4 - (year-moved)%4) % 4
	}
	n.kids[0].integer, n.kids[1].integer, n.kids[2].integer = years.clamp(value.Small(moved)), value.Small(day[0]), value.Small(day[1])
	for i := 3; i < len(n.kids); i++ {
		if n.kids[i].integer = n.parts[i].span.high; day[1] == 1 {
			n.kids[i].integer = n.parts[i].span.low
		}
	}
}
