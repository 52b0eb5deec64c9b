// Package pytest runs a project's tests and doctests in the sandbox, and reads what they report as inert data.
package pytest

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"proofmark/internal/lang/python"
	"proofmark/internal/lang/testrun"
	"proofmark/internal/sandbox"
)

//go:embed driver/*.py
var driverFiles embed.FS

// driverModules are in the order in which they import each other.
var driverModules = []string{"events", "tree", "environment", "watch", "doctests", "options", "reach", "plugin", "additions", "main"}

func driverSource(name string) string {
	source, _ := driverFiles.ReadFile("driver/" + name + ".py") // embedded, so it is there
	return string(source)
}

// Runner holds what all the runs for one project share.
type Runner struct {
	Interpreter *python.Interpreter
	Sandbox     *sandbox.Sandbox
	Root        string   // of the real project, which no run sees
	Roots       []string // for imports, from Root
	Hide, Env   []string
	Timeout     time.Duration
}

// Available reports whether runs have a pytest: the project's own, or the one that Install provides.
func (r *Runner) Available() bool { return r.Interpreter.HasInstalled("pytest") || provided() != "" }

// Run returns an error only if nothing could be started. A run that ends early says so in its Trouble.
func (r *Runner) Run(ctx context.Context, plan testrun.Plan) (*testrun.Run, error) {
	job := r.job()
	job.Suite, job.Tree = true, plan.Tree
	lines := map[string][]int{}
	for _, line := range plan.Lines {
		lines[line.File] = append(lines[line.File], line.Number)
	}
	packages := list(r.Interpreter.PackageFolders())
	for _, folder := range job.Packages {
		packages = append(packages, r.Sandbox.GuestPath(folder))
	}
	run, err := r.start(ctx, job, map[string]any{
		"root": filepath.ToSlash(r.Root), "roots": r.importRoots(), "packages": packages, "source": r.Sandbox.GuestPath(plan.Tree),
		"remove": list(plan.Remove), "restore": list(plan.Restore),
		"pytest": plan.HasSuite, "only": plan.Only, "ignore": list(plan.Ignore), "select": plan.Select,
		"until": list(plan.Until), "changed": list(plan.Changed), "reach": plan.Reach,
		"doctests": list(plan.Doctests), "base": plan.IsBase, "docstrings": plan.Docstrings,
		"lines": lines, "plugin": plan.Plugin, "plugin_input": plan.PluginInput, "recorded_limit": maxRecorded,
	})
	if err != nil {
		return nil, err
	}
	return run.Run, nil
}

// OnlyAdditions returns those of the test modules, each given as its old and new source, that only gain tests. It runs none.
func (r *Runner) OnlyAdditions(ctx context.Context, versions map[string][2][]byte) (map[string]bool, error) {
	run, err := r.start(ctx, r.job(), map[string]any{"versions": versions})
	if err != nil {
		return nil, err
	}
	return run.onlyAdds, nil
}

// list keeps an empty slice from becoming null.
func list[T any](items []T) []T { return append([]T{}, items...) }

func (r *Runner) importRoots() (roots []string) {
	for _, root := range append(slices.Clone(r.Roots), ".") {
		roots = append(roots, filepath.ToSlash(filepath.Clean(root)))
	}
	return roots
}

func (r *Runner) job() sandbox.Job {
	job := r.Interpreter.Job()
	if folder := provided(); folder != "" && !r.Interpreter.HasInstalled("pytest") {
		job.Read, job.Packages = append(job.Read, folder), append(job.Packages, folder)
	}
	job.Args = []string{"-S", "-s", "-P", "-B", "-X", "utf8", "-c", driverSource("boot")}
	job.Hide = r.Hide
	job.Env = testrun.Overridden(append(job.Env, "LANG=C.UTF-8", "USER=guest", "PYTHONDONTWRITEBYTECODE=1"), r.Env)
	return job
}

func (r *Runner) start(ctx context.Context, job sandbox.Job, request map[string]any) (*reader, error) {
	var modules [][2]string
	for _, name := range driverModules {
		modules = append(modules, [2]string{"proofmark_" + name, driverSource("proofmark_" + name)})
	}
	request["modules"], request["tree"] = modules, sandbox.TreeName
	input, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	process, err := r.Sandbox.Start(limited, job)
	if err != nil {
		return nil, err
	}
	go func() { _, _ = process.Stdin.Write(append(input, '\n')) }() // a guest that does not read it ends early
	run := newReader()
	unreadable := run.read(process.Stdout)
	if unreadable != nil {
		process.Kill()
	}
	exit := process.Wait()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case run.hasEnded:
	case errors.Is(limited.Err(), context.DeadlineExceeded):
		run.Trouble, run.TimedOut = fmt.Sprintf("it took longer than %s", r.Timeout), true
	case unreadable != nil:
		run.Trouble = unreadable.Error()
	case exit.Limit != "":
		run.Trouble = exit.Limit
	case exit.Signal != "":
		run.Trouble = "Python was ended by " + exit.Signal
	default:
		run.Trouble = fmt.Sprintf("Python exited with status %d", exit.Code)
	}
	run.conclude(exit.Stderr)
	return run, nil
}
