package lean

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// dependencies are the packages that the base requires. Only their compiled modules are ever shown to Lean.
type dependencies struct {
	built, unbuilt []string // names
	folders        []string
}

func findDependencies(folder string, l *lakefile, manifestText string) (dependencies, error) {
	type entry struct{ Name, Dir, SubDir string }
	var manifest struct {
		PackagesDir string
		Packages    []entry
	}
	var d dependencies
	if err := json.Unmarshal([]byte(cmp.Or(manifestText, "{}")), &manifest); err != nil {
		return d, fmt.Errorf("the base's %s cannot be read (%w); run `lake update` there", lakeManifest, err)
	}
	for _, required := range l.Require {
		manifest.Packages = append(manifest.Packages, entry{Name: required.Name, Dir: required.Path})
	}
	for _, p := range manifest.Packages {
		name := unquoted(p.Name)
		if slices.Contains(d.built, name) || slices.Contains(d.unbuilt, name) {
			continue
		}
		place := cmp.Or(p.Dir, filepath.Join(cmp.Or(manifest.PackagesDir, l.PackagesDir, ".lake/packages"), name, p.SubDir))
		if !filepath.IsAbs(place) {
			place = filepath.Join(folder, place)
		}
		library, err := filepath.Abs(filepath.Join(place, ".lake", "build", "lib", "lean"))
		if folder != "" && err == nil && exists(library) {
			// The sandbox shows this folder to untrusted code, so a link must not make it just any folder.
			if target, _ := filepath.EvalSymlinks(library); !strings.HasSuffix(filepath.ToSlash(target), "/lib/lean") {
				return d, fmt.Errorf("the build of the dependency %s is a link to a folder that Lake did not make; run `lake build` in the base", name)
			}
			d.built, d.folders = append(d.built, name), append(d.folders, library)
		} else {
			d.unbuilt = append(d.unbuilt, name)
		}
	}
	return d, nil
}

func (b *Base) libraries() []string {
	return append([]string{b.toolchain.library()}, b.dependencies.folders...)
}

// isLibraryRoot reports whether Lean or a dependency owns the first part of a module's name.
func (b *Base) isLibraryRoot(name string) bool {
	top, _, _ := strings.Cut(name, ".")
	return top == inspectorModule || slices.ContainsFunc(b.libraries(), func(folder string) bool {
		info, err := os.Stat(filepath.Join(folder, top))
		return err == nil && info.IsDir() || exists(filepath.Join(folder, top+".olean"))
	})
}

func (b *Base) isLibraryModule(name string) bool {
	return slices.ContainsFunc(b.libraries(), func(folder string) bool { return exists(compiledPath(folder, name) + ".olean") })
}

// compiledPath lacks an extension.
func compiledPath(folder, module string) string {
	return filepath.Join(folder, strings.ReplaceAll(module, ".", string(filepath.Separator)))
}
