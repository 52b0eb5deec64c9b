package bench

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A task's oracle is untrusted, so it is edited as text and never handed to an interpreter outside
// the sandbox. Finding headers and docstrings takes only these tokens.
const (
	stringLiteral = `[rRuU]?(?:"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*')`
	comment       = `#[^\n]*`
	tokenPattern  = `(?s)` + stringLiteral + `|` + comment + `|\bdef[ \t]+[\pL\pN_]+|[][(){}:]`
)

// spec makes the task's oracle a spec, with the task's signature and precondition. Tasks say nothing
// of exceptions or of what becomes of arguments, so neither is judged.
func (t task) spec() (string, error) {
	source := strings.ReplaceAll(t.Oracle, "\r\n", "\n")
	functions := functionsOf(source)
	entry := -1
	for i, f := range functions {
		if f.name == t.EntryPoint && (f.start == 0 || source[f.start-1] == '\n') {
			entry = i // as in Python, the last definition wins
		}
	}
	if entry < 0 {
		return "", fmt.Errorf("its oracle does not define %s", t.EntryPoint)
	}

	var spec strings.Builder
	spec.WriteString("from proofmark import spec\n")
	copied := 0
	for i, f := range functions {
		if i == entry {
			spec.WriteString(source[copied:f.start])
			fmt.Fprintf(&spec, "@spec(partial=True, ignore_mutation=True, abs_tol=%g)\n%s:", t.AbsTol, strings.TrimRight(t.Signature, ": \n"))
			copied = f.headerEnd
		}
		// The examples in a docstring would hand the search its inputs.
		if f.docEnd > 0 {
			spec.WriteString(source[copied:f.docStart] + "pass")
			copied = f.docEnd
		}
	}
	spec.WriteString(source[copied:])
	if requires := strings.TrimSpace(t.Requires); requires != "" {
		fmt.Fprintf(&spec, "\n\n@%s.requires\n%s\n", t.EntryPoint, requires)
	}
	return spec.String(), nil
}

// function locates a def by offsets into its source.
type function struct {
	name             string
	start, headerEnd int // from "def" to just past the colon
	docStart, docEnd int // zero without a docstring
}

func functionsOf(source string) []function {
	var functions []function
	var open *function // the def whose header or docstring is being read
	depth, previousEnd := 0, 0
	for _, span := range regexp.MustCompile(tokenPattern).FindAllStringIndex(source, -1) {
		token := source[span[0]:span[1]]
		if open != nil && open.headerEnd > 0 {
			adjacent := strings.TrimSpace(source[previousEnd:span[0]]) == ""
			if adjacent && strings.ContainsAny(token[len(token)-1:], `"'`) && token[0] != '#' && endsLine(source[span[1]:]) {
				open.docStart, open.docEnd = span[0], span[1]
			}
			if !adjacent || token[0] != '#' {
				open = nil
			}
		}
		switch {
		case strings.HasPrefix(token, "def"):
			functions = append(functions, function{name: strings.TrimSpace(token[len("def"):]), start: span[0]})
			open, depth = &functions[len(functions)-1], 0
		case token == "(" || token == "[" || token == "{":
			depth++
		case token == ")" || token == "]" || token == "}":
			depth--
		case token == ":" && depth == 0 && open != nil:
			open.headerEnd = span[1]
		}
		previousEnd = span[1]
	}
	return slices.DeleteFunc(functions, func(f function) bool { return f.headerEnd == 0 })
}

func endsLine(rest string) bool {
	rest = strings.TrimLeft(rest, " \t")
	return rest == "" || rest[0] == '\n' || rest[0] == '#'
}
