package symbolic

import (
	"slices"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/prove/term"
)

// A sorted list and a set are both the items of another list, at positions of which a few things are known.

// selection returns the positions in a packed list of the items of a list that is made from it, and their facts:
// each is a position of the source, and no two are the same. total says that every position is among them.
func (w *World) selection(name string, length func(pack *term.Term) *term.Term, total bool) *term.Func {
	choose := firstOfEach
	if total {
		choose = ascending
	}
	source := w.Named(term.Func{Name: name + " source"})
	if source.Facts != nil {
		return source
	}
	target := w.Named(term.Func{Name: name + " target"})
	source.Meaning = func(args, items []value.Integer) value.Integer {
		positions, j := choose(items), args[len(args)-1]
		if j.Sign() < 0 || j.Cmp(value.Small(len(positions))) >= 0 {
			return value.Integer{}
		}
		return value.Small(positions[j.Int()])
	}
	isPack := func(t *term.Term) bool { return t.Op == term.OpApply && t.Func.Role == term.Pack }
	source.Facts = func(t *term.Term) []term.Fact {
		keys, j := t.Args[:len(t.Args)-1], t.Args[len(t.Args)-1]
		pack, i := keys[0], w.Symbol("i")
		if !isPack(pack) {
			return nil
		}
		on := func(f *term.Func, x *term.Term) *term.Term { return w.Apply(f, append(slices.Clip(keys), x)...) }
		item := func(x *term.Term) *term.Term { return w.BodyAt(pack, x) }
		n, m := pack.Args[0], length(pack)
		found := w.Eq(item(on(source, on(target, i))), item(i))
		if total {
			found = w.Eq(on(source, on(target, i)), i)
		}
		return []term.Fact{
			{Body: w.Implies(w.Within(w.Zero, j, m), w.And(w.Within(w.Zero, t, n), w.Eq(on(target, t), j)))},
			{Variables: []*term.Term{i}, Triggers: []*term.Term{item(i)}, Body: w.Implies(w.Within(w.Zero, i, n), w.And(w.Within(w.Zero, on(target, i), m), found))},
		}
	}
	return source
}

func ascending(items []value.Integer) (positions []int) {
	for i := range items {
		positions = append(positions, i)
	}
	slices.SortStableFunc(positions, func(i, j int) int { return items[i].Cmp(items[j]) })
	return positions
}

func firstOfEach(items []value.Integer) []int {
	return slices.CompactFunc(ascending(items), func(i, j int) bool { return items[i].Cmp(items[j]) == 0 })
}

func (m *machine) sorted(name string, args []Alternative) Value {
	if set := args[0].Sequence.set; set != nil && name == "sorted" {
		args = m.sequence(value.List, m.membersOf(*set)) // any one order sorts to the same
	}
	w, list := m.World, args[0].Sequence
	if list.at == nil && len(list.Items) < 2 {
		return m.only(args[0])
	}
	full, keys := m.packAll(name, args)
	if keys == nil {
		return m.stuck("sorting items of this type")
	}
	m.noteUnknown("the order that sorting gives")
	source := w.selection(full, func(pack *term.Term) *term.Term { return pack.Args[0] }, true)
	if probe := w.At(list, w.Symbol("i")); name == "sorted" && len(probe) == 1 && probe[0].isInteger() {
		source.Relate = func(x, y *term.Term) *term.Term {
			pack, i, j := x.Args[0], x.Args[1], y.Args[1]
			if pack != y.Args[0] || pack.Op != term.OpApply || pack.Func.Role != term.Pack {
				return nil
			}
			a, b := w.BodyAt(pack, x), w.BodyAt(pack, y)
			inRange := w.And(w.Within(w.Zero, i, pack.Args[0]), w.Within(w.Zero, j, pack.Args[0]))
			return w.Implies(inRange, w.If(w.Le(i, j), w.Le(a, b), w.Le(b, a)))
		}
	}
	return m.sequence(value.List, &Sequence{Length: list.Length, at: func(j *term.Term) Value {
		return w.At(list, w.Apply(source, append(slices.Clip(keys), j)...))
	}})
}

func (m *machine) toSet(list Alternative) Value {
	code, kind := m.packed(m.only(list))
	if code == nil || !m.isOfType(list, ir.OrderedListType) {
		return m.stuck("a set of items of this type")
	}
	m.noteUnknown("the size and order of a set")
	return m.only(Alternative{Kind: value.Set, Class: kind, Term: code, Sequence: list.Sequence})
}

// inSomeOrder returns a set's members as iterating gives them. Equal sets may give different orders.
func (m *machine) inSomeOrder(set Alternative) *Sequence {
	w, members := m.World, m.membersOf(set)
	if m.inLoop { // where one unknown order would stand for every pass's
		m.stuck("iterating over a set inside a loop")
	}
	place := w.NewFunc(term.Func{Name: "place", Meaning: func(args, _ []value.Integer) value.Integer { return args[1] }})
	place.Facts = func(t *term.Term) []term.Fact {
		size, i := t.Args[0], t.Args[1]
		return []term.Fact{{Body: w.Implies(w.Within(w.Zero, i, size), w.Within(w.Zero, t, size))}}
	}
	return &Sequence{Length: members.Length, set: &set, at: func(i *term.Term) Value { return w.At(members, w.Apply(place, members.Length, i)) }}
}

// membersOf returns each member of a set once, in one fixed order.
func (w *World) membersOf(set Alternative) *Sequence {
	size := w.Named(term.Func{Name: "set size" + set.Class, Natural: true, Facts: func(t *term.Term) []term.Fact {
		pack := t.Args[0]
		if pack.Op != term.OpApply || pack.Func.Role != term.Pack {
			return nil
		}
		return []term.Fact{{Body: w.And(w.Le(t, w.Max(pack.Args[0], w.Zero)), w.Implies(w.Lt(w.Zero, pack.Args[0]), w.Lt(w.Zero, t)))}}
	}, Meaning: func(_, items []value.Integer) value.Integer { return value.Small(len(firstOfEach(items))) }})
	length := func(pack *term.Term) *term.Term { return w.Apply(size, pack) }
	source := w.selection("set"+set.Class, length, false)
	source.Relate = func(x, y *term.Term) *term.Term {
		pack, i, j := x.Args[0], x.Args[1], y.Args[1]
		if pack != y.Args[0] || pack.Op != term.OpApply || pack.Func.Role != term.Pack {
			return nil
		}
		inRange := w.And(w.Within(w.Zero, i, length(pack)), w.Within(w.Zero, j, length(pack)))
		return w.Implies(w.And(inRange, w.Eq(w.BodyAt(pack, x), w.BodyAt(pack, y))), w.Eq(i, j))
	}
	return &Sequence{Length: length(set.Term), at: func(j *term.Term) Value { return w.At(set.Sequence, w.Apply(source, set.Term, j)) }}
}
