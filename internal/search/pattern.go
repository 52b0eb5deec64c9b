package search

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"proofmark/internal/core/domain"
)

// A pattern is listed whole only if it has no more strings than maxLanguage, and none longer than maxListedLength.
const (
	maxLanguage     = 20_000
	maxListedLength = 1000
)

const beforeSurrogates, afterSurrogates = 0xD7FF, 0xE000

func (s *shape) simplestText() string {
	if s.pattern == nil {
		return strings.Repeat(string(simplestRunes[0]), s.minLength)
	}
	return spell(s.pattern, func(low, _ int) int { return low }, func(int) int { return 0 })
}

// spell returns a string of the pattern. repeats and index make its decisions.
func spell(p *domain.Pattern, repeats func(low, high int) int, index func(n int) int) string {
	visitsLeft := 8 * maxLength // a repeat may add no characters, so the length alone is no bound
	return string(spellWithin(&visitsLeft, nil, p, repeats, index))
}

func spellWithin(visitsLeft *int, out []rune, p *domain.Pattern, repeats func(low, high int) int, index func(n int) int) []rune {
	high := p.Max
	if high == domain.Unbounded {
		high = p.Min + maxLength
	}
	for n := repeats(p.Min, max(high, p.Min)); n > 0 && len(out) < maxLength && *visitsLeft > 0; n-- {
		*visitsLeft--
		switch {
		case len(p.Ranges) > 0:
			span := p.Ranges[index(len(p.Ranges))]
			out = append(out, span[0]+rune(index(int(span[1]-span[0])+1)))
		case len(p.Either) > 0:
			out = spellWithin(visitsLeft, out, p.Either[index(len(p.Either))], repeats, index)
		default:
			for _, part := range p.Sequence {
				out = spellWithin(visitsLeft, out, part, repeats, index)
			}
		}
	}
	return out
}

// allTexts lists every string of a text shape, or returns nil if there are too many.
func (s *shape) allTexts() []string {
	pattern := s.pattern
	if pattern == nil {
		if s.maxLength > 1 || s.maxLength > 0 && s.maxRune == unicode.MaxRune {
			return nil
		}
		pattern = &domain.Pattern{Ranges: [][2]rune{{0, min(s.maxRune, unicode.MaxLatin1)}}, Min: s.minLength, Max: s.maxLength}
	}
	// Where the limit on length is the search's own, the list must not depend on it.
	if (s.domain.MaxLength == domain.Unbounded || s.maxLength > maxListedLength) && longestMatch(pattern) > maxListedLength {
		return nil
	}
	return language(pattern, min(s.maxLength, maxListedLength))
}

// longestMatch is the length of the pattern's longest string, or some number past maxListedLength.
func longestMatch(p *domain.Pattern) int {
	once := min(len(p.Ranges), 1)
	for _, option := range p.Either {
		once = max(once, longestMatch(option))
	}
	for _, part := range p.Sequence {
		once += longestMatch(part)
	}
	if p.Max == domain.Unbounded {
		return min(once, 1) * (maxListedLength + 1)
	}
	return min(once*min(p.Max, maxListedLength+1), maxListedLength+1)
}

// language lists the pattern's strings of at most longest characters, or returns nil if there are too many.
func language(p *domain.Pattern, longest int) []string {
	once := languageOnce(p, longest)
	if once == nil || p.Min > maxListedLength {
		return nil
	}
	all, level := []string{}, []string{""}
	for n := 0; len(level) > 0; n++ {
		if n >= p.Min {
			all = append(all, level...)
		}
		if n == p.Max || n > p.Min+longest {
			break
		}
		if level = concatenate(level, once, longest); level == nil || len(all) > maxLanguage {
			return nil
		}
	}
	if len(all) == 0 {
		return nil
	}
	return all
}

func languageOnce(p *domain.Pattern, longest int) []string {
	var all []string
	for _, span := range p.Ranges {
		// Lone surrogates cannot be chosen, and a range that ends beside them may have had them taken out.
		if len(all)+int(span[1]-span[0]) > maxLanguage || span[0] <= afterSurrogates && span[1] >= beforeSurrogates {
			return nil
		}
		for r := span[0]; r <= span[1]; r++ {
			all = append(all, string(r))
		}
	}
	for _, option := range p.Either {
		some := language(option, longest)
		if all = append(all, some...); some == nil || len(all) > maxLanguage {
			return nil
		}
	}
	if all != nil {
		return all
	}
	all = []string{""}
	for _, part := range p.Sequence {
		some := language(part, longest)
		if all = concatenate(all, some, longest); some == nil || all == nil {
			return nil
		}
	}
	return all
}

func concatenate(heads, tails []string, longest int) []string {
	if len(heads)*len(tails) > maxLanguage {
		return nil
	}
	all := []string{}
	for _, head := range heads {
		for _, tail := range tails {
			if joined := head + tail; utf8.RuneCountInString(joined) <= longest {
				all = append(all, joined)
			}
		}
	}
	return all
}
