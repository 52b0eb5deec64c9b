//go:build unix

package cli_test

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// Each ending comes while stdin is open and a line would go on for a quarter of an hour.
func TestBatchAnswersAtOnceAndEndsWhenAsked(t *testing.T) {
	const spec = `"spec": "def negate(on: bool) -> bool:\n    return not on\n"}` + "\n"
	for name, c := range map[string]struct {
		end  func(*exec.Cmd, io.Closer) error
		code int
	}{
		"interrupted":       {func(cmd *exec.Cmd, _ io.Closer) error { return cmd.Process.Signal(os.Interrupt) }, 130},
		"stdout was closed": {func(_ *exec.Cmd, stdout io.Closer) error { return stdout.Close() }, 141},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			var stderr bytes.Buffer
			cmd, temporary := exec.CommandContext(ctx, "proofmark", "batch", "-", "--json", "--no-ledger", "--budget", "15m", "--jobs", "2"), t.TempDir()
			cmd.Dir, cmd.Stderr = t.TempDir(), &stderr
			cmd.Env = append(os.Environ(), "TMPDIR="+temporary)
			stdin, _ := cmd.StdinPipe()
			stdout, _ := cmd.StdoutPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			_, _ = io.WriteString(stdin, `{"code": "negate = bool", `+spec+`{"code": "import time; time.sleep(9999)", `+spec)
			answers := bufio.NewReader(stdout)
			if first, err := answers.ReadString('\n'); !strings.Contains(first, `"status":"FAILED"`) {
				t.Errorf("the first answer is %q (%v)", first, err)
			}
			if err := c.end(cmd, stdout); err != nil {
				t.Error(err)
			}
			rest, _ := io.ReadAll(answers)
			_ = cmd.Wait()
			left, _ := os.ReadDir(temporary)
			if code := cmd.ProcessState.ExitCode(); code != c.code || len(rest)+len(left) > 0 || !strings.Contains(stderr.String(), name) {
				t.Errorf("it exited with %d, wrote %q and %q, and left %v", code, rest, &stderr, left)
			}
		})
	}
}
