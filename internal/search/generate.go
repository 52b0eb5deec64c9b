package search

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"proofmark/internal/core/value"
)

const (
	maxRemembered = 16     // earlier values of an input that later ones may relate to
	ordinaryRoom  = 120    // choices in an input before its containers stop growing
	maxNesting    = 40     // of a generated recursive value
	rarely        = 10_000 // odds that switch a feature of a style off
)

// generator draws choices at random.
type generator struct {
	*rand.Rand
	source     *rand.PCG
	dictionary *dictionary
	style      *style

	// What follows belongs to the input being drawn.
	room      int // past it, nested containers stop growing
	allowance int // past it, everything is as simple as can be
	chain     chainState
	scratch   []node
	integers  []value.Integer
	floats    []float64
	texts     []string
}

func newGenerator(seed uint64, d *dictionary) *generator {
	source := rand.NewPCG(seed, 1)
	return &generator{Rand: rand.New(source), source: source, dictionary: d}
}

// IntN is called for nearly every choice. It skips the interface and the last 2**-64 of bias of rand's own.
func (g *generator) IntN(n int) int {
	scaled, _ := bits.Mul64(g.source.Uint64(), uint64(n))
	return int(scaled)
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func oneOf[T any](g *generator, options []T) T { return options[g.IntN(len(options))] }

// slice returns the bounds of a random part of n items.
func (g *generator) slice(n int) (from, to int) {
	from = g.IntN(n + 1)
	return from, from + g.IntN(n-from+1)
}

// begin starts a new input.
func (g *generator) begin(st *style) {
	g.style, g.room = st, ordinaryRoom+2*max(st.exactLength, 4*st.meanLength)
	if st.exactLength <= maxSide {
		g.room += max(st.exactLength, 0) * max(st.innerLength, 0)
	}
	g.allowance, g.chain = maxInputWeight, chainState{}
	g.integers, g.floats, g.texts = g.integers[:0], g.floats[:0], g.texts[:0]
}

// length draws the length of a container that is inside depth others.
func (g *generator) length(low, high, depth int) int {
	st := g.style
	exact, mean := st.exactLength, st.meanLength
	if depth > 0 {
		exact, mean = st.innerLength, min(mean, 4)
	}
	switch {
	case g.room <= 0 && depth > 0 && (g.style.chain == unchained || depth > 1):
		return low
	case exact >= 0:
		return min(max(exact, low), high)
	case high <= 64 && g.oneIn(8):
		return high
	default:
		return min(low+g.IntN(mean+1)+g.IntN(mean+1), high)
	}
}

// draw makes a choice of shape s, inside depth containers and nesting choices.
func (g *generator) draw(s *shape, depth, nesting int) choice {
	if g.allowance <= s.leastWeight {
		g.spend(s.leastWeight)
		return s.simplest()
	}
	g.spend(1)
	if g.style.chain != unchained {
		if leaf, linked := g.linkedLeaf(s, depth); linked {
			return leaf
		}
	}
	switch s.kind {
	case integer:
		return choice{integer: g.integer(s)}
	case float:
		return choice{float: g.float(s)}
	case text:
		drawn := g.text(s, depth)
		g.allowance -= len(drawn)
		return choice{text: drawn}
	case pick:
		i := g.option(s, nesting)
		return choice{integer: value.Small(i), kids: []choice{g.draw(s.parts[i], depth, nesting+1)}}
	case seq:
		return g.drawSeq(s, depth, nesting)
	default:
		kids := make([]choice, len(s.parts))
		for i, part := range s.parts {
			kids[i] = g.draw(part, depth, nesting+1)
		}
		return choice{kids: kids}
	}
}

// rareOdds makes a rare option one draw in sixteen.
const rareOdds = 8

func (g *generator) option(s *shape, nesting int) int {
	i := g.IntN(len(s.parts))
	if i == 0 && s.domain != nil && s.domain.IsFirstRare && g.IntN(rareOdds) > 0 {
		i = len(s.parts) - 1
	}
	if g.style.deep && s.parts[i].depth < s.depth {
		i = g.IntN(len(s.parts))
	}
	// Once room or nesting runs out, only options that lead nearer to a leaf are taken.
	cramped := g.room <= 0 && nesting > 4 || nesting > maxNesting
	for s.parts[i].depth == never || cramped && s.parts[i].depth >= s.depth {
		i = (i + 1) % len(s.parts)
	}
	return i
}

func (g *generator) drawSeq(s *shape, depth, nesting int) choice {
	if g.style.records {
		if record, ok := g.record(s, depth, nesting); ok {
			return record
		}
	}
	length := g.length(s.minLength, s.maxLength, depth)
	if s.parts[0].depth == never || nesting > maxNesting {
		length = s.minLength
	} else {
		length = max(min(length, g.allowance/s.parts[0].leastWeight), s.minLength)
	}
	kids := make([]choice, length)
	for i := range kids {
		if depth == 0 {
			// Only an entry or a tuple has room for its own number. Any other item is known by its position.
			g.chain.item, g.chain.items, g.chain.named = i, length, s.parts[0].kind != fixed
		}
		if g.style.arrangement == uniform && i > 0 && !s.keyed() && g.mayRepeat(depth) {
			kids[i] = g.copyOf(s.parts[0], &kids[0])
		} else {
			kids[i] = g.draw(s.parts[0], depth+1, nesting+1)
		}
	}
	if length > 0 && length < maxRemembered*4 && len(g.integers) < maxRemembered {
		g.integers = append(g.integers, value.Small(length)) // an index or a count often relates to it
	}
	if g.style.arrangement == mirrored && !g.mayRepeat(depth) {
		return choice{kids: kids}
	}
	return choice{kids: g.arrange(s, kids, g.style.arrangement)}
}

func (g *generator) mayRepeat(depth int) bool { return depth == 0 || g.room > 0 }

func (g *generator) arrange(s *shape, items []choice, how arrangement) []choice {
	switch how {
	case ascending, descending, distinctAscending:
		slices.SortFunc(items, naturalOrder)
	case mirrored:
		for i := range len(items) / 2 {
			items[len(items)-1-i] = g.copyOf(s.parts[0], &items[i])
		}
	default:
	}
	if how == descending {
		slices.Reverse(items)
	}
	if (how == distinct && len(items) <= ordinaryRoom || how == distinctAscending) && s.minLength <= 1 {
		kept := items[:0]
		for _, item := range items {
			recent := kept
			if how == distinctAscending {
				recent = kept[max(0, len(kept)-1):]
			}
			if !slices.ContainsFunc(recent, func(other choice) bool { return naturalOrder(item, other) == 0 }) {
				kept = append(kept, item)
			}
		}
		return kept
	}
	return items
}
