package port

import (
	"slices"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// guide is what a spec says of one part of a result: the oracle's value there, and the declared type. Either may be nil.
type guide struct {
	like     *value.Value
	declared *domain.Domain
}

var kindsOfForms = map[domain.Form]value.Kind{
	domain.Int: value.Int, domain.Float: value.Float, domain.Str: value.Str, domain.Bytes: value.Bytes,
	domain.List: value.List, domain.VarTuple: value.Tuple, domain.Tuple: value.Tuple, domain.Set: value.Set, domain.FrozenSet: value.FrozenSet,
	domain.Dict: value.Dict, domain.TypedDict: value.Dict, domain.Record: value.Record, domain.NamedTuple: value.NamedTuple,
	domain.Decimal: value.Decimal, domain.Fraction: value.Fraction, domain.Date: value.Date, domain.DateTime: value.DateTime, domain.TimeDelta: value.TimeDelta,
}

// kindOf returns Opaque for a domain that does not say.
func kindOf(d *domain.Domain) value.Kind {
	if kind, known := kindsOfForms[d.Form]; known {
		return kind
	} else if d.Form == domain.Literal {
		return d.Value.Kind
	}
	return value.Opaque
}

// alternatives flattens unions, which may lead back to themselves.
func alternatives(d *domain.Domain) (all []*domain.Domain) {
	seen := []*domain.Domain{d}
	for i := 0; d != nil && i < len(seen); i++ {
		if seen[i].Form != domain.Union {
			all = append(all, seen[i])
			continue
		}
		for _, part := range seen[i].Parts {
			if !slices.Contains(seen, part) {
				seen = append(seen, part)
			}
		}
	}
	return all
}

func (g guide) declares(kind value.Kind) bool {
	return slices.ContainsFunc(alternatives(g.declared), func(d *domain.Domain) bool { return kindOf(d) == kind })
}

// kinds lists all that the spec may mean here.
func (g guide) kinds() (kinds []value.Kind) {
	if g.like != nil {
		return []value.Kind{g.like.Kind}
	}
	for _, d := range alternatives(g.declared) {
		kinds = append(kinds, kindOf(d))
	}
	return kinds
}

// settle picks what a value is to be read as: the oracle's kind if that is among some, else the declared type that
// suits it best. The guide that it returns is of that kind alone.
func (g guide) settle(got value.Value, possible []value.Kind) (guide, value.Kind, bool) {
	if g.like != nil && slices.Contains(possible, g.like.Kind) {
		possible = []value.Kind{g.like.Kind}
	} else {
		g.like = nil
	}
	var best *domain.Domain
	score := -1
	for _, kind := range possible {
		for _, d := range alternatives(g.declared) {
			if kindOf(d) == kind && suitability(d, got) > score {
				best, score = d, suitability(d, got)
			}
		}
	}
	if g.declared = best; g.like != nil {
		return g, g.like.Kind, true
	} else if best != nil {
		return g, kindOf(best), true
	}
	return g, value.None, false
}

// How well a value suits a declared type.
const poor, fair, good, named = 0, 1, 2, 3

// suitability prefers a record that has just a value's fields, and a tuple of its length.
func suitability(d *domain.Domain, got value.Value) int {
	switch entries := entriesOf(got); {
	case d.Form == domain.Tuple || d.Form == domain.NamedTuple && entries == nil:
		if len(d.Parts) != len(got.Items) {
			return poor
		}
	case d.Form == domain.Record && got.Kind == value.Record && lang.Folded(got.Text) == lang.Folded(d.Name):
		return named
	case d.Form == domain.Record || len(d.Fields) > 0:
		if !hasAll(got, guide{declared: d}.fields()) {
			return poor
		}
		if len(entries) == 2*len(d.Fields) {
			return good
		}
	}
	return fair
}

func hasAll(got value.Value, fields []string) bool {
	names := keysOf(entriesOf(got))
	return !slices.ContainsFunc(fields, func(field string) bool { return len(lang.Namesakes(field, names)) == 0 })
}

func entriesOf(v value.Value) []value.Value {
	switch v.Kind {
	case value.Record, value.NamedTuple:
		return v.At(0).Items
	case value.Dict:
		return v.Items
	default:
		return nil
	}
}

func keysOf(entries []value.Value) (keys []string) {
	for entry := range slices.Chunk(entries, 2) {
		keys = append(keys, entry[0].Text)
	}
	return keys
}

// item returns the guide of a sequence's or a set's member.
func (g guide) item(at int) (inner guide) {
	if g.like != nil && at < len(g.like.Items) {
		inner.like = &g.like.Items[at]
	}
	if d := g.declared; d != nil && d.Form == domain.Tuple && at < len(d.Parts) {
		inner.declared = d.Parts[at]
	} else if d != nil && d.Form != domain.Tuple && len(d.Parts) > 0 {
		inner.declared = d.Parts[0]
	}
	return inner
}

// fields returns the names of a record's fields.
func (g guide) fields() (names []string) {
	if g.like != nil && g.like.Kind != value.Dict {
		return keysOf(entriesOf(*g.like))
	}
	for _, field := range g.declared.Fields {
		names = append(names, field.Name)
	}
	return names
}

// field returns the guide of a record's field, or of what a dict holds under a string.
func (g guide) field(name string) (inner guide) {
	if g.like != nil {
		if found, has := value.Of(value.Dict, entriesOf(*g.like)...).Lookup(name); has {
			inner.like = &found
		}
	}
	if d := g.declared; d != nil {
		if at := slices.IndexFunc(d.Fields, func(f domain.Field) bool { return f.Name == name }); at >= 0 {
			inner.declared = d.Parts[at]
		}
	}
	return inner
}
