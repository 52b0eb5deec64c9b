package python

import (
	"cmp"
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
	codeName, specName = moduleFile(codeName, SubmittedCode), moduleFile(specName, SubmittedSpec)
	if filepath.Base(codeName) == filepath.Base(specName) {
		codeName, specName = SubmittedCode, SubmittedSpec
	}
	codePath, codeErr := w.submit(codeName, code)
	specPath, specErr := w.submit(specName, spec)
	if err := cmp.Or(codeErr, specErr); err != nil {
		return err
	}
	return w.Freeze(codePath, specPath)
}

// submit seals the workspace, and returns the path at which it will find a text.
func (w *Workspace) submit(name, source string) (string, error) {
	path, err := filepath.Abs(filepath.Join(submittedFolder, filepath.Base(name)))
	w.Sealed, w.files[path], w.Looked[path] = true, &file{path: path, name: name, source: source}, verdict.PathFile
	return path, err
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
