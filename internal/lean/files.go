package lean

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Files is a tree of sources, by slash-separated paths from the project's root.
type Files map[string]string

const (
	tomlLakefile = "lakefile.toml"
	leanLakefile = "lakefile.lean"
	lakeManifest = "lake-manifest.json"
	pinFile      = "lean-toolchain"
	veroManifest = "manifest.json"

	maxTreeBytes = 256 << 20
)

func isSetting(name string) bool {
	return slices.Contains([]string{tomlLakefile, leanLakefile, lakeManifest, pinFile, veroManifest}, name)
}

// ReadFiles reads a project's Lean sources, the files that they include, and its settings. It leaves out hidden
// folders such as .lake, and packages nested in it. It follows no symbolic link, and refuses one that may hold a source.
func ReadFiles(folder string) (Files, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, fmt.Errorf("cannot read the folder %s (%w); check the path", folder, errors.Unwrap(err))
	}
	defer root.Close()
	r := treeReader{root: root, files: Files{}, room: maxTreeBytes}
	if err := fs.WalkDir(root.FS(), ".", r.visit); err != nil {
		return nil, fmt.Errorf("in %s: %w", folder, err)
	}
	included := regexp.MustCompile(`include_str\s+"([^"]+)"`)
	for _, name := range r.files.names() {
		for _, found := range included.FindAllStringSubmatch(r.files[name], -1) {
			data := path.Join(path.Dir(name), found[1])
			if info, err := root.Lstat(data); err == nil && info.Mode().IsRegular() && !strings.Contains("/"+data, "/.") {
				_ = r.read(data) // Lean says so if it is missing
			}
		}
	}
	return r.files, nil
}

type treeReader struct {
	root  *os.Root
	files Files
	room  int64
}

func (r *treeReader) visit(name string, entry fs.DirEntry, err error) error {
	if err != nil || name == "." {
		return err
	}
	isHidden, isSource := strings.HasPrefix(entry.Name(), "."), strings.HasSuffix(name, ".lean") || isSetting(name)
	switch {
	case entry.IsDir() && (isHidden || r.has(name, tomlLakefile) || r.has(name, leanLakefile)):
		return fs.SkipDir
	case entry.IsDir() || isHidden:
		return nil
	case isSource && entry.Type().IsRegular():
		return r.read(name)
	case isSource || entry.Type()&fs.ModeSymlink != 0 && r.leadsToSources(name):
		return fmt.Errorf("%s is a symbolic link or a special file, which is never read; put a copy in its place", name)
	}
	return nil
}

func (r *treeReader) has(folder, name string) bool {
	_, err := r.root.Lstat(path.Join(folder, name))
	return err == nil
}

func (r *treeReader) leadsToSources(link string) bool {
	entries, _ := os.ReadDir(filepath.Join(r.root.Name(), link))
	return !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return isSetting(e.Name()) }) &&
		slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), ".lean") })
}

func (r *treeReader) read(name string) error {
	file, err := r.root.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, r.room+1))
	if r.room -= int64(len(content)); r.room < 0 {
		return fmt.Errorf("the sources take more than %d MiB; move what is generated out of the folder", maxTreeBytes>>20)
	}
	r.files[name] = string(content)
	return err
}

func (f Files) names() []string { return slices.Sorted(maps.Keys(f)) }

// Write puts the files under a folder, and nowhere else.
func (f Files) Write(folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, content := range f {
		if err := errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, []byte(content), 0o644)); err != nil {
			return err
		}
	}
	return nil
}
