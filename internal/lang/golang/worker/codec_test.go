package worker

import (
	"math"
	"math/big"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"proofmark/internal/core/value"
)

// sample has a field of each kind that goes to a worker and comes back as it went.
type sample struct {
	Small  int8
	Wide   int64
	Huge   uint64
	Large  *big.Int
	Real   float64
	text   string
	Bytes  []byte
	Fixed  [2]bool
	Counts map[string]int64
	Set    map[int64]struct{}
	Next   []*sample
}

func init() { projectPackages[reflect.TypeFor[sample]().PkgPath()] = true }

func integers() *rapid.Generator[value.Value] {
	return rapid.Map(rapid.OneOf(rapid.Int64(), rapid.SampledFrom([]int64{math.MinInt32 - 1, math.MinInt32, math.MaxInt32, math.MaxInt32 + 1})), value.OfInt)
}

func drawSample(t *rapid.T, depth int) value.Value {
	large := new(big.Int).SetBytes(rapid.SliceOf(rapid.Byte()).Draw(t, "magnitude"))
	if rapid.Bool().Draw(t, "negative") {
		large.Neg(large)
	}
	counts, next := value.Of(value.Dict), value.Of(value.List)
	for key, count := range rapid.MapOf(rapid.String(), integers()).Draw(t, "counts") {
		counts.Items = append(counts.Items, value.OfStr(key), count)
	}
	for range rapid.IntRange(0, depth).Draw(t, "children") {
		next.Items = append(next.Items, drawSample(t, depth-1), value.Value{})
	}
	fields := value.Of(value.Dict,
		value.OfStr("Small"), value.OfInt(rapid.IntRange(-128, 127).Draw(t, "small")),
		value.OfStr("Wide"), integers().Draw(t, "wide"),
		value.OfStr("Huge"), value.OfInteger(value.Large(new(big.Int).SetUint64(rapid.Uint64().Draw(t, "huge")))),
		value.OfStr("Large"), value.OfInteger(value.Large(large)),
		value.OfStr("Real"), value.OfFloat(math.Float64frombits(rapid.Uint64().Draw(t, "real"))),
		value.OfStr("text"), value.OfStr(rapid.String().Draw(t, "text")),
		value.OfStr("Bytes"), value.OfBytes(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")),
		value.OfStr("Fixed"), value.Of(value.List, value.OfBool(rapid.Bool().Draw(t, "fixed")), value.OfBool(true)),
		value.OfStr("Counts"), counts,
		value.OfStr("Set"), value.Of(value.Set, rapid.SliceOfDistinct(integers(), value.Value.Key).Draw(t, "set")...),
		value.OfStr("Next"), next,
	)
	return value.Value{Kind: value.Record, Text: "sample", Items: []value.Value{fields, value.Of(value.Tuple), value.Of(value.Tuple)}}
}

func encoded(v any, maxBytes int) (value.Encoded, bool) {
	out, fits := (&encoder{maxBytes: maxBytes}).encode([]reflect.Value{reflect.ValueOf(v)}, true)
	return value.Encoded(out), fits
}

func TestAValueComesBackAsItWent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent := drawSample(t, 2)
		parsed, made := (&parser{rest: string(sent.Encode())}).next(), sample{}
		fill(reflect.ValueOf(&made).Elem(), &parsed)
		if made.Large.Cmp(sent.At(0).Get("Large").Int.Big()) != 0 || made.text != sent.At(0).Get("text").Text || cap(made.Bytes) != len(made.Bytes) || cap(made.Next) != len(made.Next) {
			t.Fatalf("made %+v", made)
		}
		out, _ := encoded(made, value.MaxBytes)
		back, err := out.Decode()
		if err != nil || value.Compare(sent, back, value.Tolerance{Typed: true}) != value.Same {
			t.Fatalf("came back as %v, %v", back, err)
		}
		if again, _ := encoded(made, value.MaxBytes); again != out || back.Encode() != out {
			t.Fatal("one value has two encodings")
		}
	})
}

func TestWhatFitsCanBeRead(t *testing.T) {
	chain := func(length int) (s *sample) {
		for range length {
			s = &sample{Next: []*sample{s}}
		}
		return s
	}
	for name, c := range map[string]struct {
		v    any
		fits bool
	}{
		"many items":     {make([]bool, maxItems-1), true},
		"too many items": {make([]bool, value.MaxItems+1), false},
		"many records":   {make([]struct{ A bool }, maxItems/9), true},
		"too long":       {make([]byte, value.MaxBytes), false},
		"deep":           {chain(240), true},
		"too deep":       {chain(value.MaxDepth), false},
		"tagged keys":    {map[any]map[struct{ A int }]struct{}{1: {{1}: {}}, "\xff": nil}, true},
	} {
		out, fits := encoded(c.v, value.MaxBytes)
		if back, err := out.Decode(); fits != c.fits || fits && (err != nil || back.Encode() != out) {
			t.Errorf("%s: fits is %v, and reading it gives the error %v", name, fits, err)
		}
	}
}
