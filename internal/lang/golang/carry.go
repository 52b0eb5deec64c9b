package golang

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// Carry implements lang.Portable.
func (p *program) Carry(name string, arguments value.Value) (value.Value, error) {
	f := p.form(name)
	if f == nil {
		return value.Value{}, fmt.Errorf("there is no function %s to call", name)
	}
	given, _ := arguments.SplitArguments()
	endsInSequence := len(given) > 0 && slices.Contains([]value.Kind{value.List, value.Tuple, value.Bytes}, given[len(given)-1].Kind)
	if last := len(f.parameters) - 1; f.spreads(len(given), endsInSequence) && len(given) >= last {
		given = append(given[:last:last], value.Of(value.List, given[last:]...))
	}
	if len(given) != len(f.parameters) {
		return value.Value{}, fmt.Errorf("%s takes %d arguments, not %d", f.callee, len(f.parameters), len(given))
	}
	own, err := p.carryEach(given, func(i int) *shape { return f.parameters[i].shape })
	return value.OfArguments(own, nil), err
}

func (p *program) carryEach(items []value.Value, shapeAt func(int) *shape) ([]value.Value, error) {
	own := make([]value.Value, len(items))
	for i, item := range items {
		var err error
		if own[i], err = p.carry(item, shapeAt(i)); err != nil {
			return nil, err
		}
	}
	return own, nil
}

func (p *program) carry(v value.Value, s *shape) (value.Value, error) {
	if v.Kind == value.Enum && len(v.Items) > 1 { // a member that is also a plain value
		v = v.Items[1]
	}
	var err error
	switch s = holding(s, v.Kind); {
	case s.isClosed:
	case v.Kind == value.None && (s.kind == pointer || s.kind == anything):
		return v, nil
	case s.kind == pointer && s.elem != s:
		return p.carry(v, s.elem)
	case v.Kind == value.Int && s.kind == integer && !s.holds(v.Int):
		return v, lang.ErrOutOfRange
	case v.Kind == value.Int && (s.kind == integer || s.kind == bigInteger), v.Kind == value.Bool && s.kind == boolean,
		v.Kind == value.Float && s.kind == float && s.bits == 64, v.Kind == value.Str && s.kind == text && utf8.ValidString(v.Text),
		v.Kind == value.Bytes && s.isBytes() && (s.kind == slice || len(v.Text) == s.length):
		return v, nil
	case v.Kind == value.Int && s.kind == float && s.bits == 64 && v.Int.BitLen() <= 53: // Python lets an example give 1 for 1.0
		return value.OfFloat(v.Float()), nil
	case (v.Kind == value.List || v.Kind == value.Tuple) && (s.kind == slice || s.kind == array && len(v.Items) == s.length):
		v.Kind = value.List
		v.Items, err = p.carryEach(v.Items, func(int) *shape { return s.elem })
		return v, err
	case (v.Kind == value.Set || v.Kind == value.FrozenSet) && s.canBeSet():
		return p.carrySet(v, s)
	case v.Kind == value.Dict && s.canBeDict():
		v.Items, err = p.carryEach(v.Items, func(i int) *shape { return [2]*shape{s.key, s.elem}[i%2] })
		for i := 0; i < len(v.Items) && err == nil; i += 2 {
			err = isHashable(v.Items[i], s.key)
		}
		return v, err
	case v.Kind == value.Dict && s.kind == structure:
		return p.carryFields(v, s)
	case (v.Kind == value.Record || v.Kind == value.NamedTuple) && s.kind == structure:
		return p.carryFields(v.At(0), s)
	}
	return v, fmt.Errorf("%.60s is no value of %s", (&notation{program: p}).Value(v), p.spell(s.typ))
}

func isHashable(key value.Value, s *shape) error {
	if s.kind == anything && (key.Kind == value.List || key.Kind == value.Bytes) {
		return errors.New("a slice cannot be the key of a map")
	}
	return nil
}

func (p *program) carrySet(v value.Value, s *shape) (value.Value, error) {
	keys, err := p.carryEach(v.Items, func(int) *shape { return s.key })
	own := value.Of(value.Dict)
	for _, key := range keys {
		own.Items, err = append(own.Items, key, value.OfBool(true)), cmp.Or(err, isHashable(key, s.key))
	}
	if s.isSet() {
		own = value.Of(value.Set, keys...)
	}
	return own, err
}

func (p *program) carryFields(fields value.Value, s *shape) (value.Value, error) {
	own := value.Of(value.Dict)
	for entry := range slices.Chunk(fields.Items, 2) {
		twin := s.fieldFor(entry[0].Text)
		if twin == nil {
			return own, fmt.Errorf("%s has no field %s", p.spell(s.typ), entry[0].Text)
		}
		item, err := p.carry(entry[1], twin.shape)
		if err != nil {
			return own, err
		}
		own.Items = append(own.Items, value.OfStr(twin.name), item)
	}
	return value.Value{Kind: value.Record, Text: s.name, Items: []value.Value{own, value.Of(value.Tuple), value.Of(value.Tuple)}}, nil
}
