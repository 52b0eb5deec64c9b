package search

import (
	"slices"
	"strings"
	"unicode"
)

// parserSites is how many comparisons mark code that takes text as a likely parser.
const parserSites = 24

// wantsTokens reports whether to change an input by whole tokens. Few changes of single characters get past a parser.
func (s *Search) wantsTokens() bool {
	return len(s.closest) >= parserSites && s.uses(func(part *shape) bool { return part.kind == text }) && s.generator.oneIn(2)
}

// tokensOf splits a text into runs of letters and digits, and single other characters.
func tokensOf(text string) (tokens []string) {
	start, wasWord := 0, false
	for at, r := range text {
		isWord := unicode.IsLetter(r) || unicode.IsDigit(r)
		if at > 0 && (!isWord || !wasWord) {
			tokens, start = append(tokens, text[start:at]), at
		}
		wasWord = isWord
	}
	return append(tokens, text[start:])
}

// retoken changes the tokens of one of an input's strings. It may start from another, as two that are compared often differ only at the end.
func (g *generator) retoken(root *shape, parent, donor *Input) choice {
	textsOf := func(c *choice) []node {
		return slices.DeleteFunc(nodes(nil, root, c), func(n node) bool { return n.kind != text })
	}
	child := parent.choice.clone()
	own := textsOf(&child)
	if len(own) == 0 {
		return g.mutate(root, parent, donor)
	}
	g.begin(parent.style)
	target, lent := oneOf(g, own), tokensOf(oneOf(g, append(textsOf(&donor.choice), oneOf(g, own))).text)
	tokens := tokensOf(oneOf(g, own).text)
	switch at := g.IntN(len(tokens)); g.IntN(5) {
	case 0:
		tokens = tokens[:at+1]
	case 1:
		tokens = append(tokens[:max(at, g.IntN(len(tokens)+1))], lent[g.IntN(len(lent)):]...)
	case 2:
		tokens = append(tokens, g.separator(), oneOf(g, lent))
	case 3:
		tokens[at] = g.mutateText(tokens[at])
	default:
		tokens = edit(g, tokens, func() []string { return []string{oneOf(g, lent)} }, strings.Clone)
	}
	target.text = strings.Join(tokens, "")
	return child
}
