package portfolio

import (
	"slices"
)

// A memory keeps what was found out about goals, by their text, for all the searches of a file.
// Two goals may print alike and differ, so a proof that is put together from it is checked as a whole.
type memory struct {
	failed          map[[2]string]int // the most heartbeats with which a tactic failed on a goal
	solved          map[string]*proof
	exists          map[string]bool   // theorems of the libraries
	usages          map[string]*usage // by how a lemma is cited; nil if the file cannot read it
	isFalse         map[string]bool
	library         map[string][]string
	screened        map[string][]string
	generalisations map[string][]conjecture
	examined        map[string]bool // the conjectures that were tried
}

func newMemory() *memory {
	return &memory{
		failed: map[[2]string]int{}, solved: map[string]*proof{}, isFalse: map[string]bool{}, exists: map[string]bool{},
		usages: map[string]*usage{}, library: map[string][]string{},
		screened: map[string][]string{}, generalisations: map[string][]conjecture{}, examined: map[string]bool{},
	}
}

// A search looks for one proof, depth first. Fuel bounds its depth, and heartbeats its work.
type search struct {
	*attempt
	lemmas []*lemma
	until  int // the bench's count of heartbeats at which it gives up

	stuck []stuck
}

// A stuck goal is one that nothing closes outright.
type stuck struct {
	*goal
	inductions int // on the way to it
}

// A move is a tactic that may leave goals.
type move struct {
	tactic
	fuel        int
	isFinal     bool // it loses nothing, so if its goals cannot be closed then no other move is tried
	isGuess     bool // it may leave a false goal
	isInduction bool
	closes      bool // it is of use only if it leaves none
	heartbeats  int
}

// A place says how the search came to a goal.
type place struct{ fuel, inductions, depth int }

const deepest = 40

func (s *search) isOver() bool { return s.spent >= s.until || s.err != nil }

func (s *search) solve(g *goal, at place) *proof {
	if known := s.solved[g.Text]; known != nil && s.canCite(known) {
		return &proof{g.Names, known.tactic, known.then}
	}
	if s.isOver() || at.depth > deepest {
		return nil
	}
	s.spent++ // even a way through known goals must end
	for m := range s.moves(g, at) {
		if s.isOver() {
			break
		}
		left, ok := s.try(g, m)
		if !ok {
			continue
		}
		next := place{at.fuel - m.fuel, at.inductions, at.depth + 1}
		if m.isInduction {
			next.inductions++
		}
		if then := s.solveAll(left, next); len(then) == len(left) {
			s.solved[g.Text] = &proof{g.Names, m.tactic, then}
			return s.solved[g.Text]
		} else if m.isFinal {
			break
		}
	}
	return nil
}

// solveAll stops at the first goal that it cannot close.
func (s *search) solveAll(goals []*goal, at place) (proofs []*proof) {
	for _, g := range goals {
		p := s.solve(g, at)
		if p == nil {
			break
		}
		proofs = append(proofs, p)
	}
	return proofs
}

// try makes a move, unless it is known to fail or leads nowhere.
func (s *search) try(g *goal, m move) ([]*goal, bool) {
	const mostGoals = 24
	key := [2]string{g.Text, m.String()}
	if s.failed[key] >= m.heartbeats {
		return nil, false
	}
	before, epoch := s.spent, s.epoch
	left, ok := s.step(g, m.String(), s.lemmas, m.heartbeats)
	isBad := func(next *goal) bool { return m.closes || g.descendsFrom(next.Text) || m.isGuess && s.seemsFalse(next) }
	if ok && len(left) <= mostGoals && !slices.ContainsFunc(left, isBad) {
		return left, true
	}
	if s.failed[key] = m.heartbeats; ok || s.spent-before < m.heartbeats || s.epoch != epoch {
		s.failed[key] = inspectionLimit // more time would not help
	} else if m.isFinal && m.head == "simp only" {
		g.isUnwieldy = true
	}
	return nil, false
}

func (g *goal) descendsFrom(text string) bool {
	return g.Text == text || g.parent != nil && g.verb == "step" && g.parent.descendsFrom(text)
}

// canCite reports whether all the lemmas of a remembered proof are at hand here.
func (s *search) canCite(p *proof) bool {
	text := p.String()
	return !slices.ContainsFunc(s.pool, func(l *lemma) bool { return cites(text, l.name) && !slices.Contains(s.lemmas, l) })
}
