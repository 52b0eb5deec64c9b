package bench

import (
	"testing"

	"proofmark/internal/project/patch"
)

func FuzzCodeComesOutOfItsPatchUnchanged(f *testing.F) {
	for _, code := range []string{"", "\n", "x", "def f():\n    pass\n", "a\r\n\r\nb\r", "diff --git\n\\ No newline\n", "++ b/m.py\n--- /dev/null\n+++ b/m.py\n@@"} {
		f.Add(code)
	}
	f.Fuzz(func(t *testing.T, code string) {
		diff := patch.Patch{{Path: "a.py", New: "before\n" + code}, {Path: "m.py", New: code}, {Path: "z.py", New: "after\n"}}.Diff()
		if got := newFileIn(diff, "m.py"); got != code {
			t.Errorf("%q came out as %q", code, got)
		}
	})
}
