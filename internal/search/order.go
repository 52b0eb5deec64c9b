package search

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"proofmark/internal/core/value"
)

// simplestRunes come before all other characters, in this order.
const simplestRunes = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\n\t"

func runeRank(r rune) int {
	if rank := strings.IndexRune(simplestRunes, r); rank >= 0 {
		return rank
	}
	return len(simplestRunes) + int(r)
}

// weight counts the choices and characters in a tree.
func (c *choice) weight() int {
	total := 1 + utf8.RuneCountInString(c.text)
	for i := range c.kids {
		total += c.kids[i].weight()
	}
	return total
}

// simpler is the one ordering that shrinking follows: fewer choices, then earlier ones nearer their origin.
func simpler(s *shape, a, b *choice) bool {
	return cmp.Or(cmp.Compare(a.weight(), b.weight()), compareChoices(s, a, b)) < 0
}

func compareChoices(s *shape, a, b *choice) int {
	switch s.kind {
	case integer:
		x, y := a.integer.Sub(s.origin), b.integer.Sub(s.origin)
		return cmp.Or(x.Abs().Cmp(y.Abs()), y.Sign()-x.Sign())
	case float:
		return compareFloats(a.float, b.float)
	case text:
		return compareTexts(a.text, b.text)
	default:
	}
	order := cmp.Or(a.integer.Cmp(b.integer), len(a.kids)-len(b.kids))
	for i := 0; order == 0 && i < len(a.kids); i++ {
		order = compareChoices(s.part(a, i), &a.kids[i], &b.kids[i])
	}
	return order
}

// compareFloats prefers the number that is shorter to write, and puts infinities and then nan last.
func compareFloats(a, b float64) int {
	if math.Float64bits(a) == math.Float64bits(b) {
		return 0
	}
	length := func(f float64) int {
		switch f = math.Abs(f); {
		case math.IsNaN(f):
			return 101
		case math.IsInf(f, 0):
			return 100
		default:
			return min(len(strconv.FormatFloat(f, 'f', -1, 64)), len(strconv.FormatFloat(f, 'e', -1, 64)))
		}
	}
	remoteness := func(f float64) float64 { return math.Abs(math.Log(math.Abs(f) + math.SmallestNonzeroFloat64)) }
	order := length(a) - length(b)
	if order == 0 && math.Abs(a) < 1e-4 && math.Abs(b) < 1e-4 && a != 0 && b != 0 {
		order = cmp.Compare(remoteness(a), remoteness(b))
	}
	return cmp.Or(order, cmp.Compare(math.Abs(a), math.Abs(b)), cmp.Compare(math.Copysign(1, b), math.Copysign(1, a)))
}

func compareTexts(a, b string) int {
	order := utf8.RuneCountInString(a) - utf8.RuneCountInString(b)
	for order == 0 && a != "" {
		x, xSize := value.NextRune(a)
		y, ySize := value.NextRune(b)
		if x != y {
			order = runeRank(x) - runeRank(y)
		}
		a, b = a[xSize:], b[ySize:]
	}
	return order
}

// naturalOrder sorts as the code under test would, for inputs that must be in order.
func naturalOrder(a, b choice) int {
	order := cmp.Or(a.integer.Cmp(b.integer), cmp.Compare(a.float, b.float), strings.Compare(a.text, b.text))
	for i := 0; order == 0 && i < min(len(a.kids), len(b.kids)); i++ {
		order = naturalOrder(a.kids[i], b.kids[i])
	}
	return cmp.Or(order, len(a.kids)-len(b.kids))
}
