//go:build unix

package pgtest

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const holderVariable = "PROOFMARK_TEST_HOLDER"

func TestTheServerGoesWithAKilledTest(t *testing.T) {
	if os.Getenv(holderVariable) != "" {
		fmt.Println(Start(t).folder)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	_, err := findPrograms()
	require(t, err)
	holder := exec.Command(os.Args[0], "-test.run", t.Name())
	holder.Env = append(os.Environ(), holderVariable+"=1")
	input, _ := holder.StdinPipe()
	defer input.Close()
	output, _ := holder.StdoutPipe()
	require(t, holder.Start())
	line, _ := bufio.NewReader(output).ReadString('\n')
	folder := strings.TrimSpace(line)
	lock, err := os.ReadFile(filepath.Join(folder, "data", "postmaster.pid"))
	require(t, err)
	server, err := strconv.Atoi(strings.Fields(string(lock))[0])
	require(t, err)

	require(t, holder.Process.Kill())
	_ = holder.Wait()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		_, err := os.Stat(folder)
		state, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", server)) // a container's first process may reap nothing
		if err != nil && (syscall.Kill(server, 0) != nil || strings.Contains(string(state), ") Z ")) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("process %d or %s is still there", server, folder)
		}
	}
}
