package portfolio

import (
	"iter"
	"slices"
	"strings"
)

// What one tactic may spend, in heartbeats.
const (
	quickLimit = 400
	stepLimit  = 2500
)

// What a move takes from the fuel.
const (
	guessFuel     = 1
	inductionFuel = 2
)

// moves yields what to try on a goal, cheapest first. Each kind is worked out only when those before it have failed.
func (s *search) moves(g *goal, at place) iter.Seq[move] {
	return func(yield func(move) bool) {
		if g.Tidy != "" && !yield(move{tactic: tactic{head: g.Tidy}, isFinal: true, heartbeats: stepLimit}) {
			return
		}
		for _, kind := range []func(*goal, place) []move{s.simplifications, s.closers, s.branchings, s.libraryMoves} {
			for _, m := range kind(g, at) {
				if m.fuel <= at.fuel && !yield(m) {
					return
				}
			}
		}
	}
}

func each(heads []string, like move) (moves []move) {
	for _, like.head = range heads {
		like.heartbeats = max(like.heartbeats, quickLimit)
		moves = append(moves, like)
	}
	return moves
}

// facts are what simp and grind are told about a goal.
type facts struct {
	simp, grind []string // the lemmas that each can use
	twins       []string // the lemmas that replace one definition by another
	plain       []string // the definitions that simp can unfold
	folds       []string // those that hide a fold
	loops       []string // those that only grind can
	applicable  []string
}

func (s *search) factsFor(g *goal) (f facts) {
	v := s.viewOf(g)
	about, replaced := v.about(), []string{}
	for _, l := range s.lemmas {
		switch {
		case l.replaces != "":
			if slices.Contains(about, l.replaces) {
				f.twins, replaced = append(f.twins, l.cite), append(replaced, l.replaces)
			}
		case l.statement == "" && overlap(l.about, about) > 0 || overlap(l.about, about) == len(l.about):
			f.simp, f.grind, f.applicable = appendGiven(f.simp, l.Simp), appendGiven(f.grind, l.Grind), append(f.applicable, l.cite)
		}
	}
	for _, d := range v.Definitions {
		switch {
		case slices.Contains(replaced, d.Name):
		case d.Loops:
			f.loops = append(f.loops, d.Cite)
		case d.WrapsFold:
			f.folds = append(f.folds, d.Cite)
		default:
			f.plain = append(f.plain, d.Cite)
		}
	}
	return f
}

func appendGiven(list []string, item string) []string {
	if item == "" {
		return list
	}
	return append(list, item)
}

func overlap(a, b []string) (count int) {
	for _, name := range a {
		if slices.Contains(b, name) {
			count++
		}
	}
	return count
}

// libraryFacts are theorems of Lean's that simp and grind do not use unasked, by a constant that calls for them.
var libraryFacts = []struct {
	constant    string
	simp, grind []string
}{
	{"List.Nodup", nil, []string{"List.nodup_append", "List.nodup_range"}},
	{"List.range", nil, []string{"List.range_succ"}},
	{"List.flatMap", []string{"List.length_flatMap", "List.map_const'"}, nil},
}

func (s *search) hints(g *goal) (simp, grind []string) {
	for _, known := range libraryFacts {
		if slices.Contains(s.viewOf(g).Constants, known.constant) {
			simp, grind = append(simp, known.simp...), append(grind, known.grind...)
		}
	}
	return simp, grind
}

func (s *search) simplifications(g *goal, _ place) (moves []move) {
	v, f := s.viewOf(g), s.factsFor(g)
	if !strings.HasPrefix(g.tactics, "simp_all") {
		moves = each([]string{"rfl"}, move{closes: true})
	}
	if !v.HasVariables {
		moves = append(moves, each([]string{"decide", "decide +kernel"}, move{closes: true, heartbeats: stepLimit})...)
	}
	// Unfolding would hide what a lemma is about, so the lemmas come first.
	if len(f.applicable) > 0 && slices.ContainsFunc(v.Definitions, func(d definition) bool { return d.IsDirect && !d.IsRecursive && !d.WrapsFold }) {
		moves = append(moves, move{tactic: tactic{head: "simp_all", facts: slices.Concat(f.twins, f.simp)}, closes: true, heartbeats: stepLimit},
			move{tactic: tactic{head: "grind", facts: f.grind}, closes: true, heartbeats: stepLimit})
	}
	hints, _ := s.hints(g)
	unfold := slices.Concat(f.twins, f.plain)
	return append(moves,
		move{tactic: tactic{head: "simp_all", facts: slices.Concat(unfold, f.simp, hints)}, isFinal: true, heartbeats: stepLimit},
		// A hypothesis that simp_all takes as a rule may loop.
		move{tactic: tactic{"simp only", unfold, " at *"}, isFinal: true, heartbeats: stepLimit})
}

func (s *search) closers(g *goal, at place) []move {
	v, f := s.viewOf(g), s.factsFor(g)
	if len(v.Parts) > 0 && len(v.Inductions) == 0 || len(v.Parts) > 0 && at.inductions > 0 {
		return each(v.Parts, move{isFinal: true})
	}
	_, hints := s.hints(g)
	moves := each([]string{"omega"}, move{closes: true})
	moves = append(moves, move{tactic: tactic{head: "grind", facts: slices.Concat(f.plain, f.loops, f.grind, hints)}, closes: true, heartbeats: s.grindLimit})
	for _, cite := range f.applicable {
		moves = append(moves, move{tactic: tactic{head: "apply " + cite + " <;> try assumption"}, closes: true, heartbeats: quickLimit})
	}
	return append(moves, each(v.Parts, move{})...)
}

func (s *search) branchings(g *goal, at place) (moves []move) {
	const mostInductions = 2
	v, f := s.viewOf(g), s.factsFor(g)
	if len(v.Parts) == 0 && !slices.ContainsFunc(s.stuck, func(other stuck) bool { return other.Text == g.Text }) {
		s.stuck = append(s.stuck, stuck{g, at.inductions})
	}
	inductions := each(v.Inductions, move{fuel: inductionFuel, isInduction: true, heartbeats: stepLimit})
	if at.inductions >= mostInductions {
		inductions = nil
	}
	if len(v.Parts) > 0 {
		return inductions
	}
	if slices.ContainsFunc(v.Definitions, func(d definition) bool { return d.IsDirect && d.WrapsFold }) {
		moves = append(moves, move{tactic: tactic{"simp only", f.folds, " at *"}, heartbeats: stepLimit})
	}
	splits := each(v.Splits, move{isFinal: at.inductions > 0 || len(inductions) == 0, heartbeats: stepLimit})
	if at.fuel == 0 && at.inductions == 0 {
		splits = nil
	}
	moves = slices.Concat(moves, splits[:min(len(splits), 1)], inductions, each(v.Cases, move{fuel: guessFuel}))
	for _, d := range v.Definitions {
		if d.IsDirect && d.IsRecursive {
			moves = append(moves, each([]string{"unfold " + d.Cite}, move{fuel: guessFuel})...)
		}
	}
	for _, cite := range f.applicable {
		moves = append(moves, each([]string{"apply " + cite + " <;> try assumption"}, move{fuel: guessFuel, isGuess: true})...)
	}
	return append(moves, each(v.Guesses, move{fuel: guessFuel, isGuess: true})...)
}

func (s *search) libraryMoves(g *goal, at place) []move {
	const indexLimit = 400_000 // the first request has Lean index its theorems
	if at.fuel < guessFuel || len(s.viewOf(g).Parts) > 0 {
		return nil
	}
	found, isKnown := s.library[g.Text]
	if !isKnown {
		s.ask(g, "library", nil, indexLimit, &found)
		s.library[g.Text] = found
	}
	return each(found, move{fuel: guessFuel, isGuess: true, heartbeats: stepLimit})
}
