package z3

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// Installation is the pinned Z3 in the user's cache folder.
type Installation struct {
	Path       string `json:"path"`
	Version    string `json:"version"`
	Downloaded bool   `json:"downloaded"` // false if it was there already
}

const otherCure = "put a z3 on PATH"

// Install makes sure that the pinned Z3 is in place and works. It takes the program out of its makers'
// wheel, which the pip of the user's Python fetches, so that their index and proxy settings apply.
// findPython is called only if a download is needed.
func Install(ctx context.Context, findPython func() (string, error)) (Installation, error) {
	target, err := installedPath()
	if err != nil {
		return Installation{}, fmt.Errorf("there is no folder to install z3 in: %w", err)
	}
	if version, err := Probe(ctx, target); err == nil {
		return Installation{Path: target, Version: version}, nil
	}
	python, err := findPython()
	if err != nil {
		return Installation{}, err
	}
	drafts, err := newDraftFolder(filepath.Dir(target))
	if err != nil {
		return Installation{}, fmt.Errorf("z3 cannot be installed: %w", err)
	}
	defer os.RemoveAll(drafts)
	wheel, err := download(ctx, python, drafts)
	if err != nil {
		return Installation{}, err
	}
	draft := filepath.Join(drafts, programName())
	if err := extract(wheel, draft); err != nil {
		return Installation{}, fmt.Errorf("%s cannot be unpacked (%w); try again, or %s", filepath.Base(wheel), err, otherCure)
	}
	version, err := Probe(ctx, draft)
	if err != nil {
		return Installation{}, fmt.Errorf("the z3 in %s does not work here (%w); %s", filepath.Base(wheel), err, otherCure)
	}
	// One rename, so that no other run sees half a program.
	return Installation{Path: target, Version: version, Downloaded: true}, os.Rename(draft, target)
}

// Probe has the Z3 at path solve an equation, and returns its version.
func Probe(ctx context.Context, path string) (string, error) {
	solver, err := Start(ctx, path)
	if err != nil {
		return "", err
	}
	defer solver.Close()
	const equation = "(declare-const x Int)(assert (= (* 6 x) 42))"
	for _, c := range []struct {
		script string
		want   Answer
	}{{equation, Sat}, {equation + "(assert (distinct x 7))", Unsat}} {
		if got, err := solver.Check(c.script, Limits{Time: 10 * time.Second}); err != nil || got != c.want {
			return "", cmp.Or(err, fmt.Errorf("z3 answered %v where the answer is %v", got, c.want))
		}
	}
	return solver.Version(), nil
}

func newDraftFolder(parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "draft-")
}

// download returns the wheel, which it puts in folder.
func download(ctx context.Context, python, folder string) (string, error) {
	if runPython(ctx, python, "-c", "import pip") != nil {
		// Virtualenvs that uv makes have no pip, but the standard library can supply one.
		borrowed := filepath.Join(folder, "venv")
		if runPython(ctx, python, "-m", "venv", borrowed) != nil {
			return "", fmt.Errorf("%s has no pip; install it (python3-pip on Debian and Ubuntu), name another Python with --python, or %s", python, otherCure)
		}
		if python = filepath.Join(borrowed, "bin", "python"); filepath.Separator != '/' {
			python = filepath.Join(borrowed, "Scripts", "python.exe")
		}
	}
	err := runPython(ctx, python, "-m", "pip", "download", "--quiet", "--disable-pip-version-check", "--no-input",
		"--no-deps", "--only-binary", ":all:", "--dest", folder, "z3-solver=="+Pinned)
	if err != nil {
		return "", fmt.Errorf("pip could not download z3-solver %s (%w); check the network and pip's index settings, or %s", Pinned, err, otherCure)
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".whl" {
			return filepath.Join(folder, entry.Name()), nil
		}
	}
	return "", fmt.Errorf("pip downloaded no wheel of z3-solver %s; check its settings, or %s", Pinned, otherCure)
}

// runPython gives the last line that a failed command printed as its error.
func runPython(ctx context.Context, python string, args ...string) error {
	// -P keeps a pip.py in the working directory from being run, and -E one on PYTHONPATH.
	command := exec.CommandContext(ctx, python, append([]string{"-P", "-E"}, args...)...)
	command.WaitDelay = time.Second
	output, err := command.CombinedOutput()
	if text := strings.TrimSpace(string(output)); err != nil && text != "" {
		return errors.New(strings.TrimPrefix(text[strings.LastIndex(text, "\n")+1:], "ERROR: "))
	}
	return err
}

// extract copies out the program, which needs nothing else in the wheel.
func extract(wheel, target string) error {
	archive, err := zip.OpenReader(wheel)
	if err != nil {
		return err
	}
	defer archive.Close()
	for _, file := range archive.File {
		if path.Base(file.Name) == programName() && path.Base(path.Dir(file.Name)) == "bin" {
			return copyProgram(file, target)
		}
	}
	return errors.New("it holds no z3 program")
}

func copyProgram(file *zip.File, target string) error {
	source, err := file.Open()
	if err != nil {
		return err
	}
	defer source.Close()
	program, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(program, source)
	return cmp.Or(err, program.Sync(), program.Close())
}
