package javascript

import (
	"proofmark/internal/lang"
	bodiless "proofmark/internal/lang/javascript/outline"
)

// Brief implements lang.Workspace.
func (w *workspace) Brief(subjects []*lang.Subject) (lang.Brief, error) {
	_, spec := w.Sides()
	return bodiless.Brief(spec.Sources()[0].Text, subjects), nil
}
