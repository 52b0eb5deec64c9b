// Package gotest_test checks Go candidates from end to end, with the real toolchain.
package gotest_test

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/golang/toolchain"
	"proofmark/internal/sandbox"
	"proofmark/internal/testneed"
	"proofmark/internal/verify"
)

var openSandbox = sync.OnceValues(func() (*sandbox.Sandbox, error) { return sandbox.Open(context.Background(), "") })

// newRequest writes a project, and returns the check of its candidate.go against its spec.go.
func newRequest(t *testing.T, files map[string]string) verify.Request {
	t.Helper()
	box, err := openSandbox()
	if err != nil || !box.HasWorkshops() {
		testneed.Missing(t, "no sandbox with workshops: %v", err)
	}
	if _, err := toolchain.Find(t.Context()); err != nil {
		testneed.Missing(t, "%v", err)
	}
	root := testneed.Tree(t, files)
	settings := verify.DefaultSettings()
	settings.NoProofs, settings.BudgetSeconds = true, 60
	return verify.Request{Candidate: filepath.Join(root, "candidate.go"), Spec: filepath.Join(root, "spec.go"), Root: root, Python: "python3", Sandbox: box, Settings: settings}
}

// summaries has a line for each claim, or the error of a check that gave no report.
func summaries(t *testing.T, request verify.Request) (*verdict.Report, []string) {
	t.Helper()
	report, err := verify.Check(t.Context(), request)
	if err != nil {
		return nil, []string{"ERROR " + err.Error()}
	}
	var lines []string
	for _, claim := range report.Claims {
		line := fmt.Sprintf("%s %s | %s | %s | %s | %s:%d", claim.Subject, claim.Status, claim.Reason, claim.Cure, claim.Scope, filepath.Base(claim.File), claim.Line)
		if c := claim.Counterexample; c != nil {
			line += fmt.Sprintf(" | %s | got %s | expected %s |", strings.Join(slices.Concat(c.Setup, c.Before, []string{c.Call}), "; "), c.Got, c.Expected)
			if c.At != nil {
				line += fmt.Sprintf(" at line %d |", c.At.Line)
			}
		}
		lines = append(lines, line)
	}
	return report, lines
}

// expect wants a line for each pin, and a pin for each line. A pin is parts joined by " ... ", the first of which starts its line.
func expect(t *testing.T, lines []string, pins ...string) {
	t.Helper()
	meets := func(line, pin string) bool {
		parts := strings.Split(pin, " ... ")
		return strings.HasPrefix(line, parts[0]) && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) })
	}
	for _, pin := range pins {
		if !slices.ContainsFunc(lines, func(line string) bool { return meets(line, pin) }) {
			t.Errorf("nothing is like: %s", pin)
		}
	}
	for _, line := range lines {
		if !slices.ContainsFunc(pins, func(pin string) bool { return meets(line, pin) }) {
			t.Errorf("unexpected: %.900s", line)
		}
	}
}

// TestCases checks each file under testdata/cases that has "// want: " lines, which are pins. Its spec is
// the one that a "// spec: " line names from the archive's root, or else the spec.go or spec.py beside it.
func TestCases(t *testing.T) {
	t.Parallel()
	archives, _ := filepath.Glob("testdata/cases/*.txtar")
	if len(archives) == 0 {
		t.Fatal("found no cases")
	}
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files := map[string]string{}
		for _, file := range archive.Files {
			files[file.Name] = string(file.Data)
		}
		for candidate, source := range files {
			if pins := comments(source, "want"); len(pins) > 0 {
				t.Run(path.Join(strings.TrimSuffix(filepath.Base(name), ".txtar"), strings.TrimSuffix(candidate, ".go")), func(t *testing.T) {
					t.Parallel()
					request := newRequest(t, files)
					request.Candidate, request.Spec = filepath.Join(request.Root, candidate), ""
					for _, spec := range append(comments(source, "spec"), path.Join(path.Dir(candidate), "spec.go"), path.Join(path.Dir(candidate), "spec.py")) {
						if _, isThere := files[spec]; isThere && request.Spec == "" {
							request.Spec = filepath.Join(request.Root, spec)
						}
					}
					_, lines := summaries(t, request)
					expect(t, lines, pins...)
				})
			}
		}
	}
}

func comments(source, key string) (texts []string) {
	for line := range strings.Lines(source) {
		if text, has := strings.CutPrefix(strings.TrimSpace(line), "// "+key+": "); has {
			texts = append(texts, text)
		}
	}
	return texts
}
