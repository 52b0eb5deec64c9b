package plainjson_test

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"
	"testing"

	"proofmark/internal/core/plainjson"
	"proofmark/internal/core/value"
)

var rewritten = map[string]string{
	` { "b" : 1 , "a" : [ true , false , null ] } `: `{"b":1,"a":[true,false,null]}`,
	`[-0, 1.0, -0.0, 1e2, 1.5E300, {}, [], ""]`:     `[0,1.0,-0.0,100.0,1.5e+300,{},[],""]`,
	`-123456789012345678901234567890`:               `-123456789012345678901234567890`,
	`"\ud83d\ude00 \u00e9\/\"\\\n\t\u0000\ufffd,:"`: "\"😀 é/\\\"\\\\\\n\\u0009\\u0000\uFFFD,:\"",
}

func TestReadingAndWritingLoseNothing(t *testing.T) {
	for text, want := range rewritten {
		v, err := plainjson.Read([]byte(text))
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got, err := plainjson.Write(v); string(got) != want {
			t.Errorf("%s became %s (%v), want %s", text, got, err, want)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	for text, want := range map[string]string{
		``: "not JSON", `{"a":1} x`: "not JSON", `NaN`: "not JSON", "\"\xff\"": "not UTF-8", `1e999`: "too large for a float",
		`[{"a":1,"\u0061":2}]`: "two members", `"\ud83d"`: "surrogate", `"\ude00\ud83d"`: "surrogate", `"\ud83d\n"`: "surrogate",
		strings.Repeat("9", plainjson.MaxDigits+1):                                            "digits",
		strings.Repeat("[", plainjson.MaxDepth+1) + strings.Repeat("]", plainjson.MaxDepth+1): "nested",
		"[" + strings.Repeat("0,", plainjson.MaxItems) + "0]":                                 "items",
		`"` + strings.Repeat("x", plainjson.MaxBytes) + `"`:                                   "MiB",
	} {
		if _, err := plainjson.Read([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestWriteRefuses(t *testing.T) {
	for _, v := range []value.Value{
		value.OfFloat(math.NaN()), value.OfFloat(math.Inf(1)), value.OfBytes("x"), value.OfStr("\xed\xa0\x80"),
		value.Of(value.Dict, value.OfInt(1), value.OfInt(2)), value.OfInteger(value.Power(2, 1<<21)),
	} {
		if text, err := plainjson.Write(value.Of(value.List, v)); err == nil {
			t.Errorf("wrote %.40s", text)
		}
	}
}

func FuzzRead(f *testing.F) {
	for text := range rewritten {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		v, err := plainjson.Read(text)
		if err != nil {
			return
		}
		written, err := plainjson.Write(v)
		if err != nil {
			t.Fatal(err)
		}
		if again, err := plainjson.Read(written); err != nil || again.Encode() != v.Encode() {
			t.Fatalf("%s is read back as another value (%v)", written, err)
		}
		if was, now := byStandardLibrary(text), byStandardLibrary(written); !bytes.Equal(was, now) && !bytes.Contains(text, []byte("-0")) {
			t.Fatalf("encoding/json reads %s, and then %s", was, now)
		}
	})
}

func byStandardLibrary(text []byte) []byte {
	var v any
	_ = json.Unmarshal(text, &v) // a huge integer is left out of both sides alike
	canonical, _ := json.Marshal(v)
	return canonical
}
