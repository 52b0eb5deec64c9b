package golang

import (
	"cmp"
	"go/ast"
	"go/printer"
	"go/token"
	"strings"

	"proofmark/internal/lang"
)

// Brief implements lang.Workspace.
func (w *workspace) Brief(subjects []*lang.Subject) (lang.Brief, error) {
	spec := cmp.Or(w.spec, w.candidate)
	if spec.named == nil {
		return lang.Brief{}, nil
	}
	var text strings.Builder
	text.WriteString("package " + spec.named.name)
	write := func(declaration ast.Decl) {
		text.WriteString("\n\n")
		_ = printer.Fprint(&text, spec.named.checked.places, declaration)
	}
	for _, file := range spec.named.checked.files {
		for _, declaration := range file.Decls {
			if group, isGroup := declaration.(*ast.GenDecl); isGroup && group.Tok == token.TYPE {
				write(group)
			}
		}
	}
	for _, subject := range subjects {
		if f := spec.function(subject.Name); f != nil {
			write(&ast.FuncDecl{Recv: f.declaration.Recv, Name: f.declaration.Name, Type: f.declaration.Type})
		}
	}
	return lang.Brief{Signatures: text.String() + "\n"}, nil
}
