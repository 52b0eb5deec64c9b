package mcp_test

import (
	"bufio"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"proofmark/internal/testneed"
)

const pythonTranscript = `2025-11-25 call_tool check diff evidence fix lean_check lean_goal lean_obligations lean_search lean_start lean_try list_tools request_tool
FAILED step(0)
True spec: it does not parse
2026-07-28 call_tool check diff evidence fix lean_check lean_goal lean_obligations lean_search lean_start lean_try list_tools request_tool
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
	w.runPython("client.py", pythonTranscript, args...)
}

func (w *workplace) runPython(name, transcript string, args ...string) {
	script, err := filepath.Abs(filepath.Join("testdata", name))
	w.must(err)
	var complaints strings.Builder
	command := w.command(filepath.Join(os.Getenv("PROOFMARK_TEST_VENV"), "bin", "python"), append([]string{script}, args...)...)
	command.Stderr = &complaints
	if output, err := command.Output(); err != nil || string(output) != transcript {
		w.Errorf("the client ended with %v, and printed\n%s\nwant\n%s\n%s", err, output, transcript, &complaints)
	}
}

func TestPythonClientOnStdio(t *testing.T) { pythonWorkplace(t).runPythonClient() }

func TestPythonClientOverHTTP(t *testing.T) {
	const token = "a-token-for-this-test"
	w := pythonWorkplace(t)
	w.env = append(w.env, "PROOFMARK_TOKEN="+token)
	var log strings.Builder
	server := w.command("proofmark", "serve", "--addr", "127.0.0.1:0", "--allow-host", "proxy.example")
	server.Stderr = &log
	announcements, err := server.StdoutPipe()
	w.must(err)
	w.must(server.Start())
	defer func() {
		w.must(server.Process.Signal(syscall.SIGTERM))
		if _ = server.Wait(); t.Failed() {
			t.Log(&log)
		}
	}()
	line, err := bufio.NewReader(announcements).ReadString('\n')
	w.must(err)
	url := strings.TrimSpace(strings.TrimPrefix(line, "listening on")) + "/mcp"
	w.runPythonClient(url)

	for _, c := range []struct {
		header, value string
		want          int
	}{
		{"Host", "proxy.example", http.StatusOK},
		{"Host", "elsewhere.example", http.StatusForbidden},
		{"Origin", "https://elsewhere.example", http.StatusForbidden},
		{"Authorization", "", http.StatusUnauthorized},
	} {
		got := post(t.Context(), t, url, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, "Authorization", "Bearer "+token, c.header, c.value)
		if got.Body.Close(); got.StatusCode != c.want {
			t.Errorf("%s: %s got %s, want %d", c.header, c.value, got.Status, c.want)
		}
	}
}
