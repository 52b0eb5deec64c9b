// Package lang is what the verifier knows of any language: a frozen Program, the protocol that its
// workers speak, and the outcomes that they report. Each language is a folder below this one.
package lang

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
)

// Program is one side of a check: a snapshot of sources that can be run any number of times.
type Program interface {
	Language() *Language
	// Sources lists the snapshot, the named file first.
	Sources() []verdict.Source
	// Layout says how those make up the program.
	Layout() verdict.Layout
	// Problem says why the program cannot be used, if that shows without running it.
	Problem() *Problem
	// Start runs a new worker that has loaded nothing yet.
	Start(ctx context.Context, clock *Clock, instrumented bool) (*Worker, error)
	// LoadRequest is what makes a worker load the program.
	LoadRequest(instrumented bool) Request
	// Loaded is told of each worker that has loaded it, and has run no call yet.
	Loaded(worker *Worker) error
	// Describe returns what the program says as a spec, given its worker's reply to the load request.
	Describe(loaded value.Value, options Options) (*Spec, error)
	// Constants returns the literals that the named functions can reach.
	Constants(functions []string) []value.Value
	// Line says where a top-level function is defined, or 0.
	Line(function string) int
	// Position turns a place that a worker reported into one that a person can find, or nil.
	Position(place value.Value) *verdict.Position
	// Translate returns the program for the prover, or an *ir.Unsupported if loading it runs anything that a proof could not cover.
	Translate() (Translation, error)
	// Obstacle says whether an exception came from the sandbox or a missing package, not from the code.
	Obstacle(raised *Exception) *Problem
}

// Candidate is the Program under test.
type Candidate interface {
	Program
	// Notation says how to write calls, given the reply to the load request.
	Notation(loaded value.Value) Notation
	// Misfit says why a function cannot be called as the spec asks, if its declaration shows that.
	Misfit(function string) *Problem
	// HiddenFile names a data file of the project that some functions seem to look for, and would do without in the sandbox.
	HiddenFile(functions []string) string
	// Caveats says, for a scope, where some functions may have a fault that no search shows. isWhole says that every input was tried.
	Caveats(functions []string, isWhole bool) []string
	// Violations returns, by line, where the program's syntax breaks the global invariants. It runs none of it.
	Violations(imports []string) ([]Violation, error)
	// Doctests returns the examples in the program's own documentation.
	Doctests() ([]Doctest, error)
	// Statements returns, in order, the lines of the named file that an Outcome's Ran can hold.
	Statements() []int
	// Marks returns the changed line that each of some branches stands for.
	Marks() map[uint32]Line
	// Mutants returns the bugs that can be planted in some functions and in what they use.
	Mutants(functions []string, samples map[string][]Sample) (Mutants, error)
	// Drafts returns the files that a repair may change, which are those that the spec does not import too.
	Drafts() []Draft
	// CanTest reports whether a test can be written down.
	CanTest(test *Test) bool
	// WriteTests returns the source of a test file, and how many of its tests had to be left out.
	WriteTests(suite Suite) (source string, omitted int, err error)
}

// Notation writes calls and values as source that runs as pasted.
type Notation interface {
	// Call returns the text of a call and the statements that must come first. With unshared set, equal
	// arguments are written so that they are not the same object.
	Call(function string, arguments value.Value, unshared bool) (call string, setup Setup)
	// Lines returns a statement for each call of a script. Those before the last get past what they are known to give or raise.
	Lines(script value.Value, outcomes []value.Value) ([]string, Setup)
	Value(v value.Value) string
	// Result and Arguments write what a function gave, and what it was left with. For a port those may be in the spec's terms.
	Result(function string, v value.Value) string
	Arguments(function string, v value.Value) string
	// Lacks returns the classes of the spec that the candidate neither has nor can be given.
	Lacks() []string
}

// Setup is the statements that a call needs before it.
type Setup struct {
	Imports []string // from the standard library; both sides need them
	Classes []string // that bring a class of the spec to the candidate
}

// Problem is something that keeps a check from deciding.
type Problem struct {
	Reason, Cure string
	At           *verdict.Position
	// IsObstacle says that a candidate's problem is no fault of its own, as a missing package is not.
	IsObstacle bool
}

// Violation is a breach of a global invariant. Deed is a phrase that follows the line's number.
type Violation struct {
	Line             int
	Deed, Rule, Cure string
}

// UnreadableSpec is the error of a spec that does not parse.
type UnreadableSpec struct {
	Name  string
	Fault string // the Unparsable of its language
	Problem
}

func (u *UnreadableSpec) Error() string {
	return fmt.Sprintf("the spec %s %s (line %d: %s); mend it and run again", u.Name, cmp.Or(u.Fault, "does not parse"), u.At.Line, u.Reason)
}

// UnparsableSource is the error of a file that overwhelmed the parser.
type UnparsableSource struct{ Name, Cause string }

func (u *UnparsableSource) Error() string {
	return fmt.Sprintf("%s is more than Python's parser can take (%s); split or simplify it", u.Name, u.Cause)
}

// Doctest is the examples of one docstring, which run in order.
type Doctest struct {
	Owner    string // the qualified name of the function or class, or "" for the module
	Line     int
	Problem  *Problem
	Examples []DoctestExample
}

// DoctestExample is one statement and what the documentation says that it prints.
type DoctestExample struct {
	Source, Want string
	Line         int
	// Passes judges what the statement printed or raised, outside the candidate's process.
	Passes func(output string, raised bool) (bool, error)
}

// Request is a message to a worker. "op" names the operation.
type Request map[string]value.Value

// With returns a copy of the request with more fields.
func (r Request) With(more Request) Request {
	joined := make(Request, len(r)+len(more))
	maps.Copy(joined, r)
	maps.Copy(joined, more)
	return joined
}

// Value returns the request as a dict.
func (r Request) Value() value.Value {
	fields := make([]value.Value, 0, 2*len(r))
	for name, field := range r {
		fields = append(fields, value.OfStr(name), field)
	}
	return value.Of(value.Dict, fields...)
}
