package bench

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proofmark/internal/agent"
	"proofmark/internal/agent/loop"
	"proofmark/internal/agent/model"
	"proofmark/internal/core/verdict"
	"proofmark/internal/scratch"
	"proofmark/internal/service"
)

// StopError means that a run could not be made, for a reason that is not the model's.
const StopError verdict.Stop = "error"

// Solver writes solution.py for the spec in a folder.
type Solver func(ctx context.Context, folder, words string, models *model.Models, limits loop.Limits) (*verdict.Report, error)

// Through solves as the solve command does, but without research or the ledger, which would make runs unlike each other.
func Through(settings verdict.Settings, options service.Options, redact func(string) string) Solver {
	options.NoLedger = true
	return func(ctx context.Context, folder, words string, models *model.Models, limits loop.Limits) (*verdict.Report, error) {
		targets := []agent.Target{{File: solutionFile, Spec: solutionSpecFile}}
		job := agent.Job{Task: words, Targets: targets, Models: models, Limits: limits, Redact: redact}
		return (&service.Service{Root: folder}).Solve(ctx, service.Solve{Job: job, Settings: settings, Options: options})
	}
}

// AgentRunner has tasks solved, one at a time so that no run slows another.
type AgentRunner struct {
	Solve      Solver
	Models     *model.Models
	Limits     loop.Limits // Cost is for the whole bench, the others for each run
	Strategies []Strategy  // all, if empty
	Repeats    int
	Say        func(line string) // hears of each run; may be nil
}

// AgentResult is one task under one strategy.
type AgentResult struct {
	Repeat   int               `json:"repeat"`
	Task     string            `json:"task"`
	Strategy Strategy          `json:"strategy"`
	Accepted bool              `json:"accepted"`
	Status   verdict.Status    `json:"status"`
	Stopped  verdict.Stop      `json:"stopped"`
	Reason   string            `json:"stop_reason,omitempty"`
	Seconds  float64           `json:"seconds"`
	Attempts []verdict.Attempt `json:"attempts"`
	verdict.Usage
}

// Run takes the strategies in turn on each task, so that they stay comparable if it ends early. It then
// returns what was completed.
func (r AgentRunner) Run(ctx context.Context, tasks []AgentTask) *AgentScorecard {
	strategies := slices.DeleteFunc(Strategies(), func(s Strategy) bool { return len(r.Strategies) > 0 && !slices.Contains(r.Strategies, s) })
	card := &AgentScorecard{
		Schema: AgentSchema, Provider: r.Models.Name, Tasks: len(tasks), Repeats: max(r.Repeats, 1),
		Attempts: cmp.Or(r.Limits.Attempts, loop.DefaultAttempts), Spent: verdict.Free(), Results: []AgentResult{},
	}
	for _, tier := range r.Models.Tiers {
		card.Tiers = append(card.Tiers, tier.ID)
	}
	perRepeat := len(tasks) * len(strategies)
	card.Planned = card.Repeats * perRepeat
	for i := range card.Planned {
		result := r.solve(ctx, tasks[i%perRepeat/len(strategies)], strategies[i%len(strategies)], card.Spent)
		result.Repeat, card.Spent = 1+i/perRepeat, card.Spent.Plus(result.Usage)
		if !result.counts() {
			card.Partial, card.Stopped, card.Reason = true, result.Stopped, result.Reason
			break
		}
		if card.Results = append(card.Results, result); r.Say != nil {
			r.Say(fmt.Sprintf("[%d/%d] %s", i+1, card.Planned, result.line()))
		}
	}
	for _, strategy := range strategies {
		card.Strategies = append(card.Strategies, card.score(strategy))
	}
	return card
}

// counts is false for a run that was denied its attempts, which says nothing about the strategy.
func (r AgentResult) counts() bool {
	return r.Accepted || slices.Contains([]verdict.Stop{verdict.StopSettled, verdict.StopAttempts, verdict.StopTime}, r.Stopped)
}

func (r AgentRunner) solve(ctx context.Context, task AgentTask, strategy Strategy, spent verdict.Usage) AgentResult {
	result := AgentResult{Task: task.Name, Strategy: strategy, Usage: verdict.Free(), Attempts: []verdict.Attempt{}}
	stop := func(why verdict.Stop, reason string) AgentResult {
		result.Stopped, result.Reason = why, reason
		return result
	}
	const interrupted = "it was interrupted"
	models, limits := strategy.narrow(*r.Models, r.Limits)
	switch {
	case ctx.Err() != nil:
		return stop(verdict.StopInterrupted, interrupted)
	case limits.Cost != nil && spent.Cost == nil:
		return stop(verdict.StopCost, "the cost so far is unknown, so --max-cost cannot be kept to; set PROOFMARK_MODEL_PRICES, or leave the limit out")
	case limits.Cost != nil:
		limits.Cost = new(max(*limits.Cost-*spent.Cost, 0))
	}

	folder, err := scratch.New()
	defer folder.Remove()
	if err == nil {
		err = os.WriteFile(filepath.Join(folder.Path, solutionSpecFile), []byte(task.Spec), 0o600)
	}
	if err != nil {
		return stop(StopError, fmt.Sprintf("cannot write a task (%v); set TMPDIR to a writable folder with room", err))
	}
	began := time.Now()
	report, err := r.Solve(ctx, folder.Path, task.Words, models, limits)
	result.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	if report != nil && report.Agent != nil {
		result.Accepted, result.Status, result.Usage = report.Accepted, report.Status, report.Agent.Usage
		result.Stopped, result.Reason, result.Attempts = report.Agent.Stopped, report.Agent.StopReason, append(result.Attempts, report.Attempts...)
	} else {
		result.Usage = verdict.Usage{} // it may have spent something
	}
	inTask := func(reason string) string {
		return "task " + task.Name + ": " + strings.ReplaceAll(reason, folder.Path+string(filepath.Separator), "")
	}
	switch {
	case result.Accepted:
		return result
	case ctx.Err() != nil:
		return stop(verdict.StopInterrupted, interrupted)
	case err != nil:
		return stop(StopError, inTask(err.Error()))
	case report.Agent == nil: // it had no sandbox
		return stop(StopError, inTask(report.Claims[0].Reason))
	case result.Stopped == verdict.StopSpec:
		return stop(verdict.StopSpec, inTask(result.Reason))
	case result.Stopped == verdict.StopCost && r.Limits.Cost != nil && result.Cost != nil: // its reason names only what was left
		return stop(verdict.StopCost, fmt.Sprintf("another request could pass the limit of $%g; raise --max-cost", *r.Limits.Cost))
	default:
		return result
	}
}
