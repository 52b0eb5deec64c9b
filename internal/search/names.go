package search

import (
	"slices"

	"proofmark/internal/core/domain"
)

// commonNames are what one part of an input may well call another.
var commonNames = []string{"a", "b"}

// withNames returns a pattern in which a run of one class, such as `\w+`, is a name that fits it: a constant, an earlier
// string or a common one. Such a run is often looked up, and one of random characters is never found.
func (g *generator) withNames(p *domain.Pattern) *domain.Pattern {
	if class := classOf(p); class != nil && (p.Max == domain.Unbounded || p.Max > 1) {
		if names := oneOf(g, [][]string{commonNames, g.dictionary.words, g.texts}); len(names) > 0 {
			return spelling(oneOf(g, names), class, p)
		}
		return p
	}
	named := *p
	named.Either, named.Sequence = slices.Clone(p.Either), slices.Clone(p.Sequence)
	for _, parts := range [][]*domain.Pattern{named.Either, named.Sequence} {
		for i, part := range parts {
			parts[i] = g.withNames(part)
		}
	}
	return &named
}

// classOf returns the characters of a pattern that repeats only one.
func classOf(p *domain.Pattern) [][2]rune {
	if len(p.Sequence) == 1 && p.Sequence[0].Min == 1 && p.Sequence[0].Max == 1 {
		return classOf(p.Sequence[0])
	}
	return p.Ranges
}

// spelling returns the pattern of a name alone, or the run itself if the name does not fit it.
func spelling(name string, class [][2]rune, run *domain.Pattern) *domain.Pattern {
	exact := &domain.Pattern{Min: 1, Max: 1}
	for _, r := range name {
		if !slices.ContainsFunc(class, func(span [2]rune) bool { return span[0] <= r && r <= span[1] }) {
			return run
		}
		exact.Sequence = append(exact.Sequence, &domain.Pattern{Ranges: [][2]rune{{r, r}}, Min: 1, Max: 1})
	}
	if length := len(exact.Sequence); length < run.Min || run.Max != domain.Unbounded && length > run.Max {
		return run
	}
	return exact
}
