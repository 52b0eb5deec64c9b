package python

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"proofmark/internal/core/value"
)

// Go's encoding, comparison and notation of values, held against real Python's.

// sample is a value that Python made, as its worker would send it.
type sample struct {
	Repr    string
	Encoded []byte
}

type samples struct {
	Values []sample
	Pairs  []struct {
		A, B  sample
		Equal bool
	}
}

func askPython(question string, input, answer any) error {
	stdin, err := json.Marshal(input)
	if err != nil {
		return err
	}
	var stderr strings.Builder
	command := exec.Command("python3", "-I", "-B", "testdata/samples.py", question)
	command.Stdin, command.Stderr = bytes.NewReader(stdin), &stderr
	output, err := command.Output()
	if err != nil {
		return fmt.Errorf("%w\n%s", err, stderr.String())
	}
	return json.Unmarshal(output, answer)
}

var drawSamples = sync.OnceValues(func() (all samples, err error) {
	err = askPython("draw", nil, &all)
	return all, err
})

func pythonSamples(t testing.TB) samples {
	t.Helper()
	all, err := drawSamples()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func (s sample) decode(t *testing.T) value.Value {
	t.Helper()
	v, err := value.Encoded(s.Encoded).Decode()
	if err != nil {
		t.Fatalf("%s does not decode: %v", s.Repr, err)
	}
	return v
}

func TestCompareAndKeyAgreeWithEquality(t *testing.T) {
	equal := 0
	for _, pair := range pythonSamples(t).Pairs {
		a, b := pair.A.decode(t), pair.B.decode(t)
		same, sameKey := value.Compare(a, b, value.Tolerance{}) == value.Same, a.Key() == b.Key()
		if same != pair.Equal || sameKey != pair.Equal {
			t.Errorf("%s == %s is %v, but Compare says %v and Key %v", pair.A.Repr, pair.B.Repr, pair.Equal, same, sameKey)
		}
		if pair.Equal && pair.A.Repr != pair.B.Repr {
			equal++
		}
	}
	if equal < 500 {
		t.Errorf("only %d pairs are equal but written differently", equal)
	}
}

func TestEncodingAndNotationGivePythonItsValueBack(t *testing.T) {
	type spelling struct {
		Setup []string
		Call  string
	}
	type echo struct {
		Encoded   []byte
		Spellings []spelling
	}
	// The second notation is for a candidate that has put every standard name to a use of its own.
	plain, crowded := &notation{}, &notation{taken: slices.Collect(maps.Keys(standardHomes))}
	var echoes []echo
	for _, s := range pythonSamples(t).Values {
		v := s.decode(t)
		e := echo{Encoded: []byte(v.Encode())}
		for _, n := range []*notation{plain, crowded} {
			for _, unshared := range []bool{false, true} {
				call, setup := n.Call("identity", value.OfArguments([]value.Value{v}, nil), unshared)
				e.Spellings = append(e.Spellings, spelling{setup.Imports, call})
			}
		}
		echoes = append(echoes, e)
	}
	var complaints []string
	if err := askPython("compare", echoes, &complaints); err != nil {
		t.Fatal(err)
	}
	for _, complaint := range complaints[:min(len(complaints), 20)] {
		t.Error(complaint)
	}
}

func TestNotationIsShort(t *testing.T) {
	zeros := slices.Repeat([]value.Value{value.OfInt(0)}, 1500)
	for want, v := range map[string]value.Value{
		"[0] * 1500 + [None]":            value.Of(value.List, append(zeros, value.Value{})...),
		"'b' + 'a' * 1000":               value.OfStr("b" + strings.Repeat("a", 1000)),
		`"it's"`:                         value.OfStr("it's"),
		`'é\u200b\n'`:                    value.OfStr("é\u200b\n"),
		"1e+16":                          value.OfFloat(1e16),
		"timedelta(days=-1)":             value.Of(value.TimeDelta, value.OfInt(int64(-86_400_000_000))),
		"0x1" + strings.Repeat("0", 999): value.OfInteger(value.Power(16, 999)),
	} {
		if got := new(notation).Value(v); got != want {
			t.Errorf("got %.80s, want %.80s", got, want)
		}
	}
}

// FuzzReply does to a pair of results all that the verifier does. A candidate can send any bytes, so none may cause a panic.
func FuzzReply(f *testing.F) {
	seeds := slices.DeleteFunc(slices.Clone(pythonSamples(f).Values), func(s sample) bool { return len(s.Encoded) > 200 })[:150]
	for i, seed := range seeds {
		f.Add(seeds[max(i-1, 0)].Encoded, seed.Encoded)
	}
	none := value.Value{}
	for _, v := range []value.Value{
		value.Of(value.Iterator, value.Of(value.List, none), value.OfBool(true)), value.Of(value.Awaited, none), value.Of(value.Opaque),
		value.Of(value.Recipe, value.Of(value.Tuple)), value.OfArguments([]value.Value{none}, []value.Value{value.OfStr("a"), none}),
	} {
		f.Add([]byte(v.Encode()), []byte(v.Encode()))
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		got, err := value.Encoded(second).Decode()
		if err != nil {
			return
		}
		want, _ := value.Encoded(first).Decode()
		tolerance := value.Tolerance{Relative: 1e-9}
		value.Compare(want, got, tolerance)
		value.Compare(got, want, tolerance)
		value.Compare(got, got, tolerance)
		n := new(notation)
		n.Call("f", got, true)
		if got.Key() == "" || n.Value(got) == "" {
			t.Fatalf("%+v has no key or no text", got)
		}
	})
}
