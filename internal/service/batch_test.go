package service

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf16"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/testneed"
	"proofmark/internal/verify"
)

const (
	negation = "def negate(on: bool) -> bool:\n    return not on\n"
	identity = "def negate(on):\n    return on\n"
)

type batchAnswer struct {
	verdict.Report
	Line         int
	InputID      json.RawMessage `json:"input_id"`
	Error, Field string
	text         string
}

func readyDesk(t *testing.T, s *Service, backend string) *Desk {
	t.Helper()
	desk := &Desk{Service: s, Options: Options{Sandbox: backend, Python: os.Getenv("PROOFMARK_TEST_VENV"), NoLedger: true}}
	if _, err := desk.Ready(t.Context()); err != nil {
		testneed.Missing(t, "%v", err)
	}
	return desk
}

func lineOf(code, spec string) string {
	text, _ := jsonLine(Submission{Code: code, Spec: spec})
	return string(text)
}

func runBatch(t *testing.T, desk *Desk, jobs int, input string) (answers []batchAnswer, tally Tally) {
	t.Helper()
	var out bytes.Buffer
	tally, err := desk.Batch(t.Context(), strings.NewReader(input), &out, Batch{Jobs: jobs})
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(out.String()) {
		a := batchAnswer{text: line}
		if err := json.Unmarshal([]byte(line), &a); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		answers = append(answers, a)
	}
	if len(answers) != tally.Lines() {
		t.Fatalf("%d answers, but a tally of %+v", len(answers), tally)
	}
	return answers, tally
}

func TestBatchGivesTheVerdictAndFingerprintOfCheck(t *testing.T) {
	const double = "def double(n: int) -> int:\n    return 2 * n\n"
	pairs := []struct {
		code, spec string
		want       verdict.Status
	}{
		{negation, negation, verdict.Proven},
		{"def double(n):\n    return n * n\n", double, verdict.Failed},
		{"\ufeffdef negate(on):\r\n    return 'é' if on else True", negation, verdict.Failed},
		{"def negate(on:\n", negation, verdict.Failed},
		{"", negation, verdict.Failed},
		{"import spec\nnegate = spec.negate\n", negation, verdict.Unresolved},
		{"def negate(on):\n    open('/etc/passwd')\n    return not on\n", negation, verdict.Unresolved},
		{"def negate(on):\n    open('absent.txt')\n", negation, verdict.Failed},
	}
	desk, input := readyDesk(t, newService(t), "auto"), ""
	for _, pair := range pairs {
		input += lineOf(pair.code, pair.spec)
	}
	answers, _ := runBatch(t, desk, 2, input)
	t.Chdir(desk.Root)
	for i, pair := range pairs {
		if err := errors.Join(os.WriteFile("candidate.py", []byte(pair.code), 0o600), os.WriteFile("spec.py", []byte(pair.spec), 0o600)); err != nil {
			t.Fatal(err)
		}
		settings := verdict.Settings{Require: verdict.Verified, BudgetSeconds: verify.DefaultBudget.Seconds(), RelTol: verify.DefaultRelTol}
		want, err := desk.Check(t.Context(), Check{Candidate: "candidate.py", Spec: "spec.py", Settings: settings, Options: desk.Options})
		if err != nil {
			t.Fatal(err)
		}
		got := answers[i]
		if got.Status != pair.want || got.Status != want.Status || got.Fingerprint != want.Fingerprint ||
			!reflect.DeepEqual(got.Claims[0].Counterexample, want.Claims[0].Counterexample) {
			t.Errorf("%q: check gives %s and %s, and batch %s", pair.code, want.Status, want.Fingerprint, got.text)
		}
	}
}

func TestAStrangersCounterexamplesAreNotTheProjects(t *testing.T) {
	desk := readyDesk(t, newService(t), "auto")
	desk.NoLedger = false
	if answers, _ := runBatch(t, desk, 1, lineOf(identity, negation)); !answers[0].Ledger.Recorded {
		t.Fatal(answers[0].text)
	}
	t.Chdir(desk.Root)
	if earlier, err := desk.earlier(t.Context(), Check{Candidate: "candidate.py", Spec: "spec.py"}); len(earlier) > 0 || err != nil {
		t.Errorf("a check would start from %v, %v", earlier, err)
	}
}

func TestBadLinesCostOnlyThemselves(t *testing.T) {
	with := func(fields string) string {
		return "{" + fields + "," + strings.TrimSpace(lineOf(identity, negation))[1:]
	}
	cases := []struct{ line, field, says string }{
		{`{"code": "x"`, "", "not JSON"},
		{`{} {}`, "", "not JSON"},
		{`["code"]`, "", "not a JSON object"},
		{`null`, "", "not a JSON object"},
		{"{\"code\": \"\xe9\"}", "", "not valid UTF-8"},
		{with(`"id":"` + strings.Repeat("x", MaxOrderBytes) + `"`), "", "limit of 4 MiB"},
		{strings.Repeat(" ", 2*MaxOrderBytes) + "x", "", "limit of 4 MiB"},
		{strings.TrimSpace(lineOf(strings.Repeat("#", MaxSourceBytes+1), negation)), "code", "larger than"},
		{with(`"id":7,"Seed":1,"kind":"fix"`), "Seed", `nor "kind"`},
		{with(`"code":""`), "code", "twice"},
		{`{"spec":"x"}`, "code", "missing"},
		{`{"code":null,"spec":"x"}`, "code", "missing"},
		{`{"code":"x"}`, "spec", "empty"},
		{`{"code":["x"],"spec":"x"}`, "code", "not a string"},
		{`{"code":"\ud83d","spec":"x"}`, "code", "surrogate"},
		{`{"code":"\ud83d\ude00\\ud83d","spec":"\ude00\ud83d"}`, "spec", "surrogate"},
		{with(`"seed":-1`), "seed", "not a seed"},
		{with(`"seed":1.5`), "seed", "not a seed"},
		{with(`"budget":"2h"`), "budget", "limit"},
		{with(`"budget":{}`), "budget", ""},
		{with(`"require":"perfect"`), "require", "level"},
		{with(`"language":"cobol"`), "language", "python"},
		{strings.TrimSpace(lineOf(identity, "def negate(:")), "spec", "does not parse"},
	}
	var input strings.Builder
	for _, c := range cases {
		input.WriteString(c.line + "\n")
	}
	answers, tally := runBatch(t, readyDesk(t, newService(t), "auto"), 2, input.String()+with(`"id":{"n": 12345678901234567890},"seed":7.0,"budget":5,"require":null`))
	if want := (Tally{Failed: 1, Errors: len(cases)}); tally != want || tally.ExitCode() != verdict.ExitUsage {
		t.Fatalf("got %+v, want %+v", tally, want)
	}
	for i, c := range cases {
		if a := answers[i]; a.Line != i+1 || a.Field != c.field || a.Error == "" || !strings.Contains(a.Error, c.says) {
			t.Errorf("%.60s: got %s", c.line, a.text)
		}
	}
	if a := answers[8]; string(a.InputID) != "7" {
		t.Errorf("an error lost its id: %s", a.text)
	}
	if a := answers[len(cases)]; string(a.InputID) != `{"n":12345678901234567890}` || a.Settings.Seed != 7 || a.Settings.BudgetSeconds != 5 || len(a.ID) != 32 {
		t.Errorf("got %s", a.text)
	}
}

func TestLinesAreReadAsEditorsSaveThem(t *testing.T) {
	inUTF16 := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune("é\r\n\r\nb\r\n")) {
		inUTF16 = append(inUTF16, byte(unit), byte(unit>>8))
	}
	want := []batchLine{{number: 1, text: []byte("é")}, {number: 3, text: []byte("b")}}
	for _, input := range []string{"é\n\nb\n", "é\n \t\nb", "\ufeffé\r\n\r\nb\r\n\r\n", "é\n\ufeff\n\ufeffb", string(inUTF16)} {
		var got []batchLine
		err := readLines(iotest.OneByteReader(strings.NewReader(input)), func(line batchLine) bool {
			got = append(got, line)
			return true
		})
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v and %v", input, got, err)
		}
	}
	for size, want := range map[int]bool{MaxOrderBytes: false, MaxOrderBytes + 1: true} {
		var got []bool
		_ = readLines(strings.NewReader(strings.Repeat("x", size)+"\r\n"), func(line batchLine) bool {
			got = append(got, line.tooLong)
			return true
		})
		if !slices.Equal(got, []bool{want}) {
			t.Errorf("%d bytes are too long: %v", size, got)
		}
	}
}

func TestAFailedReadKeepsTheAnswersBeforeIt(t *testing.T) {
	var out bytes.Buffer
	in := io.MultiReader(strings.NewReader("[1]\n[2"), iotest.ErrReader(io.ErrNoProgress))
	tally, err := (&Desk{}).Batch(t.Context(), in, &out, Batch{})
	if !errors.Is(err, io.ErrNoProgress) || !strings.Contains(err.Error(), "line 2") || tally.Errors != 1 {
		t.Errorf("got %+v and %v", tally, err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}

func TestOtherLinesAreJudgedAndRecordedBehindASlowOne(t *testing.T) {
	desk := readyDesk(t, newService(t), "auto")
	desk.NoLedger = false
	input := lineOf("import time\ntime.sleep(1000)\n", negation) + strings.Repeat(lineOf(identity, negation), 3)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var out bytes.Buffer
	ended := make(chan error)
	go func() {
		_, err := desk.Batch(ctx, strings.NewReader(input), &out, Batch{Jobs: 2, Defaults: Submission{Budget: "1m"}})
		ended <- err
	}()
	eventually(t, "three runs were recorded", func() bool {
		runs, _, _ := desk.List(t.Context(), ledger.Filter{})
		return len(runs) == 3
	})
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) || out.Len() > 0 {
		t.Errorf("got %v, and before its turn %s", err, &out)
	}
}

// endless gives one line over and over, and counts.
type endless struct {
	line  string
	bytes atomic.Int64
}

func (e *endless) Read(buffer []byte) (int, error) {
	n := copy(buffer, e.line[e.bytes.Load()%int64(len(e.line)):])
	e.bytes.Add(int64(n))
	return n, nil
}

func TestAStalledReaderStopsTheInput(t *testing.T) {
	const jobs, slack = 2, 8
	for line, window := range map[string]int{"[1]\n": jobs * windowLinesPerJob, `{"id":"` + strings.Repeat("x", 1<<20) + "\"}\n": windowBytes >> 20} {
		in := &endless{line: line}
		read := func() int { return int(in.bytes.Load()) / len(line) }
		answers, out := io.Pipe()
		ended := make(chan error)
		go func() {
			_, err := (&Desk{}).Batch(t.Context(), in, out, Batch{Jobs: jobs})
			ended <- err
		}()
		eventually(t, "the window filled", func() bool { return read() >= window })
		time.Sleep(200 * time.Millisecond) // in which it could only go wrong
		if read() > window+slack {
			t.Errorf("it read %d lines with a window of %d", read(), window)
		}
		reader := bufio.NewReader(answers)
		for number := 1; number <= window+2*slack; number++ {
			var a batchAnswer
			if text, _ := reader.ReadBytes('\n'); json.Unmarshal(text, &a) != nil || a.Line != number {
				t.Fatalf("answer %d is %.100s", number, text)
			}
		}
		_ = answers.Close()
		if err := <-ended; !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("it ended with %v", err)
		}
	}
}

func TestAnUnwritableLedgerHidesNoVerdict(t *testing.T) {
	desk := readyDesk(t, newService(t), "auto")
	desk.NoLedger, desk.Database = false, filepath.Join(desk.Root, "ledger.db")
	if err := os.WriteFile(desk.Database, []byte(strings.Repeat("not a database", 100)), 0o600); err != nil {
		t.Fatal(err)
	}
	answers, tally := runBatch(t, desk, 1, lineOf(identity, negation))
	if tally.Failed != 1 || tally.Unrecorded != 1 || tally.WhyUnrecorded != answers[0].Ledger.Reason {
		t.Errorf("got %+v and %s", tally, answers[0].text)
	}
}
