package symbolic

import (
	"slices"
	"unicode"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/prove/term"
)

const (
	maxInputDepth = 6
	maxReadLength = 2000 // of a sequence in a model
	addressBits   = 48   // no sequence of a language with fixed widths is longer than these can count
)

// Input is an unknown value of a domain. It stands for every value of the domain, and may stand for more.
type Input struct {
	world  *World
	domain *domain.Domain
	own    *term.Func // its number, its length, or which part of a union it is
	parts  []*Input
	depth  int // how many sequences it is inside
}

// NewInput fails with an *ir.Unsupported if the domain has a type that is not modelled.
func (w *World) NewInput(d *domain.Domain) (*Input, error) { return w.newInput(d, 0, 0) }

var (
	character = &domain.Domain{Form: domain.Int, Min: value.OfInt(0), Max: value.OfInt(unicode.MaxRune)}
	octet     = &domain.Domain{Form: domain.Int, Min: value.OfInt(0), Max: value.OfInt(255)}
)

func (w *World) newInput(d *domain.Domain, depth, nesting int) (*Input, error) {
	in, parts, inner := &Input{world: w, domain: d, depth: depth}, d.Parts, depth
	var low, high *term.Term
	switch d.Form {
	case domain.Int:
		low, high = w.bound(d.Min), w.bound(d.Max)
	case domain.Str, domain.Bytes, domain.List, domain.VarTuple:
		if low, inner = w.Int(d.MinLength), depth+1; d.MaxLength != domain.Unbounded {
			high = w.Int(d.MaxLength)
		} else if w.FixedWidth {
			high = w.PowerOfTwo(addressBits)
		}
		switch {
		case d.Form == domain.Str:
			parts = []*domain.Domain{character}
		case d.Form == domain.Bytes && w.FixedWidth:
			parts = []*domain.Domain{octet}
		case d.Form == domain.Bytes:
			return nil, &ir.Unsupported{Construct: "a parameter that can hold bytes values"}
		}
	case domain.Union:
		low, high = w.Zero, w.Int(len(parts)-1)
	case domain.Float, domain.Tuple, domain.Record:
	case domain.Literal:
		if isNowhere(w.Constant(d.Value)) {
			return nil, &ir.Unsupported{Construct: "a parameter with a literal or an enum that is not plain"}
		}
	default:
		return nil, &ir.Unsupported{Construct: "a parameter that can hold " + string(d.Form) + " values"}
	}
	// What is said of every item of an empty type would be a contradiction, from which anything follows.
	if nesting > maxInputDepth || low != nil && high != nil && low.N.Cmp(high.N) > 0 || d.Form == domain.Int && d.Step.Sign() != 0 && high != nil && low != nil && high.N.Sub(low.N).Cmp(d.Step.Abs()) < 0 {
		return nil, &ir.Unsupported{Construct: "a parameter of a recursive, deeply nested or nearly empty type"}
	}
	in.own = w.NewFunc(term.Func{Name: "input", Natural: low != nil && low.N.Sign() >= 0, Facts: func(t *term.Term) []term.Fact {
		facts := w.True
		if low != nil {
			facts = w.Le(low, t)
		}
		if high != nil {
			facts = w.And(facts, w.Le(t, high))
		}
		if d.Form == domain.Int && d.Step.Sign() != 0 {
			facts = w.And(facts, w.Eq(w.Mod(t, w.Integer(d.Step.Abs())), w.Zero))
		}
		return []term.Fact{{Body: facts}}
	}})
	if low != nil && high != nil {
		in.own.Range = term.Between(low.N, high.N)
	}
	for _, part := range parts {
		input, err := w.newInput(part, inner, nesting+1)
		if err != nil {
			return nil, err
		}
		in.parts = append(in.parts, input)
	}
	return in, nil
}

func (w *World) bound(v value.Value) *term.Term {
	if v.Kind != value.Int {
		return nil
	}
	return w.Integer(v.Int)
}

// Bytes are a List of numbers, as they are in a language with fixed widths.
var sequenceKinds = map[domain.Form]value.Kind{domain.Bytes: value.List, domain.Str: value.Str, domain.List: value.List, domain.VarTuple: value.Tuple}

func (in *Input) names() []string {
	return term.Map(in.domain.Fields, func(field domain.Field) string { return field.Name })
}

func (in *Input) isArray() bool {
	return in.world.FixedWidth && in.domain.MinLength == in.domain.MaxLength
}

// Value returns the unknown value.
func (in *Input) Value() Value { return in.at(nil) }

func (in *Input) at(indices []*term.Term) (v Value) {
	w, own := in.world, in.world.Apply(in.own, indices...)
	if kind, isSequence := sequenceKinds[in.domain.Form]; isSequence {
		item := func(i *term.Term) Value { return in.parts[0].at(append(slices.Clip(indices), i)) }
		if in.isArray() {
			return w.sequence(kind, w.computed(w.Int(in.domain.MinLength), item))
		}
		return w.sequence(kind, &Sequence{Length: own, at: item})
	}
	parts := term.Map(in.parts, func(part *Input) Value { return part.at(indices) })
	switch in.domain.Form {
	case domain.Int:
		return w.integer(own)
	case domain.Float:
		return w.only(Alternative{Kind: value.Float, Term: own})
	case domain.Literal:
		return w.Constant(in.domain.Value)
	case domain.Tuple:
		return w.sequence(value.Tuple, w.fixed(parts))
	case domain.Record:
		return w.Record(in.domain.Name, in.names(), parts)
	default:
		for i, part := range slices.Backward(parts) {
			v = w.Merge(w.Eq(own, w.Int(i)), part, v)
		}
		return v
	}
}

// Bind calls set with the value that each of the input's functions has when the input is v. It fails if v does not fit.
func (in *Input) Bind(v value.Value, indices []int, set func(f *term.Func, indices []int, n value.Integer)) bool {
	d, items := in.domain, v.Items
	if kind, isSequence := sequenceKinds[d.Form]; isSequence {
		if v.Kind == value.Str {
			items = term.Map(in.world.Constant(v)[0].Sequence.Items, func(code Value) value.Value { return value.OfInteger(code[0].Term.N) })
		}
		if v.Kind == value.Bytes && d.Form == domain.Bytes {
			v.Kind, items = kind, term.Map([]byte(v.Text), func(b byte) value.Value { return value.OfInt(int(b)) })
		}
		set(in.own, indices, value.Small(len(items)))
		for i, item := range items {
			if !in.parts[0].Bind(item, append(slices.Clip(indices), i), set) {
				return false
			}
		}
		return v.Kind == kind
	}
	switch d.Form {
	case domain.Int, domain.Float:
		set(in.own, indices, v.Int)
		return v.Kind == map[domain.Form]value.Kind{domain.Int: value.Int, domain.Float: value.Float}[d.Form]
	case domain.Literal:
		return v.Encode() == d.Value.Encode()
	case domain.Union:
		at := slices.IndexFunc(in.parts, func(part *Input) bool { return part.Bind(v, indices, func(*term.Func, []int, value.Integer) {}) })
		set(in.own, indices, value.Small(at))
		return at >= 0 && in.parts[at].Bind(v, indices, set)
	case domain.Record:
		items = term.Map(in.names(), v.At(0).Get)
	default:
	}
	fits := len(items) == len(in.parts) && (v.Kind == value.Tuple) == (d.Form == domain.Tuple) && v.Text == d.Name
	for i := 0; fits && i < len(items); i++ {
		fits = in.parts[i].Bind(items[i], indices, set)
	}
	return fits
}

// Read makes a value from a model, which get reads. The value is only a proposal, and may be outside the domain.
func (in *Input) Read(indices []int, get func(f *term.Func, indices []int) value.Integer) value.Value {
	d, own := in.domain, get(in.own, indices)
	if kind, isSequence := sequenceKinds[d.Form]; isSequence {
		v := value.Value{Kind: kind}
		if in.isArray() {
			own = value.Small(d.MinLength)
		}
		for i := 0; own.BitLen() < 30 && i < min(own.Int(), maxReadLength); i++ {
			item := in.parts[0].Read(append(slices.Clip(indices), i), get)
			if kind == value.Str {
				v.Text += string(rune(item.Int.Int()))
			} else {
				v.Items = append(v.Items, item)
			}
		}
		if d.Form == domain.Bytes {
			return value.OfBytes(term.Map(v.Items, func(item value.Value) byte { return byte(item.Int.Int()) }))
		}
		return v
	}
	switch d.Form {
	case domain.Int:
		return value.OfInteger(clamp(own, d))
	case domain.Float:
		return value.OfFloat(own.Float())
	case domain.Literal:
		return d.Value
	case domain.Union:
		return in.parts[own.Mod(value.Small(len(in.parts))).Int()].Read(indices, get)
	default:
	}
	parts := term.Map(in.parts, func(part *Input) value.Value { return part.Read(indices, get) })
	if d.Form == domain.Tuple {
		return value.Of(value.Tuple, parts...)
	}
	fields, none := value.Of(value.Dict), value.Of(value.Tuple)
	for i, name := range in.names() {
		fields.Items = append(fields.Items, value.OfStr(name), parts[i])
	}
	return value.Value{Kind: value.Record, Text: d.Name, Items: []value.Value{fields, none, none}}
}

func clamp(n value.Integer, d *domain.Domain) value.Integer {
	switch {
	case d.Min.Kind == value.Int && n.Cmp(d.Min.Int) < 0:
		return d.Min.Int
	case d.Max.Kind == value.Int && n.Cmp(d.Max.Int) > 0:
		return d.Max.Int
	default:
		return n
	}
}

// Outside returns a condition under which a value is certainly not in a domain.
func (w *World) Outside(v Value, d *domain.Domain) *term.Term {
	var cases []*term.Term
	for _, a := range v {
		outside := w.False
		if low := w.bound(d.Min); d.Form == domain.Int && a.Kind == value.Int && low != nil {
			outside = w.Lt(a.Term, low)
		}
		if high := w.bound(d.Max); d.Form == domain.Int && a.Kind == value.Int && high != nil {
			outside = w.Or(outside, w.Lt(high, a.Term))
		}
		if kind, isSequence := sequenceKinds[d.Form]; isSequence && a.Kind == kind && d.Form != domain.Bytes {
			if outside = w.Lt(a.Sequence.Length, w.Int(d.MinLength)); d.MaxLength != domain.Unbounded {
				outside = w.Or(outside, w.Lt(w.Int(d.MaxLength), a.Sequence.Length))
			}
			if kind != value.Str {
				outside = w.Or(outside, w.Not(w.every(a.Sequence, func(i *term.Term) *term.Term { return w.Not(w.Outside(w.At(a.Sequence, i), d.Parts[0])) })))
			}
		}
		cases = append(cases, w.And(a.Guard, outside))
	}
	return w.Or(cases...)
}

// Declare makes sure that a model will have something to say of every part of the input.
func (in *Input) Declare(script *term.Script) {
	script.Declare(in.own, make([]bool, in.depth))
	for _, part := range in.parts {
		part.Declare(script)
	}
}
