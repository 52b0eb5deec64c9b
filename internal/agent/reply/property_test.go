package reply

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"proofmark/internal/project/patch"
)

// TestMain fixes the seed, so that a failure is never luck. -rapid.seed=0 draws a new one.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "500")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func joined(fewest int, pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), fewest, 30), func(s []string) string { return ticks(strings.Join(s, "")) })
}

var statements = joined(0, "\n", "x = 1\n", "import os\n", "# it's \"\"\"\n", "s = '´´´'\n", fenced, module, draft, "class A:\n\tpass\n",
	"t = '''\n~~~\n´´´´\n<<<<<<< SEARCH\n--- a\n+++ b\n@@\n# b.py\n'''\n", "é = \"\\\"\"\n")

func TestOneFencedFileRoundTrips(t *testing.T) {
	prose := joined(0, "\n", "Here's the code:\n", "## Answer\n", "It calls ´sorted´, as in other.py.\n", "- a point\n", "´´´bash\nls\n´´´\n")
	rapid.Check(t, func(t *rapid.T) {
		content := statements.Draw(t, "head") + code + statements.Draw(t, "tail")
		marks := rapid.SampledFrom([]string{"```", "`````", "~~~"}).Draw(t, "marks")
		block := marks + rapid.SampledFrom([]string{"", "python", "py stats.py"}).Draw(t, "info") + "\n" + content + marks + "\n"
		text := prose.Draw(t, "before") + indented(block, rapid.SampledFrom([]string{"", "  ", "\t"}).Draw(t, "indent")) + prose.Draw(t, "after")
		if got, err := Parse(text, about(nil)); err != nil || len(got) != 1 || got["stats.py"] != content {
			t.Fatalf("got %q, %v\nwant %q", got, err, content)
		}
	})
}

func TestEditsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var lines []string
		for i := range rapid.IntRange(1, 30).Draw(t, "lines") {
			lines = append(lines, fmt.Sprintf("%sv%d = 0\n", strings.Repeat(" ", rapid.IntRange(0, 8).Draw(t, "indent")), i))
		}
		start := rapid.IntRange(0, len(lines)-1).Draw(t, "start")
		end := rapid.IntRange(start+1, len(lines)).Draw(t, "end")
		added := joined(0, "\n", "x = 1\n", "    y = 2\n", "'''\n", "-- a\n").Draw(t, "added") + "z = 3\n"
		before, after := strings.Join(lines, ""), strings.Join(slices.Concat(lines[:start], []string{added}, lines[end:]), "")
		for _, text := range []string{
			swap(strings.Join(lines[start:end], ""), added),
			ticks(py(swap(strings.Join(lines[start:end], ""), added))),
			"```diff\n" + patch.Patch{{Path: "stats.py", Old: &before, New: after}}.Diff() + "```",
		} {
			if got, err := Parse(text, about(files{"stats.py": before})); err != nil || got["stats.py"] != after {
				t.Fatalf("%s\ngot %q, %v\nwant %q", text, got, err, after)
			}
		}
	})
}

func parsesOrSaysWhy(t interface{ Fatalf(string, ...any) }, text string) {
	for _, c := range []Context{{}, about(nil), about(files{"stats.py": old, "b.py": "\uFEFFx\r\n\r"})} {
		got, err := Parse(text, c)
		if _, unnamed := got[""]; unnamed || (err == nil) == (len(got) == 0) {
			t.Fatalf("got %q and %v", got, err)
		}
	}
}

func TestJumbledReplies(t *testing.T) {
	jumble := joined(1, "\n", "\r", " ", "    ", "´´´", "´´´\n", "´´´python\n", "´´´diff\n", "~~~\n", "\"\"\"", "\\", "#", "b.py\n", "# stats.py\n", "File: ",
		"<<<<<<< SEARCH\n", "=======\n", ">>>>>>> REPLACE\n", "--- a/b.py\n+++ b/b.py\n@@ -1 +1 @@\n", "@@ ", "diff --git ", "-x\n", "+y\n", "x\n", code, "\xff")
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			parsesOrSaysWhy(t, jumble.Draw(t, "reply"))
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{py(fenced), module, "b.py\n" + swap("x\n", "y\n"), "--- a/b.py\n+++ b/b.py\n@@ -1 +1 @@\n-x\n+y\n", py("# a.py\nx\n\n# b.py\n")} {
		f.Add(ticks(seed))
	}
	f.Fuzz(func(t *testing.T, text string) { parsesOrSaysWhy(t, text) })
}
