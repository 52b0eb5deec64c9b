package project

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/lang/languages"
)

// Governed leaves out the source files that are not beneath the settings. Its notes tell of that, and of other settings further down.
func (p *Project) Governed(files []string) (governed, notes []string) {
	own, prefix := "", ""
	if file, err := filepath.Rel(p.Root, p.Settings.File); err == nil && p.Settings.File != "" {
		own = filepath.ToSlash(file)
		prefix = strings.TrimSuffix(own, path.Base(own))
	}
	governed = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return languages.Known(file) != nil && !strings.HasPrefix(file, prefix) })
	if len(governed) < len(files) {
		notes = append(notes, "only "+prefix+" was checked, since the settings are those of "+own)
	}
	for _, file := range files {
		if !MayHoldSettings(file) || !strings.HasPrefix(file, prefix) || path.Dir(file) == path.Dir(own) || p.Settings.Excludes(file) {
			continue
		}
		if table, _ := readTable(filepath.Join(p.Root, file), os.ReadFile); table != nil {
			notes = append(notes, "the settings in "+file+" apply only to a check that is run in that folder")
		}
	}
	return governed, notes
}
