package python

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Packages returns the version of each installed distribution that a source imports by name.
func (w *Workspace) Packages() map[string]string {
	wanted := map[string]bool{}
	for _, p := range w.programs {
		for _, f := range p.files() {
			for _, s := range f.imports {
				top, _, _ := strings.Cut(s.module, ".")
				if s.level == 0 && top != "proofmark" && !w.interpreter.standard[top] && p.module(top) == nil && w.interpreter.Provides(top) {
					wanted[top] = true
				}
			}
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	installed, versions := w.interpreter.distributions(), map[string]string{}
	for module := range wanted {
		for _, d := range providers(installed, module) {
			versions[d.name] = d.version
		}
	}
	return versions
}

// distribution is an installed package, as its NAME-VERSION.dist-info folder describes it.
type distribution struct {
	name, version string
	folder        string   // on the host
	modules       []string // in an image
}

func (d distribution) holds(module string) bool {
	if d.folder == "" {
		return slices.Contains(d.modules, module)
	}
	record, _ := os.ReadFile(filepath.Join(d.folder, "RECORD"))
	files := "\n" + string(record)
	return strings.Contains(files, "\n"+module+"/") || strings.Contains(files, "\n"+module+".py,")
}

func (p *Interpreter) distributions() (found []distribution) {
	if p.image != nil {
		return p.image.distributions
	}
	for _, site := range p.packages {
		entries, _ := os.ReadDir(site)
		for _, entry := range entries {
			stem, isInfo := strings.CutSuffix(entry.Name(), ".dist-info")
			if name, version, ok := strings.Cut(stem, "-"); isInfo && ok {
				found = append(found, distribution{name: strings.ToLower(name), version: version, folder: filepath.Join(site, entry.Name())})
			}
		}
	}
	return found
}

// providers reads the lists of files only where no distribution has the module's name, as with PyYAML's yaml.
func providers(installed []distribution, module string) (found []distribution) {
	for _, d := range installed {
		if d.name == strings.ToLower(module) {
			return []distribution{d}
		}
	}
	for _, d := range installed {
		if d.holds(module) {
			found = append(found, d)
		}
	}
	return found
}
