package port

import (
	"math"
	"math/big"
	"slices"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// reader puts a port's values in its spec's terms. It changes how a value is spelt, and never what it holds:
// the oracle's value only says whether an array is a list or a tuple, and the like.
type reader struct {
	lang.Mapping
	classes map[string][]string // that the oracle has given with no annotation, and their fields
	problem *lang.Problem       // the first part that has no such terms
}

const safeInteger = 1 << 53

func (r *reader) result(subject *lang.Subject, got value.Value, want *lang.Outcome) value.Value {
	var g guide
	if want != nil && want.Kind == lang.Returned {
		if like, err := want.Result.Decode(); err == nil && like.Kind == value.Awaited {
			g.like = &like.Items[0]
		} else if err == nil {
			g.like = &like
		}
	}
	if subject == nil {
		return r.read(got, g)
	}
	if g.declared = subject.Result; subject.Async {
		return value.Of(value.Awaited, r.read(got, g))
	}
	return r.read(got, g)
}

func (r *reader) read(got value.Value, g guide) value.Value {
	isObject := r.ObjectsAreMaps && got.Kind == value.Dict
	switch {
	case got.Kind != value.Object:
	case got.Text == lang.ObjectTyped:
		return r.read(got.At(1), g)
	case got.Text == lang.ObjectUndefined:
		got = value.Value{}
	case got.Text == lang.ObjectMap && got.At(0).Kind == value.Dict:
		got = got.At(0)
	}
	if g.like != nil && !isPortable(g.like.Kind) && got.Kind != value.None {
		return r.unreadable(got, "the spec's result holds "+describe(*g.like)+", which has no counterpart in a port", portableCure)
	}
	settled, kind, isKnown := g.settle(got, r.readings(got, isObject))
	if !isKnown {
		settled, kind = guide{}, r.unguided(got, g)
	}
	switch kind {
	case value.Bool, value.Int, value.Float:
		return number(got, kind, g)
	case value.List, value.Tuple:
		return r.sequence(got, kind, settled)
	case value.Set, value.FrozenSet:
		return r.set(got, kind, settled)
	case value.Dict:
		return r.dict(got, isObject, settled)
	case value.Record, value.NamedTuple:
		if !isKnown {
			return got
		}
		if kind == value.Record {
			settled = r.variant(got, g.declared, settled)
		}
		return r.record(got, kind, settled)
	default:
		return got
	}
}

// readings lists what a value can stand for, the likeliest first.
func (r *reader) readings(got value.Value, isObject bool) []value.Kind {
	switch {
	case got.Kind == value.Float && r.FloatsAreNumbers:
		return []value.Kind{value.Int, value.Float}
	case got.Kind == value.Bytes && r.BytesAreIntegers:
		return []value.Kind{value.Bytes, value.List, value.Tuple}
	case got.Kind == value.List:
		return []value.Kind{value.List, value.Tuple, value.NamedTuple}
	case got.Kind == value.Tuple:
		return []value.Kind{value.Tuple, value.NamedTuple}
	case got.Kind == value.Set:
		return []value.Kind{value.Set, value.FrozenSet}
	case isObject:
		return []value.Kind{value.Dict, value.Record, value.NamedTuple}
	case got.Kind == value.Dict && r.MapsAreSets && holdsBooleans(got):
		return []value.Kind{value.Dict, value.Set, value.FrozenSet}
	case got.Kind == value.Record:
		return []value.Kind{value.Record, value.NamedTuple, value.Dict}
	default:
		return []value.Kind{got.Kind}
	}
}

// unguided returns the kind of a value that is nothing that the spec expects. Mostly it is then simply wrong.
func (r *reader) unguided(got value.Value, g guide) value.Kind {
	kinds := g.kinds()
	switch {
	case got.Kind == value.Record && (len(kinds) == 0 || slices.Contains(kinds, value.Tuple) || slices.Contains(kinds, value.Opaque)):
		r.unreadable(got, "the port gives a "+got.Text+", and the spec does not say which dataclass that stands for",
			"annotate the spec's result with a dataclass, or return what stands for its type")
	case got.Kind != value.None && g.like == nil && slices.ContainsFunc(kinds, func(kind value.Kind) bool { return !isPortable(kind) }):
		r.unreadable(got, "the spec's result is of a type that has no counterpart in a port", portableCure)
	case got.Kind == value.Float && r.FloatsAreNumbers && math.Abs(got.Float()) < safeInteger:
		return value.Int
	}
	return got.Kind
}

const portableCure = "have the spec return numbers, strings, bytes, lists, tuples, dicts, sets or dataclasses"

func isPortable(kind value.Kind) bool {
	return kind <= value.Dict || kind == value.Record || kind == value.NamedTuple
}

func describe(v value.Value) string {
	if v.Text != "" && v.Kind != value.Decimal {
		return "an instance of " + v.Text
	}
	names := map[value.Kind]string{
		value.Complex: "a complex", value.Decimal: "a Decimal", value.Fraction: "a Fraction", value.Date: "a date",
		value.DateTime: "a datetime", value.TimeDelta: "a timedelta", value.Iterator: "an iterator",
	}
	if name, known := names[v.Kind]; known {
		return name
	}
	return "an object"
}

func (r *reader) unreadable(got value.Value, reason, cure string) value.Value {
	if r.problem == nil {
		r.problem = &lang.Problem{Reason: reason, Cure: cure}
	}
	return got
}

// number keeps the exact value. In Python a bool is an int, so there the declared type says which of them was meant.
func number(got value.Value, kind value.Kind, g guide) value.Value {
	if f := got.Float(); got.Kind == value.Float && kind == value.Int && f == math.Trunc(f) && !math.IsInf(f, 0) {
		whole, _ := big.NewFloat(f).Int(nil)
		got = value.OfInteger(value.Large(whole))
	}
	switch {
	case g.like == nil:
	case g.like.Kind == value.Bool && got.Kind == value.Int && !g.declares(value.Bool) && g.declares(value.Int) && got.Int.Sign() >= 0 && got.Int.BitLen() <= 1:
		return value.OfBool(got.Int.Sign() != 0)
	case g.like.Kind == value.Int && got.Kind == value.Bool && !g.declares(value.Int) && g.declares(value.Bool):
		return value.OfInteger(got.Int)
	}
	return got
}
