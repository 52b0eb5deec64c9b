package skim

import (
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
)

var ignored = regexp.MustCompile(`(?m)^//go:build[ \t]+ignore\s*$`)

func ofGo(source string) (o Outline) {
	file, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution) // what does parse is enough
	isProgram := false
	for _, declaration := range file.Decls {
		if function, is := declaration.(*ast.FuncDecl); is && function.Recv == nil {
			if isProgram = isProgram || function.Name.Name == "main"; function.Name.IsExported() {
				o.Functions = append(o.Functions, function.Name.Name)
			}
		}
	}
	o.IsApart = len(o.Functions) > 0 && !isProgram && ignored.MatchString(source[:file.Package-file.FileStart])
	return o
}
