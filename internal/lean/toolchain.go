package lean

import (
	"context"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Toolchain is an installation of Lean.
type Toolchain struct {
	Root    string `json:"path"` // holds bin and lib
	Version string `json:"version"`
}

// UnavailableError says that this machine lacks something, and so blames neither the base nor the submission.
type UnavailableError struct{ Cause, Cure string }

func (e *UnavailableError) Error() string { return e.Cause + "; " + e.Cure }

const setupCure = "run `proofmark setup lean`"

// Find returns the Lean of the lake on PATH, else elan's newest, else that of `setup lean`. It runs none of them.
func Find(context.Context) (*Toolchain, error) { return findFor("") }

// findFor prefers the toolchain that a project pins, where elan has it.
func findFor(pin string) (*Toolchain, error) {
	var roots []string
	if lake, err := exec.LookPath("lake"); err == nil {
		if lake, err = filepath.EvalSymlinks(lake); err == nil {
			roots = append(roots, filepath.Dir(filepath.Dir(lake))) // elan's proxy has no Lean beside it
		}
	}
	roots = append(roots, elanRoots(pin)...)
	if root, err := installedRoot(); err == nil {
		roots = append(roots, root)
	}
	missing := &UnavailableError{"Lean is not installed: there is no lake on PATH, and elan has no toolchain", setupCure}
	for _, root := range roots {
		if t := toolchainAt(root); t != nil && exists(t.program("leanchecker")) {
			return t, nil
		} else if t != nil {
			missing.Cause = "Lean " + t.Version + " at " + t.Root + " is too old to have leanchecker"
		}
	}
	return nil, missing
}

func elanRoots(pin string) []string {
	home := os.Getenv("ELAN_HOME")
	if user, err := os.UserHomeDir(); home == "" && err == nil {
		home = filepath.Join(user, ".elan")
	} else if home == "" {
		return nil
	}
	roots, _ := filepath.Glob(filepath.Join(home, "toolchains", "*"))
	rank := func(root string) string {
		if t := toolchainAt(root); t != nil && t.Version == pinnedVersion(pin) {
			return "go999"
		} else if t != nil {
			return "go" + t.Version
		}
		return ""
	}
	slices.SortStableFunc(roots, func(a, b string) int { return version.Compare(rank(b), rank(a)) })
	return roots
}

// pinnedVersion reads lean-toolchain, such as "leanprover/lean4:v4.33.0".
func pinnedVersion(pin string) string {
	pin = strings.TrimSpace(pin)
	return strings.TrimPrefix(pin[strings.LastIndexByte(pin, ':')+1:], "v")
}

func toolchainAt(root string) *Toolchain {
	root, err := filepath.Abs(root)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil
	}
	header, _ := os.ReadFile(filepath.Join(root, "include", "lean", "version.h"))
	found := regexp.MustCompile(`define LEAN_VERSION_STRING "([^"]+)"`).FindSubmatch(header)
	if t := (&Toolchain{Root: root}); found != nil && exists(t.program("lean")) {
		t.Version = string(found[1])
		return t
	}
	return nil
}

func (t *Toolchain) program(name string) string { return filepath.Join(t.Root, "bin", name) }

func (t *Toolchain) library() string { return filepath.Join(t.Root, "lib", "lean") }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
