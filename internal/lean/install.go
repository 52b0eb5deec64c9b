package lean

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Pinned is the release that Install provides.
const Pinned = "4.33.0"

func cacheFolder(name string) (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "proofmark", name), err
}

func installedRoot() (string, error) { return cacheFolder("lean-" + Pinned) }

// Install returns the Lean that Find does, after fetching conda-forge's if there is none. It calls starting first.
func Install(ctx context.Context, starting func()) (t *Toolchain, downloaded bool, err error) {
	if t, err := Find(ctx); err == nil {
		return t, false, nil
	}
	root, err := installedRoot()
	if err != nil {
		return nil, false, fmt.Errorf("there is no cache folder for Lean (%w); set XDG_CACHE_HOME", err)
	}
	micromamba, err := exec.LookPath("micromamba")
	if err != nil {
		return nil, false, errors.New("micromamba is not on PATH, so Lean cannot be fetched; install it (https://mamba.readthedocs.io) and try again, " +
			"or install elan (https://lean-lang.org/install) and run `elan toolchain install leanprover/lean4:v" + Pinned + "`")
	}
	starting()
	_ = os.RemoveAll(root) // what an interrupted attempt left
	output, err := exec.CommandContext(ctx, micromamba, "create", "--quiet", "--yes", "--prefix", root,
		"--override-channels", "-c", "conda-forge", "lean4="+Pinned).CombinedOutput()
	if err != nil {
		_ = os.RemoveAll(root)
		return nil, false, fmt.Errorf("micromamba could not install Lean %s (%w): %s", Pinned, err, strings.TrimSpace(string(output)))
	}
	t, err = Find(ctx)
	return t, true, err
}
