package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/sandbox"
	"proofmark/internal/scratch"
	"proofmark/internal/verify"
)

// Runner checks cases, one at a time so that none takes from another's budget.
type Runner struct {
	Python   string
	Sandbox  *sandbox.Sandbox
	Settings verdict.Settings
	Progress func(done int, next Case) // may be nil
}

// Run checks every case and adds up the outcomes.
func (r Runner) Run(ctx context.Context, cases []Case) (*Scorecard, error) {
	results := make([]Result, len(cases))
	for i, c := range cases {
		if r.Progress != nil {
			r.Progress(i, c)
		}
		var err error
		if results[i], err = r.Check(ctx, c); err != nil {
			return nil, err
		}
	}
	return score(results, r.Settings, r.Sandbox.Name()), nil
}

// Check runs one case in a folder of its own. A case that the verifier cannot read is undecided,
// and does not end the run.
func (r Runner) Check(ctx context.Context, c Case) (Result, error) {
	folder, err := scratch.New() // a later run sweeps it, should a server exit first
	if err != nil {
		return Result{}, fmt.Errorf("cannot make a temporary folder (%w); set TMPDIR to a writable one", err)
	}
	defer folder.Remove()
	dir := folder.Path
	request := verify.Request{
		Candidate: filepath.Join(dir, candidateFile),
		Spec:      filepath.Join(dir, specFile),
		Root:      dir,
		Python:    r.Python,
		Sandbox:   r.Sandbox,
		Settings:  r.Settings,
	}
	for path, text := range map[string]string{request.Candidate: c.Candidate, request.Spec: c.Spec} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return Result{}, fmt.Errorf("cannot write a case (%w); set TMPDIR to a folder with room", err)
		}
	}

	result := Result{Name: c.Name, Family: c.Family, Label: c.Label}
	report, err := verify.Check(ctx, request)
	switch {
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case err != nil:
		result.Status, result.Reason = verdict.NotRun, err.Error()
	default:
		result.describe(report)
	}
	result.Reason = strings.ReplaceAll(result.Reason, dir+string(filepath.Separator), "")
	result.Outcome = outcomeOf(c.Label, result.Status)
	return result, nil
}

// describe takes the evidence from the first claim that has the run's status.
func (r *Result) describe(report *verdict.Report) {
	r.Status, r.Seconds = report.Status, report.Seconds
	for _, claim := range report.Claims {
		if claim.Status != report.Status {
			continue
		}
		r.Method, r.InputsChecked, r.Reason = claim.Method, claim.InputsChecked, claim.Reason
		if claim.Counterexample != nil {
			r.Counterexample = new(*claim.Counterexample)
			r.Counterexample.At = nil // a place in a folder that is about to go
		}
		return
	}
}
