package testrun

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/lang"
)

// State is how a test ended.
type State string

// The states. XFailed is any test that is marked as expected to fail.
const (
	Absent    State = ""
	Unreached State = "unreached" // collected, but the run ended first
	Passed    State = "passed"
	Skipped   State = "skipped"
	XFailed   State = "xfailed"
	Failed    State = "failed"
)

// Outcome is what became of a test, or of a file or folder that could not be collected.
type Outcome struct {
	ID          string `json:"id"` // empty for the whole suite
	State       State  `json:"state"`
	File        string `json:"file"`
	Line        int    `json:"line"`
	Reason      string `json:"reason"`
	Traceback   string `json:"traceback"`
	Body        string `json:"body"` // a digest of its source without its name
	IsDoctest   bool   `json:"doctest"`
	IsFunction  bool   `json:"function"` // and not what a plugin makes of a file
	IsCollector bool   `json:"collector"`
	// IsUnbuilt says that a collector does not compile. Its File and Line are those of the first error.
	IsUnbuilt bool `json:"-"`
	// IsSum says that it is a whole script, whose tests are counted by themselves.
	IsSum bool `json:"-"`
	// LacksCoverage says that a script's tests all passed, and ran less of the code than its settings demand.
	LacksCoverage bool `json:"-"`
}

// Run is what a process that ran the code under test said. None of it is more than that process's word.
type Run struct {
	IDs      []string // in the order of collection
	Outcomes map[string]Outcome
	Covered  map[lang.Line]bool
	Recorded []byte

	Docstrings    map[string]string // by id
	OtherDoctests []string          // files whose own examples are not those that ran
	Unimportable  map[string]string // files whose doctests could not run, and why

	Trouble      string // why it ended early; empty if it did not
	TimedOut     bool
	During       string // the test that was running then
	Output       string // the start of what it printed, if it ended early
	HasCollected bool
	Notes        []string
}

const maxTraceback = 8 << 10

// NewRun returns one in which nothing has happened.
func NewRun() *Run {
	return &Run{Outcomes: map[string]Outcome{}, Covered: map[lang.Line]bool{}, Docstrings: map[string]string{}, Unimportable: map[string]string{}}
}

// Expect notes a test that is yet to end.
func (r *Run) Expect(id string) {
	if _, known := r.Outcomes[id]; !known {
		file, _, _ := strings.Cut(id, "::")
		r.IDs, r.Outcomes[id] = append(r.IDs, id), Outcome{ID: id, State: Unreached, File: file}
	}
}

// Settle notes how a test ended, and reports whether that is a way in which one can.
func (r *Run) Settle(outcome Outcome) bool {
	bestFirst := []State{Passed, XFailed, Skipped, Failed}
	r.Expect(outcome.ID)
	r.During = ""
	outcome.Traceback = outcome.Traceback[:min(len(outcome.Traceback), maxTraceback)]
	// Two tests can share an id.
	if slices.Index(bestFirst, outcome.State) > slices.Index(bestFirst, r.Outcomes[outcome.ID].State) {
		r.Outcomes[outcome.ID] = outcome
	}
	return slices.Contains(bestFirst, outcome.State)
}

// Of returns the outcome of a test, or else that of the class, file or folder that kept it from being collected.
func (r *Run) Of(id string) Outcome {
	if outcome, ok := r.Outcomes[id]; ok {
		return outcome
	}
	for holder, _, _ := strings.Cut(id, "["); holder != ""; {
		holder = strings.TrimSuffix(holder[:max(strings.LastIndexAny(holder, ":/"), 0)], ":")
		if outcome := r.Outcomes[holder]; outcome.IsCollector && (!outcome.IsUnbuilt || holder == path.Dir(strings.Split(id, "::")[0])) {
			return outcome
		}
	}
	if root := r.Outcomes["."]; root.IsUnbuilt && !strings.Contains(strings.Split(id, "::")[0], "/") {
		return root
	}
	return Outcome{}
}

var scratchTree = regexp.MustCompile(`[^\s('"]*/proofmark-(scratch|sandbox-\d+)/tree/`)

// FromRoot has what a run printed name files from the project's root.
func FromRoot(output string) string {
	return scratchTree.ReplaceAllString(strings.TrimSpace(output), "")
}
