// Package verify decides whether a candidate meets its spec: it loads both sides apart, hunts for
// an input that breaks a claim, confirms what it finds, and writes the report.
package verify

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/sandbox"
)

// The settings of a check that names none.
const (
	DefaultBudget        = 10 * time.Second
	DefaultSeed   uint64 = 0
	DefaultRelTol        = lang.DefaultRelTol
)

// Request is one check.
type Request struct {
	Candidate, Spec string // paths as the user gave them; with no Spec the candidate's doctests and annotations are used
	Root            string // of the project
	Python          string // the interpreter that the user named, if any
	Sandbox         *sandbox.Sandbox
	Settings        verdict.Settings
	Progress        func(Progress) // may be nil

	Secrets []string          // paths that no sandbox may see
	Earlier []verdict.Witness // tried before any other input
	// Stored is a run whose sources are judged in place of the files Candidate and Spec. Nothing in it is trusted.
	Stored *verdict.Report
	// Submitted, if set, is judged in place of the files Candidate and Spec. It implies Sealed.
	Submitted *Submitted
	// Sealed is for a stranger's sources: they learn nothing of this machine's files, and import none outside the Trees.
	Sealed bool
	// Trees, if set, hold the two files and the modules that they import.
	Trees *lang.Trees
	Env   []string // for the sandbox, each as NAME=value
	// InProject has files named from the root, and the report's recipe say where modules were looked for.
	InProject bool
	// Only, if set, says which functions to check. A law is checked if it calls one.
	Only func(function string) bool
	// TestsPath asks for a test file that is to be saved there.
	TestsPath string
	// Grades asks for the Grade of a candidate that fails.
	Grades bool
}

// Submitted is a candidate and its spec as texts.
type Submitted struct {
	Code, Spec         string
	CodeName, SpecName string // for the report, in place of Python's usual ones; their extensions give the languages
}

func (r *Request) plantsBugs() bool {
	return r.Spec != "" && (r.Settings.Strength || r.TestsPath != "")
}

func (r *Request) budget() time.Duration {
	return time.Duration(r.Settings.BudgetSeconds * float64(time.Second))
}

// Progress says how far the check of one subject has come.
type Progress struct {
	Subject  string
	Inputs   int
	Fraction float64
}

// Check judges a candidate. An error means that an input could not be used, and says why in one sentence.
func Check(ctx context.Context, request Request) (*verdict.Report, error) {
	report := NewReport(request.Settings)
	workspace, err := openWorkspace(ctx, request)
	if missing := (*lang.Unavailable)(nil); errors.As(err, &missing) {
		request.Candidate = request.origin().Candidate.Path
		return Unattempted(request, missing.Reason), nil
	} else if err != nil {
		return nil, err
	}
	defer workspace.Close()
	if request.Stored != nil || request.Submitted != nil || request.Trees != nil || request.InProject { // its files go by other names
		request.nameSides(workspace)
	}

	if err := judge(ctx, request, workspace, report); err != nil {
		return nil, err
	}
	if request.InProject {
		report.Recipe.Basis = &verdict.Basis{Paths: workspace.Paths()}
	}
	report.Sandbox, report.Runtime, report.Packages = request.Sandbox.Name(), workspace.Runtime(), workspace.Packages()
	report.Seconds = time.Since(report.Started).Round(time.Millisecond).Seconds()
	report.Conclude()
	return report, nil
}

// judge runs a session. If the work after its verdict comes upon an input that breaks the candidate, it begins again from that.
func judge(ctx context.Context, request Request, workspace lang.Workspace, report *verdict.Report) error {
	var suspects []verdict.Witness
	for {
		s := newSession(ctx, request, workspace)
		s.suspects = suspects
		err := s.run()
		if err == nil {
			s.doubt()
			s.fill(report)
			suspects, err = s.examineSpec(report)
		}
		if err == nil && request.Grades && report.Status == verdict.Failed {
			report.Grade, err = s.grade()
		}
		if err == nil && len(s.failures) > 0 {
			s.retraceFailures(report)
		}
		if s.close(); err != nil || len(suspects) == 0 || len(s.suspects) > 0 {
			return err
		}
	}
}

// fill writes what a session found into its report.
func (s *session) fill(report *verdict.Report) {
	report.Claims = nil
	for _, claim := range s.claims {
		report.Claims = append(report.Claims, *claim)
	}
	report.Notes = s.notes()
	report.Sources = slices.Concat(s.candidate.Sources(), s.spec.Sources())
	report.Sources[0].Lines = s.ran.coverage()
	report.Recipe = verdict.Recipe{Layouts: []verdict.Layout{s.candidate.Layout()}, Earlier: s.request.Earlier, Found: s.found, Tests: s.request.TestsPath != ""}
	if s.hasSpec() {
		report.Recipe.Layouts = append(report.Recipe.Layouts, s.spec.Layout())
	}
	if s.solver != nil {
		report.Tools["z3"] = s.solver.Version()
	}
	report.Conclude()
}

// Unattempted returns the report of a check that could not begin.
func Unattempted(request Request, reason string) *verdict.Report {
	report := NewReport(request.Settings)
	report.Claims = []verdict.Claim{{
		Subject: filepath.Base(request.Candidate), File: request.Candidate, Name: string(verdict.KindLoads),
		Kind: verdict.KindLoads, Method: verdict.Static, Status: verdict.NotRun, Reason: reason,
	}}
	report.Sandbox = "none"
	report.Conclude()
	return report
}

// DefaultSettings are those of a check with no flags.
func DefaultSettings() verdict.Settings {
	return verdict.Settings{Require: verdict.Verified, Seed: DefaultSeed, BudgetSeconds: DefaultBudget.Seconds(), RelTol: DefaultRelTol}
}

// NewReport begins the report of a run that starts now.
func NewReport(settings verdict.Settings) *verdict.Report {
	id := make([]byte, 16)
	_, _ = rand.Read(id) // it never fails
	return &verdict.Report{
		ID: hex.EncodeToString(id), Settings: settings, Sources: []verdict.Source{},
		Started: time.Now().UTC().Truncate(time.Millisecond), Tools: map[string]string{"platform": runtime.GOOS + "/" + runtime.GOARCH},
	}
}
