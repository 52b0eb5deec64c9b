package prove

import (
	"slices"

	"proofmark/internal/prove/term"
	"proofmark/internal/prove/z3"
)

// A guess is a statement about pass k of some loops, and perhaps about every index j. Guesses come from
// templates and samples and are trusted in nothing: one becomes a fact only by induction on k, here.

const (
	inductionRounds    = 2
	inductionResources = queryResources / 2
	maxNesting         = 1
)

type guess struct {
	claim    *term.Term // with its premises, over k and j
	premise  *term.Term // that the loops get as far as pass k
	triggers []*term.Term
}

// inducer proves guesses about the passes of some loops.
type inducer struct {
	*session
	knowledge
	k, j *term.Term
}

func (in *inducer) at(g guess, pass, index *term.Term) *term.Term {
	return in.Substitution([]*term.Term{in.k, in.j}, []*term.Term{pass, index})(g.claim)
}

// assumed is a guess at one pass, for every index.
func (in *inducer) assumed(g guess, pass *term.Term) term.Fact {
	fact := term.Fact{Body: in.at(g, pass, in.j)}
	if term.MentionsAny(in.j)(fact.Body) {
		fact.Variables = []*term.Term{in.j}
	}
	return fact
}

// lemma is a guess that has been proven, for every pass and index.
func (in *inducer) lemma(g guess) term.Fact {
	k := in.Symbol("k") // unlike in.k, it may be given a negative value
	fact := term.Fact{Variables: []*term.Term{k}, Body: in.Implies(in.Le(in.Zero, k), in.at(g, k, in.j))}
	if term.MentionsAny(in.j)(fact.Body) {
		fact.Variables = append(fact.Variables, in.j)
	}
	for _, trigger := range g.triggers {
		fact.Triggers = append(fact.Triggers, in.Replace(trigger, in.k, k))
	}
	return fact
}

// keepInductive returns the most guesses that hold at pass 0 and that, together, hold after a pass if they did before.
func (in *inducer) keepInductive(guesses []guess) ([]term.Fact, error) {
	pass, index := in.Counter("pass"), in.Symbol("index")
	guesses, err := in.sift(guesses, in.Zero, index, func([]guess) knowledge { return in.knowledge })
	if err != nil {
		return nil, err
	}
	step := in.knowledge
	if inner, err := in.innerLemmas(guesses, pass, index); err != nil {
		return nil, err
	} else if len(inner) > 0 {
		step = step.with(inner...)
	}
	guesses, err = in.sift(guesses, in.Plus(pass, 1), index, func(kept []guess) knowledge {
		return step.with(term.Map(kept, func(g guess) term.Fact { return in.assumed(g, pass) })...)
	})
	return term.Map(guesses, in.lemma), err
}

// sift drops guesses until all that are left follow, at a pass, from what may be assumed of them.
func (in *inducer) sift(guesses []guess, pass, index *term.Term, assuming func([]guess) knowledge) ([]guess, error) {
	for len(guesses) > 0 {
		goals := term.Map(guesses, func(g guess) *term.Term { return in.at(g, pass, index) })
		k := assuming(guesses)
		q, err := in.ask(in.ground(k, inductionRounds, in.Not(in.And(goals...))), inductionResources, goals...)
		if err != nil {
			return nil, err
		}
		if q.answer == z3.Unsat {
			return guesses, nil
		}
		var holds []bool
		if q.answer == z3.Sat {
			holds, err = q.holds(goals)
		}
		if q.answer != z3.Sat || !slices.Contains(holds, false) {
			holds, err = in.oneByOne(k, goals)
			if err == nil && !slices.Contains(holds, false) {
				return guesses, nil
			}
		}
		if err != nil {
			return nil, err
		}
		var kept []guess
		for i, g := range guesses {
			if holds[i] {
				kept = append(kept, g)
			}
		}
		guesses = kept
	}
	return nil, nil
}

func (in *inducer) oneByOne(k knowledge, goals []*term.Term) ([]bool, error) {
	holds := make([]bool, len(goals))
	for i, goal := range goals {
		q, err := in.ask(in.ground(k, inductionRounds, in.Not(goal)), inductionResources/4)
		if err != nil {
			return nil, err
		}
		holds[i] = q.answer == z3.Unsat
	}
	return holds, nil
}

// innerLemmas proves what it can of the loops that run inside one pass of the outer ones.
func (in *inducer) innerLemmas(guesses []guess, pass, index *term.Term) ([]term.Fact, error) {
	if in.nesting >= maxNesting || len(guesses) == 0 {
		return nil, nil
	}
	goals := term.Map(guesses, func(g guess) *term.Term { return in.at(g, in.Plus(pass, 1), index) })
	g := in.ground(knowledge{}, 1, goals...)
	ofPass := term.MentionsAny(pass)
	isInner := func(t *term.Term) bool {
		return t.Func.Def != nil && slices.ContainsFunc(t.Args[1:1+len(t.Func.Def.Params)], ofPass) ||
			t.Func.Role == term.Trace && ofPass(t.Args[0]) && t.Args[0] != pass && in.Sub(t.Args[0], pass).Op != term.OpConst
	}
	if !slices.ContainsFunc(g.applications, func(o occurrence) bool {
		return isInner(o.Term) && o.Func.Role != term.First && o.Func.Role != term.Pack
	}) {
		return nil, nil
	}
	inner := knowledge{facts: in.facts}
	for i, sample := range in.samples {
		for n := i % 3; n < 9 && len(inner.samples) < maxSamples; n += 3 {
			if at := sample.With(pass, n); in.isLive(at, guesses, pass) {
				inner.samples = append(inner.samples, at)
			}
		}
	}
	in.nesting++
	defer func() { in.nesting-- }()
	return in.discover(inner, g, isInner, firstStage)
}

// isLive reports whether a sample is at a pass that some guess speaks of.
func (in *inducer) isLive(sample *term.Sample, guesses []guess, pass *term.Term) bool {
	return slices.ContainsFunc(guesses, func(g guess) bool { return sample.Holds(in.Replace(g.premise, in.k, in.Plus(pass, 1))) })
}
