package lean_test

import (
	"flag"
	"maps"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lean"
	"proofmark/internal/lean/leantest"
)

var all = flag.Bool("all", false, "also run the Lean tests that CI has no time for")

func slow(t *testing.T) {
	if !*all {
		t.Skip("runs with -all")
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tree lays some folders of an archive over each other.
func tree(t *testing.T, project string, folders ...string) lean.Files {
	archive, err := txtar.ParseFile("testdata/" + project + ".txtar")
	must(t, err)
	files := lean.Files{}
	for _, folder := range folders {
		for _, file := range archive.Files {
			if name, ok := strings.CutPrefix(file.Name, folder+"/"); ok {
				files[name] = string(file.Data)
			}
		}
	}
	return files
}

func with(files, changes lean.Files) lean.Files {
	files = maps.Clone(files)
	maps.Copy(files, changes)
	return files
}

func open(t *testing.T, request lean.Request) *lean.Base {
	t.Helper()
	if request.Sandbox == nil {
		request.Sandbox = leantest.Sandbox(t)
	}
	base, err := lean.Open(t.Context(), request)
	must(t, err)
	t.Cleanup(base.Close)
	return base
}

func check(t *testing.T, base *lean.Base, files lean.Files, status verdict.Status) *verdict.Report {
	t.Helper()
	report, err := base.Check(t.Context(), files)
	must(t, err)
	t.Cleanup(func() {
		for _, c := range report.Claims {
			if t.Failed() {
				t.Logf("%s %s (%s) %s:%d: %s", c.Status, c.Subject, c.Name, c.File, c.Line, c.Reason)
			}
		}
	})
	if report.Status != status || report.Accepted != (status == verdict.Proven) {
		t.Errorf("the run is %s, accepted %t; want %s", report.Status, report.Accepted, status)
	}
	return report
}

// claim expects a claim about the subject whose reason holds some words.
func claim(t *testing.T, report *verdict.Report, subject string, status verdict.Status, words string) verdict.Claim {
	t.Helper()
	for _, c := range report.Claims {
		if c.Subject == subject && c.Status == status && strings.Contains(c.Reason, words) {
			return c
		}
	}
	t.Errorf("no claim says that %s is %s with %q", subject, status, words)
	return verdict.Claim{}
}

func noted(t *testing.T, report *verdict.Report, words string) {
	t.Helper()
	if !strings.Contains(strings.Join(report.Notes, "\n"), words) {
		t.Errorf("no note says %q: %q", words, report.Notes)
	}
}

func counts(t *testing.T, report *verdict.Report, obligations, closed, settled int) {
	t.Helper()
	if want := (verdict.LeanCounts{Obligations: obligations, Closed: closed, Settled: settled}); report.Lean.LeanCounts != want {
		t.Errorf("the counts are %+v, want %+v", report.Lean.LeanCounts, want)
	}
}
