package lang

import (
	"context"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/sandbox"
)

// Language is what one folder below this one offers. The package languages lists them all.
type Language struct {
	Name, Title string   // "go" in a request or a fence, "Go" in a sentence
	Extensions  []string // the usual one first
	// Family is the same for languages whose files can be each other's reference.
	Family string
	Words
	Mapping Mapping

	// Open freezes the sides of an origin that are not IsForeign. A missing toolchain gives an *Unavailable.
	Open func(ctx context.Context, site Site, origin Origin) (Workspace, error)

	// Confirmations is how often a difference may be tried before it counts as gone. It is above 1 where ordinary code
	// varies from run to run.
	Confirmations int
	// ReadsCalls says that a spec, too, is given the printed text of a counterexample.
	ReadsCalls bool
	// Recalls says that a candidate's worker can keep its results, and read them again; see Overwrite.
	Recalls bool
	// HasMutants says that bugs can be planted in a candidate, and tests written for it.
	HasMutants bool
	// Accidents are the classes of exception that come of misusing a value, and Exits those that are as good as an explicit refusal.
	Accidents, Exits []string
	// Assumptions are what every proof rests on; ModelAssumptions are added for one by the solver.
	Assumptions, ModelAssumptions []string
}

// Words are the phrases of a report that differ between languages.
type Words struct {
	Comment    string // starts one that runs to the end of its line
	Unparsable string // "does not parse"
	Unloadable string // "dies on import"
	Raise      string // completes "where it must"
	Verbs      []Verb // the one with no Class last
	// Declarations are what there is to go by with no spec, and Declare says how to add them.
	Declarations, Declare string
	// The cures for a function that a reference has and a candidate lacks, for slow loading, and for a spec with no claim.
	LackCure, SlowLoadCure, NoClaimCure string
	WaverCure                           string // for a spec that disagrees with itself, if the usual one will not do
}

// Verb tells of an exception. One with a Class says which it is, and the other is followed by its name.
type Verb struct{ Class, Present, Past string }

// Doing tells of an exception without its message: "raises ValueError", "panics".
func (w *Words) Doing(raised *Exception) string {
	for _, verb := range w.Verbs {
		if verb.Class == "" {
			return verb.Present + " " + raised.Name()
		}
		if raised.Is(verb.Class) {
			return verb.Present
		}
	}
	return raised.Name()
}

// Raising is Doing with the message.
func (w *Words) Raising(raised *Exception) string {
	return w.Doing(raised) + strings.TrimPrefix(raised.String(), raised.Name())
}

// Site is where a check takes place.
type Site struct {
	Sandbox *sandbox.Sandbox
	Root    string   // of the project
	Python  string   // the interpreter that the user named, if any
	Secrets []string // paths that no sandbox may see
	Env     []string // for the sandbox, each as NAME=value
	// Trees, if set, hold the files. What git ignores, such as installed packages, is only under Root.
	Trees *Trees
	// FromRoot has files named from the project's root, whatever the working directory.
	FromRoot bool
	// Sealed is for a stranger's sources: nothing on the disk is looked at but the Trees.
	Sealed bool
}

// Origin says where the two sides of a check come from.
type Origin struct {
	// With no Path in Spec, the spec is the candidate itself, read for its declared types.
	Candidate, Spec Entry
	// Stored, if set, has the sources of both in place of any disk. Nothing in it is trusted.
	Stored *verdict.Report
	// Subjects, if set, make the spec the candidate's old version, and are all that is to be compared. Both Paths are in the Trees.
	Subjects []*Affected
}

// Entry is the file that the user named for one side.
type Entry struct {
	Path string
	Text *string // its source, if it is on no disk; Path is then only a name
	// IsForeign says that another language runs it, so that it is only to be kept from this one's side.
	IsForeign bool
}

// Workspace holds the two programs of one check.
type Workspace interface {
	// Sides returns nil for one that IsForeign.
	Sides() (Candidate, Program)
	// Runtime names the toolchain for the report.
	Runtime() string
	// Packages has the version of each installed package that the sides use.
	Packages() map[string]string
	// Paths says what was at each path where a source was looked for.
	Paths() map[string]verdict.PathKind
	// Brief describes the spec, given the subjects that loading it showed.
	Brief(subjects []*Subject) (Brief, error)
	Close()
}

// Restorer is a Workspace of two versions that can make the new one without some of its edits.
type Restorer interface {
	Restored(edits, others []*Edit) (Program, error)
}

// Unavailable is the error of a language that this machine cannot run. Reason includes the cure.
type Unavailable struct{ Reason string }

func (u *Unavailable) Error() string { return u.Reason }
