package agent

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"proofmark/internal/lang"
	"proofmark/internal/lang/languages"
	"proofmark/internal/project/draft"
)

const (
	defaultStem = "solution"
	pythonTitle = "Python 3"
)

// languageFor is that of a file which nobody named: the one asked for, or else the spec's.
func (r *run) languageFor(spec string) *lang.Language {
	if r.Language != nil {
		return r.Language
	}
	return languages.Of(spec)
}

func (r *run) defaultFile(spec string) string { return defaultStem + r.extensionFor(spec) }

func (r *run) extensionFor(spec string) string {
	if r.Language == nil && !draft.IsPython(spec) {
		return path.Ext(spec)
	}
	return r.languageFor(spec).Extensions[0]
}

// withoutModel says why a repair has ended.
func (r *run) withoutModel() string {
	if file := r.specs[0].File; r.isFix() && !draft.IsPython(file) {
		return fmt.Sprintf("repair without a model is only for Python, so %s needs one; %s", languages.Of(file).Title, r.noModel())
	}
	return r.noModel()
}

// wanted is a file to write, as the prompts tell of it.
type wanted struct {
	*draft.Spec
	Language *lang.Language
	Heading  string // with which it must begin
	IsModule bool   // a JavaScript file is an ES module
}

func (r *run) wantedFiles() (files []wanted) {
	for _, spec := range r.specs {
		files = append(files, wanted{spec, languages.Of(spec.File), strings.TrimSpace(r.draft.Blank(spec.File)), r.isModule(spec.File)})
	}
	return files
}

// isModule follows Node, and takes TypeScript to be written as a module.
func (r *run) isModule(file string) bool {
	if extension := path.Ext(file); extension != ".js" {
		return extension != ".cjs"
	}
	if source := r.draft.Original(file); source != nil && strings.Contains("\n"+*source, "\nexport ") {
		return true
	}
	for folder := path.Dir(file); ; folder = path.Dir(folder) {
		if manifest := r.draft.Original(path.Join(folder, "package.json")); manifest != nil {
			var fields struct{ Type string }
			return json.Unmarshal([]byte(*manifest), &fields) == nil && fields.Type == "module"
		}
		if folder == "." {
			return false
		}
	}
}

// titles names the languages that are to be written, for a prompt.
func (r *run) titles() string {
	var titles []string
	for _, language := range r.draft.Languages() {
		titles = append(titles, strings.Replace(language.Title, "Python", pythonTitle, 1))
	}
	return strings.Join(titles, " and ")
}

// isRaising reports whether the text of an outcome is that of an exception.
func isRaising(outcome string) bool {
	for _, language := range languages.All() {
		for _, verb := range language.Verbs {
			if rest, is := strings.CutPrefix(outcome, verb.Present); is && (rest == "" || rest[0] == ' ' || rest[0] == ':') {
				return true
			}
		}
	}
	return false
}
