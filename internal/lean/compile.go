package lean

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/scratch"
)

const outputStem = "compiled"

// isOutput reports whether Lean itself writes a file of this extension.
func isOutput(extension string) bool {
	return slices.Contains([]string{".olean", ".olean.server", ".olean.private", ".ir", ".ir.sig"}, extension)
}

// An artifact is the result of compiling one module against certain imports.
type artifact struct {
	key        string // its step's
	folder     string
	extensions []string // of its files there; none if it failed
	messages   []Message
	limit      string   // why Lean was stopped
	strays     []string // files that the module's own code wrote
}

// compile gives a module a sandbox of its own, in which everything but an empty folder is read-only.
// Whatever code it runs can thus touch no other module.
func (b *Base) compile(ctx context.Context, build *Build, m *module) (*artifact, error) {
	root, file := filepath.Join(build.sources(), m.root), filepath.Join(build.sources(), m.file)
	args := slices.Concat(m.flags, []string{"--json", "--root=" + root, "-o", outputStem + ".olean", file})
	result, err := b.complete(ctx, Job{Args: args, Build: build, read: []string{build.sources()}})
	if err != nil {
		return nil, err
	}
	defer result.close()
	a := &artifact{messages: ParseMessages(strings.ReplaceAll(result.stdout, build.sources()+"/", "")), limit: result.Limit}
	for i := range a.messages {
		a.messages[i].File = m.file
	}
	names, err := result.workshop.Names()
	if err != nil {
		return nil, err
	}
	if !result.succeeded() || !slices.Contains(names, outputStem+".olean") {
		if a.limit != "" || !slices.ContainsFunc(a.messages, Message.IsError) {
			a.messages = append(a.messages, errorIn(m.file, m.name+" was not compiled: "+result.complaint()))
		}
		return a, nil
	}
	if a.folder, err = os.MkdirTemp(b.folder.Path, "module"); err != nil {
		return nil, err
	}
	for _, name := range names {
		extension, isOurs := strings.CutPrefix(name, outputStem)
		if isOurs && isOutput(extension) && result.workshop.Take(name, filepath.Join(a.folder, name)) == nil {
			a.extensions = append(a.extensions, extension)
		} else {
			a.strays = append(a.strays, name)
		}
	}
	return a, nil
}

func errorIn(file, text string) Message {
	return Message{File: file, Line: 1, Column: 1, EndLine: 1, Severity: "error", Text: text}
}

func (a *artifact) isBuilt() bool { return slices.Contains(a.extensions, ".olean") }

func (a *artifact) linkInto(library, module string) error {
	stem := compiledPath(library, module)
	if err := os.MkdirAll(filepath.Dir(stem), 0o755); err != nil {
		return err
	}
	for _, extension := range a.extensions {
		if err := os.Link(filepath.Join(a.folder, outputStem+extension), stem+extension); err != nil {
			return err
		}
	}
	return nil
}

// Compile builds one of proofmark's own programs, and returns a folder for Job.Libraries. The result is kept in the
// user's cache, so the source must import nothing but Lean's own libraries and the programs in the folders given,
// and must not use the module system.
func (b *Base) Compile(ctx context.Context, module, source string, programs ...string) (string, error) {
	library, err := os.Stat(filepath.Join(b.toolchain.library(), "Init.olean"))
	if err != nil {
		return "", &UnavailableError{"the Lean at " + b.toolchain.Root + " has no Init.olean", "install it again"}
	}
	key := verdict.Digest(fmt.Sprintln(*b.toolchain, library.ModTime().UnixNano(), module, source, programs))[:32]
	folder, err := cacheFolder(filepath.Join("lean-programs", key))
	if err != nil || os.MkdirAll(folder, 0o700) != nil {
		folder = filepath.Join(b.folder.Path, key)
	}
	compiled := module + ".olean"
	if exists(filepath.Join(folder, compiled)) {
		return folder, nil
	}
	result, err := b.complete(ctx, Job{Args: []string{"--json", "-o", compiled, module + ".lean"}, Files: Files{module + ".lean": source}, Libraries: programs})
	if err != nil {
		return "", err
	}
	defer result.close()
	if !result.succeeded() {
		return "", &UnavailableError{fmt.Sprintf("Lean %s cannot compile proofmark's %s (%s)", b.toolchain.Version, module, result.complaint()), "use Lean " + Pinned}
	}
	content, err := result.read(compiled, filepath.Join(b.folder.Path, key+".olean"))
	if err == nil {
		err = os.MkdirAll(folder, 0o700)
	}
	if err != nil {
		return "", err
	}
	return folder, scratch.Replace(filepath.Join(folder, compiled), []byte(content))
}
