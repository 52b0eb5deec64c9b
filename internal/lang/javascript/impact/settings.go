package impact

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/reach"
)

const manifest = "package.json"

var locks = []string{"package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb"}

// The fields of a manifest that say what a package offers, and what it runs with.
var (
	entries = []string{"name", "type", "main", "module", "browser", "exports", "bin"}
	needs   = []string{"dependencies", "optionalDependencies", "peerDependencies", "overrides", "resolutions", "imports", "workspaces"}
)

// IsSetting reports whether a file says how the code is built, or with which packages.
func IsSetting(file string) bool {
	name := path.Base(file)
	return name == manifest || slices.Contains(locks, name) || strings.HasPrefix(name, "tsconfig") && path.Ext(name) == ".json"
}

func (t *tree) readPackages() {
	t.packages = map[string]string{}
	for _, file := range t.files {
		var fields struct{ Name string }
		if path.Base(file) == manifest {
			if text, _ := reach.Read(t.root, file); json.Unmarshal([]byte(text), &fields) == nil && fields.Name != "" {
				t.packages[fields.Name] = path.Dir(file)
			}
		}
	}
}

// addSettings makes units of the changed settings. Nothing uses them, since both sides run with the packages that are installed now.
func (t *tree) addSettings() {
	for _, file := range t.Changed {
		text, exists := reach.Read(t.root, file)
		if !exists || !IsSetting(file) {
			continue
		}
		t.Sources[file] = true
		add := func(field string, meaning any) *reach.Unit {
			unit := &reach.Unit{Place: lang.Place{File: file, Line: 1}, Key: file + ":" + field, Digest: verdict.Digest(fmt.Sprint(meaning)), Source: text, IsSetting: true}
			t.Units = append(t.Units, unit)
			return unit
		}
		var fields map[string]any
		if path.Base(file) != manifest {
			add("", strings.Fields(text))
		} else if err := json.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &fields); err != nil {
			t.Broken[file] = lang.Problem{Reason: err.Error(), At: &verdict.Position{File: file, Line: 1}}
		}
		for _, field := range needs {
			if fields[field] != nil {
				add(field, fields[field])
			}
		}
		// Tests seldom import a package as its users do, so they cannot vouch for these.
		for _, field := range entries {
			if _, existed := reach.Read(t.Old, file); fields[field] != nil && existed {
				unit := add(field, fields[field])
				unit.IsSetting, unit.Runs = false, true
			}
		}
	}
}

var relativeImport = regexp.MustCompile(`(?m)^\s*(?:import|(?:import|export|\})[^"'\n]*\bfrom)\s*["'](\.[^"'\n]*)["']`)

// addFirstLooseImports makes a setting of each ES module that Node could load as it was, and that now needs a bundler.
func addFirstLooseImports(before, after *tree) {
	for _, file := range after.Changed {
		if !before.has(file) || !after.isNodeModule(file) || before.importsLoosely(file) || !after.importsLoosely(file) {
			continue
		}
		for i, t := range []*tree{before, after} {
			t.Units = append(t.Units, &reach.Unit{Place: lang.Place{File: file, Line: 1}, Key: file + " imports loosely", Digest: fmt.Sprint(i), IsSetting: true})
		}
	}
}

// importsLoosely reports whether a file leaves out an extension or "/index.js".
func (t *tree) importsLoosely(file string) bool {
	source, _ := reach.Read(t.root, file)
	return slices.ContainsFunc(relativeImport.FindAllStringSubmatch(source, -1), func(match []string) bool {
		named := path.Join(path.Dir(file), match[1])
		return !t.has(named) && t.fileFor(named) != ""
	})
}

func (t *tree) isNodeModule(file string) bool {
	if path.Ext(file) != ".js" {
		return path.Ext(file) == ".mjs"
	}
	for folder := path.Dir(file); ; folder = path.Dir(folder) {
		if text, exists := reach.Read(t.root, path.Join(folder, manifest)); exists || folder == "." {
			var fields struct{ Type string }
			return json.Unmarshal([]byte(text), &fields) == nil && fields.Type == "module"
		}
	}
}
