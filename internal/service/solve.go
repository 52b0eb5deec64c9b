package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"proofmark/internal/agent"
	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/project/change"
	"proofmark/internal/project/draft"
	"proofmark/internal/verify"
)

// Solve asks for code: from a task in words or, with none, as a repair of the job's targets.
type Solve struct {
	agent.Job
	Settings verdict.Settings
	Allow    []string // what may differ from its old version though no spec judges it
	Write    bool     // put the patch in the work tree, if it is accepted
	Options
}

// Solve records the run, as Check does. It does so for one that is interrupted too, since that may have cost money.
func (s *Service) Solve(ctx context.Context, solve Solve) (*verdict.Report, error) {
	request := change.Request{Folder: s.workingFolder(), Allow: solve.Allow, Request: verify.Request{
		Root: s.Root, Secrets: s.secrets(), Python: solve.Python, Settings: solve.Settings, Progress: solve.Progress,
	}}
	if book, err := s.ledger(); err == nil && !solve.NoLedger {
		request.EarlierFor = func(file string) []verdict.Witness {
			earlier, _ := book.Earlier(ctx, file, "") // recording the run will say what is wrong with the ledger
			return earlier
		}
	}
	result := &agent.Result{}
	var err error
	if request.Sandbox, err = s.OpenSandbox(ctx, solve.Options); err != nil && ctx.Err() == nil {
		result.Report = verify.Unattempted(request.Request, err.Error())
		result.Report.Claims[0].Subject, result.Report.Attempts, result.Report.Patch = "the task", []verdict.Attempt{}, new("")
		result.Report.Conclude()
	} else if err != nil {
		return nil, err
	} else if result, err = agent.Run(ctx, request, solve.Job); err != nil {
		return nil, err
	}
	report := result.Report
	report.Tools["proofmark"], report.Recipe.Earlier = s.Version, ledger.Bounded(report.Recipe.Earlier)
	if solve.Write && report.Accepted && ctx.Err() == nil {
		if err = result.Stale; err == nil {
			err = result.Patch.Write(s.Root)
		}
		if err != nil {
			report.Agent.NotWritten, result.Patch = err.Error(), nil
		}
		for _, file := range result.Patch {
			report.Agent.Written = append(report.Agent.Written, file.Path)
		}
	}
	return report, errors.Join(s.record(context.WithoutCancel(ctx), report, solve.Options), ctx.Err())
}

// repeatPatch holds the stored files to their specs again, and asks no model. The gates read files that no run keeps,
// so they stand as they were recorded.
func repeatPatch(first *verdict.Report, earlier []verdict.Witness, judge checker) (*verdict.Report, error) {
	checks, rest, err := draft.Split(first)
	if err != nil {
		return nil, err
	}
	again := verify.NewReport(first.Settings)
	for i, stored := range checks {
		check, err := repeatStored(stored, earlier, judge)
		if err != nil {
			return nil, err
		}
		draft.Join(again, check, first.Recipe.Checks[i].Doubt)
	}
	again.Recipe.Earlier = earlier
	again.Sources, again.Claims, again.Patch = append(again.Sources, rest.Sources...), append(again.Claims, rest.Claims...), first.Patch
	if version := first.Tools["ruff"]; version != "" {
		again.Tools["ruff"] = version
	}
	if slices.ContainsFunc(rest.Claims, func(claim verdict.Claim) bool { return claim.Kind != verdict.KindResearch }) {
		again.Notes = append(again.Notes, "only the specs were applied again; the other claims are as they were recorded")
	}
	again.Seconds = time.Since(again.Started).Round(time.Millisecond).Seconds()
	again.Conclude()
	return again, nil
}
