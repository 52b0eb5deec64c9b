package z3

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Pinned is the release of the z3-solver wheel that Install fetches.
const Pinned = "5.5.0.0"

// Override is the environment variable that names a Z3.
const Override = "PROOFMARK_Z3"

// Find returns the Z3 that Override names, else the one that Install put in place, else the one on
// PATH. It starts no process.
func Find() (string, error) {
	if named := os.Getenv(Override); named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("there is no program at %q, which %s names; unset it and run `proofmark setup`", named, Override)
		}
		return filepath.Abs(path)
	}
	if installed, err := installedPath(); err == nil {
		if path, err := exec.LookPath(installed); err == nil {
			return path, nil
		}
	}
	if path, err := exec.LookPath("z3"); err == nil {
		return path, nil
	}
	return "", errors.New("z3 is not installed; run `proofmark setup`")
}

func installedPath() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "proofmark", "z3-"+Pinned, programName()), err
}

func programName() string {
	if runtime.GOOS == "windows" {
		return "z3.exe"
	}
	return "z3"
}
