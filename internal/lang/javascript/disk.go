package javascript

import (
	"errors"
	"path"
	"path/filepath"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/frozen"
)

// disk is where one side's files come from. Its paths are absolute, with slashes.
type disk interface {
	// open returns nil if there is no file.
	open(path string) (*frozen.File, error)
	// home returns where a file lies in the user's own project, which is where its packages are looked for.
	home(path string) string
	// linked returns the project's folder that a package is a link to, as in a workspace; or "".
	linked(from, name string) string
}

type realDisk struct {
	site   lang.Site
	reader *frozen.Reader
	bounds *frozen.Bounds
}

// errBarred is the error of a file that is there, and is not this side's to have.
var errBarred = errors.New("it is outside the project")

func (d realDisk) open(name string) (*frozen.File, error) {
	if d.reader.Look(filepath.FromSlash(name)) != verdict.PathFile {
		return nil, nil
	}
	if !d.bounds.Hold(filepath.FromSlash(name)) {
		return nil, errBarred
	}
	return d.reader.ReadFound(filepath.FromSlash(name))
}

func (d realDisk) home(name string) string {
	if tree, inside := d.reader.TreeOf(filepath.FromSlash(name)); tree != "" {
		return path.Join(rootOf(d.site), inside)
	}
	return name
}

func (d realDisk) linked(from, name string) string {
	if d.site.Sealed {
		return ""
	}
	for _, packages := range packageFolders(filepath.Dir(d.home(from))) {
		folder, err := filepath.EvalSymlinks(filepath.Join(packages, name))
		if err != nil {
			continue
		}
		if strings.Contains(filepath.ToSlash(folder), "/node_modules/") {
			return ""
		}
		tree, _ := d.reader.TreeOf(filepath.FromSlash(from))
		if inside, err := filepath.Rel(realPath(d.site.Root), folder); tree != "" && err == nil && filepath.IsLocal(inside) {
			folder = filepath.Join(tree, inside)
		} else if lang.KindAt(filepath.Join(folder, manifestName)) == verdict.PathFile {
			d.bounds.Allow(folder)
		}
		return filepath.ToSlash(folder)
	}
	return ""
}

// storedDisk has a fixed set of files, each at its Name below the root.
type storedDisk struct {
	files []*frozen.File
	base  string // the home of the root
}

func newStoredDisk(site lang.Site, files []*frozen.File) storedDisk {
	d := storedDisk{files: files, base: rootOf(site)}
	entry := files[0]
	if place := path.Join(d.base, entry.ProjectPath); filepath.IsLocal(entry.ProjectPath) && strings.HasSuffix(place, "/"+entry.Name) {
		d.base = strings.TrimSuffix(place, "/"+entry.Name)
	}
	return d
}

func (d storedDisk) open(name string) (*frozen.File, error) {
	for _, f := range d.files {
		if "/"+f.Name == name {
			return f, nil
		}
	}
	return nil, nil
}

func (d storedDisk) home(name string) string { return path.Join(d.base, name) }

func (d storedDisk) linked(_, name string) string {
	for _, f := range d.files {
		if path.Base(f.Name) == manifestName && readManifest(f).Name == name {
			return path.Dir("/" + f.Name)
		}
	}
	return ""
}

func rootOf(site lang.Site) string {
	root, _ := filepath.Abs(site.Root)
	return filepath.ToSlash(root)
}
