package bench

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proofmark/internal/core/verdict"
)

func TestCorpusPairsEachBugWithARightTwin(t *testing.T) {
	cases, err := Corpus()
	if err != nil {
		t.Fatal(err)
	}
	labels, families := map[string]Label{}, map[string]bool{}
	for _, c := range cases {
		labels[c.Name], families[c.Family] = c.Label, true
		if c.Candidate == "" || c.Spec == "" || strings.Contains(c.Candidate+c.Spec, "witness") {
			t.Errorf("%s lacks a file, or shows its witness", c.Name)
		}
	}
	for name := range labels {
		stem := name[:strings.LastIndex(name, "_")]
		if labels[stem+"_buggy"] != Wrong || labels[stem+"_right"] != Right {
			t.Errorf("%s has no twin, or a label that belies its name", name)
		}
	}
	if len(families) != 5 {
		t.Errorf("got the families %v, want five", families)
	}
}

func TestSpecOfTask(t *testing.T) {
	const head = "from proofmark import spec\n"
	const entry = "@spec(partial=True, ignore_mutation=True, abs_tol=1e-06)\ndef f(x: int):"
	for name, c := range map[string]struct{ oracle, want string }{
		"one line":          {"def f(x): return {x: 1}", entry + " return {x: 1}"},
		"a long header":     {"def f(\r\n  x: Literal['):'] = {1: 2},  # ):\r\n) -> T:\r\n  return x", entry + "\n  return x"},
		"a docstring":       {"def f(x):  # it's\n    r'''f(7)\ndef f(y):\n'''\n    return 'x'", entry + "  # it's\n    pass\n    return 'x'"},
		"not a docstring":   {"def f(x):\n    'a'.join(x)", entry + "\n    'a'.join(x)"},
		"helpers":           {"def g(x):\n    \"doc\"\ndef f(x):\n    def f(y): 'doc'", "def g(x):\n    pass\n" + entry + "\n    def f(y): pass"},
		"a second def wins": {"def f(x): return 1\ndef f(x): return 2", "def f(x): return 1\n" + entry + " return 2"},
	} {
		got, err := task{EntryPoint: "f", Signature: "def f(x: int)", Oracle: c.oracle, AbsTol: defaultAbsTol}.spec()
		if err != nil || got != head+c.want {
			t.Errorf("%s: got %v and\n%s\nwant\n%s", name, err, got, head+c.want)
		}
	}
}

func readTasks(t *testing.T, content []byte) ([]Case, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tasks.jsonl")
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
	return TaskFile{Path: path}.Cases()
}

const goodTask = `{"id": 4, "entry_point": "f", "signature": "def f(x: int)", "oracle": "def f(x): return x", "atol": 0,` +
	`"requires": "def requires(x): return x > 0", "buggy": "def f(x): return 1", "canonical": "f = abs", "witness": "(31337,)"}`

func TestReadTasks(t *testing.T) {
	plain := []byte("\r\n" + goodTask + "\r\n")
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	if _, err := zipper.Write(plain); err != nil || zipper.Close() != nil {
		t.Fatal("cannot compress the tasks")
	}
	const spec = "from proofmark import spec\n@spec(partial=True, ignore_mutation=True, abs_tol=0)\ndef f(x: int): return x" +
		"\n\n@f.requires\ndef requires(x): return x > 0\n"
	want := fmt.Sprint([]Case{
		{Name: "4_f_buggy", Family: "buggy", Label: Wrong, Candidate: "def f(x): return 1", Spec: spec},
		{Name: "4_f_canonical", Family: "canonical", Label: Unlabelled, Candidate: "f = abs", Spec: spec},
	})
	for _, content := range [][]byte{plain, zipped.Bytes()} {
		if cases, err := readTasks(t, content); err != nil || fmt.Sprint(cases) != want {
			t.Errorf("got %v, %v\nwant %v", cases, err, want)
		}
	}
}

func TestBadTasks(t *testing.T) {
	for content, want := range map[string]string{
		"":                     "holds no tasks",
		"\x1f\x8bnot gzip":     "cannot read",
		goodTask + "\n{":       "tasks.jsonl:2 is not a task",
		`{"entry_point": "f"}`: "needs entry_point, signature and oracle",
		`{"entry_point": "f", "signature": "def f()", "oracle": "def f(): 1"}`:                       "needs buggy or canonical",
		`{"entry_point": "f", "signature": "def f()", "oracle": "def f(", "buggy": "1"}`:             "does not define f",
		`{"entry_point": "f", "signature": "def f()", "oracle": "def f(\ndef g(): 1", "buggy": "1"}`: "does not define f",
	} {
		if _, err := readTasks(t, []byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got error %v, want one with %q", content, err, want)
		}
	}
}

func TestScoring(t *testing.T) {
	for _, c := range []struct {
		label  Label
		status verdict.Status
		want   Tally
		exit   int
	}{
		{Wrong, verdict.Failed, Tally{Bugs: 1, Caught: 1}, 0},
		{Wrong, verdict.Verified, Tally{Bugs: 1, SilentlyPassed: 1}, 1},
		{Wrong, verdict.Proven, Tally{Bugs: 1, SilentlyPassed: 1}, 1},
		{Wrong, verdict.Unresolved, Tally{Bugs: 1, Undecided: 1}, 3},
		{Right, verdict.Failed, Tally{FalseAlarms: 1}, 1},
		{Right, verdict.Verified, Tally{Accepted: 1}, 0},
		{Right, verdict.Proven, Tally{Accepted: 1, Proven: 1}, 0},
		{Right, verdict.Supported, Tally{Undecided: 1}, 3},
		{Unlabelled, verdict.Failed, Tally{Refuted: 1}, 0},
	} {
		card := score([]Result{{Label: c.label, Status: c.status, Outcome: outcomeOf(c.label, c.status)}}, verdict.Settings{}, "")
		c.want.Cases = 1
		if card.Total != c.want || card.Families[0] != c.want || card.ExitCode() != c.exit {
			t.Errorf("%s and %s: got %+v, exit %d; want %+v, exit %d", c.label, c.status, card.Total, card.ExitCode(), c.want, c.exit)
		}
	}
}
