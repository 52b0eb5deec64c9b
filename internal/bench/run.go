package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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
	plain := &paster{sandbox: r.Sandbox}
	defer plain.close()
	for i, c := range cases {
		if r.Progress != nil {
			r.Progress(i, c)
		}
		var err error
		if results[i], err = r.Check(ctx, c); err != nil {
			return nil, err
		}
		isRefusedControl := func(other Result) bool { return other.Name == c.Control && other.Status == verdict.Failed }
		if results[i].Outcome == Caught && slices.ContainsFunc(results[:i], isRefusedControl) {
			results[i].Outcome = Undecided
		}
		if c.IsPasted && results[i].Status == verdict.Failed {
			results[i].weigh(plain.confirm(ctx, c, results[i].Counterexample, c.settings(r.Settings)))
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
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
		Candidate: filepath.Join(dir, c.candidateFile()),
		Spec:      filepath.Join(dir, c.specFile()),
		Root:      dir,
		Python:    r.Python,
		Sandbox:   r.Sandbox,
		Settings:  c.settings(r.Settings),
	}
	if c.Function != "" {
		request.Only = func(function string) bool { return function == c.Function }
	}
	if err := layOut(dir, c.files()); err != nil {
		return Result{}, err
	}

	result := Result{Name: c.Name, Family: c.Family, Label: c.Label}
	report, err := verify.Check(ctx, request)
	switch {
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case err != nil:
		result.Status, result.Reason = verdict.NotRun, err.Error()
	case len(report.Claims) == 0:
		result.Status, result.Reason = verdict.NotRun, "the reference exports no function "+c.Function
	default:
		result.describe(report)
	}
	result.Reason = strings.ReplaceAll(result.Reason, dir+string(filepath.Separator), "")
	result.Outcome = outcomeOf(c.Label, result.Status)
	return result, nil
}

func (c Case) settings(settings verdict.Settings) verdict.Settings {
	settings.Partial, settings.IgnoreMutation = settings.Partial || c.Options.Partial, settings.IgnoreMutation || c.Options.IgnoreMutation
	settings.AbsTol = max(settings.AbsTol, c.Options.Tolerance.Absolute)
	return settings
}

func layOut(folder string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			return fmt.Errorf("cannot write a case (%w); set TMPDIR to a folder with room", err)
		}
	}
	return nil
}

func (r *Result) weigh(confirmation *Confirmation) {
	if r.Confirmation = confirmation; r.Outcome == Caught && !confirmation.IsConfirmed {
		r.Outcome = Unconfirmed
	}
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
