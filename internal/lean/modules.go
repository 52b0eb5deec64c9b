package lean

import (
	"maps"
	"slices"
)

// Module is a source file in one of the lakefile's libraries.
type Module struct {
	Name, File string
	Flags      []string // what the lakefile passes to lean for it
}

func (m *module) public() Module { return Module{m.name, m.file, slices.Clone(m.flags)} }

// Modules lists the base's modules, each after its imports.
func (b *Base) Modules() []Module { return b.build.Modules() }

// Modules lists those of a build, each after its imports.
func (build *Build) Modules() (modules []Module) {
	for _, s := range build.steps {
		modules = append(modules, s.public())
	}
	return modules
}

// ModulesOf lists all the modules of a tree by name, whether or not anything imports them.
func (b *Base) ModulesOf(files Files) (modules []Module) {
	found := b.lakefile.modules(files)
	for _, name := range slices.Sorted(maps.Keys(found)) {
		modules = append(modules, found[name].public())
	}
	return modules
}

// ImportedBy returns the files of a tree that one of them imports, directly or not.
func (b *Base) ImportedBy(files Files, file string) Files {
	modules, imported := b.lakefile.modules(files), Files{}
	for queue := []string{file}; len(queue) > 0; queue = queue[1:] {
		for _, name := range Imports(files[queue[0]]) {
			if m := modules[name]; m != nil {
				if _, isSeen := imported[m.file]; !isSeen {
					imported[m.file], queue = files[m.file], append(queue, m.file)
				}
			}
		}
	}
	return imported
}
