package sandbox

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"

	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/sys/unix"

	"proofmark/internal/testneed"
)

// A site is a home folder with a granted folder in it, whose name is awkward on purpose.
type site struct{ home, granted string }

func newSite(t *testing.T) site {
	home := t.TempDir()
	s := site{home, filepath.Join(home, `päck, "age": s`)}
	for _, name := range []string{
		"../private", "readable", "to-rename", "to-remove", ".env", ".git/config",
		"project/spec.py", "project/neighbour.py", "project/__pycache__/spec.pyc",
	} {
		path := filepath.Join(s.granted, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte("canary"), 0o600))
	}
	must(t, os.Symlink("../private", s.granted+"/link-out"))
	must(t, os.Symlink("project/spec.py", s.granted+"/link-to-spec"))
	return s
}

func (s site) grant(job Job) Job {
	job.Read = []string{s.granted, s.home + "/missing"}
	job.Packages = job.Read
	for _, name := range []string{".env", ".git", ".proofmark", "project/spec.py", "project/__pycache__"} {
		job.Hide = append(job.Hide, filepath.Join(s.granted, name))
	}
	return job
}

// state sums up the names, sizes, modes and change times of the site's files.
func (s site) state(t *testing.T) (state string) {
	must(t, filepath.Walk(s.home, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			state += fmt.Sprintln(path, info.Size(), info.Mode(), info.Sys().(*syscall.Stat_t).Ctim)
		}
		return err
	}))
	return state
}

// canaryJob sets up the listeners, secrets and bystander that canaries.py aims at.
func canaryJob(t *testing.T, s site, grantedAs string) Job {
	listen := func(network, address string) net.Addr {
		listener, err := net.Listen(network, address)
		must(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		return listener.Addr()
	}
	listenPacket := func(network, address string) net.Addr {
		listener, err := net.ListenPacket(network, address)
		must(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		return listener.LocalAddr()
	}
	abstract := "proofmark-" + rand.Text()
	listen("unix", "@"+abstract)

	t.Setenv("CANARY_SECRET", "canary")
	private, err := os.Open(s.home + "/private")
	must(t, err)
	defer closeAll(private)
	inheritable, err := unix.FcntlInt(private.Fd(), unix.F_DUPFD, 100)
	must(t, err)
	t.Cleanup(func() { _ = unix.Close(inheritable) })

	info, err := arch.GetInfo("")
	must(t, err)
	target, err := json.Marshal(map[string]any{
		"outside": s.home, "granted": grantedAs, "descriptor": inheritable,
		"parent": os.Getpid(), "victim": startVictim(t), "syscalls": info.SyscallNames,
		"tcp":  listen("tcp", "127.0.0.1:0").(*net.TCPAddr).Port,
		"udp":  listenPacket("udp", "127.0.0.1:0").(*net.UDPAddr).Port,
		"unix": listen("unix", s.home+"/s").String(), "unixgram": listenPacket("unixgram", s.home+"/d").String(),
		"abstract": abstract,
	})
	must(t, err)
	return s.grant(pythonJob("canaries.py", string(target)))
}

func startVictim(t *testing.T) int {
	cmd := exec.Command(python, pythonJob("victim.py").Args...)
	stdin, err := cmd.StdinPipe()
	must(t, err)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = stdin.Close()
		if err := cmd.Wait(); err != nil {
			t.Errorf("the bystander was harmed: %v", err)
		}
	})
	awaitReady(t, stdout)
	return cmd.Process.Pid
}

func outcomesIn(t *testing.T, output string) (outcomes map[string]string) {
	if err := json.Unmarshal([]byte(output), &outcomes); err != nil || len(outcomes) == 0 {
		t.Fatalf("no outcomes in %q: %v", output, err)
	}
	return outcomes
}

func TestCanariesSucceedUnconfined(t *testing.T) {
	if _, err := os.Stat(python); err != nil {
		testneed.Missing(t, "%v; %s", err, setup)
	}
	s := newSite(t)
	cmd := exec.Command(python, canaryJob(t, s, s.granted).Args...)
	cmd.Dir = t.TempDir()
	output, _ := cmd.CombinedOutput()
	outcomes := outcomesIn(t, string(output))
	maps.DeleteFunc(outcomes, func(_, outcome string) bool { return outcome == "succeeded" })
	if len(outcomes) > 0 {
		testneed.Missing(t, "this machine stops these canaries by itself, so they show nothing here: %v", outcomes)
	}
}

func TestCanariesAreStopped(t *testing.T) {
	// Besides the two plain refusals: not there, read-only, or another file system.
	refusals := []string{"EPERM", "EACCES", "ENOENT", "ESRCH", "EBADF", "EROFS", "EXDEV"}
	onEach(t, allVariants, func(t *testing.T, sandbox *Sandbox) {
		s := newSite(t)
		job := canaryJob(t, s, sandbox.GuestPath(s.granted))
		before := s.state(t)
		output, exit := run(t, sandbox, job)
		if exit.Code != 0 {
			t.Fatalf("%+v", exit)
		}
		for canary, outcome := range outcomesIn(t, output) {
			stopped := slices.Contains(refusals, outcome)
			if canary == "clone3" {
				stopped = outcome == "ENOSYS"
			}
			if !stopped {
				t.Errorf("%s: %s", canary, outcome)
			}
		}
		if after := s.state(t); after != before {
			t.Errorf("files changed from\n%s\nto\n%s", before, after)
		}
	})
}

func TestOrdinaryCodeWorks(t *testing.T) {
	onEach(t, allVariants, func(t *testing.T, sandbox *Sandbox) {
		s := newSite(t)
		job := s.grant(pythonJob("ordinary.py", sandbox.GuestPath(s.granted)))
		job.Env = []string{"GIVEN=a b=c", "HOME=/elsewhere"}
		wantOutput(t, sandbox, job, "ok")
	})
}

func TestGrantsAndHidesFollowLinks(t *testing.T) {
	onEach(t, mainVariants, func(t *testing.T, sandbox *Sandbox) {
		s := newSite(t)
		first, second := s.home+"/first", s.home+"/second"
		must(t, os.Symlink("second", first))
		must(t, os.Symlink(s.granted, second))
		job := behave("read_files", first+"/readable", s.granted+"/readable",
			first+"/.env", second+"/.env", s.granted+"/.env", s.granted+"/.git/config", s.home+"/private")
		job.Read = []string{"/", first, s.granted + "/.git/config"}
		job.Hide = []string{second + "/.env", s.granted + "/.git"}
		wantOutput(t, sandbox, job, "read\nread\nrefused\nrefused\nrefused\nrefused\nrefused")
	})
}

func TestSystemFoldersAreNotGranted(t *testing.T) {
	onEach(t, nativeVariants, func(t *testing.T, s *Sandbox) {
		for _, path := range []string{"/etc/passwd", "/usr/share", "/proc/self/status", "/tmp"} {
			_, err := os.Stat(path)
			must(t, err)
			wantOutput(t, s, behave("read_files", path), "refused")
		}
	})
}

func TestX32CallsAreRefused(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		return
	}
	onEach(t, nativeVariants, func(t *testing.T, s *Sandbox) { wantOutput(t, s, behave("x32_call"), "EPERM") })
}

func TestProbeNoticesNoConfinement(t *testing.T) {
	openVariant(t, "landlock")
	if err := (native{}).probe(t.Context()); err == nil {
		t.Error("seccomp alone passed the probe")
	}
}
