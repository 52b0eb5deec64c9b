package symbolic

import (
	"slices"
	"unicode"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/prove/term"
)

func (m *machine) primitive(p *ir.Prim, args []Value) Value {
	if slices.ContainsFunc(args, isNowhere) {
		return m.stuck("a value that is not modelled")
	}
	// These store their operands whatever they are, so there is no need to tell the alternatives apart.
	switch p.Op {
	case ir.MakeList:
		return m.sequence(value.List, m.fixed(args))
	case ir.MakeTuple:
		return m.sequence(value.Tuple, m.fixed(args))
	case ir.New:
		return m.Record(p.Class.Name, p.Class.Fields, args)
	case ir.Append:
		return m.each(args[0], func(a Alternative) Value {
			if a.Kind != value.List {
				return m.stuck("append on this type")
			}
			return m.sequence(value.List, m.concatenated(a.Sequence, m.fixed(args[1:])))
		})
	case ir.SetIndex:
		return m.eachOf(args[:2], nil, func(a []Alternative) Value { return m.setIndex(a[0], a[1], args[2]) })
	default:
		return m.eachOf(args, nil, func(chosen []Alternative) Value { return m.apply(p, chosen) })
	}
}

// eachOf applies f to whichever alternatives some values are.
func (m *machine) eachOf(values []Value, chosen []Alternative, f func([]Alternative) Value) Value {
	if len(values) == 0 {
		return f(chosen)
	}
	return m.each(values[0], func(a Alternative) Value { return m.eachOf(values[1:], append(slices.Clip(chosen), a), f) })
}

func (m *machine) apply(p *ir.Prim, args []Alternative) Value {
	if slices.ContainsFunc(args, func(a Alternative) bool { return a.Class == afterClass }) && p.Op != ir.Index && p.Op != ir.Field {
		return m.stuck("this use of `after`")
	}
	switch {
	case p.Op == ir.Opaque:
		return m.builtin(p.Name, args)
	case p.Op == ir.Zip:
		return m.zip(args)
	case p.Op == ir.Range && len(args) == 3:
		return m.numbers(args)
	case p.Op == ir.Slice && len(args) == 4:
		return m.slice(args)
	case len(args) == 1:
		return m.applyUnary(p, args[0])
	case len(args) == 2:
		return m.applyBinary(p.Op, args[0], args[1])
	default:
		return m.stuck("an unknown operation")
	}
}

func (m *machine) applyUnary(p *ir.Prim, a Alternative) Value {
	switch {
	case p.Op == ir.Neg, p.Op == ir.Abs, p.Op == ir.Invert:
		return m.unary(p.Op, a)
	case p.Op == ir.Wrap && a.isInteger():
		return m.wrap(m.Number(a.Term), p.Name)
	case p.Op == ir.Truth:
		return m.boolean(m.truthOf(a))
	case p.Op == ir.Not:
		return m.boolean(m.Not(m.truthOf(a)))
	case p.Op == ir.HasType:
		return m.hasType(a, p.Name)
	case p.Op == ir.Items:
		return m.items(a)
	case p.Op == ir.ToTuple && a.Kind == value.List:
		return m.sequence(value.Tuple, a.Sequence)
	case p.Op == ir.ToSet && a.Kind == value.List:
		return m.toSet(a)
	case p.Op == ir.Len && a.Constant != nil:
		return m.integer(m.Int(len(m.keys(a))))
	case p.Op == ir.Len && a.Kind == value.Set:
		return m.integer(m.membersOf(a).Length)
	case p.Op == ir.Len && a.isSequence():
		return m.integer(a.Sequence.Length)
	case p.Op == ir.Field:
		return m.field(a, p.Name)
	case (p.Op == ir.EnumValue || p.Op == ir.EnumName) && a.Kind == value.Enum && a.Class == p.Class.Name:
		return m.describeMember(p, a)
	case p.Op == ir.Ord && a.Kind == value.Str:
		m.stuckIf(m.Not(m.Eq(a.Sequence.Length, m.One)), "ord of a string that may not be one character")
		return m.integer(m.code(a.Sequence, m.Zero))
	case p.Op == ir.Chr && a.isInteger():
		code := m.Number(a.Term)
		m.stuckIf(m.Not(m.Within(m.Neg(m.PowerOfTwo(31)), code, m.PowerOfTwo(31))), "chr of a number that may be huge")
		m.raiseIf(m.Not(m.Within(m.Zero, code, m.Int(unicode.MaxRune+1))), ir.ValueError)
		return m.character(m.integer(code))
	case p.Op == ir.ToStr:
		return m.toStr(a)
	case p.Op == ir.ToInt:
		return m.toInt(a)
	default:
		return m.stuck("the operation " + string(p.Op) + " on this type")
	}
}

func (m *machine) describeMember(p *ir.Prim, a Alternative) (result Value) {
	var isMember []*term.Term
	for i, name := range p.Class.Members {
		described := m.Constant(value.OfStr(name))
		if p.Op == ir.EnumValue {
			described = m.Constant(p.Class.Values[i])
		}
		if matches := m.Eq(a.Term, m.member(a.Class, name)); !isNowhere(described) {
			result, isMember = m.Merge(matches, described, result), append(isMember, matches)
		}
	}
	m.stuckIf(m.Not(m.Or(isMember...)), "a member that its enum may not have")
	return result
}

func (m *machine) applyBinary(op ir.Op, a, b Alternative) Value {
	switch op {
	case ir.Add, ir.AddFresh, ir.Extend:
		return m.add(op, a, b)
	case ir.Mul, ir.MulFresh:
		switch {
		case a.Kind == value.List && op == ir.MulFresh:
			return m.stuck("`*=` on a list that may have an alias")
		case a.isSequence() && b.isInteger():
			return m.repeated(a, m.Number(b.Term))
		case a.isInteger() && b.isSequence():
			return m.repeated(b, m.Number(a.Term))
		}
		return m.arithmetic(ir.Mul, a, b)
	case ir.AddInts, ir.Sub, ir.Div, ir.FloorDiv, ir.Mod, ir.Pow, ir.And, ir.Or, ir.Xor, ir.Shl, ir.Shr:
		return m.arithmetic(op, a, b)
	case ir.Quo, ir.Rem, ir.Below:
		if !a.isInteger() || !b.isInteger() {
			return m.stuck("the operation " + string(op) + " on these types")
		}
		return m.machineOperation(op, m.Number(a.Term), m.Number(b.Term))
	case ir.Eq:
		return m.equal(a, b)
	case ir.Lt, ir.Le, ir.Gt, ir.Ge:
		return m.ordered(op, a, b)
	case ir.Is:
		return m.identical(a, b)
	case ir.In:
		return m.in(a, b)
	case ir.StartsWith, ir.EndsWith:
		return m.hasEnd(op, a, b)
	case ir.Index:
		return m.index(a, b)
	case ir.Count:
		return m.count(a, b)
	case ir.Find:
		return m.find(a, b)
	case ir.Join:
		return m.join(a, b)
	default:
		return m.stuck("an unknown operation")
	}
}

func (m *machine) add(op ir.Op, a, b Alternative) Value {
	switch {
	case a.Kind == value.List && op == ir.AddFresh:
		return m.stuck("`+=` on a list that may have an alias")
	case a.Kind == value.List && op == ir.Extend && b.isSequence():
		return m.sequence(value.List, m.concatenated(a.Sequence, m.items(b)[0].Sequence))
	case a.isSequence() && a.Kind == b.Kind:
		return m.sequence(a.Kind, m.concatenated(a.Sequence, b.Sequence))
	default:
		return m.arithmetic(ir.Add, a, b)
	}
}
