package search

import (
	"maps"
	"slices"
	"unicode/utf8"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
)

var containerKinds = map[domain.Form]value.Kind{
	domain.List: value.List, domain.VarTuple: value.Tuple, domain.Tuple: value.Tuple,
	domain.Set: value.Set, domain.FrozenSet: value.FrozenSet, domain.Dict: value.Dict,
}

// arena lends room for the items of a value that is thrown away as soon as it is encoded.
type arena struct{ room []value.Value }

func (a *arena) reset() { a.room = a.room[:0] }

func (a *arena) take(n int) []value.Value {
	if len(a.room)+n > cap(a.room) {
		a.room = make([]value.Value, 0, 2*(cap(a.room)+n))
	}
	from := len(a.room)
	a.room = a.room[:from+n]
	clear(a.room[from:])
	return a.room[from : from+n : from+n]
}

// build turns choices into their value. It fails if they are outside the shape, so whatever edits
// choices may be careless about bounds.
func (s *shape) build(c *choice, v *value.Value, a *arena) bool {
	switch s.kind {
	case integer:
		v.Kind, v.Int = value.Int, c.integer
		if s.domain != nil && s.domain.Step.Sign() != 0 {
			v.Int = v.Int.Mul(s.domain.Step.Abs())
		}
		return s.span.holds(c.integer)
	case float:
		*v = value.OfFloat(c.float)
		return s.holdsFloat(c.float)
	case text:
		return s.buildText(c.text, v)
	case pick:
		return s.part(c, 0).build(&c.kids[0], v, a)
	default:
	}
	items := a.take(len(c.kids))
	for i := range items {
		if !s.part(c, i).build(&c.kids[i], &items[i], a) {
			return false
		}
	}
	if s.domain == nil {
		*v = value.Of(value.Tuple, items...)
		return true
	}
	if s.kind == seq {
		return s.buildContainer(items, v)
	}
	return s.buildFixed(c, items, v)
}

func (s *shape) buildText(chosen string, v *value.Value) bool {
	length := utf8.RuneCountInString(chosen)
	v.Kind, v.Text = value.Str, chosen
	if s.domain.Form == domain.Bytes {
		bytes := make([]byte, 0, length)
		for _, r := range chosen {
			bytes = append(bytes, byte(r))
		}
		*v = value.OfBytes(bytes)
	}
	// Only a stretched text comes here with more than an input may weigh.
	return s.minLength <= length && (length <= s.maxLength || length > maxInputWeight && isStretchable(s))
}

func (s *shape) buildContainer(items []value.Value, v *value.Value) bool {
	length := len(items)
	if s.keyed() {
		items, length = s.distinctEntries(items)
	}
	*v = value.Of(containerKinds[s.domain.Form], items...)
	return s.minLength <= length && length <= s.maxLength
}

// distinctEntries keeps the first entry for each key. A set's are put in one order, so that equal sets are one input.
func (s *shape) distinctEntries(items []value.Value) (kept []value.Value, length int) {
	first := make(map[string]int, len(items))
	for i, item := range items {
		entry := items[i : i+1]
		if s.domain.Form == domain.Dict {
			entry = item.Items
		}
		key := entry[0].Key()
		if _, seen := first[key]; !seen {
			first[key], kept = i, append(kept, entry...)
		}
	}
	if s.domain.Form != domain.Dict {
		for i, key := range slices.Sorted(maps.Keys(first)) {
			kept[i] = items[first[key]]
		}
	}
	return kept, len(first)
}

func (s *shape) buildFixed(c *choice, items []value.Value, v *value.Value) (ok bool) {
	d := s.domain
	switch d.Form {
	case domain.Literal:
		*v = d.Value
	case domain.Tuple:
		*v = value.Of(value.Tuple, items...)
	case domain.Built:
		*v = value.Value{Kind: value.Recipe, Text: d.Name, Items: items}
	case domain.Code:
		*v = value.Value{Kind: value.Code, Text: d.Name, Items: items}
	case domain.Script:
		*v = value.Value{Kind: value.Script, Text: d.Name, Items: items}
	case domain.Arguments:
		return s.buildArguments(c, items, v)
	case domain.TypedDict:
		*v = s.namedFields(c, items)
	case domain.NamedTuple:
		*v = value.Value{Kind: value.NamedTuple, Text: d.Name, Items: []value.Value{s.namedFields(c, items)}}
	case domain.Record:
		none := value.Of(value.Tuple)
		*v = value.Value{Kind: value.Record, Text: d.Name, Items: []value.Value{s.namedFields(c, items), none, none}}
	default:
		*v, ok = assemble(d, c.kids)
		return ok
	}
	return true
}

func (s *shape) omits(c *choice, i int) bool {
	return s.isOptional(i) && c.kids[i].integer.Sign() == 0
}

func (s *shape) namedFields(c *choice, items []value.Value) value.Value {
	fields := make([]value.Value, 0, 2*len(items))
	for i, field := range s.domain.Fields {
		if !s.omits(c, i) {
			fields = append(fields, value.OfStr(field.Name), items[i])
		}
	}
	return value.Of(value.Dict, fields...)
}

// buildArguments passes arguments by position until one is left out, and by name after that.
func (s *shape) buildArguments(c *choice, items []value.Value, v *value.Value) bool {
	var keywords []value.Value
	positional := 0
	for i, field := range s.domain.Fields {
		switch {
		case s.omits(c, i):
		case positional == i && !field.KeywordOnly:
			positional++
		case field.PositionalOnly:
			return false
		default:
			keywords = append(keywords, value.OfStr(field.Name), items[i])
		}
	}
	*v = value.OfArguments(items[:positional], keywords)
	return true
}
