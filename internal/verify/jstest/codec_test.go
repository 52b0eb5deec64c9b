package jstest_test

import (
	"math"
	"math/big"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
	"proofmark/internal/lang/javascript"
)

// sample is an input, and the result that a worker must send if a function returns it.
type sample struct{ input, result value.Value }

func plain(v value.Value) sample { return sample{v, v} }

func made(maker string, argument value.Value) value.Value {
	return value.Value{Kind: value.Code, Text: maker, Items: []value.Value{value.OfArguments([]value.Value{argument}, nil)}}
}

func object(class string, parts ...value.Value) value.Value {
	return value.Value{Kind: value.Object, Text: class, Items: parts}
}

var texts = rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
	"__proto__", "constructor", "a\xed\xa0\x80\ufffd", "\xed\xb0\x80\U0001F600", "\ufeff\u2028\x00", `"\${}'`, "a text that is longer than those that are copied by hand",
}))

var scalars = rapid.OneOf(
	rapid.Map(rapid.SampledFrom([]value.Value{{}, value.OfBool(true), value.OfBool(false), object(lang.ObjectUndefined)}), plain),
	rapid.Map(rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 1e21, 1e-7})),
		func(f float64) sample { return plain(value.OfFloat(f)) }),
	rapid.Map(rapid.Int64Range(1-1<<53, 1<<53-1), func(n int64) sample { return sample{value.OfInt(n), value.OfFloat(float64(n))} }),
	rapid.Custom(func(t *rapid.T) sample {
		n := value.OfInteger(value.Large(new(big.Int).Lsh(big.NewInt(rapid.Int64().Draw(t, "n")), rapid.UintRange(0, 200).Draw(t, "shift"))))
		return sample{made("BigInt", n), n}
	}),
	rapid.Map(texts, func(text string) sample { return plain(value.OfStr(text)) }),
	rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) sample { return plain(value.OfBytes(b)) }),
	rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) sample { return sample{made("Buffer", value.OfBytes(b)), value.OfBytes(b)} }),
	rapid.Map(rapid.Int64Range(-62135596800000, 253402300799999), func(milliseconds int64) sample {
		at, input := time.UnixMilli(milliseconds).UTC(), value.Of(value.DateTime)
		for _, part := range []int{at.Year(), int(at.Month()), at.Day(), at.Hour(), at.Minute(), at.Second(), at.Nanosecond() / 1000} {
			input.Items = append(input.Items, value.OfInt(part))
		}
		input.Items = append(input.Items, value.Value{})
		return sample{input, object("Date", value.OfFloat(float64(milliseconds)))}
	}),
)

func samples(depth int) *rapid.Generator[sample] {
	if depth == 0 {
		return scalars
	}
	return rapid.OneOf(scalars, rapid.Custom(func(t *rapid.T) sample {
		var list, dict, keys sample
		list.input.Kind, list.result.Kind, dict.input.Kind, dict.result.Kind, keys.input.Kind = value.List, value.List, value.Dict, value.Dict, value.List
		for _, key := range rapid.SliceOfNDistinct(texts, 0, 4, rapid.ID).Draw(t, "keys") {
			item, name := samples(depth-1).Draw(t, "item"), value.OfStr(key)
			list.input.Items, list.result.Items = append(list.input.Items, item.input), append(list.result.Items, item.result)
			dict.input.Items, dict.result.Items = append(dict.input.Items, name, item.input), append(dict.result.Items, name, item.result)
			keys.input.Items = append(keys.input.Items, name)
		}
		return rapid.SampledFrom([]sample{
			list, dict, {made("Map", dict.input), object(lang.ObjectMap, dict.result)},
			{made("Set", keys.input), value.Of(value.Set, keys.input.Items...)}, {value.Of(value.Tuple, made("...", list.input)), list.result},
		}).Draw(t, "container")
	}))
}

// startCandidate loads a function into a worker, as the candidate of a foreign spec.
func startCandidate(t *testing.T, source, function string, instrumented bool) (*lang.Runner, lang.Notation) {
	t.Helper()
	request := newRequest(t, map[string]string{"candidate.js": source, "spec.py": ""}, "candidate.js", "spec.py")
	workspace, err := javascript.Language().Open(t.Context(), lang.Site{Sandbox: request.Sandbox, Root: request.Root},
		lang.Origin{Candidate: lang.Entry{Path: request.Candidate}, Spec: lang.Entry{Path: request.Spec, IsForeign: true}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(workspace.Close)
	candidate, _ := workspace.Sides()
	runner := lang.NewRunner(t.Context(), candidate, instrumented, lang.Request{"functions": value.OfStrs([]string{function})}, lang.NewClock(time.Minute))
	t.Cleanup(runner.Close)
	loaded, err := runner.Load()
	if raised := lang.DecodeException(loaded.Get("error")); err != nil || raised != nil {
		t.Fatal(err, raised)
	}
	return runner, candidate.Notation(loaded)
}

func callOnce(t rapid.TB, runner *lang.Runner, call lang.Call) lang.Outcome {
	t.Helper()
	outcomes, err := runner.Run(lang.Batch{
		Request: lang.Request{"op": value.OfStr("call"), "watch": value.OfBool(true)}, Calls: []lang.Call{call}, InDetail: true,
		Limits: lang.Limits{Steps: 1 << 20, Time: 20 * time.Second, Bytes: value.MaxBytes},
	})
	if err != nil {
		t.Fatal(err)
	}
	if outcomes[0].Kind != lang.Returned {
		t.Fatalf("the call ended in %+v, %v", outcomes[0].Details, outcomes[0].Exception)
	}
	return outcomes[0]
}

func TestWorkerReturnsWhatItIsGivenAsBytesOrAsText(t *testing.T) {
	t.Parallel()
	runner, notation := startCandidate(t, "exports.same = (x) => x;", "same", false)
	rapid.Check(t, func(t *rapid.T) {
		for _, s := range rapid.SliceOfN(samples(3), 5, 5).Draw(t, "samples") {
			arguments := value.OfArguments([]value.Value{s.input}, nil)
			text, _ := notation.Call("same", arguments, false)
			encoded := callOnce(t, runner, lang.Call{Function: "same", Arguments: arguments.Encode()})
			got, err := encoded.Result.DecodeInert()
			if err != nil || value.Compare(s.result, got, value.Tolerance{Typed: true}) != value.Same || encoded.After != "" {
				t.Fatalf("%s gave %s (%v)", text, notation.Value(got), err)
			}
			if printed := callOnce(t, runner, lang.Call{Function: "same", Text: text}); printed.Result != encoded.Result {
				t.Fatalf("%s gave %q as text, and %q as bytes", text, printed.Result, encoded.Result)
			}
		}
	})
}

func TestProbesChangeNoMeaning(t *testing.T) {
	t.Parallel()
	source := readFile(t, "testdata/syntax.js")
	plainRunner, _ := startCandidate(t, source, "tour", false)
	probed, notation := startCandidate(t, source, "tour", true)
	var reached []uint32
	for n := range 4 {
		call := lang.Call{Function: "tour", Arguments: value.Of(value.Tuple, value.OfInt(n)).Encode(), Traced: true}
		want, got := callOnce(t, plainRunner, call), callOnce(t, probed, call)
		if reached = append(reached, got.Reached...); want.Result != got.Result {
			wanted, _ := want.Result.Decode()
			found, _ := got.Result.Decode()
			t.Errorf("tour(%d) gives %s with probes, and %s without", n, notation.Value(found), notation.Value(wanted))
		}
		if !slices.ContainsFunc(got.Trace, func(c value.Value) bool { return c.At(3).Int.Int() == n && c.At(4).Int.Int() == 4242 }) || got.Steps == 0 {
			t.Errorf("tour(%d) took %d steps, and did not report its comparison with 4242", n, got.Steps)
		}
	}
	if len(reached) < 30 {
		t.Errorf("only %d branches were reported", len(reached))
	}
}
