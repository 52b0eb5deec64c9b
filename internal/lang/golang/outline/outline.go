// Package outline shows Go sources without their bodies, for the author of a candidate.
package outline

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"

	"proofmark/internal/lang"
)

const defaultPackage = "solution"

// Author returns Go's.
func Author() lang.Author {
	return lang.Author{Definitions: definitions, Outline: outline, WithoutBodies: withoutBodies, Blank: blank, Sample: "package sample\n\nfunc F(bool) {}\n"}
}

// file is a source with its syntax.
type file struct {
	*ast.File
	source string
}

// parse returns nil if the source has an error, since a body could then be taken for something else.
func parse(source string) *file {
	syntax, err := parser.ParseFile(token.NewFileSet(), "", source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	return &file{syntax, source}
}

func (f *file) offset(at token.Pos) int        { return int(at - f.FileStart) }
func (f *file) span(from, to token.Pos) string { return f.source[f.offset(from):f.offset(to)] }
func (f *file) text(node ast.Node) string      { return f.span(node.Pos(), node.End()) }

func (f *file) documented(doc *ast.CommentGroup, text string) string {
	if doc == nil {
		return text
	}
	return f.text(doc) + "\n" + text
}

func (f *file) header(function *ast.FuncDecl) string {
	return f.documented(function.Doc, f.span(function.Pos(), function.Type.End()))
}

// functions returns those with bodies, and no receivers, that some names stand for.
func (f *file) functions(names []string) (found []*ast.FuncDecl) {
	for _, declaration := range f.Decls {
		function, is := declaration.(*ast.FuncDecl)
		if is && function.Recv == nil && function.Body != nil {
			found = append(found, function)
		}
	}
	var all, meant []string
	for _, function := range found {
		all = append(all, function.Name.Name)
	}
	for _, name := range names {
		meant = append(meant, lang.Namesakes(name, all)...)
	}
	return slices.DeleteFunc(found, func(function *ast.FuncDecl) bool { return !slices.Contains(meant, function.Name.Name) })
}

// outline leaves out values too, since a table or a function literal may do an oracle's work.
func outline(source string) string {
	f := parse(source)
	if f == nil {
		return ""
	}
	parts := []string{"package " + f.Name.Name}
	for _, declaration := range f.Decls {
		switch declaration := declaration.(type) {
		case *ast.FuncDecl:
			parts = append(parts, f.header(declaration))
		case *ast.GenDecl:
			if declaration.Tok == token.TYPE || declaration.Tok == token.IMPORT {
				parts = append(parts, f.documented(declaration.Doc, f.text(declaration)))
			} else {
				parts = append(parts, f.valueless(declaration))
			}
		}
	}
	return strings.Join(parts, "\n\n") + "\n"
}

func (f *file) valueless(declaration *ast.GenDecl) string {
	var lines []string
	for _, spec := range declaration.Specs {
		spec := spec.(*ast.ValueSpec)
		last := cmp.Or[ast.Node](spec.Type, spec.Names[len(spec.Names)-1])
		lines = append(lines, declaration.Tok.String()+" "+f.span(spec.Pos(), last.End())+" = ...")
	}
	return strings.Join(lines, "\n")
}

func withoutBodies(source string, functions []string) string {
	f := parse(source)
	if f == nil {
		return ""
	}
	for _, function := range slices.Backward(f.functions(functions)) {
		source = source[:f.offset(function.Body.Lbrace)] + "{\n\tpanic(\"not written yet\")\n}" + source[f.offset(function.Body.End()):]
	}
	return source
}

func blank(source string) string {
	name := defaultPackage
	if syntax, err := parser.ParseFile(token.NewFileSet(), "", source, parser.PackageClauseOnly); err == nil {
		name = syntax.Name.Name
	}
	return "package " + name + "\n"
}

// definitions goes by the keywords that begin lines, which an unclosed bracket does not disturb. A method is Type.Method,
// and a group has the name of its first member.
func definitions(source string) map[string]string {
	found, name, start := map[string]string{}, "", 0
	lines := token.NewFileSet().AddFile("", -1, len(source))
	var tokens scanner.Scanner
	tokens.Init(lines, []byte(source), nil, 0)
	end := 0
	var naming *namer
	for {
		at, kind, text := tokens.Scan()
		offset := lines.Offset(at)
		isKeyword := slices.Contains([]token.Token{token.FUNC, token.TYPE, token.VAR, token.CONST, token.IMPORT}, kind)
		if kind == token.EOF || isKeyword && (offset == 0 || source[offset-1] == '\n') {
			if name != "" {
				found[name] += source[start:min(end, len(source))] + "\n"
			}
			if kind == token.EOF {
				return found
			}
			name, start, naming = "", offset, &namer{keyword: kind}
		} else if naming != nil && name == "" {
			name = naming.next(kind, text)
		}
		if kind != token.SEMICOLON {
			end = offset + len(cmp.Or(text, kind.String()))
		}
	}
}

// namer finds a declaration's name among the tokens after its keyword.
type namer struct {
	keyword  token.Token
	depth    int
	receiver string
}

func (n *namer) next(kind token.Token, text string) string {
	switch {
	case n.keyword == token.IMPORT:
	case n.keyword == token.FUNC && (kind == token.LPAREN || kind == token.LBRACK):
		n.depth++
	case n.keyword == token.FUNC && (kind == token.RPAREN || kind == token.RBRACK):
		n.depth--
	case kind == token.IDENT && n.depth == 1:
		n.receiver = text + "."
	case kind == token.IDENT && n.depth == 0:
		return n.receiver + text
	}
	return ""
}
