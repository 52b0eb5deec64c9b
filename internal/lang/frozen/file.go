// Package frozen reads the sources of one side once, and keeps them as a report and a replay need them.
// Every language reads through its Reader, and those whose programs are trees of files use its Tree.
package frozen

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// MaxFileBytes is the limit on one source file.
const MaxFileBytes = 1 << 20

// File is a source as it was when first read.
type File struct {
	verdict.Source
	// Name is its place in the program's own tree, with slashes.
	Name string
	// Disk is its absolute path. It is empty for a text and for a stored source.
	Disk string
	Info fs.FileInfo
}

// Is reports whether two are one file, under any names.
func (f *File) Is(other *File) bool {
	return other != nil && (f == other || f.Info != nil && other.Info != nil && os.SameFile(f.Info, other.Info))
}

// Position returns a span of a line. Its columns count bytes from 1, and 0 leaves them out.
func (f *File) Position(line, column, endColumn int) *verdict.Position {
	lines := strings.Split(f.Text, "\n")
	if line < 1 || line > len(lines) {
		return nil
	}
	at := &verdict.Position{File: f.Path, Line: line}
	if text := lines[line-1]; 0 < column && column <= len(text) {
		at.Column = utf8.RuneCountInString(text[:column-1]) + 1
		at.EndColumn = max(utf8.RuneCountInString(text[:min(max(endColumn-1, 0), len(text))]), at.Column) + 1
	}
	return at
}

// Reader reads the files of one check.
type Reader struct {
	site lang.Site
	// Looked says what was at each path that was asked about.
	Looked map[string]verdict.PathKind
}

// NewReader returns one that keeps to what a site allows.
func NewReader(site lang.Site) *Reader {
	return &Reader{site: site, Looked: map[string]verdict.PathKind{}}
}

// TreeOf returns the copy of the project that holds an absolute path, and the path inside it; or two empty strings.
func (r *Reader) TreeOf(path string) (tree, inside string) {
	if r.site.Trees == nil {
		return "", ""
	}
	for _, tree := range []string{r.site.Trees.Old, r.site.Trees.New} {
		if inside, err := filepath.Rel(tree, path); tree != "" && err == nil && filepath.IsLocal(inside) {
			return tree, filepath.ToSlash(inside)
		}
	}
	return "", ""
}

// Look says what is at an absolute path. For a sealed site there is nothing outside the trees.
func (r *Reader) Look(path string) verdict.PathKind {
	if tree, _ := r.TreeOf(path); r.site.Sealed && tree == "" {
		return verdict.PathAbsent
	}
	kind, known := r.Looked[path]
	if !known {
		kind = lang.KindAt(path)
		r.Looked[path] = kind
	}
	return kind
}

// Entry reads the file that the user named, or takes its text. Its Name is its base name.
func (r *Reader) Entry(entry lang.Entry) (*File, error) {
	if entry.Text == nil {
		return r.Read(entry.Path)
	}
	if len(*entry.Text) > MaxFileBytes {
		return nil, tooLarge(entry.Path)
	}
	return newFile(entry.Path, *entry.Text), nil
}

// Read reads a file from the disk. Its Name is its base name.
func (r *Reader) Read(name string) (*File, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	projectPath := r.projectPath(path)
	if _, inside := r.TreeOf(path); inside != "" {
		name, projectPath = inside, inside
	} else if inside, err := filepath.Rel(r.site.Root, path); r.site.FromRoot && err == nil && filepath.IsLocal(inside) {
		name = filepath.ToSlash(inside)
	} else if r.site.FromRoot {
		name = path
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no file %s; check its path", name)
	case err != nil:
		return nil, unreadable(name, err)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file; name a source file", name)
	}
	handle, err := os.Open(path)
	if err != nil {
		return nil, unreadable(name, err)
	}
	defer func() { _ = handle.Close() }()
	content, err := io.ReadAll(io.LimitReader(handle, MaxFileBytes+1))
	if err != nil {
		return nil, unreadable(name, err)
	}
	if len(content) > MaxFileBytes {
		return nil, tooLarge(name)
	}
	f := newFile(name, string(content))
	f.Disk, f.ProjectPath, f.Info = path, projectPath, info
	return f, nil
}

// ReadFound reads a file that another led to, and names it from the working directory if it lies below that.
func (r *Reader) ReadFound(path string) (*File, error) {
	if folder, err := os.Getwd(); err == nil {
		if inside, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(inside) {
			path = inside
		}
	}
	return r.Read(path)
}

func newFile(name, content string) *File {
	f := &File{Source: verdict.Source{Path: name, SHA256: verdict.Digest(content)}, Name: filepath.Base(name)}
	f.Fill(content)
	return f
}

func (r *Reader) projectPath(path string) string {
	root, rootErr := filepath.EvalSymlinks(r.site.Root)
	resolved, err := filepath.EvalSymlinks(path)
	if inside, relErr := filepath.Rel(root, resolved); errors.Join(rootErr, err, relErr) == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	return ""
}

func unreadable(name string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("%s cannot be read (%w); check its path and permissions", name, err)
}

func tooLarge(name string) error {
	return fmt.Errorf("%s is larger than the limit of 1 MiB for a source file; split it", name)
}
