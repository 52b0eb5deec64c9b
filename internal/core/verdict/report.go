package verdict

import (
	"crypto/sha256"
	"fmt"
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
	Notes       []string  `json:"notes,omitempty"`
	Settings    Settings  `json:"settings"`
	Sandbox     string    `json:"sandbox"`
	Runtime     string    `json:"runtime"`
	Sources     []Source  `json:"sources"`
	Seconds     float64   `json:"seconds"`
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
}

// Role says which side of a check a source belongs to.
type Role string

// The two sides.
const (
	RoleCandidate Role = "candidate"
	RoleSpec      Role = "spec"
)

// Source is one file as it was judged. The first of each role is the file that the user named.
type Source struct {
	Role   Role   `json:"role"`
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
	Text   string `json:"-"` // decoded, with \n line ends, for excerpts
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
)

// General reports whether a claim of this kind speaks of the result on every input.
func (k Kind) General() bool {
	return k == KindOracle || k == KindEnsures || k == KindRaises || k == KindLaw
}

// Method says how a claim was checked.
type Method string

// The methods.
const (
	Differential Method = "differential"
	Property     Method = "property"
	Example      Method = "example"
	Static       Method = "static"
	Exhaustive   Method = "exhaustive"
	SMT          Method = "smt"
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
	Obstacle       *Position       `json:"obstacle,omitempty"`    // the construct that stopped a proof
	Counterexample *Counterexample `json:"counterexample,omitempty"`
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
}

// Conclude fills in all that follows from the claims, the sources and the settings.
func (r *Report) Conclude() {
	r.Schema, r.Subjects = Schema, []Subject{}
	claimsOf := map[Subject][]Claim{}
	for _, claim := range r.Claims {
		subject := Subject{Name: claim.Subject, File: claim.File}
		if claimsOf[subject] == nil {
			r.Subjects = append(r.Subjects, subject)
		}
		claimsOf[subject] = append(claimsOf[subject], claim)
	}
	r.Status = Proven
	if len(r.Subjects) == 0 {
		r.Status = Unresolved
	}
	for i, subject := range r.Subjects {
		r.Subjects[i].Status = subjectStatus(claimsOf[subject])
		r.Status = weaker(r.Status, r.Subjects[i].Status)
	}
	r.Accepted = r.Status.Reaches(Supported) && r.Status.Reaches(r.Settings.Require)
	r.Fingerprint = r.fingerprint()
}

// ExitCode is what a command that made this report exits with.
func (r *Report) ExitCode() int {
	switch {
	case r.Accepted:
		return ExitAccepted
	case r.Status == Failed:
		return ExitFailed
	default:
		return ExitUndecided
	}
}

// fingerprint leaves out times, counts and paths, so the same check gives the same one anywhere.
func (r *Report) fingerprint() string {
	s := r.Settings
	text := fmt.Appendln(nil, Schema, s.Require, s.Seed, s.BudgetSeconds, s.Thorough, s.NoProofs, s.RelTol, s.AbsTol, s.IgnoreMutation, s.Partial)
	for _, source := range r.Sources {
		text = fmt.Appendln(text, source.Role, source.SHA256)
	}
	for _, claim := range r.Claims {
		text = fmt.Appendf(text, "%q %q %s\n", claim.Subject, claim.Name, claim.Status)
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(text))
}
