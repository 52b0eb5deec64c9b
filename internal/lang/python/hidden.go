package python

import (
	"path/filepath"
	"slices"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
)

// fileProbes are names by which code finds that a file is missing and goes on. Code that insists on one raises instead.
var fileProbes = []string{
	"exists", "is_file", "isfile", "is_dir", "isdir", "glob", "FileNotFoundError", "OSError", "IOError", "ConfigParser", "__file__",
}

// HiddenFile implements lang.Candidate.
func (p *program) HiddenFile(functions []string) string {
	reached := p.reach(functions)
	probes := func(d *definition) bool {
		return slices.ContainsFunc(d.uses, func(name string) bool { return slices.Contains(fileProbes, name) })
	}
	if !slices.ContainsFunc(reached, probes) {
		return ""
	}
	folders := []string{p.workspace.root}
	for _, f := range p.files() {
		folders = append(folders, filepath.Dir(f.path))
	}
	slices.Sort(folders)
	for _, constant := range p.Constants(functions) {
		name := constant.Text
		if constant.Kind != value.Str || !filepath.IsLocal(name) || filepath.Clean(name) == "." || filepath.Ext(name) == ".py" {
			continue
		}
		for _, folder := range slices.Compact(slices.Clone(folders)) {
			if p.workspace.look(filepath.Join(folder, name)) != verdict.PathAbsent {
				return name
			}
		}
	}
	return ""
}

// Caveats implements lang.Candidate.
func (*program) Caveats([]string, bool) []string { return nil }
