package agent

import (
	"context"
	"fmt"
	"time"

	"proofmark/internal/agent/loop"
	"proofmark/internal/core/verdict"
	"proofmark/internal/verify"
)

// mendingTime leaves room, within half a minute, for the checks before it and for judging its last proposal.
const mendingTime = 20 * time.Second

// mend is tier zero: small edits, found by search. It is recorded as an attempt, and does not count against their limit.
func (c *coding) mend(ctx context.Context, l *codeLoop) error {
	began := time.Now()
	record := verdict.Attempt{Number: 1, Model: verdict.NoModel, Why: "small edits cost nothing", Status: verdict.NotRun, Usage: verdict.Free()}
	l.Tell(verdict.Event{Kind: verdict.EventAsking, Attempt: new(record)})
	limited, cancel := c.budget.Context(ctx)
	defer cancel()
	var found *codeTry
	within := min(mendingTime, c.budget.Left()/2)
	mended, err := c.draft.Mend(limited, c.specs[0], within, func(repair verify.Repair) (bool, []verdict.Witness, error) {
		proposed := &candidate{patch: c.over(nil, map[string]string{repair.File: repair.Content})}
		judgement, err := c.Judge(limited, proposed)
		if err != nil {
			return false, nil, err
		}
		// An edit that only gets further with the known inputs is likelier to mislead a model than to help it.
		if proposed.judged.MeetsSpecs && (found == nil || judgement.Merit > found.Merit) {
			found = &codeTry{Number: record.Number, Candidate: proposed, Key: c.keyOf(proposed.patch), Judgement: judgement}
			record.Reason = fmt.Sprintf("%s, at %s:%d; %s", repair.Kind, repair.File, repair.Line, judgement.Reason)
		}
		return judgement.Ends != "" && proposed.judged.MeetsSpecs, proposed.judged.Recipe.Found, nil
	})
	if limited.Err() != nil {
		l.Stopped, l.Reason = c.budget.Lapse(ctx)
	} else if err != nil {
		return err
	}
	var judgement loop.Judgement
	if c.suspects = mended.Suspects; found == nil {
		record.Status, record.Reason = verdict.Failed, fmt.Sprintf("none of %d small edits meets the spec", mended.Tried)
		if l.Stopped != "" || time.Since(began) >= within {
			record.Reason += ", and the search was cut short"
		}
	} else {
		record.Status, record.Patch, judgement = found.Status, found.Patch, found.Judgement
		if l.Tries = append(l.Tries, found); found.Ends != "" {
			l.Stopped, l.Reason = found.Ends, ""
		}
	}
	l.Record(record, judgement, began)
	return nil
}
