package lean

import (
	"slices"
	"strings"
	"unicode"
)

// WithoutComments blanks comments and the insides of strings, and keeps every line in its place.
// It reads Lean only roughly, so nothing that makes a verdict sound may rest on it.
func WithoutComments(source string) string {
	text := []byte(source)
	blank := func(from, to int) int {
		to = min(to, len(text))
		for i := from; i < to; i++ {
			if text[i] != '\n' {
				text[i] = ' '
			}
		}
		return to
	}
	for i := 0; i < len(source); {
		switch rest := source[i:]; {
		case strings.HasPrefix(rest, "--"):
			line, _, _ := strings.Cut(rest, "\n")
			i = blank(i, i+len(line))
		case strings.HasPrefix(rest, "/-"):
			i = blank(i, i+blockCommentLength(rest))
		case strings.HasPrefix(rest, `'"'`):
			i += 3
		case rest[0] == '\\':
			i += 2
		case rest[0] == '"':
			end := 1
			for ; end < len(rest) && rest[end] != '"'; end++ {
				if rest[end] == '\\' {
					end++
				}
			}
			i = blank(i+1, i+end) + 1
		default:
			i++
		}
	}
	return string(text)
}

func blockCommentLength(text string) int {
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/-":
			depth++
			i++
		case "-/":
			if i++; depth == 1 {
				return i + 1
			}
			depth--
		}
	}
	return len(text)
}

// Imports lists the modules that a source's header names.
func Imports(source string) (modules []string) {
	isNamed := false
	for word := range strings.FieldsSeq(WithoutComments(strings.TrimPrefix(source, "\uFEFF"))) {
		switch {
		case isNamed && word == "all":
		case isNamed:
			modules, isNamed = append(modules, unquoted(word)), false
		case word == "import":
			isNamed = true
		case !slices.Contains([]string{"module", "prelude", "public", "meta"}, word):
			return modules
		}
	}
	return modules
}

func unquoted(name string) string { return strings.NewReplacer("«", "", "»", "").Replace(name) }

// HasWord reports whether a word stands in a source, outside comments and strings.
func HasWord(source, word string) bool {
	return slices.Contains(strings.FieldsFunc(WithoutComments(source), func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), word)
}

func isBlank(source string) bool { return strings.TrimSpace(WithoutComments(source)) == "" }
