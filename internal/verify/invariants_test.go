package verify_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"proofmark/internal/core/verdict"
	"proofmark/internal/verify"
)

const doubleSpec = "def double(n: int) -> int:\n    return 2 * n\n"

func TestInvariantsRefuseExactlyTheMarkedLines(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/invariants.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			request := newRequest(t, nil)
			request.Submitted = &verify.Submitted{Code: string(file.Data), Spec: doubleSpec}
			violations, err := verify.Violations(t.Context(), request)
			if err != nil {
				t.Fatal(err)
			}
			deeds := map[int]string{}
			for _, violation := range violations {
				deeds[violation.Line] += violation.Deed + "; "
			}
			for i, line := range strings.Split(string(file.Data), "\n") {
				_, want, isMarked := strings.Cut(line, "#! ")
				if got := deeds[i+1]; isMarked != (got != "") || !strings.Contains(got, want) {
					t.Errorf("%s\ngot %q", line, got)
				}
			}
		})
	}
}

func withInvariants(t *testing.T, files map[string]string) verify.Request {
	t.Helper()
	files["spec.py"] = doubleSpec
	request := newRequest(t, files)
	request.Settings.Invariants = verify.DefaultInvariants()
	return request
}

func TestBrokenInvariantsStopTheCheckAndReplay(t *testing.T) {
	request := withInvariants(t, map[string]string{"candidate.py": "while True: pass\nimport os\ndef double(n):\n    return eval('2 * n')\n"})
	request.Grades, request.TestsPath = true, "test_double.py"
	report := check(t, request, verdict.Failed)
	claim := report.Claims[0]
	wanted := regexp.MustCompile(`^line 2 imports os \(allowed imports only\); line 4 uses eval \(no dynamic code`)
	if len(report.Claims) != 1 || claim.Kind != verdict.KindStatic || claim.Name != "invariants" || claim.Line != 2 || !wanted.MatchString(claim.Reason) {
		t.Fatal(listClaims(report))
	}
	request.Stored, request.Settings = report, report.Settings
	if again := check(t, request, verdict.Failed); again.Fingerprint != report.Fingerprint {
		t.Error("the replay has another fingerprint")
	}
}

func TestKeptInvariantsLowerNothingAndJoinTheFingerprint(t *testing.T) {
	request := withInvariants(t, map[string]string{"candidate.py": "def double(n):\n    return n + n\n"})
	report := check(t, request, verdict.Verified)
	if claim := report.Claims[0]; claim.Name != "invariants" || claim.Status != verdict.Supported || !report.Accepted {
		t.Fatal(listClaims(report))
	}
	prints := []string{report.Fingerprint}
	for _, invariants := range []*verdict.Invariants{nil, {}, {Imports: []string{"re"}}} {
		report.Settings.Invariants = invariants
		if report.Conclude(); slices.Contains(prints, report.Fingerprint) {
			t.Errorf("%v has the fingerprint of other invariants", invariants)
		}
		prints = append(prints, report.Fingerprint)
	}
}

func TestInvariantsRefuseAProjectModuleUnderAnAllowedName(t *testing.T) {
	request := withInvariants(t, map[string]string{"candidate.py": "import keyword\ndef double(n):\n    return n + n\n", "keyword.py": "import os\n"})
	if report := check(t, request, verdict.Failed); !strings.Contains(report.Claims[0].Reason, "keyword.py (no modules of the project)") {
		t.Fatal(listClaims(report))
	}
}

func TestInvariantsAreDescribedWithTheirImports(t *testing.T) {
	text := verify.DescribeInvariants(&verdict.Invariants{Imports: []string{"math", "re"}})
	if !strings.Contains(text, "may import: math, re.") {
		t.Error(text)
	}
}
