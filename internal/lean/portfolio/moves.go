package portfolio

import (
	"iter"
	"slices"
	"strings"
)

// What one tactic may spend, in heartbeats.
const (
	quickLimit  = 400
	stepLimit   = 2500
	kernelLimit = 15_000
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
				if g.isUnwieldy || m.fuel <= at.fuel && !yield(m) {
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
	hidden      []string // those that are better left folded at first
	equations   []string // those that grind can unfold
	applicable  []string
	isAtStake   bool // simp would unfold what one of the lemmas is about
}

func (s *search) factsFor(g *goal) (f facts) {
	v := s.viewOf(g)
	about, replaced := v.about(), []string{}
	f.simp, f.grind = without(s.UnprovedRules), without(s.UnprovedPatterns)
	for _, l := range s.lemmas {
		switch {
		case l.replaces != "":
			if slices.Contains(about, l.replaces) {
				f.twins, replaced = append(f.twins, l.cite), append(replaced, l.replaces)
			}
		case l.statement == "" && overlap(l.about, about) > 0 || overlap(l.about, about) == len(l.about):
			f.simp, f.grind, f.applicable = appendGiven(f.simp, l.Simp), appendGiven(f.grind, l.Grind), append(f.applicable, l.cite)
			f.isAtStake = f.isAtStake || slices.ContainsFunc(v.Definitions, func(d definition) bool {
				return d.IsDirect && !d.IsRecursive && !d.WrapsFold && !d.IsEarly && slices.Contains(l.about, d.Name)
			})
		}
	}
	for _, d := range v.Definitions {
		if slices.Contains(replaced, d.Name) || !d.IsPredicate && slices.Contains(s.sealed, d.Name) {
			continue
		}
		if !d.IsReducible && !d.WrapsFold {
			f.equations = append(f.equations, d.Cite)
		}
		if isHidden := d.WrapsFold || d.IsEarly; isHidden && d.IsDirect {
			f.hidden = append(f.hidden, d.Cite)
		} else if !isHidden && !d.Loops {
			f.plain = append(f.plain, d.Cite)
		}
	}
	return f
}

// without gives the facts that keep a tactic from using some rules.
func without(rules []string) (facts []string) {
	for _, rule := range rules {
		facts = append(facts, "-"+rule)
	}
	return facts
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

// cameBy reports whether a tactic on the way to a goal began in one of some ways.
func (g *goal) cameBy(beginnings ...string) bool {
	begins := func(beginning string) bool { return strings.HasPrefix(g.tactics, beginning) }
	return g.verb == "step" && (slices.ContainsFunc(beginnings, begins) || g.parent.cameBy(beginnings...))
}

func (s *search) simplifications(g *goal, _ place) (moves []move) {
	v, f := s.viewOf(g), s.factsFor(g)
	if !v.HasVariables {
		moves = append(each([]string{"decide", "rfl"}, move{closes: true, heartbeats: stepLimit}), each([]string{"decide +kernel"}, move{closes: true, heartbeats: kernelLimit})...)
	} else if !g.cameBy("simp_all") {
		moves = each([]string{"rfl"}, move{closes: true})
	}
	// Unfolding would hide what a lemma is about, so the lemmas come first.
	if f.isAtStake {
		moves = append(moves, move{tactic: tactic{head: "simp_all", facts: slices.Concat(f.twins, f.simp)}, closes: true, heartbeats: stepLimit},
			move{tactic: tactic{head: "grind", facts: f.grind}, closes: true, heartbeats: stepLimit})
	}
	unfold := slices.Concat(f.twins, f.plain)
	hints := slices.Compact(slices.Concat(s.hinted(g, simpHints)...))
	simp := tactic{head: "simp_all", facts: slices.Concat(unfold, f.simp, hints)}
	if given, ok := strings.CutPrefix(g.tactics, "simp_all"); ok && overlap(simp.facts, strings.Split(strings.Trim(given, " []"), ", ")) == len(simp.facts) {
		return moves
	}
	moves = append(moves, move{tactic: simp, isFinal: true, heartbeats: stepLimit})
	// The rest are for when a hypothesis, which simp_all takes as a rule, makes it loop.
	if strings.HasPrefix(g.tactics, "induction") {
		moves = append(moves, move{tactic: tactic{head: "simp", facts: slices.Concat(unfold, without(s.UnprovedRules))}, isFinal: true, heartbeats: stepLimit})
	}
	if slices.ContainsFunc(v.Definitions, func(d definition) bool { return d.IsDirect && !d.IsRecursive && slices.Contains(unfold, d.Cite) }) || len(f.twins) > 0 {
		moves = append(moves, move{tactic: tactic{"simp only", unfold, " at *"}, isFinal: true, heartbeats: stepLimit})
	}
	return moves
}

func (s *search) closers(g *goal, at place) []move {
	v, f := s.viewOf(g), s.factsFor(g)
	if len(v.Parts) > 0 && len(v.Inductions) == 0 || len(v.Parts) > 0 && at.inductions > 0 {
		return each(v.Parts, move{isFinal: true})
	}
	moves := each([]string{"omega"}, move{closes: true})
	for _, cite := range f.applicable {
		moves = append(moves, each([]string{"with_reducible apply " + cite + " <;> assumption"}, move{closes: true})...)
	}
	grind := tactic{head: strings.Join(slices.Concat(s.instances[g.Text], v.Quotients, []string{"grind"}), "\n"), facts: slices.Concat(f.equations, f.grind)}
	moves = append(moves, move{tactic: grind, closes: true, heartbeats: s.grindLimit})
	return append(moves, each(v.Parts, move{})...)
}

func (s *search) branchings(g *goal, at place) (moves []move) {
	const mostInductions = 2
	v, f := s.viewOf(g), s.factsFor(g)
	if len(v.Parts) == 0 && (len(v.Splits) == 0 || at.fuel == 0 && at.inductions == 0) && !g.cameBy("apply", "with_reducible", "unfold", "left", "right") && !slices.ContainsFunc(s.stuck, func(other stuck) bool { return other.Text == g.Text }) {
		s.stuck = append(s.stuck, stuck{g, at.inductions})
	}
	inductions := each(v.Inductions, move{fuel: inductionFuel, isInduction: true, heartbeats: stepLimit})
	if at.inductions == 0 && at.fuel >= inductionFuel && !strings.HasPrefix(g.tactics, "generalize") {
		inductions = append(each(v.Abstractions, move{isGuess: true}), inductions...)
	} else if at.inductions >= mostInductions {
		inductions = nil
	}
	if len(v.Parts) > 0 {
		return inductions
	}
	var unfold []move
	if len(f.hidden) > 0 {
		unfold = []move{{tactic: tactic{"simp only", f.hidden, " at *"}, fuel: guessFuel, heartbeats: stepLimit}}
	}
	splits := each(v.Splits, move{isFinal: at.inductions > 0 || len(inductions) == 0, heartbeats: stepLimit})
	if at.fuel == 0 && at.inductions == 0 {
		splits = nil
	}
	if len(s.proving) > 0 && at.inductions == 0 { // a law of a fold is proved of the fold
		inductions, unfold = unfold, inductions
	}
	var hypotheses []move // to use what an induction gave is part of it
	for _, guess := range v.Guesses {
		if name, isApply := strings.CutPrefix(guess, "apply "); isApply && strings.Contains(strings.Fields(name)[0], "ih") && !g.cameBy("apply") {
			hypotheses = append(hypotheses, each([]string{guess}, move{isGuess: true})...)
		}
	}
	cases := slices.DeleteFunc(each(v.Cases, move{fuel: guessFuel}), func(m move) bool {
		isStronger := func(other string) bool {
			return strings.HasPrefix(other+" ", "induction"+strings.TrimPrefix(m.head, "cases")+" ")
		}
		return at.inductions == 0 && slices.ContainsFunc(v.Inductions, isStronger) && (at.fuel <= inductionFuel || g.cameBy("cases"))
	})
	moves = slices.Concat(splits[:min(len(splits), 1)], hypotheses, inductions, unfold, cases)
	hints := slices.DeleteFunc(slices.Clone(restatements), func(h hint) bool {
		return h.constant == "List.range" && at.inductions == 0 || h.constant == "HDiv.hDiv" && len(v.Quotients) == 0
	})
	for _, theorems := range s.hinted(g, hints) {
		moves = append(moves, move{tactic: tactic{head: "simp_all", facts: slices.Concat(theorems, without(s.UnprovedRules))}, fuel: guessFuel, heartbeats: stepLimit})
	}
	for _, d := range v.Definitions {
		if d.IsDirect && d.IsRecursive {
			moves = append(moves, each([]string{"unfold " + d.Cite}, move{fuel: guessFuel})...)
		}
	}
	for _, cite := range f.applicable {
		moves = append(moves, each([]string{"with_reducible apply " + cite + " <;> try assumption"}, move{fuel: guessFuel, isGuess: true})...)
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
