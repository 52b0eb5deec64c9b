package bench

import (
	"cmp"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"proofmark/internal/lang"
	"proofmark/internal/lang/golang"
	"proofmark/internal/lang/javascript"
	"proofmark/internal/lang/python"
)

const canonicalFile = "canonical.js"

// language goes by what only one language's sources have. A task with an oracle is Python's.
func (t task) language() *lang.Language {
	_, notGo := parser.ParseFile(token.NewFileSet(), "", t.Canonical, parser.PackageClauseOnly)
	switch {
	case t.Oracle == "" && notGo == nil:
		return golang.Language()
	case t.Oracle == "" && strings.Contains(t.Canonical, "exports"):
		return javascript.Language()
	default:
		return python.Language()
	}
}

// pair makes the cases of a task whose canonical solution is the reference: for itself, and then for the buggy one.
func (f *TaskFile) pair(t task, language *lang.Language) ([]Case, error) {
	if !regexp.MustCompile(`^[\pL_$][\pL\pN_$]*$`).MatchString(t.EntryPoint) || t.Canonical == "" {
		return nil, errors.New("it needs canonical, and a function's name as entry_point")
	}
	extension := language.Extensions[0]
	control := Case{
		Name: t.name() + "_canonical", Family: "canonical", Label: Right, Candidate: t.Canonical, Spec: t.Canonical,
		CandidateFile: candidateStem + extension, SpecFile: specStem + extension, Function: t.EntryPoint,
		Options: lang.Options{Partial: true, IgnoreMutation: true}, IsPasted: true,
	}
	control.Options.Tolerance.Absolute = t.AbsTol
	if language == javascript.Language() {
		signature, err := f.signatureOf(t)
		if err == nil {
			control.Spec, err = typedWrapper(t.EntryPoint, signature)
		}
		if control.Others = map[string]string{canonicalFile: t.Canonical}; err != nil {
			return nil, err
		}
	}
	if t.Buggy == "" {
		return []Case{control}, nil
	}
	buggy := control
	buggy.Name, buggy.Family, buggy.Label, buggy.Candidate, buggy.Control = t.name()+"_buggy", "buggy", Wrong, t.Buggy, control.Name
	return []Case{control, buggy}, nil
}

// signatureOf returns a task's own, or that of the Python task with its id.
func (f *TaskFile) signatureOf(t task) (string, error) {
	if t.Signature != "" {
		return t.Signature, nil
	}
	path := cmp.Or(f.Signatures, pythonTwin(f.Path))
	if path == "" {
		return "", errors.New("it has no signature; add one, or name a file of Python tasks with --signatures")
	}
	if f.signatures == nil {
		f.signatures = map[string]string{}
		if err := eachTask(path, func(other task) error {
			f.signatures[string(other.ID)] = other.Signature
			return nil
		}); err != nil {
			return "", err
		}
	}
	if f.signatures[string(t.ID)] == "" {
		return "", fmt.Errorf("%s has no signature for the id %s", path, t.ID)
	}
	return f.signatures[string(t.ID)], nil
}

// pythonTwin returns the file that is named like another but for its language, or "".
func pythonTwin(path string) string {
	folder, name := filepath.Split(path)
	twin := folder + regexp.MustCompile(`(^|[-_.])(js|javascript)([-_.])`).ReplaceAllString(name, "${1}python${3}")
	if _, err := os.Stat(twin); err != nil || twin == path {
		return ""
	}
	return twin
}
