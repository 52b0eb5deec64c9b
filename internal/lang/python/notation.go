package python

import (
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// standardHomes says where each name that a printed value may use comes from.
var standardHomes = map[string]string{
	"int": "builtins", "float": "builtins", "complex": "builtins", "set": "builtins", "frozenset": "builtins", "iter": "builtins",
	"bytes": "builtins", "range": "builtins", "Decimal": "decimal", "Fraction": "fractions", "deque": "collections",
	"date": "datetime", "datetime": "datetime", "time": "datetime", "timedelta": "datetime", "timezone": "datetime",
	"Path": "pathlib", "UUID": "uuid",
}

// minRun is the length from which a run of one item is written as a product.
const minRun = 10

// notation writes Python that runs among the candidate's own names.
type notation struct {
	module  string      // from which a call must import its function; empty where that is in scope
	taken   []string    // standard names that mean something else there
	classes value.Value // for each class of the spec, the statement that provides it, or None
}

// Notation implements lang.Candidate.
func (p *program) Notation(loaded value.Value) lang.Notation {
	n := &notation{taken: loaded.Get("taken").Texts(), classes: loaded.Get("classes")}
	if p.tree != nil {
		n.module = p.name
	}
	return n
}

func (n *notation) Lacks() []string {
	var lacking []string
	for entry := range slices.Chunk(n.classes.Items, 2) {
		if entry[len(entry)-1].Kind == value.None {
			lacking = append(lacking, entry[0].Text)
		}
	}
	return lacking
}

func (n *notation) Call(function string, arguments value.Value, unshared bool) (string, lang.Setup) {
	p := printer{notation: n, unshared: unshared}
	if positional, _ := arguments.SplitArguments(); len(positional) == 1 && positional[0].Kind == value.Script {
		call := strings.Join(p.script(positional[0]), "; ")
		return call, p.setup
	}
	call := function + "(" + p.arguments(arguments) + ")"
	if n.module != "" {
		p.setup.Classes = appendNew(p.setup.Classes, Import(n.module, function))
	}
	return call, p.setup
}

func (n *notation) Value(v value.Value) string {
	p := printer{notation: &notation{}, describes: true}
	return p.value(v)
}

type printer struct {
	*notation
	unshared    bool
	describes   bool // the text is only to be read, so it shows all of an object
	setup       lang.Setup
	usedClasses []string
}

func appendNew(list []string, item string) []string {
	if item == "" || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// standard returns a call of a name from the standard library, and notes its import.
func (p *printer) standard(name string, arguments ...string) string {
	local, home := name, standardHomes[name]
	if slices.Contains(p.taken, name) {
		local = "_" + name + "_"
		p.setup.Imports = appendNew(p.setup.Imports, fmt.Sprintf("from %s import %s as %s", home, name, local))
	} else if home != "builtins" && home != "" {
		p.setup.Imports = appendNew(p.setup.Imports, fmt.Sprintf("from %s import %s", home, name))
	}
	return local + "(" + strings.Join(arguments, ", ") + ")"
}

func (p *printer) class(name string) string {
	p.usedClasses = appendNew(p.usedClasses, name)
	p.setup.Classes = appendNew(p.setup.Classes, p.classes.Get(name).Text)
	return name
}

func (p *printer) all(items []value.Value) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = p.value(item)
	}
	return texts
}

func (p *printer) joined(items []value.Value) string { return strings.Join(p.all(items), ", ") }

func (p *printer) value(v value.Value) string {
	switch v.Kind {
	case value.None, value.Bool, value.Int, value.Float, value.Str, value.Bytes:
		return p.scalar(v)
	case value.List:
		return p.list(v.Items)
	case value.Tuple:
		if len(v.Items) == 1 {
			return "(" + p.joined(v.Items) + ",)"
		}
		return "(" + p.joined(v.Items) + ")"
	case value.Set, value.FrozenSet:
		return p.set(v)
	case value.Dict:
		var entries []string
		for entry := range slices.Chunk(v.Items, 2) {
			entries = append(entries, strings.Join(p.all(entry), ": "))
		}
		return "{" + strings.Join(entries, ", ") + "}"
	case value.Arguments:
		return "(" + p.arguments(v) + ")"
	default:
		return p.object(v)
	}
}

func (p *printer) arguments(v value.Value) string {
	positional, keywords := v.SplitArguments()
	return strings.Join(append(p.all(positional), p.keywords(keywords, nil)...), ", ")
}

// list writes long runs of one immutable item as products, such as [0] * 1500.
func (p *printer) list(items []value.Value) string {
	texts := p.all(items)
	var terms []string
	written := 0
	for start, end := 0, 0; start < len(items); start = end {
		for end < len(items) && texts[end] == texts[start] {
			end++
		}
		// Sharing one object would show for anything mutable, and for nan, which is found by identity.
		if end-start >= minRun && items[start].Kind <= value.Bytes && !p.unshared && !strings.Contains(texts[start], "nan") {
			if written < start {
				terms = append(terms, "["+strings.Join(texts[written:start], ", ")+"]")
			}
			terms, written = append(terms, fmt.Sprintf("[%s] * %d", texts[start], end-start)), end
		}
	}
	if written < len(items) || len(items) == 0 {
		terms = append(terms, "["+strings.Join(texts[written:], ", ")+"]")
	}
	return strings.Join(terms, " + ")
}

func (p *printer) set(v value.Value) string {
	name, literal := "set", "{"+p.joined(v.Items)+"}"
	if v.Kind == value.FrozenSet {
		name = "frozenset"
	}
	switch {
	case len(v.Items) == 0:
		return p.standard(name)
	case p.unshared: // a list keeps the order of insertion, and with it the order of iteration
		return p.standard(name, "["+p.joined(v.Items)+"]")
	case v.Kind == value.FrozenSet:
		return p.standard(name, literal)
	default:
		return literal
	}
}

func (p *printer) keywords(fields []value.Value, leftOut []string) []string {
	var texts []string
	for field := range slices.Chunk(fields, 2) {
		if p.describes || !slices.Contains(leftOut, field[0].Text) {
			texts = append(texts, field[0].Text+"="+p.value(field[1]))
		}
	}
	return texts
}

func (p *printer) object(v value.Value) string {
	switch v.Kind {
	case value.Complex:
		return p.standard("complex", p.all(v.Items)...)
	case value.Decimal:
		return p.standard("Decimal", quote(v.Text, false))
	case value.Fraction:
		return p.standard("Fraction", p.all(v.Items)...)
	case value.Date:
		return p.standard("date", p.all(v.Items)...)
	case value.DateTime:
		return p.dateTime(v)
	case value.TimeDelta:
		return p.timeDelta(v.At(0).Int)
	case value.Enum:
		if member := v.At(0); member.Kind == value.Int {
			return p.class(v.Text) + "(" + p.value(member) + ")"
		} else if !isAttributeName(member.Text) {
			return p.class(v.Text) + "[" + quote(member.Text, false) + "]"
		}
		return p.class(v.Text) + "." + v.At(0).Text
	case value.Record, value.NamedTuple:
		return p.class(v.Text) + "(" + strings.Join(p.keywords(v.At(0).Items, v.At(2).Texts()), ", ") + ")"
	case value.Iterator:
		if v.At(1).True() {
			return p.standard("iter", p.value(v.At(0))+" + ...")
		}
		if drained := v.At(2); drained.Kind == value.List && p.describes {
			return p.standard("iter", p.value(drained)) + "  # once drained; it changed what it had yielded as " + p.value(v.At(0))
		}
		return p.standard("iter", p.value(v.At(0)))
	case value.Awaited:
		return "a coroutine that gives " + p.value(v.At(0))
	case value.Object:
		return p.standard(v.Text, p.all(v.Items)...)
	case value.Code:
		return p.code(v)
	case value.Instance:
		return p.instance(v)
	case value.Failure:
		return describeFailure(v)
	default:
		return "<" + v.Text + " object>"
	}
}

func (p *printer) dateTime(v value.Value) string {
	fields := v.Items[:7]
	for len(fields) > 5 && fields[len(fields)-1].Int.Sign() == 0 {
		fields = fields[:len(fields)-1]
	}
	arguments := p.all(fields)
	if offset := v.At(7); offset.Kind == value.Int {
		arguments = append(arguments, "tzinfo="+p.standard("timezone", p.timeDelta(offset.Int)))
	}
	return p.standard("datetime", arguments...)
}

func (p *printer) timeDelta(micros value.Integer) string {
	var arguments []string
	for _, unit := range []struct {
		name   string
		micros int64
	}{{"days", 86_400_000_000}, {"seconds", 1_000_000}, {"microseconds", 1}} {
		size := value.Small(unit.micros)
		if count := micros.Quo(size); count.Sign() != 0 {
			arguments, micros = append(arguments, unit.name+"="+count.String()), micros.Sub(count.Mul(size))
		}
	}
	if arguments == nil {
		arguments = []string{"0"}
	}
	return p.standard("timedelta", arguments...)
}

// Result implements lang.Notation.
func (n *notation) Result(_ string, v value.Value) string { return n.Value(v) }

// Arguments implements lang.Notation.
func (n *notation) Arguments(_ string, v value.Value) string { return n.Value(v) }
