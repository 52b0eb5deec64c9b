package python

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const versionCure = "install Python 3.11 or later, or name one with --python"

// Find returns the user's own Python: the one named, else the active virtualenv's, else the
// project's .venv, else python3.
func Find(ctx context.Context, explicit, root string) (*Interpreter, error) {
	path, origin, err := locate(explicit, root)
	if err != nil {
		return nil, err
	}
	if path, err = resolveShim(ctx, path); err != nil {
		return nil, err
	}
	interpreter, err := describe(ctx, path)
	if err != nil {
		return nil, err
	}
	interpreter.Origin = origin
	return interpreter, nil
}

func locate(explicit, root string) (path, origin string, err error) {
	if explicit != "" {
		if path = inVirtualenv(explicit); path == "" {
			path, err = exec.LookPath(explicit)
		}
		if err != nil {
			return "", "", fmt.Errorf("there is no Python at %q; %s", explicit, versionCure)
		}
		path, err = filepath.Abs(path)
		return path, "--python", err
	}
	if active := os.Getenv("VIRTUAL_ENV"); active != "" {
		if path = inVirtualenv(active); path == "" {
			return "", "", fmt.Errorf("the active virtualenv %q has no Python; deactivate it, or name one with --python", active)
		}
		return path, "the active virtualenv", nil
	}
	for _, folder := range []string{".", root} {
		if path = inVirtualenv(filepath.Join(folder, ".venv")); path != "" {
			return path, "the project's .venv", nil
		}
	}
	for _, name := range []string{"python3", "python"} {
		if path, err = exec.LookPath(name); err == nil {
			return path, name + " on PATH", nil
		}
	}
	return "", "", fmt.Errorf("there is no python3 on PATH; %s", versionCure)
}

func inVirtualenv(folder string) string {
	for _, name := range []string{"bin/python3", "bin/python", "Scripts/python.exe"} {
		if path, err := filepath.Abs(filepath.Join(folder, name)); err == nil && isFile(path) {
			return path
		}
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// resolveShim finds the interpreter behind a version manager's stand-in, which no sandbox could run.
func resolveShim(ctx context.Context, path string) (string, error) {
	if !isScript(path) && filepath.Base(filepath.Dir(path)) != "shims" {
		return path, nil
	}
	if target := pyenvTarget(path); target != "" {
		return target, nil
	}
	output, err := run(ctx, path, "import sys; sys.stdout.write(sys.executable)", nil)
	if err == nil && !isFile(string(output)) {
		err = fmt.Errorf("%q is not a Python interpreter; %s", path, versionCure)
	}
	return string(output), err
}

func isScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start := make([]byte, 2)
	_, err = io.ReadFull(file, start)
	return err == nil && bytes.Equal(start, []byte("#!"))
}

// pyenvTarget follows pyenv's own order of choice in the plain cases, since running its shim can
// take longer than a whole check.
func pyenvTarget(shim string) string {
	root := filepath.Dir(filepath.Dir(shim))
	firstWord := func(path string) string {
		text, _ := os.ReadFile(path)
		return cmp.Or(append(strings.Fields(string(text)), "")...)
	}
	version, _, _ := strings.Cut(os.Getenv("PYENV_VERSION"), ":")
	folder, err := os.Getwd()
	if err != nil || os.Getenv("PYENV_DIR") != "" {
		return ""
	}
	for previous := ""; version == "" && folder != previous; previous, folder = folder, filepath.Dir(folder) {
		version = firstWord(filepath.Join(folder, ".python-version"))
	}
	version = cmp.Or(version, firstWord(filepath.Join(root, "version")))
	if target := filepath.Join(root, "versions", version, "bin", filepath.Base(shim)); filepath.IsLocal(version) && isFile(target) && !isScript(target) {
		return target
	}
	return ""
}
