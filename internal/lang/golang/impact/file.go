package impact

import (
	"errors"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/scanner"
	"go/token"
	"io"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/reach"
)

// file is a parsed source. Both sides share one that is the same on each.
type file struct {
	path, source string
	syntax       *ast.File
	positions    *token.FileSet
	problem      *lang.Problem
	constraint   string // its //go:build line
	isBuilt      bool   // on this machine, without cgo
	isIgnored    bool   // on any
	dispatched   map[string]bool
	words        []word
}

// word is a token.
type word struct {
	at   token.Pos
	text string
}

type sourceParser struct {
	positions *token.FileSet
	parsed    map[[2]string]*file
}

func (p *sourceParser) parse(name, source string) *file {
	if f := p.parsed[[2]string{name, source}]; f != nil {
		return f
	}
	f := &file{path: name, source: source, positions: p.positions, dispatched: map[string]bool{}}
	p.parsed[[2]string{name, source}] = f
	var err error
	if f.syntax, err = parser.ParseFile(p.positions, name, source, parser.ParseComments); err != nil {
		f.problem = &lang.Problem{Reason: err.Error(), At: &verdict.Position{File: name, Line: 1}}
		if all := (scanner.ErrorList{}); errors.As(err, &all) && len(all) > 0 {
			f.problem.Reason, f.problem.At.Line = all[0].Msg, all[0].Pos.Line
		}
		return f
	}
	f.readConstraints()
	if strings.Contains(source, "interface") {
		ast.Inspect(f.syntax, func(n ast.Node) bool {
			if declared, isInterface := n.(*ast.InterfaceType); isInterface {
				for _, method := range declared.Methods.List {
					for _, name := range method.Names {
						f.dispatched[name.Name] = true
					}
				}
			}
			return true
		})
	}
	return f
}

func (f *file) readConstraints() {
	for _, group := range f.syntax.Comments {
		for _, comment := range group.List {
			if parsed, err := constraint.Parse(comment.Text); err == nil && comment.Pos() < f.syntax.Package && f.constraint == "" {
				f.constraint = parsed.String()
			}
		}
	}
	here := build.Default
	here.CgoEnabled = false
	here.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(f.source)), nil }
	f.isBuilt, _ = here.MatchFile(".", path.Base(f.path))
	f.isBuilt = f.isBuilt && !f.imports("C")
	f.isIgnored = f.constraint == "ignore"
}

// platforms says where a file is built, so that a definition which moves to a file with other limits has changed.
func (f *file) platforms() string {
	nowhere := build.Context{GOOS: "none", GOARCH: "none", Compiler: "gc"}
	nowhere.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }
	if isGeneral, _ := nowhere.MatchFile(".", path.Base(f.path)); isGeneral {
		return f.constraint
	}
	return f.constraint + " " + f.path[strings.LastIndex(strings.TrimSuffix(f.path, "_test.go"), "_")+1:]
}

func (f *file) imports(importPath string) bool {
	return slices.ContainsFunc(f.syntax.Imports, func(spec *ast.ImportSpec) bool { return importPathOf(spec) == importPath })
}

func importPathOf(spec *ast.ImportSpec) string {
	unquoted, _ := strconv.Unquote(spec.Path.Value)
	return unquoted
}

// line is not moved by //line directives.
func (f *file) line(at token.Pos) int { return f.positions.PositionFor(at, false).Line }

func (f *file) text(n ast.Node) string {
	return f.source[n.Pos()-f.syntax.FileStart : n.End()-f.syntax.FileStart]
}

// between returns the tokens of a span, without comments and without the separators that only layout calls for.
func (f *file) between(from, to token.Pos) []word {
	if f.words == nil {
		f.scan()
	}
	index := func(at token.Pos) int {
		return sort.Search(len(f.words), func(i int) bool { return f.words[i].at >= at })
	}
	return f.words[index(from):max(index(from), index(to))]
}

func (f *file) scan() {
	var s scanner.Scanner
	positions := token.NewFileSet().AddFile(f.path, int(f.syntax.FileStart), len(f.source))
	f.words = make([]word, 0, len(f.source)/5)
	s.Init(positions, []byte(f.source), nil, 0)
	for {
		at, kind, text := s.Scan()
		switch last := len(f.words) - 1; {
		case kind == token.EOF:
			return
		case kind == token.STRING:
			unquoted, _ := strconv.Unquote(text)
			text = strconv.Quote(unquoted)
		case kind == token.RBRACE || kind == token.RPAREN || kind == token.RBRACK:
			if text = kind.String(); f.words[last].text == "," || f.words[last].text == ";" {
				f.words = f.words[:last]
			}
		case !kind.IsLiteral():
			text = kind.String()
		}
		f.words = append(f.words, word{at, text})
	}
}

// directives returns the comments in a group that mean something to the compiler.
func directives(groups ...*ast.CommentGroup) (found []string) {
	for _, group := range groups {
		for i := 0; group != nil && i < len(group.List); i++ {
			text := group.List[i].Text
			if strings.HasPrefix(text, "//export ") || strings.HasPrefix(text, "//go:") && !strings.HasPrefix(text, "//go:generate") && !strings.HasPrefix(text, "//go:fix") {
				found = append(found, text)
			}
		}
	}
	return found
}

// IsBuilt reports whether the go command would compile a file of a tree on this machine. One that does not parse, it would try to.
func IsBuilt(tree, name string) bool {
	source, _ := reach.Read(tree, name)
	f := &file{path: name, source: source}
	var err error
	if f.syntax, err = parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly|parser.ParseComments); err != nil {
		return true
	}
	f.readConstraints()
	return f.isBuilt
}
