//go:build unix

package cli_test

import (
	"bufio"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func serveWith(t *testing.T, variable string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "proofmark", append([]string{"serve", "--addr", "127.0.0.1:0", "--slots", "0"}, args...)...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + cmd.Dir, variable}
	return cmd
}

func TestServePrintsHowToReachItAndEndsOnSIGTERM(t *testing.T) {
	for _, c := range []struct{ variable, token, warning string }{
		{"UNRELATED=", "", ""}, {"PROOFMARK_TOKEN=", "", "is empty"}, {"PROOFMARK_TOKEN=hunter2\n", "hunter2", "short enough to guess"},
	} {
		var log strings.Builder
		server := serveWith(t, c.variable)
		server.Stderr = &log
		pipe, _ := server.StdoutPipe()
		if err := server.Start(); err != nil {
			t.Fatal(err)
		}
		stdout := bufio.NewReader(pipe)
		lastWord := func() string {
			line, _ := stdout.ReadString('\n')
			return strings.TrimSpace(line[strings.LastIndex(line, " ")+1:])
		}
		link := lastWord() + "/?token=" + c.token
		if c.token == "" {
			link = lastWord()
		}
		jar, _ := cookiejar.New(nil)
		response, err := (&http.Client{Jar: jar}).Get(link)
		if err != nil || response.StatusCode != http.StatusOK {
			t.Fatalf("%s: %v, %v", link, response, err)
		}
		response.Body.Close()
		_ = server.Process.Signal(syscall.SIGTERM)
		rest, _ := io.ReadAll(stdout)
		_, token, _ := strings.Cut(link, "token=")
		if err := server.Wait(); err != nil || len(rest) > 0 || strings.Contains(log.String(), token) || !strings.Contains(log.String(), c.warning) {
			t.Errorf("with %q it ended with %v, printed %q and logged\n%s", c.variable, err, rest, &log)
		}
	}
}

func TestServeRefusesBadFlags(t *testing.T) {
	for flag, phrase := range map[string]string{
		"--addr=localhost": "not an address", "--slots=-1": "--slots", "--max-queue=0": "--max-queue", "--allow-host=https://proofmark.example": "no scheme",
	} {
		server := serveWith(t, "UNRELATED=", flag)
		if output, _ := server.CombinedOutput(); server.ProcessState.ExitCode() != 2 || !strings.Contains(string(output), phrase) {
			t.Errorf("%s: %s", flag, output)
		}
	}
}
