package python

import (
	"strings"
	"unicode"
)

// Definitions returns the text of each top-level function, class and assignment, by name, without blank lines or lines
// of comment. It goes by how lines begin, so it is rough, and works on a source that does not parse.
func Definitions(source string) map[string]string {
	definitions, current := map[string]string{}, ""
	for line := range strings.Lines(strings.TrimPrefix(source, "\uFEFF")) {
		line = strings.TrimRightFunc(line, unicode.IsSpace)
		if bare := strings.TrimSpace(line); bare == "" || bare[0] == '#' {
			continue
		}
		if !strings.ContainsAny(line[:1], " \t)]}") {
			current = nameDefinedBy(line)
		}
		if current != "" {
			definitions[current] += line + "\n"
		}
	}
	return definitions
}

func nameDefinedBy(line string) string {
	rest := line
	for _, keyword := range []string{"async ", "def ", "class "} {
		rest = strings.TrimPrefix(rest, keyword)
	}
	after := strings.TrimLeftFunc(rest, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	if rest == line && !strings.HasPrefix(strings.TrimSpace(after), "=") && (!strings.HasPrefix(after, ": ") || !strings.Contains(after, " = ")) {
		return ""
	}
	return strings.TrimSuffix(rest, after)
}
