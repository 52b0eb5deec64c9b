package sandbox

import (
	"context"
	"embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"proofmark/internal/sandbox/sandboxtest"
	"proofmark/internal/testneed"
)

const (
	python    = sandboxtest.Python
	testImage = "localhost/proofmark-test-python"
	testUser  = "proofmark-test"
	setup     = "run scripts/setup-sandbox-tests.sh"
	// patience only ends a test that has already gone wrong.
	patience = 90 * time.Second
)

//go:embed testdata/*.py
var scripts embed.FS

func TestMain(m *testing.M) {
	if name := os.Getenv(ownerVariable); name != "" {
		fmt.Println(runOwner(name, os.Args[1]))
		os.Exit(1)
	}
	cleanUp, err := sandboxtest.UsePrivatePodman()
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	defer cleanUp()
	m.Run()
}

// TestAsOrdinaryUser runs all the other tests again, without root.
func TestAsOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		return // they already are
	}
	account, err := user.Lookup(testUser)
	if err != nil {
		testneed.Missing(t, "%v; %s", err, setup)
	}
	uid, _ := strconv.Atoi(account.Uid)
	gid, _ := strconv.Atoi(account.Gid)
	home, err := os.MkdirTemp("/tmp", "sandbox-user-") //nolint:usetesting // t.TempDir is closed to other users
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	must(t, os.Chown(home, uid, gid))
	must(t, os.Chmod(home, 0o755))
	self, err := os.ReadFile("/proc/self/exe")
	must(t, err)
	binary := filepath.Join(home, "sandbox.test")
	must(t, os.WriteFile(binary, self, 0o755))

	cmd := exec.CommandContext(t.Context(), binary, "-test.v")
	cmd.Dir = home
	cmd.Env = []string{"PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin", "HOME=" + home, "CI=" + os.Getenv("CI")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	output, err := cmd.CombinedOutput()
	for line := range strings.Lines(string(output)) {
		if !strings.HasPrefix(line, "===") && !strings.Contains(line, "--- PASS") {
			t.Log(strings.TrimSpace(line))
		}
	}
	must(t, err)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var (
	nativeVariants = []string{"namespaces", "landlock"}
	mainVariants   = []string{"namespaces", "landlock", "podman"}
	// These add the oldest kernels' share of each back end, and image mode.
	allVariants = []string{"namespaces", "namespaces-only", "landlock", "landlock-abi1", "podman", "podman-image"}

	opened = map[string]*Sandbox{}
)

func openVariant(t testing.TB, variant string) *Sandbox {
	t.Helper()
	if s := opened[variant]; s != nil {
		return s
	}
	if _, err := os.Stat(python); err != nil {
		testneed.Missing(t, "%v; %s", err, setup)
	}
	name, flavour, _ := strings.Cut(variant, "-")
	if flavour == "image" {
		openVariant(t, name)
		must(t, sandboxtest.ImportPython(testImage))
		t.Setenv(imageVariable, testImage)
	}
	s, err := Open(t.Context(), name)
	if err != nil {
		testneed.Missing(t, "%v; %s", err, setup)
	}
	switch flavour {
	case "only":
		s = &Sandbox{native{namespaces: true}}
	case "abi1":
		s = &Sandbox{native{landlockABI: 1}}
	}
	opened[variant] = s
	return s
}

func onEach(t *testing.T, variants []string, test func(*testing.T, *Sandbox)) {
	for _, variant := range variants {
		t.Run(variant, func(t *testing.T) { test(t, openVariant(t, variant)) })
	}
}

func pythonJob(script string, args ...string) Job {
	source, err := scripts.ReadFile("testdata/" + script)
	if err != nil {
		panic(err)
	}
	return Job{
		Path:         python,
		Args:         append([]string{"-S", "-s", "-B", "-c", string(source)}, args...),
		ImageProgram: "python3",
	}
}

func behave(args ...string) Job { return pythonJob("behave.py", args...) }

func start(t testing.TB, s *Sandbox, job Job) *Process {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	process, err := s.Start(ctx, job)
	must(t, err)
	t.Cleanup(func() {
		process.Kill()
		process.Wait()
	})
	return process
}

func run(t testing.TB, s *Sandbox, job Job) (string, Exit) {
	t.Helper()
	process := start(t, s, job)
	output, _ := io.ReadAll(process.Stdout)
	return strings.TrimSpace(string(output)), process.Wait()
}

func wantOutput(t testing.TB, s *Sandbox, job Job, want string) {
	t.Helper()
	if got, exit := run(t, s, job); got != want || exit.Code != 0 {
		t.Errorf("got %q and %+v, want %q", got, exit, want)
	}
}

// awaitReady reads the line that a script prints when it is ready.
func awaitReady(t testing.TB, output io.Reader) {
	t.Helper()
	var first [1]byte
	if _, err := io.ReadFull(output, first[:]); err != nil || first[0] != '\n' {
		rest, _ := io.ReadAll(output)
		t.Fatalf("not ready: %v: %s%s", err, first, rest)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}
