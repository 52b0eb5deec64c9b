package portfolio

import "testing"

func TestScript(t *testing.T) {
	closed := func(head string, names ...string) *proof { return &proof{names: names, tactic: tactic{head: head}} }
	for want, p := range map[string]*proof{
		"cases x <;> omega":                            {tactic: tactic{head: "cases x"}, then: []*proof{closed("omega"), closed("omega", "unused")}},
		"simp only [f, g] at *\nrfl":                   {tactic: tactic{"simp only", []string{"f", "g"}, " at *"}, then: []*proof{closed("rfl")}},
		"split\n· rfl\n· rename_i a ih\n  exact ih":    {tactic: tactic{head: "split"}, then: []*proof{closed("rfl"), closed("exact ih", "a", "ih")}},
		"apply h <;> try assumption\n· omega\n· omega": {tactic: tactic{head: "apply h <;> try assumption"}, then: []*proof{closed("omega"), closed("omega")}},
	} {
		if got := p.String(); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestLayOut(t *testing.T) {
	for _, c := range []struct {
		before, after string
		isTactic      bool
		want          string
	}{
		{"  · ", "", true, "a\n    b"},
		{"theorem t : p := by ", " -- later", true, "\n  a\n  b"},
		{"theorem t : p := ", "", false, "by\n  a\n  b"},
		{"  x <;> ", "", true, "(a\n         b)"},
		{"  ⟨", ", h⟩", false, "(by a\n       b)"},
	} {
		if got := layOut("a\nb", c.before, c.after, c.isTactic); got != c.want {
			t.Errorf("after %q came %q, want %q", c.before, got, c.want)
		}
	}
}
