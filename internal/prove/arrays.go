package prove

import (
	"slices"

	"proofmark/internal/prove/term"
)

// writes returns the positions at which pass k changes an array.
func (g *guesser) writes(array *term.Term) []*term.Term {
	var positions []*term.Term
	term.Walk([]*term.Term{g.Next(array)}, func(t *term.Term) bool {
		if !isComparison(t) {
			return true
		}
		slope, rest := g.Split(t.Args[0], g.j)
		if rest == nil || slope.Sign() == 0 || slope.BitLen() != 1 {
			return false
		}
		position := g.Scale(slope.Neg(), rest)
		if t.Op == term.OpAtMostZero && slope.Sign() > 0 { // j <= length-1, as for an append
			position = g.Plus(position, 1)
		}
		if !slices.Contains(positions, position) && len(positions) < 4 {
			positions = append(positions, position)
		}
		return false
	})
	return positions
}

// written says that index j lies between where some write began and where it has come to.
func (g *guesser) written(array *term.Term) *term.Term {
	return g.Or(term.Map(g.writes(array), func(now *term.Term) *term.Term {
		start := g.Replace(now, g.k, g.Zero)
		return g.Or(g.Within(start, g.j, now), g.Within(g.Plus(now, 1), g.j, g.Plus(start, 1)))
	})...)
}

// proposeOverIndices proposes a claim for every index, or else for each part of an array that has been written.
func (g *guesser) proposeOverIndices(v *view, array, claim *term.Term) {
	regions := []*term.Term{g.written(array)}
	for _, position := range g.writes(array) {
		regions = append(regions, g.Within(g.Zero, g.j, position))
	}
	g.propose(v, claim)
	for _, region := range regions {
		g.propose(v, g.Implies(region, claim))
	}
}

// arrays proposes that what has not been written is as it was, and that what has is as the goal wants it.
func (g *guesser) arrays(v *view) {
	l := v.loops[0]
	for _, array := range l.arrays {
		g.propose(v, g.Or(g.written(array), g.Eq(array, g.AtPass(array, g.Zero))))
		for _, claim := range g.generalised(l, isComparison) {
			var read *term.Term
			term.Walk([]*term.Term{claim}, func(t *term.Term) bool {
				if t.Func == array.Func && t.Args[0] == g.k && read == nil {
					read = t
				}
				return true
			})
			if read == nil {
				continue
			}
			for _, position := range g.positions() {
				if slope, rest := g.Split(read.Indices()[0], position); rest != nil && slope.BitLen() == 1 {
					anywhere := g.Replace(claim, position, g.Scale(slope, g.Sub(g.j, rest)))
					g.proposeOverIndices(v, array, anywhere)
					g.proposeOverIndices(v, array, g.Not(anywhere))
				}
			}
		}
	}
}
