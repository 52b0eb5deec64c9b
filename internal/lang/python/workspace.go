package python

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/sandbox"
)

// parserTime bounds each request to the parser.
const parserTime = time.Minute

// Workspace makes the two programs of one check.
type Workspace struct {
	ctx         context.Context
	interpreter *Interpreter
	sandbox     *sandbox.Sandbox
	root        string
	hidden      []string
	trees       *lang.Trees

	// Env has further variables for the sandbox, each as NAME=value.
	Env []string
	// FromRoot has files named from the project's root, whatever the working directory.
	FromRoot bool
	// Sealed has nothing on the disk be looked at but the trees, as for a stranger's sources.
	Sealed bool
	// Looked says what was at each path where a module was looked for.
	Looked map[string]verdict.PathKind

	parser   *lang.Worker
	files    map[string]*file
	sites    int
	lastLine int // that instrumented code reports
	programs []*program
	// sharedCode is the bytecode of the modules that both versions of a change have alike.
	sharedCode atomic.Pointer[value.Value]

	Candidate lang.Candidate
	// Spec is the candidate itself, read for its annotations, if no spec was named.
	Spec lang.Program
}

// NewWorkspace returns one that Freeze or Restore must fill. No sandbox will see the secrets.
func NewWorkspace(ctx context.Context, interpreter *Interpreter, box *sandbox.Sandbox, root string, secrets []string) *Workspace {
	return &Workspace{
		ctx: ctx, interpreter: interpreter, sandbox: box, root: root, hidden: slices.Clone(secrets), files: map[string]*file{},
		Looked: map[string]verdict.PathKind{},
	}
}

// Freeze reads a candidate and its spec, which may be "". Neither is run.
func (w *Workspace) Freeze(candidatePath, specPath string) error {
	candidateFile, err := w.read(candidatePath)
	if err != nil {
		return err
	}
	w.hide(candidateFile)
	var specFile *file
	if specPath != "" {
		if specFile, err = w.read(specPath); err != nil {
			return err
		}
		if candidateFile.is(specFile.info, specFile.name) {
			return fmt.Errorf("%s is named as its own spec; name another file with --spec", candidatePath)
		}
		w.hide(specFile)
	}
	candidate, err := w.snapshot(candidateFile, specFile, verdict.RoleCandidate)
	if err != nil {
		return err
	}
	if specFile == nil {
		return w.pair(candidate, nil)
	}
	spec, err := w.snapshot(specFile, candidateFile, verdict.RoleSpec)
	if err != nil {
		return err
	}
	return w.pair(candidate, spec)
}

func (w *Workspace) pair(candidate, spec *program) error {
	w.Candidate, w.programs = candidate, []*program{candidate}
	if spec == nil {
		annotated := *candidate
		annotated.role, annotated.mode = verdict.RoleSpec, "annotations"
		w.Spec = &annotated
		return nil
	}
	if problem := spec.entry.problem; problem != nil {
		return &lang.UnreadableSpec{Name: spec.entry.name, Problem: *problem}
	}
	w.Spec, w.programs = spec, append(w.programs, spec)
	return nil
}

func (w *Workspace) hide(f *file) {
	folder := filepath.Dir(f.path)
	w.hidden = append(w.hidden, f.path, filepath.Join(folder, "__pycache__"))
	for _, secret := range []string{".env", ".git", ".proofmark"} {
		w.hidden = append(w.hidden, filepath.Join(folder, secret), filepath.Join(w.root, secret))
	}
}

// Close ends the parser.
func (w *Workspace) Close() {
	if w.parser != nil {
		w.parser.Close()
	}
}

// askParser sends a request to the process that reads sources and never runs them.
func (w *Workspace) askParser(f *file, request lang.Request) (value.Value, error) {
	if w.parser == nil {
		parser, err := w.start(w.ctx, "parser_worker", nil, lang.NewClock(parserTime))
		if err != nil {
			return value.Value{}, err
		}
		w.parser = parser
	}
	w.parser.RunOn(lang.NewClock(parserTime))
	records, err := w.parser.Ask(request.Value())
	if err != nil && !errors.Is(err, w.ctx.Err()) {
		return value.Value{}, &lang.UnparsableSource{Name: f.name, Cause: err.Error()}
	}
	return value.Of(value.List, records...), err
}

func (w *Workspace) start(ctx context.Context, role string, readable *tree, clock *lang.Clock) (*lang.Worker, error) {
	job := w.interpreter.Job()
	job.Hide, job.Env = w.hidden, append(job.Env, w.Env...)
	if w.trees != nil {
		job.Env = append(job.Env, w.trees.Env...)
	}
	if readable != nil {
		job.Read, job.Packages = append(job.Read, readable.folder), append(job.Packages, readable.folder)
	}
	return w.interpreter.StartWorker(ctx, w.sandbox, job, role, clock)
}

// Runtime names the interpreter for the report.
func (w *Workspace) Runtime() string { return w.interpreter.Runtime(w.sandbox) }
