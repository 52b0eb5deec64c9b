package reply

import (
	"strings"
	"testing"
)

func TestRepliesInOtherLanguages(t *testing.T) {
	const (
		goCode  = "package stats\n\nimport \"slices\"\n\n// LowMedian is documented.\nfunc LowMedian(xs []int) int {\n\treturn slices.Sorted(slices.Values(xs))[len(xs)/2]\n}\n"
		goUse   = "package main\n\nfunc main() {\n\tprintln(LowMedian([]int{1}))\n}\n"
		jsCode  = "/* Use:\n´´´\nlowMedian([1])\n´´´\n*/\nconst lowMedian = (xs) => xs[0];\n\nmodule.exports = { lowMedian };\n"
		tsCode  = "class Memo {\n  #seen = '\"\"\"';\n}\n\nexport async function lowMedian<T>(xs: T[]): Promise<T> {\n  return xs[0];\n}\n"
		tsUse   = "import { lowMedian } from './stats';\nconst result = await lowMedian([1]);\n"
		theSpec = "´´´python\ndef low_median(xs: list[int]) -> int: ...\n´´´\n"
	)
	in := func(language, text string) string { return "´´´" + language + "\n" + text + "´´´\n" }
	for name, c := range map[string]struct {
		file, text string
		want       files
	}{
		"a fence":                 {"stats.go", in("go", goCode), files{"stats.go": goCode}},
		"a fence with no word":    {"stats.go", in("", goCode), files{"stats.go": goCode}},
		"no fence":                {"stats.go", "Here it is.\n\n" + goCode + "\nThat sorts a copy.\n", files{"stats.go": goCode}},
		"an example after":        {"stats.go", in("golang", goCode) + "Use:\n" + in("go", goUse) + in("sh", "go run stats.go\n"), files{"stats.go": goCode}},
		"the spec quoted":         {"stats.go", "Port: " + in("go", goCode) + theSpec, files{"stats.go": goCode}},
		"a helper by label":       {"stats.go", "stats.go\n" + in("go", goCode) + "**help.go**\n" + in("go", goUse), files{"stats.go": goCode, "help.go": goUse}},
		"a helper by comment":     {"stats.go", in("go", goCode) + in("go", "// help.go\n"+goUse), files{"stats.go": goCode, "help.go": goUse}},
		"a fence in a comment":    {"stats.js", in("js", jsCode), files{"stats.js": jsCode}},
		"an arrow with no fence":  {"stats.cjs", jsCode, files{"stats.cjs": jsCode}},
		"marks that are Python's": {"stats.ts", in("typescript", tsCode) + in("ts", tsUse), files{"stats.ts": tsCode}},
		"a name in the fence":     {"stats.ts", in("ts stats.ts", tsCode) + in("ts:use.ts", tsUse), files{"stats.ts": tsCode, "use.ts": tsUse}},
	} {
		expect(t, name, c.text, Context{Default: c.file, Defines: []string{"low_median"}}, c.want)
	}
	for text, want := range map[string]string{
		theSpec: "holds no code",
		in("go", goCode+"\n// ... rest of the file unchanged\n"): "leaves code out",
		in("go", goCode+"\n/* ... existing code ... */\n"):       "leaves code out",
		"´´´go\n" + goCode: "never closed",
	} {
		if _, err := Parse(ticks(text), Context{Default: "stats.go", Defines: []string{"low_median"}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}
