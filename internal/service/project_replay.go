package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/project"
	"proofmark/internal/verify"
)

// repeatProject replays each part from the ledger. The gates read files that no run keeps, so they stand as they were
// recorded, as does a spec that could not be used.
func (s *Service) repeatProject(ctx context.Context, first *verdict.Report, options Options) (*verdict.Report, error) {
	again, isOfPart := verify.NewReport(first.Settings), map[string]bool{}
	isOnWholeSpec := func(claim verdict.Claim) bool { return claim.Kind == verdict.KindSpec && claim.Subject == claim.File }
	var parts []*part
	for _, summary := range first.Project.Parts {
		p := &part{Pair: project.Pair{File: summary.File, Spec: summary.Spec}}
		parts, isOfPart[p.File], isOfPart[summary.Spec] = append(parts, p), true, true
		if summary.Run == "" {
			at := slices.IndexFunc(first.Claims, func(claim verdict.Claim) bool { return isOnWholeSpec(claim) && claim.File == summary.Spec })
			if at < 0 {
				return nil, fmt.Errorf("the check of %s is not in the ledger, so this run cannot be replayed; check the project again", summary.File)
			}
			p.unusable = errors.New(first.Claims[at].Reason)
			continue
		}
		run, err := s.Find(ctx, summary.Run, nil)
		if err != nil {
			return nil, fmt.Errorf("a check of a project is replayed from the runs of its files: %w", err)
		}
		if p.report, err = s.Replay(ctx, run, options); err != nil {
			return nil, err
		}
		again.Sandbox = p.report.Sandbox
	}
	if !slices.ContainsFunc(parts, func(p *part) bool { return p.report != nil }) {
		return nil, fmt.Errorf("run %.8s checked no file against a spec, and gates are not replayed; run `proofmark check` again", first.ID)
	}
	if version := first.Tools["ruff"]; version != "" {
		again.Tools["ruff"] = version
	}
	if sumUp(again, parts); withRuntime(first.Runtime, again.Runtime) == first.Runtime {
		again.Runtime = first.Runtime // which also names that of the gates
	}
	for _, claim := range first.Claims {
		if claim.Kind.Gate() || !isOfPart[claim.File] && isOnWholeSpec(claim) {
			again.Claims = append(again.Claims, claim)
		}
	}
	again.Sources = first.Sources
	again.Notes = append(again.Notes, "the gates were not run again; their claims are as they were recorded")
	again.Seconds = time.Since(again.Started).Round(time.Millisecond).Seconds()
	again.Conclude()
	return again, nil
}
