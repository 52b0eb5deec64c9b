package python

import (
	"path/filepath"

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
func (w *Workspace) Take(code, spec string) error {
	folder, err := filepath.Abs(submittedFolder)
	if err != nil {
		return err
	}
	w.Sealed = true
	for name, source := range map[string]string{SubmittedCode: code, SubmittedSpec: spec} {
		path := filepath.Join(folder, name)
		w.files[path], w.Looked[path] = &file{path: path, name: name, source: source}, verdict.PathFile
	}
	return w.Freeze(filepath.Join(folder, SubmittedCode), filepath.Join(folder, SubmittedSpec))
}

func (w *Workspace) isOutOfBounds(path string) bool {
	tree, _ := w.treeOf(path)
	return w.Sealed && tree == ""
}
