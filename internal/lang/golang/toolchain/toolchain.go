// Package toolchain finds the user's Go, and drives its compiler and linker inside the sandbox.
package toolchain

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"proofmark/internal/lang"
)

// Variable names the go command to use, in place of the one on PATH or under GOROOT.
const Variable = "PROOFMARK_GO"

// Oldest is the first release that initialises packages in an order that a worker can count on.
const Oldest = "go1.21"

const installCure = "install Go 1.21 or later and put it on PATH, or set " + Variable + " to its go command"

// Toolchain is an installed Go.
type Toolchain struct {
	Path        string // of the go command
	Version     string // such as "go1.26.8"
	Root        string // GOROOT
	ModuleCache string // GOMODCACHE, which need not exist
	OS, Arch    string

	tools      string
	buildCache string // the user's own, which no sandbox sees
	identity   string // changes whenever the compiler does

	cache func() (*cache, error)
}

var found sync.Map // by the command's path and its time

// Find returns the user's toolchain, or a *lang.Unavailable. It downloads nothing, and reads nothing of any project.
func Find(ctx context.Context) (*Toolchain, error) {
	path, err := locate()
	if err != nil {
		return nil, err
	}
	key := fmt.Sprint(lang.Stamp(path), os.Getenv("GOMODCACHE"), os.Getenv("GOPATH"), os.Getenv("HOME"), os.Getenv("XDG_CACHE_HOME"))
	if known, isKnown := found.Load(key); isKnown {
		return known.(*Toolchain), nil
	}
	t, err := ask(ctx, path)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, &lang.Unavailable{Reason: fmt.Sprintf("%s does not work as Go (%v); %s", path, err, installCure)}
	}
	if version.Compare(t.Language(), Oldest) < 0 {
		return nil, &lang.Unavailable{Reason: fmt.Sprintf("%s is %s, which is too old; %s", path, t.Version, installCure)}
	}
	known, _ := found.LoadOrStore(key, t)
	return known.(*Toolchain), nil
}

func locate() (string, error) {
	if named := os.Getenv(Variable); named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", &lang.Unavailable{Reason: fmt.Sprintf("%s names %s, which is no program; set it to a go command, or unset it", Variable, named)}
		}
		return filepath.Abs(path)
	}
	path, err := exec.LookPath("go")
	if root := os.Getenv("GOROOT"); err != nil && root != "" {
		path, err = exec.LookPath(filepath.Join(root, "bin", "go"))
	}
	if err != nil {
		return "", &lang.Unavailable{Reason: "there is no go command; " + installCure}
	}
	return filepath.Abs(path)
}

func ask(ctx context.Context, path string) (*Toolchain, error) {
	env := append(os.Environ(), "GOTOOLCHAIN=local", "GO111MODULE=off", "GOWORK=off", "GOFLAGS=", "CGO_ENABLED=0", "GOROOT=")
	output, err := runGo(ctx, path, env, "env", "-json", "GOVERSION", "GOROOT", "GOMODCACHE", "GOCACHE", "GOTOOLDIR", "GOHOSTOS", "GOHOSTARCH")
	if err != nil {
		return nil, err
	}
	var said map[string]string
	if err := json.Unmarshal(output, &said); err != nil {
		return nil, fmt.Errorf("`go env` printed no settings: %w", err)
	}
	t := &Toolchain{
		Path: path, Version: said["GOVERSION"], Root: said["GOROOT"], ModuleCache: said["GOMODCACHE"],
		OS: said["GOHOSTOS"], Arch: said["GOHOSTARCH"], tools: said["GOTOOLDIR"], buildCache: said["GOCACHE"],
	}
	if _, err := exec.LookPath(filepath.Join(t.tools, "compile")); err != nil {
		return nil, fmt.Errorf("it has no compiler in %q", t.tools)
	}
	t.identity = digest(t.Version, lang.Stamp(filepath.Join(t.tools, "compile")))[:16]
	t.cache = sync.OnceValues(func() (*cache, error) { return openCache(t.identity) })
	return t, nil
}

// Language is the newest version of the language that it compiles, such as "go1.26".
func (t *Toolchain) Language() string {
	for word := range strings.FieldsSeq(t.Version) { // a build from source is "devel go1.27-abcdef ..."
		if release, _, _ := strings.Cut(word, "-"); version.IsValid(release) {
			return version.Lang(release)
		}
	}
	return ""
}

// Env is the whole environment of a go command that downloads nothing and heeds none of the user's settings. It names no GOCACHE.
func (t *Toolchain) Env() []string {
	return []string{
		"GOROOT=" + t.Root, "GOMODCACHE=" + t.ModuleCache, "GOENV=off", "GOTOOLCHAIN=local", "GOPROXY=off", "GOSUMDB=off", "CGO_ENABLED=0",
	}
}

func runGo(ctx context.Context, path string, env []string, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, path, args...)
	var stderr bytes.Buffer
	command.Env, command.Dir, command.Stderr = env, filepath.Dir(path), &stderr
	output, err := command.Output()
	if complaint, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n"); err != nil && complaint != "" {
		err = fmt.Errorf("%w: %s", err, complaint)
	}
	return output, err
}
