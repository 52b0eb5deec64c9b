package draft

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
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

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, project string, mode lean.Mode) *Draft {
	archive, err := txtar.ParseFile(project)
	must(t, err)
	files := lean.Files{}
	for _, file := range archive.Files {
		files[strings.TrimPrefix(file.Name, "base/")] = string(file.Data)
	}
	base, err := lean.Open(t.Context(), lean.Request{Files: files, Mode: mode, Sandbox: leantest.Sandbox(t)})
	must(t, err)
	t.Cleanup(base.Close)
	d, err := Open(t.Context(), base, filepath.Join(t.TempDir(), "out"))
	must(t, err)
	t.Cleanup(d.Close)
	return d
}

// apply expects some obligations to be newly settled, and exactly these pieces to be refused, each with some words.
func apply(t *testing.T, d *Draft, edit Edit, settled string, refused map[string]string) Outcome {
	t.Helper()
	outcome, err := d.Apply(t.Context(), edit)
	must(t, err)
	if got := strings.Join(outcome.Settled, " "); got != settled {
		t.Errorf("settled %q, want %q", got, settled)
	}
	for _, refusal := range outcome.Refusals {
		if words, ok := refused[refusal.Name]; !ok || !strings.Contains(strings.Join(refusal.Reasons, "\n"), words) {
			t.Errorf("%s was refused with %q, want %q", refusal.Name, refusal.Reasons, words)
		}
	}
	if len(outcome.Refusals) != len(refused) {
		t.Errorf("refused %+v, want %v", outcome.Refusals, refused)
	}
	written, err := lean.ReadFiles(d.folder.path)
	must(t, err)
	if !maps.Equal(written, d.Files()) || !d.Build().OK() {
		t.Errorf("the folder is not the draft, or does not build: %v", written)
	}
	return outcome
}

const twiceEq = "theorem twice_eq (n : Nat) : twice n = 2 * n := by\n  induction n <;> simp_all [twice] <;> omega"

func TestKeepsTheGoodPartsOfAnEdit(t *testing.T) {
	d := start(t, "testdata/stack.txtar", "")
	apply(t, d, Edit{
		Lemmas: []Lemma{
			{Text: twiceEq},
			{Text: "theorem wrong : twice 1 = 3 := by\n  skip\n  decide"},
			{Text: "theorem near (n : Nat) : n ≤ 2 * n := by omega", For: []string{"Même.twice_grows"}},
		},
		Fills: []Fill{
			{Hole: "Même.twice_even", Text: "theorem twice_even (n : Nat) : twice n % 2 = 0 := by rw [twice_eq]; omega"},
			{Hole: "Même.twice_grows", Text: "theorem twice_grows (n : Nat) : n ≤ twice n := twice_eq n ▸ near n"},
			{Hole: "Même.twice_small", Text: "theorem twice_small : twice 2 < 5 := by native_decide"},
			{Hole: "twice_adds", Text: "theorem twice_adds (a b : Nat) : twice (a + b) = twice a + twice b := by simp only [twice_eq]; omega"},
			{Hole: "twice_one", Text: "theorem twice_one : twice 1 = 2 := absurd wrong (by decide)"},
			{Hole: "total_nil", Text: "theorem total_nil : True := trivial"},
			{Hole: "nowhere", Text: "rfl"},
		},
	}, "Même.twice_even Même.twice_grows twice_adds", map[string]string{
		"wrong": "line 3: ", "twice_one": "uses wrong", "Même.twice_small": "native_decide", "total_nil": "base", "nowhere": "no such hole",
	})
	for _, kept := range []string{"/-- Doubling is even. -/\n@[simp] theorem twice_even", "omega\n\nset_option maxRecDepth 900 in\ntheorem twice_grows"} {
		if !strings.Contains(d.files["Stack/Even.lean"], kept) {
			t.Errorf("%q is not in\n%s", kept, d.files["Stack/Even.lean"])
		}
	}
	if lemma := d.Report().Lean.Lemmas[0]; lemma.Module != "Stack.Code" || lemma.Reuse != 3 {
		t.Errorf("the shared lemma is %+v", lemma)
	}

	t.Run("folder", func(t *testing.T) { testFolder(t, d) })
}

func testFolder(t *testing.T, d *Draft) {
	out, base := d.folder.path, d.base
	refuses := func(path, words string) {
		t.Helper()
		if _, err := openFolder(path, base); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	refuses(out, "another run")
	refuses(filepath.Join(out, "Stack"), "not empty")

	// A kill after the first of two files.
	now := d.Files()
	killed := d.folder.record
	for _, name := range []string{"Stack/Code.lean", "Stack/Sum.lean"} {
		now[name] += "-- more\n"
		killed.Pending = append(killed.Pending, change{name, verdict.Digest(d.files[name]), []byte(now[name])})
	}
	must(t, d.folder.save(killed))
	must(t, os.WriteFile(filepath.Join(out, "Stack/Code.lean"), []byte(now["Stack/Code.lean"]), 0o644))
	d.folder.close()
	again, err := openFolder(out, base)
	must(t, err)
	defer again.close()
	if written, _ := lean.ReadFiles(out); !maps.Equal(written, now) || !again.resumed {
		t.Errorf("the change was not finished: %v", written)
	}

	must(t, os.WriteFile(filepath.Join(out, "Stack/Sum.lean"), []byte("-- mine"), 0o644))
	err = again.write(now, d.files, nil, nil)
	if written, _ := lean.ReadFiles(out); err == nil || written["Stack/Sum.lean"] != "-- mine" || written["Stack/Code.lean"] != now["Stack/Code.lean"] {
		t.Errorf("a user's edit was not respected: %v, %v", err, written)
	}
}

func TestSwapsOnlyWithoutLoss(t *testing.T) {
	slow(t)
	d := start(t, "testdata/stack.txtar", "")
	outcome := apply(t, d, Edit{
		Lemmas: []Lemma{{Text: "theorem total_eq (xs) : total xs = go xs := by unfold total; rfl"}},
		Fills: []Fill{
			{Hole: "total", Text: "def total (xs : List Nat) : Nat := go xs", Helpers: "def go (_ : List Nat) : Nat := 0"},
			{Hole: "total_nil", Text: "theorem total_nil : total [] = 0 := by rw [total_eq]; rfl"},
			{Hole: "twice_one", Text: "theorem twice_one : twice 1 = 2 := (fun _ => rfl) total_one"},
			{Hole: "Même.twice_small", Text: "theorem twice_small : twice 2 < 5 := by exact ("},
		},
	}, "total_nil", map[string]string{"twice_one": "total_one", "Même.twice_small": "unexpected"})
	if !slices.Equal(outcome.Filled, []string{"total"}) {
		t.Errorf("filled %v", outcome.Filled)
	}
	swap := Fill{Hole: "total", Text: "def total (xs : List Nat) : Nat := xs.sum"}
	apply(t, d, Edit{Fills: []Fill{swap}}, "", map[string]string{"total": "it breaks Stack/Sum.lean"})
	apply(t, d, Edit{Fills: []Fill{
		swap, {Hole: "total_nil", Text: "theorem total_nil : total [] = 0 := rfl"}, {Hole: "total_one", Text: "theorem total_one : total [1] = 1 := rfl"},
	}}, "total_one", nil)
	d.Close()
	resumed, err := Open(t.Context(), d.base, d.folder.path)
	must(t, err)
	defer resumed.Close()
	if !slices.Equal(resumed.Swapped(), []string{"total"}) || resumed.Report().Lean.Closed != 3 || strings.Contains(resumed.files["Stack/Code.lean"], "total_eq") {
		t.Errorf("swapped %v in %v", resumed.Swapped(), resumed.files)
	}
}

func TestSlots(t *testing.T) {
	slow(t)
	archive, err := txtar.ParseFile("../testdata/counter.txtar")
	must(t, err)
	archive.Files = append(archive.Files, txtar.File{Name: "base/Counter/Spec/More.lean", Data: []byte(
		"import Counter.Harness\ndef spec_two (impl : RepoImpl) : Prop := impl.step 1 = 2\ndef spec_three (impl : RepoImpl) : Prop := impl.step 2 = 3\n")})
	project := filepath.Join(t.TempDir(), "two.txtar")
	second := `}, {"name": "More", "specs": ["spec_two", "spec_three"]}]}]`
	must(t, os.WriteFile(project, []byte(strings.Replace(string(txtar.Format(archive)), "}]}]", second, 1)), 0o644))

	d := start(t, project, lean.CodeProof)
	if hole := d.hole("step"); hole.Header != "def step (n : Nat) : Nat :=" || hole.Text != "  sorry\n" {
		t.Errorf("the hole is %+v", hole)
	}
	apply(t, d, Edit{Fills: []Fill{{Hole: "step", Text: "n"}}}, "", map[string]string{"step": "Counter/Test.lean"})
	apply(t, d, Edit{
		Lemmas: []Lemma{{Text: "theorem step_eq (n) : canonical.step n = n + 1 := rfl", For: []string{"prove_grows", "prove_keeps"}}},
		Fills: []Fill{
			{Hole: "step", Text: "n + one", Helpers: "def one := 1"},
			{Hole: "prove_grows", Text: "intro n\nrw [step_eq]\nomega"},
			{Hole: "prove_keeps", Text: "intro n"},
			{Hole: "unsat_never", Text: "simp [spec_never]"},
			{Hole: "sat_zero", Text: "exact ⟨⟨fun _ => 0⟩, rfl⟩"},
		},
	}, "spec_grows spec_never", map[string]string{"prove_keeps": "unsolved goals", "sat_zero": "only shown to be satisfiable"})
	apply(t, d, Edit{
		Fills: []Fill{
			{Hole: "prove_two", Text: "exact step_eq 1"},
			{Hole: "sat_zero", Text: "exact ⟨⟨fun _ => 0⟩, rfl⟩"},
			{Hole: "sat_one", Text: "exact ⟨⟨fun _ => 1⟩, rfl⟩"},
		},
		Joint: &Joint{[]string{"spec_zero", "spec_one"}, "rintro ⟨impl, zero, one⟩\nexact absurd (zero.symm.trans one) (by decide)"},
	}, "spec_two spec_zero spec_one", nil)
	apply(t, d, Edit{
		Lemmas: []Lemma{{Text: "theorem third : spec_three canonical := rfl"}},
		Fills:  []Fill{{Hole: "prove_three", Text: "exact third"}},
	}, "spec_three", nil)
}

func project(t *testing.T, files string) string {
	path := filepath.Join(t.TempDir(), "project.txtar")
	must(t, os.WriteFile(path, []byte("-- lakefile.toml --\nname = \"p\"\n[[lean_lib]]\nname = \"P\"\n"+files), 0o644))
	return path
}

func TestSharesLemmasAboutUnrelatedModules(t *testing.T) {
	slow(t)
	d := start(t, project(t, `-- P/X.lean --
def x := 1
-- P/Y.lean --
def y := 2
-- P/A.lean --
/- Copyright -/
import P.X
import P.Y -- too
theorem a : x < y := sorry
-- P/B.lean --
import P.Y
import P.X
theorem b : x ≤ y := sorry
theorem c : x ≠ y := sorry
`), "")
	apply(t, d, Edit{
		Lemmas: []Lemma{{Text: "theorem less : x < y := by decide"}, {Text: "theorem most : x ≤ y := Nat.le_of_lt less"}},
		Fills:  []Fill{{Hole: "a", Text: "theorem a : x < y := less"}},
	}, "a", nil)
	apply(t, d, Edit{
		Lemmas: []Lemma{
			{Text: "theorem less : 1 < 2 := by decide"},
			{Text: "theorem apart : x ≠ y := Nat.ne_of_lt less", For: []string{"a", "c"}},
		},
		Fills: []Fill{{Hole: "b", Text: "theorem b : x ≤ y := most"}, {Hole: "c", Text: "theorem c : x ≠ y := apart"}},
	}, "b c", map[string]string{"less": "another statement"})
	if len(d.modules) != 5 {
		t.Errorf("want one new module in %v", d.files)
	}

	must(t, os.WriteFile(filepath.Join(d.folder.path, "P/X.lean"), []byte("def x := 0"), 0o644))
	if report, err := d.FinalReport(t.Context()); err != nil || report.Status != verdict.Failed {
		t.Errorf("the edited folder is %v (%v)", report, err)
	}
}

func TestFindsThePieceThatBreaksSomethingElse(t *testing.T) {
	slow(t)
	d := start(t, project(t, `-- P.lean --
def x := 1
theorem a : x = 1 := sorry
theorem b : 0 < x := sorry
theorem kept : x + 0 = 1 := by simp; rfl
`), "")
	apply(t, d, Edit{
		Lemmas: []Lemma{{Text: "@[simp] theorem harmless : x < 3 := by decide"}, {Text: "@[simp] theorem eager : x = 1 := rfl"}},
		Fills:  []Fill{{Hole: "a", Text: "theorem a : x = 1 := rfl"}, {Hole: "b", Text: "theorem b : 0 < x := by decide"}},
	}, "a b", map[string]string{"eager": "it breaks P.lean"})
}
