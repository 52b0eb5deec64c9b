package python

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/frozen"
)

// MaxSourceBytes is the limit on one source file.
const MaxSourceBytes = frozen.MaxFileBytes

// file is a source as it was when first read. Nothing reads it from the disk again.
type file struct {
	path string // absolute
	name string // for the report
	// projectPath is relative to the root, or empty.
	projectPath string
	info        fs.FileInfo
	source      string

	parsed  bool
	text    string
	code    string // instrumented bytecode, made by the parser
	tree    string // its syntax, encoded for the front end
	problem *lang.Problem
	imports []statement
	outline []definition
	marks   []value.Value // each a changed line, and the branch that stands for it
	// statements are the lines that the instrumented code reports. Only a candidate's own file has any.
	statements []int
}

// statement is one import: its count of leading dots, its module, and the names that it takes.
type statement struct {
	level  int
	module string
	names  []string
}

// definition is one top-level statement.
type definition struct {
	binds, uses []string
	line        int // of a function or a class
	isClass     bool
	constants   []value.Value
}

// exports returns the names that __all__ spells out. A star import loads those that are submodules.
func (f *file) exports() (names []string) {
	for _, d := range f.outline {
		for _, constant := range d.constants {
			if constant.Kind == value.Str && slices.Contains(d.binds, "__all__") {
				names = append(names, constant.Text)
			}
		}
	}
	return names
}

func (w *Workspace) read(name string) (*file, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	if f := w.files[path]; f != nil {
		return f, nil
	}
	read, err := w.reader().Read(name)
	if err != nil {
		return nil, err
	}
	w.files[path] = &file{path: path, name: read.Path, projectPath: read.ProjectPath, info: read.Info, source: read.Content}
	return w.files[path], nil
}

// is reports whether another file is this one, or its version in another tree.
func (f *file) is(info fs.FileInfo, pathInTree string) bool {
	return os.SameFile(f.info, info) || pathInTree != "" && pathInTree == f.name
}

func (w *Workspace) reader() *frozen.Reader {
	return frozen.NewReader(lang.Site{Root: w.root, Trees: w.trees, FromRoot: w.FromRoot})
}

// workerName is the file's name inside a worker, where it must be valid Unicode.
func (f *file) workerName() value.Value { return value.OfStr(strings.ToValidUTF8(f.path, "?")) }

func (w *Workspace) parse(f *file) error {
	return w.parseWith(f, lang.Request{"op": value.OfStr("parse")})
}

func (w *Workspace) parseEntry(f *file, role verdict.Role) error {
	return w.parseWith(f, lang.Request{"op": value.OfStr("parse"), "marks_lines": value.OfBool(role == verdict.RoleCandidate)})
}

func (w *Workspace) parseWith(f *file, request lang.Request) error {
	if f.parsed {
		return nil
	}
	records, err := w.askParser(f, request.With(lang.Request{"source": value.OfBytes(f.source), "file": f.workerName()}))
	if err != nil {
		return err
	}
	facts := records.At(0)
	f.parsed, f.text, f.code = true, facts.Get("text").Text, facts.Get("code").Text
	f.tree, f.marks = facts.Get("tree").Text, facts.Get("marks").Items
	w.sites = max(w.sites, facts.Get("sites").Int.Int())
	for _, line := range facts.Get("statements").Items {
		f.statements, w.lastLine = append(f.statements, line.Int.Int()), max(w.lastLine, line.Int.Int())
	}
	if failure := facts.Get("error"); failure.Kind != value.None {
		at := &verdict.Position{File: f.name, Line: max(failure.At(1).Int.Int(), 1)}
		if column := failure.At(2).Int.Int(); column > 0 {
			at.Column, at.EndColumn = column, column+1
		}
		f.problem = &lang.Problem{Reason: failure.At(0).Text, At: at}
	}
	for _, v := range facts.Get("imports").Items {
		f.imports = append(f.imports, statement{v.At(0).Int.Int(), v.At(1).Text, v.At(2).Texts()})
	}
	for _, v := range facts.Get("outline").Items {
		f.outline = append(f.outline, definition{binds: v.At(0).Texts(), line: v.At(1).Int.Int(), constants: v.At(2).Items, uses: v.At(3).Texts(), isClass: v.At(4).True()})
	}
	return nil
}

// position turns offsets in bytes into columns, and drops whatever lies outside the file.
func (f *file) position(line, start, end int) *verdict.Position {
	lines := strings.Split(f.text, "\n")
	if line < 1 || line > len(lines) {
		return nil
	}
	at := &verdict.Position{File: f.name, Line: line}
	if text := lines[line-1]; 0 <= start && start < end && end <= len(text) {
		at.Column, at.EndColumn = utf8.RuneCountInString(text[:start])+1, utf8.RuneCountInString(text[:end])+1
	}
	return at
}
