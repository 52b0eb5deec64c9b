package languages

import (
	"slices"
	"strings"

	"proofmark/internal/lang"
	"proofmark/internal/lang/python"
)

// CanJudge reports whether a spec in one language may judge a candidate in another.
func CanJudge(spec, candidate *lang.Language) bool {
	return spec == python.Language() || spec.Family == candidate.Family
}

// Names lists what a request calls each language.
func Names() (names []string) {
	for _, language := range All() {
		names = append(names, language.Name)
	}
	return names
}

// Extensions lists those of all languages, without their dots. Named takes each.
func Extensions() (extensions []string) {
	for _, language := range All() {
		for _, extension := range language.Extensions {
			extensions = append(extensions, strings.TrimPrefix(extension, "."))
		}
	}
	return extensions
}

// Spellings lists all that Named takes: the names, and then the short forms.
func Spellings() []string {
	return append(Names(), slices.DeleteFunc(Extensions(), func(short string) bool { return slices.Contains(Names(), short) })...)
}
