package testneed

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Tree returns a temporary folder that holds some texts, by path.
func Tree(t testing.TB, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		Write(t, filepath.Join(root, name), text)
	}
	return root
}

// Write makes a file and its folders. A text such as "-> target" makes a link.
func Write(t testing.TB, path, text string) {
	t.Helper()
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if target, isLink := strings.CutPrefix(strings.TrimSpace(text), "-> "); isLink {
		err = cmp.Or(err, os.Symlink(target, path))
	} else {
		err = cmp.Or(err, os.WriteFile(path, []byte(text), 0o644))
	}
	if err != nil {
		t.Fatal(err)
	}
}
