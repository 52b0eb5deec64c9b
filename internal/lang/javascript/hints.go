package javascript

import (
	"math"
	"math/big"
	"path"
	"slices"
	"strconv"
	"strings"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

const (
	maxVocabulary = 40
	maxKeys       = 16
)

// commonKeys are those that a generated path or template is likely to name.
var commonKeys = []string{"", "a", "b"}

// inherited are keys that every plain object seems to have.
var inherited = []string{"constructor", "__proto__", "toString"}

var (
	numerals    = []string{`[-+ ]?\d{1,3}(\.\d{0,2})?(e-?\d|px| |_\d)?`, `0[xX][0-9a-f]{1,2}|0[bo][01]|-?Infinity|\d{16,22}`}
	expressions = []string{`\d(([-+*/%]|\*\*)\d){0,3}`, `[-+*/%]|\*\*`}
	escapes     = []string{`(%[2-7][0-9A-F]|%C3%A9|[a-z%+&=/ ]){1,4}`}
)

// readBy has, for built-ins that parse text, patterns of what they accept. No literal of the code would suggest those.
var readBy = map[string][]string{
	"parseInt": numerals, "parseFloat": numerals, "Number": numerals, "BigInt": numerals, "isNaN": numerals,
	"eval": expressions, "Function": expressions, "decodeURI": escapes, "decodeURIComponent": escapes, "URLSearchParams": escapes,
	"JSON":   {`null|true|-?\d(\.\d)?|"[a-z]?"|\[(\d(,\d)?)?\]|\{("[a-z]":(\d|null|"a"|\[\]|\{\}))?\}`},
	"Date":   {`(19|20)\d\d-(0[1-9]|1[0-2])-([0-2]\d|3[01])(T[01]\d:[0-5]\d:[0-5]\d(Z|[-+]0\d:00)?)?`},
	"RegExp": {`[a-c]?[.*+?^$|(\[\\][a-c]?`},
}

// locales differ in case mapping, digits, separators and order; the letters are those that Turkish maps its own way.
// A string drawn by chance is no locale, or acts as the default.
var locales = []string{"tr", "de", "ar-EG", "sv", "I", "i"}

func takesLocale(name string) bool {
	return name == "Intl" || name == "localeCompare" || strings.HasPrefix(name, "toLocale")
}

func (p *program) definitions() []definition {
	if p.Outlines[0] == nil {
		return nil
	}
	return p.Outlines[0].Definitions
}

// reachable returns the definitions of some names in any file, and of all that those use.
func (p *program) reachable(names []string) (found []definition) {
	wanted, isTaken := map[string]bool{}, map[int]bool{}
	for _, name := range names {
		wanted[lang.Folded(name)] = true
	}
	var all []definition
	for i, each := range p.Outlines {
		if each == nil {
			continue
		}
		for _, d := range each.Definitions {
			d.file = p.units[i].file
			all = append(all, d)
		}
	}
	for count := -1; count < len(found); {
		count = len(found)
		for i, d := range all {
			if !isTaken[i] && slices.ContainsFunc(d.Names, func(name string) bool { return wanted[lang.Folded(name)] }) {
				isTaken[i], found = true, append(found, d)
				for _, name := range d.Uses {
					wanted[lang.Folded(name)] = true
				}
			}
		}
	}
	return found
}

func (p *program) Constants(functions []string) (constants []value.Value) {
	definitions := p.reachable(functions)
	if len(definitions) == 0 {
		definitions = slices.Clone(p.definitions())
	}
	for _, other := range p.Outlines[1:] {
		if other != nil {
			definitions = append(definitions, other.Definitions...)
		}
	}
	for _, d := range definitions {
		for _, name := range d.Uses {
			if name == "hasOwnProperty" { // as a key, it hides the method
				constants = append(constants, value.OfStr(name))
			}
			if takesLocale(name) {
				constants = append(constants, value.OfStrs(locales).Items...)
			}
			for _, pattern := range readBy[name] {
				constants = append(constants, patternOf(pattern))
			}
		}
		for _, text := range d.Constants {
			if constant := constantOf(text); constant.Kind != value.None {
				constants = append(constants, constant)
			}
		}
	}
	return append(lang.WithPieces(constants), value.OfStrs(inherited).Items...)
}

// vocabulary returns the strings that a function spells out, or nil if there are too few or too many to be one.
func (p *program) vocabulary(function string) *domain.Domain {
	var texts []string
	for _, d := range p.reachable([]string{function}) {
		texts = append(texts, d.Constants...)
	}
	words := of(domain.Union)
	for _, text := range slices.Compact(slices.Sorted(slices.Values(texts))) {
		if word := constantOf(text); word.Kind == value.Str {
			words.Parts = append(words.Parts, literal(word))
		}
	}
	if len(words.Parts) < 2 || len(words.Parts) > maxVocabulary {
		return nil
	}
	return words
}

// keys returns the names that either side reads from objects, as in `env.PORT`, after the common ones.
func (p *program) keys(function string) []string {
	names := slices.Clone(commonKeys)
	for _, d := range slices.Concat(p.reachable([]string{function}), p.workspace.candidate.reachable([]string{function})) {
		for _, key := range d.Keys {
			if len(names) < maxKeys && !slices.Contains(names, key) {
				names = append(names, key)
			}
		}
	}
	return names
}

func constantOf(text string) value.Value {
	switch body := text[min(1, len(text)):]; {
	case strings.HasPrefix(text, "s"):
		return value.OfStr(body)
	case strings.HasPrefix(text, "r"):
		return patternOf(body)
	default:
		if whole, isWhole := new(big.Int).SetString(body, 10); isWhole {
			return value.OfInteger(value.Large(whole))
		}
		if number, err := strconv.ParseFloat(body, 64); err == nil && !math.IsNaN(number) {
			return value.OfFloat(number)
		}
		return value.Value{}
	}
}

// definitionOf prefers the variable of a name to a mention of it among the exports.
func (p *program) definitionOf(name string) (found definition) {
	for _, d := range p.definitions() {
		if slices.Contains(d.Names, name) && (found.Line == 0 || d.IsBinding) {
			found = d
		}
	}
	return found
}

func (p *program) Line(function string) int {
	var names []string
	for _, d := range p.definitions() {
		names = append(names, d.Names...)
	}
	return p.definitionOf(append(lang.Namesakes(function, names), "default")[0]).Line
}

// places gives, for each top-level name, its line and its branches.
func (p *program) places() (lines, branches value.Value) {
	lineOf, branchesOf := lang.Request{}, lang.Request{}
	for _, each := range p.definitions() {
		for _, name := range each.Names {
			if _, isKnown := lineOf[name]; isKnown && !each.IsBinding {
				continue
			}
			list := value.Of(value.List)
			for _, branch := range each.Branches {
				list.Items = append(list.Items, value.Of(value.Tuple, value.OfInt(branch[0]), value.OfInt(branch[1])))
			}
			lineOf[name], branchesOf[name] = value.OfInt(each.Line), list
		}
	}
	return lineOf.Value(), branchesOf.Value()
}

func (p *program) Statements() []int {
	if p.Outlines[0] == nil {
		return nil
	}
	return p.Outlines[0].Statements
}

// markedLines returns the lines of a file that a change edits.
func (p *program) markedLines(u *unit) (lines []int) {
	for _, subject := range p.subjects {
		for _, edit := range subject.Edits {
			for _, line := range edit.Lines {
				if !p.isSpec && path.Clean(line.File) == u.file.ProjectPath {
					lines = append(lines, line.Number)
				}
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(lines)))
}

func (p *program) Marks() map[uint32]lang.Line {
	marks := map[uint32]lang.Line{}
	for i, found := range p.Outlines {
		if found == nil {
			continue
		}
		for branch, line := range found.Marks {
			marks[branch] = lang.Line{File: p.units[i].file.ProjectPath, Number: line}
		}
	}
	return marks
}
