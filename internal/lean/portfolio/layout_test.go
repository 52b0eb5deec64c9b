package portfolio

import (
	"strings"
	"testing"

	"proofmark/internal/lean/draft"
	"proofmark/internal/lean/session"
)

func TestFilled(t *testing.T) {
	// T is a sorry that is a tactic, and E one that is a term.
	for marked, want := range map[string]string{
		"  · T":                            "  · a\n    b",
		"def t : p := by T -- later":       "def t : p := by\n  a\n  b -- later",
		"def t (h : by x) : p := E\r\nend": "def t (h : by x) : p := by\n  a\n  b\r\nend",
		"  · have h : p := E\n    x":       "  · have h : p := by\n      a\n      b\n    x",
		"| 0 => T":                         "| 0 =>\n  a\n  b",
		"x <;> T":                          "x <;> (a\n       b)",
		"x <;>\n  T":                       "x <;>\n  (a\n   b)",
		"⟨E, h⟩":                           "⟨(by a\n     b), h⟩",
		"calc p := E\n_ = q := h":          "calc p := (by a\n              b)\n_ = q := h",
		"calc p := by T":                   "calc p := by (a\n              b)",
		"p := E\n  _ = q := h":             "p := (by a\n         b)\n  _ = q := h",
		"where f := E":                     "where f := (by a\n               b)",
		"try have := E":                    "try have := (by a\n                b)",
		"{ f := E\n}":                      "{ f := (by a\n           b)\n}",
		"f E E":                            "f (by a\n      b) (by a\n             b)",
		"⟨E, by x\n           y⟩":          "⟨(by a\n     b\n     ), by x\n           y⟩",
	} {
		source := strings.NewReplacer("T", "sorry", "E", "sorry").Replace(marked)
		own, scripts := target{Hole: draft.Hole{Text: source, Line: 1}}, map[int]string{}
		line, column := 1, 0
		for _, c := range marked {
			switch column++; c {
			case '\n':
				line, column = line+1, 0
			case 'T', 'E':
				scripts[len(own.sorries)] = "a\nb"
				own.sorries = append(own.sorries, session.Hole{Line: line, Column: column - 1, EndLine: line, EndColumn: column + 4, IsTactic: c == 'T'})
				column += 4
			}
		}
		if got := own.filled(source, scripts); got != want {
			t.Errorf("%q: got\n%s\nwant\n%s", marked, got, want)
		}
	}
}
