package golang

import (
	"proofmark/internal/lang"
	"proofmark/internal/lang/golang/outline"
)

// Brief implements lang.Workspace.
func (w *workspace) Brief(subjects []*lang.Subject) (lang.Brief, error) {
	_, spec := w.Sides()
	return outline.Brief(spec.Sources()[0].Text, subjects), nil
}
