package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"proofmark/internal/agent"
	"proofmark/internal/agent/loop"
	"proofmark/internal/agent/model"
	"proofmark/internal/bench"
	"proofmark/internal/core/verdict"
	"proofmark/internal/project"
	"proofmark/internal/report"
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
	flags.BoolVar(&f.agent, "agent", false, "measure models on tasks; the flags below need this")
	flags.Var(strategiesFlag{&f.strategies}, "strategy", "run only these strategies, with commas between them")
	flags.Var(parsed(&f.repeats, "N", parseRepeats), "repeats", "how many times to run everything")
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

func rejectAgentFlags(cmd *cobra.Command) error {
	for _, name := range []string{"strategy", "repeats", "attempts", "max-time", "max-cost"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is only for measuring models; add --agent, or leave it out", name)
		}
	}
	return nil
}

func (run *invocation) benchAgent(cmd *cobra.Command, f *benchFlags, root string, settings project.Settings) error {
	tasks, err := bench.AgentTasks(f.tasks)
	if err != nil {
		return err
	}
	chosen, err := agent.SettingsOf(settings)
	if err != nil {
		return err
	}
	models, err := run.models(settings)
	if err != nil {
		return err
	}
	options, box, err := run.benchEnvironment(cmd.Context(), f, root)
	if err != nil {
		return err
	}
	given := generatingFlags{attempts: f.attempts, cost: f.cost, time: f.time}
	started := time.Now()
	card := bench.AgentRunner{
		Solve:  bench.Through(f.settings, options, model.Redactor(os.Getenv)),
		Models: models, Limits: given.limits(cmd, chosen.Limits), Strategies: f.strategies, Repeats: f.repeats, Say: sayOn(run.stderr),
	}.Run(cmd.Context(), tasks)
	if len(card.Results) == 0 {
		return errors.New(card.Reason)
	}
	card.Settings, card.Sandbox = f.settings, box.Name()
	run.keepScorecard(f, root, started, card)
	if run.exitCode = card.ExitCode(); card.Stopped == verdict.StopInterrupted {
		run.exitCode = exitInterrupted
	}
	if f.json {
		return report.JSON(run.stdout, card)
	}
	return card.Text(run.stdout)
}
