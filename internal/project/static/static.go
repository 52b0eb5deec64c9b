// Package static holds the gates that read a project and run none of it.
package static

import (
	"context"
	"path"
	"slices"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/python"
	"proofmark/internal/project"
	"proofmark/internal/project/static/deps"
	"proofmark/internal/sandbox"
)

// Request is a project, or a change to one. Files are named from the root, with slashes.
type Request struct {
	Root string // of the real project
	// New is what is judged: the root itself, or a copy of the work tree. Old is a copy of BASE, or empty if all is judged.
	Old, New string
	// Files are all that the project has and git does not ignore or, of a change, those changed, added or removed.
	Files []string

	Settings    project.Settings
	Interpreter *python.Interpreter
	Sandbox     *sandbox.Sandbox
	Secrets     []string
	// Allows, if set, is asked about a file whose findings would otherwise refuse the run.
	Allows func(file string) bool
	// Offline leaves out the gates that use the network.
	Offline bool
}

// Result is what the gates say.
type Result struct {
	Claims []verdict.Claim
	Notes  []string
	Tools  map[string]string // the versions of those that ran
}

// judge is the state of one run.
type judge struct {
	ctx context.Context
	Request
	result   Result
	old, new *tree // old is nil if all is judged
	surveyor surveyor
	sources  []string // the Python files to judge
}

// Judge runs the gates that the settings ask for. An error means that the run was interrupted.
func Judge(ctx context.Context, request Request) (Result, error) {
	j := &judge{ctx: ctx, Request: request, result: Result{Tools: map[string]string{}}}
	j.surveyor = surveyor{ctx: ctx, request: request, surveys: map[string]*survey{}}
	defer j.surveyor.close()
	if request.Old == "" {
		j.new = newTree(request.New, request.Files)
	} else {
		j.old, j.new = newTree(request.Old, nil), newTree(request.New, nil)
		defer j.old.close()
	}
	defer j.new.close()
	j.sources = j.judged(j.new, isPython)
	for _, each := range []struct {
		gate  project.Gate
		judge func() outcome
	}{
		{project.GateSyntax, j.syntax},
		{project.GateSecurity, j.security},
		{project.GateImports, j.imports},
		{project.GateVulnerabilities, j.vulnerabilities},
	} {
		if request.Settings.Runs(each.gate) && ctx.Err() == nil {
			j.conclude(each.gate, each.judge())
		}
	}
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	return j.result, nil
}

// judged returns those of the request's files that are of a sort, are in a tree and are not excluded.
func (j *judge) judged(t *tree, isOfSort func(file string) bool) (files []string) {
	for _, file := range j.Files {
		if isOfSort(file) && !j.Settings.Excludes(file) && t.hasFile(file) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return files
}

func (j *judge) isChange() bool { return j.old != nil }

// DeclaresPackages reports whether a file may name Python packages that a project depends on.
func DeclaresPackages(file string) bool {
	return deps.IsManifest(file) || deps.IsLock(file) || deps.MayPin(file)
}

func isPython(file string) bool { return path.Ext(file) == ".py" }
