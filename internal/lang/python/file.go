package python

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// MaxSourceBytes is the limit on one source file.
const MaxSourceBytes = 1 << 20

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
	projectPath := w.projectPath(path)
	if _, inside := w.treeOf(path); inside != "" {
		name, projectPath = inside, inside
	} else if inside, err := filepath.Rel(w.root, path); w.FromRoot && err == nil && filepath.IsLocal(inside) {
		name = filepath.ToSlash(inside)
	} else if w.FromRoot {
		name = path
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no file %s; check its path", name)
	case err != nil:
		return nil, unreadable(name, err)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file; name a Python file", name)
	}
	handle, err := os.Open(path)
	if err != nil {
		return nil, unreadable(name, err)
	}
	defer func() { _ = handle.Close() }()
	source, err := io.ReadAll(io.LimitReader(handle, MaxSourceBytes+1))
	if err != nil {
		return nil, unreadable(name, err)
	}
	if len(source) > MaxSourceBytes {
		return nil, fmt.Errorf("%s is larger than the limit of 1 MiB for a source file; split it", name)
	}
	w.files[path] = &file{path: path, name: name, projectPath: projectPath, info: info, source: string(source)}
	return w.files[path], nil
}

// is reports whether another file is this one, or its version in another tree.
func (f *file) is(info fs.FileInfo, pathInTree string) bool {
	return os.SameFile(f.info, info) || pathInTree != "" && pathInTree == f.name
}

func (w *Workspace) projectPath(path string) string {
	root, rootErr := filepath.EvalSymlinks(w.root)
	target, err := filepath.EvalSymlinks(path)
	if rootErr != nil || err != nil {
		return ""
	}
	if inside, err := filepath.Rel(root, target); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	return ""
}

func unreadable(name string, err error) error {
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
		err = pathError.Err
	}
	return fmt.Errorf("%s cannot be read (%w); check its path and permissions", name, err)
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
