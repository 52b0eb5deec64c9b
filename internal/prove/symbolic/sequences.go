package symbolic

import (
	"slices"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/prove/term"
)

// atMost makes x <= y, and sees that it is true where one test on the way here, or a loop's length, settles it.
func (m *machine) atMost(x, y *term.Term) *term.Term {
	for _, known := range slices.Concat(m.known, m.Bounds(m.path), m.Bounds(m.context)) {
		if m.Le(m.Sub(x, y), known) == m.True || m.isNeverPositive(m.Sub(x, y), known) {
			return m.True
		}
	}
	if m.isNeverPositive(m.Sub(x, y), m.Zero) {
		return m.True
	}
	return m.Le(x, y)
}

// position raises IndexError unless i is an index of s, and then gives f the place that it means.
func (m *machine) position(s *Sequence, i *term.Term, f func(place *term.Term) Value) Value {
	fromEnd := m.Add(i, s.Length)
	return m.branch(m.atMost(m.Zero, i), func() Value {
		m.raiseIf(m.Not(m.atMost(m.Plus(i, 1), s.Length)), ir.IndexError)
		return f(i)
	}, func() Value {
		m.raiseIf(m.Not(m.atMost(m.Zero, fromEnd)), ir.IndexError)
		return f(fromEnd)
	})
}

// afterClass is the class of the record that an ensures gets as `after`, which it may also index by name.
const afterClass = "%after"

// After makes what an ensures gets as `after`.
func (w *World) After(names []string, left []Value) Value { return w.Record(afterClass, names, left) }

func (m *machine) index(a, b Alternative) Value {
	switch text, isText := constantText(b); {
	case a.isSequence() && b.isInteger():
		return m.position(a.Sequence, m.Number(b.Term), func(place *term.Term) Value {
			if a.Kind == value.Str {
				return m.character(m.At(a.Sequence, place))
			}
			return m.At(a.Sequence, place)
		})
	case a.Class == afterClass && isText:
		return m.field(a, text)
	case a.Kind == value.Dict && m.isHashable(m.only(b)):
		return m.exactly(func(e *equality) (found Value) {
			m.raiseIf(m.Not(e.contains(m.fixed(m.keys(a)), m.only(b))), ir.KeyError)
			for i, key := range m.keys(a) {
				found = m.Merge(e.values(key, m.only(b)), m.Constant(a.Constant.Items[2*i+1]), found)
			}
			return found
		})
	default:
		return m.stuck("indexing this type")
	}
}

func (m *machine) field(a Alternative, name string) Value {
	if at := slices.Index(a.Names, name); at >= 0 {
		return a.Fields[at]
	}
	return m.stuck("the attribute " + name)
}

func constantText(a Alternative) (string, bool) {
	if a.Kind != value.Str || a.Sequence.at != nil {
		return "", false
	}
	var runes []rune
	for _, item := range a.Sequence.Items {
		code, known := item[0].Term.Small()
		if !known || 0xD800 <= code && code <= 0xDFFF {
			return "", false
		}
		runes = append(runes, rune(code))
	}
	return string(runes), true
}

// keys returns the members of a constant set, or the keys of a dict.
func (w *World) keys(a Alternative) (keys []Value) {
	for i, item := range a.Constant.Items {
		if a.Kind != value.Dict || i%2 == 0 {
			keys = append(keys, w.Constant(item))
		}
	}
	return keys
}

func (w *World) isHashable(v Value) bool {
	return !slices.ContainsFunc(v, func(a Alternative) bool {
		if a.Kind == value.Tuple {
			return !w.isHashable(w.At(a.Sequence, w.Symbol("i")))
		}
		return !a.isNumber() && a.Kind != value.None && a.Kind != value.Str && a.Kind != value.Enum
	})
}

func (m *machine) in(item, container Alternative) Value {
	return m.exactly(func(e *equality) Value {
		switch {
		case container.Kind == value.Str && item.Kind == value.Str:
			return m.boolean(e.containsText(container.Sequence, item.Sequence))
		case container.Kind == value.List || container.Kind == value.Tuple:
			return m.boolean(e.contains(container.Sequence, m.only(item)))
		case !isSetOrDict(container) || !m.isHashable(m.only(item)):
			return m.stuck("`in` on these types")
		case container.Constant != nil:
			return m.boolean(e.contains(m.fixed(m.keys(container)), m.only(item)))
		default:
			return m.boolean(e.contains(container.Sequence, m.only(item)))
		}
	})
}

func (e *equality) containsText(text, part *Sequence) *term.Term {
	if part.at == nil && len(part.Items) == 1 {
		return e.contains(text, part.Items[0])
	}
	return e.Le(e.Zero, e.findText(text, part))
}

func (e *equality) findText(text, part *Sequence) *term.Term {
	starts := e.Plus(e.Sub(text.Length, part.Length), 1)
	first := e.Find(starts, func(start *term.Term) *term.Term { return e.agreeAt(text, part, start) })
	return e.If(e.Lt(first, starts), first, e.Int(-1))
}

func (m *machine) find(a, b Alternative) Value {
	return m.exactly(func(e *equality) Value {
		switch s := a.Sequence; {
		case a.Kind == value.Str && b.Kind == value.Str:
			return m.integer(e.findText(s, b.Sequence))
		case a.Kind == value.List || a.Kind == value.Tuple:
			first := m.Find(s.Length, func(i *term.Term) *term.Term { return e.values(m.At(s, i), m.only(b)) })
			return m.integer(m.If(m.Lt(first, s.Length), first, m.Int(-1)))
		default:
			return m.stuck("searching this type")
		}
	})
}

func (m *machine) count(a, b Alternative) Value {
	wanted := m.only(b)
	switch {
	case a.Kind == value.Str && b.Kind == value.Str && len(b.Sequence.Items) == 1:
		wanted = b.Sequence.Items[0]
	case a.Kind == value.Str && b.Kind == value.Str:
		return m.unknown("str.count", ir.Builtin{Result: ir.IntType}, a, b)
	case a.Kind != value.List && a.Kind != value.Tuple:
		return m.stuck("counting in this type")
	}
	return m.exactly(func(e *equality) Value {
		return m.integer(m.fold("count", a.Sequence, m.Zero, func(total *term.Term, item Value) *term.Term {
			return m.If(e.values(item, wanted), m.Plus(total, 1), total)
		}))
	})
}

func (m *machine) hasEnd(op ir.Op, a, b Alternative) Value {
	if a.Kind != value.Str || b.Kind != value.Str {
		return m.stuck("startswith or endswith on these types")
	}
	text, part, offset := a.Sequence, b.Sequence, m.Zero
	if op == ir.EndsWith {
		offset = m.Sub(text.Length, part.Length)
	}
	return m.boolean(m.And(m.Le(part.Length, text.Length), (&equality{World: m.World}).agreeAt(text, part, offset)))
}

func (w *World) concatenated(x, y *Sequence) *Sequence {
	switch {
	case y.Length == w.Zero:
		return x
	case x.Length == w.Zero:
		return y
	case x.at == nil && y.at == nil:
		return w.fixed(slices.Concat(x.Items, y.Items))
	}
	joined := &Sequence{Length: w.Add(x.Length, y.Length), at: func(i *term.Term) Value {
		return w.Merge(w.Lt(i, x.Length), w.At(x, i), w.At(y, w.Sub(i, x.Length)))
	}}
	if g := x.growth; g != nil && g.added == w.False && len(y.Items) == 1 {
		joined.growth = &growth{g.base, w.True, y.Items[0]}
	}
	return joined
}

func (m *machine) repeated(a Alternative, times *term.Term) Value {
	limit, s := m.PowerOfTwo(63), a.Sequence
	m.raiseIf(m.Not(m.Within(m.Neg(limit), times, limit)), ir.OverflowError)
	if s.Length == m.Zero {
		return m.only(a)
	}
	w := m.World
	return m.sequence(a.Kind, m.computed(m.Mul(s.Length, m.Max(times, m.Zero)), func(i *term.Term) Value { return w.At(s, w.Mod(i, s.Length)) }))
}

// steps counts the numbers from start towards stop. It is negative or zero if there are none.
func (w *World) steps(start, stop, step *term.Term) *term.Term {
	count := func(distance, stride *term.Term) *term.Term {
		return w.Div(w.Plus(w.Add(distance, stride), -1), stride)
	}
	return w.If(w.Lt(w.Zero, step), count(w.Sub(stop, start), step), count(w.Sub(start, stop), w.Neg(step)))
}

func (m *machine) numbers(args []Alternative) Value {
	if slices.ContainsFunc(args, func(a Alternative) bool { return !a.isInteger() }) {
		return m.stuck("a range of these types")
	}
	w, start, step := m.World, m.Number(args[0].Term), m.Number(args[2].Term)
	m.raiseIf(m.Eq(step, m.Zero), ir.ValueError)
	return m.sequence(value.List, m.computed(m.steps(start, m.Number(args[1].Term), step), func(i *term.Term) Value {
		return w.integer(w.Add(start, w.Mul(i, step)))
	}))
}

func (m *machine) slice(args []Alternative) Value {
	if !args[0].isSequence() || slices.ContainsFunc(args[1:], func(a Alternative) bool { return !a.isInteger() && a.Kind != value.None }) {
		return m.stuck("a slice of these types")
	}
	w, s, step := m.World, args[0].Sequence, m.One
	if args[3].Kind != value.None {
		step = m.Number(args[3].Term)
	}
	m.raiseIf(m.Eq(step, m.Zero), ir.ValueError)
	forwards := m.Lt(m.Zero, step)
	least, most := m.If(forwards, m.Zero, m.Int(-1)), m.If(forwards, s.Length, m.Plus(s.Length, -1))
	bound := func(a Alternative, absent *term.Term) *term.Term {
		if a.Kind == value.None {
			return absent
		}
		i := m.Number(a.Term)
		return m.If(m.atMost(m.Zero, i), m.If(m.atMost(i, most), i, most), m.Max(m.Add(i, s.Length), least))
	}
	start, stop := bound(args[1], m.If(forwards, least, most)), bound(args[2], m.If(forwards, most, least))
	if step == m.One && start == m.Zero && stop == s.Length {
		return m.only(args[0])
	}
	// A start that is cut back to the end leaves nothing, so going forwards the uncut one serves as well, and is simpler.
	if from := args[1]; step == m.One && from.isInteger() && m.atMost(m.Zero, m.Number(from.Term)) == m.True {
		start = m.Number(from.Term)
	}
	part := m.computed(m.steps(start, stop, step), func(i *term.Term) Value { return w.At(s, w.Add(start, w.Mul(i, step))) })
	part.most = s.limit()
	return m.sequence(args[0].Kind, part)
}

func (m *machine) zip(lists []Alternative) Value {
	if len(lists) == 0 || slices.ContainsFunc(lists, func(a Alternative) bool { return a.Kind != value.List }) {
		return m.stuck("zip of these types")
	}
	w, length := m.World, lists[0].Sequence.Length
	for _, list := range lists[1:] {
		length = m.Min(length, list.Sequence.Length)
	}
	return m.sequence(value.List, m.computed(length, func(i *term.Term) Value {
		return w.sequence(value.Tuple, w.fixed(term.Map(lists, func(list Alternative) Value { return w.At(list.Sequence, i) })))
	}))
}

func (m *machine) setIndex(a, i Alternative, item Value) Value {
	if a.Kind != value.List || !i.isInteger() {
		return m.stuck("assigning to an item of this type")
	}
	w, s := m.World, a.Sequence
	return m.position(s, m.Number(i.Term), func(place *term.Term) Value {
		at := func(j *term.Term) Value { return w.Merge(w.Eq(j, place), item, w.At(s, j)) }
		if s.at == nil {
			return w.sequence(value.List, w.computed(s.Length, at))
		}
		return w.sequence(value.List, &Sequence{Length: s.Length, at: at})
	})
}

func (m *machine) join(separator, list Alternative) Value {
	if separator.Kind != value.Str || list.Kind != value.List {
		return m.stuck("join on these types")
	}
	s := list.Sequence
	probe := m.At(s, m.Symbol("i"))
	if slices.ContainsFunc(probe, func(a Alternative) bool { return a.Kind != value.Str }) {
		return m.stuck("join of items that may not be strings")
	}
	switch {
	case s.at == nil && !slices.ContainsFunc(s.Items, isNowhere):
		joined := m.fixed(nil)
		for i, item := range s.Items {
			if i > 0 {
				joined = m.concatenated(joined, separator.Sequence)
			}
			joined = m.concatenated(joined, item[0].Sequence)
		}
		return m.sequence(value.Str, joined)
	case separator.Sequence.Length == m.Zero && len(probe) == 1 && probe[0].Sequence.Length == m.One:
		w := m.World
		return m.sequence(value.Str, m.mapped(s, func(item Value) Value {
			if isNowhere(item) {
				return nil
			}
			return w.At(item[0].Sequence, w.Zero)
		}))
	default:
		return m.unknown("str.join", ir.Builtin{Result: ir.StrType}, separator, list)
	}
}
