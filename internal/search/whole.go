package search

import (
	"iter"
	"math"
	"slices"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
)

// A domain is listed whole if it has no more values than maxSweep, and no more choices in all than maxSweepWeight.
const (
	maxSweep       = 70_000
	maxSweepWeight = 3_000_000
)

// Finite reports whether the whole domain is small enough to enumerate.
func (s *Search) Finite() bool { return !s.clipped && s.root.census().listable() }

// Everything returns each input of a Finite domain once, whatever has been proposed before. Some may be
// outside the spec's own bounds, as a pattern's are. complete is true only if no value is missing.
// A dict comes in every order of its keys, and a set in one order only.
func (s *Search) Everything() (inputs []*Input, complete bool) {
	if !s.Finite() {
		return nil, false
	}
	listed, oversized := map[value.Encoded]bool{}, s.progress.oversized
	for c := range s.root.everyChoice() {
		if input := s.input(c, s.fresh); input != nil && !listed[input.Arguments] {
			listed[input.Arguments], input.standing = true, required
			inputs = append(inputs, input)
		}
	}
	return inputs, s.progress.oversized == oversized && !slices.ContainsFunc(s.shapes, (*shape).hasUnlistedOrders)
}

// hasUnlistedOrders is true of a dict whose keys are fields, since they are only ever given in one order.
func (s *shape) hasUnlistedOrders() bool {
	return s.domain != nil && s.domain.Form == domain.TypedDict && len(s.parts) > 1
}

// census counts the choices of a shape. Several may build the same value, and some none.
type census struct{ choices, heaviest float64 }

var endless = census{math.Inf(1), math.Inf(1)}

func (c census) listable() bool {
	return c.choices <= maxSweep && c.heaviest <= maxInputWeight && c.choices*c.heaviest <= maxSweepWeight
}

func (s *shape) census() census {
	if s.counted == nil {
		s.counted = &endless // which is what a shape that leads back to itself will find
		if counted := s.takeCensus(); counted.listable() {
			s.counted = &counted
		}
	}
	return *s.counted
}

func (s *shape) takeCensus() census {
	if s.depth == never {
		return census{}
	}
	total := census{choices: 1, heaviest: 1}
	switch s.kind {
	case integer:
		if !s.span.hasLow || !s.span.hasHigh {
			return endless
		}
		total.choices += s.span.high.Sub(s.span.low).Float()
	case float:
		if s.low != s.high {
			return endless
		}
		total.choices = float64(len(s.onlyFloats()))
	case text:
		if s.texts == nil {
			return endless
		}
		total.choices = float64(len(s.texts))
		for _, text := range s.texts {
			total.heaviest = max(total.heaviest, 1+float64(len(text)))
		}
	case pick:
		total.choices = 0
		for _, part := range s.parts {
			total = census{total.choices + part.census().choices, max(total.heaviest, 1+part.census().heaviest)}
		}
	case fixed:
		for _, part := range s.parts {
			total = census{total.choices * part.census().choices, total.heaviest + part.census().heaviest}
		}
	case seq:
		return s.seqCensus()
	}
	return total
}

func (s *shape) onlyFloats() []float64 {
	if s.low == 0 {
		return []float64{0, math.Copysign(0, -1)}
	}
	return []float64{s.low}
}

func (s *shape) seqCensus() census {
	longest := s.longest()
	if longest == 0 {
		return census{1, 1}
	}
	item := s.parts[0].census()
	if !item.listable() || longest > maxInputWeight {
		return endless
	}
	total, ofLength, keys := 0.0, 1.0, s.keys().census().choices
	for length := 0; length <= longest; length++ {
		if length >= s.minLength {
			total += ofLength
		}
		switch unused := keys - float64(length); {
		case !s.keyed():
			ofLength *= item.choices
		case s.domain.Form == domain.Dict:
			ofLength *= unused * item.choices / keys
		default:
			ofLength = ofLength * unused / float64(length+1)
		}
	}
	return census{total, 1 + float64(longest)*item.heaviest}
}

// keys is the part of a seq's item that must be distinct, if any must.
func (s *shape) keys() *shape {
	if s.domain.Form == domain.Dict {
		return s.parts[0].parts[0]
	}
	return s.parts[0]
}

// longest is the most items that a seq can have: a set has no more than there are values for them.
func (s *shape) longest() int {
	longest := s.domain.MaxLength
	if longest == domain.Unbounded {
		longest = maxExtent + 1
	}
	switch {
	case s.parts[0].depth == never:
		return 0
	case s.keyed() && longest > 0:
		return int(min(float64(longest), s.keys().census().choices))
	default:
		return longest
	}
}

// everyChoice yields all that the census of a listable shape counts. They share parts, which nothing edits in place.
func (s *shape) everyChoice() iter.Seq[choice] {
	return func(yield func(choice) bool) {
		if s.depth == never {
			return
		}
		switch s.kind {
		case pick:
			for i, part := range s.parts {
				for kid := range part.everyChoice() {
					if !yield(choice{integer: value.Small(i), kids: []choice{kid}}) {
						return
					}
				}
			}
		case fixed:
			options := make([][]choice, len(s.parts))
			for i, part := range s.parts {
				options[i] = slices.Collect(part.everyChoice())
			}
			everyCombination(options, nil, yield)
		case seq:
			s.everySeq(yield)
		default:
			for i := range int(s.census().choices) {
				if !yield(s.nthLeaf(i)) {
					return
				}
			}
		}
	}
}

func (s *shape) nthLeaf(n int) choice {
	switch s.kind {
	case integer:
		return choice{integer: s.nthInteger(n)}
	case float:
		return choice{float: s.onlyFloats()[n]}
	default:
		return choice{text: s.texts[n]}
	}
}

func everyCombination(options [][]choice, chosen []choice, yield func(choice) bool) bool {
	if len(chosen) == len(options) {
		return yield(choice{kids: slices.Clone(chosen)})
	}
	for _, option := range options[len(chosen)] {
		if !everyCombination(options, append(chosen, option), yield) {
			return false
		}
	}
	return true
}

func (s *shape) everySeq(yield func(choice) bool) {
	var items []choice
	if s.longest() > 0 {
		items = slices.Collect(s.parts[0].everyChoice())
	}
	isSet := s.keyed() && s.domain.Form != domain.Dict
	var extend func(chosen []choice, from, missing int) bool
	extend = func(chosen []choice, from, missing int) bool {
		if missing == 0 {
			return yield(choice{kids: slices.Clone(chosen)})
		}
		for i := from; i < len(items); i++ {
			next := 0
			if isSet {
				next = i + 1
			}
			if isSet && len(items)-i < missing || s.domain.Form == domain.Dict && !s.follows(&items[i], chosen) {
				continue
			}
			if !extend(append(chosen, items[i]), next, missing-1) {
				return false
			}
		}
		return true
	}
	for length := s.minLength; length <= s.longest(); length++ {
		if !extend(nil, 0, length) {
			return
		}
	}
}
