package term

import "slices"

// Not makes the negation.
func (b *Builder) Not(t *Term) *Term {
	switch t.Op {
	case OpConst:
		return b.Bool(t == b.False)
	case OpNot:
		return t.Args[0]
	default:
		return b.intern(Term{Op: OpNot, IsBool: true, Args: []*Term{t}})
	}
}

// And makes the conjunction.
func (b *Builder) And(terms ...*Term) *Term {
	var all []*Term
	for _, t := range terms {
		switch {
		case t == b.False:
			return t
		case t.Op == OpAnd:
			all = append(all, t.Args...)
		case t != b.True:
			all = append(all, t)
		}
	}
	byID := func(x, y *Term) int { return x.ID - y.ID }
	slices.SortFunc(all, byID)
	all = slices.Compact(all)
	for _, t := range all {
		if t.Op == OpNot {
			if _, contradicted := slices.BinarySearchFunc(all, t.Args[0], byID); contradicted {
				return b.False
			}
		}
	}
	switch len(all) {
	case 0:
		return b.True
	case 1:
		return all[0]
	default:
		return b.intern(Term{Op: OpAnd, IsBool: true, Args: all})
	}
}

// Or makes the disjunction.
func (b *Builder) Or(terms ...*Term) *Term { return b.Not(b.And(Map(terms, b.Not)...)) }

// Implies makes the implication.
func (b *Builder) Implies(premise, conclusion *Term) *Term { return b.Or(b.Not(premise), conclusion) }

// Bounds returns terms that are at most zero wherever t holds.
func (b *Builder) Bounds(t *Term) (bounds []*Term) {
	for _, part := range Map(b.Disjuncts(b.Not(t)), b.Not) {
		if part.Op == OpAtMostZero {
			bounds = append(bounds, part.Args[0])
		} else if part.Op == OpNot && part.Args[0].Op == OpAtMostZero {
			bounds = append(bounds, b.Sub(b.One, part.Args[0].Args[0]))
		}
	}
	return bounds
}

// Disjuncts returns terms whose disjunction is t.
func (b *Builder) Disjuncts(t *Term) []*Term {
	if t.Op == OpNot && t.Args[0].Op == OpAnd {
		return Map(t.Args[0].Args, b.Not)
	}
	return []*Term{t}
}

// If makes a choice between two integers or two booleans.
func (b *Builder) If(condition, then, otherwise *Term) *Term {
	if condition.Op == OpNot {
		condition, then, otherwise = condition.Args[0], otherwise, then
	}
	if then.Op == OpIf && then.Args[0] == condition {
		then = then.Args[1]
	}
	if otherwise.Op == OpIf && otherwise.Args[0] == condition {
		otherwise = otherwise.Args[2]
	}
	switch {
	case condition == b.True || then == otherwise:
		return then
	case condition == b.False:
		return otherwise
	case then == b.True:
		return b.Or(condition, otherwise)
	case then == b.False:
		return b.And(b.Not(condition), otherwise)
	case otherwise == b.True:
		return b.Implies(condition, then)
	case otherwise == b.False:
		return b.And(condition, then)
	default:
		return b.intern(Term{Op: OpIf, IsBool: then.IsBool, Args: []*Term{condition, then, otherwise}})
	}
}
