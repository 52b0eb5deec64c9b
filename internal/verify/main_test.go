package verify_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"proofmark/internal/core/verdict"
	"proofmark/internal/sandbox"
	"proofmark/internal/testneed"
	"proofmark/internal/verify"
)

// ampleBudget leaves it to the search's own counts, and not to the machine's load, when a check ends.
const ampleBudget = 60

var openSandbox = sync.OnceValues(func() (*sandbox.Sandbox, error) { return sandbox.Open(context.Background(), "") })

// newRequest writes a project, and returns the check of its candidate.py against its spec.py.
func newRequest(t *testing.T, files map[string]string) verify.Request {
	t.Helper()
	box, err := openSandbox()
	if err != nil {
		testneed.Missing(t, "no sandbox: %v", err)
	}
	root := testneed.Tree(t, files)
	return verify.Request{
		Candidate: filepath.Join(root, "candidate.py"), Spec: filepath.Join(root, "spec.py"), Root: root, Python: "python3", Sandbox: box,
		Settings: verdict.Settings{Require: verdict.Verified, Seed: verify.DefaultSeed, BudgetSeconds: ampleBudget, RelTol: verify.DefaultRelTol, NoProofs: true},
	}
}

// check runs a request that must end in a report of the wanted status.
func check(t *testing.T, request verify.Request, want verdict.Status) *verdict.Report {
	t.Helper()
	report, err := verify.Check(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	if report.Status != want {
		t.Fatalf("got %s, want %s\n%s", report.Status, want, listClaims(report))
	}
	return report
}

// listClaims writes a report's claims as a case would pin them.
func listClaims(report *verdict.Report) string {
	var text strings.Builder
	for _, claim := range report.Claims {
		facts := factsOf(claim)
		for _, key := range factKeys {
			if facts[key] != "" {
				fmt.Fprintf(&text, "# %s: %.300s\n", key, facts[key])
			}
		}
		text.WriteString("\n")
	}
	return text.String()
}
