package python

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

// Layout implements lang.Program.
func (p *program) Layout() verdict.Layout {
	layout := verdict.Layout{Role: p.role, Entry: p.name, Withheld: p.importsOther}
	files := p.files()
	for _, m := range p.modules {
		layout.Modules = append(layout.Modules, verdict.Module{Name: m.name, Source: slices.Index(files, m.file) + 1, IsPackage: m.isPackage()})
	}
	return layout
}

// Restore makes the programs of a stored run again. No file is read, so its paths are only names.
func (w *Workspace) Restore(stored *verdict.Report) error {
	sides := map[verdict.Role]*program{}
	for _, layout := range stored.Recipe.Layouts {
		if sides[layout.Role] != nil {
			return fmt.Errorf("the stored run has two programs as its %s, so it cannot be run again", layout.Role)
		}
		side, err := w.restore(layout, stored.Sources)
		if err != nil {
			return err
		}
		sides[layout.Role] = side
	}
	candidate, spec := sides[verdict.RoleCandidate], sides[verdict.RoleSpec]
	if candidate == nil || (spec == nil) != (stored.Named(verdict.RoleSpec) == nil) {
		return errors.New("the stored run does not say how its sources make up a program, so it cannot be run again")
	}
	if spec != nil && (spec.holds(candidate.entry) || candidate.holds(spec.entry)) {
		return errors.New("one side of the stored run holds the other's file, which no check allows; do not trust that run")
	}
	return w.pair(candidate, spec)
}

// holds goes by names, as a stored file is on no disk.
func (p *program) holds(other *file) bool {
	return slices.ContainsFunc(p.files(), func(f *file) bool {
		return f.path == other.path || cmp.Or(f.projectPath, f.name) == cmp.Or(other.projectPath, other.name)
	})
}

func (w *Workspace) restore(layout verdict.Layout, sources []verdict.Source) (*program, error) {
	malformed := fmt.Errorf("the modules of the stored run's %s are not its sources, or are past the limits", layout.Role)
	var files []*file
	size := 0
	for _, source := range sources {
		if source.Role != layout.Role {
			continue
		}
		if size += len(source.Content); len(source.Content) > MaxSourceBytes || size > MaxSnapshotBytes || len(files) > MaxModules {
			return nil, malformed
		}
		// A path in the project means the same from any folder, but a link may have given the module another name.
		names := slices.DeleteFunc([]string{source.ProjectPath, source.Path}, func(name string) bool { return !isNamedFor(layout, len(files)+1, name) })
		if len(names) == 0 {
			return nil, fmt.Errorf("the stored run's %s imports %.200s under a name that is not that file's; do not trust that run", layout.Role, source.Path)
		}
		path, err := filepath.Abs(names[0])
		if err != nil {
			return nil, err
		}
		f := &file{path: path, name: names[0], projectPath: source.ProjectPath, source: source.Content}
		if len(files) == 0 {
			err = w.parseEntry(f, layout.Role)
		} else {
			err = w.parse(f)
		}
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	if len(files) == 0 || len(layout.Modules) > 2*MaxModules {
		return nil, malformed
	}
	p := w.newProgram(layout.Role, files[0])
	p.name, p.importsOther = layout.Entry, layout.Withheld
	w.hide(p.entry)
	for _, stored := range layout.Modules {
		if stored.Source < 0 || stored.Source > len(files) || p.module(stored.Name) != nil {
			return nil, malformed
		}
		if top, _, _ := strings.Cut(stored.Name, "."); layout.Role == verdict.RoleSpec && (top == "__main__" || w.interpreter.Provides(top)) {
			return nil, fmt.Errorf("the stored run's spec has its own %.200s, in place of a standard or installed module; "+
				"do not trust that run, unless the module is its project's and a --python without it replays it", top)
		}
		m := &module{name: stored.Name}
		if stored.Source > 0 {
			m.file = files[stored.Source-1]
		}
		if stored.IsPackage {
			m.folder = "."
		}
		p.modules = append(p.modules, m)
	}
	// Otherwise a bundle could show one file and run another.
	if entry := p.module(p.name); entry == nil || entry.file != p.entry || !slices.Equal(p.files(), files) {
		return nil, malformed
	}
	return p, nil
}

// isNamedFor reports whether every module of a source has a name that the resolver could give to a file at a path.
func isNamedFor(layout verdict.Layout, source int, file string) bool {
	return file != "" && !slices.ContainsFunc(layout.Modules, func(m verdict.Module) bool {
		return m.Source == source && !fits(m, layout.Role, file) && !fits(m, layout.Role, strings.ReplaceAll(file, `\`, "/"))
	})
}

// fits compares from the end, as far as the path goes: one that was typed inside a package does not name it.
func fits(m verdict.Module, role verdict.Role, file string) bool {
	steps := slices.DeleteFunc(strings.Split(path.Clean(file), "/"), func(step string) bool { return step == ".." })
	if m.IsPackage {
		if path.Base(file) != "__init__.py" {
			return false
		}
		steps = steps[:len(steps)-1]
	} else if len(steps) == 0 {
		return false
	}
	// JSON has made U+FFFD of each stray byte in a path, and the resolver an underscore of each run of them.
	plain := func(name string) string {
		return strings.ReplaceAll(strings.ToValidUTF8(strings.ReplaceAll(name, "\uFFFD", "\xff"), "_"), ".", "_")
	}
	parts := strings.Split(m.Name, ".")
	for back := 1; back <= min(len(parts), len(steps)); back++ {
		part, stem := plain(parts[len(parts)-back]), plain(strings.TrimSuffix(steps[len(steps)-back], ".py"))
		if part != stem && (back < len(parts) || part != stem+"_"+string(role)) {
			return false
		}
	}
	return true
}
