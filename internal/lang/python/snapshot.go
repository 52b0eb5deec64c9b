package python

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// Limits on the project modules that one side imports.
const (
	MaxModules       = 1000
	MaxSnapshotBytes = 16 << 20
)

// module is a file, a package, or a namespace package, which has a folder and no file.
type module struct {
	name   string
	file   *file
	folder string
}

func (m *module) isPackage() bool { return m.folder != "" }

// resolver follows the imports of one side through the project.
type resolver struct {
	*program
	first  string   // the folder whose modules come before any others, as a script's do; "" for a spec
	roots  []string // whose modules never replace a standard or installed one
	byName map[string]*module
	bytes  int
}

// snapshot gathers a file and the project modules that it may import. The other side's file is never among them.
func (w *Workspace) snapshot(entry, other *file, role verdict.Role) (*program, error) {
	if err := w.parseEntry(entry, role); err != nil {
		return nil, err
	}
	r := &resolver{program: w.newProgram(role, entry), byName: map[string]*module{}}
	r.other = other
	if err := r.placeEntry(); err != nil {
		return nil, err
	}
	for i := 0; i < len(r.modules); i++ { //nolint:intrange // the list grows
		if err := r.follow(r.modules[i]); err != nil {
			return nil, err
		}
	}
	return r.program, nil
}

// placeEntry names the entry module, inside its packages if it has any.
func (r *resolver) placeEntry() error {
	w, levels := r.workspace, 0
	for _, s := range r.entry.imports {
		levels = max(levels, s.level)
	}
	var packages []string // outermost first
	top := filepath.Dir(r.entry.path)
	// A spec stays out of its package unless it must be in it, as the package may import the candidate.
	for top != filepath.Dir(top) && (len(packages) < levels || w.look(filepath.Join(top, "__init__.py")) == verdict.PathFile) {
		packages, top = slices.Insert(packages, 0, top), filepath.Dir(top)
	}
	r.roots = append([]string{top, filepath.Dir(r.entry.path)}, w.rootsFor(r.entry.path)...)
	if r.role == verdict.RoleCandidate {
		r.first = top
	} else if levels == 0 {
		packages = nil
	}
	child := func(parent, path string) string {
		name := strings.ReplaceAll(strings.ToValidUTF8(strings.TrimSuffix(filepath.Base(path), ".py"), "_"), ".", "_")
		if parent != "" {
			return parent + "." + name
		}
		if w.interpreter.standard[name] || name == "proofmark" || name == "__main__" || name == "" || r.first == "" && w.interpreter.Provides(name) {
			return name + "_" + string(r.role)
		}
		return name
	}
	for _, folder := range packages {
		r.name = child(r.name, folder)
		if _, err := r.add(r.name, filepath.Join(folder, "__init__.py"), folder); err != nil {
			return err
		}
	}
	if len(packages) > 0 && filepath.Base(r.entry.path) == "__init__.py" {
		return nil
	}
	r.name = child(r.name, r.entry.path)
	_, err := r.add(r.name, r.entry.path, "")
	return err
}

func (r *resolver) add(name, path, folder string) (*module, error) {
	m := &module{name: name, folder: folder}
	if r.workspace.look(path) == verdict.PathFile {
		var err error
		info, _ := os.Stat(path) // reading it will say what is wrong
		if _, inside := r.workspace.treeOf(path); r.other != nil && (r.other.path == path || r.other.is(info, inside)) {
			r.importsOther = name
			return nil, nil
		}
		if m.file, err = r.workspace.read(relative(path)); err != nil {
			return nil, err
		}
		if r.bytes += len(m.file.source); r.bytes > MaxSnapshotBytes || len(r.modules) >= MaxModules {
			return nil, fmt.Errorf("%s imports more of the project than the limit of %d modules or 16 MiB; check a module that imports less", r.entry.name, MaxModules)
		}
		if err := r.workspace.parse(m.file); err != nil {
			return nil, err
		}
	}
	r.byName[name], r.modules = m, append(r.modules, m)
	return m, nil
}

func (w *Workspace) look(path string) verdict.PathKind {
	if _, known := w.Looked[path]; !known && w.isOutOfBounds(path) {
		return verdict.PathAbsent
	} else if !known {
		w.Looked[path] = lang.KindAt(path)
	}
	return w.Looked[path]
}

// relative shortens a path for the report.
func relative(path string) string {
	if here, err := os.Getwd(); err == nil {
		if short, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(short) {
			return short
		}
	}
	return path
}

func (r *resolver) follow(m *module) error {
	if m.file == nil {
		return nil
	}
	for _, s := range m.file.imports {
		var base []string
		if s.level > 0 {
			base = strings.Split(m.name, ".")
			if m.folder != "" {
				base = append(base, "__init__")
			}
			if s.level >= len(base) {
				continue
			}
			base = base[:len(base)-s.level]
		}
		if s.module != "" {
			base = append(base, strings.Split(s.module, ".")...)
		}
		from, names := strings.Join(base, "."), s.names
		found, err := r.resolve(from)
		if err != nil {
			return err
		}
		if found != nil && found.file != nil && slices.Contains(names, "*") {
			names = found.file.exports()
		}
		for _, name := range names {
			if _, err := r.resolve(from + "." + name); err != nil {
				return err
			}
		}
	}
	return nil
}

// resolve adds a module and its parents if they belong to the project.
func (r *resolver) resolve(name string) (*module, error) {
	if m, known := r.byName[name]; known {
		return m, nil
	}
	r.byName[name] = nil
	folders, last := r.roots, name
	provided := false
	if dot := strings.LastIndex(name, "."); dot >= 0 {
		parent, err := r.resolve(name[:dot])
		if parent == nil || parent.folder == "" {
			return nil, err
		}
		folders, last = []string{parent.folder}, name[dot+1:]
	} else if provided = r.workspace.interpreter.Provides(name); provided {
		folders = nil
		if r.first != "" && filepath.Join(r.first, name+".py") != r.entry.path {
			folders = []string{r.first}
		}
	}
	if !filepath.IsLocal(last) || strings.ContainsAny(last, `/\`) {
		return nil, nil
	}
	for _, folder := range folders {
		stem := filepath.Join(folder, last)
		if initializer := filepath.Join(stem, "__init__.py"); r.workspace.look(initializer) == verdict.PathFile {
			return r.add(name, initializer, stem)
		}
		if r.workspace.look(stem+".py") == verdict.PathFile {
			return r.add(name, stem+".py", "")
		}
	}
	for _, folder := range folders {
		if r.workspace.look(filepath.Join(folder, last)) == verdict.PathFolder && !provided {
			return r.add(name, "", filepath.Join(folder, last))
		}
	}
	return nil, nil
}

// Problem implements lang.Program.
func (p *program) Problem() *lang.Problem {
	if p.role == verdict.RoleSpec && p.importsOther != "" {
		return &lang.Problem{
			Reason: fmt.Sprintf("the spec imports %s, the module that it is meant to judge", p.importsOther),
			Cure:   "copy what it needs into the spec, or move that into a module of its own",
			At:     &verdict.Position{File: p.entry.name, Line: 1},
		}
	}
	return p.entry.problem
}
