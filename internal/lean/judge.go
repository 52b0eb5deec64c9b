package lean

import (
	"context"
	"errors"
	"fmt"
	"time"

	"proofmark/internal/core/verdict"
)

// DefaultMaxTime bounds a whole check.
const DefaultMaxTime = 30 * time.Minute

// Judge opens a base and checks one submission, within a time. What this machine lacks, and running out of time,
// are in the report. An error means that the base cannot be used.
func Judge(ctx context.Context, request Request, submitted Files, maxTime time.Duration) (report *verdict.Report, err error) {
	if request.Files == nil {
		if request.Files, err = ReadFiles(request.Base); err != nil {
			return nil, err
		}
	}
	unfinished := newReport(request.Files, submitted)
	unfinished.Settings.BudgetSeconds = maxTime.Seconds()
	limited, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	base, err := Open(limited, request)
	if err == nil {
		defer base.Close()
		report, err = base.Check(limited, submitted)
	}
	claim := verdict.Claim{Subject: "the repository", Name: string(verdict.KindLoads), Kind: verdict.KindLoads, Method: verdict.Kernel}
	var unavailable *UnavailableError
	switch {
	case err == nil:
		report.Started, report.Settings = unfinished.Started, unfinished.Settings
		conclude(report)
		return report, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		claim.Status, claim.Reason, claim.Cure = verdict.Unresolved, fmt.Sprintf("the check did not end within %s", maxTime), "raise --max-time, or mend the proof that hangs"
	case errors.As(err, &unavailable):
		claim.Status, claim.Reason, claim.Cure = verdict.NotRun, unavailable.Cause, unavailable.Cure
	default:
		return nil, err
	}
	unfinished.Claims, unfinished.Sandbox, unfinished.Lean.Mode = []verdict.Claim{claim}, "none", string(request.Mode)
	if request.Sandbox != nil {
		unfinished.Sandbox = request.Sandbox.Name()
	}
	conclude(unfinished)
	return unfinished, nil
}
