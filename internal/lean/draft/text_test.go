package draft

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"proofmark/internal/lean"
)

func TestCommandStart(t *testing.T) {
	// ^ is where the command starts, and $ where the declaration does.
	for _, marked := range []string{
		"def a := 1\n\n^$theorem b",
		"def a := 1\n^open A in -- why\nset_option x true in\n\n  $theorem b",
		"^open A in $theorem b",
		"open A in\ndef a := 1\n^$theorem b",
		"^open A in\nmutual\ndef a := 1\n  $theorem b",
		"mutual\ndef a := 1\nend\n^$theorem b",
		"/- mutual\n in -/\n^$theorem b",
	} {
		source := strings.NewReplacer("^", "", "$", "").Replace(marked)
		if got := commandStart(source, strings.Index(marked, "$")-1); got != strings.Index(marked, "^") {
			t.Errorf("%q: got %d", marked, got)
		}
	}
}

func TestDeclaredNames(t *testing.T) {
	text := "/-- theorem no -/\n@[simp] private theorem A.b'{x} : x := by\n  have := def_x\nopen A in def c.{u} := 1\ninstance : X := y\n"
	if got := declaredNames(text); !slices.Equal(got, []string{"A.b'", "c"}) {
		t.Errorf("got %q", got)
	}
}

func TestAPieceFollowsItsFilesLineEnds(t *testing.T) {
	for _, end := range []string{"\n", "\r\n"} {
		d := &Draft{files: lean.Files{"A.lean": "a" + end + "b" + end}}
		whole := region{"A.lean", 0, 2 + len(end)}
		r := d.render([]*piece{{splices: []splice{{region: whole, text: "x\ny\r\nz"}}}}, nil, nil)
		if got := r.files["A.lean"]; got != "x"+end+"y"+end+"z"+end {
			t.Errorf("with %q it is %q", end, got)
		}
		if d.isChange(splice{region: whole, text: "a\nb"}) {
			t.Errorf("with %q the same code counts as a change", end)
		}
	}
}

func TestAFailedGuardBlamesWhatItGoverns(t *testing.T) {
	const source = "a\n#guard_msgs in\nopen A in\nb\n"
	code := &piece{hole: &Hole{Kind: lean.Definition}, splices: []splice{{region: region{"A.lean", 0, 1}, text: "x"}}}
	guarded := &piece{hole: &Hole{}, splices: []splice{{region: region{"A.lean", len(source) - 2, len(source) - 1}, text: "y"}}}
	s := &sifting{Draft: &Draft{files: lean.Files{"A.lean": source}}, pieces: []*piece{code, guarded}}
	s.blame(s.render(s.pieces, nil, nil), []complaint{{file: "A.lean", line: 2, text: "no match"}})
	if code.isRefused() || !guarded.isRefused() {
		t.Errorf("the reasons are %q and %q", code.reasons, guarded.reasons)
	}
}

func FuzzText(f *testing.F) {
	f.Add("/-- é -/\r\n@[simp] theorem ∀ in\nmutual\n", 10)
	f.Add("\"\\", 1)
	f.Fuzz(func(t *testing.T, source string, offset int) {
		if offset < 0 || offset >= len(source) || !utf8.ValidString(source) || !utf8.RuneStart(source[offset]) || strings.ContainsRune(source[max(offset-1, 0):offset], '\r') {
			return
		}
		if line, column := positionOf(source, offset); offsetOf(source, line, column) != offset {
			t.Errorf("%d:%d is not offset %d", line, column, offset)
		}
		if start := commandStart(source, offset); start > offset || start > 0 && source[start-1] != '\n' {
			t.Errorf("the command starts at %d", start)
		}
		if keywordAt(source) >= len(source) {
			t.Error("the keyword is past the end")
		}
	})
}
