package symbolic

import (
	"fmt"
	"maps"
	"slices"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/prove/term"
)

const (
	maxUnrolledPasses = 16
	maxWidenings      = 6
)

func assigned(body ...ir.Stmt) (names []string) {
	inspect(body, func(node any) {
		switch s := node.(type) {
		case *ir.Assign:
			names = append(names, s.Name)
		case *ir.For:
			names = append(names, s.Name)
		}
	})
	var distinct []string
	for _, name := range names {
		if !slices.Contains(distinct, name) {
			distinct = append(distinct, name)
		}
	}
	return distinct
}

func (m *machine) whileLoop(s *ir.While) {
	if m.unrolled(s) || m.dwindled(s) {
		return
	}
	m.loop(nil, assigned(s), s.At, func(pass *machine, _ *term.Term) {
		pass.leave(pass.Not(pass.test(s.Test)), Exit{How: broke})
		pass.block(s.Body)
	})
}

func (m *machine) forLoop(s *ir.For) {
	over := m.evaluate(s.Over)
	m.at = s.At
	m.each(m.each(over, m.items), func(list Alternative) Value {
		items := list.Sequence
		if items.at == nil && len(items.Items) <= m.passesToUnroll(s.Body) {
			from, wasUnrolling := len(m.exits), m.unrolling
			m.unrolling = wasUnrolling || len(items.Items) > 1
			defer func() { m.unrolling = wasUnrolling }()
			for _, item := range items.Items {
				start := len(m.exits)
				m.set(s.Name, item)
				m.block(s.Body)
				m.rejoin(m.take(start, is(continued)))
			}
			m.rejoin(m.take(from, is(broke)))
			return nil
		}
		passes, kept := items, m.streamOf(items)
		if items.stream != nil {
			passes = &Sequence{Length: kept.count}
		}
		m.loop(passes, assigned(s), s.At, func(pass *machine, k *term.Term) {
			pass.branch(kept.keeps(k), func() Value {
				pass.set(s.Name, kept.item(k))
				return pass.block(s.Body)
			}, func() Value { return nil })
		})
		return nil
	})
}

// carried is a variable that a loop assigns.
type carried struct {
	name   string
	shape  shape
	holes  []*term.Func
	start  Value // at the start of a pass, made of the holes
	solved []term.Variable
	grown  *growth // if all that a pass does to this list is to add at most one item
}

// loop runs a loop with one pass for each item of passes, or until it breaks if that is nil.
// It returns how many passes ran to their end, and the variables as they are after any number of those.
func (m *machine) loop(passes *Sequence, names []string, at ir.Position, body func(pass *machine, k *term.Term)) (*term.Term, func(*term.Term) variables) {
	k := m.Apply(m.NewFunc(term.Func{Name: "k", Natural: true, Local: true}))
	runPass := func(start variables) *machine {
		pass := m.fork()
		if pass.variables, pass.inLoop = start, true; passes != nil {
			pass.known = append(slices.Clip(m.known), m.Sub(m.Plus(k, 1), passes.Length))
			if passes.below != nil {
				pass.known = append(pass.known, m.Sub(m.Plus(k, 1), passes.below))
			}
		}
		body(pass, k)
		pass.rejoin(pass.take(0, is(continued)))
		return pass
	}
	state, pass := m.settleShapes(names, runPass)
	if counters, wrapping := m.counters(state, pass, k), m.wrappingCounters(state, pass); len(counters)+len(wrapping) > 0 {
		// Knowing how they go with k settles which way an index counts, and often that it is in range.
		state, pass = m.settleShapes(names, func(start variables) *machine {
			maps.Copy(start, counters)
			for _, c := range wrapping {
				start[c.name] = m.integer(m.countAt(c, k))
			}
			pass := runPass(start)
			pass.at = at
			pass.holdToCount(wrapping, m.Plus(k, 1))
			return pass
		})
	}
	if m.at = at; pass == nil {
		m.stuck("a loop whose variables keep changing type")
		return m.Zero, nil
	}
	stops := m.Or(term.Map(pass.exits, func(exit Exit) *term.Term { return exit.Guard })...)
	fill := m.solve(state, k, pass, stops)
	initial := m.variables
	after := func(t *term.Term) variables {
		vs := maps.Clone(initial)
		for _, c := range state {
			vs[c.name] = m.carriedAt(c, m.read(initial, c.name), k, t, fill)
		}
		return vs
	}
	var last, isCutShort *term.Term
	if passes != nil {
		last = m.FirstOf(passes.Length, k, fill(stops))
		isCutShort = m.Lt(last, passes.Length)
	} else {
		var ends *term.Term
		last, ends = m.ExitOf(m.And(m.context, m.path), k, fill(stops))
		m.stuckIf(m.Not(ends), "a loop that may never end")
		isCutShort = m.True
	}
	m.variables = after(last)
	m.noteLoop(state, last, at)
	// Whichever way the last pass leaves is the way that the loop does.
	move := m.Substitution([]*term.Term{k}, []*term.Term{last})
	inLastPass := func(t *term.Term) *term.Term { return move(fill(t)) }
	from, path, ended := len(m.exits), m.path, m.variables
	settled := func(v Value) Value {
		for _, c := range state {
			if list := growable(v); list != nil && c.grown != nil && list.growth != nil && list.growth.base == c.grown.base {
				whole := ended[c.name]
				longer := m.sequence(v[0].Kind, m.concatenated(whole[0].Sequence, m.fixed([]Value{m.rewritten(list.growth.item, inLastPass)})))
				return m.Merge(inLastPass(list.growth.added), longer, m.sequence(v[0].Kind, whole[0].Sequence))
			}
		}
		return m.rewritten(v, inLastPass)
	}
	for _, exit := range pass.exits {
		exit.Value, exit.variables = settled(exit.Value), maps.Clone(exit.variables)
		for _, name := range slices.Sorted(maps.Keys(exit.variables)) {
			if v, before := exit.variables[name], initial[name]; len(v) == 0 || len(before) == 0 || &v[0] != &before[0] {
				exit.variables[name] = settled(v)
			}
		}
		m.leave(m.And(isCutShort, inLastPass(exit.Guard)), exit)
	}
	breaks := m.take(from, is(broke))
	left := term.Map(m.exits[from:], func(exit Exit) *term.Term { return exit.Guard })
	if passes == nil {
		m.path = m.False // such a loop has no other end
	}
	if m.rejoin(breaks); m.path != m.False {
		m.path = m.And(path, m.Not(m.Or(left...)))
	}
	return last, after
}

// settleShapes runs a pass on unknown variables until it leaves them with no type that they did not have.
func (m *machine) settleShapes(names []string, runPass func(variables) *machine) ([]*carried, *machine) {
	state := term.Map(names, func(name string) *carried {
		return &carried{name: name, shape: m.shapeOf(m.read(m.variables, name), 0)}
	})
	for range maxWidenings {
		start := maps.Clone(m.variables)
		for _, c := range state {
			c.holes = term.Map(c.shape.leaves(0), func(l leaf) *term.Func { return m.NewFunc(term.Func{Name: c.name, IsBool: l.isBool, Local: true}) })
			c.start = m.assemble(c.shape, term.Map(c.holes, func(hole *term.Func) source {
				return func(indices ...*term.Term) *term.Term { return m.Apply(hole, indices...) }
			}), nil)
			if list := growable(c.start); list != nil {
				list.growth = &growth{base: list, added: m.False}
			}
			start[c.name] = c.start
		}
		pass, settled := runPass(start), true
		for _, c := range state {
			if pass.path != m.False {
				joined, grew := join(c.shape, m.shapeOf(m.read(pass.variables, c.name), 0))
				c.shape, settled = joined, settled && !grew
			}
		}
		if settled {
			if pass.path == m.False { // it never goes round
				pass.variables = start
			}
			return state, pass
		}
	}
	return nil, nil
}

// counters returns, at pass k, the integers that every pass changes by the same constant.
func (m *machine) counters(state []*carried, pass *machine, k *term.Term) variables {
	found := variables{}
	for _, c := range state {
		if initial, next := m.integerSteps(c, pass); next != nil {
			if stride := m.Sub(next, c.start[0].Term); stride.Op == term.OpConst {
				found[c.name] = m.integer(m.Add(initial, m.Mul(stride, k)))
			}
		}
	}
	return found
}

// integerSteps returns a variable before the loop and after a pass, if it is always an integer.
func (m *machine) integerSteps(c *carried, pass *machine) (initial, next *term.Term) {
	before, after := m.read(m.variables, c.name), m.read(pass.variables, c.name)
	if len(c.shape) == 1 && len(before) == 1 && len(after) == 1 && after[0].Kind == value.Int {
		return before[0].Term, after[0].Term
	}
	return nil, nil
}

func growable(v Value) *Sequence {
	if len(v) == 1 && v[0].isSequence() && v[0].Sequence.at != nil {
		return v[0].Sequence
	}
	return nil
}

// solve finds each carried variable as a function of the pass. It returns what replaces holes by those functions at k.
func (m *machine) solve(state []*carried, k *term.Term, pass *machine, stops *term.Term) func(*term.Term) *term.Term {
	indices := make([]*term.Term, maxShapeDepth+2)
	for i := range indices {
		indices[i] = m.Symbol("j")
	}
	var states []term.State
	for _, c := range state {
		inits := m.flatten(m.read(m.variables, c.name), c.shape, indices, 0)
		steps := m.flatten(m.read(pass.variables, c.name), c.shape, indices, 0)
		for i, l := range c.shape.leaves(0) {
			states = append(states, term.State{Hole: c.holes[i], Indices: indices[:l.depth], Init: inits[i], Step: steps[i]})
		}
	}
	solved := m.Solve(k, states)
	byHole := map[*term.Func]term.Variable{}
	for i, s := range states {
		byHole[s.Hole] = solved[i]
	}
	for _, c := range state {
		c.solved = term.Map(c.holes, func(hole *term.Func) term.Variable { return byHole[hole] })
		list, next := growable(c.start), growable(m.read(pass.variables, c.name))
		if list == nil || next == nil || next.growth == nil || next.growth.base != list {
			continue
		}
		// Either way of writing the list is right, but a proof must meet only one of them.
		readsItems := term.Mentions(func(f *term.Func) bool { return slices.Contains(c.holes[1:], f) })
		added := m.flatten(next.growth.item, c.shape[0].parts[0], indices, 1)
		if !readsItems(stops) && !readsItems(next.growth.added) && !slices.ContainsFunc(added, readsItems) {
			c.grown = next.growth
		}
	}
	return m.Rewriter(func(t *term.Term, rewrite func(*term.Term) *term.Term) *term.Term {
		if variable := byHole[t.Func]; variable != nil {
			return variable(k, term.Map(t.Args, rewrite)...)
		}
		return nil
	})
}

// carriedAt returns a variable after t passes.
func (m *machine) carriedAt(c *carried, initial Value, k, t *term.Term, fill func(*term.Term) *term.Term) Value {
	if c.grown == nil {
		return m.assemble(c.shape, term.Map(c.solved, func(variable term.Variable) source {
			return func(indices ...*term.Term) *term.Term { return variable(t, indices...) }
		}), nil)
	}
	w, prefix, length := m.World, initial[0].Sequence, c.solved[0]
	inPass := func(pass *term.Term) func(*term.Term) *term.Term {
		move := w.Substitution([]*term.Term{k}, []*term.Term{pass})
		return func(t *term.Term) *term.Term { return move(fill(t)) }
	}
	added := &stream{
		count: t,
		keeps: func(pass *term.Term) *term.Term { return inPass(pass)(c.grown.added) },
		item:  func(pass *term.Term) Value { return w.rewritten(c.grown.item, inPass(pass)) },
	}
	list := &Sequence{Length: length(t), at: func(i *term.Term) Value {
		pass := w.Sub(i, prefix.Length)
		if c.grown.added != w.True {
			pass = w.Find(t, func(pass *term.Term) *term.Term { return w.Lt(i, length(w.Plus(pass, 1))) })
		}
		if prefix.Length == w.Zero {
			return added.item(pass)
		}
		return w.Merge(w.Lt(i, prefix.Length), w.At(prefix, i), added.item(pass))
	}}
	if prefix.Length == w.Zero && c.grown.added != w.True {
		list.stream = added
	}
	return w.sequence(initial[0].Kind, list)
}

// Instance names a loop together with its parameters, given an application of one of its Traces.
func Instance(trace *term.Term) string {
	def := trace.Func.Def
	return fmt.Sprint(def.Funcs[0].ID, term.Map(trace.Args[1:1+len(def.Params)], func(t *term.Term) int { return t.ID }))
}

func (m *machine) noteLoop(state []*carried, last *term.Term, at ir.Position) {
	terms := []*term.Term{last}
	for _, c := range state {
		for i, l := range c.shape.leaves(0) {
			if l.depth == 0 || c.grown == nil {
				terms = append(terms, c.solved[i](last, slices.Repeat([]*term.Term{m.Zero}, l.depth)...))
			}
		}
	}
	term.Walk(terms, func(t *term.Term) bool {
		if t.Op != term.OpApply || t.Func.Def == nil {
			return true
		}
		if _, known := m.hints.Loops[t.Func.Def]; !known {
			m.hints.Loops[t.Func.Def] = at
		}
		if t.Func.Role == term.Trace && m.hints.Reached[Instance(t)] == nil {
			m.hints.Reached[Instance(t)] = m.And(m.context, m.path)
		}
		return false
	})
}

// fold makes a number that each kept item of a sequence changes.
func (w *World) fold(name string, s *Sequence, initial *term.Term, step func(total *term.Term, item Value) *term.Term) *term.Term {
	if s.at == nil {
		for _, item := range s.Items {
			initial = step(initial, item)
		}
		return initial
	}
	from, k, hole := w.streamOf(s), w.Counter("k"), w.NewFunc(term.Func{Name: name})
	next := w.If(from.keeps(k), step(w.Apply(hole), from.item(k)), w.Apply(hole))
	return w.Solve(k, []term.State{{Hole: hole, Init: initial, Step: next}})[0](from.count)
}

// items returns what iterating over a value gives, as a List.
func (m *machine) items(a Alternative) Value {
	switch {
	case a.Kind == value.Str:
		return m.sequence(value.List, m.mapped(a.Sequence, m.character))
	case a.isSequence():
		return m.sequence(value.List, a.Sequence)
	case a.Kind == value.Dict:
		return m.sequence(value.List, m.fixed(m.keys(a)))
	case a.Kind == value.Set && a.Constant == nil:
		return m.sequence(value.List, m.inSomeOrder(a))
	default:
		return m.stuck("iterating over this type")
	}
}

func (w *World) character(code Value) Value {
	if isNowhere(code) {
		return nil
	}
	return w.sequence(value.Str, w.fixed([]Value{code}))
}
