package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"proofmark/internal/core/verdict"
	"proofmark/internal/project"
	"proofmark/internal/service"
	"proofmark/internal/verify"
)

const batchHelp = `Batch checks a file of JSON Lines on all cores. A line is an object with "code"
and "spec", and may have "require", "budget", "seed" and an "id", which comes
back as "input_id". "language" is python (the default), go, javascript or
typescript. The spec's text tells whether it is in that language or in Python,
unless "spec_language" does. A FILE of - is stdin.

Each line gets one line on stdout, in order and as soon as it is due: the report
that check --json would give, or {"error": ..., "line": N, "field": ...}.
Nothing passes from one line to the next. A summary goes to stderr.

Exit codes: 0 every line was accepted, 2 a line was bad or there was none,
else 1 a line failed, else 3 a line was undecided or short of --require.`

const (
	maxBatchJobs = 256
	// exitBrokenPipe is what shells report for a program whose reader has left.
	exitBrokenPipe = 141
)

type batchFlags struct {
	deskFlags
	jobs     int
	require  verdict.Status
	budget   time.Duration
	seed     uint64
	noLedger bool
}

func (run *invocation) batchCommand() *cobra.Command {
	f := batchFlags{require: verdict.Verified, budget: verify.DefaultBudget, seed: verify.DefaultSeed}
	cmd := &cobra.Command{
		Use:   "batch FILE",
		Short: "Check many candidates, from JSON Lines to JSON Lines",
		Long:  batchHelp,
		Example: `  proofmark batch samples.jsonl > reports.jsonl
  generate | proofmark batch - --budget 2s --no-ledger | jq .accepted`,
		Args:              oneBatch,
		ValidArgsFunction: cobra.FixedCompletions([]string{"jsonl"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE:              func(cmd *cobra.Command, args []string) error { return run.batch(cmd, args[0], &f) },
	}
	flags := cmd.Flags()
	flags.VarP(parsed(&f.jobs, "N", parseBatchJobs), "jobs", "j", "how many lines to check at once (default: one for each core)")
	flags.Var(parsed(&f.require, "LEVEL", verdict.ParseRequirement), "require", "for a line that gives none: proven, verified or supported")
	flags.Var(parsed(&f.budget, "DURATION", project.ParseBudget), "budget", "for a line that gives none: the most time for each function")
	flags.Var(parsed(&f.seed, "N", parseSeed), "seed", "for a line that gives none (default 0)")
	flags.BoolVar(&f.noLedger, "no-ledger", false, "do not record the runs")
	flags.Bool("json", false, "print a usage error as JSON too")
	f.register(cmd)
	completeWith(cmd, "require", "proven", "verified", "supported")
	return cmd
}

func oneBatch(_ *cobra.Command, args []string) error {
	switch len(args) {
	case 0:
		return errors.New("batch needs a file of JSON Lines; name one, or - for stdin")
	case 1:
		return nil
	default:
		return fmt.Errorf("batch takes one file, but was given %d; join them, as in `cat *.jsonl | proofmark batch -`", len(args))
	}
}

func parseBatchJobs(text string) (int, error) {
	jobs, err := strconv.Atoi(text)
	if err != nil || jobs < 1 || jobs > maxBatchJobs {
		return 0, fmt.Errorf("%q is not a number of jobs; write a whole number from 1 to %d", text, maxBatchJobs)
	}
	return jobs, nil
}

func (run *invocation) batch(cmd *cobra.Command, path string, f *batchFlags) error {
	in, err := run.openBatch(path)
	if err != nil {
		return err
	}
	defer in.Close()
	desk, settings, err := run.openDesk(cmd, &f.deskFlags)
	if err != nil {
		return err
	}
	defaults, err := f.defaults(cmd, settings)
	if err != nil {
		return err
	}
	desk.NoLedger, desk.MaxBudget = f.noLedger, f.maxBudget
	// With no sandbox each line is NOT_RUN, as a check is.
	if err := desk.ReadyForAny(cmd.Context()); err != nil && !errors.As(err, new(service.NoSandboxError)) {
		return err
	}

	ctx, stop := whileRead(cmd.Context(), run.stdout)
	defer stop()
	began := time.Now()
	tally, err := desk.Batch(ctx, in, run.stdout, service.Batch{Jobs: cmp.Or(f.jobs, runtime.GOMAXPROCS(0)), Defaults: defaults})
	if err == nil && tally.Lines() == 0 {
		return fmt.Errorf(`%s has no lines to check; write one object a line, as in {"code": "...", "spec": "..."}`, in.Name())
	}
	run.summarizeBatch(tally, time.Since(began))
	// From here on stdout holds only answers, whatever --json says.
	switch run.exitCode = tally.ExitCode(); {
	case err == nil:
	case cmd.Context().Err() != nil:
		run.remark("interrupted")
		run.exitCode = exitInterrupted
	case errors.Is(err, syscall.EPIPE) || errors.Is(err, context.Canceled):
		run.remark("stdout was closed, so the rest was not checked")
		run.exitCode = exitBrokenPipe
	default:
		run.remark(err.Error())
		run.exitCode = verdict.ExitUsage
	}
	return nil
}

func (run *invocation) openBatch(path string) (*os.File, error) {
	in := os.Stdin
	if path != "-" {
		var err error
		if in, err = os.Open(path); err != nil {
			return nil, fmt.Errorf("cannot read %s (%w); check the path", path, errors.Unwrap(err))
		}
	}
	info, err := in.Stat()
	if err != nil {
		return in, nil // reading will say why
	}
	if info.IsDir() {
		err = fmt.Errorf("%s is a folder; name a file of JSON Lines", path)
	} else if out, _ := run.stdout.Stat(); info.Mode().IsRegular() && os.SameFile(info, out) {
		err = fmt.Errorf("%s is also stdout, so its reports would be read as lines; write them to another file", in.Name())
	}
	if err != nil {
		_ = in.Close()
	}
	return in, err
}

// defaults takes from the project's settings whatever was not given as a flag, as check does.
func (f *batchFlags) defaults(cmd *cobra.Command, settings project.Settings) (service.Submission, error) {
	changed := cmd.Flags().Changed
	if !changed("require") {
		f.require = cmp.Or(settings.Require, f.require)
	}
	if !changed("seed") && settings.Seed != nil {
		f.seed = *settings.Seed
	}
	if !changed("budget") {
		f.budget = cmp.Or(settings.Budget, f.budget)
	}
	switch {
	case f.budget <= f.maxBudget:
	case !changed("max-budget"):
		f.maxBudget = f.budget
	case !changed("budget"):
		f.budget = f.maxBudget
	default:
		return service.Submission{}, fmt.Errorf("--budget %s is more than --max-budget %s; lower the one or raise the other", f.budget, f.maxBudget)
	}
	return service.Submission{Require: string(f.require), Budget: service.Duration(f.budget.String()), Seed: &f.seed}, nil
}

func (run *invocation) summarizeBatch(t service.Tally, took time.Duration) {
	counted := func(n int, noun string) string {
		if n != 1 {
			noun += "s"
		}
		return fmt.Sprintf("%d %s", n, noun)
	}
	fmt.Fprintf(run.stderr, "%s in %.1f s: %d accepted, %d failed, %d undecided, %s\n",
		counted(t.Lines(), "line"), took.Seconds(), t.Accepted, t.Failed, t.Undecided, counted(t.Errors, "error"))
	if t.Unrecorded > 0 {
		run.remark(fmt.Sprintf("%s could not be recorded: %s", counted(t.Unrecorded, "run"), t.WhyUnrecorded))
	}
}
