package web

import (
	"strings"

	"proofmark/internal/lang"
	"proofmark/internal/lang/languages"
)

// languageChoice is an option of a form.
type languageChoice struct {
	*lang.Language
	Judges     string // the names of those whose specs can judge it
	Code, Spec string // for an empty editor
}

var placeholders = map[string][2]string{
	"python":     {"def double(n): return n + n", "def double(n: int) -> int: return 2 * n"},
	"go":         {"package double; func Double(n int) int { return n + n }", "package double; func Double(n int) int { return 2 * n }"},
	"javascript": {"export const double = (n) => n + n;", "/** @param {number} n */ export const double = (n) => 2 * n;"},
	"typescript": {"export const double = (n: number) => n + n;", "export const double = (n: number) => 2 * n;"},
}

func languageChoices() (choices []languageChoice) {
	for _, language := range languages.All() {
		var judges []string
		for _, spec := range languages.All() {
			if languages.CanJudge(spec, language) {
				judges = append(judges, spec.Name)
			}
		}
		sample := placeholders[language.Name]
		choices = append(choices, languageChoice{language, strings.Join(judges, " "), sample[0], sample[1]})
	}
	return choices
}

// languageOf is the class that has a page colour a file's code. It is empty for a file of no language that is checked.
func languageOf(file string) string {
	if language := languages.Known(file); language != nil {
		return language.Name
	}
	return ""
}
