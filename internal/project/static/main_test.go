package static_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"proofmark/internal/lang/python"
	"proofmark/internal/project"
	"proofmark/internal/project/static"
	"proofmark/internal/sandbox"
	"proofmark/internal/testneed"
)

var openSandbox = sync.OnceValues(func() (*sandbox.Sandbox, error) { return sandbox.Open(context.Background(), "") })

// files are the texts of a tree, by path.
type files map[string]string

func layOut(t testing.TB, tree files) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range tree {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func readBack(root string) files {
	tree := files{}
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, _ error) error {
		if text, err := os.ReadFile(filepath.Join(root, name)); err == nil {
			tree[name] = string(text)
		}
		return nil
	})
	return tree
}

// newRequest is for a whole project if there is no base.
func newRequest(t testing.TB, base, work files) static.Request {
	t.Helper()
	box, err := openSandbox()
	venv := os.Getenv("PROOFMARK_TEST_VENV")
	if err != nil || venv == "" {
		testneed.Missing(t, "no sandbox (%v), or PROOFMARK_TEST_VENV names no virtualenv with ruff; run `make test`", err)
	}
	root := layOut(t, work)
	request := static.Request{Root: root, New: root, Files: slices.Sorted(maps.Keys(work)), Sandbox: box}
	if request.Interpreter, err = python.Find(t.Context(), venv, root); err != nil {
		t.Fatal(err)
	}
	if request.Settings, err = project.SettingsIn(root, "."); err != nil {
		t.Fatal(err)
	}
	if len(base) > 0 {
		names := slices.Concat(request.Files, slices.Collect(maps.Keys(base)))
		slices.Sort(names)
		request.Old, request.Files = layOut(t, base), slices.DeleteFunc(slices.Compact(names), func(name string) bool {
			before, was := base[name]
			after, is := work[name]
			return was == is && before == after
		})
	}
	return request
}

// judge returns a line for each claim and each note.
func judge(t testing.TB, request static.Request) (lines []string) {
	t.Helper()
	result, err := static.Judge(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range result.Claims {
		place := ""
		if c.File != "" {
			place = fmt.Sprintf(" %s:%d", c.File, c.Line)
		}
		lines = append(lines, fmt.Sprintf("%s %s%s %s%s [%s]", c.Status, c.Name, place, c.Reason, c.Scope, c.Cure))
	}
	for _, note := range result.Notes {
		lines = append(lines, "note: "+note)
	}
	return lines
}

// expect wants each line to start as one of those given, in order. A gate that passes need not be given.
func expect(t *testing.T, lines []string, starts ...string) {
	t.Helper()
	rest := starts
	for _, line := range lines {
		if len(rest) > 0 && strings.HasPrefix(line, rest[0]) {
			rest = rest[1:]
		} else if !strings.HasPrefix(line, "SUPPORTED") {
			rest = []string{"no more"}
			break
		}
	}
	if len(rest) > 0 {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(lines, "\n"), strings.Join(starts, "\n"))
	}
}
