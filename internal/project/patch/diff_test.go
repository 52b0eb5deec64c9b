package patch

import (
	"flag"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"proofmark/internal/testneed"
)

// TestMain fixes the seed, so that a failure is never luck. -rapid.seed=0 draws a new one.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "500")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

type files = map[string]string

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func plant(t *testing.T, tree files) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range tree {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o644))
	}
	return root
}

// contents lists the regular files, and the empty folders with a final slash.
func contents(t *testing.T, root string) files {
	t.Helper()
	tree := files{}
	must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(filepath.Join(root, name))
			tree[name] = string(content)
		} else if inside, _ := os.ReadDir(filepath.Join(root, name)); err == nil && entry.IsDir() && len(inside) == 0 && name != "." {
			tree[name+"/"] = ""
		}
		return err
	}))
	return tree
}

func TestDiffText(t *testing.T) {
	got := Patch{{"a.py", new("x\ny\n"), "x\nz"}, {"same.py", new("x"), "x"}, {"p/new.py", nil, "n\n"}}.Diff()
	const want = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n x\n-y\n+z\n\\ No newline at end of file\n" +
		"diff --git a/p/new.py b/p/new.py\nnew file mode 100644\n--- /dev/null\n+++ b/p/new.py\n@@ -0,0 +1,1 @@\n+n\n"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestOneChangedLineShowsAsOne(t *testing.T) {
	line := rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "d\n", "e\n", "\n"})
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(line, 1, 20).Draw(t, "lines")
		old, at := strings.Join(lines, ""), rapid.IntRange(0, len(lines)-1).Draw(t, "at")
		lines[at] = line.Filter(func(s string) bool { return s != lines[at] }).Draw(t, "line")
		diff := Patch{{"f", &old, strings.Join(lines, "")}}.Diff()
		if strings.Count(diff, "\n-") != 2 || strings.Count(diff, "\n+") != 2 { // with the header's
			t.Fatal(diff)
		}
	})
}

func TestToolsApplyTheDiff(t *testing.T) {
	names := []string{"a.py", "p/q/b.py", "with space.py", "end ", "é😀.py", `q"uote.py`, `back\slash.py`, "-dash.py", "a/b/x b/y.py", "dev/null"}
	pieces := []string{"x\n", "y\n", "z\r\n", "\n", "\r", "w", "\uFEFF", "+++ b\n", "-- a\n", "@@\n", "\\ No newline at end of file\n", "\xff", " \n"}
	content := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 25), func(s []string) string { return strings.Join(s, "") })
	for _, tool := range [][]string{{"git", "apply"}, {"patch", "-p1", "--batch", "--binary"}} {
		t.Run(tool[0], func(t *testing.T) {
			if _, err := exec.LookPath(tool[0]); err != nil {
				testneed.Missing(t, "no %s", tool[0])
			}
			for seed := range 25 {
				var p Patch
				before, after := files{}, files{}
				for i, name := range names {
					old := content.Example(seed*100 + i)
					f := File{name, &old, content.Example(seed*100 + i + 50)}
					switch (seed + i) % 7 {
					case 0:
						f.Old = nil
					case 1:
						f.Old, f.New = nil, ""
					case 2:
						old = ""
					case 3:
						f.New = ""
					case 4:
						f.New = old + "w"
					}
					if p, after[name] = append(p, f), f.New; f.Old != nil {
						before[name] = old
					}
				}
				if seed%2 == 0 {
					slices.Reverse(p)
				}
				cmd := exec.Command(tool[0], tool[1:]...)
				cmd.Dir, cmd.Stdin = plant(t, before), strings.NewReader(p.Diff())
				cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES="+filepath.Dir(cmd.Dir))
				if out, err := cmd.CombinedOutput(); err != nil || !maps.Equal(contents(t, cmd.Dir), after) {
					t.Fatalf("seed %d: %v\n%s\ngot  %q\nwant %q", seed, err, out, contents(t, cmd.Dir), after)
				}
			}
		})
	}
}
