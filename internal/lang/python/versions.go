package python

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// tree is the whole copy of a project that one side of a comparison may read and import from. Its
// program lists only the files that are instrumented.
type tree struct {
	*lang.Trees
	folder   string
	restored []value.Value // old statements to run after a file, each with the file and the one member, if any, that it is for
}

// UseTrees has files be read from, and named within, copies of a project.
func (w *Workspace) UseTrees(trees *lang.Trees) { w.trees = trees }

// treeOf returns the copy that holds a file and its path there, or "".
func (w *Workspace) treeOf(file string) (folder, inside string) {
	return w.reader().TreeOf(file)
}

// rootsFor returns the folders in which the project modules that a file imports are looked for, after its own.
func (w *Workspace) rootsFor(file string) []string {
	folder, _ := w.treeOf(file)
	if folder == "" {
		return slices.Concat([]string{w.root, filepath.Join(w.root, "src")}, w.interpreter.sourceRoots)
	}
	var roots []string
	for _, root := range w.trees.Roots {
		roots = append(roots, filepath.Join(folder, filepath.FromSlash(root)))
	}
	return roots
}

// Versions makes BASE's version of some names of one module the spec, and their new version the candidate.
func (w *Workspace) Versions(subjects []*lang.Affected) (err error) {
	first := subjects[0]
	old, err := w.version(verdict.RoleSpec, w.trees.Old, first.Old.File, subjects)
	if err != nil {
		return err
	}
	changed, err := w.version(verdict.RoleCandidate, w.trees.New, cmp.Or(first.New, first.Old).File, subjects)
	if err != nil {
		return err
	}
	w.Candidate, w.Spec, w.programs = changed, old, []*program{changed, old}
	return nil
}

func (w *Workspace) version(role verdict.Role, folder, entry string, subjects []*lang.Affected) (*program, error) {
	p := &program{workspace: w, role: role, mode: "reference", name: subjects[0].Module, tree: &tree{Trees: w.trees, folder: folder}}
	files, focus, lines := []string{entry}, []string(nil), map[string][]int{}
	for _, subject := range subjects {
		for _, each := range append([]*lang.Affected{subject}, subject.Uses...) {
			focus = appendNames(focus, each.Old, each.New)
		}
		for _, name := range subject.Files {
			files = appendNew(files, name)
		}
		for _, edit := range subject.Edits {
			focus = appendNames(focus, edit.Old, edit.New)
			for _, line := range edit.Lines {
				files, lines[line.File] = appendNew(files, line.File), append(lines[line.File], line.Number)
			}
		}
	}
	for _, name := range files {
		f, err := w.readFromTree(folder, name)
		if err != nil {
			return nil, err
		}
		if role == verdict.RoleSpec {
			delete(lines, name)
		}
		if f.source != "" {
			err = w.parseWith(f, lang.Request{"op": value.OfStr("parse_part"), "focus": value.OfStrs(focus), "lines": ofInts(lines[name])})
		}
		if err != nil {
			return nil, err
		}
		p.modules = append(p.modules, &module{name: name, file: f})
	}
	p.entry = p.modules[0].file
	return p, nil
}

func appendNames(names []string, places ...*lang.Place) []string {
	for _, place := range places {
		if place != nil {
			top, _, _ := strings.Cut(place.Name, ".")
			names = appendNew(names, top)
		}
	}
	return names
}

func ofInts(numbers []int) value.Value {
	list := value.Of(value.List)
	for _, n := range numbers {
		list.Items = append(list.Items, value.OfInt(n))
	}
	return list
}

// readFromTree gives no source for a file that this side lacks, or that is too large to instrument. The latter still runs.
func (w *Workspace) readFromTree(folder, name string) (*file, error) {
	f := &file{path: path.Join(w.sandbox.GuestPath(folder), name), name: name, projectPath: name}
	root, err := os.OpenRoot(folder) // a link in a tree may point anywhere
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > MaxSourceBytes || path.Ext(name) != ".py" {
		return f, nil //nolint:nilerr // see above
	}
	source, err := root.ReadFile(name)
	f.source = string(source)
	return f, err
}

// Restored returns the new version with some edits taken back and the others kept.
func (w *Workspace) Restored(edits, others []*lang.Edit) (lang.Program, error) {
	changed, isVersion := w.Candidate.(*program)
	if !isVersion || changed.tree == nil {
		return nil, errors.New("only a new version can be restored")
	}
	restored, view := *changed, *changed.tree
	restored.tree = &view
	for _, edit := range edits {
		if edit.Old == nil {
			continue
		}
		top, _, _ := strings.Cut(edit.Old.Name, ".")
		sharesStatement := func(other *lang.Edit) bool {
			place := cmp.Or(other.Old, other.New)
			return place.File == edit.Old.File && (other.OldSource == edit.OldSource || place.Name == top || strings.HasPrefix(place.Name, top+"."))
		}
		member := ""
		if slices.ContainsFunc(others, sharesStatement) {
			if member = edit.Old.Name; member == top {
				continue // it cannot be taken back alone, so it excuses nothing
			}
		}
		file := path.Join(w.sandbox.GuestPath(view.folder), cmp.Or(edit.New, edit.Old).File)
		view.restored = append(view.restored, value.OfStrs([]string{file, edit.OldSource, member}))
	}
	return &restored, nil
}

// addTree has a load request import from the tree in place of a snapshot.
func (p *program) addTree(request lang.Request, instrumented bool) {
	folder := p.workspace.sandbox.GuestPath(p.tree.folder)
	within := func(names []string) (paths []string) {
		for _, name := range names {
			paths = append(paths, path.Join(folder, name))
		}
		return paths
	}
	code := lang.Request{}
	for _, f := range p.files() {
		if instrumented && f.code != "" {
			code[f.workerName().Text] = value.OfBytes(f.code)
		}
	}
	request["modules"], request["instrumented"], request["restored"] = value.Of(value.Dict), code.Value(), value.Of(value.List, p.tree.restored...)
	request["tree"], request["roots"], request["changed"] = value.OfStr(folder+"/"), value.OfStrs(within(p.tree.Roots)), value.OfStrs(within(p.tree.Edited))
}

// Loaded implements lang.Program. Compiling a large package costs more than comparing a function of it, so BASE's
// first worker does that for the others. It is the oracle already, and it hands on nothing of a changed file.
func (p *program) Loaded(worker *lang.Worker) error {
	if p.tree == nil || p.role != verdict.RoleSpec || p.workspace.sharedCode.Load() != nil {
		return nil
	}
	var changed []string
	for _, name := range p.tree.Changed {
		changed = append(changed, strings.ToValidUTF8(name, "?"))
	}
	records, err := worker.Ask(lang.Request{"op": value.OfStr("share_code"), "changed": value.OfStrs(changed)}.Value())
	if len(records) > 0 {
		p.workspace.sharedCode.Store(&records[0])
	}
	return err
}

// hadModule reports whether BASE had a module, so that its absence is the change's doing and no missing package.
func (t *tree) hadModule(name string) bool {
	return slices.ContainsFunc(t.Roots, func(root string) bool {
		stem := filepath.Join(t.Old, filepath.FromSlash(root), filepath.FromSlash(strings.ReplaceAll(name, ".", "/")))
		return isFile(stem+".py") || isFile(filepath.Join(stem, "__init__.py"))
	})
}

// Marks implements lang.Candidate.
func (p *program) Marks() map[uint32]lang.Line {
	marks := map[uint32]lang.Line{}
	for _, f := range p.files() {
		for _, mark := range f.marks {
			marks[uint32(mark.At(1).Int.Int())] = lang.Line{File: f.name, Number: mark.At(0).Int.Int()}
		}
	}
	return marks
}

// SameMeaning reports whether two sources differ in nothing but comments, docstrings and layout.
func (w *Workspace) SameMeaning(name, first, second string) (bool, error) {
	records, err := w.askParser(&file{name: name}, lang.Request{"op": value.OfStr("same_meaning"), "sources": value.Of(value.List, value.OfBytes(first), value.OfBytes(second))})
	return records.At(0).True(), err
}

// Import returns the statement by which a caller gets a public name.
func Import(module, name string) string { return fmt.Sprintf("from %s import %s", module, name) }
