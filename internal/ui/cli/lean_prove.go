package cli

import (
	"errors"
	"os"
	"sync/atomic"

	"github.com/spf13/cobra"

	"proofmark/internal/agent"
	"proofmark/internal/agent/loop"
	"proofmark/internal/agent/model"
	"proofmark/internal/agent/prover"
	"proofmark/internal/project"
	"proofmark/internal/service"
)

const leanProveHelp = `Prove copies the base DIR to --out and fills its holes there: with tactics, which
cost nothing, and then with a model if one is set, as for solve. Code needs a
model. Every change passes the gate of lean check, whose report ends the run.

The folder always builds. Run the same command again to go on after a limit, a
kill, or an edit of your own.

Exit codes: 0 proven, 1 a spec is disproved, 2 usage error, unusable base or
unusable --out, 3 obligations are open, or Lean is missing.`

type leanProveFlags struct {
	leanFlags
	out      string
	attempts int
	cost     float64
	noModel  bool
}

func (run *invocation) leanProveCommand() *cobra.Command {
	f := leanProveFlags{attempts: loop.DefaultAttempts}
	cmd := &cobra.Command{
		Use:   "prove DIR --out DIR",
		Short: "Fill the holes of a Lean repository, and check the result",
		Long:  leanProveHelp,
		Example: `  proofmark lean prove task --out solved --no-model
  proofmark lean prove task --out solved --mode codeproof --max-cost 2`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || f.out == "" {
				return errors.New("lean prove takes one folder and a place for the result; run `proofmark lean prove DIR --out DIR`")
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE:              func(cmd *cobra.Command, args []string) error { return run.leanProve(cmd, args[0], &f) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(parsed(&f.out, "DIR", parsePath), "out", "a new folder, or one that an earlier run made")
	flags.BoolVar(&f.noModel, "no-model", false, "ask no model")
	flags.Var(parsed(&f.attempts, "N", agent.ParseAttempts), "attempts", "leave goals after this many replies in a row gain nothing")
	flags.Var(parsed(&f.cost, "USD", agent.ParseCost), "max-cost", "make no request that could take the cost past this")
	f.register(cmd, prover.DefaultTime)
	cobra.CheckErr(cmd.MarkFlagDirname("out"))
	return cmd
}

// proverJob does not take the settings' max_time, which is meant for one function and not for a repository.
func (run *invocation) proverJob(cmd *cobra.Command, f *leanProveFlags, settings project.Settings) (prover.Job, error) {
	chosen, err := agent.SettingsOf(settings)
	if err != nil {
		return prover.Job{}, err
	}
	given := generatingFlags{attempts: f.attempts, cost: f.cost}
	job := prover.Job{Out: f.out, Limits: given.limits(cmd, chosen.Limits), Redact: model.Redactor(os.Getenv), NoModel: "--no-model was given"}
	if job.Limits.Time = f.maxTime; f.noModel {
		return job, nil
	}
	if job.Models, err = run.models(settings); errors.Is(err, model.ErrNotSet) {
		job.NoModel, err = err.Error(), nil
	}
	return job, err
}

func (run *invocation) leanProve(cmd *cobra.Command, folder string, f *leanProveFlags) error {
	s, settings, err := run.openProject()
	if err != nil {
		return err
	}
	if err := f.inherit(cmd, settings); err != nil {
		return err
	}
	job, err := run.proverJob(cmd, f, settings)
	if err != nil {
		return err
	}
	out, err := run.outlet(s, f.outputFlags, f.json, formatText)
	if err != nil {
		return err
	}
	if out.onStdout == formatPatch || out.saved == formatPatch {
		return errors.New("lean prove writes a folder, and makes no patch; use another format")
	}
	teller := &teller{stream: run.stderr}
	job.Events = teller.hear
	var steps atomic.Int64
	say := func(doing string) { teller.show(step{name: doing, count: int(steps.Add(1)), unit: "steps"}) }
	result, err := s.ProveLean(cmd.Context(), service.LeanProve{
		Job: job, Base: folder, Mode: f.mode, MaxMemory: f.maxMemory(), Options: service.Options{Sandbox: f.sandbox, NoLedger: f.noLedger, Say: say},
	})
	if teller.wipe(); err != nil {
		return err
	}
	if err = out.conclude(result); cmd.Context().Err() != nil {
		run.exitCode = exitInterrupted
	}
	return err
}
