package search

import (
	"iter"
	"slices"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
)

// Inputs are enumerated by size. The simplest choice has size 0, and each step away from it (the next
// integer, a later option, one more item) adds 1.

// maxExtent is the size past which a shape counts as endless.
const maxExtent = 200_000

var smallFloats = []float64{0, 1, -1, 0.5, 2, -0.5, 1.5, 0.1}

func capped(size int) int {
	if size > maxExtent {
		return never
	}
	return size
}

func (s *shape) greatestSize() int {
	switch s.kind {
	case integer:
		if width := s.span.high.Sub(s.span.low); s.span.hasLow && s.span.hasHigh && width.BitLen() < 30 {
			return capped(max(width.Int(), 0))
		}
		return never
	case float:
		if s.low == s.high && s.low != 0 {
			return 0
		}
		return never
	case text:
		if s.texts != nil {
			return len(s.texts) - 1
		}
		return never
	case seq:
		if s.maxLength == 0 {
			return 0
		}
		return capped(s.longest() * (s.parts[0].extent + 1))
	default:
	}
	size := 0
	for i, part := range s.parts {
		if s.kind == pick {
			size = max(size, i+part.extent)
		} else {
			size += part.extent
		}
	}
	return capped(size)
}

// enumerator walks a shape in order of size, within a limit on its own work.
type enumerator struct {
	visitsLeft int
	alphabet   []rune
}

// ascending yields choices, smallest first. They share storage, so the caller clones those it keeps.
func (e *enumerator) ascending(s *shape) iter.Seq[choice] {
	return func(yield func(choice) bool) {
		for size := 0; size <= s.extent; size++ {
			if !e.exactly(s, size, yield) {
				return
			}
		}
	}
}

func (e *enumerator) exactly(s *shape, size int, yield func(choice) bool) bool {
	if e.visitsLeft--; e.visitsLeft <= 0 {
		return false
	}
	if size > s.extent || s.depth == never {
		return true
	}
	switch s.kind {
	case integer:
		return yield(choice{integer: s.nthInteger(size)})
	case float:
		return size >= len(smallFloats) || yield(choice{float: s.foldFloat(smallFloats[size])})
	case text:
		return e.text(s, size, yield)
	case pick:
		for i := 0; i < len(s.parts) && i <= size; i++ {
			// Descending for free into an option that can lead back here would never end.
			if i == size && s.parts[i].depth >= s.depth && s.parts[i].extent == never && i == 0 {
				continue
			}
			if !e.exactly(s.parts[i], size-i, func(kid choice) bool { return yield(choice{integer: value.Small(i), kids: []choice{kid}}) }) {
				return false
			}
		}
		return true
	case seq:
		for length := s.minLength; length <= s.maxLength && length-s.minLength <= size && (length == 0 || length <= s.longest()); length++ {
			if !e.spread(s, make([]choice, length), 0, size-(length-s.minLength), yield) {
				return false
			}
		}
		return true
	default:
		return e.spread(s, make([]choice, len(s.parts)), 0, size, yield)
	}
}

// spread shares size out among kids from position at onwards.
func (e *enumerator) spread(s *shape, kids []choice, at, size int, yield func(choice) bool) bool {
	if at == len(kids) {
		return size > 0 || yield(choice{kids: kids})
	}
	later := 0
	for i := at + 1; i < len(kids) && later < size; i++ {
		later += s.part(nil, i).extent
	}
	part := s.part(nil, at)
	for share := max(0, size-later); share <= min(size, part.extent); share++ {
		more := e.exactly(part, share, func(kid choice) bool {
			kids[at] = kid
			if s.keyed() && at > 0 && !s.follows(&kids[at], kids[:at]) {
				return true
			}
			return e.spread(s, kids, at+1, size-share, yield)
		})
		if !more {
			return false
		}
	}
	return true
}

// follows reports whether item may come next in a set or dict. A set is listed in one order only.
func (s *shape) follows(item *choice, earlier []choice) bool {
	if s.domain.Form != domain.Dict {
		return compareChoices(s.parts[0], &earlier[len(earlier)-1], item) < 0
	}
	return !slices.ContainsFunc(earlier, func(other choice) bool {
		return compareChoices(s.parts[0].parts[0], &other.kids[0], &item.kids[0]) == 0
	})
}

// nthInteger counts outwards from the origin: 0, 1, -1, 2, and on one side once the other has ended.
func (s *shape) nthInteger(n int) value.Integer {
	offset := (n + 1) / 2
	if n%2 == 0 {
		offset = -offset
	}
	switch reach := value.Small((n + 1) / 2); {
	case !s.span.holds(s.origin.Sub(reach)):
		return s.span.low.Add(value.Small(n))
	case !s.span.holds(s.origin.Add(reach)):
		return s.span.high.Sub(value.Small(n))
	default:
		return s.origin.Add(value.Small(offset))
	}
}

func (e *enumerator) text(s *shape, size int, yield func(choice) bool) bool {
	if s.extent != never {
		return yield(choice{text: s.texts[size]})
	}
	if s.pattern != nil {
		return size > 0 || yield(s.simplest())
	}
	letters := &shape{kind: integer, span: closed(value.Integer{}, value.Small(len(e.alphabet)-1)), extent: len(e.alphabet) - 1}
	list := &shape{
		kind: seq, domain: &domain.Domain{Form: domain.List, MaxLength: s.maxLength}, parts: []*shape{letters},
		minLength: s.minLength, maxLength: s.maxLength, extent: never,
	}
	return e.exactly(list, size, func(c choice) bool {
		runes := make([]rune, len(c.kids))
		for i := range runes {
			runes[i] = e.alphabet[c.kids[i].integer.Int()]
		}
		return yield(choice{text: string(runes)})
	})
}
