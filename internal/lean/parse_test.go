package lean

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestImports(t *testing.T) {
	for source, want := range map[string]string{
		"import A.B\nimport «C»\ndef x := 1\nimport D":                            "A.B C",
		"/- import A /- import B -/ -/ -- import C\nimport D--why":                "D",
		"\uFEFFmodule\nprelude\npublic meta import A\nimport all B\npublic def f": "A B",
		"import": "",
	} {
		if got := strings.Join(Imports(source), " "); got != want {
			t.Errorf("%q imports %q, want %q", source, got, want)
		}
	}
}

func TestModulesOfALakefile(t *testing.T) {
	l, err := parseLakefile(`
name = "p"
srcDir = "src"
leanOptions = { pp.unicode.fun = true }
[[lean_lib]]
name = "A"
[[lean_lib]]
name = "Extra"
roots = []
globs = "B.+"
moreLeanArgs = ["-DmaxRecDepth=9"]
[[lean_exe]]
name = "tool"
root = "Main"
`)
	if err != nil {
		t.Fatal(err)
	}
	modules := l.modules(Files{"src/A.lean": "", "src/A/X.lean": "", "src/AB.lean": "", "src/B.lean": "", "src/B/Y.lean": "", "src/Main.lean": "", "A.lean": "", "src/A/x.y.lean": ""})
	if got := slices.Sorted(maps.Keys(modules)); !slices.Equal(got, []string{"A", "A.X", "B.Y", "Main"}) {
		t.Fatalf("the modules are %v", got)
	}
	if m := modules["B.Y"]; modules["A.X"].isTarget || !m.isTarget || !slices.Equal(m.flags, []string{"-Dpp.unicode.fun=true", "-DmaxRecDepth=9"}) {
		t.Errorf("B.Y is %+v, and A.X is %+v", m, modules["A.X"])
	}
}

func TestElanGivesThePinnedToolchain(t *testing.T) {
	home, files := t.TempDir(), Files{}
	for _, version := range []string{"4.9.0", "4.30.0", "4.29.1"} {
		root := "toolchains/leanprover--lean4---v" + version
		files[root+"/include/lean/version.h"] = `#define LEAN_VERSION_STRING "` + version + `"`
		files[root+"/bin/lean"], files[root+"/bin/leanchecker"] = "", ""
	}
	if err := files.Write(home); err != nil {
		t.Fatal(err)
	}
	t.Setenv("ELAN_HOME", home)
	t.Setenv("PATH", filepath.Join(home, "bin"))
	for pin, want := range map[string]string{"leanprover/lean4:v4.29.1\n": "4.29.1", "leanprover/lean4:v4.1.0": "4.30.0", "": "4.30.0"} {
		if got, err := findFor(pin); err != nil || got.Version != want {
			t.Errorf("for %q, found %v (%v); want %s", pin, got, err, want)
		}
	}
}

func FuzzWithoutComments(f *testing.F) {
	for _, seed := range []string{"a -- b\nc", "/- /- -/\n", `"\`, `'"' "--" x`, "/-", `\`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		got := WithoutComments(source)
		for i := range len(source) {
			if got[i] != source[i] && (got[i] != ' ' || source[i] == '\n') {
				t.Fatalf("%q became %q", source, got)
			}
		}
	})
}

func FuzzSlots(f *testing.F) {
	for _, seed := range []string{"", "  rfl", "a\r\nb\n", "-- !benchmark @end proof def=t\n", "-- !solution @start", "-- !benchmark @start"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		slot, other := Slot{"f", "proof", "t"}, Slot{"f", "imports", ""}
		files := Files{"f": marked("imports", "", "import A\n") + marked("proof def=t", " kind=prove", "  sorry\n")}
		want := "  sorry"
		if files.SetSlot(slot, text) == nil {
			want = strings.TrimSuffix(text, "\n")
		}
		got, _, err := files.Slot(slot)
		if kept, _, _ := files.Slot(other); err != nil || strings.TrimSuffix(got, "\n") != want || kept != "import A\n" {
			t.Fatalf("after writing %q, the file is %q (%v)", text, files["f"], err)
		}
	})
}

func FuzzInspectorOutput(f *testing.F) {
	for _, nodes := range []string{`{"t":"sort 0"}`, `{"t":"app","c":[0,0]}`, `{"t":"fun"}`, ``} {
		f.Add(`{"module":"A","nodes":[` + nodes + `],"constants":[{"name":"a","kind":"definition","terms":[0,0],"uses":["a"],"place":[1,0,1,0,1]}]}{"library":{}}`)
	}
	f.Fuzz(func(t *testing.T, output string) {
		env, err := parseEnvironment(output, []string{"A"})
		if err != nil {
			return
		}
		for _, c := range env.constants() {
			c.isAllHole()
			running(c)
			if !slices.IsSortedFunc(c.axioms(), func(a, b axiom) int { return strings.Compare(a.name, b.name) }) {
				t.Fatal("the axioms are out of order")
			}
		}
	})
}
