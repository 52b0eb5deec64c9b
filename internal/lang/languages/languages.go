// Package languages lists the languages, and opens a check in whichever its two files are written in.
package languages

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/lang"
	"proofmark/internal/lang/golang"
	"proofmark/internal/lang/javascript"
	"proofmark/internal/lang/port"
	"proofmark/internal/lang/python"
)

// All returns every language, Python first.
func All() []*lang.Language {
	return []*lang.Language{python.Language(), golang.Language(), javascript.Language(), javascript.TypeScript()}
}

// Named returns the language that has a name or, without its dot, an extension; or nil.
func Named(name string) *lang.Language {
	name = strings.ToLower(name)
	for _, language := range All() {
		if language.Name == name || slices.Contains(language.Extensions, "."+name) {
			return language
		}
	}
	return nil
}

// Known returns the language of a file's extension, or nil.
func Known(file string) *lang.Language {
	for _, language := range All() {
		if slices.Contains(language.Extensions, filepath.Ext(file)) {
			return language
		}
	}
	return nil
}

// Of is like Known, but takes any other file for Python, whose scripts need no extension.
func Of(file string) *lang.Language {
	if language := Known(file); language != nil {
		return language
	}
	return python.Language()
}

// Open freezes both sides. A Python spec may judge any candidate, and another only one of its own family.
func Open(ctx context.Context, site lang.Site, origin lang.Origin) (lang.Workspace, error) {
	candidate, spec := Of(origin.Candidate.Path), Of(origin.Spec.Path)
	switch {
	case origin.Spec.Path == "" || candidate.Family == spec.Family:
		return candidate.Open(ctx, site, origin)
	case spec == python.Language():
		return port.Open(ctx, site, origin, candidate, spec)
	default:
		return nil, MayJudge(origin.Spec.Path, origin.Candidate.Path)
	}
}

// MayJudge returns an error unless the languages of two files let one be the spec of the other.
func MayJudge(spec, candidate string) error {
	if CanJudge(Of(spec), Of(candidate)) {
		return nil
	}
	return fmt.Errorf("a reference in %s cannot judge %s, which is %s; name a Python spec, or a reference in the same language",
		Of(spec).Title, candidate, Of(candidate).Title)
}
