package toolchain

import (
	"go/version"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// firstDebugged is the oldest release whose behaviour a newer one can restore.
const firstDebugged = "go1.20"

// Defaults returns the GODEBUG settings, each as name=value, that the go command gives a module of some language version.
func (t *Toolchain) Defaults(language string) (settings []string) {
	language = slices.MaxFunc([]string{language, firstDebugged}, version.Compare)
	if version.Compare(language, t.Language()) >= 0 {
		return nil
	}
	table, _ := os.ReadFile(filepath.Join(t.Root, "src", "internal", "godebugs", "table.go"))
	for _, row := range regexp.MustCompile(`(?m)^\s*\{Name: "(\w+)".*Changed: (\d+), Old: "(\w*)"`).FindAllStringSubmatch(string(table), -1) {
		if version.Compare(language, "go1."+row[2]) < 0 {
			settings = append(settings, row[1]+"="+row[3])
		}
	}
	return settings
}
