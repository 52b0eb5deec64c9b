//go:build unix

package patch

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func sample() (files, Patch) {
	return files{"a.py": "a", "b.py": "b"}, Patch{{"a.py", new("a"), "A"}, {"p/q/new.py", nil, "N"}, {"b.py", new("b"), "B"}}
}

func expectTree(t *testing.T, root string, want files) {
	t.Helper()
	if got := contents(t, root); !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrite(t *testing.T) {
	before, p := sample()
	root := plant(t, before)
	must(t, os.Chmod(filepath.Join(root, "a.py"), 0o751))
	must(t, p.Write(root))
	expectTree(t, root, files{"a.py": "A", "b.py": "B", "p/q/new.py": "N"})
	if info, err := os.Stat(filepath.Join(root, "a.py")); err != nil || info.Mode() != 0o751 {
		t.Errorf("got %v, %v, want the old mode", info, err)
	}
}

func TestWriteRefuses(t *testing.T) {
	outside := t.TempDir()
	for name, c := range map[string]struct {
		last File
		want string
	}{
		"edited":         {File{"c.py", new("was"), "C"}, "c.py changed since it was read"},
		"edited, unused": {File{"c.py", new("was"), "was"}, "c.py changed"},
		"deleted":        {File{"d.py", new(""), "D"}, "d.py changed"},
		"created":        {File{"c.py", nil, "C"}, "c.py changed"},
		"now a link":     {File{"link.py", new("c"), "C"}, "link.py changed"},
		"now outside":    {File{"out/x.py", nil, "X"}, "leaves the project"},
		"never inside":   {File{"../x.py", nil, "X"}, "leaves the project"},
		"twice":          {File{"a.py", new("a"), "X"}, "twice"},
		"another's home": {File{"p/q", nil, "X"}, "not a regular file"},
	} {
		t.Run(name, func(t *testing.T) {
			before, p := sample()
			before["c.py"] = "c"
			root := plant(t, before)
			must(t, os.Symlink("c.py", filepath.Join(root, "link.py")))
			must(t, os.Symlink(outside, filepath.Join(root, "out")))
			if err := append(p, c.last).Write(root); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			expectTree(t, root, before)
			expectTree(t, outside, files{})
		})
	}
}

// failing fails the renames whose turn, from 0, is chosen.
func failing(chosen func(turn int) bool) func(*os.Root, string, string) error {
	turn := -1
	return func(tree *os.Root, from, to string) error {
		if turn++; chosen(turn) {
			return syscall.EIO
		}
		return tree.Rename(from, to)
	}
}

func TestWriteRollsBack(t *testing.T) {
	before, p := sample()
	for i := range p {
		root := plant(t, before)
		if err := p.write(root, failing(func(turn int) bool { return turn == i })); !errors.Is(err, syscall.EIO) {
			t.Errorf("rename %d: got %v", i, err)
		}
		expectTree(t, root, before)
	}
}

func TestWriteNoticesASaveMeanwhile(t *testing.T) {
	before, p := sample()
	root := plant(t, before)
	err := p.write(root, func(tree *os.Root, from, to string) error {
		return errors.Join(tree.WriteFile("b.py", []byte("saved"), 0o644), tree.Rename(from, to))
	})
	if !errors.Is(err, ErrChanged) {
		t.Errorf("got %v", err)
	}
	expectTree(t, root, files{"a.py": "a", "b.py": "saved"})
}

func TestFailedRollbackKeepsTheOldContent(t *testing.T) {
	before, p := sample()
	root := plant(t, before)
	err := p.write(root, failing(func(turn int) bool { return turn > 0 }))
	if err == nil {
		t.Fatal("no error")
	}
	_, backup, _ := strings.Cut(err.Error(), "its old content is in ")
	expectTree(t, root, files{"a.py": "A", "b.py": "b", backup: "a"})
}
