package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/verify"
)

// ToReplay returns the run that an order names, if a trusted key signed it. A *FieldError says that no desk can
// replay it; any other error is the ledger's.
func (d *Desk) ToReplay(ctx context.Context, of string) (*ledger.Run, error) {
	run, err := d.Find(ctx, of, d.Trusted)
	if err != nil {
		return nil, err
	}
	first, maxBudget := run.Report, cmp.Or(d.MaxBudget, DefaultMaxBudget)
	var obstacle string
	switch {
	case first.Lean != nil && len(first.Lean.Dependencies) > 0:
		obstacle = "used Lean packages, which the ledger does not store"
	case first.Lean != nil:
		return run, nil
	case first.Project != nil:
		obstacle = "checked a whole project, whose files a server replays one at a time"
	case first.Change != nil && len(first.Recipe.Checks) == 0:
		obstacle = "judged a change, which takes the project's repository to replay"
	case first.Named(verdict.RoleCandidate) == nil:
		return nil, fieldError("of", "run %.8s judged no code, so there is nothing to replay; start it again", first.ID)
	case first.Settings.BudgetSeconds > maxBudget.Seconds():
		obstacle = fmt.Sprintf("had a budget of %gs, which is more than this server's limit of %s", first.Settings.BudgetSeconds, maxBudget)
	default:
		return run, nil
	}
	return nil, fieldError("of", "run %.8s %s; %s", first.ID, obstacle, replayByHand(first))
}

func replayByHand(first *verdict.Report) string {
	return fmt.Sprintf("run `proofmark replay %.8s` in the project", first.ID)
}

// replay is sealed as the order is, whatever the first run was allowed to see.
func (d *Desk) replay(ctx context.Context, order verify.Request, of string) (*verdict.Report, error) {
	run, err := d.ToReplay(ctx, of)
	if errors.As(err, new(*ledger.Fault)) || errors.As(err, new(ledger.NoSuchRunError)) || errors.Is(err, ledger.ErrAmbiguous) {
		return nil, fieldError("of", "%.300v; run `proofmark replay %s` in the project, with --key if another signed it", err, of)
	} else if err != nil {
		return nil, err
	}
	if run.Report.Lean != nil {
		return d.replayLean(ctx, run)
	}
	isPython := func(source verdict.Source) bool { return needsPython(source.Path) }
	box, interpreter, unready := d.readyFor(ctx, slices.ContainsFunc(run.Report.Sources, isPython))
	began := time.Now()
	check := func(request verify.Request) (report *verdict.Report, err error) {
		request.Root, request.Secrets, request.Progress, request.Sealed = order.Root, order.Secrets, order.Progress, true
		if unready != nil {
			report = verify.Unattempted(request, unready.Error())
		} else {
			request.Sandbox, request.Python = box, interpreter
			report, err = checkWithin(ctx, request, began, replayByHand(run.Report))
		}
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		report.Tools["proofmark"] = d.Version
		return report, nil
	}
	again, err := compare(run, func(earlier []verdict.Witness) (*verdict.Report, error) {
		return repeatStored(run.Report, earlier, check)
	})
	if err != nil {
		return nil, err
	}
	if again.Recipe.Sealed = true; !run.Report.Recipe.Sealed {
		again.Notes = append(again.Notes, "this replay judged the stored sources, with no sight of the project's files or its sandbox.env; "+
			"to repeat the run as it was, "+replayByHand(run.Report))
	}
	return again, nil
}

// leanReplayTime is that of one check at the largest budget. The first run's own limit is meant for the command line.
func (d *Desk) leanReplayTime() time.Duration {
	return max(maxBudgets*cmp.Or(d.MaxBudget, DefaultMaxBudget), maxCheckTime)
}

func (d *Desk) replayLean(ctx context.Context, run *ledger.Run) (*verdict.Report, error) {
	limited, cancel := context.WithTimeout(ctx, d.leanReplayTime())
	defer cancel()
	again, err := compare(run, func([]verdict.Witness) (*verdict.Report, error) { return d.repeatLean(limited, run.Report, d.Options) })
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return nil, fieldError("of", "run %.8s did not end within this server's limit of %s; %s", run.Report.ID, d.leanReplayTime(), replayByHand(run.Report))
	}
	return again, err
}
