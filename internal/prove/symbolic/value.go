// Package symbolic runs the IR on unknown inputs, and so turns a function into terms that say how it ends.
//
// It is trusted. Wherever it does not model an operation exactly, the run is stuck there, and a proof
// must show that no input gets that far.
package symbolic

import (
	"fmt"
	"slices"

	"proofmark/internal/core/value"
	"proofmark/internal/prove/term"
)

// unbound is the kind of a variable that has no value.
const unbound = value.Opaque

// Value is one of several alternatives, whose guards exclude each other and, where the value is
// reached, cover every case. With none, it is never reached.
type Value []Alternative

// Alternative is a value of one type.
type Alternative struct {
	Guard *term.Term
	Kind  value.Kind
	// Term is a Bool, an Int, a Float's bits, the number of an Enum's member, or a number that stands for a Set.
	Term     *term.Term
	Class    string
	Sequence *Sequence // of a Str, List or Tuple; or what a Set was made from
	Names    []string  // of a Record's Fields
	Fields   []Value
	Constant *value.Value // a Set, FrozenSet or Dict that is known outright
}

// Sequence is the items of a string, list or tuple. A string's items are Ints.
type Sequence struct {
	Length *term.Term
	Items  []Value                // if the Length is a constant and the items are at hand
	at     func(*term.Term) Value // otherwise; meaningless out of range
	stream *stream                // a cheaper way to visit the items in order, if there is one
	growth *growth                // set while a loop's pass has at most added one item to it
	set    *Alternative           // whose members these are, in an order that nothing is known of
	most   int                    // if it is not zero, the Length is no more than this
	below  *term.Term             // if there is an item, its position is less than this
}

// stream is the items of passes 0 to count-1 that are kept.
type stream struct {
	count *term.Term
	keeps func(k *term.Term) *term.Term
	item  func(k *term.Term) Value
}

type growth struct {
	base  *Sequence
	added *term.Term // whether item was
	item  Value
}

func (a *Alternative) isSequence() bool {
	return a.Kind == value.Str || a.Kind == value.List || a.Kind == value.Tuple
}
func (a *Alternative) isInteger() bool { return a.Kind == value.Int || a.Kind == value.Bool }
func (a *Alternative) isNumber() bool  { return a.isInteger() || a.Kind == value.Float }

// key is the same for alternatives that can be merged into one.
func (a *Alternative) key() string {
	switch {
	case a.Kind == value.Tuple && a.Sequence.at == nil:
		return fmt.Sprint("tuple", len(a.Sequence.Items))
	case a.Constant != nil:
		return string(a.Constant.Encode())
	default:
		return fmt.Sprint(a.Kind, a.Class, a.Names)
	}
}

// World holds what all the runs of one proof share.
type World struct {
	*term.Builder
	// FixedWidth has bounds and bits tracked, for a language whose integers wrap. It must be set first.
	FixedWidth bool
	members    map[string]int // a number for each member of each enum
}

// NewWorld returns an empty World.
func NewWorld() *World { return &World{Builder: term.NewBuilder(), members: map[string]int{}} }

func (w *World) only(a Alternative) Value {
	a.Guard = w.True
	return Value{a}
}

func (w *World) none() Value                { return w.only(Alternative{Kind: value.None}) }
func (w *World) boolean(t *term.Term) Value { return w.only(Alternative{Kind: value.Bool, Term: t}) }
func (w *World) integer(t *term.Term) Value { return w.only(Alternative{Kind: value.Int, Term: t}) }

func (w *World) sequence(kind value.Kind, s *Sequence) Value {
	return w.only(Alternative{Kind: kind, Sequence: s})
}

func (w *World) fixed(items []Value) *Sequence {
	return &Sequence{Length: w.Int(len(items)), Items: items}
}

// maxFixed is the longest sequence that is computed item by item.
const maxFixed = 64

// computed makes a sequence whose length is n, or 0 if that is negative.
func (w *World) computed(n *term.Term, at func(*term.Term) Value) *Sequence {
	if count, known := n.Small(); known && count <= maxFixed {
		items := make([]Value, max(count, 0))
		for i := range items {
			items[i] = at(w.Int(i))
		}
		return w.fixed(items)
	}
	return &Sequence{Length: w.Max(n, w.Zero), below: n, at: remembered(at)}
}

// remembered keeps a sequence that reads another twice from taking exponential time.
func remembered(at func(*term.Term) Value) func(*term.Term) Value {
	known := map[*term.Term]Value{}
	return func(i *term.Term) Value {
		if _, done := known[i]; !done {
			known[i] = at(i)
		}
		return known[i]
	}
}

func (w *World) member(class, name string) *term.Term {
	key := class + "." + name
	if _, known := w.members[key]; !known {
		w.members[key] = len(w.members)
	}
	return w.Int(w.members[key])
}

// Record makes an instance of a class.
func (w *World) Record(class string, names []string, fields []Value) Value {
	return w.only(Alternative{Kind: value.Record, Class: class, Names: names, Fields: fields})
}

// Constant returns a known value, or nil if it is of a kind that is not modelled.
func (w *World) Constant(v value.Value) Value {
	items := term.Map(v.Items, w.Constant)
	switch v.Kind {
	case value.None:
		return w.none()
	case value.Bool:
		return w.boolean(w.Bool(v.True()))
	case value.Int, value.Float:
		return w.only(Alternative{Kind: v.Kind, Term: w.Integer(v.Int)})
	case value.Str:
		for rest := v.Text; rest != ""; {
			r, size := value.NextRune(rest)
			items, rest = append(items, w.integer(w.Int(int(r)))), rest[size:]
		}
		return w.sequence(value.Str, w.fixed(items))
	case value.Enum:
		if len(v.Items) == 1 && v.At(0).Kind == value.Str {
			return w.only(Alternative{Kind: value.Enum, Class: v.Text, Term: w.member(v.Text, v.At(0).Text)})
		}
	case value.Record:
		var names []string
		var fields []Value
		for field := range slices.Chunk(v.At(0).Items, 2) {
			names, fields = append(names, field[0].Text), append(fields, w.Constant(field[1]))
		}
		if !slices.ContainsFunc(fields, isNowhere) && len(v.At(1).Items) == 0 {
			return w.Record(v.Text, names, fields)
		}
	case value.List, value.Tuple:
		if !slices.ContainsFunc(items, isNowhere) {
			return w.sequence(v.Kind, w.fixed(items))
		}
	case value.Set, value.FrozenSet, value.Dict:
		if !slices.ContainsFunc(items, isNowhere) {
			return w.only(Alternative{Kind: v.Kind, Constant: &v})
		}
	default:
	}
	return nil
}

func isNowhere(v Value) bool { return len(v) == 0 }

// At returns the item at a position that is in range.
func (w *World) At(s *Sequence, i *term.Term) Value {
	if s.at != nil {
		return s.at(i)
	}
	if at, known := i.Small(); known && 0 <= at && at < len(s.Items) {
		return s.Items[at]
	}
	var item Value
	for at, option := range slices.Backward(s.Items) {
		item = w.Merge(w.Eq(i, w.Int(at)), option, item)
	}
	return item
}

// code returns the character at a position of a string.
func (w *World) code(s *Sequence, i *term.Term) *term.Term {
	if item := w.At(s, i); len(item) > 0 {
		return item[0].Term
	}
	return w.Zero
}

// Merge returns then where condition holds, and otherwise elsewhere.
func (w *World) Merge(condition *term.Term, then, otherwise Value) Value {
	switch {
	case len(otherwise) == 0 || condition == w.True && len(then) > 0:
		return then
	case len(then) == 0 || condition == w.False || &then[0] == &otherwise[0]:
		return otherwise
	}
	var merged Value
	rest := slices.Clone(otherwise)
	for _, a := range then {
		at := slices.IndexFunc(rest, func(b Alternative) bool { return a.Kind == b.Kind && a.key() == b.key() })
		if at < 0 {
			a.Guard = w.And(condition, a.Guard)
		} else {
			a, rest = w.mergeAlike(condition, a, rest[at]), slices.Delete(rest, at, at+1)
		}
		merged = append(merged, a)
	}
	for _, b := range rest {
		b.Guard = w.And(w.Not(condition), b.Guard)
		merged = append(merged, b)
	}
	return merged
}

func (w *World) mergeAll(condition *term.Term, then, otherwise []Value) []Value {
	merged := make([]Value, len(then))
	for i := range merged {
		merged[i] = w.Merge(condition, then[i], otherwise[i])
	}
	return merged
}

func (w *World) mergeAlike(condition *term.Term, a, b Alternative) Alternative {
	a.Guard, a.Fields = w.If(condition, a.Guard, b.Guard), w.mergeAll(condition, a.Fields, b.Fields)
	if a.Term != nil {
		a.Term = w.If(condition, a.Term, b.Term)
	}
	x, y := a.Sequence, b.Sequence
	switch {
	case x == y:
		return a
	case x.at == nil && y.at == nil && len(x.Items) == len(y.Items):
		a.Sequence = w.fixed(w.mergeAll(condition, x.Items, y.Items))
	default:
		a.Sequence = &Sequence{
			Length: w.If(condition, x.Length, y.Length), most: longer(x, y),
			at: remembered(func(i *term.Term) Value { return w.Merge(condition, w.At(x, i), w.At(y, i)) }),
		}
		if x.stream != nil || y.stream != nil {
			p, q := w.streamOf(x), w.streamOf(y)
			a.Sequence.stream = &stream{
				count: w.If(condition, p.count, q.count),
				keeps: func(k *term.Term) *term.Term { return w.If(condition, p.keeps(k), q.keeps(k)) },
				item:  func(k *term.Term) Value { return w.Merge(condition, p.item(k), q.item(k)) },
			}
		}
	}
	if x.growth != nil && y.growth != nil && x.growth.base == y.growth.base {
		a.Sequence.growth = &growth{x.growth.base, w.If(condition, x.growth.added, y.growth.added), w.Merge(condition, x.growth.item, y.growth.item)}
	}
	return a
}

// limit returns a length that a sequence cannot pass, or 0 if none is known.
func (s *Sequence) limit() int {
	if s.at == nil {
		return max(len(s.Items), 1)
	}
	return s.most
}

func longer(x, y *Sequence) int {
	if x.limit() == 0 || y.limit() == 0 {
		return 0
	}
	return max(x.limit(), y.limit())
}

func (w *World) streamOf(s *Sequence) *stream {
	if s.stream != nil {
		return s.stream
	}
	return &stream{s.Length, func(*term.Term) *term.Term { return w.True }, func(k *term.Term) Value { return w.At(s, k) }}
}

// mapped returns a sequence with f applied to each item. f must not raise.
func (w *World) mapped(s *Sequence, f func(Value) Value) *Sequence {
	if s.at == nil {
		return w.fixed(term.Map(s.Items, f))
	}
	result := &Sequence{Length: s.Length, below: s.below, at: func(i *term.Term) Value { return f(s.at(i)) }}
	if from := s.stream; from != nil {
		result.stream = &stream{from.count, from.keeps, func(k *term.Term) Value { return f(from.item(k)) }}
	}
	return result
}

// rewritten applies a substitution to a value. It must not be asked about the symbols that it replaces.
func (w *World) rewritten(v Value, rewrite func(*term.Term) *term.Term) Value {
	inner := func(item Value) Value { return w.rewritten(item, rewrite) }
	return term.Map(v, func(a Alternative) Alternative {
		a.Guard, a.Fields = rewrite(a.Guard), term.Map(a.Fields, inner)
		if a.Term != nil {
			a.Term = rewrite(a.Term)
		}
		if s := a.Sequence; s != nil && s.at == nil {
			a.Sequence = w.fixed(term.Map(s.Items, inner))
		} else if s != nil {
			a.Sequence = &Sequence{Length: rewrite(s.Length), at: func(i *term.Term) Value { return inner(s.at(i)) }}
		}
		return a
	})
}
