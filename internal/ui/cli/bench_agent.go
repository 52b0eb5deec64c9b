package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"proofmark/internal/agent"
	"proofmark/internal/agent/loop"
	"proofmark/internal/agent/model"
	"proofmark/internal/bench"
	"proofmark/internal/project"
)

const maxRepeats = 100

type benchAgentFlags struct {
	agent             bool
	strategies        []bench.Strategy
	repeats, attempts int
	cost              float64
	time              time.Duration
}

// strategiesFlag adds up the names of a flag that is repeated.
type strategiesFlag struct{ chosen *[]bench.Strategy }

func (strategiesFlag) Type() string   { return "NAMES" }
func (strategiesFlag) String() string { return "" }

func (f strategiesFlag) Set(text string) error {
	more, err := bench.ParseStrategies(text)
	*f.chosen = append(*f.chosen, more...)
	return err
}

func (f *benchAgentFlags) register(cmd *cobra.Command) {
	f.repeats, f.attempts, f.time = 1, loop.DefaultAttempts, loop.DefaultTime
	flags := cmd.Flags()
	flags.BoolVar(&f.agent, "agent", false, "measure models on tasks")
	flags.Var(strategiesFlag{&f.strategies}, "strategy", "with --agent, run only these strategies, with commas between them")
	flags.Var(parsed(&f.repeats, "N", parseRepeats), "repeats", "with --agent, how many times to run everything")
	flags.Var(parsed(&f.attempts, "N", agent.ParseAttempts), "attempts", "the most replies to ask for in each run")
	flags.Var(parsed(&f.time, "DURATION", project.ParseBudget), "max-time", "the most time for each run")
	flags.Var(parsed(&f.cost, "USD", agent.ParseCost), "max-cost", "make no request that could take the whole bench's cost past this")
	completeWith(cmd, "strategy", string(bench.OneShot), string(bench.LargestOnly), string(bench.Routed))
}

func parseRepeats(text string) (int, error) {
	repeats, err := strconv.Atoi(text)
	if err != nil || repeats < 1 || repeats > maxRepeats {
		return 0, fmt.Errorf("%q is not a number of repeats; write one from 1 to %d", text, maxRepeats)
	}
	return repeats, nil
}

// benchModels reads the models to measure, and their limits.
func (run *invocation) benchModels(cmd *cobra.Command, f *benchFlags, settings project.Settings) (*model.Models, loop.Limits, error) {
	chosen, err := agent.SettingsOf(settings)
	if err != nil {
		return nil, loop.Limits{}, err
	}
	models, err := run.models(settings)
	given := generatingFlags{attempts: f.attempts, cost: f.cost, time: f.time}
	return models, given.limits(cmd, chosen.Limits), err
}

func (run *invocation) benchAgent(cmd *cobra.Command, f *benchFlags, root string, settings project.Settings) error {
	tasks, err := bench.AgentTasks(f.tasks, f.language)
	if err != nil {
		return err
	}
	models, limits, err := run.benchModels(cmd, f, settings)
	if err != nil {
		return err
	}
	options, box, err := run.benchEnvironment(cmd.Context(), f, root, slices.ContainsFunc(tasks, func(task bench.AgentTask) bool { return project.IsPython(task.SpecFile) }))
	if err != nil {
		return err
	}
	started := time.Now()
	card := bench.AgentRunner{
		Solve:  bench.Through(f.settings, options, model.Redactor(os.Getenv)),
		Models: models, Limits: limits, Strategies: f.strategies, Repeats: f.repeats, Say: sayOn(run.stderr),
	}.Run(cmd.Context(), tasks)
	if len(card.Results) == 0 {
		return errors.New(card.Reason)
	}
	card.Settings, card.Sandbox = f.settings, box.Name()
	return run.concludeBench(f, root, started, card, card.Stopped)
}
