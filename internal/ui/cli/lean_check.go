package cli

import (
	"errors"
	"sync/atomic"

	"github.com/spf13/cobra"

	"proofmark/internal/lean"
	"proofmark/internal/service"
)

const leanCheckHelp = `Check builds DIR from clean in the sandbox, with the base's settings, and replays
it in Lean's kernel. It is PROVEN only if every hole of the base is closed, on no
new axiom, and all else that the base declares is as it was. Filled code must be
the code that runs.

Of a Vero project only the text of the slots counts, and the specs are the
obligations. A proof that a spec is false or unsatisfiable settles it, and is
reported as a defect.

Exit codes: 0 proven, 1 a cheat, a broken build or a disproved spec, 2 usage
error or unusable base, 3 obligations are open, or Lean is missing.`

type leanCheckFlags struct {
	leanFlags
	base string
}

func (run *invocation) leanCheckCommand() *cobra.Command {
	var f leanCheckFlags
	cmd := &cobra.Command{
		Use:   "check DIR --base DIR",
		Short: "Check that a Lean repository closes its base's holes",
		Long:  leanCheckHelp,
		Example: `  proofmark lean check solved --base task
  proofmark lean check solved --base task --mode codeproof --json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || f.base == "" {
				return errors.New("lean check takes one folder and its base; run `proofmark lean check DIR --base DIR`")
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE:              func(cmd *cobra.Command, args []string) error { return run.leanCheck(cmd, args[0], &f) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(parsed(&f.base, "DIR", parsePath), "base", "the trusted project, with its holes")
	f.register(cmd, lean.DefaultMaxTime)
	cobra.CheckErr(cmd.MarkFlagDirname("base"))
	return cmd
}

func (run *invocation) leanCheck(cmd *cobra.Command, folder string, f *leanCheckFlags) error {
	s, settings, err := run.openProject()
	if err != nil {
		return err
	}
	if err := f.inherit(cmd, settings); err != nil {
		return err
	}
	out, err := run.outlet(s, f.outputFlags, f.json, formatText)
	if err != nil {
		return err
	}
	check := service.LeanCheck{
		Submission: folder, Base: f.base, Mode: f.mode, MaxTime: f.maxTime, MaxMemory: f.maxMemory(),
		Options: service.Options{Sandbox: f.sandbox, NoLedger: f.noLedger},
	}
	stop := func() {}
	if bar := startProgress(run.stderr); bar != nil {
		var steps atomic.Int64
		stop, check.Say = bar.stop, func(doing string) { bar.update(step{name: doing, count: int(steps.Add(1)), unit: "steps"}) }
	}
	result, err := s.CheckLean(cmd.Context(), check)
	stop()
	if err != nil {
		return err
	}
	return out.conclude(result)
}
