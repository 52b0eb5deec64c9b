package search

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	maxRun     = 1025 // few enough digits for any parser to read as a number
	maxSpliced = 8    // constants whose pairs the opening tries
	maxRespelt = 8    // odd numerals that it tries in each format
	maxUnits   = 24   // words that it tries after each limit
)

// oddNumerals are numbers to one parser and not to another. The likeliest come first.
var oddNumerals = []string{
	"+1", "-0", "1e2", "0x1", "1_0", " 1", "1 ", "1\n", ".5", "5.", "010", "00", "1.0", "1a", "+", "-", "--1", "+-1", "- 1", "1,000",
	"0b1", "0o7", "1E+2", "1e999", "0x1p2", "inf", "Infinity", "NaN",
}

// trapPhrases are plain text to one library and mean something to another.
var trapPhrases = slices.Concat(oddNumerals, []string{
	// Replacements, formats and patterns.
	"$&", "$$", "$1", "${a}", `\1`, `\n`, `\\`, `\"`, `""`, "%s", "%%", "%20", "%zz", "{}", "{0}", ".*", "[a]", "(a", "a|b",
	// Markup, and words that stand for values.
	"&amp;", "&#39;", "<a>", "true", "True", "null", "None", "undefined",
	// Characters whose case or length depends on their neighbours.
	"it's", "a1b", "\u0391\u03a3", "e\u0301", "\r\n", "\U0001f1e9\U0001f1ea",
})

// twins differ, though not to code that looks at the wrong unit or compares too loosely.
var twins = [][2]string{
	{"\u00e9", "\u00e8"}, {"\U0001f600", "\U0001f601"}, // the first byte, and the first UTF-16 unit
	{"\u00e0\u0101", "\u00c1\u0120"}, {"\U00010000\U00010401", "\U00010001\U00010400"}, // all bytes or units, in another order
	{"a", "\u0161"}, {"a", "\U00010061"}, // the low 8 or 16 bits
	{"\u00e9", "e\u0301"}, {"\u00df", "SS"}, {"k", "\u212a"}, {"1", "01"},
	{"Aa", "BB"}, // the commonest string hash
}

// twinInputs give an input's strings one twin and the other in turn.
func (s *Search) twinInputs(yield func(choice) bool) {
	for range 3 { // a list may be drawn too short to hold both
		for _, pair := range twins {
			turn := 0
			if !s.placeText(yield, func(string) string { turn++; return pair[turn%2] }) {
				return
			}
		}
	}
}

// phraseInputs try each phrase as a whole string, and then within one.
func (s *Search) phraseInputs(yield func(choice) bool) {
	for _, isWithin := range []bool{false, true} {
		for _, phrase := range trapPhrases {
			if !s.placeText(yield, func(drawn string) string {
				if isWithin {
					return s.generator.word() + phrase + drawn
				}
				return phrase
			}) {
				return
			}
		}
	}
}

// respeltInputs are right in every way but for the spelling of one number.
func (s *Search) respeltInputs(yield func(choice) bool) {
	for _, numeral := range oddNumerals[:maxRespelt] {
		for _, f := range slices.Concat(s.dictionary.formats, knownFormats) {
			if !s.placeText(yield, func(string) string { return s.generator.respelt(f(s.generator), numeral) }) {
				return
			}
		}
	}
}

// measureInputs put a unit after a limit of an integer type, as in "9223372036854775807ns": a parser of measures refuses either alone.
func (s *Search) measureInputs(yield func(choice) bool) {
	units := slices.DeleteFunc(slices.Clone(s.dictionary.words), func(word string) bool {
		return len(word) > 8 || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
	})
	for _, limit := range slices.DeleteFunc(slices.Clone(s.dictionary.words), func(word string) bool { return !isLimit(word) }) {
		for _, unit := range units[:min(len(units), maxUnits)] {
			if !s.placeText(yield, func(string) string { return limit + unit }) {
				return
			}
		}
	}
}

// isLimit reports whether a word spells a number at or beside a large power of two.
func isLimit(word string) bool {
	n, err := strconv.ParseUint(strings.TrimPrefix(word, "-"), 10, 64)
	return err == nil && n >= 1<<31-1 && (bits.OnesCount64(n-1) == 1 || bits.OnesCount64(n) == 1 || bits.OnesCount64(n+1) <= 1)
}

// splicedInputs hold a constant that appears only once another is replaced or removed, as in "&amp;lt;" and "..././".
func (s *Search) splicedInputs(yield func(choice) bool) {
	long := slices.DeleteFunc(slices.Clone(s.dictionary.words), func(word string) bool { return len([]rune(word)) < 2 })
	long = long[:min(len(long), maxSpliced)]
	for _, inner := range long {
		for _, outer := range long {
			first := string([]rune(outer)[:1])
			for _, text := range []string{inner + outer[len(first):], first + inner + outer[len(first):]} {
				if !s.placeText(yield, func(string) string { return text }) {
					return
				}
			}
		}
	}
}

// runInputs repeat one character, as padding does: a long string that still reads as a number, a word or a blank.
func (s *Search) runInputs(yield func(choice) bool) {
	for _, length := range s.longLengths() {
		for _, r := range slices.Concat([]rune("09a "), s.dictionary.runes[:min(len(s.dictionary.runes), 2)]) {
			if length > maxRun || !s.placeText(yield, func(string) string { return strings.Repeat(string(r), length) }) {
				return
			}
		}
	}
}

// placeText is place for the stages that costly calls can do without. It reports whether the stage should go on.
func (s *Search) placeText(yield func(choice) bool, rewrite func(drawn string) string) bool {
	return s.uses(isFreeText) && !s.hurried() && s.place(isFreeText, func(n node) { n.text = rewrite(n.text) }, yield)
}

// respelt has a numeral in place of one run of digits, so that the rest of the text still parses.
func (g *generator) respelt(text, numeral string) string {
	if !strings.ContainsAny(text, digits) {
		return text + numeral
	}
	isDigit := func(at int) bool { return 0 <= at && at < len(text) && '0' <= text[at] && text[at] <= '9' }
	from := g.IntN(strings.LastIndexAny(text, digits) + 1)
	for !isDigit(from) {
		from++
	}
	to := from
	for isDigit(from - 1) {
		from--
	}
	for isDigit(to) {
		to++
	}
	return text[:from] + numeral + text[to:]
}
