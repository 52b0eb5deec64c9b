//go:build unix

package python

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var realPython = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("python3", "-I", "-c", "import os, sys; print(end=os.path.realpath(sys.executable))").Output()
})

// machine is a folder that stands in for the user's whole environment.
type machine struct {
	*testing.T
	folder, python string
}

func newMachine(t *testing.T) machine {
	t.Helper()
	python, err := realPython()
	if err != nil {
		t.Fatal(err)
	}
	m := machine{t, t.TempDir(), string(python)}
	t.Chdir(t.TempDir())
	for name, setting := range map[string]string{
		"PATH": m.path("bin"), "HOME": m.path("home"), "XDG_CACHE_HOME": m.path("cache"), "VIRTUAL_ENV": "", "PYENV_VERSION": "", "PYENV_DIR": "",
	} {
		t.Setenv(name, setting)
	}
	return m
}

func (m machine) path(name string) string { return filepath.Join(m.folder, name) }

func (m machine) place(name string, create func(path string) error) string {
	m.Helper()
	if err := os.MkdirAll(filepath.Dir(m.path(name)), 0o755); err != nil {
		m.Fatal(err)
	}
	if err := create(m.path(name)); err != nil {
		m.Fatal(err)
	}
	return m.path(name)
}

func (m machine) install(name string) string {
	return m.place(name, func(path string) error { return os.Symlink(m.python, path) })
}

func (m machine) write(name, text string) string {
	return m.place(name, func(path string) error { return os.WriteFile(path, []byte(text), 0o755) })
}

func (m machine) expect(explicit, path, origin string) {
	m.Helper()
	found, err := Find(m.Context(), explicit, m.path("project"))
	if err != nil {
		m.Fatal(err)
	}
	if found.Path != path || found.Origin != origin || !strings.HasPrefix(found.Version, "3.") {
		m.Errorf("found Python %s at %s (%s), want %s (%s)", found.Version, found.Path, found.Origin, path, origin)
	}
}

func (m machine) expectError(explicit, want string) {
	m.Helper()
	_, err := Find(m.Context(), explicit, m.path("project"))
	if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "--python") {
		m.Errorf("got the error %v, want one with %q and the cure", err, want)
	}
}

// Each step adds an interpreter that must win over all those before it.
func TestOrderOfDiscovery(t *testing.T) {
	m := newMachine(t)
	m.expect("", m.install("bin/python"), "python on PATH")
	m.expect("", m.install("bin/python3"), "python3 on PATH")
	m.expect("", m.install("project/.venv/bin/python"), "the project's .venv")
	t.Setenv("VIRTUAL_ENV", m.path("active"))
	m.expect("", m.install("active/bin/python"), "the active virtualenv")
	named := m.install("named/bin/python")
	m.expect(named, named, "--python")
	m.expect(m.path("named"), named, "--python")
	m.expect("python3", m.path("bin/python3"), "--python")
}

func TestShimsAreResolved(t *testing.T) {
	m := newMachine(t)
	behind := m.install("versions/bin/python3")
	m.write("bin/python3", "#!/bin/sh\nexec '"+behind+"' \"$@\"\n")
	m.expect("", behind, "python3 on PATH")
}

func TestPyenvIsFollowedWithoutRunningItsShim(t *testing.T) {
	m := newMachine(t)
	shim := m.write("pyenv/shims/python3", "#!/bin/sh\nexit 1\n")
	m.write("pyenv/version", "global\n")
	m.expect(shim, m.install("pyenv/versions/global/bin/python3"), "--python")
	m.write("project/.python-version", "local\n")
	t.Chdir(filepath.Dir(m.write("project/src/empty.py", "")))
	m.expect(shim, m.install("pyenv/versions/local/bin/python3"), "--python")
	t.Setenv("PYENV_VERSION", "shell")
	m.expect(shim, m.install("pyenv/versions/shell/bin/python3"), "--python")
}

func TestDiscoveryErrorsNameTheCure(t *testing.T) {
	m := newMachine(t)
	m.expectError("", "there is no python3 on PATH")
	m.install("bin/python3") // a wrong choice must not fall back on this one
	m.expectError("python2.7", `there is no Python at "python2.7"`)
	m.expectError(m.write("fails", "#!/bin/sh\nexit 1\n"), "does not run as Python")
	m.expectError(m.write("chatters", "#!/bin/sh\necho hello\n"), "is not a Python interpreter")
	m.expectError(m.write("old", "#!/bin/sh\necho 'too old: 3.9.2' >&2\nexit 1\n"), "is Python 3.9.2, which is too old")
	t.Setenv("VIRTUAL_ENV", m.path("deleted"))
	m.expectError("", "has no Python")
}

func TestDamagedCacheIsIgnored(t *testing.T) {
	m := newMachine(t)
	python := m.install("bin/python3")
	m.expect("", python, "python3 on PATH")
	folder, _ := os.UserCacheDir()
	cached, _ := filepath.Glob(filepath.Join(folder, "proofmark", "*"))
	if len(cached) != 1 || os.Truncate(cached[0], 1000) != nil {
		t.Fatalf("cannot damage the cache, which holds %v", cached)
	}
	descriptions.Clear()
	m.expect("", python, "python3 on PATH")
}
