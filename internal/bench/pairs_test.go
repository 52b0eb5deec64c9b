package bench

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proofmark/internal/core/verdict"
	"proofmark/internal/sandbox"
	"proofmark/internal/testneed"
	"proofmark/internal/verify"
)

func TestJavaScriptTasksTakeTheirDomainFromPython(t *testing.T) {
	const task = `{"id": 3, "entry_point": "f", "canonical": "exports.f = (a, b) => a", "buggy": "exports.f = () => 1"}`
	folder := t.TempDir()
	if err := layOut(folder, map[string]string{
		"set-js.jsonl": task, "alone.jsonl": task,
		"set-python.jsonl": `{"id": 2, "signature": "def g()"}` + "\n" + `{"id": 3, "signature": "def f(new: list[int | None], b: dict[str, tuple[float, bool]]) -> int"}`,
		"odd.jsonl":        `{"id": 3, "signature": "def f(a: Decimal)"}`, "other.jsonl": `{"id": 4, "signature": "def f()"}`,
	}); err != nil {
		t.Fatal(err)
	}
	cases, err := TaskFile{Path: filepath.Join(folder, "set-js.jsonl")}.Cases()
	if err != nil || len(cases) != 2 || cases[0].Label != Right || cases[1].Control != cases[0].Name {
		t.Fatalf("got %+v, %v", cases, err)
	}
	for _, want := range []string{"@param {(number | null)[]} p1", "@param {Record<string, [number, boolean]>} p2", "isSafeInteger(v) && !Object.is(v, -0) || v === null))(p1)"} {
		if !strings.Contains(cases[1].Spec, want) {
			t.Errorf("%q is not in\n%s", want, cases[1].Spec)
		}
	}
	for signatures, want := range map[string]string{"": "--signatures", "odd.jsonl": "its parameter a must be", "other.jsonl": "no signature for the id 3"} {
		file := TaskFile{Path: filepath.Join(folder, "alone.jsonl")}
		if signatures != "" {
			file.Signatures = filepath.Join(folder, signatures)
		}
		if _, err := file.Cases(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %q: got %v, want an error with %q", signatures, err, want)
		}
	}
}

func TestBadFolders(t *testing.T) {
	for text, want := range map[string]string{
		"-- candidate.go --\n-- spec.go --\n":     "has no label",
		"want: FAILED\n-- candidate.go --\n":      "is not a case",
		"want: VERIFIED\n-- ../candidate.go --\n": "outside its folder",
	} {
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, "a.txtar"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadFolder(folder); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}

// pasted is a body for the candidate, a call, and the start of what comes of confirming it.
type pasted struct {
	body, call  string
	isConfirmed bool
	detail      string
}

func expectConfirmations(t *testing.T, extension, form, reference string, all []pasted) {
	box, err := sandbox.Open(t.Context(), "")
	if err != nil {
		testneed.Missing(t, "%v", err)
	}
	plain := &paster{sandbox: box}
	if extension == ".go" && !plain.sandbox.ContainsSuites() {
		testneed.Missing(t, "a sandbox in which go run can start processes")
	}
	defer plain.close()
	for _, each := range all {
		c := Case{
			Function: "F", CandidateFile: "candidate" + extension, SpecFile: "spec" + extension,
			Candidate: strings.Replace(form, "BODY", each.body, 1), Spec: strings.Replace(form, "BODY", reference, 1),
		}
		got := plain.confirm(t.Context(), c, &verdict.Counterexample{Call: each.call}, verify.DefaultSettings())
		if got.IsConfirmed != each.isConfirmed || !strings.HasPrefix(got.Detail, each.detail) {
			t.Errorf("%s on %q: got %+v", each.body, each.call, got)
		}
	}
}

func TestOnlyARealDifferenceIsConfirmedUnderNode(t *testing.T) {
	expectConfirmations(t, ".js", "exports.F = (xs) => { BODY };", "return [xs.length / 10 + 0.2]", []pasted{
		{"return [1]", "F([1])", true, "the candidate gives"},
		{"console.log(1); return [0.3]", "F([1])", false, "the candidate does as"},
		{"return ['0.2']", "F([])", true, "the candidate gives"},
		{"throw new Error('no')", "F([])", true, "the candidate throws Error: no"},
		{"process.exit(0)", "F([])", true, "the candidate dies"},
		{"return [1]", "F(null)", false, "the reference throws"},
		{"return [1]", "F([)", false, "the reference could not be run"},
		{"return (", "", true, "the candidate could not be run"},
		{"return [1]", "", false, "the candidate does as"},
	})
}

func TestOnlyARealDifferenceIsConfirmedUnderGoRun(t *testing.T) {
	expectConfirmations(t, ".go", "package main\n\nfunc F(xs []int) ([]int, any) { BODY }\n", "return xs[:len(xs):len(xs)], 1", []pasted{
		{"return xs, 1.0", "F(nil)", true, "the candidate gives"},
		{"return nil, 1", "F([]int{})", false, "the candidate does as"},
		{"return xs, xs[0]", "F(nil)", true, "the candidate panics"},
		{"for {}", "F(nil)", true, "the candidate does not end"},
		{"unused := 1; return xs, 1", "", true, "the candidate could not be run"},
	})
}
