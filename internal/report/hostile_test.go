package report_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"proofmark/internal/core/verdict"
)

var fragments = []string{
	"", " ", "    ", "\n", "\n\n", "\r", "\t", "\x00", "\x1b[2J", "\x1b]8;;x\a", "\u009b", "\u202e", "\u2066", "\u2028", "\ufffe", "\uffff", "\xff", "名",
	"`", "``", "\n```\n", "~~~", strings.Repeat("`", 300), "|", `\|`, `\`, "\n| a |\n|---|\n", "# ", "> ", "- [x] ", "1. ", "---", "===", "*a*", "_a_", "~~a~~",
	"<script>", "</details>", "<!--", "]]>", "&amp;", "&#64;a", `"`, "'", "[a](1)", "![a](//example.com/a)", "[a]: b", "[^1]", "]", "(", ")",
	"https://example.com", "www.example.com", "www.", "a@example.com", "@octocat", "#12", "GH-12", "deadbeef", "1234567", "$x$", "$$", ":smile:", ":",
	"{0}", "{", "}", "../", "/", "//", "%", "?", "a", "word", "+", "-", "@@",
}

// usual holds the strings that steer a renderer, so that hostile text reaches every branch.
var usual = map[reflect.Type][]string{
	reflect.TypeFor[verdict.Status](): {"PROVEN", "VERIFIED", "SUPPORTED", "NOT_RUN", "UNRESOLVED", "FAILED"},
	reflect.TypeFor[verdict.Kind]():   {"oracle", "ensures", "law", "example", "spec", "strength"},
	reflect.TypeFor[verdict.Method](): {"differential", "smt"},
	reflect.TypeFor[verdict.Role]():   {"candidate", "spec"},
}

// forger fills every field of a report, so one that is added later is covered too.
type forger struct {
	*rand.Rand
	shared []string // texts that recur, so that claims meet their subjects and sources
}

func pick[T any](f forger, choices ...T) T { return choices[f.IntN(len(choices))] }

func (f forger) text() string {
	var text strings.Builder
	for range f.IntN(7) {
		text.WriteString(pick(f, fragments...))
	}
	if f.IntN(60) == 0 {
		return strings.Repeat(text.String(), 100)
	}
	return text.String()
}

func (f forger) fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if known := usual[v.Type()]; known != nil && f.IntN(4) > 0 {
			v.SetString(pick(f, known...))
		} else {
			v.SetString(pick(f, f.text(), pick(f, f.shared...)))
		}
	case reflect.Int:
		v.SetInt(pick[int64](f, math.MinInt64, -123, 0, 0, 1, 1, 2, 7, math.MaxInt64))
	case reflect.Float64:
		v.SetFloat(pick(f, 0, 1.5, -1, 1e300, math.NaN(), math.Inf(1)))
	case reflect.Bool:
		v.SetBool(f.IntN(2) == 0)
	case reflect.Pointer:
		if f.IntN(4) > 0 {
			v.Set(reflect.New(v.Type().Elem()))
			f.fill(v.Elem())
		}
	case reflect.Slice:
		for range f.IntN(5) {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			f.fill(v.Index(v.Len() - 1))
		}
	case reflect.Map:
		for _, key := range pick(f, nil, []string{"proofmark", f.text()}) {
			if v.IsNil() {
				v.Set(reflect.MakeMap(v.Type()))
			}
			element := reflect.New(v.Type().Elem()).Elem()
			f.fill(element)
			v.SetMapIndex(reflect.ValueOf(key), element)
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(pick(f, time.Time{}, time.Unix(f.Int64N(1<<40), 0))))
			return
		}
		for _, field := range v.Fields() {
			f.fill(field)
		}
	}
}

// forEachReport tries the ordinary scenarios, and forged reports from fixed seeds. Half of those
// are concluded, and the others need not even agree with themselves.
func forEachReport(t *testing.T, check func(t *testing.T, r *verdict.Report)) {
	t.Run("empty", func(t *testing.T) { check(t, &verdict.Report{}) })
	t.Run("forged requirement", func(t *testing.T) {
		r := scenarios()["doctests_only"]
		r.Settings.Require = verdict.Status("\x1b[2J @octocat [a](1)")
		check(t, r)
	})
	for name, r := range scenarios() {
		t.Run(name, func(t *testing.T) { check(t, r) })
	}
	for seed := range uint64(400) {
		f := forger{Rand: rand.New(rand.NewPCG(seed, 0))}
		f.shared = []string{f.text(), f.text()}
		r := &verdict.Report{}
		f.fill(reflect.ValueOf(r).Elem())
		if seed%2 == 0 {
			r.Conclude()
		}
		if !t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { check(t, r) }) {
			return
		}
	}
}

func wantNoControls(t *testing.T, text string) {
	t.Helper()
	control := func(r rune) bool {
		return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	if !utf8.ValidString(text) || strings.ContainsFunc(text, control) {
		t.Fatalf("a control character or a stray byte got through: %q", text)
	}
}

func TestNoFieldReachesTheTerminalRaw(t *testing.T) {
	forEachReport(t, func(t *testing.T, r *verdict.Report) {
		if r.Patch != nil { // it keeps its tabs and line ends, so that it applies as pasted
			r.Patch = new(strings.NewReplacer("\t", " ", "\r\n", "\n").Replace(*r.Patch))
		}
		wantNoControls(t, render(r, false))
		wantNoControls(t, export(t, readBack, r))
	})
}
