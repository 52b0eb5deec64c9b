package frozen

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
)

// Limits on the project files of one side.
const (
	MaxFiles     = 1000
	MaxTreeBytes = 16 << 20
)

// Tree is the files of one side. It gives a lang.Program its Sources, Layout and Position.
type Tree struct {
	Role  verdict.Role
	Files []*File // the named one first
	// Withheld is the name under which this side asked for the other's file, which it never gets.
	Withheld string
	bytes    int
}

// Add puts a copy of a file in the tree under a name, and returns that. A name that is taken keeps its file.
func (t *Tree) Add(f *File, name string) (*File, error) {
	if known := t.File(name); known != nil {
		return known, nil
	}
	if t.bytes += len(f.Content); t.bytes > MaxTreeBytes || len(t.Files) >= MaxFiles {
		return nil, fmt.Errorf("the %s imports more than %d files or %d MiB of the project; check a smaller part", t.Role, MaxFiles, MaxTreeBytes>>20)
	}
	added := *f
	added.Name, added.Role, added.Lines = name, t.Role, nil
	t.Files = append(t.Files, &added)
	return &added, nil
}

// File returns the file of a Name, or nil.
func (t *Tree) File(name string) *File {
	if at := slices.IndexFunc(t.Files, func(f *File) bool { return f.Name == name }); at >= 0 {
		return t.Files[at]
	}
	return nil
}

// Sources implements lang.Program.
func (t *Tree) Sources() []verdict.Source {
	sources := make([]verdict.Source, len(t.Files))
	for i, f := range t.Files {
		sources[i] = f.Source
	}
	return sources
}

// Layout implements lang.Program.
func (t *Tree) Layout() verdict.Layout {
	layout := verdict.Layout{Role: t.Role, Entry: t.Files[0].Name, Withheld: t.Withheld}
	for i, f := range t.Files {
		layout.Modules = append(layout.Modules, verdict.Module{Name: f.Name, Source: i + 1})
	}
	return layout
}

// Position implements lang.Program, for a place that is a Name, a line, and perhaps two columns as File.Position takes them.
func (t *Tree) Position(place value.Value) *verdict.Position {
	if f := t.File(place.At(0).Text); f != nil {
		return f.Position(place.At(1).Int.Int(), place.At(2).Int.Int(), place.At(3).Int.Int())
	}
	return nil
}

// Restore makes one side of a stored run again. It returns nil if the run has no such side.
func Restore(stored *verdict.Report, role verdict.Role) (*Tree, error) {
	malformed := fmt.Errorf("the files of the stored run's %s are not its sources; do not trust that run", role)
	layouts := slices.DeleteFunc(slices.Clone(stored.Recipe.Layouts), func(l verdict.Layout) bool { return l.Role != role })
	sources := slices.DeleteFunc(slices.Clone(stored.Sources), func(s verdict.Source) bool { return s.Role != role })
	if len(layouts)+len(sources) == 0 && role == verdict.RoleSpec {
		return nil, nil
	}
	if len(layouts) != 1 || len(sources) == 0 || len(layouts[0].Modules) != len(sources) || layouts[0].Entry != layouts[0].Modules[0].Name {
		return nil, malformed
	}
	t := &Tree{Role: role, Withheld: layouts[0].Withheld}
	for i, module := range layouts[0].Modules {
		// Otherwise a bundle could show one file and run another, or write outside its folder.
		isNamedAlike := path.Base(module.Name) == path.Base(strings.ReplaceAll(sources[i].Path, `\`, "/"))
		if module.Source != i+1 || !fs.ValidPath(module.Name) || !isNamedAlike || t.File(module.Name) != nil || len(sources[i].Content) > MaxFileBytes {
			return nil, malformed
		}
		if _, err := t.Add(&File{Source: sources[i]}, module.Name); err != nil {
			return nil, err
		}
	}
	return t, nil
}
