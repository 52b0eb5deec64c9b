package term

// The facts here are all that the solver is told of defined functions. Each restates a Role.

// FactsOf returns what follows from the definition of an application's function.
func (b *Builder) FactsOf(t *Term) []Fact {
	switch t.Func.Role {
	case Trace:
		passes := t.Args[0]
		unfolded := b.If(b.Le(passes, b.Zero), b.AtPass(t, b.Zero), b.Next(b.earlier(t)))
		return []Fact{{Body: b.Eq(t, unfolded)}}
	case First:
		n, k := t.Args[0], b.Symbol("k")
		return []Fact{
			{Body: b.And(b.Le(t, b.Max(n, b.Zero)), b.Implies(b.Lt(t, n), b.BodyAt(t, t)))},
			{Variables: []*Term{k}, Body: b.Implies(b.Within(b.Zero, k, t), b.Not(b.BodyAt(t, k)))},
		}
	case Exit:
		stops := func(k *Term) *Term { return b.Or(b.Not(t.Args[0]), b.BodyAt(t, k)) }
		ends, k := b.EndsOf(t), b.Symbol("k")
		return []Fact{
			{Body: b.Implies(ends, stops(t))},
			{Body: b.Implies(stops(b.Zero), ends)},
			{Variables: []*Term{k}, Body: b.Implies(b.And(b.Le(b.Zero, k), b.Implies(ends, b.Lt(k, t))), b.Not(stops(k)))},
		}
	case Ends:
		exit := b.Apply(t.Func.Def.Funcs[0], t.Args...)
		return []Fact{{Body: b.Implies(t, b.Or(b.Not(t.Args[0]), b.BodyAt(t, exit)))}}
	case Free:
		if t.Func.Facts != nil {
			return t.Func.Facts(t)
		}
	case Pack:
	}
	return nil
}

// earlier is a Trace application one pass before, left unsimplified so that Next can take it apart.
func (b *Builder) earlier(t *Term) *Term {
	return &Term{Op: OpApply, Func: t.Func, Args: append([]*Term{b.Plus(t.Args[0], -1)}, t.Args[1:]...)}
}

// Relation returns what is true of two applications together, or nil.
func (b *Builder) Relation(x, y *Term) *Term {
	switch {
	case x.Func.Role == Pack && y.Func.Role == Pack:
		sameItems := b.All(x.Args[0], func(k *Term) *Term { return b.Eq(b.BodyAt(x, k), b.BodyAt(y, k)) })
		return b.Implies(b.And(b.Eq(x.Args[0], y.Args[0]), sameItems), b.Eq(x, y))
	case x.Func == y.Func && x.Func.Relate != nil:
		return x.Func.Relate(x, y)
	default:
		return nil
	}
}
