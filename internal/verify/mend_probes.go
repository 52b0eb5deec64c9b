package verify

import (
	"cmp"
	"slices"
	"time"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/search"
)

// The inputs on which edits are tried, and how a version of the candidate is marked on them.

const (
	probeWork  = 1_500_000 // to gather the probes of one ground, unless there are many
	maxProbes  = 3000
	probeShare = 0.15 // of the time, for all grounds; work in C counts no steps
	// A panel has a ground's smallest probes, and some more from the smaller half of the rest.
	panelSmallest, panelSpread = 60, 100

	// Many edits loop for ever, so a call gets few steps more than it has been seen to need.
	editSteps        = 3000
	editSlowdown     = 12
	editStepsPerByte = 20
	editTime         = 40 * time.Millisecond
	allowanceSpread  = 3 // within a batch, whose calls all get the largest
	maxDoubts        = 4 // overruns, after which the larger probes of a ground are passed over
)

// ground is a subject with its examples, or a law.
type ground struct {
	*hunt
	known map[value.Encoded]*probe
}

// probe is an input, and what the spec expects of it.
type probe struct {
	ground    *ground
	target    target
	arguments value.Encoded
	want      lang.Outcome
	steps     int // the most that a call which ended has taken, on either side
	bulk      int
	// isVital is set for an example or a counterexample, on which to overrun is to fail.
	isVital bool
}

func (p *probe) allowance() int {
	return editSteps + editSlowdown*p.steps + editStepsPerByte*len(p.arguments)
}

// mark is how a version did on a probe.
type mark uint8

const (
	unmarked mark = iota // it was not run, or says nothing
	passing
	failing
	doubtful // it overran, and may be only slow
)

func (p *probe) markOf(t *trial) mark {
	switch {
	case t.passes():
		return passing
	case len(t.breaches) > 0, t.standing == obstructed, t.standing == faulty, t.standing == overran && p.isVital:
		return failing
	case t.standing == overran:
		return doubtful
	default:
		return unmarked
	}
}

func (m *mender) gatherProbes() error {
	isWanted := func(function string) bool { return m.request.Only == nil || m.request.Only(function) }
	isUncallable := func(function string) bool { return m.cannotCall(function) != nil }
	add := func(target target, statement *lang.Statement, functions []string) {
		h := &hunt{refuter: refuter{session: m.session, target: target}, statement: statement, functions: functions}
		m.grounds = append(m.grounds, &ground{h, map[value.Encoded]*probe{}})
	}
	for _, subject := range m.described.Subjects {
		if isWanted(subject.Name) && m.staticFault(subject) == nil && !isUncallable(subject.Name) {
			add(&subjectTarget{session: m.session, Subject: subject}, &subject.Statement, []string{subject.Name})
		}
	}
	for i, law := range m.described.Laws {
		law.Functions = slices.DeleteFunc(law.Functions, m.isOtherMember)
		if law.Fault == nil && slices.ContainsFunc(law.Functions, isWanted) && !slices.ContainsFunc(law.Functions, isUncallable) {
			add(&lawTarget{m.session, law, i}, &law.Statement, append([]string{law.Name}, law.Functions...))
		}
	}
	for _, g := range m.grounds {
		probes, err := g.gather(probeWork/max(1, len(m.grounds)/2), m.clock.Spent()+probeShare/float64(len(m.grounds)))
		if err != nil {
			return err
		}
		slices.SortStableFunc(probes, func(a, b *probe) int {
			return cmp.Or(cmp.Compare(len(a.arguments), len(b.arguments)), cmp.Compare(a.bulk, b.bulk))
		})
		probes = append(g.examples(), probes...)
		m.pool = append(m.pool, probes...)
		for i, p := range probes {
			if p.isVital || i < panelSmallest || i < len(probes)/2 && i%(1+len(probes)/2/panelSpread) == 0 {
				m.panel = append(m.panel, p)
			}
		}
	}
	return nil
}

func (g *ground) examples() (probes []*probe) {
	if x, isSubject := g.target.(*subjectTarget); isSubject {
		for _, example := range x.Examples {
			p := &probe{ground: g, target: &exampleTarget{g.session, x.Subject, expectation(x.Subject, example)}, arguments: example.Arguments, isVital: true}
			if twin := g.known[example.Arguments]; twin != nil {
				p.steps = twin.steps
			}
			probes = append(probes, p)
		}
	}
	return probes
}

// gather asks only the spec, since a wrong candidate is a poor guide and may never return. A law needs both.
func (g *ground) gather(work int, until float64) (probes []*probe, err error) {
	inputs := feed{Search: g.newSearch()}
	if inputs.Search == nil {
		return nil, nil
	}
	defer inputs.Close()
	witnesses, workers := g.earlier(g.statement.Name), &pair{judge: g.searching.judge}
	seeds := slices.Clone(witnesses)
	if x, isSubject := g.target.(*subjectTarget); isSubject {
		for _, example := range x.Examples {
			seeds = append(seeds, example.Arguments)
		}
	} else {
		workers.candidate = g.searching.candidate
	}
	sow(inputs.Search, seeds)
	seen, spent := 0, 0
	wantsMore := func() bool {
		return spent < work && len(probes) < maxProbes && (len(probes) < firstBatch || g.clock.Spent() < until)
	}
	for inputs.hasMore() && (seen < len(seeds) || wantsMore()) {
		limits, size := searchLimits, livelyBatch
		if seen < len(seeds) {
			size = len(seeds) - seen
		} else if len(probes) >= firstBatch {
			limits.Steps, limits.Time = maxSampleWork, editTime
		}
		batch := inputs.next(size)
		if len(batch) == 0 {
			continue
		}
		trials, err := g.target.try(workers, callsOf(batch, true), limits)
		if err != nil {
			return nil, err
		}
		inputs.drop(len(trials))
		for i := range trials {
			t := &trials[i]
			inputs.Observe(batch[i], t.feedback(1))
			seen, spent = seen+1, spent+t.work(limits)/2
			if p := g.admit(batch[i], t); p != nil {
				p.isVital, probes = slices.Contains(witnesses, p.arguments), append(probes, p)
			}
		}
	}
	return probes, nil
}

// admit returns nil for an input that is known already, or on which the spec has nothing to say.
func (g *ground) admit(input *search.Input, t *trial) *probe {
	if g.known[input.Arguments] != nil || t.standing != returned && t.standing != raised && t.standing != overran {
		return nil
	}
	p := &probe{ground: g, target: g.target, arguments: input.Arguments, want: t.want, bulk: bulk(input)}
	if t.standing != overran {
		p.steps = t.want.Steps
	}
	g.known[input.Arguments] = p
	return p
}

// learn makes probes of the judge's counterexamples. The worker still has the version that they broke.
func (m *mender) learn(witnesses []verdict.Witness) (probes []*probe, err error) {
	for _, witness := range witnesses {
		at := slices.IndexFunc(m.grounds, func(g *ground) bool { return g.statement.Name == witness.Statement })
		if at < 0 {
			continue
		}
		g, input := m.grounds[at], &search.Input{Arguments: value.Encoded(witness.Arguments)}
		trials, err := g.target.try(&pair{judge: m.searching.judge, candidate: m.searching.candidate}, []lang.Call{{Arguments: input.Arguments}}, scaled(searchLimits, 3))
		if err != nil {
			return nil, err
		}
		g.admit(input, &trials[0])
		if p := g.known[input.Arguments]; p != nil {
			p.isVital, probes = true, append(probes, p)
			p.note(&trials[0])
			m.remember(p)
		}
	}
	return probes, nil
}

func (m *mender) remember(lesson *probe) {
	if !slices.Contains(m.lessons, lesson) {
		m.lessons = append(m.lessons, lesson)
	}
}

// note allows for the steps that a trial took, if it ended.
func (p *probe) note(t *trial) {
	if t.standing == overran {
		return
	}
	p.steps = max(p.steps, t.got.Steps)
	if len(t.earlier) == 0 && t.got.Details != nil && t.steps < 2*searchLimits.Steps {
		p.steps = max(p.steps, t.steps/4) // an ensures runs within the same limits
	}
}

// attempt runs the worker's version on one or more probes, from the first on.
func (m *mender) attempt(probes []*probe, leastSteps int) ([]trial, error) {
	workers := &pair{judge: m.searching.judge, candidate: m.searching.candidate, unused: map[value.Encoded]lang.Outcome{}}
	limits := lang.Limits{Steps: leastSteps, Bytes: searchLimits.Bytes}
	var calls []lang.Call
	for _, p := range probes {
		if p.target != probes[0].target || len(calls) == 2*livelyBatch || p.allowance() > allowanceSpread*max(leastSteps, probes[0].allowance()) {
			break
		}
		calls, workers.unused[p.arguments] = append(calls, lang.Call{Arguments: p.arguments}), p.want
		limits.Steps = max(limits.Steps, p.allowance())
	}
	limits.Time = editTime * time.Duration(1+limits.Steps/searchLimits.Steps)
	return probes[0].target.try(workers, calls, limits)
}

// runOn passes visit each probe's trial, until that returns false.
func (m *mender) runOn(probes []*probe, leastSteps int, visit func(*probe, *trial) bool) error {
	doubts := map[*ground]int{}
	for len(probes) > 0 {
		trials, err := m.attempt(probes, leastSteps)
		if err != nil {
			return err
		}
		for i := range trials {
			if !visit(probes[i], &trials[i]) {
				return nil
			}
		}
		last := probes[len(trials)-1]
		if probes = probes[len(trials):]; trials[len(trials)-1].standing != overran {
			continue
		}
		if doubts[last.ground]++; doubts[last.ground] == maxDoubts {
			probes = slices.DeleteFunc(slices.Clone(probes), func(p *probe) bool { return p.ground == last.ground && !p.isVital })
		}
	}
	return nil
}
