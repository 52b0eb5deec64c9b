package symbolic

import (
	"slices"

	"proofmark/internal/core/value"
	"proofmark/internal/prove/term"
)

// maxShapeDepth bounds the nesting of a value that a loop carries.
const maxShapeDepth = 5

// shape is the types that a loop's variable can have. It lets a value be taken apart into terms and put together again.
type shape []option

type option struct {
	key     string
	model   Alternative // for what is not a term: its kind, class, names or constant
	isFixed bool        // a sequence that always has as many items as parts
	parts   []shape     // its items, its fields, or the one shape of all its items
}

func (w *World) shapeOf(v Value, depth int) shape {
	if depth > maxShapeDepth {
		panic(term.ErrTooLarge)
	}
	inner := func(item Value) shape { return w.shapeOf(item, depth+1) }
	return term.Map(v, func(a Alternative) option {
		o := option{key: a.key(), model: a, parts: term.Map(a.Fields, inner)}
		if s := a.Sequence; s != nil && s.at == nil {
			o.isFixed, o.parts = true, term.Map(s.Items, inner)
		} else if s != nil {
			o.parts = []shape{inner(s.at(w.Symbol("i")))}
		}
		return o
	})
}

// join returns a shape that holds both, and whether that is more than the first.
func join(a, b shape) (joined shape, grew bool) {
	joined = slices.Clone(a)
	for _, other := range b {
		at := slices.IndexFunc(joined, func(o option) bool { return o.key == other.key })
		if at < 0 {
			joined, grew = append(joined, other), true
			continue
		}
		o := &joined[at]
		if o.model.Sequence != nil && (!o.isFixed || !other.isFixed || len(o.parts) != len(other.parts)) {
			grew = grew || o.isFixed
			o.isFixed, o.parts, other.parts = false, []shape{joinAll(o.parts)}, []shape{joinAll(other.parts)}
		}
		o.parts = slices.Clone(o.parts)
		for i := range o.parts {
			part, partGrew := join(o.parts[i], other.parts[i])
			o.parts[i], grew = part, grew || partGrew
		}
	}
	return joined, grew
}

func joinAll(shapes []shape) (joined shape) {
	for _, s := range shapes {
		joined, _ = join(joined, s)
	}
	return joined
}

// leaf is one term of a value that has been taken apart. It has an index for each sequence that it is inside.
type leaf struct {
	isBool bool
	depth  int
}

// leaves lists the terms of a shape: whether each option but the last is the one, then each option's own.
func (s shape) leaves(depth int) []leaf {
	all := slices.Repeat([]leaf{{true, depth}}, max(len(s)-1, 0))
	for _, o := range s {
		if o.model.Term != nil {
			all = append(all, leaf{o.model.Kind == value.Bool, depth})
		}
		inner := depth
		if o.model.Sequence != nil && !o.isFixed {
			all, inner = append(all, leaf{false, depth}), depth+1
		}
		for _, part := range o.parts {
			all = append(all, part.leaves(inner)...)
		}
	}
	return all
}

// flatten takes apart a value that the shape holds. indices has a symbol for each depth.
func (w *World) flatten(v Value, s shape, indices []*term.Term, depth int) []*term.Term {
	var tags, terms []*term.Term
	for _, o := range s {
		at := slices.IndexFunc(v, func(a Alternative) bool { return a.key() == o.key })
		if at < 0 {
			tags = append(tags, w.False)
			for _, l := range (shape{o}).leaves(depth) {
				if terms = append(terms, w.Zero); l.isBool {
					terms[len(terms)-1] = w.False
				}
			}
			continue
		}
		a, parts, inner := v[at], v[at].Fields, depth
		if tags = append(tags, a.Guard); a.Term != nil {
			terms = append(terms, a.Term)
		}
		if o.isFixed {
			parts = a.Sequence.Items
		} else if a.Sequence != nil {
			terms, parts, inner = append(terms, a.Sequence.Length), []Value{w.At(a.Sequence, indices[depth])}, depth+1
		}
		for i, part := range o.parts {
			terms = append(terms, w.flatten(parts[i], part, indices, inner)...)
		}
	}
	return append(tags[:max(len(tags)-1, 0)], terms...)
}

// source gives a leaf at some indices.
type source func(indices ...*term.Term) *term.Term

// assemble undoes flatten.
func (w *World) assemble(s shape, leaves []source, indices []*term.Term) Value {
	next, remaining := max(len(s)-1, 0), w.True
	take := func(n int) []source {
		next += n
		return leaves[next-n : next]
	}
	var v Value
	for i, o := range s {
		a := o.model
		if a.Guard = remaining; i < len(s)-1 {
			tag := leaves[i](indices...)
			a.Guard, remaining = w.And(remaining, tag), w.And(remaining, w.Not(tag))
		}
		if a.Term != nil {
			a.Term = take(1)[0](indices...)
		}
		if a.Sequence != nil && !o.isFixed {
			length, items := take(1)[0](indices...), take(len(o.parts[0].leaves(0)))
			a.Sequence = &Sequence{Length: length, at: func(i *term.Term) Value {
				return w.assemble(o.parts[0], items, append(slices.Clip(indices), i))
			}}
		} else {
			parts := term.Map(o.parts, func(part shape) Value { return w.assemble(part, take(len(part.leaves(0))), indices) })
			if o.isFixed {
				a.Sequence = w.fixed(parts)
			} else {
				a.Fields = parts
			}
		}
		if a.Guard != w.False {
			v = append(v, a)
		}
	}
	return v
}
