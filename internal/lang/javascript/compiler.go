package javascript

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"proofmark/internal/lang"
	"proofmark/internal/pip"
)

// PinnedCompiler is the release of TypeScript that InstallCompiler fetches.
const PinnedCompiler = "5.9.3"

// Releases before the first lack calls that the parser makes, and those from the second on are native, with no such API.
const oldestCompiler, firstNativeCompiler = "v4.7.0", "v7.0.0-0"

// Compiler is a TypeScript that a program can call.
type Compiler struct {
	Folder, Version string
	IsProjects      bool // it is the project's own, not the one from setup
}

// Script is the file to load.
func (c *Compiler) Script() string { return filepath.Join(c.Folder, "lib", "typescript.js") }

// FindCompiler returns the TypeScript that is installed for a folder, if it can be called, or else the one that
// InstallCompiler put in place. It starts no process. Its error is a *lang.Unavailable.
func FindCompiler(folder string) (*Compiler, error) {
	for _, packages := range packageFolders(folder) {
		if own := compilerIn(filepath.Join(packages, "typescript")); own != nil {
			own.IsProjects = true
			return own, nil
		}
	}
	if target, err := installedCompiler(); err == nil {
		if pinned := compilerIn(target); pinned != nil {
			return pinned, nil
		}
	}
	return nil, &lang.Unavailable{Reason: "there is no TypeScript compiler to read the declared types with; run `proofmark setup`"}
}

func compilerIn(folder string) *Compiler {
	c := &Compiler{Folder: realPath(folder), Version: versionIn(folder)}
	isCallable := semver.Compare("v"+c.Version, oldestCompiler) >= 0 && semver.Compare("v"+c.Version, firstNativeCompiler) < 0
	if _, err := os.Stat(c.Script()); err != nil || !isCallable {
		return nil
	}
	return c
}

func installedCompiler() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "proofmark", "typescript-"+PinnedCompiler), err
}

// InstallCompiler makes sure that the pinned TypeScript is in the user's cache folder. It uses the user's npm, so that
// their registry and proxy settings apply, and runs no package's scripts. With no npm its error is a *lang.Unavailable.
func InstallCompiler(ctx context.Context) (pip.Installation, error) {
	const otherCure = "add typescript@5 to the project's devDependencies"
	target, err := installedCompiler()
	if err != nil {
		return pip.Installation{}, fmt.Errorf("there is no folder to install TypeScript in: %w", err)
	}
	installation := pip.Installation{Path: target, Version: PinnedCompiler}
	if compilerIn(target) != nil {
		return installation, nil
	}
	npm, err := exec.LookPath("npm")
	if err != nil {
		return pip.Installation{}, &lang.Unavailable{Reason: "there is no npm on PATH to fetch TypeScript with; install it, or " + otherCure}
	}
	drafts, err := pip.NewDrafts(target)
	if err != nil {
		return pip.Installation{}, fmt.Errorf("TypeScript cannot be installed: %w", err)
	}
	defer os.RemoveAll(drafts)
	command := exec.CommandContext(ctx, npm, "install", "--prefix", drafts, "--ignore-scripts", "--no-audit", "--no-fund", "--no-bin-links",
		"--no-update-notifier", "--loglevel=error", "typescript@"+PinnedCompiler)
	command.Dir, command.WaitDelay = drafts, time.Second
	output, err := command.CombinedOutput()
	draft := filepath.Join(drafts, "node_modules", "typescript")
	if first, _, _ := strings.Cut(strings.TrimSpace(string(output)), "\n"); err != nil && first != "" {
		err = errors.New(first)
	} else if err == nil && compilerIn(draft) == nil {
		err = errors.New("it left no compiler")
	}
	if err != nil {
		return pip.Installation{}, fmt.Errorf("npm could not install TypeScript %s (%w); check the network and npm's registry settings, or %s", PinnedCompiler, err, otherCure)
	}
	if installation.Downloaded = true; compilerIn(target) != nil { // another run was quicker
		return installation, nil
	}
	return installation, errors.Join(os.RemoveAll(target), os.Rename(draft, target))
}
