package web

import (
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

// What one page shows of a run's sources. A bundle has all of them.
const (
	maxSourcesShown = 40
	maxLinesOfFile  = 2000
	maxLinesOfPage  = 6000
)

type sourceView struct {
	verdict.Source
	Listing   *listing
	MoreLines int
	IsOpen    bool
	// Remark says how much a line that was never reached should worry the reader.
	Remark string
}

func sourcesOf(r *verdict.Report) (views capped[sourceView]) {
	sources := slices.Clone(r.Sources)
	if r.Lean != nil {
		sources = leanSources(r)
	}
	isMeasured := map[bool]int{true: 1}
	slices.SortStableFunc(sources, func(a, b verdict.Source) int { return isMeasured[b.Lines != nil] - isMeasured[a.Lines != nil] })
	shown, room := capAt(maxSourcesShown, sources), maxLinesOfPage
	for i, source := range shown.Shown {
		v := sourceView{Source: source, IsOpen: i == 0 && r.Project == nil && r.Change == nil && r.Lean == nil}
		var marks []lineMark
		if source.Lines != nil {
			marks, v.Remark = []lineMark{{"reached", source.Lines.Reached}, {"missed", source.Lines.Missed}}, remarkOn(r, source)
		}
		v.Listing = listingOf(&source, func(line int) bool { return line <= min(room, maxLinesOfFile) }, marks...)
		room -= len(v.Listing.Lines)
		for range strings.Lines(source.Text) {
			v.MoreLines++
		}
		v.MoreLines -= len(v.Listing.Lines)
		views.Shown = append(views.Shown, v)
	}
	views.More = shown.More
	return views
}

func remarkOn(r *verdict.Report, source verdict.Source) string {
	has := func(status verdict.Status) bool {
		return slices.ContainsFunc(r.Claims, func(claim verdict.Claim) bool { return claim.File == source.Path && claim.Status == status })
	}
	switch {
	case len(source.Lines.Missed) == 0:
		return ""
	case has(verdict.Failed):
		return "The search ends soon after a failure, so it might have reached more."
	case has(verdict.Proven) && !slices.ContainsFunc(r.Subjects, func(s verdict.Subject) bool { return s.File == source.Path && s.Status != verdict.Proven }):
		return "A proof ends the search early. It holds for every input of its domain, whichever lines they run."
	default:
		return "Nothing was learnt about a line that no input reached. An example that reaches it would help."
	}
}

// Statements counts those that coverage is measured on.
func (v sourceView) Statements() int { return len(v.Lines.Reached) + len(v.Lines.Missed) }
