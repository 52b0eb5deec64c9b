package prove

import (
	"slices"

	"proofmark/internal/core/value"
	"proofmark/internal/prove/term"
)

// The solver is never given a quantifier. Facts are instantiated here, at the terms that a query
// mentions, for a few rounds. Which instances are chosen affects only whether a proof is found.

const (
	maxInstances = 500
	maxRelated   = 8 // applications of one kind that are related in pairs
)

// grounder gathers the instances of facts that bear on some terms.
type grounder struct {
	*term.Builder
	rounds int

	instances []*term.Term
	seen      map[*term.Term]bool
	pending   []occurrence
	byHead    map[head][]occurrence
	rules     []*rule
	related   []*term.Term
	points    []occurrence // passes at which some loop stops
	// Applications lists every application that was met, with the round in which it was.
	applications []occurrence
}

type occurrence struct {
	*term.Term
	round int
}

// head is what a trigger and a term must share to match.
type head struct {
	op term.Op
	f  *term.Func
}

type rule struct {
	term.Fact
	round    int
	isOpen   func(*term.Term) bool // mentions a variable
	anywhere bool                  // with no good trigger, it is tried wherever a loop stops
	done     map[[2]*term.Term]bool
}

func newGrounder(b *term.Builder, rounds int) *grounder {
	return &grounder{Builder: b, rounds: rounds, seen: map[*term.Term]bool{}, byHead: map[head][]occurrence{}}
}

// assert adds a term to the query.
func (g *grounder) assert(t *term.Term, round int) {
	if t != g.True && !slices.Contains(g.instances, t) {
		g.instances = append(g.instances, t)
		g.mention(t, round)
	}
}

func (g *grounder) mention(root *term.Term, round int) {
	term.Walk([]*term.Term{root}, func(t *term.Term) bool {
		if g.seen[t] {
			return false
		}
		if g.seen[t] = true; t.Op == term.OpApply || t.Op == term.OpDiv || t.Op == term.OpMod {
			g.pending = append(g.pending, occurrence{t, round})
		}
		return true
	})
}

// add takes in a fact that belongs to a round.
func (g *grounder) add(fact term.Fact, round int) *rule {
	if len(fact.Variables) == 0 {
		g.assert(fact.Body, round)
		return nil
	}
	r := &rule{Fact: fact, round: round, isOpen: term.MentionsAny(fact.Variables...), done: map[[2]*term.Term]bool{}, anywhere: true}
	roots := fact.Triggers
	if roots == nil {
		roots = []*term.Term{fact.Body}
	}
	r.Triggers = nil
	term.Walk(roots, func(t *term.Term) bool {
		if r.isOpen(t) && (t.Op == term.OpApply && len(t.Args) > 0 || t.Op == term.OpDiv || t.Op == term.OpMod) {
			r.Triggers = append(r.Triggers, t)
			// Only an input's items are sure to be mentioned wherever they matter.
			r.anywhere = r.anywhere && (t.Op != term.OpApply || t.Func.Role != term.Free || g.match(r, t, t) == nil)
		}
		return r.isOpen(t)
	})
	g.rules = append(g.rules, r)
	for _, trigger := range r.Triggers {
		for _, ground := range g.byHead[head{trigger.Op, trigger.Func}] {
			g.instantiate(r, g.match(r, trigger, ground.Term), ground.round)
		}
	}
	for _, point := range g.points {
		g.tryAt(r, point)
	}
	return r
}

func (g *grounder) tryAt(r *rule, point occurrence) {
	if r.anywhere && len(r.Variables) == 1 {
		g.instantiate(r, []*term.Term{point.Term}, point.round)
	}
}

// match solves for the variables that make a trigger's arguments those of a term, or returns nil.
func (g *grounder) match(r *rule, trigger, ground *term.Term) []*term.Term {
	values := make([]*term.Term, len(r.Variables))
	for at, pattern := range trigger.Args {
		if !r.isOpen(pattern) {
			if actual := ground.Args[at]; pattern != actual && (pattern.Op == term.OpConst && actual.Op == term.OpConst || trigger.Op != term.OpApply) {
				return nil
			}
			continue
		}
		for i, variable := range r.Variables {
			if pattern.IsBool || values[i] != nil {
				continue
			}
			if slope, rest := g.Split(pattern, variable); rest != nil && slope.Sign() != 0 && !r.isOpen(rest) {
				values[i] = g.divide(g.Sub(ground.Args[at], rest), slope)
			}
		}
	}
	if slices.Contains(values, nil) {
		return nil
	}
	return values
}

// divide is exact where it can be, so that 2*k/2 is k.
func (g *grounder) divide(t *term.Term, by value.Integer) *term.Term {
	constant, coefficients, atoms := t.Parts()
	if slices.ContainsFunc(coefficients, func(c value.Integer) bool { return c.Mod(by.Abs()).Sign() != 0 }) {
		return g.Div(t, g.Integer(by))
	}
	return g.Linear(constant.Quo(by), term.Map(coefficients, func(c value.Integer) value.Integer { return c.Quo(by) }), atoms)
}

func (g *grounder) instantiate(r *rule, values []*term.Term, round int) {
	if round = max(round, r.round) + 1; values == nil || round > g.rounds || len(g.instances) > maxInstances {
		return
	}
	if key := [2]*term.Term{values[0], values[len(values)-1]}; !r.done[key] {
		r.done[key] = true
		g.assert(g.Substitution(r.Variables, values)(r.Body), round)
	}
}

// close goes on until nothing more is called for. Earlier rounds go first, so that the limit cuts off the least useful.
func (g *grounder) close() {
	for len(g.pending) > 0 {
		next := 0
		for i, o := range g.pending {
			if o.round < g.pending[next].round {
				next = i
			}
		}
		o := g.pending[next]
		g.pending = slices.Delete(g.pending, next, next+1)
		key := head{o.Op, o.Func}
		g.byHead[key] = append(g.byHead[key], o)
		for _, r := range g.rules {
			for _, trigger := range r.Triggers {
				if trigger.Op == o.Op && trigger.Func == o.Func {
					g.instantiate(r, g.match(r, trigger, o.Term), o.round)
				}
			}
		}
		if o.Op == term.OpApply {
			g.applications = append(g.applications, o)
			g.define(o)
		}
	}
}

// define adds what is true of an application by its definition.
func (g *grounder) define(o occurrence) {
	role, round := o.Func.Role, o.round
	if role == term.Trace || role == term.Free && o.Func.Relate != nil {
		round++ // these mention more of their own kind
	}
	if role != term.Free && (round > g.rounds || len(g.instances) > maxInstances) || o.round > g.rounds+2 {
		return
	}
	for _, fact := range g.FactsOf(o.Term) {
		if r := g.add(fact, round); r != nil && role != term.Free {
			g.instantiate(r, []*term.Term{g.Zero}, round)
			if role == term.Exit {
				g.instantiate(r, []*term.Term{g.Plus(o.Term, -1)}, round)
			}
		}
	}
	if role == term.First || role == term.Exit {
		g.points = append(g.points, o)
		for _, r := range g.rules {
			g.tryAt(r, o)
		}
	}
	if role == term.Pack || o.Func.Relate != nil {
		g.relate(o)
	}
}

func (g *grounder) relate(o occurrence) {
	if len(g.related) >= 3*maxRelated || o.Func.Role == term.Pack && o.round > 1 {
		return
	}
	for _, other := range g.related {
		// Packs of one Def are related by their arguments already.
		if fact := g.Relation(o.Term, other); fact != nil && (o.Func != other.Func || o.Func.Role != term.Pack) {
			g.assert(fact, o.round)
		}
	}
	g.related = append(g.related, o.Term)
}

// unroll writes out the first passes of every loop, for as many as passesOf says.
func (g *grounder) unroll(passesOf func(application *term.Term) int) {
	for done := 0; done < len(g.applications) && len(g.instances) < maxInstances; done++ {
		t := g.applications[done].Term
		if t.Func.Role != term.Free && t.Func.Role != term.Pack && t.Func.Role != term.Ends {
			for _, fact := range g.FactsOf(t) {
				for k := range passesOf(t) + 1 {
					switch {
					case len(fact.Variables) > 0:
						g.assert(g.Replace(fact.Body, fact.Variables[0], g.Int(k)), g.rounds+1)
					case t.Func.Role == term.Trace && t.Args[0].Op != term.OpConst:
						g.assert(g.Implies(g.Eq(t.Args[0], g.Int(k)), g.Eq(t, g.AtPass(t, g.Int(k)))), g.rounds+1)
					}
				}
				if len(fact.Variables) == 0 && (t.Func.Role != term.Trace || t.Args[0].Op == term.OpConst) {
					g.assert(fact.Body, g.rounds+1)
				}
			}
		}
		g.close()
	}
}
