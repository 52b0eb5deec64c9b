package cli

import (
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"proofmark/internal/core/verdict"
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
	environmentFlags
	outputFlags
	base           string
	mode           lean.Mode
	maxTime        time.Duration
	maxGibibytes   float64
	require        verdict.Status
	json, noLedger bool
}

func (run *invocation) leanCheckCommand() *cobra.Command {
	f := leanCheckFlags{environmentFlags: environmentFlags{sandbox: autoSandbox}, maxTime: lean.DefaultMaxTime, maxGibibytes: lean.DefaultMemory >> 30}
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
	flags.Var(parsed(&f.mode, "MODE", lean.ParseMode), "mode", "proof or codeproof (default: by the base)")
	flags.Var(parsed(&f.maxTime, "DURATION", parseLeanTime), "max-time", "the most time for the whole check")
	flags.Var(parsed(&f.maxGibibytes, "GIB", parseGibibytes), "max-memory", "the most memory for each Lean process")
	flags.Var(parsed(&f.require, "LEVEL", verdict.ParseRequirement), "require", "has no effect: only a proof is ever accepted")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	f.outputFlags.register(cmd)
	flags.Var(parsed(&f.sandbox, "NAME", parseSandbox), "sandbox", "namespaces, landlock, or the first that works")
	flags.BoolVar(&f.noLedger, "no-ledger", false, "do not record the run")
	completeWith(cmd, "mode", string(lean.Proof), string(lean.CodeProof))
	cobra.CheckErr(cmd.MarkFlagDirname("base"))
	return cmd
}

func parseLeanTime(text string) (time.Duration, error) {
	limit, err := time.ParseDuration(text)
	if err != nil || limit <= 0 {
		return 0, fmt.Errorf("%q is not a length of time; write one such as 90s or 10m", text)
	}
	return limit, nil
}

func parseGibibytes(text string) (float64, error) {
	size, err := strconv.ParseFloat(text, 64)
	if isSane := size >= 0.1 && size <= 1024; err != nil || !isSane {
		return 0, fmt.Errorf("%q is not a number of GiB from 0.1 to 1024; write one such as 8", text)
	}
	return size, nil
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
		Submission: folder, Base: f.base, Mode: f.mode, MaxTime: f.maxTime, MaxMemory: int64(f.maxGibibytes * (1 << 30)),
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
