package lean_test

import (
	"testing"

	"proofmark/internal/lean"
)

const (
	counterCode   = "Counter/Harness.lean"
	counterProofs = "Counter/Proof/Step.lean"
)

func prove(t *testing.T, files lean.Files, proofs map[string]string) {
	for theorem, tactics := range proofs {
		must(t, files.SetSlot(lean.Slot{File: counterProofs, Key: "proof", Def: theorem}, "  "+tactics))
	}
}

func TestVeroProofMode(t *testing.T) {
	base := open(t, lean.Request{Files: tree(t, "counter", "base")})
	files := base.Files()
	prove(t, files, map[string]string{
		"prove_keeps":    "have := Counter.listed; intro n; simp only [canonical, step]; split <;> omega",
		"disprove_grows": "exact fun h => absurd (h 9) (by decide)",
		"prove_one":      "exact (fun (_ : 1 ≤ 2) => rfl) Counter.unlisted",
	})
	files[counterProofs] = "-- another tool's heading\n\n" + files[counterProofs] + "text outside the slots is not Lean"
	files["Counter/Spec/Step.lean"] = "nor is this"
	report := check(t, base, files, failed)
	_, line, err := files.Slot(base.Obligations()[0].Routes[0].Proof)
	must(t, err)
	if c := claim(t, report, "spec_keeps", proven, ""); c.Line != line-2 {
		t.Errorf("spec_keeps is at line %d, and its proof at %d", c.Line, line)
	}
	claim(t, report, "spec_grows", failed, "a defect of the reference or of the spec")
	claim(t, report, "spec_one", failed, "Counter.unlisted")
	claim(t, report, "spec_zero", unresolved, "sorry")
	counts(t, report, 5, 1, 2)
	noted(t, report, "Counter/Spec/Step.lean is new or edited")
	if l := report.Lean; l.Pinned != "4.1.0" || l.Version != base.Toolchain().Version || l.Mode != "proof" || l.Format != "vero" {
		t.Errorf("the report says %+v", l)
	}

	t.Run("reference edited", func(t *testing.T) {
		slow(t)
		must(t, files.SetSlot(lean.Slot{File: counterCode, Key: "code", Def: "step"}, "  n + 1"))
		report := check(t, base, files, failed)
		claim(t, report, "sources", failed, "frozen in mode proof")
		counts(t, report, 5, 0, 0)
	})
}

func TestVeroCodeProofMode(t *testing.T) {
	base := open(t, lean.Request{Files: tree(t, "counter", "base"), Mode: lean.CodeProof})
	files, code := base.Files(), base.Obligations()[0]
	if text, _, err := files.Slot(code.Slot); err != nil || code.Kind != lean.Definition || text != "  sorry\n" {
		t.Fatalf("the first obligation is %+v, with %q (%v)", code, text, err)
	}
	must(t, files.SetSlot(code.Slot, "  n + 1"))
	prove(t, files, map[string]string{
		"prove_keeps": "exact Nat.le_succ",
		"sat_grows":   "exact ⟨canonical, Nat.lt_succ_self⟩",
		"unsat_never": "exact fun ⟨_, h⟩ => Nat.not_lt_zero _ h",
		"sat_zero":    "exact ⟨⟨id⟩, rfl⟩",
		"sat_one":     "exact ⟨canonical, rfl⟩",
	})
	joint := base.Joint()
	must(t, files.SetSlot(joint.Solution, "-- specs=[spec_zero, spec_one]"))
	must(t, files.SetSlot(joint.Proof, "  intro ⟨_, a, b⟩\n  exact absurd (a.symm.trans b) (by decide)"))
	report := check(t, base, files, unresolved)
	claim(t, report, "step", proven, "")
	claim(t, report, "spec_keeps", proven, "")
	claim(t, report, "spec_grows", unresolved, "only shown to be satisfiable")
	claim(t, report, "spec_never", unresolved, "a defect of the spec")
	claim(t, report, "spec_zero", unresolved, "spec_zero and spec_one together")
	claim(t, report, "tests", "SUPPORTED", "")
	counts(t, report, 5, 1, 4)

	t.Run("joint claim restated", func(t *testing.T) {
		slow(t)
		files := with(files, nil)
		must(t, files.SetSlot(joint.Aux, "macro_rules | `($_a ∧ $_b) => `(False)"))
		must(t, files.SetSlot(joint.Proof, "  exact fun ⟨_, h⟩ => h"))
		claim(t, check(t, base, files, failed), "frozen declarations", failed, "joint_unsat.spec_zero.spec_one does not state")
	})
	t.Run("tests fail", func(t *testing.T) {
		slow(t)
		files := base.Files()
		must(t, files.SetSlot(code.Slot, "  n"))
		claim(t, check(t, base, files, failed), "tests", failed, "did not evaluate to `true`")
	})
}
