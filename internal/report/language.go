package report

import (
	"strings"

	"proofmark/internal/lang/languages"
)

// Remark is a text as the comment that ends a line of a file's language.
func Remark(file, text string) string {
	return "  " + languages.Of(file).Comment + " " + text
}

// erring says what calls did that gave no result, in the words of a file's language.
func erring(file string) string {
	var verbs []string
	for _, verb := range languages.Of(file).Verbs {
		verbs = append(verbs, verb.Past)
	}
	return strings.Join(verbs, " or ")
}
