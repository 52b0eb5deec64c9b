package verify_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"proofmark/internal/core/verdict"
	"proofmark/internal/prove/z3"
	"proofmark/internal/prove/z3/z3test"
	"proofmark/internal/verify"
)

var (
	prose = regexp.MustCompile(`(?m)^#.*\n|^ *""".*"""\n`)
	slips = map[string]string{
		" + ": " - ", " - ": " + ", " * ": " + ", " // ": " % ", " < ": " <= ", " <= ": " < ", " > ": " >= ", " >= ": " > ",
		" == ": " != ", " != ": " == ", " 0": " 1", " 1": " 2", "[0]": "[-1]", "(0)": "(1)", " % ": " // ", "[:n]": "[n:]", "all(": "any(",
		"(-": "(", "> best": "< best",
	}
)

// mutants returns the source with each slip made at each place, one at a time.
func mutants(source string) (all []string) {
	source = prose.ReplaceAllString(source, "")
	for at := range len(source) {
		for right, wrong := range slips {
			if strings.HasPrefix(source[at:], right) {
				all = append(all, source[:at]+wrong+source[at+len(right):])
			}
		}
	}
	return all
}

func TestNoRefutedMutantOfAProofIsProvable(t *testing.T) {
	t.Parallel()
	z3test.Path(t)
	flat, _ := filepath.Glob("testdata/cases/proofs/flat_*.txtar")
	loops, _ := filepath.Glob("testdata/cases/proofs/loop_*.txtar")
	for _, name := range append(flat, loops...) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			source, spec := string(archive.Files[0].Data), string(archive.Files[1].Data)
			proves := func(request verify.Request, withSamples bool) bool {
				proven, err := verify.ProvesAlone(t.Context(), request, withSamples)
				if err != nil {
					t.Fatal(err)
				}
				return proven
			}
			if !proves(newRequest(t, map[string]string{"candidate.py": source, "spec.py": spec}), true) {
				t.Fatal("the original is not proven, so its mutants show nothing")
			}
			refuted := 0
			for i, mutant := range mutants(source) {
				request := newRequest(t, map[string]string{"candidate.py": mutant, "spec.py": spec})
				request.Settings.BudgetSeconds = 10
				report, err := verify.Check(t.Context(), request)
				if err != nil {
					t.Fatal(err)
				}
				if report.Status == verdict.Failed {
					if refuted++; proves(request, i%2 == 0) {
						t.Errorf("proved a mutant that testing refutes:\n%s", mutant)
					}
				}
			}
			if refuted == 0 {
				t.Error("no mutant was refuted")
			}
		})
	}
}

func TestWithoutAWorkingSolverClaimsStayVerified(t *testing.T) {
	for name, solver := range map[string]struct{ script, reason string }{
		"missing": {"", "proofmark setup"},
		"dies":    {"#!/bin/sh\nexit 1\n", "z3"},
		"hangs":   {"#!/bin/sh\nexec sleep 600\n", "z3"},
		"lies":    {"#!/bin/sh\nwhile read -r line; do echo '(error \"no\")'; echo unsat; done\n", "z3"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "z3")
			if solver.script != "" {
				if err := os.WriteFile(path, []byte(solver.script), 0o755); err != nil {
					t.Fatal(err)
				}
			}
			t.Setenv(z3.Override, path)
			request := newRequest(t, map[string]string{
				"candidate.py": "def double(a):\n    return a * a - a * (a - 2) + (a % 7 > 6)\n",
				"spec.py":      "def double(a: int) -> int:\n    return 2 * a + (a % 5) // 5\n",
			})
			request.Settings.NoProofs, request.Settings.BudgetSeconds = false, 3
			claim := check(t, request, verdict.Verified).Claims[0]
			if !strings.HasPrefix(claim.Reason, "not proven: ") || !strings.Contains(strings.ToLower(claim.Reason), solver.reason) {
				t.Errorf("the reason is %q, want one that mentions %q", claim.Reason, solver.reason)
			}
		})
	}
}
