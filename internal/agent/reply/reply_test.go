package reply

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
)

const (
	code   = "def median(xs):\n    return sorted(xs)[len(xs) // 2]\n"
	draft  = "def median(xs):\n    return xs[0]\n"
	fenced = "def median(xs):\n    \"\"\"Use:\n\n    ´´´\n    median([1])\n    ´´´\n    \"\"\"\n    return xs[0]\n"
	module = "\"\"\"Use:\n\n´´´python\nmedian([1])\n´´´\n\"\"\"\n" + code
	old    = "import math\n\n\ndef median(xs):\n    if xs:\n        return xs[0]\n    return 0\n\n\ndef other():\n    return 0\n"
)

type files = map[string]string

// ticks lets the cases write ´ for a backtick.
func ticks(text string) string { return strings.ReplaceAll(text, "´", "`") }

func py(text string) string { return "´´´python\n" + text + "´´´\n" }

func swap(from, to string) string {
	return "<<<<<<< SEARCH\n" + from + "=======\n" + to + ">>>>>>> REPLACE\n"
}

func indented(text, indent string) string {
	return indent + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+indent) + "\n"
}

func about(existing files) Context {
	return Context{Default: "stats.py", Defines: []string{"median"}, Read: func(path string) (string, bool, error) {
		content, ok := existing[path]
		return content, ok, nil
	}}
}

func expect(t *testing.T, name, text string, c Context, want files) {
	t.Helper()
	want = maps.Clone(want)
	for path, content := range want {
		want[path] = ticks(content)
	}
	if got, err := Parse(ticks(text), c); err != nil || !maps.Equal(got, want) {
		t.Errorf("%s: got %q, %v\nwant %q", name, got, err, want)
	}
}

func TestWholeFile(t *testing.T) {
	for name, text := range map[string]string{
		"fenced":                   py(code),
		"in prose":                 "Here's the code, it's short:\n\n" + py(code) + "\nIt's done.",
		"no language":              "´´´\n" + code + "´´´",
		"a wrong language":         "´´´text\n" + code + "´´´",
		"tildes":                   "~~~py\n" + code + "~~~",
		"a longer fence":           "´´´´´Python\n" + code + "´´´´´´  ",
		"in a list":                "1. Write:\n\n" + indented(py(code), "    "),
		"only the fence indented":  "  ´´´python\n" + code + "  ´´´",
		"only the code indented":   py(indented(code, "  ")),
		"only the end indented":    "´´´python\n" + code + "    ´´´",
		"a fence after prose":      "Sure: " + py(code),
		"a fence after code":       "´´´python\n" + strings.TrimSpace(code) + "´´´\nDone.",
		"a doubled fence":          "´´´python\n" + py(code),
		"a stray fence":            py(code) + "´´´\n",
		"CRLF":                     strings.ReplaceAll(py(code), "\n", "\r\n"),
		"a draft":                  py(draft) + "Wait, better:\n" + py(code),
		"a named draft":            "stats.py\n" + py(draft) + "Wait, better:\n" + py(code),
		"a broken draft":           py("def median(xs):\n    \"\"\"Oops\n") + "Again:\n" + py(code),
		"usage":                    py(code) + py("from stats import median\nprint(median([1]))\n") + py("median = median([1])\n"),
		"tests":                    py(code) + py("def test_median():\n    assert median([1]) == 1\n"),
		"a session":                py(code) + py(">>> median([1])\n1\n") + "Output:\n´´´\n1\n´´´\n",
		"a command":                py(code) + "**stats.py**\n´´´bash\npython stats.py\n´´´\n",
		"a command in backticks":   py(code) + "´python demo.py´\n´´´\n1\n´´´\n",
		"the signature afterwards": py(code) + py("def median(xs): ...\n"),
		"a cut example":            py(code) + "´´´python\nprint(median(",
		"a mention":                "This passes ´test_stats.py´:\n" + py(code),
		"a dotted heading":         "### statistics.median\n" + py(code),
		"a version":                "´´´python3.12\n" + code + "´´´",
		"another spelling":         "./stats.py\n" + py(code),
		"bare":                     code,
		"bare in prose":            "Here is the code:\n\n" + code + "\n### Notes\nThis sorts the list.\n",
		"bare, then an example":    code + "\nUse it so:\n" + py("print(median([1]))\n"),
		"bare, then a fence":       code + "´´´\nThis sorts the list.",
		"code in the prose":        py(code) + "Not this:\n" + draft,
	} {
		expect(t, name, text, about(nil), files{"stats.py": code})
	}
}

func TestContentIsKept(t *testing.T) {
	for name, content := range map[string]string{
		"a fence in a docstring":   fenced,
		"one at the margin":        module,
		"quotes in a comment":      "# \"\"\"\nQ = '\"\"\"'\n" + code,
		"markers in a string":      "HELP = '''\n" + swap("a\n", "b\n") + "'''\n" + code,
		"a shebang":                "#!/usr/bin/python3.12\n" + code,
		"a comment with a name":    "# Tested by test_stats.py\n" + code,
		"an import":                "from statistics import median\n",
		"a lambda":                 "median = lambda xs: xs[0]\n",
		"another name":             "def middle(xs):\n    return xs[0]\n",
		"a main":                   code + "\n\nif __name__ == \"__main__\":\n    print(median([1]))\n",
		"comments that look alike": code + "# Sort the rest of the list\n# the remaining items stay the same\n# ... and so on\n",
	} {
		expect(t, name, py(content), about(nil), files{"stats.py": content})
		expect(t, name+", bare", content, about(nil), files{"stats.py": content})
	}
}

func TestNames(t *testing.T) {
	for _, path := range []string{"pkg/__init__.py", "tests/test_a.py", "stats_spec.py", "proofmark.toml", "../up.py", "/tmp/a.py", ".git/config"} {
		for _, form := range []string{
			"%s\n´´´python\n", "´%s´:\n\n´´´\n", "**%s**\n´´´\n", "**´%s´:**\n´´´\n", "### %s\n´´´\n", "## 2. ´%s´ (new file)\n´´´\n", "- %s\n´´´\n",
			"File: %s\n´´´\n", "**File:** ´%s´\n´´´\n", "**Filename: %s**\n´´´\n", "Updated ´%s´:\n´´´\n", "--- %s ---\n´´´\n",
			"´´´%s\n", "´´´python %s\n", "´´´python:%s\n", "´´´python title=\"%s\"\n", "´´´python\n# %s\n", "´´´\n# file: %s\n\n",
		} {
			text := py(code) + fmt.Sprintf(form, path) + "x = 1\n´´´\n"
			expect(t, text, text, about(nil), files{"stats.py": code, path: "x = 1\n"})
		}
	}
}

func TestSeveralFiles(t *testing.T) {
	const readme = "Run:\n´´´bash\nmake\n´´´\n"
	for name, c := range map[string]struct {
		text string
		want files
	}{
		"the last version": {"a.py\n" + py("x = 1\n") + "./a.py\n" + py("x = 2\n"), files{"a.py": "x = 2\n"}},
		"in one block":     {py("# stats.py\n" + code + "\n# b.py\nx = 1\n"), files{"stats.py": code, "b.py": "x = 1\n"}},
		"an empty one":     {"p/__init__.py\n" + py(""), files{"p/__init__.py": ""}},
		"with an example":  {"a.py\n" + py("x = 1\n") + py("print(median([1]))\n"), files{"a.py": "x = 1\n"}},
		"a space":          {"File: my notes.txt\n´´´\nhi\n´´´", files{"my notes.txt": "hi\n"}},
		"any extension":    {"data.xyz\n´´´\n1 2\n´´´", files{"data.xyz": "1 2\n"}},
		"nested fences":    {"README.md\n´´´markdown\n" + readme + "´´´\n", files{"README.md": readme}},
	} {
		expect(t, name, c.text, about(nil), c.want)
	}
	c := about(nil)
	c.Defines = []string{"median", "mean"}
	expect(t, "a block for each name", py(code)+py("def mean(xs):\n    return 0\n"), c, files{"stats.py": code + "\n\ndef mean(xs):\n    return 0\n"})
	c.Defines = nil
	expect(t, "no names", py(draft)+py(code)+py("import stats\n\ndef demo():\n    return 1\n"), c, files{"stats.py": code})
}

func TestEdits(t *testing.T) {
	const from, to = "        return xs[0]\n", "        return xs[1]\n"
	const hunk = "@@ -70,2 +70,2 @@\n     if xs:\n-" + from + "+" + to
	want := strings.Replace(old, from, to, 1)
	for name, text := range map[string]string{
		"unfenced":             "Change this:\n" + swap(from, to) + "Done.",
		"fenced":               "stats.py\n" + py(swap(from, to)),
		"named in the fence":   "´´´diff\nstats.py\n" + swap(from, to) + "´´´",
		"one after another":    swap(from, "        pass\n") + swap("        pass\n", to),
		"trailing space":       swap("        return xs[0]  \n", to),
		"less indented":        swap("if xs:\n    return xs[0]\n", "if xs:\n    return xs[1]\n"),
		"more indented":        swap("  "+from, "  "+to),
		"blank lines around":   swap("\n"+from+"\n", "\n"+to+"\n"),
		"after a quotation":    py(old) + swap(from, to),
		"before an excerpt":    swap(from, to) + "It becomes:\n" + py("def median(xs):\n    if xs:\n"+to),
		"before the whole":     swap("nowhere\n", to) + py(want),
		"after the whole":      py(want) + "That is:\n´´´diff\n-" + from + "+" + to + "´´´",
		"the original after":   py(want) + "It was:\n" + py(old),
		"all in an empty find": swap("", want),
		"a diff":               "´´´diff\ndiff --git a/stats.py b/stats.py\nindex 1..2\n--- a/stats.py\n+++ b/stats.py\n" + hunk + "´´´",
		"an unfenced diff":     "--- stats.py\t2020\n+++ stats.py\t2021\n" + hunk + "\n- It is fixed.",
		"a lone hunk":          "´´´\n" + hunk + "´´´",
	} {
		expect(t, name, text, about(files{"stats.py": old}), files{"stats.py": want})
	}
	c := about(files{"stats.py": old, "b.py": "x = 1\ny = 1\nx = 1\n", "c.py": fenced})
	expect(t, "several files", swap(from, to)+"b.py\n"+swap("y = 1\n", "")+swap("x = 1\nx = 1\n", "z = 1\n")+"new.py\n"+swap("", code), c,
		files{"stats.py": want, "b.py": "z = 1\n", "new.py": code})
	expect(t, "a line number breaks a tie", "--- a/b.py\n+++ b/b.py\n@@ -3 +3 @@\n-x = 1\n+x = 2\n--- /dev/null\n+++ b/n.py\n@@ -0,0 +1 @@\n+n = 1\n", c,
		files{"b.py": "x = 1\ny = 1\nx = 2\n", "n.py": "n = 1\n"})
	expect(t, "a fence in an edit", "b.py\n"+py(swap("y = 1\n", "'''\n´´´\n")), c, files{"b.py": "x = 1\n'''\n´´´\nx = 1\n"})
	c = about(files{"stats.py": "if a:\n    x = 1\nx = 1\n"})
	expect(t, "an exact match comes first", swap("x = 1\n", "x = 2\n"), c, files{"stats.py": "if a:\n    x = 1\nx = 2\n"})
}

func TestKeepsTheFilesHabits(t *testing.T) {
	for name, c := range map[string]struct{ old, text, want string }{
		"CRLF and a BOM":    {"\uFEFFa = 1\r\nb = 2\r\n", py("a = 1\nc = 3\n"), "\uFEFFa = 1\r\nc = 3\r\n"},
		"in an edit":        {"\uFEFFa = 1\r\nb = 2\r\n", swap("a = 1\n", "a = 2\n"), "\uFEFFa = 2\r\nb = 2\r\n"},
		"mixed ends":        {"a = 1\r\nb = 2\nc = 3\n", swap("c = 3\n", "c = 4\n"), "a = 1\r\nb = 2\nc = 4\n"},
		"no last end":       {"a = 1\nb = 2", swap("a = 1\n", "a = 2\n"), "a = 2\nb = 2"},
		"a heading":         {"# stats.py\n\n" + draft, py("# stats.py\n\n" + code), "# stats.py\n\n" + code},
		"an outdated one":   {"# was.py\n" + draft, py("# was.py\n" + code), "# was.py\n" + code},
		"a comment of dots": {"# ... existing code ...\n", py("# ... existing code ...\n" + code), "# ... existing code ...\n" + code},
		"no change":         {old, py(old), old},
	} {
		expect(t, name, c.text, about(files{"stats.py": c.old}), files{"stats.py": c.want})
	}
}

func TestErrors(t *testing.T) {
	var many strings.Builder
	for i := range maxFiles + 1 {
		fmt.Fprintf(&many, "f%d.py\n%s", i, py("x = 1\n"))
	}
	for _, c := range [][2]string{
		{"", "holds no code"},
		{"All the tests pass now. I verified it.", "holds no code"},
		{py(""), "holds no code"},
		{"´´´bash\npytest\n´´´\n´´´\n3 passed\n´´´", "holds no code"},
		{py("from stats import median\nmedian([1])\n"), "holds no code"},
		{"´´´python\n" + code, "never closed"},
		{"´´´python\n" + fenced, "never closed"},
		{py(draft) + "´´´python\n" + code, "never closed"},
		{py(code) + "b.py\n´´´\nx =", "never closed"},
		{swap("    return 7\n", ""), "not in stats.py; copy them exactly, or send the whole file:\n    return 7"},
		{swap("if xs:\nreturn xs[0]\n", "pass\n"), "not in stats.py"},
		{swap("    return 0\n", ""), "more than once; add the lines around them, or send the whole file:\n    return 0"},
		{swap("", "x = 1\n"), "searches for nothing"},
		{"b.py\n" + swap("x\n", "y\n"), "b.py does not exist"},
		{"<<<<<<< SEARCH", "not complete"},
		{py("<<<<<<< SEARCH\nx\n=======\ny\n"), "not complete"},
		{"<<<<<<< SEARCH\nx\n>>>>>>> REPLACE", "not complete"},
		{"--- a/stats.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-import math\n", "deletes stats.py"},
		{py(code + "# ... rest of the file unchanged ...\n"), "leaves code out"},
		{py(code + "# ... existing code ...\n"), "leaves code out"},
		{py(code + "# Rest of the code remains the same\n"), "leaves code out"},
		{py(code + "    ...  # (other methods unchanged)\n"), "leaves code out"},
		{many.String(), "more than 20 files"},
		{strings.Repeat(py("x = 1\n"), maxBlocks+1), "more than 200 blocks"},
		{py(strings.Repeat(swap("a\n", "b\n"), maxBlocks+1)), "more than 200 blocks"},
		{py(code + "#" + strings.Repeat("x", maxFileBytes) + "\n"), "stats.py is over 1 MiB"},
		{strings.Repeat("x", maxReplyBytes+1), "over 4 MiB"},
		{strings.Repeat("\n", maxReplyLines+1), "or 100000 lines"},
	} {
		if got, err := Parse(ticks(c[0]), about(files{"stats.py": old})); got != nil || err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%q: got %d files and %v, want %q", clip(c[0]), len(got), err, c[1])
		}
	}
	for _, text := range []string{py(code), swap("a\n", "b\n")} {
		if _, err := Parse(ticks(text), Context{}); err == nil || !strings.Contains(err.Error(), "no file name") {
			t.Errorf("%q with no default: got %v", text, err)
		}
	}
}

func TestRefusedPathIsWrapped(t *testing.T) {
	refused := errors.New("refused")
	c := Context{Read: func(string) (string, bool, error) { return "", false, refused }}
	for _, text := range []string{"../a.py\n" + py(code), "../a.py\n" + swap("", code)} {
		if _, err := Parse(ticks(text), c); !errors.Is(err, refused) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
