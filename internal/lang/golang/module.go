package golang

import (
	"cmp"
	"fmt"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	gomodule "golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"proofmark/internal/core/verdict"
)

const (
	// loosePath is the import path of a file with no module, as the go command has it.
	loosePath = "command-line-arguments"
	// otherModules holds, in a frozen tree, each module of the project but the main one, under its path.
	otherModules = "_modules/"

	unstatedLanguage = "go1.16"
	// prunedSince is the first version whose go.mod lists every module that its build needs.
	prunedSince = "go1.17"
)

// module is a place where packages are found.
type module struct {
	path, version string
	language      string
	disk          string // its root; empty if it is only in a stored tree, or is not installed
	prefix        string // of the names of its files
	isOwn         bool   // its files are frozen, where the others' are installed
	isOpen        bool   // its go.mod has been read
}

// findRoot returns the nearest folder, from one upwards, that has a file of some name; or "".
func (l *loader) findRoot(folder, name string) string {
	tree, _ := l.reader.TreeOf(folder)
	for l.reader.Look(filepath.Join(folder, name)) != verdict.PathFile {
		if parent := filepath.Dir(folder); parent != folder && folder != tree {
			folder = parent
		} else {
			return ""
		}
	}
	return folder
}

// readModules reads the main go.mod, and lists the modules that imports may come from.
func (l *loader) readModules() error {
	l.modules = []*module{l.main}
	f, err := l.take(l.main, "go.mod")
	if f == nil || err != nil {
		return err
	}
	parsed, err := modfile.Parse(f.Path, []byte(f.Content), nil)
	if err != nil || parsed.Module == nil {
		first, _, _ := strings.Cut(fmt.Sprint(cmp.Or(err, fmt.Errorf("%s has no module line", f.Path))), "\n")
		return obstacle("its go.mod cannot be read: "+first, "mend go.mod")
	}
	if _, err := l.take(l.main, "go.sum"); err != nil {
		return err
	}
	l.main.path, l.main.language, l.main.isOpen = parsed.Module.Mod.Path, languageOf(parsed), true
	l.godebug = l.debugSettings(parsed)
	if l.main.disk != "" {
		l.installedAt = l.inProject(l.main.disk)
	} else if filepath.IsLocal(f.ProjectPath) && !l.site.Sealed {
		l.installedAt = filepath.Join(l.site.Root, filepath.Dir(f.ProjectPath))
	}
	l.addWorkspace()
	for _, required := range l.requirements(parsed) {
		l.modules = append(l.modules, l.locate(required, parsed.Replace))
	}
	// Of modules with one path, the first stands.
	slices.SortStableFunc(l.modules, func(a, b *module) int { return cmp.Or(len(b.path)-len(a.path), strings.Compare(a.path, b.path)) })
	l.modules = slices.CompactFunc(l.modules, func(a, b *module) bool { return a.path == b.path })
	return nil
}

func languageOf(parsed *modfile.File) string {
	if parsed == nil || parsed.Go == nil {
		return unstatedLanguage
	}
	return version.Lang("go" + parsed.Go.Version)
}

// debugSettings lists what the module's version implies, and then what it states, which wins.
func (l *loader) debugSettings(parsed *modfile.File) []string {
	language, stated := l.main.language, []string(nil)
	for _, line := range parsed.Godebug {
		if line.Key == "default" {
			language = line.Value
		} else {
			stated = append(stated, line.Key+"="+line.Value)
		}
	}
	return append(l.toolchain.Defaults(language), stated...)
}

// inProject turns a path in a copy of the project into the project's own, where what git ignores can be found.
func (l *loader) inProject(disk string) string {
	if tree, inside := l.reader.TreeOf(disk); tree != "" && !l.site.Sealed {
		return filepath.Join(l.site.Root, inside)
	}
	return disk
}

// addWorkspace adds the other modules of a go.work, or of a stored tree.
func (l *loader) addWorkspace() {
	if l.main.disk == "" {
		for _, f := range l.tree.Files {
			if inside, isOther := strings.CutPrefix(f.Name, otherModules); isOther && path.Base(inside) == "go.mod" {
				l.modules = append(l.modules, ownModule(path.Dir(inside), ""))
			}
		}
		return
	}
	root := l.findRoot(l.main.disk, "go.work")
	if root == "" {
		return
	}
	text, _ := os.ReadFile(filepath.Join(root, "go.work"))
	work, err := modfile.ParseWork("go.work", text, nil)
	if err != nil {
		return
	}
	for _, use := range work.Use {
		if disk := l.moduleAt(root, use.Path); disk != "" {
			text, _ := os.ReadFile(filepath.Join(disk, "go.mod"))
			l.modules = append(l.modules, ownModule(modfile.ModulePath(text), disk))
		}
	}
}

func ownModule(path, disk string) *module {
	return &module{path: path, disk: disk, prefix: otherModules + path + "/", isOwn: true}
}

// moduleAt returns the root of the module that a file in a folder names by a path, or "".
func (l *loader) moduleAt(folder, named string) string {
	for _, from := range []string{folder, l.inProject(folder)} {
		disk := filepath.Join(from, named)
		if filepath.IsAbs(named) {
			disk = named
		}
		if l.reader.Look(filepath.Join(disk, "go.mod")) == verdict.PathFile {
			return disk
		}
	}
	return ""
}

// requirements also follows those of an old module's dependencies, and takes the highest version of each.
func (l *loader) requirements(main *modfile.File) []gomodule.Version {
	var all []gomodule.Version
	for _, required := range main.Require {
		all = append(all, required.Mod)
	}
	for i := 0; i < len(all) && version.Compare(l.main.language, prunedSince) < 0; i++ {
		escapedPath, escapedVersion := escaped(all[i])
		text, _ := os.ReadFile(filepath.Join(l.toolchain.ModuleCache, "cache", "download", escapedPath, "@v", escapedVersion+".mod"))
		if parsed, err := modfile.ParseLax("go.mod", text, nil); err == nil {
			for _, required := range parsed.Require {
				if !slices.Contains(all, required.Mod) {
					all = append(all, required.Mod)
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b gomodule.Version) int { return semver.Compare(b.Version, a.Version) })
	return all
}

// escaped gives empty strings for what is no path or no version.
func escaped(m gomodule.Version) (path, version string) {
	path, _ = gomodule.EscapePath(m.Path)
	version, _ = gomodule.EscapeVersion(m.Version)
	return path, version
}

// locate finds a required module where a replace, the vendor folder or the module cache has it.
func (l *loader) locate(required gomodule.Version, replaces []*modfile.Replace) *module {
	m := &module{path: required.Path, version: required.Version, prefix: otherModules + required.Path + "/"}
	source := required
	for _, replace := range replaces {
		if replace.Old == required || replace.Old.Path == required.Path && replace.Old.Version == "" && source == required {
			source = replace.New
		}
	}
	if gomodule.CheckImportPath(required.Path) != nil {
		return m
	}
	if vendor, listing := l.vendor(); vendor != "" {
		m.disk, m.language, m.isOpen = filepath.Join(vendor, required.Path), vendoredLanguage(listing, required.Path), true
	} else if source.Version == "" && l.main.disk != "" {
		return ownModule(required.Path, l.moduleAt(l.main.disk, source.Path))
	} else if escapedPath, escapedVersion := escaped(source); escapedPath != "" && escapedVersion != "" {
		m.disk, m.version = filepath.Join(l.toolchain.ModuleCache, escapedPath+"@"+escapedVersion), source.Version
	}
	return m
}

func (l *loader) vendor() (folder, listing string) {
	for _, root := range []string{l.main.disk, l.installedAt} {
		if name := filepath.Join(root, "vendor", "modules.txt"); root != "" && l.reader.Look(name) == verdict.PathFile {
			text, _ := os.ReadFile(name)
			return filepath.Dir(name), string(text)
		}
	}
	return "", ""
}

// vendoredLanguage reads the line "## explicit; go 1.21" that follows a module's own.
func vendoredLanguage(listing, path string) string {
	_, rest, _ := strings.Cut("\n"+listing, "\n# "+path+" ")
	_, rest, _ = strings.Cut(rest, "\n")
	line, _, _ := strings.Cut(rest, "\n")
	if _, stated, has := strings.Cut(line, " go "); has && strings.HasPrefix(line, "##") {
		return version.Lang("go" + strings.TrimSpace(stated))
	}
	return unstatedLanguage
}

// open learns a module's language version, once one of its packages is needed.
func (l *loader) open(m *module) error {
	if !m.isOpen {
		m.isOpen, m.language = true, unstatedLanguage
		f, err := l.take(m, "go.mod")
		if err != nil {
			return err
		} else if f != nil {
			parsed, _ := modfile.ParseLax(f.Path, []byte(f.Content), nil)
			m.language = languageOf(parsed)
		}
	}
	if version.Compare(m.language, l.toolchain.Language()) > 0 {
		return obstacle(fmt.Sprintf("the module %s needs %s, and the toolchain is %s", m.path, m.language, l.toolchain.Version), "install that Go, and put it on PATH or name it in PROOFMARK_GO")
	}
	return nil
}
