package sandbox

import (
	"crypto/rand"
	"net"
	"slices"
	"strconv"
	"testing"

	"proofmark/internal/sandbox/helper"
)

var suiteVariants = []string{"namespaces", "namespaces-only", "podman"}

func suiteJob(args ...string) Job {
	job := pythonJob("suite.py", args...)
	job.Suite = true
	return job
}

func TestSuiteCanariesAreStopped(t *testing.T) {
	refusals := []string{"EPERM", "EACCES", "ENOENT", "ESRCH", "EBADF", "EROFS", "EXDEV", "ECONNREFUSED", "ENOSYS"}
	// The last two only show that the call is let through: the site's state shows that it changed nothing.
	room := []string{"fork", "spawn", "listen", "udp", "fallocate", "xattr"}
	onEach(t, append([]string{"landlock"}, suiteVariants...), func(t *testing.T, sandbox *Sandbox) {
		s := newSite(t)
		job := canaryJob(t, s, s.granted)
		job.Suite, job.Tree = true, t.TempDir()
		before := s.state(t)
		output, _ := run(t, sandbox, job)
		for canary, outcome := range outcomesIn(t, output) {
			if isRoom := sandbox.ContainsSuites() && slices.Contains(room, canary); !isRoom && !slices.Contains(refusals, outcome) {
				t.Errorf("%s: %s", canary, outcome)
			}
		}
		if after := s.state(t); after != before {
			t.Errorf("files changed from\n%s\nto\n%s", before, after)
		}
	})
}

func TestSuiteHasRoomOfItsOwn(t *testing.T) {
	onEach(t, suiteVariants, func(t *testing.T, sandbox *Sandbox) {
		s := newSite(t)
		job := suiteJob("use_room", s.granted)
		job.Tree = s.granted
		before := s.state(t)
		wantOutput(t, sandbox, job, "canary!")
		if after := s.state(t); after != before {
			t.Errorf("files changed from\n%s\nto\n%s", before, after)
		}

		listener, err := net.ListenPacket("udp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close()
		wantOutput(t, sandbox, suiteJob("send_datagram", strconv.Itoa(listener.LocalAddr().(*net.UDPAddr).Port)), "")
		_, err = listener.WriteTo([]byte("host"), listener.LocalAddr())
		must(t, err)
		first := make([]byte, 8)
		if n, _, err := listener.ReadFrom(first); err != nil || string(first[:n]) != "host" {
			t.Errorf("the host received %q: %v", first[:n], err)
		}
	})
}

func TestSuiteCannotReachAGrantedSocket(t *testing.T) {
	sandbox := openVariant(t, "namespaces")
	if abi, _ := helper.LandlockABI(); abi < 9 {
		t.Skip("Landlock governs Unix sockets from ABI 9")
	}
	folder := t.TempDir()
	listener, err := net.Listen("unix", folder+"/s")
	must(t, err)
	defer listener.Close()
	job := suiteJob("connect", folder+"/s")
	job.Read = []string{folder}
	wantOutput(t, sandbox, job, "refused")
}

func TestSuiteLeavesNoProcess(t *testing.T) {
	onEach(t, suiteVariants, func(t *testing.T, sandbox *Sandbox) {
		marker := rand.Text()
		process := start(t, sandbox, suiteJob("leave_daemon", "and go", marker))
		awaitReady(t, process.Stdout)
		if sandbox.Name() == "podman" {
			process.Kill() // the engine may wait for the daemon to close its output
		}
		process.Wait()
		eventually(t, "the daemon is gone", func() bool { return len(processesMarked(marker)) == 0 })
	})
}

func TestSuiteProcessesAreBounded(t *testing.T) {
	if _, exit := run(t, openVariant(t, "namespaces"), suiteJob("start_many")); exit.Limit != "it started too many processes and threads" {
		t.Errorf("%+v", exit)
	}
}
