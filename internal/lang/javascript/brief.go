package javascript

import (
	"strings"

	"proofmark/internal/lang"
)

// Brief implements lang.Workspace.
func (w *workspace) Brief(subjects []*lang.Subject) (lang.Brief, error) {
	var lines []string
	for _, subject := range subjects {
		lines = append(lines, "export function "+subject.Name+"("+subject.Scope+");")
	}
	return lang.Brief{Signatures: strings.Join(lines, "\n")}, nil
}
