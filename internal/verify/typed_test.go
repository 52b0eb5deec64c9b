package verify_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"proofmark/internal/core/verdict"
	"proofmark/internal/prove/z3/z3test"
	"proofmark/internal/verify"
)

// goRequest checks the candidate.go of some files against the spec among them.
func goRequest(t *testing.T, files map[string]string) verify.Request {
	t.Helper()
	z3test.Path(t)
	request := newRequest(t, files)
	request.Candidate, request.Settings.NoProofs = filepath.Join(request.Root, "candidate.go"), false
	if files["spec.go"] != "" {
		request.Spec = filepath.Join(request.Root, "spec.go")
	}
	return request
}

// The comment of each archive has a line for each subject: its name, and its method or part of why it is not proven.
func TestGoProofs(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"ports", "references"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile("testdata/go_proofs/" + name + ".txtar")
			if err != nil {
				t.Fatal(err)
			}
			files, wanted := map[string]string{}, map[string]string{}
			for _, file := range archive.Files {
				files[file.Name] = string(file.Data)
			}
			for line := range strings.Lines(string(archive.Comment)) {
				subject, want, _ := strings.Cut(strings.TrimSpace(line), ": ")
				wanted[subject] = want
			}
			for _, claim := range check(t, goRequest(t, files), verdict.Verified).Claims {
				want := wanted[claim.Subject]
				if claim.Status == verdict.Proven && string(claim.Method) != want || claim.Status != verdict.Proven && (want == "" || !strings.Contains(claim.Reason, want)) {
					t.Errorf("%s %s is %s (%s%s), want %s", claim.Subject, claim.Name, claim.Status, claim.Method, claim.Reason, want)
				}
			}
		})
	}
}

// With no search to refute them first, only the prover stands between these and a false proof.
func TestTheProverAloneTellsGoFromItsSpec(t *testing.T) {
	t.Parallel()
	const raises = "def f(n: int) -> int:\n    if n < 0:\n        raise ValueError\n    return n\n"
	for _, c := range []struct {
		candidate, spec string
		isEqual         bool
	}{
		{"func F(n int) int { if n < 0 { panic(1) }; return n }", raises, true},
		{"func F(n int) (int, error) { if n < 0 { panic(1) }; return n, nil }", raises, false},
		{"func F(n int) bool { return n > 0 }", "def f(n: int):\n    return 1 if n > 0 else 0\n", false},
		{"func F(n int) int { return n + 1 }", "def f(n: int) -> int:\n    return n + 1\n", false},
		{"func F(n int) int { return n / 2 }", "def f(n: int) -> int:\n    return n // 2\n", false},
		{"func F(n int) (int, int) { return n, n }", "def f(n: int):\n    return [n, n]\n", false},
		{"func F(xs []int) int { return 0 }", "def f(xs: list[int]) -> int:\n    xs.append(1)\n    return 0\n", false},
		{"func F(xs []int) bool { return len(xs) == 0 }", "package p\nfunc F(xs []int) bool { return xs == nil }", false},
		{"func F(xs []int) bool { return xs == nil }", "package p\nfunc F(xs []int) bool { return len(xs) == 0 }", false},
		{"func F(n int) bool { return n > 0 }", "package p\nfunc F(n int) int { if n > 0 { return 1 }; return 0 }", false},
		{"func F(n int) error { panic(1) }", "package p\nimport \"errors\"\nfunc F(n int) error { return errors.New(\"\") }", false},
		{"func F(n uint) uint { if n == 0 { return 0 }; return F(n - 1) }", "package p\nfunc F(n uint) uint { return 0 }", false},
		{"func F(n uint8) int { for i := uint8(0); i <= n; i++ {}; return 0 }", "package p\nfunc F(n uint8) int { return 0 }", false},
	} {
		files := map[string]string{"candidate.go": "package p\n" + c.candidate, "spec.py": c.spec}
		if strings.HasPrefix(c.spec, "package") {
			files["spec.go"] = c.spec
		}
		if proven, err := verify.ProvesAlone(t.Context(), goRequest(t, files), false); err != nil || proven != c.isEqual {
			t.Errorf("%s\nagainst %s\nproven: %t, %v", c.candidate, c.spec, proven, err)
		}
	}
}
