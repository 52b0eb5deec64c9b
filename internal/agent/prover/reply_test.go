package prover

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"proofmark/internal/lean"
	"proofmark/internal/lean/draft"
)

// TestMain fixes the seed, so that a failure is never luck. -rapid.seed=0 draws a new one.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

const lakeSource = `namespace Bag

/-- Adds them up. -/
def total : List Nat → Nat
  | [] => 0
  | x :: rest => x + total rest

def unrelated := "theorem hidden : False := sorry"

theorem total_nil : total [] = 0 := rfl

/-- A doc comment. -/
@[simp] theorem total_append (a b : List Nat) : total (a ++ b) = total a + total b := sorry

theorem total_twice (a : List Nat) : total (a ++ a) = 2 * total a := sorry

end Bag
`

const veroSource = `namespace Bag
abbrev TotalSig := List Nat → Nat
def go (n : Nat) := n
def total : TotalSig :=
-- !benchmark @start code def=total
  fun xs => go xs.length
-- !benchmark @end code def=total
def other : TotalSig := fun _ => 0
end Bag
structure RepoImpl where
  sum : Bag.TotalSig
  other : Bag.TotalSig
def canonical : RepoImpl where
  sum := Bag.total
  other := Bag.other
def spec_a (impl : RepoImpl) : Prop := ∀ xs, 0 ≤ impl.sum xs
def spec_b (impl : RepoImpl) : Prop := impl.sum [] = 1
theorem prove_a : spec_a canonical := by
  sorry
theorem unsat_a : ¬ ∃ impl : RepoImpl, spec_a impl := by
  sorry
theorem prove_b : spec_b canonical := by
  sorry
`

func lineIn(source, part string) int {
	before, _, _ := strings.Cut(source, part)
	return strings.Count(before, "\n") + 1
}

func readerOf(v *view, site string) reader {
	return reader{view: v, asked: filter(v.goals, func(g *goal) bool { return !g.Done }), site: site}
}

// lakeView makes a hole of each theorem that has a sorry.
func lakeView(source string) *view {
	files := lean.Files{"A.lean": source}
	o := outlineOf([]string{"A.lean"}, files, files, false)
	var holes []draft.Hole
	for _, e := range o.entries {
		if lean.HasWord(e.text, "sorry") {
			holes = append(holes, draft.Hole{Name: e.full, Obligation: e.full, Kind: lean.Theorem, File: e.file, Text: e.text, Line: e.line})
		}
	}
	return viewOf(o, holes)
}

func veroView() *view {
	holes := []draft.Hole{{
		Name: "Bag.total", Obligation: "Bag.total", Kind: lean.Definition, File: "A.lean", Done: true,
		Header: "def total : TotalSig :=", Text: "  fun xs => go xs.length\n", Line: lineIn(veroSource, "  fun xs"),
	}}
	for _, name := range []string{"prove_a", "unsat_a", "prove_b"} {
		route, spec, _ := strings.Cut(name, "_")
		line := lineIn(veroSource, "theorem "+name)
		holes = append(holes, draft.Hole{
			Name: name, Obligation: "spec_" + spec, Kind: lean.Spec, Route: lean.Route(route), File: "A.lean",
			Header: strings.Split(veroSource, "\n")[line-1], Text: "  sorry\n", Line: line + 1,
		})
	}
	base := lean.Files{"A.lean": strings.Replace(veroSource, "def go (n : Nat) := n\n", "", 1)}
	return viewOf(outlineOf([]string{"A.lean"}, lean.Files{"A.lean": veroSource}, base, true), holes)
}

func block(code string) string { return "```lean\n" + code + "\n```\n" }

func summaryOf(pieces []*piece, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var parts []string
	for _, p := range pieces {
		parts = append(parts, p.name+strings.Join(p.specs, "+")+" <- "+strings.TrimLeft(p.helpers+"\n"+p.text, "\n"))
	}
	return strings.Join(parts, "\n---\n")
}

func TestRepliesForALakeProject(t *testing.T) {
	const (
		twice     = "theorem total_twice (a : List Nat) : total (a ++ a) = 2 * total a := by\n  simp"
		readTwice = "Bag.total_twice <- " + twice
		one       = "one <- theorem one : 1 = 1 := rfl"
	)
	for name, c := range map[string]struct{ reply, want string }{
		"prose around":       {"It isn't \"hard -- see:\n" + block(twice) + "That proves it.", readTwice},
		"no fence":           {"The lemma is \"simple.\n\n" + twice + "\n\nThis theorem follows by simp.", readTwice},
		"unclosed":           {"Here: ```lean4\n" + twice, readTwice},
		"glued fence":        {"```\n" + twice + "```", readTwice},
		"indented in a list": {"1. Thus:\n" + atMargin(block(twice), 3), readTwice},
		"windows":            {strings.ReplaceAll(block(twice), "\n", "\r\n"), readTwice},
		"other languages":    {"```python\ndef f(): x := 1\n```\n" + block(twice), readTwice},
		"whole file":         {block("import Mathlib\nnamespace Bag\ndef total : List Nat → Nat\n  | _ => 1\n" + twice + "\n#check total\nexample : True := trivial\nend Bag"), readTwice},
		"name in full":       {block(strings.Replace(twice, "theorem total", "lemma Bag.total", 1)), readTwice},
		"last version":       {block(twice+"_all") + block(twice) + block(twice+"\n  sorry") + block("theorem total_twice : True"), readTwice},
		"lemma":              {block("/-- Why. -/\n@[simp]\nlemma one : 1 = 1 := rfl"), "one <- /-- Why. -/\n@[simp]\ntheorem one : 1 = 1 := rfl"},
		"site's namespace":   {block("theorem Bag.one : 1 = 1 := rfl"), one},
		"other namespace":    {block("namespace Aux\n  theorem one : 1 = 1 :=\n    rfl\nend Aux"), "Aux.one <- theorem Aux.one : 1 = 1 :=\n  rfl"},
		"open":               {block("open List\ntheorem one : 1 = 1 := rfl"), "one <- open List in\ntheorem one : 1 = 1 := rfl"},
		"open as a tactic":   {block("theorem one : 1 = 1 := by\n  open List in\n  rfl"), "one <- theorem one : 1 = 1 := by\n  open List in\n  rfl"},
		"planned":            {block("theorem one : 1 = 1 := sorry"), "one <- theorem one : 1 = 1 := by (first | grind | done)"},
		"gaps": {
			block("theorem one (n : Nat) : n = n := by\n  cases n with\n  | zero => sorry -- easy\n  | succ n =>\n    exact f sorry"),
			"one <- theorem one (n : Nat) : n = n := by\n  cases n with\n  | zero => (first | grind | done) -- easy\n  | succ n =>\n    exact f sorry",
		},
		"a cheat is the draft's to refuse": {block("axiom all : False"), "all <- axiom all : False"},
		"echo":                             {block(lakeSource), "error: the reply only repeats what the project has, or leaves its goals as sorry"},
		"prose":                            {"I cannot prove this theorem.", "error: " + errNoLean.Error()},
		"tactics for which goal":           {block("simp"), "error: " + errNoLean.Error()},
	} {
		if got := summaryOf(readerOf(lakeView(lakeSource), "Bag").read(c.reply)); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

func TestRepliesForAVeroProject(t *testing.T) {
	const header = "theorem prove_a : spec_a canonical := "
	for name, c := range map[string]struct{ reply, want string }{
		"whole theorem": {header + "by\n    intro xs\n    omega", "prove_a <-   intro xs\n  omega"},
		"one line":      {header + "by cases h with\n  | a => rfl", "prove_a <-   cases h with\n  | a => rfl"},
		"term":          {header + "fun _ =>\n  Nat.zero_le _", "prove_a <-   exact\n    fun _ =>\n    Nat.zero_le _"},
		"markers":       {header + "by\n-- !benchmark @start proof def=prove_a\n  simp\n-- !benchmark @end proof def=prove_a", "prove_a <-   simp"},
		"namespace":     {"namespace Bag\n" + header + "by simp [total]\nend Bag", "prove_a <-   open Bag in\n  simp [total]"},
		"option":        {"set_option maxRecDepth 999 in\n" + header + "by decide", "prove_a <-   set_option maxRecDepth 999 in\n  decide"},
		"other route":   {header + "by sorry\ntheorem unsat_a : ¬ ∃ impl : RepoImpl, spec_a impl := by simp", "unsat_a <-   simp"},
		"restated": {
			"theorem spec_a (xs) : 0 ≤ Bag.total xs := by omega",
			"prove_a <- theorem prove_a_restated (xs) : 0 ≤ Bag.total xs := by omega\n" +
				"  first | exact prove_a_restated | (unfold spec_a; intros; apply prove_a_restated <;> assumption)",
		},
		"joint": {
			"theorem joint_unsat : ¬ ∃ impl : RepoImpl, spec_a impl ∧ spec_b impl := by simp [spec_a, spec_b]",
			jointName + "spec_a+spec_b <-   simp [spec_a, _root_.spec_b]",
		},
		"code":       {"def total : TotalSig := List.sum", "Bag.total <-   List.sum"},
		"parameters": {"def Bag.total (xs : List Nat) : Nat :=\n  f xs\ntermination_by xs.length", "Bag.total <-   fun (xs : List Nat) =>\n    f xs\ntermination_by xs => xs.length"},
		"equations":  {"def total : List Nat → Nat\n  | [] => 0\n  | x :: r => x + total r", "Bag.total <-   fun\n  | [] => 0\n  | x :: r => x + total r"},
		"same code":  {"def go (n : Nat) := n\ndef total : TotalSig := fun xs => go xs.length\n" + header + "by simp", "prove_a <-   simp"},
		"new helper": {
			"def go (n : Nat) := n + 1\ndef total : TotalSig := fun xs => go xs.length",
			"go <- def go (n : Nat) := n + 1\n---\nBag.total <-   fun xs => go xs.length",
		},
	} {
		if got := summaryOf(readerOf(veroView(), "").read(block(c.reply))); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

func TestAGoalOutsideThePromptsNamespaceOpensIt(t *testing.T) {
	got := summaryOf(readerOf(lakeView(lakeSource+"theorem far : Bag.total [] = 0 := sorry\n"), "Bag").read("theorem far : Bag.total [] = 0 := total_nil"))
	if got != "far <- theorem far : Bag.total [] = 0 := by\n  open Bag in\n  exact\n    total_nil" {
		t.Errorf("it is read as\n%s", got)
	}
}

func TestAMutualBlockFillsEachOfItsHoles(t *testing.T) {
	files := lean.Files{"A.lean": "mutual\ndef ev : Nat → Bool := sorry\ndef od : Nat → Bool := sorry\nend\n"}
	var holes []draft.Hole
	for i, name := range []string{"ev", "od"} {
		holes = append(holes, draft.Hole{Name: name, Obligation: name, Kind: lean.Definition, File: "A.lean", Text: "def " + name + " : Nat → Bool := sorry", Line: i + 2})
	}
	const (
		ev      = "def ev : Nat → Bool\n  | 0 => true\n  | n+1 => od n"
		od      = "def od : Nat → Bool\n  | 0 => false\n  | n+1 => ev n"
		helpers = "mutual\ndef f := 1\ndef g := 2\nend"
	)
	r := readerOf(viewOf(outlineOf([]string{"A.lean"}, files, files, false), holes), "")
	for _, margin := range []int{0, 2} {
		got := summaryOf(r.read(block(helpers + "\nmutual\n" + atMargin(ev+"\n"+od, margin) + "\nend")))
		if got != "f <- "+helpers+"\n---\nev <- "+ev+"\n---\nod <- "+od {
			t.Errorf("it is read as\n%s", got)
		}
	}
}

func TestABareBlockAnswersALoneGoal(t *testing.T) {
	r := readerOf(veroView(), "")
	r.asked = r.asked[:1]
	for _, reply := range []string{"intro xs\nomega", "by\n  intro xs\n  omega", ":= by\n  intro xs\n  omega"} {
		if got := summaryOf(r.read(block(reply))); got != "prove_a <-   intro xs\n  omega" {
			t.Errorf("%q is read as\n%s", reply, got)
		}
	}
}

func TestWrappingChangesNoDeclaration(t *testing.T) {
	bodies := []string{
		" : 1 = 1 := rfl", " (n : Nat := 2) :\n    let k := n; k = n := by\n  intro k\n\n  rfl", " : \"a -- b\" = \"a -- b\" := by\n  /- theorem no : False := x -/\n  rfl",
		" : ∀ n : Nat, n = n\n  | 0 => rfl\n  | _ + 1 => rfl\ntermination_by n => n", " : '\"' = '\"' := by\n  open Nat in\n  rfl",
	}
	prose := rapid.SampledFrom([]string{"", "Here's a \"plan -- in short.", "The theorem below /- is easy:", "**Step 2**: `simp` closes it."})
	rapid.Check(t, func(t *rapid.T) {
		want, reply := map[string]string{}, ""
		isFenced := rapid.Bool().Draw(t, "fenced")
		for i := range rapid.IntRange(1, 5).Draw(t, "lemmas") {
			name, body := fmt.Sprint("fact", i), rapid.SampledFrom(bodies).Draw(t, "body")
			code := rapid.SampledFrom([]string{"theorem ", "lemma "}).Draw(t, "keyword") + name + body
			if rapid.Bool().Draw(t, "as a file") {
				code = "import A\n\nnamespace Bag\n" + code + "\n-- done\nend Bag"
			}
			if isFenced {
				marks := rapid.SampledFrom([]string{"```", "````", "~~~"}).Draw(t, "marks")
				code = marks + rapid.SampledFrom([]string{"", "lean", "Lean4"}).Draw(t, "language") + "\n" + code + "\n" + marks
				code = atMargin(code, rapid.IntRange(0, 4).Draw(t, "margin"))
			}
			want[name], reply = "theorem "+name+body, reply+prose.Draw(t, "prose")+"\n"+code+"\n"
		}
		pieces, err := readerOf(lakeView(lakeSource), "Bag").read(reply)
		got := map[string]string{}
		for _, p := range pieces {
			got[p.name] = p.text
		}
		if err != nil || !maps.Equal(got, want) {
			t.Fatalf("%s\nis read as\n%s", reply, summaryOf(pieces, err))
		}
	})
}

func TestAnyReplyGivesPiecesOrAReason(t *testing.T) {
	words := rapid.SampledFrom(slices.Concat([]string{"\n", "\n", "\n", "\n  ", "\ntheorem ", "\ndef ", "\nlemma ", " := ", " := by ", "\xff", "\t", "\r"}, strings.Fields(
		"``` ```lean theorem instance mutual end namespace open in : := by sorry | => ( ) ⟨ \" ' \\ -- /- /-- -/ @[ ] . _root_. where termination_by "+
			"total total_twice prove_a spec_b joint_unsat go let match")))
	rapid.Check(t, func(t *rapid.T) {
		reply := strings.Join(rapid.SliceOfN(words, 0, 40).Draw(t, "words"), rapid.SampledFrom([]string{"", " "}).Draw(t, "gap"))
		for _, r := range []reader{readerOf(lakeView(lakeSource), "Bag"), readerOf(veroView(), "")} {
			r.asked = r.asked[:rapid.IntRange(1, 2).Draw(t, "goals")]
			pieces, err := r.read(reply)
			if (err == nil) == (len(pieces) == 0) {
				t.Fatalf("%d pieces, and %v", len(pieces), err)
			}
			_, batch := plan(nil).with(pieces)
			if r.submissionOf(batch, r.site, func([]string) string { return "" }); len(batch) != len(pieces) {
				t.Fatalf("%d pieces gave a batch of %d", len(pieces), len(batch))
			}
		}
	})
}
