package portfolio

import (
	"strings"
	"testing"
)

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

func TestFreshNamesNeedNoQuotes(t *testing.T) {
	for stem, want := range map[string]string{"A.get?_acc": "get_acc", "A.«my-fn 2»_eq": "myfn2_eq", "«2 x»_eq": "law2x_eq", "«я»_eq": "law_eq"} {
		if got := new(run).freshName(stem); got != want {
			t.Errorf("%s gives %s, want %s", stem, got, want)
		}
	}
}

func TestARefusalIsOneShortLine(t *testing.T) {
	if got := oneLine("unsolved goals\nk : Nat\n⊢ k = k"); got != "unsolved goals k : Nat ⊢ k = k" {
		t.Errorf("got %q", got)
	}
	if got := oneLine(strings.Repeat("⊢", 999)); got != strings.Repeat("⊢", 300)+"..." {
		t.Errorf("got %q", got)
	}
}
