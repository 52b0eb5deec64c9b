package draft

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/languages"
	"proofmark/internal/project"
	"proofmark/internal/project/change"
	"proofmark/internal/project/gate"
)

// hooks are Python files that a test runner or the interpreter loads unasked, from any folder.
var hooks = []string{"conftest.py", "toxfile.py", "sitecustomize.py", "usercustomize.py"}

// Forbidden is a file that no patch may touch.
type Forbidden struct{ File, Is string }

func (f *Forbidden) Error() string {
	return fmt.Sprintf("%s is %s, which a patch may not touch", f.File, f.Is)
}

// Guard returns a *Forbidden unless a patch may hold a file, whose path patch.Confine gave.
func (d *Draft) Guard(file string) error {
	if what := d.forbids(file); what != "" {
		return &Forbidden{file, what}
	}
	return nil
}

// GuardTarget is Guard for a file that the user named, which may lie anywhere.
func (d *Draft) GuardTarget(file string) error {
	if what := d.partOfJudge(file); what != "" {
		return &Forbidden{file, what}
	}
	return nil
}

// partOfJudge ignores case, as some file systems do.
func (d *Draft) partOfJudge(file string) string {
	lower := strings.ToLower(file)
	isNew := d.Original(file) == nil
	switch {
	case project.IsNamedAsSpec(lower) || slices.ContainsFunc(d.frozen, func(spec *Spec) bool { return strings.EqualFold(spec.Spec, file) }):
		return "a spec"
	case d.isImportedBySpec(file):
		return "imported by the spec"
	case project.MayHoldSettings(lower) || change.IsTooling(lower) || slices.Contains(hooks, path.Base(lower)) || configuresTools(lower):
		return "a file of settings"
	case isTest(lower) && (!isNew || !IsPython(file) || !strings.HasPrefix(path.Base(file), "test_")):
		return "part of the tests"
	case languages.Known(file) == nil:
		return "no " + d.titles() + " source"
	default:
		return ""
	}
}

func (d *Draft) forbids(file string) string {
	if what := d.partOfJudge(file); what != "" || slices.ContainsFunc(d.frozen, func(spec *Spec) bool { return spec.File == file }) {
		return what
	}
	switch isNew := d.Original(file) == nil; {
	case !d.isInLanguage(file):
		return "no " + d.titles() + " source"
	case project.IsSetAside(strings.ToLower(file)):
		return "part of an installed package"
	case strings.Contains("/"+file, "/."):
		return "hidden"
	case d.settings.Excludes(file):
		return "excluded by the settings"
	case !isNew && !slices.Contains(d.listing.Files, file), isNew && (d.isLeftOut(file) || d.listing.Ignores(file)):
		return "ignored by git, or outside the project's sources"
	case isNew && IsPython(file) && d.replacesModule(file):
		return "named like a module that exists"
	default:
		return ""
	}
}

// titles names the targets' languages or, before those are known, all.
func (d *Draft) titles() string {
	var titles []string
	for _, language := range languages.All() {
		if len(d.languages) == 0 || slices.Contains(d.languages, language) {
			titles = append(titles, language.Title)
		}
	}
	return strings.Replace(strings.Join(titles, " or "), " or ", ", ", max(len(titles)-2, 0))
}

func stemOf(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

func isTest(file string) bool {
	return gate.IsTestFile(file) || !IsPython(file) && (isBelow(file, "testdata", "__tests__", "__mocks__") ||
		strings.HasSuffix(stemOf(file), "_test") || slices.Contains([]string{".test", ".spec"}, path.Ext(stemOf(file))))
}

// configuresTools knows such files as jest.config.js and vitest.setup.ts, which a test runner loads unasked.
func configuresTools(file string) bool {
	return !IsPython(file) && slices.Contains([]string{".config", ".conf", ".setup", ".workspace"}, path.Ext(stemOf(file)))
}

func isBelow(file string, folders ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool { return slices.Contains(folders, folder) })
}

func (d *Draft) isImportedBySpec(file string) bool {
	return slices.ContainsFunc(d.frozen, func(spec *Spec) bool {
		return slices.ContainsFunc(spec.Sources(), func(source verdict.Source) bool { return strings.EqualFold(source.ProjectPath, file) })
	})
}

// isLeftOut reports whether a file, or a folder above it with anything in it, is in the project and not in its copy.
func (d *Draft) isLeftOut(file string) bool {
	for name := file; name != "."; name = path.Dir(name) {
		if _, err := d.old.Lstat(name); err == nil {
			return name == file
		}
		onDisk := filepath.Join(d.request.Root, name)
		if info, err := os.Lstat(onDisk); err == nil {
			if children, _ := os.ReadDir(onDisk); !info.IsDir() || len(children) > 0 {
				return true
			}
		}
	}
	return false
}

// replacesModule reports whether a new file would be imported in place of a standard, installed or existing module.
func (d *Draft) replacesModule(file string) bool {
	module := strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__")
	if d.Original(module+".py") != nil {
		return true
	}
	isInPackage := d.Original(path.Join(path.Dir(module), "__init__.py")) != nil
	return !isInPackage && d.interpreter.Provides(path.Base(module))
}
