package search

import (
	"slices"
	"strconv"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
)

// Independent draws almost never make a path through a graph, a deep tree or a dict with the keys that code asks for.

const (
	// maxLevels keeps a printed call within the 200 brackets that Python's parser allows.
	maxLevels       = 160
	maxRecordFields = 10
)

// chain says which item each item of an outermost container points to.
type chain uint8

const (
	unchained chain = iota
	onwards         // the next; other parameters name the first
	counted         // the next; other parameters are the count, the first and the last
	ring            // the next, and the last to the first
	backwards       // the one before; other parameters name the last
)

var chains = []chain{onwards, counted, ring, backwards}

// chainState is where the generator stands in a chain.
type chainState struct {
	item, items int
	named       bool // the item has had its own number, so the rest are its successor's
	outsiders   int  // parameters drawn that are outside the containers
}

// chained switches off whatever would break the links.
func (st *style) chained() *style {
	st.innerLength, st.arrangement, st.records = 1, asDrawn, false
	return st
}

// link returns the next number of a chain, inside depth containers.
func (g *generator) link(depth int) int {
	at, how := &g.chain, g.style.chain
	if depth == 0 {
		length := g.style.exactLength
		at.outsiders++
		switch how {
		case counted:
			return []int{length + 1, 0, length}[(at.outsiders-1)%3]
		case backwards:
			return length - 1
		default:
			return 0
		}
	}
	switch {
	case !at.named:
		at.named = true
		return at.item
	case how == ring:
		return (at.item + 1) % max(at.items, 1)
	case how == backwards:
		return max(at.item-1, 0)
	default:
		return at.item + 1
	}
}

func (g *generator) linkedLeaf(s *shape, depth int) (choice, bool) {
	switch {
	case s.kind == integer && s.domain != nil:
		return choice{integer: s.span.fold(value.Small(g.link(depth)))}, true
	case isFreeText(s):
		return choice{text: g.fitted(s, "n"+strconv.Itoa(g.link(depth)))}, true
	default:
		return choice{}, false
	}
}

// levels is how many brackets a shape adds to a printed value.
func (s *shape) levels() int {
	switch {
	case s.domain == nil || s.kind == pick || len(s.parts) == 0:
		return 0
	case s.domain.Form == domain.FrozenSet:
		return 2
	default:
		return 1
	}
}

func levelsOf(s *shape, c *choice) int {
	deepest := 0
	for i := range c.kids {
		deepest = max(deepest, levelsOf(s.part(c, i), &c.kids[i]))
	}
	return deepest + s.levels()
}

func (s *shape) greatestHeight() int {
	tallest := 0
	for _, part := range s.parts {
		if part.depth != never {
			tallest = max(tallest, part.height)
		}
	}
	return min(tallest+1, never)
}

// spine draws a recursive value that is about levels deep along one path, and small everywhere else.
func (g *generator) spine(s *shape, levels, nesting int) choice {
	var recursive []int
	for i, part := range s.parts {
		if part.height == never && part.depth != never {
			recursive = append(recursive, i)
		}
	}
	if levels <= 0 || nesting > 8*maxLevels || len(recursive) == 0 || s.kind == seq && s.maxLength == 0 || g.allowance <= s.leastWeight {
		return s.simplest()
	}
	g.spend(s.leastWeight)
	at := oneOf(g, recursive)
	inner := g.spine(s.parts[at], levels-s.levels(), nesting+1)
	if s.kind == pick {
		return choice{integer: value.Small(at), kids: []choice{inner}}
	}
	c := choice{kids: make([]choice, max(s.leastKids(), 1))}
	for i := range c.kids {
		if c.kids[i] = inner; i != at {
			c.kids[i] = g.draw(s.part(&c, i), 1, maxNesting+1)
		}
	}
	return c
}

// leafOption returns the option of a union that is a plain leaf of a kind, or the shape itself if it is one.
func (s *shape) leafOption(k kind) (leaf *shape, wrap func(choice) choice) {
	isLeaf := func(s *shape) bool { return s.kind == k && s.pattern == nil && s.depth != never }
	if isLeaf(s) {
		return s, func(c choice) choice { return c }
	}
	if at := slices.IndexFunc(s.parts, isLeaf); s.kind == pick && at >= 0 {
		return s.parts[at], func(c choice) choice { return choice{integer: value.Small(at), kids: []choice{c}} }
	}
	return nil, nil
}

// record draws a dict whose keys are constants that stand together in the sources.
func (g *generator) record(s *shape, depth, nesting int) (choice, bool) {
	names := g.dictionary.words
	if s.domain.Form != domain.Dict || len(names) == 0 || g.room <= 0 || nesting > maxNesting || s.parts[0].depth == never {
		return choice{}, false
	}
	key, wrap := s.keys().leafOption(text)
	if key == nil {
		return choice{}, false
	}
	names = names[g.IntN(max(len(names)-maxRecordFields, 0)+1):]
	names = names[:min(len(names), maxRecordFields)]
	var entries []choice
	for _, name := range names {
		if len(entries) < s.maxLength && !g.oneIn(8) {
			g.spend(2)
			entries = append(entries, choice{kids: []choice{wrap(choice{text: name}), g.field(s.parts[0].parts[1], names, depth+1, nesting+2)}})
		}
	}
	return choice{kids: entries}, true
}

// field is most often a number or another of the constants.
func (g *generator) field(s *shape, names []string, depth, nesting int) choice {
	roll := g.IntN(5)
	if leaf, wrap := s.leafOption(integer); leaf != nil && roll < 2 {
		return wrap(g.draw(leaf, depth, nesting))
	}
	if leaf, wrap := s.leafOption(text); leaf != nil && roll < 4 {
		return wrap(choice{text: g.fitted(leaf, oneOf(g, names))})
	}
	return g.draw(s, depth, nesting)
}
