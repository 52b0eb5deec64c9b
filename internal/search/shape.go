package search

import (
	"math"
	"slices"
	"unicode"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
)

// kind is a type of choice. Every domain is spelt with these six, so that one generator, one
// mutator, one enumerator and one shrinker serve them all.
type kind uint8

const (
	integer kind = iota
	float
	text
	pick  // one of the parts
	seq   // any number of the one part
	fixed // one of each part; with no parts, a constant
)

// never is the depth of a shape that has no value.
const never = math.MaxInt32

// shape says which choices make a value of a domain.
type shape struct {
	kind   kind
	domain *domain.Domain // nil for a part that is no value by itself
	parts  []*shape

	span                 span          // integer
	origin               value.Integer // integer: the simplest
	low, high            float64       // float
	nan                  bool          // float
	maxRune              rune          // text
	pattern              *domain.Pattern
	texts                []string // text: all of them, or nil if there are too many
	minLength, maxLength int      // text, seq

	depth   int // the least nesting that a value needs
	extent  int // the greatest size of a value, or never; see enumerate.go
	height  int // the greatest nesting of a value, or never if the shape is recursive
	counted *census

	leastWeight int  // of the simplest choice
	tooHeavy    bool // even that cannot be built, so the shape is treated as having no value
}

// choice is a tree of decisions that mirrors a shape.
type choice struct {
	integer value.Integer // also the index of a pick
	float   float64
	text    string
	kids    []choice
}

// maxLength is the longest string or container that is generated unless the domain demands more.
const maxLength = 20_000

// part returns the shape of c's kid at position i.
func (s *shape) part(c *choice, i int) *shape {
	switch s.kind {
	case pick:
		return s.parts[c.integer.Int()]
	case seq:
		return s.parts[0]
	default:
		return s.parts[i]
	}
}

type compiler struct {
	shapes map[*domain.Domain]*shape
	all    []*shape
}

// compile returns the shape of a domain, then those of its parts, and whether part of the domain is too large to be generated.
func compile(d *domain.Domain) (shapes []*shape, clipped bool) {
	c := compiler{shapes: map[*domain.Domain]*shape{}}
	c.of(d)
	c.settleDepths()
	clipped = c.dropHeavy()
	c.settle(func(s *shape) *int { return &s.extent }, (*shape).greatestSize)
	c.settle(func(s *shape) *int { return &s.height }, (*shape).greatestHeight)
	return c.all, clipped
}

func (c *compiler) settleDepths() {
	c.settle(func(s *shape) *int { return &s.depth }, (*shape).leastDepth)
}

func (c *compiler) add(s shape) *shape {
	s.depth, s.extent, s.height = never, never, never
	c.all = append(c.all, &s)
	return &s
}

func (c *compiler) between(low, high, origin int) *shape {
	return c.integers(closed(value.Small(low), value.Small(high)), value.Small(origin))
}

func (c *compiler) integers(within span, origin value.Integer) *shape {
	return c.add(shape{kind: integer, span: within, origin: within.clamp(origin)})
}

func (c *compiler) of(d *domain.Domain) *shape {
	if s := c.shapes[d]; s != nil {
		return s
	}
	s := c.add(shape{kind: fixed, domain: d, minLength: d.MinLength, maxLength: d.MaxLength, pattern: d.Pattern})
	c.shapes[d] = s
	if d.MaxLength == domain.Unbounded {
		s.maxLength = d.MinLength + maxLength
	}
	for i, part := range d.Parts {
		s.parts = append(s.parts, c.of(part))
		if i < len(d.Fields) && d.Fields[i].Optional {
			s.parts[i] = c.add(shape{kind: pick, parts: []*shape{c.add(shape{kind: fixed}), s.parts[i]}})
		}
	}
	switch d.Form {
	case domain.Int:
		s.kind, s.span = integer, scaledSpan(d, value.Small(1), stepOf(d))
		s.origin = s.span.clamp(value.Integer{})
	case domain.Float:
		s.boundFloats(d)
	case domain.Str:
		s.kind, s.maxRune = text, unicode.MaxRune
	case domain.Bytes:
		s.kind, s.maxRune = text, unicode.MaxLatin1
	case domain.Union:
		s.kind = pick
	case domain.List, domain.VarTuple, domain.Set, domain.FrozenSet:
		s.kind = seq
	case domain.Dict:
		s.kind, s.parts = seq, []*shape{c.add(shape{kind: fixed, parts: s.parts})}
	case domain.Decimal, domain.Fraction, domain.Date, domain.DateTime, domain.TimeDelta:
		s.parts = c.components(d)
	default:
	}
	if s.kind == text {
		s.texts = s.allTexts()
	}
	return s
}

func stepOf(d *domain.Domain) value.Integer {
	if d.Step.Sign() == 0 {
		return value.Small(1)
	}
	return d.Step.Abs()
}

func (s *shape) boundFloats(d *domain.Domain) {
	s.kind, s.low, s.high = float, math.Inf(-1), math.Inf(1)
	s.nan = !d.Finite && d.Min.Kind == value.None && d.Max.Kind == value.None
	if d.Finite {
		s.low, s.high = -math.MaxFloat64, math.MaxFloat64
	}
	if d.Min.Kind != value.None {
		s.low = max(s.low, d.Min.Float())
	}
	if d.Max.Kind != value.None {
		s.high = min(s.high, d.Max.Float())
	}
}

// settle lowers a measure of every shape, from never, until it is stable. Recursive shapes need this.
func (c *compiler) settle(field func(*shape) *int, measure func(*shape) int) {
	for changed := true; changed; {
		changed = false
		for _, s := range c.all {
			if measured := measure(s); measured < *field(s) {
				*field(s), changed = measured, true
			}
		}
	}
}

func (s *shape) leastDepth() int {
	deepest, shallowest := 0, never
	for _, part := range s.parts {
		deepest, shallowest = max(deepest, part.depth), min(shallowest, part.depth)
	}
	switch {
	case s.tooHeavy, s.kind == integer && s.span.empty(), s.kind == float && s.low > s.high, s.minLength > s.maxLength:
		return never
	case s.kind == pick:
		return min(shallowest+1, never)
	case s.kind == seq && s.minLength == 0:
		return 1
	default:
		return min(deepest+1, never)
	}
}

// simplest returns the choice that shrinking heads for.
func (s *shape) simplest() choice {
	switch s.kind {
	case integer:
		return choice{integer: s.origin}
	case float:
		return choice{float: min(max(0, s.low), s.high)}
	case text:
		return choice{text: s.simplestText()}
	case pick:
		return s.simplestOption(s.simplestIndex())
	default:
		c := choice{kids: make([]choice, s.leastKids())}
		for i := range c.kids {
			c.kids[i] = s.part(&c, i).simplest()
		}
		return c
	}
}

func (s *shape) simplestIndex() int {
	return slices.IndexFunc(s.parts, func(part *shape) bool { return part.depth < s.depth })
}

func (s *shape) leastKids() int {
	if s.kind == seq {
		return s.minLength
	}
	return len(s.parts)
}

func (s *shape) simplestOption(i int) choice {
	return choice{integer: value.Small(i), kids: []choice{s.parts[i].simplest()}}
}

func (s *shape) holdsFloat(f float64) bool {
	return s.low <= f && f <= s.high || s.nan && math.IsNaN(f)
}

func isKind(k kind) func(*shape) bool { return func(s *shape) bool { return s.kind == k } }

func (s *shape) isOptional(i int) bool {
	return s.domain != nil && i < len(s.domain.Fields) && s.domain.Fields[i].Optional
}

// keyed reports whether the items of a seq must differ from each other.
func (s *shape) keyed() bool {
	return s.kind == seq && s.domain.Form != domain.List && s.domain.Form != domain.VarTuple
}

func (c *choice) clone() choice {
	twin := *c
	if len(c.kids) > 0 {
		twin.kids = make([]choice, len(c.kids))
		for i := range c.kids {
			twin.kids[i] = c.kids[i].clone()
		}
	}
	return twin
}

func (c *choice) nodeCount() int {
	count := 1
	for i := range c.kids {
		count += c.kids[i].nodeCount()
	}
	return count
}

// node is a choice in its tree, with its shape.
type node struct {
	*shape
	*choice
}

// nodes lists a tree from the root down. A clone lists its nodes in the same order.
func nodes(list []node, s *shape, c *choice) []node {
	list = append(list, node{s, c})
	for i := range c.kids {
		list = nodes(list, s.part(c, i), &c.kids[i])
	}
	return list
}
