package verify_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"proofmark/internal/core/verdict"
	"proofmark/internal/verify"
)

// endings gives, for each outcome that ends a process, how the same shows in plain Python.
var endings = map[string]string{
	"no answer within":                 "signal: alarm clock",
	"the process died of SIGSEGV":      "signal: segmentation fault",
	"the process died of SIGABRT":      "signal: aborted",
	"the process exited with status 0": "exit status 0",
	"the process exited with status 7": "exit status 7",
}

// replay runs a counterexample with none of proofmark's code, to show that it runs as pasted and does what the report says.
func replay(t *testing.T, request verify.Request, claim verdict.Claim) {
	t.Helper()
	example := claim.Counterexample
	if strings.Contains(example.Got, "channel to proofmark") {
		return // plain Python has no such channel
	}
	answerFile := filepath.Join(t.TempDir(), "answer")
	job, err := json.Marshal(map[string]any{
		"candidate": request.Candidate, "root": request.Root, "example": example, "doctest": claim.Kind == verdict.KindDoctest, "answer": answerFile,
	})
	if err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	python := exec.CommandContext(t.Context(), request.Python, "-I", "-B", "testdata/replay.py")
	python.Stdin, python.Stderr = bytes.NewReader(job), &stderr
	if err := python.Run(); python.ProcessState == nil {
		t.Fatal(err)
	}
	outcome, want := python.ProcessState.String(), "as reported"
	if answer, err := os.ReadFile(answerFile); err == nil {
		outcome = string(answer)
	}
	for got, ending := range endings {
		if strings.HasPrefix(example.Got, got) {
			want = ending
		}
	}
	if !strings.HasPrefix(outcome, want) {
		t.Error(fmt.Sprintf("the report says that %.300s gives %.300s, but plain Python says: %.300s\n", example.Call, example.Got, outcome), stderr.String())
	}
}
