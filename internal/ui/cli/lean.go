package cli

import (
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lean"
)

func (run *invocation) leanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lean",
		Short: "Judge and prove whole repositories in Lean 4",
		Long: `A base is a Lake project that you trust, with a sorry wherever a proof or a
definition is wanted, or a project in the format of the Vero benchmark.`,
		Example: `  proofmark lean prove task --out solved
  proofmark lean check solved --base task`,
		Args:                       rejectUnknownCommand,
		RunE:                       func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SuggestionsMinimumDistance: 2,
	}
	cmd.AddCommand(run.leanCheckCommand(), run.leanProveCommand())
	return cmd
}

// leanFlags are those of both commands.
type leanFlags struct {
	environmentFlags
	outputFlags
	mode           lean.Mode
	maxTime        time.Duration
	maxGibibytes   float64
	require        verdict.Status
	json, noLedger bool
}

func (f *leanFlags) register(cmd *cobra.Command, maxTime time.Duration) {
	f.sandbox, f.maxTime, f.maxGibibytes = autoSandbox, maxTime, lean.DefaultMemory>>30
	flags := cmd.Flags()
	flags.Var(parsed(&f.mode, "MODE", lean.ParseMode), "mode", "proof or codeproof (default: by the base)")
	flags.Var(parsed(&f.maxTime, "DURATION", parseLeanTime), "max-time", "the most time for the whole run")
	flags.Var(parsed(&f.maxGibibytes, "GIB", parseGibibytes), "max-memory", "the most memory for each Lean process")
	flags.Var(parsed(&f.require, "LEVEL", verdict.ParseRequirement), "require", "has no effect: only a proof is ever accepted")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	f.outputFlags.register(cmd)
	flags.Var(parsed(&f.sandbox, "NAME", parseSandbox), "sandbox", "namespaces, landlock, or the first that works")
	flags.BoolVar(&f.noLedger, "no-ledger", false, "do not record the run")
	completeWith(cmd, "mode", string(lean.Proof), string(lean.CodeProof))
}

func (f *leanFlags) maxMemory() int64 { return int64(f.maxGibibytes * (1 << 30)) }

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
