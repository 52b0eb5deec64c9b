package impact

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/reach"
)

// module is a go.mod.
type module struct {
	folder, path string
	syntax       *modfile.File
	problem      error
}

func readModules(root string, files []string) map[string]*module {
	modules := map[string]*module{}
	for _, name := range files {
		if path.Base(name) == "go.mod" {
			text, _ := reach.Read(root, name)
			m := &module{folder: path.Dir(name), path: modfile.ModulePath([]byte(text))}
			m.syntax, m.problem = modfile.Parse(name, []byte(text), nil)
			modules[m.folder] = m
		}
	}
	return modules
}

func moduleOf(modules map[string]*module, folder string) *module {
	for modules[folder] == nil && folder != "." {
		folder = path.Dir(folder)
	}
	return modules[folder]
}

func (m *module) importPathOf(folder string) string {
	within := strings.TrimPrefix(strings.TrimPrefix(folder+"/", m.folder+"/"), "./")
	return path.Join(m.path, within)
}

// The names under which code depends on a module's settings: all of it on the version of Go, and some on other modules.
func (m *module) language() string     { return "language of " + m.folder }
func (m *module) dependencies() string { return "dependencies of " + m.folder }

// addSettings makes units of the changed files that say how code is built.
func (t *tree) addSettings() {
	for _, name := range t.Changed {
		text, exists := reach.Read(t.root, name)
		if !exists || !IsSetting(name) {
			continue
		}
		t.Sources[name] = true
		add := func(part, meaning string, names ...string) {
			t.Units = append(t.Units, &reach.Unit{
				Place: lang.Place{File: name, Line: 1}, Key: name + ":" + part, Names: names, Digest: verdict.Digest(meaning), Source: text, IsSetting: true,
			})
		}
		switch m := moduleOf(t.modules, path.Dir(name)); {
		case strings.HasPrefix(path.Base(name), "go.work") || m == nil:
			var names []string
			for _, folder := range slices.Sorted(maps.Keys(t.modules)) {
				names = append(names, t.modules[folder].dependencies())
			}
			add("", strings.Join(strings.Fields(text), " "), names...)
		case path.Base(name) != "go.mod":
			add("", text, m.dependencies())
		case m.problem != nil:
			t.Broken[name] = lang.Problem{Reason: strings.TrimPrefix(m.problem.Error(), name+":"), At: &verdict.Position{File: name, Line: 1}}
		default:
			language, dependencies := m.meaning()
			add("language", language, m.language())
			add("dependencies", dependencies, m.dependencies())
		}
	}
}

func (m *module) meaning() (language, dependencies string) {
	if language = m.path; m.syntax.Go != nil {
		language += " " + m.syntax.Go.Version
	}
	if m.syntax.Toolchain != nil {
		language += " " + m.syntax.Toolchain.Name
	}
	settings := []string{language}
	for _, setting := range m.syntax.Godebug {
		settings = append(settings, setting.Key+"="+setting.Value)
	}
	var needs []string
	for _, required := range m.syntax.Require {
		needs = append(needs, required.Mod.String())
	}
	for _, excluded := range m.syntax.Exclude {
		needs = append(needs, "not "+excluded.Mod.String())
	}
	for _, replaced := range m.syntax.Replace {
		needs = append(needs, fmt.Sprint(replaced.Old, " => ", replaced.New))
	}
	slices.Sort(needs)
	return strings.Join(settings, " "), strings.Join(needs, "\n")
}
