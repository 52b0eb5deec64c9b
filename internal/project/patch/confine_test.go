//go:build unix

package patch

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestConfine(t *testing.T) {
	top := plant(t, files{"project/a.py": "", "project/pkg/sub/b.py": "", "project/.git/config": "", "project-2/c.py": ""})
	root, outside := filepath.Join(top, "project"), filepath.Join(top, "project-2")
	for link, target := range map[string]string{
		"near.py": "a.py", "whole.py": filepath.Join(root, "a.py"), "deep": "pkg/sub", "soon.py": "pkg/new.py", "odd.py": "a\n.py",
		"out.py": "../project-2/c.py", "out": outside, "gone.py": "../nothing.py", "gone": "../nowhere", "chain.py": "gone.py",
		"loop": "loop", "settings": ".git/config", ".proofmark": "pkg", "../alias": "project",
	} {
		must(t, os.Symlink(target, filepath.Join(root, link)))
	}
	must(t, syscall.Mkfifo(filepath.Join(root, "pipe"), 0o600))

	for _, from := range []string{root, filepath.Join(top, "alias")} {
		for name, want := range map[string]string{
			"a.py": "a.py", "./pkg//../a.py": "a.py", "new/er/c.py": "new/er/c.py", root + "/a.py": "a.py", top + "/alias/n.py": "n.py",
			"near.py": "a.py", "whole.py": "a.py", "deep/b.py": "pkg/sub/b.py", "deep/../c.py": "pkg/c.py", "soon.py": "pkg/new.py",
			".gitignore": ".gitignore", "..a.py": "..a.py", "é b.py": "é b.py",
		} {
			if got, err := Confine(from, name); got != want || err != nil {
				t.Errorf("%s: got %q, %v, want %q", name, got, err, want)
			}
		}
		for want, names := range map[string][]string{
			"leaves the project": {
				"..", "../x.py", "pkg/../../x.py", "../project/a.py", outside + "/c.py", "out.py", "out/new.py", "out/../x.py",
				"gone.py", "gone/x.py", "chain.py", "missing/../out.py",
			},
			"is empty":           {""},
			"control character":  {"a\n.py", "a\x00.py", "\x1b[0m", "a\u202e.py", "\xff.py", "odd.py"},
			"is in .git":         {".git", ".git/hooks/x", ".GIT/x", "pkg/.Git/x", ".git./x", ".g\u200cit/x", "GIT~1/x", "settings", root + "/.git/x"},
			"is in .proofmark":   {".proofmark/x", "pkg/.ProofMark/x"},
			"not a regular file": {".", "pkg", "deep", "pipe", "new/", root},
			"cannot follow":      {"loop", "a.py/x.py", strings.Repeat("x", 300)},
		} {
			for _, name := range names {
				if got, err := Confine(from, name); err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("%q: got %q, %v, want %q", name, got, err, want)
				}
			}
		}
	}
}
