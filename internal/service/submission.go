package service

import (
	"cmp"
	"slices"
	"strings"

	"proofmark/internal/lang"
	"proofmark/internal/lang/languages"
	"proofmark/internal/lang/python"
	"proofmark/internal/lang/skim"
	"proofmark/internal/project"
)

// Which languages a submission's two texts are in.

// fileNames gives the texts the names that they are judged under, whose extensions say the languages.
func (s *Submission) fileNames() (code, spec string) {
	own := extensionFor(cmp.Or(s.Language, python.Language().Name))
	specs := own
	switch {
	case s.SpecLanguage != "":
		specs = extensionFor(s.SpecLanguage)
	case skim.IsPython(s.Spec):
		specs = python.Language().Extensions[0]
	}
	return "candidate" + own, "spec" + specs
}

// extensionFor keeps a short form as it is, since .mjs and .cjs also say how a module loads.
func extensionFor(name string) string {
	language, asked := cmp.Or(languages.Named(name), python.Language()), "."+strings.ToLower(name)
	if slices.Contains(language.Extensions, asked) {
		return asked
	}
	return language.Extensions[0]
}

func (s *Submission) misspoken() *FieldError {
	for _, given := range [][2]string{{"language", s.Language}, {"spec_language", s.SpecLanguage}} {
		if given[1] != "" && languages.Named(given[1]) == nil {
			return fieldError(given[0], "%.40q is not a language that can be checked; use %s", given[1], orList(languages.Names()))
		}
	}
	codeName, specName := s.fileNames()
	switch code, spec := languages.Of(codeName), languages.Of(specName); {
	case !languages.CanJudge(spec, code):
		return fieldError("spec_language", "a reference in %s cannot judge code in %s; send a spec in %s, or set language", spec.Title, code.Title, orList(judgesOf(code)))
	case s.Strength && !code.HasMutants:
		return fieldError("strength", "bugs cannot be planted in %s; leave this out", code.Title)
	default:
		return nil
	}
}

func judgesOf(code *lang.Language) (titles []string) {
	for _, spec := range languages.All() {
		if languages.CanJudge(spec, code) {
			titles = append(titles, spec.Title)
		}
	}
	return titles
}

// needsPython reports whether a check of some files runs any Python.
func needsPython(files ...string) bool { return slices.ContainsFunc(files, project.IsPython) }

func orList(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " or " + words[last]
	}
	return strings.Join(words, "")
}
