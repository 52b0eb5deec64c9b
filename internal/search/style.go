package search

import (
	"math"

	"proofmark/internal/core/value"
)

// arrangement is what is done to the items of a list after they are drawn.
type arrangement uint8

const (
	asDrawn arrangement = iota
	ascending
	descending
	distinct
	distinctAscending
	mirrored
	uniform
)

var arrangements = []arrangement{
	asDrawn, asDrawn, asDrawn, asDrawn, asDrawn, asDrawn, asDrawn, ascending, ascending, descending, distinct, distinctAscending, mirrored, uniform,
}

// style narrows generation for a whole input. Inputs that are all small, all sorted or all from one
// alphabet meet preconditions and collide in ways that independent draws almost never do.
type style struct {
	numbers      numberMode
	least        int // 1 leaves out zero
	negativeOdds int // 0 leaves out negatives
	base         value.Integer
	floatBase    float64
	sparseness   int // if it is set, only one integer in this many is not at its origin

	texts     textMode
	alphabet  []rune
	brackets  []string
	separator string
	wordOdds  int
	format    format // takes the place of the text mode
	spoilOdds int    // that a formatted string is not left whole

	meanLength  int
	exactLength int // of every outermost container, or -1
	innerLength int // of every nested container, or -1
	arrangement arrangement
	deep        bool // recursive values grow as far as there is room
	records     bool // dicts have the constants for keys
	chain       chain

	relateOdds int // that a value derives from an earlier one
	strayOdds  int // that a value ignores the style
}

func (g *generator) newStyle() *style {
	st := &style{
		numbers: oneOf(g, numberModes), least: g.IntN(3) / 2, negativeOdds: oneOf(g, []int{0, 0, 2, 2, 2, 5, 1}),
		texts: oneOf(g, textModes), alphabet: g.newAlphabet(), separator: g.separator(), wordOdds: oneOf(g, []int{1, 2, 4, rarely}),
		meanLength: oneOf(g, []int{2, 3, 3, 4, 4, 5, 6, 10}), exactLength: -1, innerLength: -1,
		arrangement: oneOf(g, arrangements), deep: g.oneIn(6),
		relateOdds: oneOf(g, []int{rarely, rarely, 8, 3, 2}), strayOdds: oneOf(g, []int{rarely, rarely, rarely, 40, 8}),
	}
	g.style = st
	if st.texts == verbatim || st.texts == phrases {
		st.wordOdds = 1
	}
	if st.texts == nested {
		st.brackets = g.newBrackets()
	}
	switch roll := g.IntN(1000); {
	case roll < 200:
		st.exactLength = 1 + g.IntN(8)
	case roll < 210:
		st.meanLength = 40
	case roll < 220:
		if lengths := g.dictionary.lengths; len(lengths) > 0 {
			if n := oneOf(g, lengths); g.IntN(n) < 100 {
				st.exactLength = n*(1+g.IntN(2)) + g.IntN(3) - 1
			}
		}
	case roll < 222: // each doubling of the length is half as likely, so all cost the same in total
		st.exactLength = min(int(64/(g.Float64()+0.01)), maxLength)
	}
	if g.oneIn(3) {
		st.innerLength = 1 + g.IntN(4)
		if g.oneIn(2) && st.exactLength < 10 {
			st.innerLength = st.exactLength
		}
	}
	st.base = g.signed(g.newBase())
	if st.floatBase = st.base.Float(); g.oneIn(2) {
		st.floatBase = math.Ldexp(1+g.Float64(), g.IntN(90)-30)
	}
	g.addStructure(st)
	return st
}

func (g *generator) newBase() value.Integer {
	switch g.IntN(4) {
	case 0:
		return g.constantInteger()
	case 1:
		return oneOf(g, integerBoundaries())
	case 2:
		return g.bits(2 + g.IntN(8))
	default:
		return g.bits(2 + g.IntN(62))
	}
}

// addStructure gives a few styles one of the structures that independent draws miss.
func (g *generator) addStructure(st *style) {
	d := g.dictionary
	if len(d.formats) > 0 && g.oneIn(3) || g.oneIn(10) {
		st.format, st.spoilOdds = g.newFormat(), oneOf(g, []int{1, 2, 8})
	}
	if g.oneIn(12) {
		st.sparseness = oneOf(g, []int{2, 5, 20})
	}
	st.records = g.oneIn(4)
	switch roll := g.IntN(100); {
	case roll < 4 && len(d.sides) > 0:
		st.exactLength = oneOf(g, d.sides)
		st.innerLength = oneOf(g, []int{st.exactLength, oneOf(g, d.sides)})
	case roll == 4:
		st.chain, st.exactLength = oneOf(g, chains), 2+g.IntN(10)
		st.chained()
	}
}

// widened returns a style with more values, for when this one has begun to repeat itself.
func (st *style) widened() *style {
	wider := *st
	wider.meanLength, wider.chain, wider.sparseness = min(st.meanLength+2, max(st.meanLength, 8)), unchained, 0
	if 0 <= st.exactLength && st.exactLength < 8 {
		wider.exactLength += 2
	}
	if st.numbers < medium {
		wider.numbers++
	}
	return &wider
}
