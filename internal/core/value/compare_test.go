package value_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"

	"pgregory.net/rapid"

	"proofmark/internal/core/value"
)

// Where Compare is Python's ==, it is tested against real Python in lang/python. These are the rules that differ.

func decimal(text string) value.Value { return value.Value{Kind: value.Decimal, Text: text} }

func fraction(numerator, denominator int) value.Value {
	return value.Of(value.Fraction, value.OfInt(numerator), value.OfInt(denominator))
}

func point(class string, x, y value.Value, uncompared ...value.Value) value.Value {
	fields := value.Of(value.Dict, value.OfStr("x"), x, value.OfStr("y"), y)
	return value.Value{Kind: value.Record, Text: class, Items: []value.Value{fields, value.Of(value.Tuple, uncompared...), value.Of(value.Tuple)}}
}

func TestCompare(t *testing.T) {
	float, one, two, y := value.OfFloat, value.OfInt(1), value.OfInt(2), value.OfStr("y")
	nan, infinity, near, box := float(math.NaN()), float(math.Inf(1)), float(1+1e-12), value.Value{Kind: value.Opaque, Text: "Box"}
	for name, c := range map[string]struct {
		want, got value.Value
		likeness  value.Likeness
	}{
		"nan and nan":                     {nan, nan, value.Same},
		"nan as a key":                    {value.Of(value.Dict, nan, one), value.Of(value.Dict, nan, one), value.Same},
		"nan and a number":                {nan, one, value.Different},
		"a number and nan":                {float(1), nan, value.Different},
		"infinity and the largest float":  {infinity, float(math.MaxFloat64), value.Different},
		"a float and a huge integer":      {float(1), value.OfInteger(value.Power(10, 400)), value.Different},
		"within the relative tolerance":   {float(1), near, value.Same},
		"past the relative tolerance":     {float(1), float(1 + 1e-8), value.Different},
		"within the absolute tolerance":   {float(0), float(1e-21), value.Same},
		"past the absolute tolerance":     {float(0), float(1e-19), value.Different},
		"a float near an integer":         {near, one, value.Same},
		"an integer near a float":         {one, near, value.Different},
		"near as a dict's value":          {value.Of(value.Dict, one, float(1)), value.Of(value.Dict, one, near), value.Same},
		"near as a dict's key":            {value.Of(value.Dict, float(1), one), value.Of(value.Dict, near, one), value.Different},
		"near in a set":                   {value.Of(value.Set, float(1)), value.Of(value.Set, near), value.Different},
		"a set that repeats an item":      {value.Of(value.Set, one, two), value.Of(value.Set, one, one), value.Different},
		"extreme decimals":                {decimal("1E+999999999"), decimal("10E+999999998"), value.Same},
		"unlike extreme decimals":         {decimal("1E+999999999"), decimal("2E+999999999"), value.Different},
		"two objects":                     {box, box, value.Unreadable},
		"two objects in sets":             {value.Of(value.Set, box), value.Of(value.Set, box), value.Unreadable},
		"an object and a number":          {one, box, value.Different},
		"a difference beside two objects": {value.Of(value.List, box, one), value.Of(value.List, box, two), value.Different},
		"records of two classes":          {point("A", one, one), point("B", one, one), value.Different},
		"a field that the oracle exempts": {point("A", one, one, y), point("A", one, two), value.Same},
		"a field that only got exempts":   {point("A", one, one), point("A", one, two, y), value.Different},
		"a coroutine and its result":      {value.Of(value.Awaited, one), one, value.Different},
	} {
		if got := value.Compare(c.want, c.got, value.Tolerance{Relative: 1e-9, Absolute: 1e-20}); got != c.likeness {
			t.Errorf("%s: likeness %d, want %d", name, got, c.likeness)
		}
	}
}

// The verifier does not decode results whose encodings are equal, which is sound only if this holds.
func TestReadableValueIsTheSameAsItself(t *testing.T) {
	values := trees(3)
	rapid.Check(t, func(t *rapid.T) {
		v := values.Draw(t, "value")
		want := value.Same
		if v.Any(func(v *value.Value) bool { return v.Kind == value.Opaque }) {
			want = value.Unreadable
		}
		if got := value.Compare(v, v, value.Tolerance{}); got != want {
			t.Fatalf("likeness %d, want %d", got, want)
		}
	})
}

// Reducing parts of this size would take minutes.
func TestHugeFractionsAreNotReduced(t *testing.T) {
	part := func(seed byte) value.Value {
		bits := make([]byte, 1<<20)
		_, _ = rand.NewChaCha8([32]byte{seed}).Read(bits)
		return value.OfInteger(value.Large(new(big.Int).SetBytes(bits)))
	}
	huge, began := value.Of(value.Fraction, part(1), part(2)), time.Now()
	if value.Compare(huge, huge, value.Tolerance{}) != value.Same || value.Compare(value.OfFloat(-1), huge, value.Tolerance{Relative: 1e-9}) != value.Different {
		t.Error("a huge fraction compares wrongly")
	}
	if took := time.Since(began); took > 20*time.Second {
		t.Errorf("comparing took %s", took)
	}
}
