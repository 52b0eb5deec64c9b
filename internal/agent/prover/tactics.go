package prover

import (
	"context"
	"maps"
	"slices"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lean"
	"proofmark/internal/lean/draft"
	"proofmark/internal/lean/portfolio"
)

const (
	// tacticsShare divides the time: with a model to ask, the first round of tactics has that part of it. What the
	// model leaves goes to a last one.
	tacticsShare = 3
	// briefShare does likewise for each of the rounds that follow new lemmas.
	briefShare = 10
)

// tryTactics is tier zero. It is recorded as an attempt, and does not count against their limit.
func (r *run) tryTactics(ctx context.Context, within time.Duration) {
	if r.isOver(ctx) || !r.hasGoalsForTactics() {
		return
	}
	began := time.Now()
	record := verdict.Attempt{Number: len(r.attempts) + 1, Model: verdict.NoModel, Why: "tactics cost nothing", Status: verdict.NotRun, Usage: verdict.Free()}
	r.Events.Send(verdict.Event{Kind: verdict.EventAsking, Of: "proofs", Attempt: new(record)})
	summary := r.runPortfolio(ctx, within, portfolio.Options{})
	r.isUntried, r.needCode = summary.IsCutShort, summary.NeedsCode
	record.Status, record.Reason, record.Seconds = r.draft.Report().Status, r.progress(), seconds(began)
	r.attempts = append(r.attempts, record)
	r.Events.Send(verdict.Event{Kind: verdict.EventAttempt, Of: "proofs", Attempt: &record})
}

// hasGoalsForTactics is false while a Vero project lacks code: every one of its specs speaks of all of it.
func (r *run) hasGoalsForTactics() bool {
	open := r.openHoles()
	return len(open) > 0 && (!r.draft.Base().IsVero() || !slices.ContainsFunc(open, isCode))
}

// retryTactics gives some goals the cheap rounds again, now that there is more to use.
func (r *run) retryTactics(ctx context.Context, obligations []string) {
	if len(obligations) > 0 && !r.isOver(ctx) && r.hasGoalsForTactics() {
		r.runPortfolio(ctx, r.budget.Left()/briefShare, portfolio.Options{Only: obligations, Brief: true})
		r.isUntried = true
	}
}

func (r *run) runPortfolio(ctx context.Context, within time.Duration, options portfolio.Options) portfolio.Summary {
	limited, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	options.Say = func(line string) { r.tell("  %s", line) }
	summary, err := portfolio.Run(limited, r.draft, options)
	maps.Copy(r.stuck, summary.Stuck)
	maps.Copy(r.suspect, summary.Suspect)
	switch {
	case err == nil || limited.Err() != nil:
	case isOfFolder(err) || r.Models == nil:
		r.fault = err
	default:
		r.tell("the tactics stopped early: %v", err)
	}
	return summary
}

func (r *run) openHoles() []draft.Hole {
	return slices.DeleteFunc(r.draft.Holes(), func(hole draft.Hole) bool { return hole.Done })
}

// needsCode is false for a definition whose sorries are all proofs.
func (r *run) needsCode(hole draft.Hole) bool {
	return isCode(hole) && (r.draft.Base().IsVero() || slices.Contains(r.needCode, hole.Obligation))
}

func isCode(hole draft.Hole) bool { return hole.Kind == lean.Definition }

func seconds(since time.Time) float64 { return time.Since(since).Round(time.Millisecond).Seconds() }
