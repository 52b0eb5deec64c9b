package service

import (
	"context"
	"fmt"
	"strings"

	"proofmark/internal/agent/prover"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lean"
)

// LeanProve is one Lean repository whose holes are to be filled.
type LeanProve struct {
	prover.Job
	Base      string // its folder
	Mode      lean.Mode
	MaxMemory int64 // of each Lean process; 0 means lean.DefaultMemory
	Options
}

// ProveLean fills what holes it can, and records the gate's report on the result, which replays as a check. It does so
// for a run that is interrupted too. An error means that an input could not be used.
func (s *Service) ProveLean(ctx context.Context, prove LeanProve) (*verdict.Report, error) {
	if RealPath(prove.Out) == RealPath(prove.Base) {
		return nil, fmt.Errorf("%s is the base, which must stay as it is; name another folder with --out", prove.Out)
	}
	box, unready := OpenLeanSandbox(ctx, prove.Sandbox)
	report, err := prover.Run(ctx, lean.Request{Base: prove.Base, Mode: prove.Mode, Sandbox: box, Memory: prove.MaxMemory, Say: prove.Say}, prove.Job)
	if err != nil {
		return nil, err
	}
	if unready != nil {
		report.Notes = append(report.Notes, strings.Split(unready.Error(), "\n")...)
	}
	judged := prove.Out
	if report.Lean.Prover == nil { // nothing was begun
		judged = prove.Base
	}
	return report, s.RecordLean(context.WithoutCancel(ctx), report, judged, prove.Base, prove.Options)
}
