package prove

import (
	"slices"

	"proofmark/internal/prove/symbolic"
	"proofmark/internal/prove/term"
)

const (
	maxLoops   = 14
	maxSamples = 90
	maxRows    = 260
	maxPasses  = 12 // looked at in one sample
)

// stage says how hard to look for lemmas. Later stages add guesses that make every query slower.
type stage int

const (
	firstStage  stage = iota // linear relations, bounds, and what the goal says
	secondStage              // also polynomials, and loops that run in opposite directions
)

// loop is the variables of one Def, with given parameters, as far as the pass at which a query uses them.
type loop struct {
	end     *term.Term
	reached *term.Term
	params  []*term.Term
	scalars []*term.Term // at pass k
	arrays  []*term.Term // at pass k and index j
}

// runs says that the loop gets as far as a pass.
func (in *inducer) runs(l *loop, pass *term.Term) *term.Term {
	return in.And(l.reached, in.Le(in.Zero, pass), in.Implies(in.EndsOf(l.end), in.Le(pass, l.end)))
}

// loopsIn lists the loops whose variables a query reads, and then those that these read.
func (in *inducer) loopsIn(g *grounder, wanted func(*term.Term) bool) []*loop {
	var loops []*loop
	byInstance := map[string]*loop{}
	var add func(t, end *term.Term)
	add = func(t, end *term.Term) {
		name, def := symbolic.Instance(t), t.Func.Def
		if byInstance[name] != nil || len(loops) >= maxLoops {
			return
		}
		l := &loop{end: end, reached: in.hints.Reached[name], params: t.Args[1 : 1+len(def.Params)]}
		if end.Op == term.OpApply && end.Func.Role == term.Exit {
			l.reached = end.Args[0]
		}
		if l.reached == nil || in.hasHoles(l.reached) {
			l.reached = in.True
		}
		byInstance[name], loops = l, append(loops, l)
		for i, f := range def.Funcs {
			switch args := append([]*term.Term{in.k}, l.params...); len(def.States[i].Indices) {
			case 0:
				l.scalars = append(l.scalars, in.Apply(f, args...))
			case 1:
				l.arrays = append(l.arrays, in.Apply(f, append(args, in.j)...))
			}
		}
		term.Walk(term.Map(slices.Concat(l.scalars, l.arrays), in.Next), func(read *term.Term) bool {
			if isTrace(read) && read.Args[0] == in.k && !slices.ContainsFunc(read.Args[1:1+len(read.Func.Def.Params)], in.varies) {
				add(read, end)
			}
			return true
		})
	}
	// A variable that is read at a loop's own end says best how far that loop runs.
	for _, isEnd := range []func(*term.Term) bool{isOwnEnd, func(*term.Term) bool { return true }} {
		for _, o := range g.applications {
			if isTrace(o.Term) && wanted(o.Term) && o.round <= in.nesting && isEnd(o.Term) {
				add(o.Term, in.endOf(o.Args[0]))
			}
		}
	}
	return loops
}

func isTrace(t *term.Term) bool { return t.Op == term.OpApply && t.Func.Role == term.Trace }

func isOwnEnd(trace *term.Term) bool { return trace.Args[0].Op != term.OpSum }

// endOf sees through a read one pass before or after the end of a loop that may not have one.
func (in *inducer) endOf(pass *term.Term) *term.Term {
	if _, _, atoms := pass.Parts(); len(atoms) == 1 && in.EndsOf(atoms[0]) != in.True {
		return atoms[0]
	}
	return pass
}

func (in *inducer) varies(t *term.Term) bool { return term.MentionsAny(in.k, in.j)(t) }

// hasHoles reports whether a hint was made inside another loop, and so speaks of that one's unknowns.
func (in *inducer) hasHoles(t *term.Term) bool {
	return term.Mentions(func(f *term.Func) bool { return f.Local })(t)
}

// discover proves lemmas about the wanted loops of a query, and that those with no set length end.
func (s *session) discover(k knowledge, g *grounder, wanted func(*term.Term) bool, stage stage) ([]term.Fact, error) {
	in := &inducer{session: s, knowledge: k, k: s.Counter("k"), j: s.Symbol("j")}
	// Some invariants need to know that a loop ends, and some loops end only by their invariants.
	lemmas, err := in.endings(g, wanted)
	if err != nil {
		return nil, err
	}
	in.knowledge = k.with(lemmas...)
	guesser := &guesser{inducer: in, query: g, stage: stage, tried: map[*term.Term]bool{}}
	guesser.guessAll(in.loopsIn(g, wanted))
	invariants, err := in.keepInductive(guesser.guesses)
	if err != nil || len(invariants) == 0 {
		return lemmas, err
	}
	in.knowledge = in.with(invariants...)
	more, err := in.endings(g, wanted)
	return slices.Concat(lemmas, invariants, more), err
}

// endings proves what it can of the termination that is not known yet.
func (in *inducer) endings(g *grounder, wanted func(*term.Term) bool) (lemmas []term.Fact, err error) {
	for _, o := range g.applications {
		isKnown := func(fact term.Fact) bool { return fact.Body == in.EndsOf(o.Term) }
		if o.Func.Role != term.Exit || !wanted(o.Term) || o.round > in.nesting || slices.ContainsFunc(in.facts, isKnown) {
			continue
		}
		ends, err := in.terminates(o.Term)
		if err != nil {
			return nil, err
		}
		if ends {
			lemmas = append(lemmas, known(in.EndsOf(o.Term)))
		}
	}
	return lemmas, nil
}

// terminates looks for a measure that is never negative and that falls with every pass that is not the last.
func (in *inducer) terminates(exit *term.Term) (bool, error) {
	pass := in.Counter("pass")
	next := in.Plus(pass, 1)
	// If the loop never ended, every pass would go on; so the measure need only fall on that assumption.
	endless := in.with(known(in.Not(in.EndsOf(exit))), known(in.Not(in.BodyAt(exit, pass))), known(in.Not(in.BodyAt(exit, next))), known(exit.Args[0]))
	for _, measure := range in.measures(exit) {
		// The first pass may set things in order, as when Euclid's algorithm swaps its arguments.
		before, after := in.Replace(measure, in.k, next), in.Replace(measure, in.k, in.Plus(next, 1))
		goesOn := known(in.Not(in.BodyAt(exit, in.Plus(next, 1))))
		_, falls, err := in.follows(endless.with(goesOn), in.And(in.Le(in.Zero, before), in.Lt(after, before)), inductionRounds)
		if falls || err != nil {
			return falls, err
		}
	}
	return false, nil
}

const maxMeasures = 4

// measures proposes distances to the conditions that end a loop, and keeps those that fall on the samples.
func (in *inducer) measures(exit *term.Term) []*term.Term {
	var distances, sums []*term.Term
	term.Walk([]*term.Term{in.BodyAt(exit, in.k)}, func(t *term.Term) bool {
		if (t.Op == term.OpAtMostZero || t.Op == term.OpIsZero) && in.varies(t) {
			distances = append(distances, t.Args[0])
		} else if isTrace(t) && !t.IsBool && t.Args[0] == in.k {
			distances, sums = append(distances, t), append(sums, in.Abs(t))
		}
		return in.varies(t)
	})
	var all []*term.Term
	for _, distance := range distances {
		all = append(all, distance, in.Neg(distance), in.Abs(distance))
	}
	if len(sums) > 1 {
		all = append(all, in.Add(sums[0], sums[1]))
	}
	all = slices.DeleteFunc(all, func(measure *term.Term) bool {
		for pass := 1; pass < 5; pass++ {
			before, after := in.Replace(measure, in.k, in.Int(pass)), in.Replace(measure, in.k, in.Int(pass+1))
			wrong := in.And(in.Lt(in.Int(pass), exit), in.Or(in.Lt(before, in.Zero), in.And(in.Lt(in.Int(pass+1), exit), in.Le(before, after))))
			if slices.ContainsFunc(in.samples, func(sample *term.Sample) bool { return sample.Holds(wrong) }) {
				return true
			}
		}
		return false
	})
	return all[:min(len(all), maxMeasures)]
}
