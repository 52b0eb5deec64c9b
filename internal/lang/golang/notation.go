package golang

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// notation writes calls that compile as pasted into the candidate's package.
type notation struct {
	lang.Scriptless
	*program
}

// Notation implements lang.Candidate.
func (p *program) Notation(value.Value) lang.Notation { return &notation{program: p} }

// Call implements lang.Notation. Literals never share memory, so there is only one spelling.
func (n *notation) Call(name string, arguments value.Value, _ bool) (string, lang.Setup) {
	w, f := &writer{program: n.program, isInput: true}, n.form(name)
	given, _ := arguments.SplitArguments()
	if f == nil || len(given) != len(f.parameters) {
		return name + "(" + w.joined(given, w.plain) + ")", lang.Setup{}
	}
	var texts []string
	for i, argument := range given {
		switch s := f.parameters[i].shape; {
		case !f.isVariadic || i < len(given)-1:
			texts = append(texts, w.typed(argument, s, false))
		case len(argument.Items) > 0 && !isRoomy(argument):
			texts = append(texts, w.joined(argument.Items, func(item value.Value) string { return w.typed(item, s.elem, false) }))
		case argument.Kind != value.None:
			texts = append(texts, w.typed(argument, s, false)+"...")
		}
	}
	slices.Sort(w.imports)
	return f.callee + "(" + strings.Join(texts, ", ") + ")", lang.Setup{Imports: w.imports}
}

// Value implements lang.Notation.
func (n *notation) Value(v value.Value) string { return (&writer{program: n.program}).plain(v) }

// Result implements lang.Notation.
func (n *notation) Result(name string, v value.Value) string {
	w, f := &writer{program: n.program}, n.form(name)
	switch {
	case f == nil:
		return w.plain(v)
	case len(f.results) == 0 && v.Kind == value.None:
		return "no result"
	case len(f.results) == 1:
		return w.typed(v, f.results[0], false)
	default:
		return w.several(v, f.results)
	}
}

// Arguments implements lang.Notation.
func (n *notation) Arguments(name string, v value.Value) string {
	var shapes []*shape
	if f := n.form(name); f != nil {
		for _, parameter := range f.parameters {
			shapes = append(shapes, parameter.shape)
		}
	}
	given, _ := v.SplitArguments()
	return (&writer{program: n.program}).several(value.Of(value.Tuple, given...), shapes)
}

// writer writes values, and notes the imports that they need.
type writer struct {
	*program
	imports []string
	isInput bool // so a map's entries keep their order, on which a small map's order of iteration depends
}

func (w *writer) use(path, name string) string {
	if line := "import " + strconv.Quote(path); !slices.Contains(w.imports, line) {
		w.imports = append(w.imports, line)
	}
	return name
}

func (w *writer) qualify(other *types.Package) string {
	if other == w.shaper.own {
		return ""
	}
	return w.use(other.Path(), other.Name())
}

func (w *writer) name(s *shape) string { return types.TypeString(s.typ, w.qualify) }

func (w *writer) joined(items []value.Value, write func(value.Value) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = write(item)
	}
	return strings.Join(texts, ", ")
}

func (w *writer) several(v value.Value, shapes []*shape) string {
	if v.Kind != value.Tuple && v.Kind != value.List || len(v.Items) != len(shapes) {
		return w.plain(v)
	}
	texts := make([]string, len(shapes))
	for i, s := range shapes {
		texts[i] = w.typed(v.Items[i], s, false)
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

// typed writes a value where its type is known. isItem says that a composite literal may leave out its type.
// A value that the type cannot hold, as a spec's may be, is written plainly.
func (w *writer) typed(v value.Value, s *shape, isItem bool) string {
	for _, known := range s.constants {
		if known.object.Pkg() == w.shaper.own && known.value.Kind == v.Kind && (v.Kind == value.Int || v.Kind == value.Str) && known.value.Key() == v.Key() {
			return known.object.Name()
		}
	}
	switch {
	case v.Kind == value.None:
		return "nil"
	case s.kind == slice && isRoomy(v):
		return w.roomy(v.At(0), s, v.At(1).Int.Int())
	case s.kind == background:
		return w.use("context", "context") + ".Background()"
	case s.kind == pointer:
		return w.address(v, s, isItem)
	case s.kind == anything && w.isInput:
		if held := holding(s, v.Kind); held != s && held.kind != float {
			return w.typed(v, held, false)
		}
	case s.kind == moment && v.Kind == value.Tuple:
		return w.zoned(v)
	case s.kind == bigInteger && v.Kind == value.Int:
		return "*" + w.bigInteger(v.Int)
	case s.kind == integer && v.Kind == value.Int:
		return integerText(v.Int, s)
	case s.kind == float && v.Kind == value.Float:
		return w.float(v.Float(), s)
	case s.kind == text && v.Kind == value.Str && s.name != "" && lang.HasLongRun(v.Text):
		return w.name(s) + "(" + w.quoted(v.Text) + ")"
	case s.kind == text && v.Kind == value.Bytes && w.isInput: // not valid UTF-8
		return strconv.Quote(v.Text)
	case countsBytes(v, s) && w.isInput: // a conversion may leave spare capacity
		return fmt.Sprintf("%s(%s)[:%d:%[3]d]", w.name(s), w.quoted(v.Text), len(v.Text))
	case countsBytes(v, s):
		return w.name(s) + "(" + w.quoted(v.Text) + ")"
	}
	if inside, isComposite := w.inside(v, s); isComposite && isItem {
		return "{" + inside + "}"
	} else if isComposite {
		return w.name(s) + "{" + inside + "}"
	}
	return w.plain(v)
}

// countsBytes reports whether a slice is best converted from a string that has a count in it.
func countsBytes(v value.Value, s *shape) bool {
	return s.kind == slice && s.isBytes() && s.elem.name == "" && v.Kind == value.Bytes && lang.HasLongRun(v.Text)
}

func (w *writer) address(v value.Value, s *shape, isItem bool) string {
	if s.elem.kind == bigInteger && v.Kind == value.Int {
		return w.bigInteger(v.Int)
	}
	if s.elem == s {
		return w.plain(v)
	}
	if inside, isComposite := w.inside(v, s.elem); isComposite && isItem && s.name == "" {
		return "{" + inside + "}"
	} else if isComposite {
		return "&" + w.name(s.elem) + "{" + inside + "}"
	}
	return "&[]" + w.name(s.elem) + "{" + w.typed(v, s.elem, true) + "}[0]"
}

// inside returns what stands between the braces of a composite literal.
func (w *writer) inside(v value.Value, s *shape) (text string, isComposite bool) {
	switch {
	case v.Kind == value.Bytes && s.isBytes(): // []byte("a") could have spare capacity
		return w.joined(bytesOf(v), func(item value.Value) string { return integerText(item.Int, s.elem) }), true
	case (v.Kind == value.List || v.Kind == value.Tuple) && (s.kind == slice || s.kind == array):
		return w.joined(v.Items, func(item value.Value) string { return w.typed(item, s.elem, true) }), true
	case (v.Kind == value.Set || v.Kind == value.FrozenSet) && s.kind == table:
		member := "true"
		if s.isSet() {
			member = "{}"
		}
		return w.entries(v.Items, 1, func(entry []value.Value) (string, string) { return w.typed(entry[0], s.key, true), member }), true
	case v.Kind == value.Dict && s.kind == table:
		return w.entries(v.Items, 2, func(entry []value.Value) (string, string) {
			return w.typed(entry[0], s.key, true), w.typed(entry[1], s.elem, true)
		}), true
	case (v.Kind == value.Record || v.Kind == value.NamedTuple) && s.kind == structure:
		return w.fields(v.At(0), s), true
	case v.Kind == value.Dict && s.kind == structure:
		return w.fields(v, s), true
	default:
		return "", false
	}
}

// entries keeps the last of keys that are written alike, as two floats may be once they are rounded.
func (w *writer) entries(items []value.Value, stride int, write func(entry []value.Value) (key, item string)) string {
	entries := slices.Collect(slices.Chunk(items, stride))
	if !w.isInput {
		slices.SortStableFunc(entries, func(a, b []value.Value) int {
			return cmp.Or(cmp.Compare(a[0].Float(), b[0].Float()), strings.Compare(a[0].Text, b[0].Text))
		})
	}
	var texts []string
	places := map[string]int{}
	for _, entry := range entries {
		key, item := write(entry)
		if at, isTaken := places[key]; isTaken && w.isInput && key[0] != '&' {
			texts[at] = key + ": " + item
		} else {
			places[key], texts = len(texts), append(texts, key+": "+item)
		}
	}
	return strings.Join(texts, ", ")
}

func (w *writer) fields(fields value.Value, s *shape) string {
	var texts []string
	for entry := range slices.Chunk(fields.Items, 2) {
		if own := s.fieldFor(entry[0].Text); own != nil {
			texts = append(texts, own.name+": "+w.typed(entry[1], own.shape, false))
		} else {
			texts = append(texts, entry[0].Text+": "+w.plain(entry[1]))
		}
	}
	return strings.Join(texts, ", ")
}
