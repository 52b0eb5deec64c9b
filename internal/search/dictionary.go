package search

import (
	"math"
	"slices"
	"unicode/utf8"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
)

const (
	maxDictionary = 400 // of each type
	maxWordBytes  = 200
	maxFormats    = 16
	maxSide       = 64 // of a grid
)

// dictionary holds the constants of both sources, and the values that they were seen to compare.
type dictionary struct {
	integers []value.Integer
	floats   []float64
	words    []string
	runes    []rune // every character of the words, those that stand alone first
	lengths  []int
	sides    []int // the lengths that are short enough to be squared
	formats  []format
	known    map[string]bool
}

func newDictionary(constants []value.Value) *dictionary {
	d := &dictionary{known: map[string]bool{}}
	for _, constant := range constants {
		if constant.Kind == value.Str && utf8.RuneCountInString(constant.Text) == 1 {
			d.add(constant)
		}
	}
	patterns := map[value.Encoded]bool{}
	for _, constant := range constants {
		if constant.Kind != value.Dict {
			d.add(constant)
		} else if key := constant.Encode(); !patterns[key] {
			patterns[key] = true
			d.addPattern(constant)
		}
	}
	return d
}

func (d *dictionary) add(v value.Value) {
	if len(v.Text) > maxWordBytes || v.Int.BitLen() > maxIntegerBits || len(v.Items) > 0 {
		return
	}
	key := string(v.Encode())
	if d.known[key] || len(d.known) > 4*maxDictionary {
		return
	}
	d.known[key] = true
	switch v.Kind {
	case value.Int:
		if len(d.integers) < maxDictionary {
			d.integers = append(d.integers, v.Int)
			d.floats = append(d.floats, v.Int.Float())
			d.addLength(v.Int)
		}
	case value.Float:
		if f := v.Float(); len(d.floats) < 2*maxDictionary {
			d.floats = append(d.floats, f)
			if math.Abs(f) >= 1 && !math.IsInf(f, 0) {
				d.add(value.OfInteger(truncate(f)))
			}
		}
	case value.Bytes:
		d.addWord(latin1(v.Text))
	case value.Str:
		d.addWord(v.Text)
	default:
	}
}

func (d *dictionary) addWord(word string) {
	if word == "" || len(word) > maxWordBytes || len(d.words) >= maxDictionary || !utf8.ValidString(word) {
		return
	}
	d.words = append(d.words, word)
	if isTimeFormat(word) {
		d.addFormat(timeFormat(word))
	}
	for _, r := range word {
		if len(d.runes) < maxDictionary && !slices.Contains(d.runes, r) {
			d.runes = append(d.runes, r)
		}
	}
}

// smallAlphabet is what short strings are enumerated over.
func (d *dictionary) smallAlphabet() []rune {
	alphabet := slices.Clone(d.runes[:min(len(d.runes), 4)])
	for _, r := range "a bA0" {
		if !slices.Contains(alphabet, r) {
			alphabet = append(alphabet, r)
		}
	}
	return alphabet
}

// addLength notes a constant that could be the length of something.
func (d *dictionary) addLength(n value.Integer) {
	if n.Sign() > 0 && n.BitLen() < 30 && n.Int() < maxLength {
		d.lengths = append(d.lengths, n.Int())
		if 1 < n.Int() && n.Int() <= maxSide {
			d.sides = append(d.sides, n.Int())
		}
	}
}

func (d *dictionary) addPattern(row value.Value) {
	if decoded, err := domain.Decode(value.Of(value.List, row)); err == nil && decoded[0].Pattern != nil {
		d.addFormat(patternFormat(decoded[0].Pattern))
	}
}

func (d *dictionary) addFormat(f format) {
	if len(d.formats) < maxFormats {
		d.formats = append(d.formats, f)
	}
}
