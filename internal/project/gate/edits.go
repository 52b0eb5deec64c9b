package gate

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/lang/testrun"
)

// edits are what a change does to the tests and their settings.
type edits struct {
	restore []testrun.File // as they were at BASE
	added   []string       // that must not be there for BASE's tests
	ignored []string       // added modules that are named like tests, but that the new code might import
	modules []string       // the test modules among all these
	// reachFar says that tests outside those modules may be affected.
	reachFar bool
}

func (g *Gate) findEdits() (e edits, err error) {
	collected := g.collectedFiles()
	for _, file := range g.request.Changed {
		isSetting := g.changesSettings(file)
		isSupport := isSetting || g.suite.IsSupport(file) || g.isPython() && besideTests(file, collected) ||
			!g.isPython() && inTestFolder(file) && path.Ext(file) != ".py"
		if !isSupport && !g.suite.IsModule(file) && !collected[file] || slices.Contains(g.secrets, file) {
			continue
		}
		existed := existsIn(g.request.Old, file)
		switch {
		case existed:
			old, err := fileAt(g.request.Old, file)
			if err != nil {
				return e, fmt.Errorf("BASE's %s cannot be read (%w); check the temporary folder's space and rights", file, err)
			}
			e.restore = append(e.restore, old)
		case isSupport:
			e.added = append(e.added, file)
		default:
			e.ignored = append(e.ignored, file)
		}
		if g.isPython() && isTestModule(file) && (collected[file] || !existed) {
			e.modules = append(e.modules, file)
		} else {
			e.reachFar = true
		}
	}
	e.reachFar = e.reachFar || g.areImported(e.modules, collected)
	return e, nil
}

// collectedFiles are those in which BASE has tests, whatever their names. Code with doctests or lint checks is not among them.
func (g *Gate) collectedFiles() map[string]bool {
	files := map[string]bool{}
	if g.base != nil && g.isPython() {
		for _, outcome := range g.base.Outcomes {
			isText := !outcome.IsCollector && outcome.State != testrun.Unreached && !strings.HasPrefix(path.Ext(outcome.File), ".py")
			if outcome.IsFunction || isText {
				files[outcome.File] = true
			}
		}
	}
	return files
}

// besideTests reports whether a file is in a folder of doubtful name that itself holds tests.
func besideTests(file string, collected map[string]bool) bool {
	for folder := path.Dir(file); folder != "." && folder != "/"; folder = path.Dir(folder) {
		if !slices.Contains(doubtfulFolders, path.Base(folder)) {
			continue
		}
		for test := range collected {
			if path.Dir(test) == folder {
				return true
			}
		}
	}
	return false
}

// areImported reports whether another test or a conftest.py so much as names one of the modules.
func (g *Gate) areImported(modules []string, collected map[string]bool) bool {
	if len(modules) == 0 {
		return false
	}
	var names []string
	for _, module := range modules {
		names = append(names, regexp.QuoteMeta(strings.TrimSuffix(path.Base(module), ".py")))
	}
	mention, err := regexp.Compile(`\b(import|from|pytest_plugins)\b.*\b(` + strings.Join(names, "|") + `)\b`)
	if err != nil {
		return true
	}
	others := map[string]bool{"conftest.py": true}
	for file := range collected {
		others[file], others[path.Join(path.Dir(file), "conftest.py")] = true, true
	}
	for file := range others {
		if source, _ := readIn(g.request.New, file); !slices.Contains(modules, file) && mention.Match(source) {
			return true
		}
	}
	return false
}

func fileAt(tree, file string) (testrun.File, error) {
	location := filepath.Join(tree, file)
	info, err := os.Lstat(location)
	if err != nil {
		return testrun.File{}, err
	}
	found := testrun.File{Path: file, Mode: info.Mode().Perm()}
	if info.Mode()&fs.ModeSymlink != 0 {
		found.Link, err = os.Readlink(location)
	} else {
		found.Content, err = os.ReadFile(location)
	}
	return found, err
}
