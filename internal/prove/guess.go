package prove

import (
	"slices"

	"proofmark/internal/core/value"
	"proofmark/internal/prove/term"
)

const (
	maxGuesses   = 120
	maxAtoms     = 10
	maxPairs     = 24
	maxDriftBits = 56
)

// guesser proposes statements about loops that hold on every sample. See induction.go for what becomes of them.
type guesser struct {
	*inducer
	query   *grounder
	stage   stage
	guesses []guess
	tried   map[*term.Term]bool
	passes  map[*term.Sample][]*term.Sample // each sample with k set to 0, 1, ...
}

// view is some variables at pass k, with the rows of samples in which their loops get that far.
type view struct {
	premise   *term.Term
	variables []*term.Term
	loops     []*loop
	rows      []*term.Sample
}

func (g *guesser) view(premise *term.Term, variables []*term.Term, loops ...*loop) *view {
	v := &view{premise: premise, variables: variables, loops: loops}
	if g.passes == nil {
		g.passes = map[*term.Sample][]*term.Sample{}
	}
	for i, sample := range g.samples {
		if g.effort.TimeLeft() <= 0 {
			break
		}
		// Each sample gives its share of the rows, so that long runs do not crowd out the rest.
		share := (maxRows - len(v.rows)) / (len(g.samples) - i)
		var rows []*term.Sample
		for pass := 0; pass <= maxPasses; pass++ {
			if len(g.passes[sample]) == pass {
				g.passes[sample] = append(g.passes[sample], sample.With(g.k, pass))
			}
			if row := g.passes[sample][pass]; row.Holds(premise) {
				rows = append(rows, row)
			} else if len(rows) > 0 {
				break
			}
		}
		for len(rows) > max(share, 2) {
			drop := (i + len(rows)) % (len(rows) - 1)
			rows = slices.Delete(rows, drop, drop+1)
		}
		v.rows = append(v.rows, rows...)
	}
	return v
}

// propose keeps a guess that no row refutes.
func (g *guesser) propose(v *view, claim *term.Term) bool {
	whole := g.Implies(v.premise, claim)
	if g.tried[whole] || whole == g.True || len(g.guesses) >= maxGuesses || g.effort.TimeLeft() <= 0 {
		return g.tried[whole] && slices.ContainsFunc(g.guesses, func(kept guess) bool { return kept.claim == whole })
	}
	g.tried[whole] = true
	indices := []int{0}
	if term.MentionsAny(g.j)(claim) {
		indices = []int{0, 1, 2, 3, 4, 6}
	}
	for _, index := range indices {
		instance := g.Replace(claim, g.j, g.Int(index))
		if slices.ContainsFunc(v.rows, func(row *term.Sample) bool { n, ok := row.Value(instance); return ok && n.Sign() == 0 }) {
			return false
		}
	}
	var triggers []*term.Term
	term.Walk([]*term.Term{claim}, func(t *term.Term) bool {
		if isTrace(t) && g.varies(t.Args[0]) && (len(indices) == 1 || len(t.Indices()) > 0) {
			triggers = append(triggers, t)
			return false
		}
		return true
	})
	g.guesses = append(g.guesses, guess{whole, v.premise, triggers})
	return true
}

func (g *guesser) guessAll(loops []*loop) {
	views := term.Map(loops, func(l *loop) *view { return g.view(g.runs(l, g.k), l.scalars, l) })
	for _, v := range views {
		g.equations(v)
	}
	g.together(loops)
	for _, v := range views {
		g.fromGoal(v)
		g.fromBranches(v)
		g.arrays(v)
	}
	for _, v := range views {
		g.bounds(v)
	}
}

// together relates the variables of loops that run side by side.
func (g *guesser) together(loops []*loop) {
	pairs := 0
	for i, a := range loops {
		alike := []*loop{a}
		for _, b := range loops[i+1:] {
			if b.end == a.end {
				alike = append(alike, b)
			}
		}
		if len(alike) > 2 && !slices.ContainsFunc(loops[:i], func(earlier *loop) bool { return earlier.end == a.end }) {
			premise, variables := g.True, []*term.Term{}
			for _, l := range alike {
				premise, variables = g.And(premise, g.runs(l, g.k)), append(variables, l.scalars...)
			}
			g.equations(g.view(premise, variables, alike...))
		}
		for _, b := range loops[i+1:] {
			if pairs++; pairs <= maxPairs && (len(alike) <= 4 || b.end != a.end) {
				g.pair(a, b)
			}
		}
	}
}

// pair tries one loop at pass k beside another at k, at a fixed distance from k, or as far from its end as k is from the start.
func (g *guesser) pair(a, b *loop) {
	passes := []*term.Term{g.k}
	if offset := g.usualGap(a.end, b.end); offset != 0 {
		passes = append(passes, g.Plus(g.k, offset))
	}
	if g.stage >= secondStage {
		passes = append(passes, g.Plus(g.k, 1), g.Plus(g.k, -1), g.Sub(b.end, g.k))
		// The longer loop may do nothing once the shorter has ended.
		for _, loops := range [][2]*loop{{a, b}, {b, a}} {
			ended := term.Map(loops[0].scalars, func(t *term.Term) *term.Term { return g.Replace(t, g.k, loops[0].end) })
			premise := g.And(g.runs(loops[1], g.k), loops[0].reached, g.Le(loops[0].end, g.k))
			g.equations(g.view(premise, loops[1].scalars, loops[1]), ended...)
		}
	}
	for _, pass := range passes {
		first, second := a, b
		if offset, _ := g.Sub(pass, g.k).Small(); offset < 0 && g.Sub(pass, g.k).Op == term.OpConst {
			first, second, pass = b, a, g.Plus(g.k, -offset) // so that both have begun at pass 0
		}
		moved := func(t *term.Term) *term.Term { return g.Replace(t, g.k, pass) }
		variables := slices.Concat(first.scalars, term.Map(second.scalars, moved))
		v := g.view(g.And(g.runs(first, g.k), g.runs(second, pass)), variables, first, second)
		if g.Sub(pass, g.k).Op != term.OpConst {
			g.equations(v, term.Map(second.scalars, func(t *term.Term) *term.Term { return g.Replace(t, g.k, second.end) })...)
			continue
		}
		g.equations(v)
		for _, x := range first.arrays {
			for _, y := range second.arrays {
				g.proposeOverIndices(v, x, g.Eq(x, moved(y)))
			}
		}
		if len(first.scalars)*len(second.scalars) <= 4 && pass == g.k {
			for _, x := range integers(first.scalars) {
				for _, y := range integers(second.scalars) {
					g.compare(v, x, y)
				}
			}
		}
	}
}

// usualGap returns by how much b most often exceeds a, if that is small.
func (g *guesser) usualGap(a, b *term.Term) int {
	votes, best := map[int]int{}, 0
	for _, sample := range g.samples {
		if gap, ok := sample.Value(g.Sub(b, a)); ok && gap.BitLen() <= 3 {
			if votes[gap.Int()]++; votes[gap.Int()] > votes[best] {
				best = gap.Int()
			}
		}
	}
	if votes[best] < len(g.samples)/3 {
		return 0
	}
	return best
}

func integers(terms []*term.Term) []*term.Term {
	return slices.DeleteFunc(slices.Clone(terms), func(t *term.Term) bool { return t.IsBool })
}

// constants returns integers that stay the same while the loops run: their parameters, and the scalar inputs.
func (g *guesser) constants(v *view) []*term.Term {
	var atoms []*term.Term
	add := func(t *term.Term) {
		if !t.IsBool && t.Op != term.OpConst && !slices.Contains(atoms, t) && len(atoms) < maxAtoms {
			atoms = append(atoms, t)
		}
	}
	for _, o := range g.query.applications {
		if o.Func.Role == term.Free && len(o.Args) == 0 && o.round == 0 {
			add(o.Term)
		}
	}
	for _, l := range v.loops {
		for _, param := range l.params {
			add(param)
		}
	}
	return atoms
}

// compare proposes the bounds on x - y that the rows show, if they are tight enough to be no accident.
func (g *guesser) compare(v *view, x, y *term.Term) {
	difference := g.Sub(x, y)
	var least, most value.Integer
	count := 0
	for _, row := range v.rows {
		if n, ok := row.Value(difference); ok {
			if count++; count == 1 || n.Cmp(least) < 0 {
				least = n
			}
			if count == 1 || n.Cmp(most) > 0 {
				most = n
			}
		}
	}
	if count == 0 || least.Cmp(most) == 0 && count > 8 {
		return // an equation has been proposed already
	}
	if least.Cmp(value.Small(-1)) >= 0 {
		g.propose(v, g.Le(g.Int(min(least.Sign(), 1)), difference))
	}
	if most.Cmp(value.Small(1)) <= 0 {
		g.propose(v, g.Le(difference, g.Int(max(most.Sign(), -1))))
	}
}

// drift proposes that a total has moved no further than its steps can take it, which shows that it does not overflow.
func (g *guesser) drift(v *view, x *term.Term) {
	steps := term.Between(value.Integer{}, value.Integer{})
	for _, next := range g.Next(x).Branches() {
		steps = steps.Hull(g.Sub(next, x).Range())
	}
	if moved := g.Sub(x, g.AtPass(x, g.Zero)); steps.IsBounded() && max(steps.Low.BitLen(), steps.High.BitLen()) <= maxDriftBits {
		g.propose(v, g.And(g.Le(g.Scale(steps.Low, g.k), moved), g.Le(moved, g.Scale(steps.High, g.k))))
	}
}

func (g *guesser) bounds(v *view) {
	for i, x := range integers(v.variables) {
		if g.FixedWidth {
			g.drift(v, x)
		}
		others := slices.Concat([]*term.Term{g.Zero, g.AtPass(x, g.Zero), g.k}, integers(v.variables)[:i], g.constants(v))
		for _, y := range others {
			g.compare(v, x, y)
		}
		for _, y := range others[3:] {
			if g.varies(y) {
				g.compare(v, g.Add(x, g.k), y)
			}
		}
	}
}

// generalised returns the terms of the query that read a loop's variables at its end, moved to pass k.
func (g *guesser) generalised(l *loop, wanted func(*term.Term) bool) []*term.Term {
	isOwn := func(t *term.Term) bool {
		return isTrace(t) && t.Args[0] == l.end && slices.Equal(t.Args[1:1+len(t.Func.Def.Params)], l.params) &&
			slices.ContainsFunc(slices.Concat(l.scalars, l.arrays), func(own *term.Term) bool { return own.Func == t.Func })
	}
	var found []*term.Term
	for _, instance := range g.query.instances[:min(len(g.query.instances), 40)] {
		term.Walk([]*term.Term{instance}, func(candidate *term.Term) bool {
			if !wanted(candidate) || len(found) >= 2*maxAtoms {
				return true
			}
			moved := g.Rewriter(func(t *term.Term, _ func(*term.Term) *term.Term) *term.Term {
				switch {
				case isOwn(t):
					return g.AtPass(t, g.k)
				case t != candidate && t.Op == term.OpApply && (t.Func.Role == term.First || t.Func.Role == term.Exit):
					return t // a position that the goal has found stays where it is
				default:
					return nil
				}
			})(candidate)
			if moved != candidate && !slices.Contains(found, moved) {
				found = append(found, moved)
			}
			return true
		})
	}
	return found
}

func isComparison(t *term.Term) bool { return t.Op == term.OpAtMostZero || t.Op == term.OpIsZero }

func isFirst(t *term.Term) bool { return t.Op == term.OpApply && t.Func.Role == term.First }

// positions returns the places that the query has singled out: where a search stops, or what a sort picks.
func (g *guesser) positions() []*term.Term {
	var found []*term.Term
	for _, o := range g.query.applications {
		if o.round <= g.nesting && (isFirst(o.Term) || o.Func.Relate != nil) && len(found) < maxAtoms/2 {
			found = append(found, o.Term)
		}
	}
	return found
}

// fromGoal proposes that what is wanted at the end of a loop holds all along.
func (g *guesser) fromGoal(v *view) {
	l := v.loops[0]
	for _, claim := range g.generalised(l, isComparison) {
		if hasArray(claim) {
			continue
		}
		for _, each := range []*term.Term{claim, g.Not(claim)} {
			if !g.propose(v, each) && !g.propose(v, g.Implies(g.Lt(g.Zero, g.k), each)) {
				for _, position := range g.positions() {
					if term.MentionsAny(position)(each) || position.Func.Relate != nil {
						g.propose(v, g.Implies(g.Within(g.Zero, position, g.k), each))
					}
				}
			}
		}
		if claim.Op == term.OpIsZero && slices.ContainsFunc(g.positions(), func(t *term.Term) bool { return t.Func.Relate != nil }) {
			for _, half := range []*term.Term{g.Le(claim.Args[0], g.Zero), g.Le(g.Zero, claim.Args[0])} {
				for _, position := range g.positions() {
					_ = g.propose(v, half) || g.propose(v, g.Implies(g.Within(g.Zero, position, g.k), half))
				}
			}
		}
	}
	// A search of the input that depends on a variable says how much of the input that variable has taken in.
	for _, search := range g.generalised(l, isFirst) {
		started := g.Lt(g.Zero, g.k)
		for _, claim := range []*term.Term{g.Lt(search, search.Args[0]), g.Lt(g.k, search), g.Le(g.k, search)} {
			if g.propose(v, claim) || g.propose(v, g.Implies(started, claim)) {
				break
			}
		}
	}
}

func hasArray(t *term.Term) (found bool) {
	term.Walk([]*term.Term{t}, func(part *term.Term) bool {
		found = found || isTrace(part) && len(part.Indices()) > 0
		return true
	})
	return found
}

// fromBranches proposes that a variable always meets the test under which it gets a new value.
func (g *guesser) fromBranches(v *view) {
	for _, x := range integers(v.variables) {
		term.Walk([]*term.Term{g.Next(x)}, func(t *term.Term) bool {
			if t.Op != term.OpIf {
				return false
			}
			for _, assigned := range t.Args[1:] {
				constant, coefficients, atoms := assigned.Parts()
				if len(atoms) != 1 || assigned == x || coefficients[0].Cmp(value.Small(1)) != 0 {
					continue
				}
				if test := g.Replace(t.Args[0], atoms[0], g.Sub(x, g.Integer(constant))); test != t.Args[0] {
					_ = g.propose(v, test) || g.propose(v, g.Not(test))
				}
			}
			return true
		})
	}
}
