package verify

import (
	"cmp"
	"slices"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/search"
)

// Every mutant that is not caught at once runs a whole pool, so a pool is a small part of a search.
const (
	gatherWork      = 1_200_000
	maxEmptyBatches = 8
	poolShare       = 0.3 // of the budget
	maxPoolWork     = 500_000
	maxSampleWork   = 30_000
	sampleWork      = 100 // to send an input and compare
	sampleEvery     = 6   // of the inputs that follow the opening
	maxPoolMishaps  = 6   // calls that overran or crashed
)

// sample is an input on which the candidate meets its spec.
type sample struct {
	input *search.Input
	trial
	novel bool

	catches []int // mutants, by position
	needs   needs // to notice those
}

// pool is inputs of a subject, a law or an example, with what the spec and the candidate made of each.
type pool struct {
	*hunt
	target  target
	limits  lang.Limits // within which the candidate passed the samples
	samples []*sample   // the smallest first
	passed  map[value.Encoded]*trial
	// costliest is the most steps that the candidate took on any input.
	costliest int
	// broken are inputs on which the candidate did not meet the spec.
	broken []verdict.Witness
}

func (s *session) gatherPools() ([]*pool, error) {
	var pools []*pool
	for _, h := range s.hunts {
		if h.search == nil || isFault(s.claimsOf(append([]string{h.statement.Name}, h.functions...)...)) {
			continue
		}
		s.clock.Restart()
		general := &pool{hunt: h, target: h.target, limits: h.limits, passed: map[value.Encoded]*trial{}}
		if err := general.gather(); err != nil && s.asUndecided(err) == nil {
			return nil, err
		}
		pools = append(pools, general)
		if x, isSubject := h.target.(*subjectTarget); isSubject {
			examples, err := examplePools(h, x.Subject)
			if err != nil && s.asUndecided(err) == nil {
				return nil, err
			}
			pools = append(pools, examples...)
		}
	}
	return pools, nil
}

func examplePools(h *hunt, subject *lang.Subject) (pools []*pool, err error) {
	limits := scaled(searchLimits, 10)
	for _, example := range subject.Examples {
		target := &exampleTarget{h.session, subject, expectation(subject, example)}
		trials, err := target.try(&h.searching, []lang.Call{{Arguments: example.Arguments}}, limits)
		if err != nil {
			return pools, err
		}
		if t := &trials[0]; t.passes() {
			only := &sample{input: &search.Input{Arguments: example.Arguments}, trial: *t}
			pools = append(pools, &pool{hunt: h, target: target, limits: limits, samples: []*sample{only}, costliest: t.steps})
		}
	}
	return pools, nil
}

func (t *trial) passes() bool {
	return len(t.breaches) == 0 && (t.standing == returned || t.standing == raised)
}

// work is what a trial cost, in steps.
func (t *trial) work(limits lang.Limits) int {
	if t.wasCutShort() && (t.want.Limit == lang.OfTime || t.got.Details != nil && t.got.Limit == lang.OfTime) {
		return searchLimits.Steps * 5
	}
	return sampleWork + min(t.steps, 2*limits.Steps) + (len(t.arguments)+len(t.got.Result))/2
}

func (l *pool) isExample() bool { return l.target != l.hunt.target }

// gather searches again, in a new worker so that every branch is new, from whatever the hunt found remarkable.
func (l *pool) gather() error {
	l.searching.candidate.Close()
	inputs := l.newSearch()
	defer inputs.Close()
	seeds := slices.Concat(l.earlier(l.statement.Name), l.seeds)
	for _, kept := range l.retained {
		if kept.novel {
			seeds = append(seeds, kept.input.Arguments)
		}
	}
	sow(inputs, seeds)
	defer func() {
		slices.SortStableFunc(l.samples, func(a, b *sample) int {
			return cmp.Or(cmp.Compare(len(a.arguments), len(b.arguments)), cmp.Compare(bulk(a.input), bulk(b.input)))
		})
	}()

	seen, spent, kept, mishaps := 0, 0, 0, 0
	feed := feed{Search: inputs}
	for feed.hasMore() && (spent < gatherWork || !inputs.Opened() && spent < 3*gatherWork || seen < len(seeds)) && l.clock.Spent() < poolShare {
		limits, size, isOpening := l.limits, livelyBatch, !inputs.Opened()
		if seen < firstBatch && mishaps == 0 { // the first calls may have tables to fill
			limits, size = scaled(limits, secondChance), firstBatch
		} else if seen > len(seeds) && len(l.samples) > 0 {
			limits.Steps = maxSampleWork * l.factor
		}
		batch := feed.next(size)
		trials, err := l.run(batch, limits)
		if feed.drop(len(trials)); err != nil {
			return err
		}
		for i := range trials {
			t := &trials[i]
			novel := inputs.Observe(batch[i], t.feedback(l.factor)) || seen < len(seeds)
			cost := t.work(limits) / l.factor
			if seen, spent = seen+1, spent+cost; t.standing == overran || t.hasCrashed() {
				mishaps++
			}
			isWorthwhile := novel && kept < 2*maxPoolWork || kept < maxPoolWork && cost < maxSampleWork && (isOpening || seen%sampleEvery == 0)
			if l.admits(batch[i], t) && !batch[i].Repeat && isWorthwhile {
				l.add(batch[i], t).novel = novel
				kept += cost
			}
		}
		if mishaps > maxPoolMishaps && l.refused {
			break
		}
	}
	return nil
}

// feed hands out a search's inputs, and keeps those that a batch did not get to for the next.
type feed struct {
	*search.Search
	waiting []*search.Input
	empty   int // batches
}

func (f *feed) hasMore() bool {
	return len(f.waiting) > 0 || !f.Exhausted() && f.empty < maxEmptyBatches
}

func (f *feed) next(size int) []*search.Input {
	if f.waiting = slices.DeleteFunc(f.waiting, func(input *search.Input) bool { return !f.Affordable(input) }); len(f.waiting) == 0 {
		f.waiting = f.Next(size)
	}
	if len(f.waiting) == 0 {
		f.empty++
	}
	return f.waiting
}

func (f *feed) drop(done int) { f.waiting = f.waiting[done:] }

// run returns the candidate's trials of some inputs, as far as the first on which either side overran or crashed.
func (l *pool) run(inputs []*search.Input, limits lang.Limits) (all []trial, err error) {
	p := &pair{judge: l.searching.judge, candidate: l.searching.candidate}
	for len(all) < len(inputs) && err == nil && (len(all) == 0 || !all[len(all)-1].wasCutShort()) {
		var trials []trial
		trials, err = l.target.try(p, callsOf(inputs[len(all):], true), limits)
		all = append(all, trials...)
	}
	return all, err
}

func (t *trial) hasCrashed() bool { return t.got.Details != nil && t.got.Kind == lang.Crashed }

func (t *trial) wasCutShort() bool {
	return t.standing == overran || t.standing == skipped || t.hasCrashed()
}

// admits reports whether the candidate passed a trial, and notes one that it broke.
func (l *pool) admits(input *search.Input, t *trial) bool {
	if len(t.breaches) > 0 && !t.got.Disturbed {
		l.broken = append(l.broken, verdict.Witness{Statement: l.statement.Name, Arguments: []byte(input.Arguments)})
	}
	if t.passes() {
		l.costliest = max(l.costliest, t.got.Steps)
	}
	return t.passes() && t.got.Details != nil
}

func (l *pool) add(input *search.Input, t *trial) *sample {
	added := &sample{input: input, trial: *t}
	l.samples = append(l.samples, added)
	if _, isLaw := l.target.(*lawTarget); !isLaw {
		l.passed[t.arguments] = &added.trial
	}
	return added
}

// exchanges returns all the calls that a trial made to the candidate.
func (t *trial) exchanges() []exchange { return append(slices.Clip(t.earlier), t.got) }
