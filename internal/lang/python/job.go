package python

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"proofmark/internal/lang"
	"proofmark/internal/sandbox"
)

// Job returns what a sandbox needs to run this interpreter with its installed packages. It has no arguments yet.
func (p *Interpreter) Job() sandbox.Job {
	// A fixed hash seed makes a run repeat; one thread keeps numerical libraries within the memory limit.
	env := []string{"PYTHONHASHSEED=0", "TZ=UTC", "OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1", "MKL_NUM_THREADS=1"}
	if p.image != nil {
		return sandbox.Job{ImageProgram: p.executable, Env: env}
	}
	return sandbox.Job{
		Path: p.executable, Env: env,
		Read: slices.Concat(p.library, p.packages, []string{filepath.Join(p.base, "lib"), filepath.Join(p.base, "lib64")}),
	}
}

// PackageFolders returns the folders of the installed packages, as a guest names them.
func (p *Interpreter) PackageFolders() []string {
	if p.image != nil {
		return slices.Clone(p.image.folders)
	}
	return slices.Clone(p.packages)
}

// StartWorker runs the module of worker/ that a role names, in a job from Job.
func (p *Interpreter) StartWorker(ctx context.Context, box *sandbox.Sandbox, job sandbox.Job, role string, clock *lang.Clock) (*lang.Worker, error) {
	job.Args = []string{"-S", "-s", "-P", "-B", "-X", "utf8", "-c", workerSource("boot")}
	process, err := box.Start(ctx, job)
	if err != nil {
		return nil, err
	}
	return lang.Connect(ctx, process, clock, p.description.greeting(role))
}

// SourceRoots returns the folders of a project that are on the interpreter's path, as after `pip install -e`, from its root.
func (p *Interpreter) SourceRoots(root string) (inside []string) {
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		root = resolved
	}
	for _, folder := range p.sourceRoots {
		if resolved, err := filepath.EvalSymlinks(folder); err == nil {
			folder = resolved
		}
		if relative, err := filepath.Rel(root, folder); err == nil && filepath.IsLocal(relative) {
			inside = append(inside, filepath.ToSlash(relative))
		}
	}
	return inside
}

// Runtime names, for a report, the interpreter that a sandbox runs.
func (p *Interpreter) Runtime(box *sandbox.Sandbox) string {
	if image := box.Image(); image != nil {
		return fmt.Sprintf("Python %s in the image %s (%.12s)", p.Version, image.Name, image.ID)
	}
	return "Python " + p.Version
}
