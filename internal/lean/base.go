// Package lean is the gate for whole Lean 4 repositories. It builds a trusted base and a submission, each module in
// a sandbox of its own, and accepts the submission only if it closes the base's holes and changes nothing else.
package lean

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"proofmark/internal/sandbox"
	"proofmark/internal/scratch"
)

// Mode says what a submission supplies.
type Mode string

// The modes.
const (
	Proof     Mode = "proof"
	CodeProof Mode = "codeproof"
)

// ParseMode reads a mode that a user typed.
func ParseMode(text string) (Mode, error) {
	if mode := Mode(text); mode == Proof || mode == CodeProof {
		return mode, nil
	}
	return "", fmt.Errorf("%q is not a mode; use proof or codeproof", text)
}

// Request says which base to open.
type Request struct {
	Base  string // its folder, where its dependencies are
	Files Files  // its sources, if they are not to be read from there
	// Mode may be empty: a Lake project's holes then decide, and a Vero project is in mode proof if it supports that.
	Mode    Mode
	Sandbox *sandbox.Sandbox
	Memory  int64             // for each Lean process; 0 means DefaultMemory
	Say     func(step string) // hears of progress, from any goroutine; may be nil
}

// Base is a trusted project, built. It is safe for concurrent use.
type Base struct {
	toolchain *Toolchain
	sandbox   *sandbox.Sandbox
	memory    int64
	say       func(string)
	folder    *scratch.Folder
	artifacts artifacts

	given        Files // as they were read
	files        Files // as a prover starts from them
	lakefile     *lakefile
	dependencies dependencies
	vero         *vero // nil for any other project
	mode         Mode
	notes        []string

	build       *Build
	env         *environment
	obligations []Obligation
	trusted     map[axiom]bool
}

// Open builds a base and finds its obligations. The error is an *UnavailableError if this machine is at fault.
// The caller must call Close.
func Open(ctx context.Context, request Request) (b *Base, err error) {
	b = &Base{sandbox: request.Sandbox, memory: request.Memory, say: request.Say, given: request.Files}
	b.artifacts.cores, b.artifacts.versions = make(chan struct{}, parallelism()), map[string][]*artifact{}
	if b.say == nil {
		b.say = func(string) {}
	}
	if b.given == nil {
		if b.given, err = ReadFiles(request.Base); err != nil {
			return nil, err
		}
	}
	if b.toolchain, err = findFor(b.given[pinFile]); err != nil {
		return nil, err
	}
	if b.sandbox == nil || !b.sandbox.HasWorkshops() {
		return nil, &UnavailableError{"Lean runs only in the namespaces and landlock sandboxes", "use one of them, on Linux"}
	}
	if b.folder, err = scratch.New(); err != nil {
		return nil, err
	}
	if err = b.load(ctx, request); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

func (b *Base) load(ctx context.Context, request Request) (err error) {
	if b.lakefile, err = b.readLakefile(ctx); err != nil {
		return err
	}
	if b.dependencies, err = findDependencies(request.Base, b.lakefile, b.given[lakeManifest]); err != nil {
		return err
	}
	if b.vero, err = readVero(b.given, request.Mode); err != nil {
		return err
	}
	if b.files = b.given; b.vero != nil {
		if b.files, err = b.vero.materialise(b.given); err != nil {
			return err
		}
	}
	if pin := b.pinned(); pin != "" {
		b.notes = append(b.notes, fmt.Sprintf("the base pins Lean %s, and Lean %s ran; the verdict is for that one", pin, b.toolchain.Version))
	}
	if err := b.buildBase(ctx); err != nil {
		return err
	}
	b.say("reading the base")
	if b.env, err = b.inspect(ctx, b.build); err != nil {
		return err
	}
	b.findTrusted()
	return b.findObligations(request.Mode)
}

// pinned returns the version that the base asks for, if it is not the one in use.
func (b *Base) pinned() string {
	if pin := pinnedVersion(b.given[pinFile]); pin != b.toolchain.Version {
		return pin
	}
	return ""
}

func (b *Base) buildBase(ctx context.Context) error {
	modules := b.lakefile.modules(b.files)
	targets := slices.Sorted(maps.Keys(modules))
	if b.vero != nil {
		targets = b.vero.targets()
	}
	for _, name := range targets {
		if modules[name] == nil {
			return fmt.Errorf("the base's manifest needs the module %s, which is in no library of its lakefile; mend one of them", name)
		} else if b.isLibraryRoot(name) {
			return fmt.Errorf("the base's module %s shares its first name with Lean or a dependency; rename it", name)
		}
	}
	if len(targets) == 0 {
		return errors.New("the base has no modules, and so no obligations; give its lakefile a lean_lib")
	}
	build, err := b.buildModules(ctx, b.files, targets)
	if err != nil {
		return err
	}
	if !build.OK() {
		return b.explainBroken(build)
	}
	b.build = build
	return nil
}

func (b *Base) explainBroken(build *Build) error {
	for _, s := range build.steps {
		for _, imported := range Imports(b.files[s.file]) {
			if build.byName[imported] != nil || b.isLibraryModule(imported) {
				continue
			}
			cause, cure := s.file+" imports "+imported, "run `lake build` in the base, which fetches and builds its dependencies"
			if unbuilt := b.dependencies.unbuilt; len(unbuilt) > 0 {
				return &UnavailableError{"a dependency is missing: " + cause + ", and the base has no build of " + strings.Join(unbuilt, ", "), cure}
			} else if b.isLibraryRoot(imported) && len(b.dependencies.built) > 0 {
				return &UnavailableError{"a dependency is incomplete: " + cause + ", which is not built", cure}
			}
		}
	}
	if build.mentions("incompatible header") {
		return &UnavailableError{"the toolchains do not match: the base's dependencies were not built by Lean " + b.toolchain.Version,
			"put the lake that built them on PATH, or build them again"}
	}
	first := "a module left no output"
	if errs := build.Errors(); len(errs) > 0 {
		first = errs[0].String()
	}
	if pin := b.pinned(); pin != "" {
		return &UnavailableError{fmt.Sprintf("the toolchains do not match: the base pins Lean %s, and does not build with %s (%s)", pin, b.toolchain.Version, first),
			"install that release with elan, and put no other lake before elan's on PATH"}
	}
	return fmt.Errorf("the base does not build: %s", first)
}

// Close removes the base's build, and every Build made from it.
func (b *Base) Close() { b.folder.Remove() }

// Files returns a copy of the tree from which a prover starts.
func (b *Base) Files() Files { return maps.Clone(b.files) }

// Mode returns the mode that was asked for or inferred.
func (b *Base) Mode() Mode { return b.mode }

// IsVero reports whether only the text of slots counts.
func (b *Base) IsVero() bool { return b.vero != nil }

// Toolchain returns the Lean that runs.
func (b *Base) Toolchain() Toolchain { return *b.toolchain }
