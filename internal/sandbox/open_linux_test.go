package sandbox

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, part)
		}
	}
}

func TestOpenPrefersNamespaces(t *testing.T) {
	want := openVariant(t, "namespaces").Name()
	for _, name := range []string{"", "auto"} {
		s, err := Open(t.Context(), name)
		must(t, err)
		if s.Name() != want || s.UsesImage() || s.GuestPath("/a") != "/a" {
			t.Errorf("%q opened %s", name, s.Name())
		}
	}
}

// The test runs itself again in a user namespace that may create no others, as inside Docker.
func TestOpenFallsBackOnLandlock(t *testing.T) {
	const innerVariable = "SANDBOX_TEST_NO_NAMESPACES"
	if os.Getenv(innerVariable) != "" {
		must(t, os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0))
		_, err := Open(t.Context(), "namespaces")
		wantError(t, err, "entering new namespaces", "allow unprivileged user namespaces")
		s, err := Open(t.Context(), "auto")
		must(t, err)
		if s.Name() != "landlock+seccomp" {
			t.Errorf("opened %s", s.Name())
		}
		return
	}
	openVariant(t, "namespaces")
	openVariant(t, "landlock")
	cmd := exec.Command("/proc/self/exe", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), innerVariable+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}

func TestOpenRefusesAnUnknownName(t *testing.T) {
	_, err := Open(t.Context(), "none")
	wantError(t, err, append(Names(), `"none"`)...)
}

func TestWithNoSandboxEachFailureIsExplained(t *testing.T) {
	t.Setenv(imageVariable, "some-image")
	t.Setenv("PATH", t.TempDir())
	_, err := Open(t.Context(), "auto")
	wantError(t, err, "namespaces: "+imageVariable, "landlock: "+imageVariable, "podman: it is not installed", "docker: it is not installed")
	_, err = Open(t.Context(), "podman")
	wantError(t, err, "not installed", "install podman")
	for i, probe := range Survey(t.Context()) {
		if probe.Name != Names()[i] || probe.Err == nil || probe.Cure == "" {
			t.Errorf("got %+v", probe)
		}
	}
}

func TestEngineFailureIsQuoted(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	must(t, os.WriteFile(bin+"/docker", []byte("#!/bin/sh\necho 'a warning\nno daemon' >&2\nexit 1\n"), 0o700))
	_, err := Open(t.Context(), "docker")
	wantError(t, err, "no daemon", "start or repair docker")
}

func TestUnusableTemporaryFolderIsExplained(t *testing.T) {
	openVariant(t, "landlock")
	t.Setenv("TMPDIR", t.TempDir()+"/missing")
	_, err := Open(t.Context(), "landlock")
	wantError(t, err, "set TMPDIR")
}

func TestBadJobsAreRefused(t *testing.T) {
	s := openVariant(t, "landlock")
	for want, job := range map[string]Job{
		"absolute":   {Path: "python3"},
		"negative":   {Path: python, Limits: Limits{Memory: -1}},
		"NAME=value": {Path: python, Env: []string{"BARE"}},
	} {
		_, err := s.Start(t.Context(), job)
		wantError(t, err, want)
	}
}
