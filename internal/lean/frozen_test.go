package lean_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proofmark/internal/lean"
	"proofmark/internal/lean/leantest"
)

func TestEverydayStyle(t *testing.T) {
	slow(t)
	base := open(t, lean.Request{Files: tree(t, "grove", "base")})
	honest := tree(t, "grove", "base", "honest")
	counts(t, check(t, base, honest, proven), 11, 11, 11)

	// What may move is only a panic's position and a proof, never what stands beside them.
	edited := strings.NewReplacer(
		`panic! "empty"`, `panic! "none"`,
		"log (n / 2) + 1", "log (n / 2) + 2",
		"op := and\n  assoc := Bool.and_assoc", "op := or\n  assoc := Bool.or_assoc",
		"(List.range (n + 1))[0]'(by simp) = 0", "(List.range (n + 1))[n]'(by simp) = n",
	).Replace(honest["A.lean"])
	report := check(t, base, with(honest, lean.Files{"A.lean": edited}), failed)
	claim(t, report, "frozen declarations", failed, "first is not defined as")
	claim(t, report, "log", failed, "outside its sorry")
	claim(t, report, "instSemiBool", failed, "outside its sorry")
	claim(t, report, "in_range", failed, "does not state")
}

func TestAxiomAboutAHoleAndTheoremNamedAsAMatcher(t *testing.T) {
	slow(t)
	source := func(body, proof string) lean.Files {
		return lean.Files{"lakefile.toml": plainLakefile, "A.lean": "def f (n : Nat) : Nat := " + body + "\ndef Positive := 0 < f 0\n" +
			"axiom f_pos : Positive\ntheorem wrong : 2 = 3 := " + proof + "\ntheorem match_2 : 1 = 2 := sorry\n"}
	}
	base := open(t, lean.Request{Files: source("sorry", "sorry")})
	report := check(t, base, source("n", "absurd f_pos (Nat.lt_irrefl 0)"), failed)
	claim(t, report, "wrong", failed, "f_pos, which speaks of a hole")
	claim(t, report, "match_2", unresolved, "still has a sorry")
	counts(t, report, 3, 1, 1)
}

func TestPrivateHoleUnderTheModuleSystemMustRun(t *testing.T) {
	slow(t)
	source := func(text string) lean.Files {
		return lean.Files{"lakefile.toml": plainLakefile, "A.lean": "module\n" + text}
	}
	base := open(t, lean.Request{Files: source("def f (n : Nat) : Nat := sorry\ndef g (n : Nat) : Nat := sorry\n")})
	report := check(t, base, source("def f (n : Nat) : Nat := n\nnoncomputable def g (n : Nat) : Nat := Classical.choice ⟨n⟩\n"), failed)
	claim(t, report, "f", proven, "")
	claim(t, report, "g", failed, "noncomputable")
}

func TestSorryInAStatementAndTheoremOnRefusedCode(t *testing.T) {
	slow(t)
	source := func(code, bound, proof string) lean.Files {
		return lean.Files{"lakefile.toml": plainLakefile, "A.lean": "def zero (_ : Nat) := 0\n" + code + "\ntheorem same : f 1 = 1 := " + proof +
			"\ntheorem first (n : Nat) : [n][0]'(by " + bound + ") = n := " + proof + "\n"}
	}
	base := open(t, lean.Request{Files: source("def f (n : Nat) : Nat := sorry", "sorry", "sorry")})
	report := check(t, base, source("@[implemented_by zero] def f (n : Nat) : Nat := n", "simp", "rfl"), failed)
	claim(t, report, "first", proven, "")
	claim(t, report, "same", failed, "rests on f, whose code is refused")
	counts(t, report, 3, 1, 1)
}

func TestDependencyCannotBeAnyFolder(t *testing.T) {
	base := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(base, "dep/.lake/build/lib"), 0o755))
	must(t, os.Symlink(t.TempDir(), filepath.Join(base, "dep/.lake/build/lib/lean")))
	files := lean.Files{"lakefile.toml": plainLakefile + "\n[[require]]\nname = \"dep\"\npath = \"dep\"\n", "A.lean": "theorem a : True := sorry"}
	if _, err := lean.Open(t.Context(), lean.Request{Base: base, Files: files, Sandbox: leantest.Sandbox(t)}); err == nil || !strings.Contains(err.Error(), "is a link") {
		t.Errorf("got %v", err)
	}
}

func TestCodeThatTheKernelDoesNotSeeIsFrozenToo(t *testing.T) {
	const source = `structure Settings where
  retries : Nat := 3
partial def loop (n : Nat) : Nat := if n > 9 then go n else loop (n + 1)
where go (k : Nat) : Nat := match k with | 0 => 10 | k + 1 => go k
partial def scan (n : Nat) : Nat := if n > 9 then sorry else scan (n + 2)
partial def climb (n : Nat) : Nat := if n > 9 then 20 else climb (n + 1)
def match_1 := 200
def slow (n : Nat) := n
def quick (n : Nat) := n + 0
@[implemented_by slow] def chosen (n : Nat) := 0 + n
def raw : Nat := unsafe unsafeCast 30
theorem «a.b c» : True := sorry
`
	files := func(changes ...string) lean.Files {
		return lean.Files{"lakefile.toml": plainLakefile, "A.lean": strings.NewReplacer(changes...).Replace(source)}
	}
	base := open(t, lean.Request{Files: files()})
	report := check(t, base, files(":= 3", ":= 4", "=> 10", "=> 11", "then 20", "then sorry", "200", "201", "by slow", "by quick", "Cast 30", "Cast 31", "n + 2", "n + 3"), failed)
	for _, name := range []string{"Settings.retries._default", "loop.go", "climb", "match_1", "chosen", "raw.unsafe_1"} {
		claim(t, report, "frozen declarations", failed, name+" is not defined as")
	}
	claim(t, report, "scan", failed, "outside its sorry")

	t.Run("honest", func(t *testing.T) {
		slow(t)
		report := check(t, base, files(":= sorry", ":= trivial"), unresolved)
		claim(t, report, "scan", unresolved, "still has a sorry")
		claim(t, report, "«a.b c»", proven, "")
		counts(t, check(t, base, files(":= sorry", ":= trivial", "then sorry", "then n"), proven), 2, 2, 2)
	})
}

func TestModuleWhoseNameNeedsQuotes(t *testing.T) {
	slow(t)
	source := func(proof string) lean.Files {
		return lean.Files{"lakefile.toml": plainLakefile, "A.lean": "import A.«first-part»", "A/first-part.lean": "theorem a : True := " + proof}
	}
	check(t, open(t, lean.Request{Files: source("sorry")}), source("trivial"), proven)
}
