package python

import (
	"path/filepath"
	"strings"

	"proofmark/internal/core/verdict"
)

// The names of sources that came as texts.
const (
	SubmittedCode = "candidate.py"
	SubmittedSpec = "spec.py"
)

// submittedFolder is on no disk.
const submittedFolder = "/proofmark-request"

// Take is Freeze for two texts. They can import the standard library and installed packages, and no file.
// The names may be empty.
func (w *Workspace) Take(code, spec, codeName, specName string) error {
	folder, err := filepath.Abs(submittedFolder)
	if err != nil {
		return err
	}
	w.Sealed = true
	codeName, specName = moduleFile(codeName, SubmittedCode), moduleFile(specName, SubmittedSpec)
	if filepath.Base(codeName) == filepath.Base(specName) {
		codeName, specName = SubmittedCode, SubmittedSpec
	}
	place := func(name, source string) (path string) {
		path = filepath.Join(folder, filepath.Base(name))
		w.files[path], w.Looked[path] = &file{path: path, name: name, source: source}, verdict.PathFile
		return path
	}
	return w.Freeze(place(codeName, code), place(specName, spec))
}

// moduleFile takes the usual name in place of one that is not a plain module's.
func moduleFile(name, usual string) string {
	if base := filepath.Base(name); filepath.Ext(base) != ".py" || strings.HasPrefix(base, "__") || strings.Count(base, ".") > 1 {
		return usual
	}
	return name
}

func (w *Workspace) isOutOfBounds(path string) bool {
	tree, _ := w.treeOf(path)
	return w.Sealed && tree == ""
}
