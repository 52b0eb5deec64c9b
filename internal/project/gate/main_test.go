package gate

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"proofmark/internal/lang"
	"proofmark/internal/lang/python"
	"proofmark/internal/sandbox"
	"proofmark/internal/testneed"
)

func TestMain(m *testing.M) {
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// files are sources by path. In a change, gone removes one.
type files map[string]string

const gone = "\x00"

func (f files) with(change files) files {
	merged := maps.Clone(f)
	maps.Copy(merged, change)
	maps.DeleteFunc(merged, func(_, content string) bool { return content == gone })
	return merged
}

func (f files) write(t *testing.T) string {
	tree := t.TempDir()
	for name, content := range f {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(tree, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(tree, name), []byte(content), 0o644))
	}
	return tree
}

func requestFor(t *testing.T, backend string, base, change files) Request {
	venv := os.Getenv("PROOFMARK_TEST_VENV")
	if venv == "" {
		testneed.Missing(t, "PROOFMARK_TEST_VENV names no virtualenv with pytest; run `make test`")
	}
	interpreter, err := python.Find(t.Context(), venv, t.TempDir())
	must(t, err)
	box, err := sandbox.Open(t.Context(), backend)
	if err != nil {
		testneed.Missing(t, "%v", err)
	}
	return Request{
		Root: t.TempDir(), Old: base.write(t), New: base.with(change).write(t), Changed: slices.Sorted(maps.Keys(change)),
		Roots: []string{"src"}, Interpreter: interpreter, Sandbox: box, Timeout: 2 * time.Minute,
		Env: []string{"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"}, // Hypothesis's plugin would double the time
	}
}

func judge(t *testing.T, request Request) Result {
	t.Helper()
	g, err := Begin(t.Context(), request)
	must(t, err)
	result, err := g.Judge(t.Context())
	must(t, err)
	return result
}

// want compares a result with lines of "STATUS kind subject: reason" or "note: text", each given by its start.
func want(t *testing.T, result Result, starts ...string) {
	t.Helper()
	var got, tracebacks []string
	for _, c := range result.Claims {
		got = append(got, fmt.Sprintf("%s %s %s: %s%s", c.Status, c.Kind, c.Subject, c.Reason, c.Scope))
		tracebacks = append(tracebacks, c.Traceback)
	}
	for _, note := range result.Notes {
		got = append(got, "note: "+note)
	}
	if !slices.EqualFunc(got, starts, strings.HasPrefix) {
		t.Errorf("got\n%s\nwant\n%s\n%s", strings.Join(got, "\n"), strings.Join(starts, "\n"), strings.Join(tracebacks, "\n"))
	}
}

// marked returns the lines of a source that end in a comment, and those of them whose comment says "run".
func marked(file, source string) (wanted []lang.Line, run map[lang.Line]bool) {
	run = map[lang.Line]bool{}
	for i, text := range strings.Split(source, "\n") {
		if _, comment, ok := strings.Cut(text, "  # "); ok {
			wanted = append(wanted, lang.Line{File: file, Number: i + 1})
			if comment == "run" {
				run[wanted[len(wanted)-1]] = true
			}
		}
	}
	return wanted, run
}

func allowing(names ...string) func(string) bool {
	return func(name string) bool { return slices.Contains(names, name) }
}
