package prove

import (
	"errors"
	"slices"
	"time"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/prove/symbolic"
	"proofmark/internal/prove/term"
	"proofmark/internal/prove/z3"
)

// ErrEffort ends an attempt that has used what it was allowed.
var ErrEffort = errors.New("the prover ran out of time")

const (
	queryResources = 400_000 // Z3's own units, so that runs repeat; about a tenth of a second
	queryTime      = 1500 * time.Millisecond
)

// session is the state of one attempt at the claims of one subject or law.
type session struct {
	*symbolic.World
	solver *z3.Solver
	effort Effort
	hints  *symbolic.Hints
	inputs []*symbolic.Input

	queries, spentBefore int
	nesting              int  // how many loops deep the search for lemmas is
	onlyVectors          bool // for testing that way of writing a query
}

func newSession(solver *z3.Solver, effort Effort) *session {
	return &session{
		World: symbolic.NewWorld(), solver: solver, effort: effort, spentBefore: solver.Spent(),
		hints: &symbolic.Hints{Reached: map[string]*term.Term{}, Loops: map[*term.Def]ir.Position{}},
	}
}

// knowledge is what may be assumed, with samples on which it all holds.
type knowledge struct {
	facts   []term.Fact
	samples []*term.Sample
}

func (k knowledge) with(facts ...term.Fact) knowledge {
	return knowledge{slices.Concat(k.facts, facts), k.samples}
}

func known(t *term.Term) term.Fact { return term.Fact{Body: t} }

// query is a set of assertions that has been put to the solver.
type query struct {
	*session
	script *term.Script
	answer z3.Answer
}

func (s *session) ground(k knowledge, rounds int, assertions ...*term.Term) *grounder {
	g := newGrounder(s.Builder, rounds)
	for _, assertion := range assertions {
		g.assert(assertion, 0)
	}
	for _, fact := range k.facts {
		g.add(fact, 0)
	}
	g.close()
	return g
}

// ask checks whether the instances can all hold. watched are terms whose values will be wanted if so.
func (s *session) ask(g *grounder, resources int, watched ...*term.Term) (*query, error) {
	if slices.Contains(g.instances, s.False) {
		return &query{session: s, script: term.NewScript(), answer: z3.Unsat}, nil
	}
	if s.queries++; s.queries > s.effort.Queries {
		return nil, ErrEffort
	}
	put := func(script *term.Script) (*query, error) { return s.put(script, g.instances, resources, watched) }
	if !s.FixedWidth {
		return put(term.NewScript())
	}
	return s.askEitherWay(term.NewSurvey(g.instances), put)
}

// askEitherWay uses integers and vectors of bits, whichever is likelier to answer first. Integers are good at
// arithmetic but know little of bitwise operations, so where there are any their "sat" says little.
func (s *session) askEitherWay(survey term.Survey, put func(*term.Script) (*query, error)) (*query, error) {
	if s.onlyVectors || survey.Bitwise && survey.Bounded {
		if q, err := put(term.NewVectorScript(survey)); err != nil || q.answer != z3.Unknown || s.onlyVectors {
			return q, err
		}
		return put(term.NewScript())
	}
	q, err := put(term.NewScript())
	if err != nil || q.answer == z3.Unsat || !survey.Bitwise && (q.answer == z3.Sat || !survey.Bounded) {
		return q, err
	}
	exact, err := put(term.NewVectorScript(survey))
	if err != nil || exact.answer != z3.Unknown || q.answer != z3.Sat {
		return exact, err
	}
	return put(term.NewScript()) // for its model
}

func (s *session) put(script *term.Script, instances []*term.Term, resources int, watched []*term.Term) (*query, error) {
	q, left := &query{session: s, script: script}, s.effort.TimeLeft()
	if left <= 0 || s.solver.Spent()-s.spentBefore > s.effort.Resources {
		return nil, ErrEffort
	}
	for _, input := range s.inputs {
		input.Declare(q.script)
	}
	for _, t := range watched {
		q.script.Name(t)
	}
	for _, instance := range instances {
		q.script.Assert(instance)
	}
	var err error
	q.answer, err = s.solver.Check(q.script.String(), z3.Limits{Resources: resources, Time: min(left, queryTime), Blast: script.IsAllVectors()})
	return q, err
}

// holds reads watched booleans from the model.
func (q *query) holds(terms []*term.Term) ([]bool, error) {
	values, err := q.solver.Values(term.Map(terms, q.script.Name))
	return term.Map(values, value.Value.True), err
}

// follows reports whether a goal follows from what is known. Only the solver's "unsat" ever makes it true.
func (s *session) follows(k knowledge, goal *term.Term, rounds int) (*query, bool, error) {
	q, err := s.ask(s.ground(k, rounds, s.Not(goal)), queryResources)
	return q, err == nil && q.answer == z3.Unsat, err
}
