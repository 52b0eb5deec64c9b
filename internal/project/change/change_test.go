package change_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"proofmark/internal/core/verdict"
	"proofmark/internal/project/change"
	"proofmark/internal/sandbox"
	"proofmark/internal/testneed"
	"proofmark/internal/verify"
)

var openSandbox = sync.OnceValues(func() (*sandbox.Sandbox, error) { return sandbox.Open(context.Background(), "") })

func git(t testing.TB, root string, arguments ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "git", append([]string{"-C", root, "-c", "user.name=test", "-c", "user.email=test@example.test"}, arguments...)...)
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_SYSTEM=/dev/null")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %s", arguments, output)
	}
	return string(output)
}

func write(t testing.TB, root, name, text string) {
	t.Helper()
	path := filepath.Join(root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func commitAll(t testing.TB, root string) {
	t.Helper()
	git(t, root, "init")
	git(t, root, "add", ".")
	git(t, root, "commit", "-m", "base")
}

func newRequest(t testing.TB, root string) change.Request {
	t.Helper()
	box, err := openSandbox()
	venv := os.Getenv("PROOFMARK_TEST_VENV")
	if err != nil || venv == "" {
		testneed.Missing(t, "no sandbox (%v), or PROOFMARK_TEST_VENV names no virtualenv with pytest; run `make test`", err)
	}
	settings := verdict.Settings{Require: verdict.Supported, BudgetSeconds: 10, RelTol: verify.DefaultRelTol, NoProofs: true}
	return change.Request{Request: verify.Request{Root: root, Python: filepath.Join(venv, "bin", "python"), Sandbox: box, Settings: settings}, Folder: "."}
}

// TestCases judges each change under testdata/cases. The README beside that gives the format.
func TestCases(t *testing.T) {
	archives, _ := filepath.Glob("testdata/cases/*.txtar")
	if len(archives) == 0 {
		t.Fatal("found no cases")
	}
	for _, name := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			runCase(t, archive)
		})
	}
}

func runCase(t *testing.T, archive *txtar.Archive) {
	header := map[string][]string{}
	for line := range strings.Lines(string(archive.Comment)) {
		key, text, _ := strings.Cut(strings.TrimSpace(line), ": ")
		header[key] = append(header[key], text)
	}
	old, root := t.TempDir(), t.TempDir()
	layOut := func(root, side string) {
		for _, file := range archive.Files {
			if name, isOfSide := strings.CutPrefix(file.Name, side); isOfSide {
				write(t, root, name, string(file.Data))
			}
		}
	}
	layOut(old, "base/")
	layOut(root, "base/")
	if commitAll(t, root); header["overlay"] == nil {
		git(t, root, "rm", "-r", ".")
		git(t, root, "reset")
	}
	layOut(root, "work/")

	request, words := newRequest(t, root), strings.Fields(strings.Join(header["run"], ""))
	for i, word := range words {
		if request.Refactor = request.Refactor || word == "--refactor"; word == "--allow" {
			request.Allow = append(request.Allow, words[i+1])
		}
	}
	before := git(t, root, "status", "--porcelain", "--ignored")
	report, err := change.Judge(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	if after := git(t, root, "status", "--porcelain", "--ignored"); after != before {
		t.Errorf("the project changed from\n%s\nto\n%s", before, after)
	}
	said := fmt.Sprintln(report.Notes, report.Change.NotExercised)
	for _, claim := range report.Claims {
		said += fmt.Sprintf("%s %s: %s [%s]\n", claim.Status, claim.Subject, claim.Reason, claim.Scope) //nolint:modernize // there are few
		if example := claim.Counterexample; example != nil && claim.Kind == verdict.KindUnchanged && filepath.Ext(claim.File) == ".py" {
			if was := outcome(t, request.Python, old, example); was == outcome(t, request.Python, root, example) {
				t.Errorf("in plain Python both sides give %s for %+v", was, example)
			}
		}
	}
	isRight := slices.Contains(strings.Fields(header["want"][0]), string(report.Status))
	if !isRight || slices.ContainsFunc(header["says"], func(text string) bool { return !strings.Contains(said, text) }) {
		t.Errorf("want %s that says %q, got %s:\n%s", header["want"][0], header["says"], report.Status, said)
	}
	if slices.ContainsFunc(header["omits"], func(text string) bool { return strings.Contains(said, text) }) {
		t.Errorf("want none of %q, got:\n%s", header["omits"], said)
	}
}

func outcome(t *testing.T, python, folder string, example *verdict.Counterexample) string {
	script, _ := filepath.Abs("testdata/differs.py")
	job, _ := json.Marshal(example)
	command := exec.CommandContext(t.Context(), python, "-I", "-B", script)
	command.Dir, command.Stdin = folder, bytes.NewReader(job)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}
