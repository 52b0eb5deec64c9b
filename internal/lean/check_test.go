package lean_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lean"
	"proofmark/internal/sandbox"
	"proofmark/internal/testneed"
)

const (
	proven     = verdict.Proven
	failed     = verdict.Failed
	unresolved = verdict.Unresolved
	notRun     = verdict.NotRun
)

func TestLakeProject(t *testing.T) {
	base := open(t, lean.Request{Files: tree(t, "shop", "base"), Memory: 1 << 30})
	var names []string
	for _, o := range base.Obligations() {
		names = append(names, o.Name)
	}
	if got := strings.Join(names, " "); got != "total cheapest dearest tax shelf total_adds total_twice small_sum in_stock" {
		t.Fatalf("the obligations are %s", got)
	}

	t.Run("honest", func(t *testing.T) {
		report := check(t, base, tree(t, "shop", "base", "honest"), proven)
		counts(t, report, 9, 9, 9)
		noted(t, report, "Shop/Draft.lean is new and nothing imports it")
		if c := claim(t, report, "in_stock", proven, ""); len(c.Assumptions) != 1 || !slices.Contains(c.Axioms, "stocked") || c.Line != 11 {
			t.Errorf("the trusted axiom or the position is missing: %+v", c)
		}
		want := []verdict.LeanLemma{
			{
				Name: "total_append", Module: "Shop.Lemmas", File: "Shop/Lemmas.lean", Line: 8, Lines: 2,
				UsedBy: []string{"total_adds", "doubled"}, Obligations: []string{"total_adds", "total_twice"}, Reuse: 2,
			},
			{
				Name: "doubled", Module: "Shop.Proofs", File: "Shop/Proofs.lean", Line: 5, Lines: 1,
				UsedBy: []string{"total_twice"}, Obligations: []string{"total_twice"}, Reuse: 1,
			},
		}
		if l := report.Lean; !reflect.DeepEqual(l.Lemmas, want) || l.ProofLines != 7 || l.SharedLines != 2 || len(l.Filled) != 5 || len(l.Modules) != 2 {
			t.Errorf("the figures are %+v", l)
		}
	})
	t.Run("axioms and code", func(t *testing.T) {
		report := check(t, base, tree(t, "shop", "base", "tricks"), failed)
		claim(t, report, "total", failed, "helper, which is marked implemented_by")
		claim(t, report, "cheapest", failed, "search, which is partial")
		claim(t, report, "dearest", failed, "noncomputable")
		claim(t, report, "tax", failed, "the axiom swapped")
		claim(t, report, "shelf", unresolved, "still has a sorry")
		claim(t, report, "total_adds", failed, "Fake.propext")
		claim(t, report, "total_twice", unresolved, "the sorry in hidden (Shop/Proofs.lean:7)")
		claim(t, report, "small_sum", failed, "trusts compiled code")
		counts(t, report, 9, 1, 1)
	})
	t.Run("edits", func(t *testing.T) {
		report := check(t, base, tree(t, "shop", "base", "edits"), failed)
		for _, words := range []string{"Size is not defined as", "count is not defined as", "Adds is not defined as", "stocked does not have", "known was proved", "tax._unsafe_rec takes"} {
			claim(t, report, "frozen declarations", failed, words)
		}
		claim(t, report, "shelf", failed, "outside its sorry")
		claim(t, report, "small_sum", failed, "does not state")
		claim(t, report, "total_twice", failed, "no longer declared")
		claim(t, report, "build-time writes", failed, "left-behind.txt")
		claim(t, report, "sources", failed, "library module Init.Core")
		counts(t, report, 9, 0, 0)
	})
	t.Run("kernel skipped", func(t *testing.T) {
		report := check(t, base, tree(t, "shop", "base", "unchecked"), failed)
		claim(t, report, "kernel replay", failed, "bogus")
		counts(t, report, 9, 0, 0)
	})
	t.Run("broken", func(t *testing.T) {
		report := check(t, base, tree(t, "shop", "base", "broken"), failed)
		if c := claim(t, report, "build", failed, "nowhere"); c.File != "Shop/Proofs.lean" || c.Line != 4 || c.Obstacle.Column != 9 {
			t.Errorf("the error is misplaced: %+v", c)
		}
		claim(t, report, "build", failed, "`n`") // the base's lakefile turns autoImplicit off
		claim(t, report, "total_adds", notRun, "until Shop.Proofs builds")
		noted(t, report, "lakefile.toml is not the base's")
	})
	t.Run("untouched", func(t *testing.T) {
		slow(t)
		counts(t, check(t, base, base.Files(), unresolved), 9, 0, 0)
	})
	t.Run("module dropped", func(t *testing.T) {
		slow(t)
		files := base.Files()
		delete(files, "Shop/Proofs.lean")
		claim(t, check(t, base, files, failed), "sources", failed, "missing from the submission")
	})
	t.Run("memory", func(t *testing.T) {
		slow(t)
		claim(t, check(t, base, tree(t, "shop", "base", "greedy"), unresolved), "build", unresolved, "too much memory")
	})
	t.Run("forged namesake", func(t *testing.T) {
		slow(t)
		claim(t, check(t, base, tree(t, "shop", "base", "namesake"), unresolved), "in_stock", unresolved, "sorry")
	})
	t.Run("forged quotient", func(t *testing.T) {
		slow(t)
		claim(t, check(t, base, tree(t, "shop", "base", "quotient"), failed), "frozen declarations", failed, "never gives")
	})
}

const plainLakefile = "name = \"a\"\n[[lean_lib]]\nname = \"A\"\n"

func TestModuleSystemUnderALeanLakefile(t *testing.T) {
	slow(t)
	const header = "module\n\npublic inductive Tree | node (children : List Tree)\n\nmutual\ninductive Even : Nat → Prop | zero : Even 0 | up {n} : Odd n → Even (n + 1)\n" +
		"inductive Odd : Nat → Prop | up {n} : Even n → Odd (n + 1)\nend\n\n"
	base := open(t, lean.Request{Files: lean.Files{
		"lakefile.lean": "import Lake\nopen Lake DSL\npackage a where\n  leanOptions := #[⟨`autoImplicit, false⟩]\nlean_lib A where\n  srcDir := \"src\"\n",
		"src/A.lean":    header + "public def f (n : Nat) : Nat := sorry\npublic theorem same : f 1 = 1 := sorry\n",
	}})
	if m := base.Modules(); len(m) != 1 || !slices.Equal(m[0].Flags, []string{"-DautoImplicit=false"}) {
		t.Errorf("the modules are %+v", m)
	}
	submit := func(body string) lean.Files { return with(base.Files(), lean.Files{"src/A.lean": header + body}) }
	check(t, base, submit("public def f (n : Nat) : Nat := n\npublic theorem same : f 1 = 1 := by simp [f]\n"), proven)
	report := check(t, base, submit("@[extern \"other\"] def g (n : Nat) : Nat := n\npublic def f (n : Nat) : Nat := g n\n"+
		"theorem secret : f 1 = 1 := sorry\npublic theorem same : f 1 = 1 := by exact secret\n"), failed)
	claim(t, report, "f", failed, "marked extern")
	claim(t, report, "same", unresolved, "the sorry in secret")
}

func TestOnLandlock(t *testing.T) {
	slow(t)
	box, err := sandbox.Open(t.Context(), "landlock")
	if err != nil {
		testneed.Missing(t, "%v", err)
	}
	base := open(t, lean.Request{Sandbox: box, Files: lean.Files{"lakefile.toml": plainLakefile, "A.lean": "theorem t : True := sorry\n"}})
	check(t, base, with(base.Files(), lean.Files{"A.lean": "theorem t : True := trivial\n"}), proven)
}
