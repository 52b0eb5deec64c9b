package javascript

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// Objects that worker/results.js writes.
const (
	objectHole     = "hole"     // in an array
	objectAssigned = "assigned" // an array or an error, and a Record of its other fields
)

type notation struct {
	lang.Scriptless
	program   *program
	spellings value.Value // the candidate's own, for each function
}

func (p *program) Notation(loaded value.Value) lang.Notation {
	return notation{program: p, spellings: loaded.Get("spellings")}
}

var identifier = lang.LazyPattern(`^[\pL_$][\pL\pN_$]*$`)

const reservedWords = " arguments await break case catch class const continue debugger default delete do else enum eval export extends false finally for " +
	"function if implements import in instanceof interface let new null package private protected public return static super switch this throw true " +
	"try typeof var void while with yield "

func isVariable(name string) bool {
	return identifier().MatchString(name) && !strings.Contains(reservedWords, " "+name+" ")
}

func (n notation) Call(function string, arguments value.Value, _ bool) (string, lang.Setup) {
	name := cmp.Or(n.spellings.Get(function).Text, function)
	if name == "default" {
		name = unnamedExport
	} else if !isVariable(name) { // it can be imported only under another name
		name = "_" + strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "_")
	}
	if spec := n.program.workspace.spec; spec != nil && slices.Contains(spec.constants, function) {
		return name, lang.Setup{}
	}
	positional, _ := arguments.SplitArguments()
	return name + "(" + writer{}.items(positional) + ")", lang.Setup{}
}

// outcomes returns the writer of what calls give. A port's integers are numbers, unless it declares otherwise.
func (n notation) outcomes(declaresBigint bool) writer {
	return writer{hasBigints: !n.program.isPort || declaresBigint, isPort: n.program.isPort}
}

func (n notation) Value(v value.Value) string { return n.outcomes(false).write(v) }

func (n notation) Result(function string, v value.Value) string {
	return n.outcomes(n.program.port(function).ReturnsBigint).write(v)
}

func (n notation) Arguments(function string, v value.Value) string {
	positional, _ := v.SplitArguments()
	return "(" + n.outcomes(n.program.port(function).takesBigint()).items(positional) + ")"
}

// writer writes values as expressions.
type writer struct {
	hasBigints bool // an Int is one, as it is in a worker's own results
	isPort     bool
}

func (w writer) items(values []value.Value) string {
	var texts []string
	for _, v := range values {
		if v.Kind != value.Code || v.Text != makeSpread {
			texts = append(texts, w.write(v))
		} else if spread := argumentOf(v).Items; len(spread) > 0 {
			texts = append(texts, w.items(spread))
		}
	}
	return strings.Join(texts, ", ")
}

func argumentOf(code value.Value) value.Value {
	positional, _ := code.At(0).SplitArguments()
	return value.Of(value.Tuple, positional...).At(0)
}

func (w writer) write(v value.Value) string {
	switch v.Kind {
	case value.None:
		return "null"
	case value.Bool:
		return strconv.FormatBool(v.True())
	case value.Int:
		if w.hasBigints {
			return v.Int.String() + "n"
		}
		return v.Int.String()
	case value.Float:
		return number(v.Float())
	case value.Str:
		return lang.SpellRuns(v.Text, quoted, func(character string, count int) string { return fmt.Sprintf("%s.repeat(%d)", character, count) })
	case value.Bytes:
		return "new Uint8Array(" + byteList(v.Text) + ")"
	case value.List, value.Tuple:
		if v.At(max(0, len(v.Items)-1)).Text == objectHole && v.Items[len(v.Items)-1].Kind == value.Object {
			return "[" + w.items(v.Items) + ",]"
		}
		return "[" + w.items(v.Items) + "]"
	case value.Set, value.FrozenSet:
		return "new Set([" + w.items(v.Items) + "])"
	case value.Dict:
		return w.dict(v)
	case value.DateTime:
		return date(v.Time())
	case value.Code:
		return w.made(v.Text, argumentOf(v))
	case value.Object:
		return w.object(v)
	case value.Record, value.NamedTuple:
		if w.isPort { // any object with these fields will do
			return w.dict(v.At(0))
		}
		return v.Text + " " + w.dict(v.At(0))
	case value.Iterator:
		if v.At(1).True() {
			return "an iterator of [" + w.items(v.At(0).Items) + ", ...]"
		}
		return w.write(v.At(0)) + ".values()"
	case value.Awaited:
		return w.write(v.At(0))
	case value.Failure:
		return "new " + lang.ClassName(v.At(0).Text) + "(" + quoted(v.Text) + ")"
	default:
		return "[" + cmp.Or(v.Text, "object") + "]"
	}
}

func (w writer) dict(v value.Value) string {
	var entries []string
	for entry := range slices.Chunk(v.Items, 2) {
		key := entry[0]
		text := w.write(key)
		switch {
		case key.Kind == value.Str && key.Text != "__proto__" && !lang.HasLongRun(key.Text):
			if identifier().MatchString(key.Text) && text == `"`+key.Text+`"` {
				text = key.Text
			}
		case key.Kind != value.Int || key.Int.Sign() < 0:
			text = "[" + text + "]"
		}
		entries = append(entries, text+": "+w.write(entry[len(entry)-1]))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func (w writer) made(maker string, argument value.Value) string {
	switch maker {
	case makeBigint:
		return argument.Int.String() + "n"
	case makeMap:
		var entries []value.Value
		for entry := range slices.Chunk(argument.Items, 2) {
			entries = append(entries, value.Of(value.List, entry...))
		}
		return "new Map([" + w.items(entries) + "])"
	case "Buffer":
		return "Buffer.from(" + byteList(argument.Text) + ")"
	default:
		return "new " + maker + "(" + w.write(argument) + ")"
	}
}

func (w writer) object(v value.Value) string {
	switch milliseconds := v.At(0).Float(); {
	case v.Text == lang.ObjectUndefined:
		return "undefined"
	case v.Text == objectHole:
		return ""
	case v.Text == objectAssigned && len(v.At(1).At(0).Items) == 0:
		return w.write(v.At(0))
	case v.Text == objectAssigned:
		return "Object.assign(" + w.write(v.At(0)) + ", " + w.dict(v.At(1).At(0)) + ")"
	case v.Text == lang.ObjectMap:
		return w.made(makeMap, v.At(0))
	case v.Text == "Date" && milliseconds > -6e13 && milliseconds < 2e14:
		return date(time.UnixMilli(int64(milliseconds)).UTC())
	case v.Text == "ArrayBuffer":
		return w.write(v.At(0)) + ".buffer"
	case v.Text == "Symbol":
		return "Symbol(" + w.items(v.Items) + ")"
	default:
		return "new " + v.Text + "(" + w.items(v.Items) + ")"
	}
}

func date(t time.Time) string { return `new Date("` + t.Format("2006-01-02T15:04:05.000Z") + `")` }

func byteList(bytes string) string {
	texts := make([]string, len(bytes))
	for i := range texts {
		texts[i] = strconv.Itoa(int(bytes[i]))
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

// number writes a double as JavaScript prints it, but keeps the sign of zero.
func number(f float64) string {
	switch size := math.Abs(f); {
	case math.IsInf(f, 0):
		return strings.TrimPrefix(strconv.FormatFloat(f, 'f', -1, 64), "+") + "inity"
	case size == 0 || 1e-6 <= size && size < 1e21 || math.IsNaN(f):
		return strconv.FormatFloat(f, 'f', -1, 64)
	default:
		return strings.Replace(strconv.FormatFloat(f, 'e', -1, 64), "e-0", "e-", 1)
	}
}

// quoted escapes all but printable ASCII, so that what is copied from a terminal is what ran.
func quoted(text string) string {
	var out strings.Builder
	for text != "" {
		r, size := value.NextRune(text)
		switch text = text[size:]; {
		case strings.ContainsRune("\"\\\n\r\t", r):
			out.WriteString(strings.TrimSuffix(strconv.Quote(string(r))[1:], `"`))
		case ' ' <= r && r <= '~':
			out.WriteRune(r)
		case utf16.RuneLen(r) == 2:
			fmt.Fprintf(&out, `\u{%x}`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return `"` + out.String() + `"`
}
