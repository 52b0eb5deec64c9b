package verify

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// Which lines of a version are to blame, and so which edits come first.

const (
	maxTraced       = 40 // passing probes of a ground, and as many failing ones
	maxTracedCalls  = 12 // of a law's
	maxSuspectLines = 80
	maxSuspects     = 5
	// suspicionWeight is how much rarer a slip on the likeliest line may be than one on the least likely, and still come first.
	suspicionWeight = 3
)

// stage is a version of the candidate that still fails, from which edits are tried.
type stage struct {
	edits  []lang.Tweak // that led to it
	panel  []*probe
	marks  map[*probe]mark
	trials map[*probe]*trial
	// failed and passed are the probes that were traced.
	failed, passed []*probe
	// isSplit says that no line is run by all that fail, so that no one edit can be enough.
	isSplit bool

	suspects []verdict.Position
	options  []*option // that have not been tried, in order
	steps    []*step
	// settled are probes of the functions that the last edit seemed to mend in full.
	settled  []*probe
	descents int
}

// suspect is a line that failing probes run.
type suspect struct {
	draft    lang.Draft
	line     int
	failed   []*probe
	hasEdits bool
	ochiai   float64
	screen   []*probe // a few of failed
	control  []*probe // a few that pass through it
}

// option is an edit to try.
type option struct {
	lang.Tweak
	*suspect
	rank    float64
	variant lang.Variant
}

// become reports whether a version loads.
func (m *mender) become(variant lang.Variant) (bool, error) {
	if variant == nil {
		return false, nil
	}
	err := m.searching.candidate.Become(variant, m.patience)
	if load := (*lang.LoadError)(nil); errors.As(err, &load) {
		return false, nil
	}
	return err == nil, err
}

// open examines the version that an edit makes of a stage, or with neither, the candidate. It returns nil if nothing fails.
func (m *mender) open(from *stage, o *option, drafts []lang.Draft) (*stage, error) {
	s := &stage{marks: map[*probe]mark{}, trials: map[*probe]*trial{}, panel: appendNewProbes(m.panel, m.lessons)}
	if from != nil {
		draft, err := o.draft.With(o.Tweak)
		if draft == nil || err != nil {
			return nil, err
		}
		s.edits, drafts = append(slices.Clip(from.edits), o.Tweak), []lang.Draft{draft}
	}
	variants, err := drafts[0].Compile([]lang.Tweak{{}})
	if err != nil {
		return nil, err
	}
	if loads, err := m.become(variants[0]); !loads {
		return nil, err
	}
	if err := m.markAll(s); err != nil || len(s.failed) == 0 {
		return nil, err
	}
	suspects, err := m.locate(s, drafts)
	if err != nil {
		return nil, err
	}
	return s, s.listOptions(drafts, suspects)
}

func appendNewProbes(probes, more []*probe) []*probe {
	return slices.Concat(probes, slices.DeleteFunc(slices.Clone(more), func(p *probe) bool { return slices.Contains(probes, p) }))
}

// markAll marks the panel, which gains probes from the pool if few of its own fail.
func (m *mender) markAll(s *stage) error {
	failures := 0
	note := func(p *probe, t *trial) bool {
		if s.marks[p], s.trials[p] = p.markOf(t), t; s.marks[p] == failing {
			failures++
		}
		p.note(t)
		return true
	}
	if err := m.runOn(s.panel, searchLimits.Steps, note); err != nil {
		return err
	}
	if failures < screenSize {
		rest := slices.DeleteFunc(slices.Clone(m.pool), func(p *probe) bool { return s.trials[p] != nil })
		err := m.runOn(rest, 0, func(p *probe, t *trial) bool {
			if p.markOf(t) == failing {
				s.panel = appendNewProbes(s.panel, []*probe{p})
				note(p, t)
			}
			return failures < 2*screenSize
		})
		if err != nil {
			return err
		}
	}
	for _, g := range m.grounds {
		marked := func(wanted mark) []*probe {
			return slices.DeleteFunc(slices.Clone(s.panel), func(p *probe) bool { return p.ground != g || s.marks[p] != wanted })
		}
		s.failed, s.passed = append(s.failed, spread(marked(failing), maxTraced)...), append(s.passed, spread(marked(passing), maxTraced)...)
	}
	// With nothing else to go by, the smallest call that overran is taken not to end.
	if at := slices.IndexFunc(s.panel, func(p *probe) bool { return s.marks[p] == doubtful }); at >= 0 && len(s.failed) == 0 && len(s.edits) == 0 {
		s.panel[at].isVital, s.marks[s.panel[at]], s.failed = true, failing, s.panel[at:at+1]
	}
	return nil
}

// spread picks about so many probes at even steps, and the vital ones, up to as many again.
func spread(probes []*probe, count int) (picked []*probe) {
	vital := 0
	for i, p := range probes {
		if p.isVital {
			vital++
		}
		if p.isVital && vital <= count || i%(1+(len(probes)-1)/count) == 0 {
			picked = append(picked, p)
		}
	}
	return picked
}

// locate ranks lines by Ochiai's measure: how nearly the probes that run a line are just those that fail.
func (m *mender) locate(s *stage, drafts []lang.Draft) (suspects []*suspect, err error) {
	for _, draft := range drafts {
		byLine := map[int]*suspect{}
		for _, p := range slices.Concat(s.failed, s.passed) {
			lines, err := m.trace(draft, p, s.trials[p])
			if err != nil {
				return nil, err
			}
			for _, line := range lines {
				if s.marks[p] == failing {
					byLine[line] = cmp.Or(byLine[line], &suspect{draft: draft, line: line})
					byLine[line].failed = append(byLine[line].failed, p)
				} else if byLine[line] != nil {
					byLine[line].control = append(byLine[line].control, p)
				}
			}
			if len(byLine) == 0 && s.marks[p] != failing {
				break
			}
		}
		for _, line := range slices.Sorted(maps.Keys(byLine)) {
			suspects = append(suspects, byLine[line])
		}
	}
	s.isSplit = true
	for _, each := range suspects {
		failed := len(each.failed)
		each.ochiai = float64(failed) / math.Sqrt(float64(len(s.failed)*(failed+len(each.control))))
		each.screen, each.control = spread(each.failed, screenSize), spread(each.control, screenSize)
		s.isSplit = s.isSplit && failed < len(s.failed)
	}
	slices.SortStableFunc(suspects, func(a, b *suspect) int { return cmp.Compare(b.ochiai, a.ochiai) })
	return suspects[:min(len(suspects), maxSuspectLines)], nil
}

// trace returns the lines of a file that a trial's calls run.
func (m *mender) trace(draft lang.Draft, p *probe, t *trial) (lines []int, err error) {
	exchanges := t.exchanges()
	for _, e := range exchanges[max(0, len(exchanges)-maxTracedCalls):] {
		if e.call.Function == "" {
			continue
		}
		outcomes, err := m.searching.candidate.Run(lang.Batch{
			Request: draft.Tracer(), Calls: []lang.Call{{Function: e.call.Function, Arguments: e.call.Arguments}},
			Limits: lang.Limits{Steps: p.allowance(), Time: searchLimits.Time, Bytes: searchLimits.Bytes},
		})
		if err != nil {
			return nil, err
		}
		for _, line := range outcomes[0].Reached {
			lines = append(lines, int(line))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines), nil
}

func (s *stage) listOptions(drafts []lang.Draft, suspects []*suspect) error {
	for _, draft := range drafts {
		var lines []int
		byLine := map[int]*suspect{}
		for _, each := range suspects {
			if each.draft == draft {
				lines, byLine[each.line] = append(lines, each.line), each
			}
		}
		if len(lines) == 0 {
			continue
		}
		edits, err := draft.Edits(lines)
		if err != nil {
			return err
		}
		for _, edit := range edits {
			if at := byLine[edit.Suspect]; at != nil {
				at.hasEdits = at.hasEdits || edit.Line == at.line
				s.options = append(s.options, &option{Tweak: edit, suspect: at, rank: edit.Rarity + suspicionWeight*(1-at.ochiai/suspects[0].ochiai)})
			}
		}
	}
	slices.SortStableFunc(s.options, func(a, b *option) int { return cmp.Compare(a.rank, b.rank) })
	for _, each := range suspects {
		if each.hasEdits && len(s.suspects) < maxSuspects {
			s.suspects = append(s.suspects, verdict.Position{File: each.draft.File(), Line: each.line})
		}
	}
	return nil
}
