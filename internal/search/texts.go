package search

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// textMode is one way of drawing the strings of an input.
type textMode uint8

const (
	letters  textMode = iota // any run of the alphabet
	words                    // short runs and constants, with separators
	numerals                 // numbers, with separators
	nested                   // balanced pairs
	verbatim                 // constants from the sources, whole
	phrases                  // those, and trapPhrases
)

var textModes = []textMode{letters, letters, letters, letters, letters, words, words, words, numerals, nested, verbatim, verbatim, phrases}

const (
	lowercase = "abcdefghijklmnopqrstuvwxyz"
	uppercase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits    = "0123456789"
)

var alphabets = [][]rune{
	[]rune("ab"), []rune("abc"), []rune("aAbB"), []rune("ab "), []rune("01"), []rune(digits),
	[]rune(lowercase), []rune(lowercase), []rune(uppercase), []rune(lowercase + uppercase), []rune(lowercase + uppercase + "      "),
	[]rune(lowercase + digits), []rune(digits + "abcdefABCDEF"), []rune("aeiouyAEIOUYbz"), []rune("azAZ09@[`{/:"),
	[]rune(simplestRunes), []rune(simplestRunes), []rune("a1 \t\n\r"), []rune("a1.,-_/\\'\" "),
}

// trapRunes change length or meaning under case mapping, normalising, splitting, encoding or int().
var trapRunes = []rune("\x00\v\f\r\x1c\x1f\x7f\u0080\u0085\u00a0\u00ad\u00ff\u0100\u200b\u2028\u3000\ufeff\ufffd\uffff" +
	"\u00e9\u00c9\u00f1\u00df\u1e9e\u0130\u0131\u017f\u03c2\u03a3\u01c5\ufb01\u212a\u00b5\u0149\u0301\u00aa" +
	"\u00b2\u00bd\u0663\uff11\u2167\u2460\u4e00\u05d0\u0430\uff21\U0001f600\U00010400\U0001d7d8\U0010ffff" +
	"\x1d\x1e\u1680\u180e\u2000\u2007\u200a\u2029\u202f\u205f\u07ff\u0800\ud7ff\ue000\U00010000")

var separators = []string{" ", " ", " ", "", ",", ", ", ".", "-", "_", "/", ":", "\n", "  ", "=", "\t", "\r\n"}

func (g *generator) rareRune() rune {
	if !g.oneIn(4) {
		return oneOf(g, trapRunes)
	}
	if r := rune(g.IntN(1 << (7 + g.IntN(14)))); utf8.ValidRune(r) {
		return r
	}
	return unicode.MaxRune
}

func (g *generator) newAlphabet() []rune {
	d := g.dictionary
	switch roll := g.IntN(20); {
	case roll < 3 && len(d.words) > 0:
		return []rune(oneOf(g, d.words))
	case roll < 5 && len(d.runes) > 0:
		return d.runes[:1+g.IntN(len(d.runes))]
	case roll < 9 && len(d.runes) > 0:
		alphabet := slices.Clone(oneOf(g, alphabets)[:g.IntN(3)])
		for range 1 + g.IntN(4) {
			alphabet = append(alphabet, oneOf(g, d.runes))
		}
		return alphabet
	case roll >= 17:
		// A rare character with its other cases, which only some ways of ignoring case confuse.
		r := g.rareRune()
		alphabet := []rune{r, r, unicode.SimpleFold(r), unicode.ToUpper(r), unicode.ToLower(r), oneOf(g, oneOf(g, alphabets)), g.rareRune()}
		return alphabet[:2+g.IntN(len(alphabet)-1)]
	default:
		return oneOf(g, alphabets)
	}
}

func (g *generator) rune() rune {
	if g.oneIn(g.style.strayOdds) {
		if g.oneIn(2) {
			return g.rareRune()
		}
		return rune(simplestRunes[g.IntN(len(simplestRunes))])
	}
	return oneOf(g, g.style.alphabet)
}

func (g *generator) word() string {
	if g.style.texts == phrases && (len(g.dictionary.words) == 0 || g.oneIn(2)) {
		return oneOf(g, trapPhrases)
	}
	if len(g.dictionary.words) > 0 && g.oneIn(g.style.wordOdds) {
		return oneOf(g, g.dictionary.words)
	}
	return g.run(1 + g.IntN(5))
}

func (g *generator) run(length int) string {
	var out strings.Builder
	out.Grow(length)
	for range length {
		out.WriteRune(g.rune())
	}
	return out.String()
}

func (g *generator) separator() string {
	if len(g.dictionary.runes) > 0 && g.oneIn(2) {
		return string(g.dictionary.runes[g.IntN(1+g.IntN(len(g.dictionary.runes)))])
	}
	return oneOf(g, separators)
}

func (g *generator) text(s *shape, depth int) string {
	if s.pattern != nil {
		repeats := func(low, high int) int { return g.length(low, high, depth+g.IntN(3)) }
		return spell(s.pattern, repeats, g.IntN)
	}
	var drawn string
	switch {
	case len(g.texts) > 0 && g.oneIn(g.style.relateOdds):
		drawn = g.relatedText(oneOf(g, g.texts))
	case g.style.format != nil && g.room > 0:
		drawn = g.formattedText()
	default:
		drawn = g.freshText(g.length(s.minLength, s.maxLength, depth))
	}
	if drawn = g.fitted(s, drawn); len(g.texts) < maxRemembered {
		g.texts = append(g.texts, drawn)
	}
	return drawn
}

// fitted pads or cuts a string to a length that the shape allows.
func (g *generator) fitted(s *shape, drawn string) string {
	if s.minLength > 0 || len(drawn) > s.maxLength {
		runes := []rune(drawn + g.run(max(0, s.minLength-utf8.RuneCountInString(drawn))))
		drawn = string(runes[:min(len(runes), s.maxLength)])
	}
	return drawn
}

func (g *generator) freshText(length int) string {
	mode := g.style.texts
	if mode == letters || g.style.exactLength >= 0 && mode != nested {
		return g.run(length)
	}
	if mode == nested {
		return g.balanced(length / 2)
	}
	pieces := make([]string, 1+length/3)
	if mode == verbatim || mode == phrases {
		pieces = pieces[:1+g.IntN(2)*g.IntN(len(pieces))]
	}
	for i := range pieces {
		if mode == numerals {
			pieces[i] = g.numeral()
		} else {
			pieces[i] = g.word()
		}
		if i > 0 && g.oneIn(8) {
			pieces[i] = g.separator() + pieces[i]
		}
	}
	return strings.Join(pieces, g.style.separator)
}

func (g *generator) numeral() string {
	n := g.freshInteger(&shape{extent: never})
	switch {
	case n.BitLen() > 128:
		return "0"
	case g.oneIn(8):
		return "0" + n.Abs().String()
	case g.oneIn(16):
		return "+" + n.Abs().String()
	case g.oneIn(12):
		return n.String() + "." + strconv.Itoa(g.IntN(100))
	default:
		return n.String()
	}
}

// balanced nests and strings together pairs of brackets.
func (g *generator) balanced(pairs int) string {
	var out, open []byte
	for pairs > 0 || len(open) > 0 {
		if pairs > 0 && (len(open) == 0 || g.oneIn(2)) {
			pair := oneOf(g, g.style.brackets)
			out, open, pairs = append(out, pair[0]), append(open, pair[1]), pairs-1
			continue
		}
		out, open = append(out, open[len(open)-1]), open[:len(open)-1]
		if len(open) == 0 && pairs > 0 && g.style.wordOdds == 1 {
			out = append(out, g.style.separator...)
		}
	}
	return string(out)
}

// newBrackets prefers the pairs that the sources mention.
func (g *generator) newBrackets() []string {
	all := []string{"()", "[]", "{}", "<>"}
	mentioned := slices.DeleteFunc(slices.Clone(all), func(pair string) bool {
		return !slices.ContainsFunc(g.dictionary.runes, func(r rune) bool { return strings.ContainsRune(pair, r) })
	})
	if len(mentioned) > 0 {
		all = mentioned
	}
	return all[g.IntN(2)*g.IntN(len(all)):]
}

func (g *generator) relatedText(original string) string {
	runes := []rune(original)
	from, to := g.slice(len(runes))
	switch g.IntN(12) {
	case 0:
		return strings.ToUpper(original)
	case 1:
		return strings.ToLower(original)
	case 2:
		return strings.Map(unicode.SimpleFold, original)
	case 3:
		slices.Reverse(runes)
	case 4:
		return string(runes[from:to])
	case 5:
		return string(runes[:to])
	case 6:
		return string(runes[from:]) + string(runes[:from])
	case 7:
		g.Shuffle(len(runes), func(i, j int) { runes[i], runes[j] = runes[j], runes[i] })
	case 8, 9:
		return g.mutateText(original)
	}
	return string(runes)
}
