package z3_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"proofmark/internal/prove/z3"
)

func writeProgram(t *testing.T, path, script string) string {
	t.Helper()
	// A fork elsewhere would hold the file open for writing, which keeps it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o755)); err != nil {
		t.Fatal(err)
	}
	return path
}

// fakeZ3 runs a shell command on the first check that it is ever sent, and answers unsat to the rest.
// It keeps its process id beside itself.
func fakeZ3(t *testing.T, firstCheck string) string {
	return writeProgram(t, filepath.Join(t.TempDir(), "z3"), `echo $$ > "$0.pid"
while read -r line; do case $line in
	*:version*) echo '(:version "1.2.3")' ;;
	*check-sat*) if [ -e "$0.used" ]; then echo unsat; else : > "$0.used"; `+firstCheck+`; fi; echo '(:rlimit 7)' ;;
	*echo*) echo end-of-reply ;;
esac; done`)
}

// state returns the letter that ps would show for a fake, or nothing once it is reaped.
func state(t *testing.T, fake string) string {
	t.Helper()
	pid, err := os.ReadFile(fake + ".pid")
	if err != nil {
		t.Fatal(err)
	}
	stat, _ := os.ReadFile("/proc/" + strings.TrimSpace(string(pid)) + "/stat")
	_, rest, _ := strings.Cut(string(stat), ") ")
	return rest[:min(len(rest), 1)]
}

func TestAFaultySolverIsReplaced(t *testing.T) {
	for name, c := range map[string]struct{ fault, want string }{
		"hangs":            {"exec sleep 600", z3.ErrHung.Error()},
		"dies":             {"kill -KILL $$", "ended without a reply"},
		"answers and dies": {"echo unsat; exit 3", "exit status 3"},
		"reports an error": {`echo '(error "line 1")'; echo unsat`, "line 1"},
		"warns":            {"echo WARNING >&2; echo unsat", "WARNING"},
		"says nothing":     {":", "unexpected reply"},
		"never stops":      {"exec cat /dev/zero", "after printing"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fake := fakeZ3(t, c.fault)
			solver, err := z3.Start(t.Context(), fake)
			if err != nil {
				t.Fatal(err)
			}
			defer solver.Close()
			answer, err := solver.Check(easy, z3.Limits{Time: time.Millisecond})
			if answer != z3.Unknown || err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, z3.ErrHung) != (name == "hangs") {
				t.Errorf("got %v, %v; want an error with %q", answer, err, c.want)
			}
			if state(t, fake) != "" {
				t.Error("the faulty process was not reaped")
			}
			expect(t, solver, easy, modest, z3.Unsat)
			solver.Close()
			if _, err := solver.Check(easy, modest); err == nil || state(t, fake) != "" || solver.Version() != "1.2.3" {
				t.Errorf("after Close: error %v, state %q, version %q", err, state(t, fake), solver.Version())
			}
		})
	}
}

func TestStartRefusesWhatIsNotZ3(t *testing.T) {
	t.Parallel()
	for _, script := range []string{"exit 0", "exec sleep 600", "echo hello; echo end-of-reply; read -r _"} {
		if _, err := z3.Start(t.Context(), writeProgram(t, filepath.Join(t.TempDir(), "z3"), script)); err == nil {
			t.Errorf("started %q", script)
		}
	}
}

func TestTheSolverDiesWithItsParent(t *testing.T) {
	const fakeVariable = "PROOFMARK_TEST_ORPHAN"
	if fake := os.Getenv(fakeVariable); fake != "" {
		solver, err := z3.Start(t.Context(), fake)
		if err == nil {
			_, err = solver.Check(easy, z3.Limits{})
		}
		t.Fatalf("the parent was not killed: %v", err)
	}
	fake := fakeZ3(t, "kill -KILL $PPID; exec sleep 600")
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), fakeVariable+"="+fake)
	if output, err := parent.CombinedOutput(); err == nil || !strings.Contains(err.Error(), "killed") {
		t.Fatalf("the parent ended with %v: %s", err, output)
	}
	for waited := 0; state(t, fake) != "" && state(t, fake) != "Z"; waited++ {
		if waited > 3000 {
			t.Fatal("the solver outlived its parent")
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func TestFindOrder(t *testing.T) {
	home := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", home)
	t.Setenv("PATH", filepath.Join(home, "bin"))
	t.Setenv(z3.Override, "")
	expectMissing := func() {
		t.Helper()
		if path, err := z3.Find(); err == nil || !strings.Contains(err.Error(), "`proofmark setup`") {
			t.Errorf("got %q, %v", path, err)
		}
	}
	expectMissing()
	for _, place := range []string{"bin/z3", "proofmark/z3-" + z3.Pinned + "/z3", "named"} {
		want := filepath.Join(home, place)
		if place == "named" {
			t.Setenv(z3.Override, want)
			expectMissing()
		}
		writeProgram(t, want, "")
		if got, err := z3.Find(); got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}
