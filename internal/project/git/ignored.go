package git

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

var (
	// clutter is never part of a change, unless it is tracked.
	clutter = []string{
		".git", ".proofmark", ".env", "__pycache__", "node_modules", "htmlcov",
		".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".eggs",
	}
	buildOutput = []string{"build", "dist"}
	// selfStarting files run without being imported, so an ignored one could sway both sides unseen.
	selfStarting = []string{"conftest.py", "sitecustomize.py", "usercustomize.py"}
)

func (w *workTree) isClutter(name string) bool {
	if name == "." {
		return false
	}
	base := path.Base(name)
	if slices.Contains(clutter, base) || strings.HasPrefix(base, ".env.") || path.Ext(base) == ".pyc" || path.Ext(base) == ".egg-info" {
		return true
	}
	return w.isClutterFolder(path.Dir(name)) || w.isEnvironment(name) || w.isLinkedWorkTree(name)
}

// isLinkedWorkTree finds another checkout, such as agents make inside the project to work side by side.
func (w *workTree) isLinkedWorkTree(name string) bool {
	if info, err := os.Lstat(w.path(name + "/.git")); err != nil || !info.Mode().IsRegular() {
		return false
	}
	pointer, _ := os.ReadFile(w.path(name + "/.git"))
	return path.Base(path.Dir(filepath.ToSlash(strings.TrimSpace(string(pointer))))) == "worktrees"
}

func (w *workTree) isClutterFolder(name string) bool {
	answer, known := w.cluttered[name]
	if !known {
		answer = w.isClutter(name)
		w.cluttered[name] = answer
	}
	return answer
}

// isEnvironment wants a virtualenv's programs too, so that one stray file cannot hide a package.
func (w *workTree) isEnvironment(name string) bool {
	has := func(inner string) bool {
		_, err := os.Lstat(w.path(name + "/" + inner))
		return err == nil
	}
	return (has("pyvenv.cfg") || has("conda-meta")) && (has("bin") || has("Scripts")) && !has("__init__.py")
}

// addIgnored adds what only new rules ignore, and shares the ignored files that imports need.
func (w *workTree) addIgnored(base tree) error {
	listed, err := w.list("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return err
	}
	listed = slices.DeleteFunc(listed, func(name string) bool { return w.isClutter(strings.TrimSuffix(name, "/")) })
	if len(listed) == 0 {
		return nil
	}
	shown, err := w.shownBy(base, listed)
	if err != nil {
		return err
	}
	for _, name := range shown {
		w.add(w.files, name)
	}
	hasSources := map[string]bool{}
	for name := range base {
		hasSources[path.Dir(name)] = hasSources[path.Dir(name)] || path.Ext(name) == ".py" || path.Ext(name) == ".go"
	}
	for _, name := range listed {
		folder, isFolder := strings.CutSuffix(name, "/")
		_, inPackage := base[path.Join(path.Dir(folder), "__init__.py")]
		if !hasSources[path.Dir(folder)] || isFolder && (!inPackage || slices.Contains(buildOutput, path.Base(folder))) {
			continue
		}
		for _, file := range w.expand(name) {
			if w.isImported(file, base) {
				w.add(w.shared, file)
			}
		}
	}
	return nil
}

// isImported leaves out an extension that was compiled from a source beside it: Python would prefer it, and run neither side.
func (w *workTree) isImported(name string, base tree) bool {
	stem, _, _ := strings.Cut(path.Base(name), ".")
	for _, rival := range []string{name, path.Join(path.Dir(name), stem+".py")} {
		_, isOld := base[rival]
		if _, isNew := w.files[rival]; isOld || isNew {
			return false
		}
	}
	return slices.Contains([]string{".py", ".go", ".so", ".pyd", ".dylib", ".dll"}, path.Ext(name)) && !slices.Contains(selfStarting, path.Base(name))
}

// shownBy returns the files, among or inside those named, that a commit's rules do not ignore.
func (w *workTree) shownBy(base tree, names []string) ([]string, error) {
	gitDir, err := w.line("rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil, err
	}
	rules := tree{}
	for name, e := range base {
		if path.Base(name) == ".gitignore" && !e.isLink {
			rules[name] = e
		}
	}
	scratch, err := w.write(rules, nil)
	if err != nil {
		return nil, err
	}
	defer scratch.Remove()
	unignored := func(names []string) ([]string, error) {
		var input strings.Builder
		asked := func(name string) string { return "./" + strings.TrimSuffix(name, "/") } // a leading colon would be magic
		for _, name := range names {
			if strings.HasSuffix(name, "/") { // some rules hold only for folders
				_ = os.MkdirAll(filepath.Join(scratch.Old, name), 0o700)
			}
			input.WriteString(asked(name) + "\x00")
		}
		output, err := repository{w.ctx, scratch.Old}.feed(input.String(), "--git-dir="+gitDir, "--work-tree=.", "check-ignore", "--no-index", "-z", "--stdin")
		ignored := map[string]bool{}
		for _, name := range records(output) {
			ignored[name] = true
		}
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return ignored[asked(name)] }), unlessNone(err)
	}
	if names, err = unignored(names); err != nil || len(names) == 0 {
		return nil, err
	}
	var files []string
	for _, name := range names {
		files = append(files, w.expand(name)...)
	}
	return unignored(files)
}
