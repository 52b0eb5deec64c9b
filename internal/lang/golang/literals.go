package golang

import (
	"fmt"
	"go/types"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// integerText writes a letter, a digit or a sign as such where the type is called rune or byte.
func integerText(n value.Integer, s *shape) string {
	basic, _ := s.typ.(*types.Basic)
	if basic != nil && (basic.Name() == "rune" || basic.Name() == "byte") && n.BitLen() <= 7 && n.Int() >= ' ' && n.Int() <= '~' {
		return strconv.QuoteRune(rune(n.Int()))
	}
	return n.String()
}

func bytesOf(v value.Value) []value.Value {
	items := make([]value.Value, len(v.Text))
	for i := range items {
		items[i] = value.OfInt(int(v.Text[i]))
	}
	return items
}

func (w *writer) bigInteger(n value.Integer) string {
	w.use("math/big", "big")
	if small, fits := n.Int64(); fits {
		return fmt.Sprintf("big.NewInt(%d)", small)
	}
	return fmt.Sprintf("func() *big.Int { n, _ := new(big.Int).SetString(%q, 10); return n }()", n.String())
}

// float writes a constant if there is one. s is nil for a float64 that nothing else gives a type.
func (w *writer) float(f float64, s *shape) string {
	bits := 64
	if s != nil && s.bits == 32 && (w.isInput || float64(float32(f)) == f) {
		f, bits = float64(float32(f)), 32
	}
	var call string
	switch {
	case math.IsNaN(f):
		call = "NaN()"
	case math.IsInf(f, 0):
		call = fmt.Sprintf("Inf(%.0f)", math.Copysign(1, f))
	case f == 0 && math.Signbit(f):
		call = "Copysign(0, -1)"
	case f == math.Trunc(f) && math.Abs(f) < 1e15:
		return strconv.FormatFloat(f, 'f', 1, bits)
	default:
		return strconv.FormatFloat(f, 'g', -1, bits)
	}
	call = w.use("math", "math") + "." + call
	if s != nil && !types.Identical(s.typ, types.Typ[types.Float64]) {
		return w.name(s) + "(" + call + ")"
	}
	return call
}

// quoted gives a constant unless the text has a long run.
func (w *writer) quoted(text string) string {
	return lang.SpellRuns(text, strconv.Quote, func(character string, count int) string {
		return fmt.Sprintf("%s.Repeat(%s, %d)", w.use("strings", "strings"), character, count)
	})
}

// plain writes a value by its kind alone.
func (w *writer) plain(v value.Value) string {
	switch v.Kind {
	case value.None:
		return "nil"
	case value.Bool:
		return strconv.FormatBool(v.True())
	case value.Int:
		return v.Int.String()
	case value.Float:
		return w.float(v.Float(), nil)
	case value.Str:
		return w.quoted(v.Text)
	case value.Bytes:
		return "[]byte(" + w.quoted(v.Text) + ")"
	case value.Tuple, value.Arguments:
		given, _ := v.SplitArguments()
		return "(" + w.joined(given, w.plain) + ")"
	case value.List:
		return "[]any" + w.braced(v)
	case value.Set, value.FrozenSet:
		return "map[any]struct{}" + w.braced(v)
	case value.Dict:
		return "map[any]any" + w.braced(v)
	case value.Record, value.NamedTuple:
		return v.Text + w.braced(v)
	case value.Instance:
		return v.Text + w.braced(v)
	case value.Fraction:
		return "big.NewRat(" + w.joined(v.Items, w.plain) + ")"
	case value.Complex:
		return "complex(" + w.joined(v.Items, w.plain) + ")"
	case value.DateTime:
		return w.moment(instantOf(v))
	case value.Enum:
		return v.Text + "." + v.At(0).Text
	case value.Object:
		return w.object(v)
	case value.Opaque:
		return "a " + v.Text
	default:
		return v.Text + "(" + w.joined(v.Items, w.plain) + ")"
	}
}

// braced writes a container without its type.
func (w *writer) braced(v value.Value) string {
	var inside string
	switch v.Kind {
	case value.List:
		inside = w.joined(v.Items, w.plain)
	case value.Bytes:
		inside = w.joined(bytesOf(v), w.plain)
	case value.Set, value.FrozenSet:
		inside = w.entries(v.Items, 1, func(entry []value.Value) (string, string) { return w.plain(entry[0]), "{}" })
	case value.Dict:
		inside = w.entries(v.Items, 2, func(entry []value.Value) (string, string) { return w.plain(entry[0]), w.plain(entry[1]) })
	default:
		inside = w.fields(v.At(0), &shape{})
	}
	return "{" + inside + "}"
}

func (w *writer) object(v value.Value) string {
	switch v.Text {
	case lang.ObjectTyped:
		return w.held(v.At(0).Text, v.At(1))
	case "string": // that is not valid UTF-8
		return strconv.Quote(v.At(0).Text)
	case "time.Time":
		seconds, _ := v.At(0).Int.Int64()
		return w.moment(time.Unix(seconds, int64(v.At(1).Int.Int())).In(time.FixedZone("", v.At(2).Int.Int())))
	case "error":
		return "an error"
	case "cycle":
		return "(the pointer " + w.plain(v.At(0)) + " above)"
	default:
		return v.Text + "(" + w.joined(v.Items, w.plain) + ")"
	}
}

// held writes what an interface holds, given the name of its type.
func (w *writer) held(name string, v value.Value) string {
	switch {
	case slices.Contains([]string{"int", "float64", "string", "bool"}, name):
		return w.plain(v)
	case slices.Contains([]value.Kind{value.List, value.Bytes, value.Set, value.Dict, value.Record}, v.Kind):
		if pointee, isPointer := strings.CutPrefix(name, "*"); isPointer {
			name = "&" + pointee
		}
		return name + w.braced(v)
	case strings.HasPrefix(name, "*"):
		return "(" + name + ")(" + w.plain(v) + ")"
	default:
		return name + "(" + w.plain(v) + ")"
	}
}

func (w *writer) moment(t time.Time) string {
	zone := w.use("time", "time") + ".UTC"
	if _, offset := t.Zone(); offset != 0 {
		zone = fmt.Sprintf(`time.FixedZone("", %d)`, offset)
	}
	return fmt.Sprintf("time.Date(%d, %d, %d, %d, %d, %d, %d, %s)", t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
}
