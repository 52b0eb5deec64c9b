// Package python runs Python programs for the verifier, on the user's own interpreter.
package python

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"proofmark/internal/core/value"
)

//go:embed worker/*.py
var workerFiles embed.FS

const probeTimeout = 60 * time.Second

// Interpreter is a Python installation.
type Interpreter struct {
	Path string // as the user would name it, or "the image NAME"
	// HostPath is that of the project's own Python, also where an image's runs in its place. It may be empty.
	HostPath string
	Version  string
	Origin   string // why this one was chosen

	executable   string
	prefix, base string
	library      []string // the standard library's folders
	packages     []string // folders of installed packages, which a sandbox may read
	sourceRoots  []string // folders of projects installed in place, which reach a sandbox only as snapshots
	standard     map[string]bool
	description  *description
	image        *imageContents // set, in place of packages, for the Python of a sandbox's image
}

func workerSource(name string) string {
	source, _ := workerFiles.ReadFile("worker/" + name + ".py") // embedded, so it is there
	return string(source)
}

// workerSources returns the modules that make up a worker, as an encoded dict from their names.
func workerSources() []byte {
	files, _ := workerFiles.ReadDir("worker")
	sources := value.Of(value.Dict)
	for _, file := range files {
		if name := strings.TrimSuffix(file.Name(), ".py"); name != "probe" && name != "boot" {
			sources.Items = append(sources.Items, value.OfStr(name), value.OfStr(workerSource(name)))
		}
	}
	return sources.Append(nil)
}

// run runs trusted code outside the sandbox, cut off from the working directory and from site-packages.
func run(ctx context.Context, path, code string, stdin []byte) ([]byte, error) {
	limited, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	command := exec.CommandContext(limited, path, "-I", "-S", "-c", code)
	var stderr strings.Builder
	command.Stdin, command.Stderr, command.WaitDelay = bytes.NewReader(stdin), &stderr, time.Second
	output, err := command.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if version, old := strings.CutPrefix(stderr.String(), "too old: "); old {
		return nil, fmt.Errorf("%s is Python %s, which is too old; %s", path, strings.TrimSpace(version), versionCure)
	}
	if err != nil {
		first, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return nil, fmt.Errorf("%s does not run as Python (%w); %s", path, fmt.Errorf("%w %s", err, first), versionCure)
	}
	return output, nil
}

func describe(ctx context.Context, path string) (*Interpreter, error) {
	cache := cacheFor(path)
	known := cache.read()
	if known == nil || !isFile(known.facts.Get("executable").Text) {
		output, err := run(ctx, path, workerSource("probe"), workerSources())
		if err != nil {
			return nil, err
		}
		if known = cache.write(output); known == nil {
			return nil, fmt.Errorf("%s is not a Python interpreter; %s", path, versionCure)
		}
	}
	interpreter := newInterpreter(path, known)
	interpreter.HostPath = path
	interpreter.findPackages(known.facts.Get("packages").Texts())
	return interpreter, nil
}

func newInterpreter(path string, known *description) *Interpreter {
	facts := known.facts
	return &Interpreter{
		Path: path, Version: facts.Get("version").Text, executable: facts.Get("executable").Text,
		prefix: facts.Get("prefix").Text, base: facts.Get("base").Text, library: facts.Get("path").Texts(),
		standard: setOf(facts.Get("standard").Texts()), description: known,
	}
}

func setOf(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}

// findPackages reads the folders that PYTHONPATH and .pth files add. It never runs a .pth file's import lines.
func (p *Interpreter) findPackages(sites []string) {
	add := func(folder, site string) {
		info, err := os.Stat(folder)
		switch {
		case err != nil || !info.IsDir():
		case strings.HasSuffix(folder, "-packages") || site != "" && strings.HasPrefix(folder, site):
			p.packages = append(p.packages, folder)
		default:
			p.sourceRoots = append(p.sourceRoots, folder)
		}
	}
	for _, entry := range filepath.SplitList(os.Getenv("PYTHONPATH")) {
		if folder, err := filepath.Abs(entry); err == nil {
			add(folder, "")
		}
	}
	for _, site := range sites {
		add(site, site)
		entries, _ := os.ReadDir(site)
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != ".pth" {
				continue
			}
			text, _ := os.ReadFile(filepath.Join(site, entry.Name()))
			for line := range strings.Lines(string(text)) {
				if line = strings.TrimSpace(line); filepath.IsAbs(line) {
					add(filepath.Clean(line), site)
				} else if line != "" && !strings.HasPrefix(line, "import") && !strings.HasPrefix(line, "#") {
					add(filepath.Join(site, line), site)
				}
			}
		}
	}
}

// Provides reports whether a top-level module is standard, installed or proofmark's own.
func (p *Interpreter) Provides(name string) bool {
	if p.standard[name] || name == "proofmark" || p.image != nil && p.image.modules[name] {
		return true
	}
	for _, folder := range p.packages {
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil || isFile(filepath.Join(folder, name+".py")) {
			return true
		}
	}
	return false
}
