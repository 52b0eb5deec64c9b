package bench

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/agent"
	"proofmark/internal/agent/loop"
	"proofmark/internal/agent/model"
	"proofmark/internal/core/verdict"
	"proofmark/internal/scratch"
	"proofmark/internal/service"
)

// Solver writes the file of a task, whose spec is in a folder.
type Solver func(ctx context.Context, folder string, task AgentTask, models *model.Models, limits loop.Limits) (*verdict.Report, error)

// Through solves as the solve command does, but without research or the ledger, which would make runs unlike each other.
func Through(settings verdict.Settings, options service.Options, redact func(string) string) Solver {
	options.NoLedger = true
	return func(ctx context.Context, folder string, task AgentTask, models *model.Models, limits loop.Limits) (*verdict.Report, error) {
		targets := []agent.Target{{File: task.File, Spec: task.SpecFile}}
		job := agent.Job{Task: task.Words, Targets: targets, Models: models, Limits: limits, Redact: redact}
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
	Repeat   int      `json:"repeat"`
	Task     string   `json:"task"`
	Strategy Strategy `json:"strategy"`
	Trial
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

func (r AgentRunner) solve(ctx context.Context, task AgentTask, strategy Strategy, spent verdict.Usage) AgentResult {
	result := AgentResult{Task: task.Name, Strategy: strategy}
	folder, err := scratch.New()
	defer folder.Remove()
	if err == nil {
		err = os.WriteFile(filepath.Join(folder.Path, task.SpecFile), []byte(task.Spec), 0o600)
	}
	if err != nil {
		result.Trial = Trial{Usage: verdict.Free()}.stop(StopError, fmt.Sprintf("cannot write a task (%v); set TMPDIR to a writable folder with room", err))
		return result
	}
	inTask := func(fault string) string {
		return "task " + task.Name + ": " + strings.ReplaceAll(fault, folder.Path+string(filepath.Separator), "")
	}
	models, limits := strategy.narrow(*r.Models, r.Limits)
	result.Trial = runTrial(ctx, limits, spent, inTask, func(limits loop.Limits) (*verdict.Report, error) {
		return r.Solve(ctx, folder.Path, task, models, limits)
	})
	return result
}
