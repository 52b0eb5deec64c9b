package web

import (
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

const (
	listedLineLength = 500
	maxExcerptLines  = 18
)

// listing is some lines of a source.
type listing struct {
	File  string
	Lines []listedLine
}

type listedLine struct {
	Number     int
	Text       string
	Mark       string // reached, missed, ran or at
	FollowsGap bool
}

// listingOf takes the lines that are wanted. Of two marks for one line, the later counts.
func listingOf(source *verdict.Source, isWanted func(line int) bool, marks ...lineMark) *listing {
	markOf := map[int]string{}
	for _, mark := range marks {
		for _, line := range mark.lines {
			markOf[line] = mark.name
		}
	}
	l, number := &listing{File: source.Path}, 0
	for line := range strings.Lines(source.Text) {
		if number++; isWanted(number) {
			followsGap := len(l.Lines) > 0 && l.Lines[len(l.Lines)-1].Number < number-1
			l.Lines = append(l.Lines, listedLine{number, clip(listedLineLength, strings.TrimSuffix(line, "\n")), markOf[number], followsGap})
		}
	}
	return l
}

type lineMark struct {
	name  string
	lines []int
}

func sourceAt(r *verdict.Report, role verdict.Role, path string) *verdict.Source {
	at := slices.IndexFunc(r.Sources, func(source verdict.Source) bool { return source.Role == role && source.Path == path })
	if at < 0 {
		return nil
	}
	return &r.Sources[at]
}

// pathOf returns the lines of a file that a claim's failing call ran, and the one at which it ended.
func pathOf(claim verdict.Claim, file string) (ran, at []int) {
	example := claim.Counterexample
	if example != nil && claim.File == file {
		ran = example.Ran
	}
	switch {
	case example != nil && example.At != nil && example.At.File == file:
		at = []int{example.At.Line}
	case example == nil && claim.File == file && claim.Line > 0 && claim.Status == verdict.Failed:
		at = []int{claim.Line}
	}
	return ran, at
}

// excerptOf shows where a claim broke, or where its spec is at fault. It is nil if that is not known.
func excerptOf(r *verdict.Report, claim verdict.Claim) *listing {
	source := sourceAt(r, verdict.RoleCandidate, claim.File)
	if example := claim.Counterexample; example != nil && example.At != nil && len(example.Ran) == 0 {
		source = sourceAt(r, verdict.RoleCandidate, example.At.File)
	}
	var ran, at []int
	if claim.Kind == verdict.KindSpec && claim.Spec != nil {
		source, at = sourceAt(r, verdict.RoleSpec, claim.Spec.File), []int{claim.Spec.Line}
	} else if source != nil {
		ran, at = pathOf(claim, source.Path)
	}
	if source == nil || len(ran)+len(at) == 0 {
		return nil
	}
	shown := slices.Concat(at, ran[max(0, len(ran)-maxExcerptLines):])
	if len(ran) > 0 && claim.Line > 0 {
		shown = append(shown, claim.Line)
	}
	first, last := slices.Min(shown), slices.Max(shown)
	excerpt := listingOf(source, func(line int) bool {
		return slices.Contains(shown, line) || first <= line && line <= last && last-first < maxExcerptLines
	}, lineMark{"ran", ran}, lineMark{"at", at})
	if len(excerpt.Lines) == 0 {
		return nil
	}
	return excerpt
}
