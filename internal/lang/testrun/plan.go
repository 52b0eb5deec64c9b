// Package testrun is what the test gate knows of any language's tests: how to ask for a run, and what one says.
package testrun

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"time"

	"proofmark/internal/lang"
	"proofmark/internal/sandbox"
)

// Suite is the tests that a project has in one language. Files are named from the root, with slashes.
type Suite interface {
	// HasTests reports whether a tree has any that the change concerns.
	HasTests(tree string) bool
	// IsModule reports whether a file holds tests, and IsSupport whether it is there only for their sake.
	IsModule(file string) bool
	IsSupport(file string) bool
	// Settings returns what a file holds for the runner, in a form to compare; nothing if it has no say.
	Settings(tree, file string) string
	// Command returns how a file says that the tests are started, if it does. No run can show that an edit to that is harmless.
	Command(tree, file string) string
	// Missing says why no test can run here, or is nil.
	Missing() *lang.Problem
	// Run returns an error only if nothing could be started. A run that ends early says so in its Trouble.
	Run(ctx context.Context, plan Plan) (*Run, error)
}

// Site is what all the runs for one change share.
type Site struct {
	Sandbox   *sandbox.Sandbox
	Root      string // of the real project
	Old, New  string
	Hide, Env []string
	// Reached are the files that the change concerns. If it is nil, all are.
	Reached []string
}

// Unfit says why a sandbox cannot run a suite that starts processes of its own, or is nil.
func (s Site) Unfit(command string) *lang.Problem {
	if s.Sandbox.ContainsSuites() && !s.Sandbox.UsesImage() {
		return nil
	}
	return &lang.Problem{
		Reason: "the " + s.Sandbox.Name() + " sandbox cannot run `" + command + "`",
		Cure:   "use the namespaces sandbox, or run the suite yourself and pass its results with --tests-from and --coverage",
	}
}

// Lacking tells of a toolchain that was not found. Its error ends with the cure.
func Lacking(err error) *lang.Problem {
	reason, cure, _ := strings.Cut(err.Error(), "; ")
	return &lang.Problem{Reason: reason, Cure: cure}
}

// Plan is one run. Its paths are from the project's root, with slashes.
type Plan struct {
	Tree    string // a copy of the project, which is only read
	Timeout time.Duration
	Remove  []string // from the run's own copy
	Restore []File   // into it

	HasSuite bool     // false runs only Doctests
	Only     []string // if not nil, no other file is collected
	Ignore   []string // files that are not collected
	Select   []string // if not nil, no test with another id is run
	Until    []string // the runner may stop once the tests with these ids have run
	Changed  []string // files whose tests get a Body
	Reach    *Reach   // if not nil, the tests in other files run only if they reach the change

	Doctests   []string
	IsBase     bool              // report docstrings
	Docstrings map[string]string // if not nil, these run in place of the examples in Doctests' files

	Lines       []lang.Line
	Plugin      map[string]string // instead of Lines
	PluginInput []byte
}

// Reach says how a test may get at a change: by one of some names, which the definitions in some test files may pass on.
type Reach struct {
	Names []string `json:"names"`
	Files []string `json:"files"`
}

// File is a file or a symbolic link.
type File struct {
	Path    string      `json:"path"`
	Content []byte      `json:"content"`
	Mode    fs.FileMode `json:"mode"`
	Link    string      `json:"link"`
}

// Overridden joins two environments. The second has the last word.
func Overridden(defaults, chosen []string) []string {
	kept := slices.DeleteFunc(defaults, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(chosen, func(other string) bool { return strings.HasPrefix(other, name+"=") })
	})
	return append(kept, chosen...)
}
