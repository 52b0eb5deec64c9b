package session_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"proofmark/internal/lean"
	"proofmark/internal/lean/leantest"
	"proofmark/internal/lean/session"
)

const source = `namespace Shop
partial def spin (k : Nat) : Bool := spin (k + 1)
variable (n : Nat)
private def twice := n + n
theorem twice_even : twice n % 2 = 0 := sorry
theorem both (h : 0 < n) : 0 < twice n ∧ n ≠ 0 := by
  constructor
  · sorry
  · sorry
theorem unbound : m = m + 0 := rfl
end Shop
`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSession(t *testing.T) {
	ctx := t.Context()
	base, err := lean.Open(ctx, lean.Request{Base: t.TempDir(), Sandbox: leantest.Sandbox(t), Files: lean.Files{
		"lakefile.toml": "name = \"shop\"\nleanOptions = { autoImplicit = false }\n[[lean_lib]]\nname = \"Shop\"\n",
		"Shop.lean":     "theorem open_one : True := sorry\n",
	}})
	must(t, err)
	defer base.Close()
	s, err := session.Open(ctx, base, nil)
	must(t, err)
	defer s.Close()
	if _, err := s.Try(ctx, 0, []string{"rfl"}, time.Minute); err == nil {
		t.Error("a tactic was tried with no file")
	}
	loaded, err := s.Load(ctx, base.Modules()[0], source)
	must(t, err)
	want := session.Hole{Declaration: "Shop.twice_even", Line: 5, Column: 40, EndLine: 5, EndColumn: 45, Goal: "n : Nat\n⊢ twice n % 2 = 0"}
	if len(loaded.Holes) != 3 || loaded.Holes[0] != want || !loaded.Holes[2].IsTactic {
		t.Fatalf("the holes are %+v", loaded.Holes)
	}
	if !slices.ContainsFunc(loaded.Messages, func(m lean.Message) bool { return m.IsError() && m.Line == 10 }) {
		t.Errorf("the lakefile's autoImplicit was ignored: %v", loaded.Messages)
	}

	t.Run("goals", func(t *testing.T) {
		for at, want := range map[[2]int]string{{7, 2}: "⊢ 0 < twice n ∧ n ≠ 0", {9, 5}: "⊢ n ≠ 0", {5, 41}: "⊢ twice n % 2 = 0"} {
			if goals, err := s.GoalsAt(ctx, at[0], at[1]); len(goals) != 1 || !strings.HasSuffix(goals[0], want) {
				t.Errorf("at %v the goals are %q (%v), want %s", at, goals, err, want)
			}
		}
		if goals, err := s.GoalsAt(ctx, 99, 0); err == nil {
			t.Errorf("past the end are the goals %q", goals)
		}
	})
	t.Run("attempts", func(t *testing.T) {
		for script, complaint := range map[string]string{
			"unfold twice\nomega": "", "grind [twice]": "", "sorry": "rests on a sorry", "exact (": "unexpected end", "exact h.elim": "elim",
			"have := twice_even n\nunfold twice at *\nexact (fun _ => by omega) this": "rests on a sorry",
			"exact (both h).1": "terminates",
			"exact (fun (_ : 1 < 2) => by grind [twice]) (by native_decide)": "not allowed",
		} {
			got, err := s.Try(ctx, 1, []string{script}, time.Minute)
			must(t, err)
			if got[0].Closed != (complaint == "") || !strings.Contains(got[0].Error, complaint) {
				t.Errorf("%q gave %+v, want %q", script, got[0], complaint)
			}
		}
		got, err := s.Try(ctx, 0, []string{"unfold twice"}, time.Minute)
		if err != nil || got[0].Closed || !slices.Equal(got[0].Goals, []string{"n : Nat\n⊢ (n + n) % 2 = 0"}) {
			t.Errorf("unfolding gave %+v, %v", got, err)
		}
	})
	t.Run("search", func(t *testing.T) {
		found, err := s.Search(ctx, "TWICE", 5)
		if err != nil || len(found) != 2 || found[0].Name != "Shop.twice_even" || found[1].Name != "Shop.both" || found[0].Module != "Shop" {
			t.Errorf("found %+v, %v", found, err)
		}
	})
	t.Run("a hang costs one attempt", func(t *testing.T) {
		// The first heeds cancellation. The second does not, and Lean is killed.
		hangs, err := s.Try(ctx, 2, []string{"repeat skip", "have : spin 0 = true := by native_decide"}, 300*time.Millisecond)
		must(t, err)
		after, err := s.Try(ctx, 2, []string{"omega"}, time.Minute)
		must(t, err)
		if hangs[0].Error == "" || hangs[1].Error != lean.OutOfTime || !after[0].Closed {
			t.Errorf("the attempts gave %+v and then %+v", hangs, after)
		}
	})
}
