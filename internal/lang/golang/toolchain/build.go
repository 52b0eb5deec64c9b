package toolchain

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proofmark/internal/sandbox"
	"proofmark/internal/scratch"
)

// SourceFolder comes before each file's name in the compiler's messages and in a program's stack traces.
const SourceFolder = "_src/"

const (
	toolTime      = 2 * time.Minute
	toolMemory    = 3 << 30
	maxComplaints = 16 << 10
	productName   = "product"
)

// Package is what one run of the compiler needs.
type Package struct {
	Path     string
	Language string            // such as "go1.22"
	Folder   string            // that the names in Files begin with, or "."
	Files    map[string]string // the content of each, by a name with slashes
	Go       []string          // of those, in order
	Assembly []string
	Embeds   map[string][]string // the files of each pattern, named from Folder
	Standard []string            // its imports from the standard library
	Imports  []*Archive          // and the others
}

// Archive is a compiled package.
type Archive struct {
	Path string // to import
	File string

	key      string
	standard []string
	imports  []*Archive
}

// Rejection is what a tool said of sources that it would not take.
type Rejection struct {
	Output string
	// IsLimit says that it was stopped, so that the sources may be right.
	IsLimit bool
}

func (r *Rejection) Error() string {
	first, _, _ := strings.Cut(strings.TrimSpace(r.Output), "\n")
	return strings.TrimPrefix(first, SourceFolder)
}

// Builder builds one side of a check. Its tools see the standard library and what it has built, and nothing of another side.
type Builder struct {
	*Toolchain
	box    *sandbox.Sandbox
	cache  *cache
	folder *scratch.Folder
}

// NewBuilder returns one that the caller must Close.
func (t *Toolchain) NewBuilder(box *sandbox.Sandbox) (*Builder, error) {
	c, err := t.cache()
	if err != nil {
		return nil, err
	}
	folder, err := scratch.New()
	return &Builder{t, box, c, folder}, err
}

// Close removes what was built.
func (b *Builder) Close() { b.folder.Remove() }

// Standard returns the archive of each of some packages of the standard library, and of all that they import.
func (b *Builder) Standard(ctx context.Context, paths []string) (map[string]string, error) {
	return b.standard(ctx, paths)
}

// Compile returns a *Rejection for sources that do not compile.
func (b *Builder) Compile(ctx context.Context, p *Package) (*Archive, error) {
	embeds, _ := json.Marshal(p.embedding())
	parts := slices.Concat([]string{"compile", p.Path, p.Language, string(embeds)}, p.Go, p.Assembly)
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		parts = append(parts, name, p.Files[name])
	}
	for _, imported := range p.Imports {
		parts = append(parts, imported.key)
	}
	archive := &Archive{Path: p.Path, key: digest(parts...), standard: p.Standard, imports: p.Imports}
	var err error
	archive.File, err = b.cached(archive.key, func(destination string) error {
		config, err := b.importConfig(ctx, p.Standard, p.Imports)
		if err != nil {
			return err
		}
		files := map[string]string{"importcfg": config, "embedcfg": string(embeds)}
		for name, content := range p.Files {
			files[SourceFolder+name] = content
		}
		args := []string{"-p", p.Path, "-lang", p.Language, "-importcfg", "importcfg", "-embedcfg", "embedcfg", "-nolocalimports", "-dwarf=false", "-pack", "-o", productName}
		if len(p.Assembly) > 0 {
			return b.compileWithAssembly(ctx, p, files, args, destination)
		}
		return b.run(ctx, "compile", slices.Concat(args, []string{"-complete"}, inSourceFolder(p.Go)), files, map[string]string{productName: destination})
	})
	return archive, err
}

func (p *Package) embedding() any {
	files := map[string]string{}
	for _, names := range p.Embeds {
		for _, name := range names {
			files[name] = SourceFolder + path.Join(p.Folder, name)
		}
	}
	patterns := map[string][]string{}
	maps.Copy(patterns, p.Embeds)
	return map[string]any{"Patterns": patterns, "Files": files}
}

func inSourceFolder(names []string) []string {
	placed := make([]string, len(names))
	for i, name := range names {
		placed[i] = SourceFolder + name
	}
	return placed
}

// Link returns the path of the program that a main package makes.
func (b *Builder) Link(ctx context.Context, main *Archive) (string, error) {
	return b.cached(digest("link", main.key), func(destination string) error {
		standard, all := []string{"runtime"}, []*Archive{main}
		for i := 0; i < len(all); i++ {
			standard = append(standard, all[i].standard...)
			for _, imported := range all[i].imports {
				if !slices.Contains(all, imported) {
					all = append(all, imported)
				}
			}
		}
		slices.Sort(standard)
		config, err := b.importConfig(ctx, slices.Compact(standard), all)
		if err != nil {
			return err
		}
		args := []string{"-importcfg", "importcfg", "-buildmode=exe", "-linkmode=internal", "-s", "-w", "-o", productName, main.File}
		return b.run(ctx, "link", args, map[string]string{"importcfg": config}, map[string]string{productName: destination})
	})
}

func (b *Builder) cached(key string, build func(destination string) error) (string, error) {
	destination := filepath.Join(b.folder.Path, key)
	if _, err := os.Stat(destination); err == nil || b.cache.fetch(key, destination) {
		return destination, nil
	}
	if err := build(destination); err != nil {
		return "", err
	}
	b.cache.keep(key, destination)
	return destination, nil
}

func (b *Builder) importConfig(ctx context.Context, standard []string, others []*Archive) (string, error) {
	archives, err := b.standard(ctx, standard)
	var config strings.Builder
	for path, file := range archives {
		fmt.Fprintf(&config, "packagefile %s=%s\n", path, file)
	}
	for _, archive := range others {
		fmt.Fprintf(&config, "packagefile %s=%s\n", archive.Path, archive.File)
	}
	return config.String(), err
}

// run runs one tool in a workshop that holds some files, and moves each of its products to a path.
func (b *Builder) run(ctx context.Context, tool string, args []string, files, products map[string]string) error {
	workshop, err := sandbox.NewWorkshop()
	if err != nil {
		return err
	}
	defer workshop.Remove()
	for name, content := range files {
		if err := workshop.Put(name, content); err != nil {
			return err
		}
	}
	limited, cancel := context.WithTimeout(ctx, toolTime)
	defer cancel()
	process, err := b.box.Start(limited, sandbox.Job{
		Path: filepath.Join(b.tools, tool), Args: args, Workshop: workshop, Limits: sandbox.Limits{Memory: toolMemory},
		Read: []string{b.cache.standard(), b.folder.Path, filepath.Join(b.Root, "pkg", "include")},
		// A tool is gone before collecting its garbage would pay, and a second thread costs more than it saves.
		Env: []string{"GOROOT=" + b.Root, "GOMAXPROCS=1", "GOGC=off", "GOMEMLIMIT=1GiB"},
	})
	if err != nil {
		return err
	}
	output, _ := io.ReadAll(io.LimitReader(process.Stdout, maxComplaints))
	_, _ = io.Copy(io.Discard, process.Stdout)
	switch exit := process.Wait(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return &Rejection{fmt.Sprintf("Go's %s did not end within %s", tool, toolTime), true}
	case exit.Limit != "" || exit.Signal != "":
		return &Rejection{fmt.Sprintf("Go's %s was stopped: %s", tool, exit.Limit+exit.Signal), true}
	case exit.Code != 0:
		return &Rejection{Output: string(output) + exit.Stderr}
	}
	for name, destination := range products {
		if err := workshop.Take(name, destination); err != nil {
			return err
		}
	}
	return nil
}
