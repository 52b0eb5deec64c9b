package toolchain

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"proofmark/internal/lang"
	"proofmark/internal/scratch"
)

// The standard library is the one thing that the go command builds outside the sandbox. It is no part of
// any project, and the user's own build cache mostly has it already.

// common are the packages that Warm prepares.
var common = strings.Fields(`bufio bytes cmp container/heap container/list encoding/json errors fmt log maps math math/big math/bits
	math/rand os reflect regexp runtime/debug slices sort strconv strings sync time unicode unicode/utf8`)

// fetching keeps the checks of one process from all building the same packages at once.
var fetching sync.Mutex

// Warm prepares the commonest packages of the standard library, so that a first check need not.
func (t *Toolchain) Warm(ctx context.Context) error {
	_, err := t.standard(ctx, common)
	return err
}

// IsStandard reports whether an import path is a package of the standard library that any code may import.
func (t *Toolchain) IsStandard(path string) bool {
	elements := strings.Split(path, "/")
	if !fs.ValidPath(path) || strings.Contains(elements[0], ".") || elements[0] == "cmd" || elements[0] == "vendor" || slices.Contains(elements, "internal") {
		return false
	}
	entries, _ := os.ReadDir(filepath.Join(t.Root, "src", path))
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return strings.HasSuffix(entry.Name(), ".go") })
}

// standard returns the archive of each of some packages, and of all that they import. One that cannot be built here is left out.
func (t *Toolchain) standard(ctx context.Context, paths []string) (map[string]string, error) {
	c, err := t.cache()
	if err != nil {
		return nil, err
	}
	archives, lacking := c.lookUp(paths)
	if len(lacking) == 0 {
		return archives, nil
	}
	fetching.Lock()
	defer fetching.Unlock()
	if _, lacking = c.lookUp(paths); len(lacking) > 0 {
		if err := t.fetchStandard(ctx, c, lacking); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, &lang.Unavailable{Reason: fmt.Sprintf("%s cannot build its standard library (%v); repair it, or set %s to another", t.Path, err, Variable)}
		}
	}
	archives, _ = c.lookUp(paths)
	return archives, nil
}

// lookUp goes by the list of a package's dependencies, which is written after all their archives.
func (c *cache) lookUp(paths []string) (archives map[string]string, lacking []string) {
	archives = map[string]string{}
	for _, path := range paths {
		needed, err := os.ReadFile(filepath.Join(c.standard(), path+".needs"))
		if err != nil {
			lacking = append(lacking, path)
		}
		for each := range strings.FieldsSeq(string(needed)) {
			archives[each] = filepath.Join(c.standard(), each+".a")
		}
	}
	return archives, lacking
}

type listed struct {
	ImportPath, Export string
	Deps               []string
}

func (t *Toolchain) fetchStandard(ctx context.Context, c *cache, paths []string) error {
	output, err := t.list(ctx, c, slices.Concat([]string{t.flavour(ctx, c), "-export", "-deps", "-json=ImportPath,Export,Deps", "--", "runtime"}, paths)...)
	if err != nil {
		return err
	}
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); { // each comes after those that it imports
		var p listed
		if err := decoder.Decode(&p); err != nil {
			return err
		}
		base := filepath.Join(c.standard(), p.ImportPath)
		if _, err := os.Stat(base + ".needs"); err == nil || p.Export == "" {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(base), 0o700); err != nil {
			return err
		}
		if err := place(p.Export, base+".a"); err != nil {
			return err
		}
		needs := slices.DeleteFunc(append(p.Deps, p.ImportPath), func(path string) bool { return path == "unsafe" })
		if err := scratch.Replace(base+".needs", []byte(strings.Join(needs, "\n"))); err != nil {
			return err
		}
	}
	if _, lacking := c.lookUp([]string{"runtime"}); len(lacking) > 0 {
		return fmt.Errorf("nothing came of `go list -export` in %s", t.Root)
	}
	return nil
}

// flavour is the flag with which the user's cache has the library, if it has. Archives of the two kinds do not link together, so the first choice stands.
func (t *Toolchain) flavour(ctx context.Context, c *cache) string {
	path := filepath.Join(c.path, "flavour")
	if _, err := os.Readlink(path); err != nil {
		choice := "-trimpath=false"
		if stale, _ := t.list(ctx, c, "-trimpath", "-f", "{{.Stale}}", "reflect"); string(stale) == "false\n" {
			choice = "-trimpath"
		}
		_ = os.Symlink(choice, path) // made whole, and only once
	}
	if choice, _ := os.Readlink(path); choice == "-trimpath" {
		return choice
	}
	return "-trimpath=false"
}

func (t *Toolchain) list(ctx context.Context, c *cache, args ...string) ([]byte, error) {
	buildCache := t.buildCache
	if !filepath.IsAbs(buildCache) || os.MkdirAll(buildCache, 0o777) != nil || isWritable(buildCache) != nil {
		buildCache = filepath.Join(c.path, "build")
	}
	env := append(t.Env(), "GO111MODULE=off", "GOCACHE="+buildCache, "TMPDIR="+os.TempDir())
	return runGo(ctx, t.Path, env, append([]string{"list", "-e"}, args...)...)
}
