package search

import (
	"math"
	"math/bits"
	"slices"
)

// Size says how large an input is: for each parameter, the bits of its greatest positive number, of
// its greatest negative one, and of its count of items and characters.
type Size []uint8

const (
	positiveBits = iota
	negativeBits
	lengthBits
	measures

	sizeClasses = 40
)

// class keeps small numbers of bits apart, and lumps large ones together.
func class(bitLength int) uint8 {
	if bitLength <= 28 {
		return uint8(bitLength)
	}
	return uint8(min(24+bits.Len(uint(bitLength)), sizeClasses-1))
}

func measure(s *shape, c *choice) Size {
	for s.kind == pick { // between the instances of a generic signature
		s, c = s.part(c, 0), &c.kids[0]
	}
	size := make(Size, measures*len(c.kids))
	for i := range c.kids {
		part := size[measures*i:]
		part[lengthBits] = class(bits.Len(uint(measureNumbers(&c.kids[i], part) - 1)))
	}
	return size
}

// measureNumbers raises size to hold the numbers in c, and returns how many items c has.
func measureNumbers(c *choice, size Size) int {
	length, sign := c.integer.BitLen(), c.integer.Sign()
	if c.float != 0 {
		_, exponent := math.Frexp(c.float)
		length, sign = max(exponent, 0), int(math.Copysign(1, c.float))
	}
	if sign < 0 {
		size[negativeBits] = max(size[negativeBits], class(length))
	} else {
		size[positiveBits] = max(size[positiveBits], class(length))
	}
	items := 1 + len(c.text)
	for i := range c.kids {
		items += measureNumbers(&c.kids[i], size)
	}
	return items
}

// AtLeast reports whether s is about as large as other, or larger, in every measure.
func (s Size) AtLeast(other Size) bool {
	for i := range min(len(s), len(other)) {
		// What shrinking leaves of the parameters that do not matter is no measure of anything.
		if other[i] > 2 && s[i]+1 < other[i] {
			return false
		}
	}
	return true
}

const (
	// fairWork is the cost of an input above which its size class is tried less often, in
	// proportion, so that every class gets about the same share of the budget.
	fairWork = 1500
	// probeOdds keeps a throttled class from being shut out for good.
	probeOdds = 1.0 / 20_000
)

// governor learns which sizes are expensive, so that huge inputs cannot eat the budget.
type governor struct {
	ledgers [][sizeClasses]ledger // for each measure of a Size
}

type ledger struct {
	inputs, cheap, work float64
	overruns            float64
}

func (g *governor) record(size Size, work int, overran bool) {
	for len(g.ledgers) < len(size) {
		g.ledgers = append(g.ledgers, [sizeClasses]ledger{})
	}
	if work <= fairWork && !overran {
		for i, class := range size {
			entry := &g.ledgers[i][class]
			entry.inputs, entry.cheap, entry.work = entry.inputs+1, entry.cheap+1, entry.work+float64(work)
		}
		return
	}
	if i := g.blame(size); i >= 0 {
		entry := &g.ledgers[i][size[i]]
		entry.inputs, entry.work = entry.inputs+1, entry.work+float64(work)
		if overran {
			entry.overruns++
		}
	}
}

// blame picks the measure that best explains a high cost: the one least often seen cheap at this size.
func (g *governor) blame(size Size) int {
	blamed, least := -1, math.Inf(1)
	for i, class := range size {
		var cheap, all float64
		for _, entry := range g.ledgers[i][class:] {
			cheap, all = cheap+entry.cheap, all+entry.inputs
		}
		if innocence := (cheap + 0.5) / (all + 1) / float64(class); class > 0 && innocence < least {
			blamed, least = i, innocence
		}
	}
	return blamed
}

// nearest returns what is known of a class, or of the nearest smaller one that has been tried.
func (g *governor) nearest(measure int, class uint8) ledger {
	for ; measure < len(g.ledgers) && class > 0; class-- {
		if entry := g.ledgers[measure][class]; entry.inputs > 0 {
			return entry
		}
	}
	return ledger{}
}

// odds returns the chance that an input of this size should be run.
func (g *governor) odds(size Size) float64 {
	odds := 1.0
	for i, class := range size {
		if entry := g.nearest(i, class); entry.work > fairWork*entry.inputs {
			odds = min(odds, fairWork*entry.inputs/entry.work)
		}
	}
	return max(odds, probeOdds)
}

// hopeless reports whether inputs of this size mostly run out of time or memory.
func (g *governor) hopeless(size Size) bool {
	for i, class := range size {
		if entry := g.nearest(i, class); entry.overruns > entry.inputs/2 {
			return true
		}
	}
	return false
}

// IsSmall reports whether no number is past a thousand and no parameter has more than a few dozen items.
func (s Size) IsSmall() bool {
	for i, class := range s {
		if class > 10 || i%measures == lengthBits && class > 5 {
			return false
		}
	}
	return true
}

// IsTiny reports whether no number is past 15 and no parameter has more than 15 items and characters.
func (s Size) IsTiny() bool { return slices.Max(append(Size{0}, s...)) <= 4 }
