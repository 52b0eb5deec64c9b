package search

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"proofmark/internal/core/value"
)

// Comparison is two values that the code compared while it ran on an input. It is only a hint.
type Comparison struct {
	Site        uint32 // the place in either source
	Occurrence  uint8  // which pass of a loop
	Modulo      bool   // not a comparison: Left was reduced modulo Right
	Left, Right value.Value
}

const (
	maxHintedNodes = 48
	maxProposals   = 32 // from one input's comparisons
)

// Details of the search's own features.
const (
	wasLess uint8 = iota
	wasEqual
	wasGreater
	wasClosest
	wasRejected
)

func isNumber(v value.Value) bool { return v.Kind == value.Int || v.Kind == value.Float }

func (c *Comparison) numeric() bool { return !c.Modulo && isNumber(c.Left) && isNumber(c.Right) }

// gap is Left - Right for numbers, and for strings how much is left after their common start.
func (c *Comparison) gap() float64 {
	switch {
	case c.Left.Kind == value.Int && c.Right.Kind == value.Int:
		return c.Left.Int.Sub(c.Right.Int).Float()
	case c.numeric():
		return c.Left.Float() - c.Right.Float()
	}
	a, b := c.Left.Text, c.Right.Text
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	return float64(len(a) + len(b))
}

// learn files an input under the ways that its comparisons came out, and reports whether any was new.
func (s *Search) learn(input *Input, comparisons []Comparison, inDomain bool) (novel bool) {
	for i := range comparisons {
		c := &comparisons[i]
		if c.Modulo {
			continue
		}
		gap, outcome := c.gap(), wasEqual
		if gap < 0 {
			outcome = wasLess
		} else if gap != 0 {
			outcome = wasGreater
		}
		if s.corpus.add(s.generator, Feature{Detail: outcome, ID: c.Site}, input, inDomain) {
			novel = true
			s.dictionary.add(c.Right) // most often the side that is fixed
		}
		closest, known := s.closest[c.Site]
		if distance := math.Abs(gap); (inDomain || len(s.corpus.inside) == 0) && (!known || distance < closest/2) && !math.IsNaN(gap) {
			if len(s.closest) < maxNiches {
				s.closest[c.Site] = distance
			}
			// Nearness is sought only while it is measured in digits; floats could halve for ever.
			if known && distance >= 0x1p-10 && distance < 0x1p64 {
				s.corpus.add(s.generator, Feature{Detail: wasClosest, ID: c.Site}, input, inDomain)
				s.probeAll(input, 2)
			}
		}
	}
	return novel
}

// substitute proposes inputs in which a value that was compared is replaced by what it was compared with.
func (s *Search) substitute(input *Input, comparisons []Comparison, limit int) {
	all := nodes(nil, s.root, &input.choice)
	all = all[:min(len(all), maxHintedNodes)]
	start := s.generator.IntN(len(comparisons))
	for i := range comparisons {
		c := comparisons[(start+i)%len(comparisons)]
		if c.Modulo || c.gap() == 0 {
			continue
		}
		for at, n := range all {
			for _, replacement := range slices.Concat(s.replacements(n, c.Left, c.Right), s.replacements(n, c.Right, c.Left)) {
				if limit--; limit < 0 {
					return
				}
				s.propose(input, at, replacement)
			}
		}
	}
}

func (s *Search) replacements(n node, seen, wanted value.Value) []choice {
	if seen.Kind == value.Bytes && wanted.Kind == value.Bytes {
		seen, wanted = value.OfStr(latin1(seen.Text)), value.OfStr(latin1(wanted.Text))
	}
	switch {
	case n.kind == integer && isNumber(seen) && isNumber(wanted) && seen.Float() == n.integer.Float():
		target := wanted.Int
		if wanted.Kind == value.Float {
			target = truncate(wanted.Float())
		}
		return []choice{{integer: target}, {integer: target.Add(one)}, {integer: target.Sub(one)}}
	case n.kind == float && isNumber(seen) && isNumber(wanted) && seen.Float() == n.float:
		return floatsAround(n.shape, wanted.Float())
	case n.kind == text && seen.Kind == value.Str && wanted.Kind == value.Str && utf8.ValidString(wanted.Text):
		return replaceText(n.text, seen.Text, wanted.Text)
	case (n.kind == text || n.kind == seq) && seen.Kind == value.Int && wanted.Kind == value.Int:
		if length := len(n.kids) + utf8.RuneCountInString(n.text); seen.Int.Cmp(value.Small(length)) == 0 && wanted.Int.BitLen() < 15 {
			return []choice{s.resized(n, wanted.Int.Int()), s.resized(n, wanted.Int.Int()+1)}
		}
		return s.replaceInText(n, seen.Int, wanted.Int)
	default:
		return nil
	}
}

func floatsAround(s *shape, f float64) []choice {
	return []choice{{float: s.foldFloat(f)}, {float: s.foldFloat(math.Nextafter(f, math.Inf(1)))}, {float: s.foldFloat(math.Nextafter(f, math.Inf(-1)))}}
}

// replaceText swaps each of the first few places where seen stands, since any may be the one compared.
func replaceText(original, seen, wanted string) []choice {
	if seen == "" {
		return []choice{{text: original + wanted}}
	}
	var all []choice
	for from := 0; len(all) < 12 && utf8.ValidString(seen); {
		at := strings.Index(original[from:], seen)
		if at < 0 {
			break
		}
		all = append(all, choice{text: original[:from+at] + wanted + original[from+at+len(seen):]})
		from += at + len(seen)
	}
	return all
}

// replaceInText follows a number that was parsed from a string, or that is the code of a character.
func (s *Search) replaceInText(n node, seen, wanted value.Integer) []choice {
	if n.kind != text || seen.BitLen() > 64 || wanted.BitLen() > 64 {
		return nil
	}
	all := replaceText(n.text, seen.String(), wanted.String())
	if seen.BitLen() < 21 && wanted.BitLen() < 21 && seen.Sign() >= 0 && wanted.Sign() >= 0 {
		all = append(all, replaceText(n.text, string(rune(seen.Int())), string(rune(wanted.Int())))...)
	}
	return all
}

func (s *Search) resized(n node, length int) choice {
	length = max(length, 0)
	g := s.generator
	if n.kind == text {
		runes := []rune(n.text)
		return choice{text: string(runes[:min(length, len(runes))]) + g.run(max(0, length-len(runes)))}
	}
	c := n.clone()
	g.begin(g.style)
	for len(c.kids) < length && g.allowance > 0 && n.parts[0].depth != never {
		c.kids = append(c.kids, g.draw(n.parts[0], 1, 2))
	}
	c.kids = c.kids[:min(length, len(c.kids))]
	return c
}

// withNode returns root with the node at a position replaced. Only the path to that node is copied.
func withNode(root *choice, at int, replacement choice) choice {
	if at == 0 {
		return replacement
	}
	edited := *root
	edited.kids = slices.Clone(root.kids)
	at--
	for i := range edited.kids {
		count := root.kids[i].nodeCount()
		if at < count {
			edited.kids[i] = withNode(&root.kids[i], at, replacement)
			break
		}
		at -= count
	}
	return edited
}

func (s *Search) propose(parent *Input, at int, replacement choice) {
	if !s.hinted.full() {
		if input := s.novel(withNode(&parent.choice, at, replacement), parent.style); input != nil {
			input.Traced = input.weight <= heavyInput
			s.hinted.push(input)
		}
	}
}
