package impact_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/txtar"

	"proofmark/internal/lang"
	"proofmark/internal/lang/python"
	"proofmark/internal/lang/python/impact"
	"proofmark/internal/sandbox"
	"proofmark/internal/testneed"
)

var (
	openSandbox = sync.OnceValues(func() (*sandbox.Sandbox, error) { return sandbox.Open(context.Background(), "") })
	findPython  = sync.OnceValues(func() (*python.Interpreter, error) { return python.Find(context.Background(), "python3", ".") })
	// A file spells each difference as «old¦new». It is absent from a side on which it would be "absent".
	difference = regexp.MustCompile(`(?s)«(.*?)¦(.*?)»`)
)

func newRequest(t testing.TB, files map[string]string) impact.Request {
	t.Helper()
	box, boxErr := openSandbox()
	interpreter, err := findPython()
	if err = cmp.Or(boxErr, err); err != nil {
		testneed.Missing(t, "cannot start a worker: %v", err)
	}
	request := impact.Request{Interpreter: interpreter, Sandbox: box, Old: t.TempDir(), New: t.TempDir()}
	request.Skip = func(path string) bool { return strings.HasPrefix(path, "tests/") || strings.Contains(path, "vendored") }
	for name, text := range files {
		if difference.MatchString(text) {
			request.Changed = append(request.Changed, name)
		}
		for tree, side := range map[string]string{request.Old: "$1", request.New: "$2"} {
			if path, text := filepath.Join(tree, name), difference.ReplaceAllString(text, side); text != "absent\n" {
				if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	return request
}

func analyse(t testing.TB, request impact.Request) *lang.Impact {
	t.Helper()
	found, err := impact.Analyse(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func sign(before, after *lang.Place) string {
	switch {
	case before == nil:
		return "+"
	case after == nil:
		return "-"
	default:
		return ""
	}
}

// summarise lists edits as name@lines, and subjects with a star if they are edited and with their affected members.
func summarise(found *lang.Impact) map[string][]string {
	facts := map[string][]string{"reworded": found.Reworded, "unexplained": found.Unexplained, "roots": found.Roots}
	for _, e := range found.Edits {
		parts := []string{sign(e.Old, e.New) + cmp.Or(cmp.Or(e.New, e.Old).Name, "()")}
		for _, line := range e.Lines {
			parts = append(parts, fmt.Sprint(line.Number))
		}
		facts["edits"] = append(facts["edits"], strings.Join(parts, "@"))
	}
	for _, s := range found.Subjects {
		text := sign(s.Old, s.New) + s.Module + "." + s.Name
		if s.IsEdited {
			text += "*"
		}
		if s.Sort == lang.Class {
			affected := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Members)), func(name string) bool { return s.Members[name] == nil })
			text += "{" + strings.Join(affected, ",") + "}"
		}
		facts["subjects"] = append(facts["subjects"], text)
	}
	for _, problem := range found.Broken {
		facts["broken"] = append(facts["broken"], fmt.Sprint(problem.At.File, ":", problem.At.Line))
	}
	return facts
}

// TestCases reads archives in which a file named "case: WHY" lists the wanted facts of the files that follow it.
func TestCases(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	if len(archives) == 0 {
		t.Fatal("found no cases")
	}
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files := map[string]string{}
		for _, file := range slices.Backward(archive.Files) {
			name, isCase := strings.CutPrefix(file.Name, "case: ")
			if !isCase {
				files[file.Name] = string(file.Data)
				continue
			}
			project := files
			files = map[string]string{}
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				facts := summarise(analyse(t, newRequest(t, project)))
				for line := range strings.Lines(string(file.Data)) {
					key, want, _ := strings.Cut(line, ":")
					if got := slices.Sorted(slices.Values(facts[key])); !slices.Equal(got, slices.Sorted(slices.Values(strings.Fields(want)))) {
						t.Errorf("%s: got %v, want%s", key, got, want)
					}
				}
			})
		}
	}
}

func TestWhatLiesBetween(t *testing.T) {
	found := analyse(t, newRequest(t, map[string]string{
		"a.py":  "from b import middle\ndef top(): return middle()\n",
		"b.py":  "from _c import low\ndef middle(): return low()\n",
		"_c.py": "import os\n@staticmethod\ndef low():\n    return «1¦2»\n",
	}))
	if len(found.Subjects) != 2 || found.Subjects[0].Name != "middle" {
		t.Fatalf("got %v, want middle and then top", summarise(found))
	}
	middle, top := found.Subjects[0], found.Subjects[1]
	if !slices.Equal(top.Uses, []*lang.Affected{middle}) || middle.Uses != nil || !slices.Equal(top.Files, []string{"_c.py", "a.py", "b.py"}) {
		t.Errorf("top uses %v in %v, and middle uses %v", top.Uses, top.Files, middle.Uses)
	}
	if got := top.Edits[0].OldSource; got != "@staticmethod\ndef low():\n    return 1" || found.Modules["_c.py"] != "_c" {
		t.Errorf("the old source is %q, and the modules are %v", got, found.Modules)
	}
}

// BenchmarkOneFunction changes one function in a package whose modules each import the one before.
func BenchmarkOneFunction(b *testing.B) {
	for _, size := range [][2]int{{100, 10}, {1000, 10}, {100, 100}} {
		b.Run(fmt.Sprintf("%d files of %d functions", size[0], size[1]), func(b *testing.B) {
			files := map[string]string{"app/__init__.py": ""}
			for i := range size[0] {
				var text strings.Builder
				fmt.Fprintf(&text, "from app import m%d\n", max(i-1, 0))
				for j := range size[1] {
					fmt.Fprintf(&text, "def f%d(x: int) -> int:\n    if x > %d:\n        return m%d.f0(x - 1)\n    return x * 2\n", j, j, max(i-1, 0))
				}
				files[fmt.Sprintf("app/m%d.py", i)] = text.String()
			}
			files["app/m7.py"] = strings.Replace(files["app/m7.py"], "x > 5:", "x «>¦>=» 5:", 1)
			request := newRequest(b, files)
			for b.Loop() {
				if found := analyse(b, request); len(found.Subjects) != 1 {
					b.Fatalf("got %v, want one subject", summarise(found))
				}
			}
		})
	}
}
