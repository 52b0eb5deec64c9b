package verdict

import (
	"crypto/sha256"
	"fmt"
	"time"
)

// Schema names the shape of a Report.
const Schema = "proofmark.report/v1"

// Report is the result of one run.
type Report struct {
	Schema      string    `json:"schema"`
	ID          string    `json:"id"`
	Accepted    bool      `json:"accepted"`
	Status      Status    `json:"status"`
	Fingerprint string    `json:"fingerprint"`
	Subjects    []Subject `json:"subjects"`
	Claims      []Claim   `json:"claims"`
	Strength    *Strength `json:"strength,omitempty"`
	Change      *Change   `json:"change,omitempty"`
	Project     *Project  `json:"project,omitempty"`
	Attempts    []Attempt `json:"attempts,omitzero"`
	Patch       *string   `json:"patch,omitempty"` // a unified diff from the project's root
	Agent       *Agent    `json:"agent,omitempty"`
	Tool        *Tool     `json:"tool,omitempty"`
	Lean        *Lean     `json:"lean,omitempty"`
	Notes       []string  `json:"notes,omitempty"`
	Settings    Settings  `json:"settings"`
	Sandbox     string    `json:"sandbox"`
	Runtime     string    `json:"runtime"`
	// Tools has the versions of "proofmark" and of "z3" if it ran, and the "platform".
	Tools map[string]string `json:"tools"`
	// Packages has the versions of the installed packages that the sources import.
	Packages map[string]string `json:"packages,omitempty"`
	Sources  []Source          `json:"sources"`
	Started  time.Time         `json:"started_at"`
	Seconds  float64           `json:"seconds"`
	Replay   *Replay           `json:"replay,omitempty"`
	Ledger   *Recording        `json:"ledger,omitempty"` // is not itself recorded

	Recipe Recipe `json:"-"`
	Tests  string `json:"-"` // the source of a test file, if one was asked for
	// Grade is, if it was asked for, the share of a sample of inputs on which a failed candidate is right.
	Grade float64 `json:"-"`
}

// Settings are the choices that decide a run, apart from its sources.
type Settings struct {
	Require        Status  `json:"require"`
	Seed           uint64  `json:"seed"`
	BudgetSeconds  float64 `json:"budget_seconds"`
	Thorough       bool    `json:"thorough"`
	NoProofs       bool    `json:"no_proofs"`
	RelTol         float64 `json:"rel_tol"`
	AbsTol         float64 `json:"abs_tol"`
	IgnoreMutation bool    `json:"ignore_mutation"`
	Partial        bool    `json:"partial"`
	Strength       bool    `json:"strength"`
	MinStrength    float64 `json:"min_strength"` // the share of mutants that must be caught
	// Invariants, if set, must hold of the candidate's syntax tree before any of it runs.
	Invariants *Invariants `json:"invariants,omitempty"`
}

// Invariants are the rules for all tools: no I/O, dynamic code, introspection or global state, and only some imports.
type Invariants struct {
	Imports []string `json:"imports"` // the modules that are allowed, each by its whole name
}

// Subject is a function with the status that its claims add up to.
type Subject struct {
	Name   string `json:"name"`
	File   string `json:"file"`
	Status Status `json:"status"`
}

// Kind says what sort of statement a claim makes.
type Kind string

// The kinds of claim.
const (
	KindOracle      Kind = "oracle"
	KindEnsures     Kind = "ensures"
	KindRaises      Kind = "raises"
	KindLaw         Kind = "law"
	KindExample     Kind = "example"
	KindDoctest     Kind = "doctest"
	KindAnnotations Kind = "annotations" // with no spec: ends, and returns its annotated type
	KindReturns     Kind = "returns"     // with no oracle: ends, raises nothing undeclared, keeps its arguments
	KindLoads       Kind = "loads"       // the file parses, imports and has the function
	KindSpec        Kind = "spec"        // the spec itself is at fault
	KindStrength    Kind = "strength"    // the spec catches enough planted bugs
	KindUnchanged   Kind = "unchanged"   // it does what its old version did
	KindExercised   Kind = "exercised"   // with nothing to compare it with: passing tests run its changed lines
	KindTests       Kind = "tests"       // a gate: the project's suite, or one test of it
	KindJudge       Kind = "judge"       // a gate: the change does not weaken a test, a spec or a setting
	KindStatic      Kind = "static"      // a gate that reads the sources and runs none; the claim's name says which
	KindResearch    Kind = "research"    // a document was consulted; it has no bearing on a run's status
)

// General reports whether a claim of this kind speaks of the result on every input.
func (k Kind) General() bool {
	return k == KindOracle || k == KindEnsures || k == KindRaises || k == KindLaw || k == KindUnchanged || k == KindExercised ||
		k == KindTheorem || k == KindDefinition
}

// Gate reports whether a claim of this kind can only ever refuse a run.
func (k Kind) Gate() bool {
	return k == KindTests || k == KindJudge || k == KindStatic || k == KindIntegrity
}

// Method says how a claim was checked.
type Method string

// The methods.
const (
	Differential  Method = "differential"
	Property      Method = "property"
	Example       Method = "example"
	Static        Method = "static"
	Exhaustive    Method = "exhaustive"
	SMT           Method = "smt"
	Tests         Method = "tests"
	Documentation Method = "documentation"
)

// Claim is one statement about a subject, with the evidence for or against it.
type Claim struct {
	Subject        string          `json:"subject"`
	File           string          `json:"file"`
	Line           int             `json:"line"`
	Name           string          `json:"name"`
	Kind           Kind            `json:"kind"`
	Status         Status          `json:"status"`
	Method         Method          `json:"method"`
	Spec           *Position       `json:"spec,omitempty"`
	InputsChecked  int             `json:"inputs_checked"`
	Inputs         Counts          `json:"inputs"`
	WholeDomain    bool            `json:"whole_domain,omitempty"`
	Scope          string          `json:"scope"`
	Reason         string          `json:"reason,omitempty"`      // what is wrong or undecided, as a phrase that follows the subject's name or stands alone
	Cure           string          `json:"cure,omitempty"`        // what would settle it
	Assumptions    []string        `json:"assumptions,omitempty"` // of a proof
	Axioms         []string        `json:"axioms,omitempty"`      // all that a Lean declaration rests on
	Obstacle       *Position       `json:"obstacle,omitempty"`    // the construct that stopped a proof
	Traceback      string          `json:"traceback,omitempty"`   // of a test that failed
	Counterexample *Counterexample `json:"counterexample,omitempty"`
	Source         string          `json:"source,omitempty"` // the address of a document
	// Cause is a digest of the edits behind a difference, by which a hook tells a new one from one that it has told of.
	Cause string `json:"-"`
}

// Position is a place in a source. Columns count characters from 1, and are 0 where unknown.
type Position struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column,omitempty"`
	EndColumn int    `json:"end_column,omitempty"` // one past the span, on the same line
}

// Counts tells apart what became of the distinct inputs that were tried.
type Counts struct {
	Returned  int `json:"returned"`
	Raised    int `json:"raised"`
	Discarded int `json:"discarded"`
	Skipped   int `json:"skipped"`
}

// Checked counts the inputs that are evidence.
func (c Counts) Checked() int { return c.Returned + c.Raised }

// Counterexample is a confirmed call that breaks a claim. Setup, Before and Call are source text,
// to be run in that order where the candidate's names are in scope.
type Counterexample struct {
	Call     string    `json:"call"`
	Expected string    `json:"expected"`
	Got      string    `json:"got"`
	Setup    []string  `json:"setup"`
	Before   []string  `json:"before"`
	At       *Position `json:"at,omitempty"`      // where the candidate returned or raised
	Results  []string  `json:"results,omitempty"` // for a law: what each call in Before gave
	Ran      []int     `json:"ran,omitempty"`     // the lines of the claim's file that the calls ran; only a hint
}

// Conclude fills in all that follows from the claims, the sources and the settings.
func (r *Report) Conclude() {
	r.Schema, r.Subjects = Schema, []Subject{}
	claimsOf := map[Subject][]Claim{}
	for _, claim := range r.Claims {
		if claim.Kind == KindResearch {
			continue
		}
		subject := Subject{Name: claim.Subject, File: claim.File}
		if claimsOf[subject] == nil {
			r.Subjects = append(r.Subjects, subject)
		}
		claimsOf[subject] = append(claimsOf[subject], claim)
	}
	for i, subject := range r.Subjects {
		r.Subjects[i].Status = subjectStatus(claimsOf[subject])
	}
	r.Status = runStatus(r.Subjects, claimsOf)
	r.Accepted = r.Status.Reaches(Supported) && r.Status.Reaches(r.Settings.Require)
	r.Fingerprint = r.fingerprint()
}

// ExitCode is what a command that made this report exits with. A replay that does not reproduce is never a success,
// nor is a tool that is not admitted.
func (r *Report) ExitCode() int {
	switch {
	case r.Accepted && (r.Replay == nil || r.Replay.Reproduced) && (r.Tool == nil || r.Tool.State == ToolAdmitted):
		return ExitAccepted
	case r.Status == Failed:
		return ExitFailed
	default:
		return ExitUndecided
	}
}

// fingerprint leaves out times, counts and paths, so the same check gives the same one anywhere.
// Stored runs are compared by it, so what it covers never changes: a new setting joins only where it is set.
func (r *Report) fingerprint() string {
	s := r.Settings
	text := fmt.Appendln(nil, Schema, s.Require, s.Seed, s.BudgetSeconds, s.Thorough, s.NoProofs, s.RelTol, s.AbsTol, s.IgnoreMutation, s.Partial, s.Strength, s.MinStrength)
	if s.Invariants != nil {
		text = fmt.Appendf(text, "invariants %q\n", s.Invariants.Imports)
	}
	for _, source := range r.Sources {
		text = fmt.Appendln(text, source.Role, source.SHA256)
	}
	for _, layout := range r.Recipe.Layouts {
		text = layout.appendShape(text)
	}
	if c := r.Change; c != nil {
		text = fmt.Appendf(text, "change %s %t %q\n", c.Commit, c.Refactor, c.Files)
		if c.TestSeconds > 0 || c.OnlyFiles != nil {
			text = fmt.Appendf(text, "haste %q %g\n", c.OnlyFiles, c.TestSeconds)
		}
		for _, allowance := range c.Allowed {
			text = fmt.Appendf(text, "allowed %q\n", allowance.Name)
		}
	}
	if r.Lean != nil {
		text = fmt.Appendf(text, "lean %q\n", r.Lean.Mode)
	}
	for _, finding := range r.Findings() {
		text = fmt.Appendf(text, "%q %q %q %s\n", finding.Subject, finding.Claim, finding.Kind, finding.Status)
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(text))
}

// Finding is the status of a claim, or with no Claim of a subject.
type Finding struct {
	Subject, Claim string
	Kind           Kind
	Status         Status
}

// Findings returns the statuses that a second run must share. Of a failed subject that is only its
// own, since which of its claims break first depends on the counterexamples that the search began with.
func (r *Report) Findings() []Finding {
	ofClaims := map[Subject][]Finding{}
	for _, claim := range r.Claims {
		key := Subject{Name: claim.Subject, File: claim.File}
		ofClaims[key] = append(ofClaims[key], Finding{claim.Subject, claim.Name, claim.Kind, claim.Status})
	}
	var findings []Finding
	for _, subject := range r.Subjects {
		if findings = append(findings, Finding{Subject: subject.Name, Status: subject.Status}); subject.Status != Failed {
			findings = append(findings, ofClaims[Subject{Name: subject.Name, File: subject.File}]...)
		}
	}
	return findings
}
