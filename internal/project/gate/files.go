package gate

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/lang/languages"
)

// testFolders hold only tests and what they need, wherever they are.
var testFolders = []string{"tests", "__tests__", "unit_tests", "unittests", "integration_tests", "functional_tests", "testdata", "__snapshots__"}

// doubtfulFolders may be part of what a package offers, as numpy.testing and django.test are.
var doubtfulFolders = []string{"test", "testing"}

// IsTestFile reports whether a path from the project's root is a test in any language, its settings, or a helper or data in a folder of tests.
func IsTestFile(rootRelative string) bool {
	return isTestModule(rootRelative) || isConftest(rootRelative) || inTestFolder(rootRelative) ||
		slices.ContainsFunc(languages.Families(), func(family *languages.Family) bool { return family.IsTest(rootRelative) })
}

func isConftest(file string) bool { return path.Base(file) == "conftest.py" }

func inTestFolder(file string) bool {
	folders := strings.Split(path.Dir(file), "/")
	return folders[0] == "test" || slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(testFolders, folder) })
}

func isTestModule(file string) bool {
	name, isPython := strings.CutSuffix(path.Base(file), ".py")
	return isPython && (strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test") || name == "tests" || file == "test.py")
}

// A survey is what one side of a change has for the runner. With hasSettings it runs though no test is seen.
type survey struct{ hasTests, hasSettings bool }

func (g *Gate) survey(tree string) survey {
	if g.isPython() {
		return surveySuite(tree)
	}
	return survey{hasTests: g.suite.HasTests(tree), hasSettings: g.request.Language.IsBuilt}
}

func surveySuite(tree string) (s survey) {
	for _, name := range settingsFiles {
		settings := pytestSettings(tree, name)
		s.hasSettings = s.hasSettings || settings != ""
		s.hasTests = s.hasTests || strings.Contains(settings, "python_files")
	}
	_ = filepath.WalkDir(tree, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case s.hasTests:
			return fs.SkipAll
		case err != nil || file == tree:
		case !entry.IsDir():
			s.hasTests = isTestModule(entry.Name())
		case entry.Name()[0] == '.' || slices.Contains([]string{"node_modules", "site-packages"}, entry.Name()):
			return fs.SkipDir
		}
		return nil
	})
	return s
}

// readIn returns a file of a tree, but not by way of a link that leaves the tree.
func readIn(tree, file string) (content []byte, exists bool) {
	root, err := os.OpenRoot(tree)
	if err != nil {
		return nil, false
	}
	defer root.Close()
	content, err = root.ReadFile(filepath.FromSlash(file))
	return content, err == nil
}

func existsIn(tree, file string) bool {
	info, err := os.Lstat(filepath.Join(tree, file))
	return err == nil && !info.IsDir()
}

func (g *Gate) mayHaveDoctests(file string) bool {
	before, _ := readIn(g.request.Old, file)
	after, _ := readIn(g.request.New, file)
	return path.Ext(file) == ".py" && !IsTestFile(file) && bytes.Contains(slices.Concat(before, after), []byte(">>>"))
}

// secretsOf returns the secrets that lie in the project, from its root, and every path under which any can be found.
func secretsOf(request Request) (inside, everywhere []string) {
	everywhere = slices.Clone(request.Secrets)
	for _, secret := range request.Secrets {
		for _, tree := range []string{request.Root, request.Old, request.New} {
			if file, err := filepath.Rel(tree, secret); err == nil && filepath.IsLocal(file) && file != "." {
				inside = append(inside, filepath.ToSlash(file))
				everywhere = append(everywhere, filepath.Join(request.Old, file), filepath.Join(request.New, file))
			}
		}
	}
	return inside, everywhere
}
