// Package jstest_test checks JavaScript and TypeScript candidates from end to end, with the real Node.
package jstest_test

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/javascript"
	"proofmark/internal/sandbox"
	"proofmark/internal/testneed"
	"proofmark/internal/verify"
)

var openSandbox = sync.OnceValues(func() (*sandbox.Sandbox, error) { return sandbox.Open(context.Background(), "") })

// newRequest writes a project, and returns the check of one of its files against another.
func newRequest(t *testing.T, files map[string]string, candidate, spec string) verify.Request {
	t.Helper()
	box, err := openSandbox()
	if err != nil || !box.HasWorkshops() {
		testneed.Missing(t, "no native sandbox: %v", err)
	}
	if _, err := javascript.FindNode(t.Context()); err != nil {
		testneed.Missing(t, "%v", err)
	}
	if _, err := javascript.FindCompiler(""); err != nil {
		testneed.Missing(t, "%v", err)
	}
	request := verify.Request{
		Root: testneed.Tree(t, files), Python: "python3", Sandbox: box,
		Settings: verdict.Settings{Require: verdict.Verified, Seed: verify.DefaultSeed, BudgetSeconds: 60, RelTol: verify.DefaultRelTol},
	}
	if request.Candidate = filepath.Join(request.Root, candidate); spec != "" {
		request.Spec = filepath.Join(request.Root, spec)
	}
	return request
}

func check(t *testing.T, request verify.Request, want verdict.Status) *verdict.Report {
	t.Helper()
	report, err := verify.Check(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	if report.Status != want {
		t.Errorf("got %s, want %s\n%s", report.Status, want, listClaims(report))
	}
	return report
}

// listClaims has a line for each claim.
func listClaims(report *verdict.Report) string {
	var text strings.Builder
	for _, claim := range report.Claims {
		fmt.Fprintf(&text, "%s %s at %s:%d; %s; %s; over %s", claim.Subject, claim.Status, path.Base(claim.File), claim.Line, claim.Reason, claim.Cure, claim.Scope)
		if c := claim.Counterexample; c != nil {
			fmt.Fprintf(&text, "; %.300s wants %.300s, got %.300s", strings.Join(append(c.Before, c.Call), "; "), c.Expected, c.Got)
			if c.At != nil {
				fmt.Fprintf(&text, " from %s:%d:%d", path.Base(c.At.File), c.At.Line, c.At.Column)
			}
		}
		text.WriteString("\n")
	}
	return text.String()
}

var directive = regexp.MustCompile(`(?m)^// (want|spec|budget|says): (.*)$`)

// TestCases checks each file under testdata/cases that has a line "// want: STATUS", which every subject must get.
// "// spec:" names its spec, if that is not the archive's first file, and the claims must hold each "// says:".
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
			if strings.Contains(source, "// want: ") {
				t.Run(path.Join(strings.TrimSuffix(filepath.Base(name), ".txtar"), candidate), func(t *testing.T) {
					t.Parallel()
					runCase(t, files, candidate, archive.Files[0].Name)
				})
			}
		}
	}
}

func runCase(t *testing.T, files map[string]string, candidate, spec string) {
	options, phrases := map[string]string{"spec": spec}, []string(nil)
	for _, match := range directive.FindAllStringSubmatch(files[candidate], -1) {
		if options[match[1]] = match[2]; match[1] == "says" {
			phrases = append(phrases, match[2])
		}
	}
	request, want := newRequest(t, files, candidate, strings.TrimSuffix(options["spec"], "none")), verdict.Status(options["want"])
	_, _ = fmt.Sscan(options["budget"], &request.Settings.BudgetSeconds)
	report := check(t, request, want)
	claims := listClaims(report)
	if want != verdict.Verified && len(phrases) == 0 {
		t.Error("the case does not say why")
	}
	for _, subject := range report.Subjects {
		if subject.Status != want {
			t.Errorf("%s is %s, want %s", subject.Name, subject.Status, want)
		}
	}
	for _, phrase := range phrases {
		if !strings.Contains(claims, phrase) {
			t.Errorf("no claim says %q", phrase)
		}
	}
	if t.Failed() || os.Getenv("SHOW") != "" {
		t.Log("the claims were:\n" + claims)
	}
}
