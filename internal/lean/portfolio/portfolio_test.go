package portfolio_test

import (
	"context"
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lean"
	"proofmark/internal/lean/draft"
	"proofmark/internal/lean/leantest"
	"proofmark/internal/lean/portfolio"
)

var all = flag.Bool("all", false, "also run the Lean tests that CI has no time for")

func slow(t *testing.T) {
	if !*all {
		t.Skip("runs with -all")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, project string, mode lean.Mode) *draft.Draft {
	archive, err := txtar.ParseFile("testdata/" + project + ".txtar")
	must(t, err)
	files := lean.Files{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	base, err := lean.Open(t.Context(), lean.Request{Base: t.TempDir(), Files: files, Mode: mode, Sandbox: leantest.Sandbox(t)})
	must(t, err)
	t.Cleanup(base.Close)
	d, err := draft.Open(t.Context(), base, filepath.Join(t.TempDir(), "out"))
	must(t, err)
	t.Cleanup(d.Close)
	return d
}

func settles(t *testing.T, d *draft.Draft, options portfolio.Options, want ...string) portfolio.Summary {
	t.Helper()
	options.Say = func(step string) { t.Log(step) }
	summary, err := portfolio.Run(t.Context(), d, options)
	must(t, err)
	if got := slices.Sorted(slices.Values(summary.Settled)); !slices.Equal(got, want) {
		t.Fatalf("settled %q, want %q\n%v\n%v", got, want, summary.Stuck, d.Files())
	}
	return summary
}

func statusOf(d *draft.Draft, subject string) verdict.Status {
	claims := d.Report().Claims
	return claims[slices.IndexFunc(claims, func(c verdict.Claim) bool { return c.Subject == subject })].Status
}

func sharesALemma(t *testing.T, d *draft.Draft) {
	t.Helper()
	if lemmas := d.Report().Lean.Lemmas; len(lemmas) != 1 || lemmas[0].Reuse != 2 {
		t.Errorf("the lemmas are %+v, want one under two obligations", lemmas)
	}
}

func TestVeroProofsAndDisproofs(t *testing.T) {
	d := open(t, "ledger", lean.Proof)
	settles(t, d, portfolio.Options{}, "spec_both_ways", "spec_copies", "spec_fee_small", "spec_total_append", "spec_total_reverse")
	sharesALemma(t, d)
	proofs := d.Files()["Ledger/Proof/Book.lean"]
	if statusOf(d, "spec_fee_small") != verdict.Failed || !strings.Contains(proofs, "holds 40") {
		t.Errorf("spec_fee_small is not disproved at 40:\n%s", proofs)
	}
	if statusOf(d, "spec_copies") != verdict.Proven || !strings.Contains(proofs, "induction n generalizing book") {
		t.Errorf("spec_copies is not proved by an induction that generalises:\n%s", proofs)
	}
}

func TestUnsatisfiableSpecWithNoCode(t *testing.T) {
	slow(t)
	d := open(t, "ledger", lean.CodeProof)
	settles(t, d, portfolio.Options{}, "spec_both_ways")
	if statusOf(d, "spec_both_ways") != verdict.Unresolved || !strings.Contains(d.Files()["Ledger/Harness.lean"], "sorry") {
		t.Errorf("want an unsatisfiable spec and no code: %v", d.Files())
	}
}

func TestLakeProject(t *testing.T) {
	slow(t)
	d := open(t, "yard", "")
	summary := settles(t, d, portfolio.Options{Only: []string{"Yard.double_facts"}, Brief: true}, "Yard.double_facts")
	if len(summary.Stuck)+len(summary.Suspect) > 0 {
		t.Errorf("others were tried: %+v", summary)
	}
	summary = settles(t, d, portfolio.Options{}, "Yard.pour_twice", "pour_last")
	sharesALemma(t, d)
	if len(summary.Suspect) != 2 || !strings.HasPrefix(summary.Suspect["Yard.pour_keeps"], "xs = [") {
		t.Errorf("the suspects are %q", summary.Suspect)
	}
	if goals := summary.Stuck["spins"]; len(goals) == 0 || !strings.HasSuffix(goals[0], "⊢ spin n = true") {
		t.Errorf("the stuck goals are %q", summary.Stuck)
	}
}

func TestOddHoles(t *testing.T) {
	slow(t)
	d := open(t, "odd", "")
	summary := settles(t, d, portfolio.Options{Brief: true},
		"aligned", "both", "both.inner", "despite", "later", "outer.inner", "pattern", "rule", "steps", "«my thm»")
	if statusOf(d, "pick") == statusOf(d, "wrong") {
		t.Errorf("pick is not filled: %v", d.Files())
	}
	if !slices.Equal(summary.NeedsCode, []string{"value"}) || summary.IsCutShort {
		t.Errorf("the summary is %+v", summary)
	}
}

func TestADeadlineIsNoError(t *testing.T) {
	slow(t)
	d := open(t, "ledger", lean.Proof)
	ctx, cancel := context.WithDeadline(t.Context(), time.Now())
	defer cancel()
	if summary, err := portfolio.Run(ctx, d, portfolio.Options{}); err != nil || len(summary.Settled) > 0 || !summary.IsCutShort {
		t.Errorf("a run with no time gave %+v, %v", summary, err)
	}
}
