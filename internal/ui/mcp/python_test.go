package mcp_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proofmark/internal/testneed"
)

const pythonTranscript = `2025-11-25 check diff evidence fix
FAILED step(0)
True spec: it does not parse
2026-07-28 check diff evidence fix
FAILED step(0)
True spec: it does not parse
PROVEN
['a.py']
+    return x + 1
PROVEN FAILED PROVEN FAILED FAILED
`

func pythonWorkplace(t *testing.T) *workplace {
	if found, _ := filepath.Glob(filepath.Join(os.Getenv("PROOFMARK_TEST_VENV"), "lib/*/site-packages/mcp")); found == nil {
		testneed.Missing(t, "PROOFMARK_TEST_VENV names no virtualenv with mcp; run `make test`")
	}
	w := newWorkplace(t, map[string]string{"a.py": rightStep, "a_spec.py": stepSpec})
	w.write("a.py", wrongStep)
	return w
}

func (w *workplace) runPythonClient(args ...string) {
	script, err := filepath.Abs("testdata/client.py")
	w.must(err)
	var complaints strings.Builder
	command := w.command(filepath.Join(os.Getenv("PROOFMARK_TEST_VENV"), "bin", "python"), append([]string{script}, args...)...)
	command.Stderr = &complaints
	if output, err := command.Output(); err != nil || string(output) != pythonTranscript {
		w.Errorf("the client ended with %v, and printed\n%s\nwant\n%s\n%s", err, output, pythonTranscript, &complaints)
	}
}

func TestPythonClientOnStdio(t *testing.T) { pythonWorkplace(t).runPythonClient() }
