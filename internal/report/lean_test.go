package report_test

import (
	"strings"
	"testing"

	"proofmark/internal/core/verdict"
	"proofmark/internal/report"
)

func TestLeanRunReads(t *testing.T) {
	theorem := func(name string, status verdict.Status, reason string) verdict.Claim {
		return verdict.Claim{Subject: name, File: "A.lean", Line: 1, Name: "theorem", Kind: verdict.KindTheorem, Method: verdict.Kernel, Status: status, Reason: reason}
	}
	counts := verdict.LeanCounts{Obligations: 3, Closed: 1, Settled: 2}
	r := &verdict.Report{
		Claims: []verdict.Claim{
			{
				Subject: "build", Name: "build", File: "B.lean", Line: 1, Kind: verdict.KindIntegrity, Method: verdict.Kernel, Status: verdict.Failed,
				Reason: "unsolved goals\n⊢ False", Obstacle: &verdict.Position{File: "B.lean", Line: 1, Column: 22},
			},
			theorem("closed", verdict.Proven, ""), theorem("open", verdict.Unresolved, "still has a sorry"), theorem("false", verdict.Failed, "is disproved"),
		},
		Sources: []verdict.Source{{Role: verdict.RoleCandidate, Path: "B.lean", Text: "theorem b : False := by skip\n"}},
		Lean: &verdict.Lean{
			Mode: "proof", LeanCounts: counts, Modules: []verdict.LeanModule{{Name: "A", LeanCounts: counts}},
			Lemmas: []verdict.LeanLemma{{Name: "common", Reuse: 2}, {Name: "once", Reuse: 1}}, ProofLines: 8, SharedShare: 0.25,
		},
	}
	r.Conclude()
	var text, markdown strings.Builder
	if report.Text(&text, r, report.Options{}) != nil || report.Markdown(&markdown, r) != nil {
		t.Fatal("the report was not written")
	}
	for _, page := range []string{text.String(), markdown.String()} {
		for _, want := range []string{
			"build: unsolved goals", "B.lean:1:22", "Lean says  ⊢ False", "false is disproved", "still has a sorry", "A: 1 of 3 closed, 2 settled",
			"2 added, 1 shared; those hold 25% of 8 proof lines", "common, under 2 obligations", "failed, with 1 of 3 obligations closed, 2 settled",
		} {
			if !strings.Contains(page, want) {
				t.Errorf("%q is missing from\n%s", want, page)
			}
		}
	}
}
