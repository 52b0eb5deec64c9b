package lean

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"proofmark/internal/core/verdict"
)

// Build is a tree of sources, compiled as far as it goes.
type Build struct {
	Messages []Message // those of each module, after those of its imports

	folder string
	files  Files
	steps  []*step // imports first
	byName map[string]*step
}

// A step is one module of a build.
type step struct {
	*module
	imports  []*step
	key      string    // a digest of its source and of all that it imports
	artifact *artifact // nil if an import was not built
	done     chan struct{}
}

func parallelism() int { return min(runtime.GOMAXPROCS(0), 4) }

// Build compiles a whole tree as the gate would: under the base's lakefile, and of a Vero project only the slots.
// A module is compiled once for the same source and imports, so a small edit is cheap. What Lean rejects is in
// the Messages, and is no error. The caller must call Close.
func (b *Base) Build(ctx context.Context, files Files) (*Build, error) {
	submitted := b.admit(files)
	return b.buildModules(ctx, submitted.files, b.targets(submitted.files))
}

// BuildOnly is Build for some of a tree's modules, such as those of ImportedBy. The others may be in any state.
func (b *Base) BuildOnly(ctx context.Context, files Files) (*Build, error) {
	return b.buildModules(ctx, b.admit(files).files, slices.Collect(maps.Keys(b.lakefile.modules(files))))
}

// targets are the base's modules, whether or not anything still imports them, and those that Lake would add.
func (b *Base) targets(files Files) (names []string) {
	for _, s := range b.build.steps {
		names = append(names, s.name)
	}
	for name, m := range b.lakefile.modules(files) {
		if _, isOld := b.files[m.file]; m.isTarget && !isOld {
			names = append(names, name)
		}
	}
	return names
}

func (b *Base) buildModules(ctx context.Context, files Files, targets []string) (*Build, error) {
	folder, err := os.MkdirTemp(b.folder.Path, "build")
	if err != nil {
		return nil, err
	}
	build := &Build{folder: folder, files: files, byName: map[string]*step{}}
	modules := b.lakefile.modules(files)
	for _, name := range slices.Sorted(slices.Values(targets)) {
		if modules[name] != nil && !b.isLibraryRoot(name) {
			build.plan(modules, name, b.isLibraryRoot)
		}
	}
	if err = os.Mkdir(build.library(), 0o755); err == nil {
		err = files.Write(build.sources())
	}
	if err == nil {
		err = b.takeSteps(ctx, build)
	}
	if err != nil {
		build.Close()
		return nil, err
	}
	for _, s := range build.steps {
		if s.artifact != nil {
			build.Messages = append(build.Messages, s.artifact.messages...)
		}
	}
	return build, nil
}

// plan leaves out an import that closes a cycle, which Lean then reports as missing.
func (build *Build) plan(modules map[string]*module, name string, isLibrary func(string) bool) *step {
	if s, isKnown := build.byName[name]; isKnown {
		return s
	}
	build.byName[name] = nil
	s := &step{module: modules[name], done: make(chan struct{})}
	source := build.files[s.file]
	identity := fmt.Sprintln(name, s.file, verdict.Digest(source))
	for _, imported := range Imports(source) {
		if modules[imported] == nil || isLibrary(imported) {
			continue
		}
		if before := build.plan(modules, imported, isLibrary); before != nil {
			s.imports, identity = append(s.imports, before), identity+before.key
		}
	}
	s.key = verdict.Digest(identity)
	build.byName[name], build.steps = s, append(build.steps, s)
	return s
}

func (b *Base) takeSteps(ctx context.Context, build *Build) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, s := range build.steps {
		group.Go(func() error {
			defer close(s.done)
			for _, imported := range s.imports {
				if <-imported.done; !imported.isBuilt() {
					return nil
				}
			}
			a, err := b.addModule(ctx, build, s)
			if err == nil {
				s.artifact = a
			}
			return err
		})
	}
	return group.Wait()
}

func (s *step) isBuilt() bool { return s != nil && s.artifact != nil && s.artifact.isBuilt() }

// Built reports whether a module compiled.
func (build *Build) Built(module string) bool { return build.byName[module].isBuilt() }

// OK reports whether every module compiled. It says nothing of holes or cheats.
func (build *Build) OK() bool { return len(build.builtModules()) == len(build.steps) }

// Errors are the Messages that failed the build.
func (build *Build) Errors() []Message {
	return slices.DeleteFunc(slices.Clone(build.Messages), func(m Message) bool { return !m.IsError() })
}

// Close removes the build.
func (build *Build) Close() { _ = os.RemoveAll(build.folder) }

func (build *Build) builtModules() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(build.byName)), func(name string) bool { return !build.Built(name) })
}

func (build *Build) sources() string { return filepath.Join(build.folder, "src") }

func (build *Build) library() string { return filepath.Join(build.folder, "lib") }

func (build *Build) mentions(text string) bool {
	return slices.ContainsFunc(build.Errors(), func(m Message) bool { return strings.Contains(m.Text, text) })
}
