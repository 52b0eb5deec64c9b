package verify

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"proofmark/internal/lang"
)

// The order in which edits are tried, alone and on top of each other.

const (
	screenSize    = 8
	compileBatch  = 24
	commonRarity  = 2.5 // up to which a slip is tried as the second of a pair before any rarer one
	maxSteps      = 24  // first edits of a pair
	maxAlike      = 2   // of those, that pass the same probes
	maxEdits      = 4   // in a file with several wrong functions
	maxDescents   = 2
	doubtSlowdown = 30
)

// errMisled ends the search from an edit that seemed to mend its function, and did not.
var errMisled = errors.New("an earlier edit was wrong")

// step is an edit that makes more probes pass and breaks none.
type step struct {
	*option
	gain  int
	marks string
	stage *stage
}

// showing is how an edit did on a stage's panel.
type showing struct {
	gain     int
	marks    []byte
	unmended []*probe
	doubt    *probe // the first on which it overran
}

// explore tries each edit of a stage, and then pairs.
func (m *mender) explore(s *stage) error {
	if err := m.sweep(s, math.Inf(1)); err != nil {
		return err
	}
	steps := s.bestSteps()
	for _, rarity := range []float64{commonRarity, math.Inf(1)} {
		for _, each := range steps {
			var err error
			if rarity == commonRarity {
				each.stage, err = m.open(s, each.option, nil)
			}
			if each.stage != nil && err == nil {
				err = m.sweep(each.stage, rarity)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// bestSteps weighs what a first edit gains against how unlikely it is.
func (s *stage) bestSteps() []*step {
	most := 1
	for _, each := range s.steps {
		most = max(most, each.gain)
	}
	rank := func(each *step) float64 { return each.rank + suspicionWeight*(1-float64(each.gain)/float64(most)) }
	slices.SortStableFunc(s.steps, func(a, b *step) int { return cmp.Compare(rank(a), rank(b)) })
	alike := map[string]int{}
	steps := slices.DeleteFunc(s.steps, func(each *step) bool {
		alike[each.marks]++
		return alike[each.marks] > maxAlike
	})
	return steps[:min(len(steps), maxSteps)]
}

// sweep tries the edits of a stage up to some rarity. Those that may be endless go to the judge last, as it is slow to tell.
func (m *mender) sweep(s *stage, rarity float64) error {
	isRarer := func(o *option) bool { return o.Rarity > rarity }
	options := slices.DeleteFunc(slices.Clone(s.options), isRarer)
	s.options = slices.DeleteFunc(s.options, func(o *option) bool { return !isRarer(o) })
	var doubted []*option
	for batch := range slices.Chunk(options, compileBatch) {
		if err := compileAll(batch); err != nil {
			return err
		}
		for _, o := range batch {
			m.Tried++
			isDoubted, err := m.audition(s, o, false)
			if err != nil {
				return err
			}
			if isDoubted {
				doubted = append(doubted, o)
			} else {
				o.variant = nil
			}
		}
		// Slow code has only doubted repairs, which must not wait for every rare edit.
		for len(doubted) > 0 && (batch[len(batch)-1].rank > doubted[0].rank+1 || batch[len(batch)-1] == options[len(options)-1]) {
			if _, err := m.audition(s, doubted[0], true); err != nil {
				return err
			}
			doubted = doubted[1:]
		}
	}
	return nil
}

func compileAll(options []*option) error {
	for len(options) > 0 {
		var edits []lang.Tweak
		for _, o := range options {
			if o.draft != options[0].draft {
				break
			}
			edits = append(edits, o.Tweak)
		}
		variants, err := options[0].draft.Compile(edits)
		if err != nil {
			return err
		}
		for i := range edits {
			options[i].variant = variants[i]
		}
		options = options[len(edits):]
	}
	return nil
}

// audition takes an edit as far as it gets: the panel, the pool, the judge. Unless lenient, it stops short of the
// judge and says so if the edit overran anywhere.
func (m *mender) audition(s *stage, o *option, isLenient bool) (isDoubted bool, err error) {
	if loads, err := m.become(o.variant); !loads {
		return false, err
	}
	shown, err := m.screen(s, o)
	if shown != nil && err == nil && len(shown.unmended) == 0 {
		err = m.facePool(shown)
	}
	if shown != nil && err == nil && len(shown.unmended) == 0 && shown.doubt != nil {
		err = m.resolveDoubt(shown)
	}
	if load := (*lang.LoadError)(nil); errors.As(err, &load) { // it lost its worker, and does not load in a new one
		return false, nil
	}
	if shown == nil || err != nil {
		return false, err
	}
	if len(shown.unmended) == 0 {
		if shown.doubt != nil && !isLenient {
			return true, nil
		}
		if shown.unmended, err = m.offer(s, o); len(shown.unmended) == 0 || err != nil {
			return false, err
		}
	}
	return false, m.buildOn(s, o, shown)
}

// screen returns nil as soon as an edit is seen to mend nothing, or to break something.
func (m *mender) screen(s *stage, o *option) (*showing, error) {
	helps, harms := false, false
	err := m.runOn(o.screen, 0, func(p *probe, t *trial) bool {
		helps = p.markOf(t) == passing
		return !helps && !t.wasCutShort()
	})
	if !helps || err != nil {
		return nil, err
	}
	shown := &showing{}
	note := func(p *probe, t *trial) bool {
		before, now := s.marks[p], p.markOf(t)
		switch {
		case before == passing && (now == failing || now == doubtful):
			harms = true
		case now == failing, before == failing && now == unmarked:
			shown.unmended = append(shown.unmended, p)
		case now == doubtful:
			shown.doubt = cmp.Or(shown.doubt, p)
		case now == passing && before != passing:
			shown.gain++
		}
		shown.marks = append(shown.marks, byte(now))
		return !harms
	}
	for _, probes := range [][]*probe{o.control, s.panel} {
		*shown = showing{}
		if err := m.runOn(probes, 0, note); harms || err != nil {
			return nil, err
		}
	}
	return shown, nil
}

// facePool runs an edit that has passed its panel as far as its first failure.
func (m *mender) facePool(shown *showing) error {
	return m.runOn(slices.Concat(m.lessons, m.pool), 0, func(p *probe, t *trial) bool {
		switch p.markOf(t) {
		case failing:
			m.remember(p)
			shown.unmended, shown.marks = []*probe{p}, append(shown.marks, p.arguments...)
		case doubtful:
			shown.doubt = cmp.Or(shown.doubt, p)
		default:
		}
		return len(shown.unmended) == 0
	})
}

// resolveDoubt tells slow from endless. Probes come in order of size, so slow code overruns its first by little.
func (m *mender) resolveDoubt(shown *showing) error {
	return m.runOn([]*probe{shown.doubt}, doubtSlowdown*shown.doubt.allowance(), func(p *probe, t *trial) bool {
		switch p.markOf(t) {
		case passing:
			shown.doubt = nil
		case failing:
			p.note(t)
			m.remember(p)
			shown.unmended = []*probe{p}
		default:
		}
		return false
	})
}

// buildOn keeps an edit that helps for the pairs. If it mends one function of several, the search goes on from it at once.
func (m *mender) buildOn(s *stage, o *option, shown *showing) error {
	shares := func(probes []*probe, p *probe) bool {
		return slices.ContainsFunc(probes, func(other *probe) bool { return other.ground == p.ground })
	}
	if slices.ContainsFunc(shown.unmended, func(p *probe) bool { return shares(s.settled, p) }) {
		return errMisled
	}
	mendsItsOwn := !slices.ContainsFunc(shown.unmended, func(p *probe) bool { return shares(o.failed, p) })
	if !s.isSplit || !mendsItsOwn || len(s.edits)+2 > maxEdits {
		s.steps = append(s.steps, &step{option: o, gain: shown.gain, marks: string(shown.marks)})
		return nil
	}
	if s.descents == maxDescents {
		return nil
	}
	next, err := m.open(s, o, nil)
	if next == nil || err != nil {
		return err
	}
	if slices.ContainsFunc(next.failed, func(p *probe) bool { return shares(o.failed, p) }) {
		return nil
	}
	next.settled = o.failed
	if err = m.explore(next); errors.Is(err, errMisled) {
		return nil
	}
	s.descents++
	return err
}
