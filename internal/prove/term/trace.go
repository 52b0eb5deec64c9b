package term

import (
	"slices"
)

// Variable gives a loop's variable after some passes, which must not be negative.
type Variable func(passes *Term, indices ...*Term) *Term

// Solve turns the states of a loop into functions of the pass number. pass is a Counter.
// A state gets a closed form if it has a simple one, and otherwise shares a Def with those that it is tangled with.
func (b *Builder) Solve(pass *Term, states []State) []Variable {
	s := solver{Builder: b, pass: pass, states: states, solved: make([]Variable, len(states))}
	variables := make([]Variable, len(states))
	for i := range states {
		// Most variables of a loop are never read, so each is solved when it is first asked for.
		variables[i] = func(passes *Term, indices ...*Term) *Term { return s.variable(i)(passes, indices...) }
	}
	return variables
}

type solver struct {
	*Builder
	pass   *Term
	states []State
	solved []Variable
}

func (s *solver) stateOf(f *Func) int {
	return slices.IndexFunc(s.states, func(state State) bool { return state.Hole == f })
}

// needs lists the states that the step of one reads, directly or not, in the order in which they are met.
func (s *solver) needs(i int) []int {
	var found []int
	for pending := []int{i}; len(pending) > 0; pending = pending[1:] {
		Walk([]*Term{s.states[pending[0]].Step}, func(t *Term) bool {
			if other := s.stateOf(t.Func); other >= 0 && !slices.Contains(found, other) {
				found, pending = append(found, other), append(pending, other)
			}
			return true
		})
	}
	return found
}

func (s *solver) variable(i int) Variable {
	if s.solved[i] != nil {
		return s.solved[i]
	}
	group := []int{i}
	for _, other := range s.needs(i) {
		if other != i && slices.Contains(s.needs(other), i) {
			group = append(group, other)
		}
	}
	slices.Sort(group)
	outside := s.Rewriter(func(t *Term, rewrite func(*Term) *Term) *Term {
		if other := s.stateOf(t.Func); other >= 0 && !slices.Contains(group, other) {
			return s.variable(other)(s.pass, Map(t.Args, rewrite)...)
		}
		return nil
	})
	tangle := Map(group, func(member int) State {
		state := s.states[member]
		state.Step = outside(state.Step)
		return state
	})
	for at, variable := range s.solveTangle(tangle) {
		s.solved[group[at]] = variable
	}
	return s.solved[i]
}

func (s *solver) solveTangle(tangle []State) []Variable {
	if len(tangle) == 1 {
		if variable := s.closedForm(tangle[0]); variable != nil {
			return []Variable{variable}
		}
	}
	if variables := s.unwrapped(tangle); variables != nil {
		return variables
	}
	return s.defineTraces(tangle)
}

func (s *solver) closedForm(state State) Variable {
	at := func(t, passes *Term, indices []*Term) *Term {
		return s.Substitution(append([]*Term{s.pass}, state.Indices...), append([]*Term{passes}, indices...))(t)
	}
	readsItself := Mentions(func(f *Func) bool { return f == state.Hole })
	isSteady := func(t *Term) bool {
		return !readsItself(t) && !MentionsAny(append([]*Term{s.pass}, state.Indices...)...)(t)
	}
	self, step := s.Apply(state.Hole, state.Indices...), state.Step
	switch {
	case step == self:
		return func(passes *Term, indices ...*Term) *Term { return at(state.Init, passes, indices) }
	case !readsItself(step) && len(state.Indices) == 0 && !step.IsBool && s.isLineFrom(state.Init, step):
		return func(passes *Term, _ ...*Term) *Term { return at(step, s.Plus(passes, -1), nil) }
	case !readsItself(step):
		return func(passes *Term, indices ...*Term) *Term {
			return s.If(s.Le(passes, s.Zero), at(state.Init, passes, indices), at(step, s.Plus(passes, -1), indices))
		}
	case !step.IsBool && isSteady(s.Sub(step, self)):
		return func(passes *Term, indices ...*Term) *Term {
			return s.Add(at(state.Init, passes, indices), s.Mul(passes, s.Sub(step, self)))
		}
	case step.Func == state.Hole && slices.Equal(step.Args[1:], state.Indices[1:]) && isSteady(s.Sub(step.Args[0], state.Indices[0])):
		// Every item moves along by the same distance, as in xs = xs[1:].
		return func(passes *Term, indices ...*Term) *Term {
			moved := s.Add(indices[0], s.Mul(passes, s.Sub(step.Args[0], state.Indices[0])))
			return at(state.Init, passes, append([]*Term{moved}, indices[1:]...))
		}
	default:
		return nil
	}
}

// isLineFrom reports whether a step is linear in the pass, and would give init at the pass before the first.
func (s *solver) isLineFrom(init, step *Term) bool {
	slope, rest := s.Split(step, s.pass)
	return rest != nil && s.Sub(rest, s.Integer(slope)) == init
}

func (s *solver) defineTraces(tangle []State) []Variable {
	bound := map[*Func]*Func{}
	for i, state := range tangle {
		bound[state.Hole] = s.placeholder("state", i*100+len(state.Indices), state.Hole.IsBool)
		for depth, index := range state.Indices {
			bound[index.Func] = s.placeholder("index", depth, false)
		}
	}
	l := s.newLifter(s.pass, bound)
	for _, state := range tangle {
		l.def.States = append(l.def.States, State{
			Hole: bound[state.Hole], Indices: Map(state.Indices, l.lift), Init: l.lift(state.Init), Step: l.lift(state.Step),
		})
	}
	def := s.share(Trace, l.def, func() {
		for i, state := range tangle {
			l.def.Funcs = append(l.def.Funcs, s.NewFunc(Func{Name: state.Hole.Name, IsBool: state.Hole.IsBool, Role: Trace, Def: l.def, State: i}))
		}
	})
	return Map(def.Funcs, func(f *Func) Variable {
		return func(passes *Term, indices ...*Term) *Term {
			return s.Apply(f, slices.Concat([]*Term{passes}, l.args, indices)...)
		}
	})
}
