package prover

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"proofmark/internal/lean/draft"
)

func mustRead(t *testing.T, r reader, code string) []*piece {
	t.Helper()
	pieces, err := r.read(block(code))
	if err != nil {
		t.Fatal(err)
	}
	return pieces
}

func piecesNamed(pieces []*piece) string {
	var names []string
	for _, p := range pieces {
		names = append(names, p.name)
	}
	return strings.Join(names, " ")
}

func inBag([]string) string { return "Bag" }

func TestAProofWaitsForItsLemma(t *testing.T) {
	r := readerOf(lakeView(lakeSource), "Bag")
	whole, batch := plan(nil).with(mustRead(t, r, `
theorem total_twice (a : List Nat) : total (a ++ a) = 2 * total a := upper a
theorem upper (a : List Nat) : total (a ++ a) = 2 * total a := by rw [lower]
theorem lower (a b : List Nat) : total (a ++ b) = total a + total b := by
  intro
theorem aside : 1 = 2 := rfl`))
	if got := piecesNamed(batch); got != "lower upper Bag.total_twice aside" {
		t.Fatalf("the order is %s", got)
	}
	left := whole.after(batch, r.submissionOf(batch, "Bag", inBag), draft.Outcome{Refusals: []draft.Refusal{
		{Name: "lower", Reasons: []string{"line 2: no binders\n⊢ the goal"}}, {Name: "upper", Reasons: []string{"it uses lower, which was refused"}},
		{Name: "Bag.total_twice", Reasons: []string{"line 1: Unknown identifier `upper`"}}, {Name: "aside", Reasons: []string{"line 1: not equal"}},
	}})
	refused, waiting := left.shown()
	if len(refused) != 2 || refused[0].Reasons[0] != "at `intro`: no binders\n⊢ the goal" || len(waiting) != 2 || waiting[1].Reasons[0] != "upper" {
		t.Errorf("it shows %q, and as waiting %q", refused, waiting)
	}
	whole, batch = left.with(mustRead(t, r, "theorem lower (a b : List Nat) : total (a ++ b) = total a + total b := by grind"))
	if got := piecesNamed(batch); got != "lower upper Bag.total_twice" {
		t.Errorf("the mended lemma is checked with %s", got)
	}
	if got := piecesNamed(whole.after(batch, submission{}, draft.Outcome{})); got != "aside" {
		t.Errorf("what is left is %s", got)
	}
}

func TestALemmaIsForAllTheGoalsThatItCouldServe(t *testing.T) {
	r := readerOf(lakeView("def f := 1\ntheorem a : f = 1 := sorry\ndef g := f\ntheorem b : g = 1 := sorry\ntheorem c : 2 = 2 := sorry\n"), "")
	s := r.submissionOf(mustRead(t, r, "theorem of_f : f > 0 := x\ntheorem of_g : g > 0 := x\ntheorem over : f > 0 := of_g\ntheorem general : 0 = 0 := rfl"), "", inBag)
	for i, want := range []string{"a b", "b", "b", "a b c"} {
		if got := strings.Join(s.Lemmas[i].For, " "); got != want {
			t.Errorf("%s is for %s, want %s", s.Lemmas[i].Text, got, want)
		}
	}
}

func TestAHelperChangesOnlyWithItsCode(t *testing.T) {
	r := readerOf(veroView(), "")
	const helper = "def go (n : Nat) := n + 1"
	if err := r.checkHelpers(mustRead(t, r, helper)); err == nil || !strings.Contains(err.Error(), "go is a part of Bag.total") {
		t.Errorf("the helper alone gives %v", err)
	}
	pieces := mustRead(t, r, helper+"\ndef total : TotalSig := fun xs => go xs.length")
	if s := r.submissionOf(pieces, "", inBag); r.checkHelpers(pieces) != nil || len(s.Lemmas) != 0 || s.Fills[0].Helpers != helper {
		t.Errorf("with its code it gives %+v", s.Edit)
	}
}

func TestARefusedSwapDoesNotWait(t *testing.T) {
	r := readerOf(veroView(), "")
	refused := plan(mustRead(t, r, "def go (n : Nat) := 1\ndef total : TotalSig := fun _ => go 0"))
	if whole, _ := refused.with(mustRead(t, r, "theorem prove_a : spec_a canonical := by simp [Bag.total, Bag.go]")); piecesNamed(whole) != "prove_a" {
		t.Errorf("the plan is %s", piecesNamed(whole))
	}
}

func promptFor(t *testing.T, p *proving, v *view, goals []*goal) string {
	t.Helper()
	b := p.briefOf(v, goals)
	b.IsCodeProof = len(b.Swappable) > 0
	messages, err := b.messages(strings.NewReplacer("sk-secret", "[key]").Replace)
	if err != nil {
		t.Fatal(err)
	}
	return messages[0].Content + "\n" + messages[1].Content
}

func expect(t *testing.T, text string, isWanted bool, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) != isWanted {
			t.Errorf("%q is wanted: %t, in\n%s", part, isWanted, text)
		}
	}
}

func TestAPromptHasWhatItsGoalsReach(t *testing.T) {
	v := lakeView(lakeSource)
	p := &proving{run: &run{stuck: map[string][]string{"Bag.total_twice": {"⊢ total sk-secret"}}, suspect: map[string]string{"Bag.total_append": "a = [7]"}}}
	first := promptFor(t, p, v, v.goals)
	expect(t, first, true, "namespace Bag\n\n/-- Adds them up. -/\ndef total", "theorem Bag.total_nil : total [] = 0\n", "⊢ total [key]", "a = [7]", "`Bag.total`: Bag.total_append, Bag.total_twice")
	expect(t, first, false, "unrelated", "invariant", "swap", "theorem Bag.total_twice")
	p.isStalled = true
	expect(t, promptFor(t, p, v, v.goals), true, "stall alike, at `Bag.total`", "common invariant")

	v = veroView()
	proofs := promptFor(t, p, v, v.goals[1:2])
	expect(t, proofs, true, "def spec_a", "def total", "def go", "def canonical", "If the code of Bag.total is wrong")
	expect(t, proofs, false, "def other", "spec_b", "!benchmark")
	expect(t, promptFor(t, p, v, v.goals[:1]), true, "Code to write", "abbrev TotalSig", "def spec_a", "def spec_b")
}

func TestAPromptIsBoundedOnABigProject(t *testing.T) {
	var source strings.Builder
	long := strings.Repeat(" + 1\n   ", 700)
	p := &proving{run: &run{stuck: map[string][]string{}, suspect: map[string]string{}}}
	for i := range 120 {
		fmt.Fprintf(&source, "def f%d := f%d%s\ntheorem known%[1]d : f%[1]d = 0%[3]s := x\ntheorem goal%[1]d : f119 = 0%[3]s := sorry\n", i, i-1, long[:i*40])
		name := fmt.Sprint("goal", i)
		p.stuck[name], p.suspect[name] = []string{long, long}, long
		p.plan = append(p.plan, &piece{name: name, text: long, reasons: slices.Repeat([]string{long}, 9)})
	}
	v := lakeView(source.String())
	slices.Reverse(v.goals)
	text := promptFor(t, p, v, groupOf(v.goals))
	if expect(t, text, true, "def f119 := f118", "more are left out"); len(text) > 90<<10 {
		t.Errorf("it has %d bytes", len(text))
	}
}

func TestGoalsAreGroupedByWhatTheyShare(t *testing.T) {
	v := lakeView("def f := 1\ndef g := 2\ndef h := f\ntheorem a : f = 1 := sorry\ntheorem b : g = 2 := sorry\ntheorem c : h = 1 := sorry\ntheorem d : 1 = 1 := sorry\n")
	if got := namesOf(groupOf(v.goals)); !slices.Equal(got, []string{"a", "c"}) {
		t.Errorf("the first group is %q", got)
	}
}
