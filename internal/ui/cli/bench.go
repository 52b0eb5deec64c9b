package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"proofmark/internal/bench"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/python"
	"proofmark/internal/project"
	"proofmark/internal/report"
	"proofmark/internal/sandbox"
	"proofmark/internal/service"
)

const benchHelp = `Bench checks functions whose right verdict is known, and counts the bugs caught,
the bugs silently passed, the false alarms and the proofs.

The built-in corpus has right and wrong functions in five families. --tasks
reads others from a JSON Lines file, plain or gzipped, with these fields:

    entry_point  the function's name
    signature    its header with annotations, such as "def f(xs: list[int])"
    oracle       the source of a reference solution
    buggy        the source of a solution known to be wrong, and/or
    canonical    the source of a published solution, which may be either
    requires     optional: the source of a function that admits arguments
    atol         optional: the absolute tolerance for floats (default 1e-6)
    id           optional: a number or a name

A task in Go or JavaScript has no oracle: canonical is the reference, for buggy
and for itself. JavaScript takes its domain from a Python signature, its own or
one from --signatures. Each refusal is tried again under plain go run or node.

--tasks may also name a folder of .txtar cases in any of the languages, each
with a line "want: FAILED" or "want: VERIFIED", a candidate.EXT and a spec.EXT.

Exit codes: 0 every case as labelled, 1 a silent pass, a false alarm or an
unconfirmed refusal, 2 usage error, unreadable input or no sandbox, 3 a case
undecided.

With --agent it measures models instead. It has them solve small tasks under
three strategies, and reports pass rate, time, attempts, tokens and cost:

    one-shot      the cheapest tier, one attempt
    largest-only  the last tier, with repairs
    routed        what solve does: a tier by complexity, then escalation

--tasks then names a folder of .txtar files, each with a task in words, then
the line "-- solution_spec.py --" and a spec. It exits 0 whatever the score,
or 3 if it ended early and the figures are partial.

With --tools each model, by itself, writes the tool of each of the six lanes, as
in proofmark tool synth. It reports every attempt, and ranks the models. It
exits as --agent does, and with 3 too if the provider spoiled a run.

Each scorecard is kept in .proofmark/bench, where the workbench shows it.`

type benchFlags struct {
	judgingFlags
	benchAgentFlags
	benchToolFlags
	tasks, signatures string
	language          *lang.Language
	noLedger          bool
}

func (run *invocation) benchCommand() *cobra.Command {
	var f benchFlags
	cmd := &cobra.Command{
		Use:               "bench",
		Short:             "Measure the verifier on right and wrong functions, or models on tasks",
		Long:              benchHelp,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return run.bench(cmd, &f) },
	}
	cmd.Flags().Var(parsed(&f.tasks, "PATH", parsePath), "tasks", "a .jsonl or .jsonl.gz of tasks, or a folder of .txtar files (default: the built-in ones)")
	cmd.Flags().Var(parsed(&f.signatures, "FILE", parsePath), "signatures", "Python tasks whose signatures are the domains of JavaScript ones, by id")
	registerLanguage(cmd, &f.language, "that of a file of tasks (default: by its content), or with --agent the one to write in")
	f.judgingFlags.register(cmd)
	cmd.Flags().BoolVar(&f.noLedger, "no-ledger", false, "do not keep the scorecard")
	f.benchToolFlags.register(cmd)
	f.benchAgentFlags.register(cmd)
	return cmd
}

func (run *invocation) bench(cmd *cobra.Command, f *benchFlags) error {
	ctx := cmd.Context()
	here, err := project.Open(".")
	if err != nil {
		return err
	}
	if err := f.inherit(cmd, here.Settings); err != nil {
		return err
	}
	if err := f.rejectStrayFlags(cmd); err != nil {
		return err
	}
	if f.agent {
		return run.benchAgent(cmd, f, here.Root, here.Settings)
	}
	if f.tools {
		return run.benchTools(cmd, f, here.Root, here.Settings)
	}
	cases, err := f.cases()
	if err != nil {
		return err
	}
	options, box, err := run.benchEnvironment(ctx, f, here.Root, slices.ContainsFunc(cases, bench.Case.NeedsPython))
	if err != nil {
		return err
	}
	started := time.Now()
	card, err := run.score(ctx, bench.Runner{Python: options.Python, Sandbox: box, Settings: f.settings}, cases)
	if err != nil {
		return err
	}
	return run.concludeBench(f, here.Root, started, card, "")
}

// rejectStrayFlags refuses those that the chosen kind of bench would ignore.
func (f *benchFlags) rejectStrayFlags(cmd *cobra.Command) error {
	if f.agent && f.tools {
		return errors.New("--agent and --tools are two benches; give only one")
	}
	const forAgent, forModels = "measuring models; add --agent", "measuring models; add --agent or --tools"
	for _, flag := range []struct {
		name    string
		fits    bool
		onlyFor string
	}{
		{"tasks", !f.tools, ""}, {"lane", f.tools, "--tools; add that"}, {"strategy", f.agent, forAgent}, {"repeats", f.agent, forAgent},
		{"language", f.agent || f.hasTaskFile(), "a file of tasks or for --agent; add one"}, {"signatures", f.hasTaskFile(), "a file of tasks; add --tasks FILE"},
		{"attempts", f.agent || f.tools, forModels}, {"max-time", f.agent || f.tools, forModels}, {"max-cost", f.agent || f.tools, forModels},
	} {
		switch {
		case flag.fits || !cmd.Flags().Changed(flag.name):
		case f.tools:
			return fmt.Errorf("--%s does not go with --tools; leave it out", flag.name)
		case f.agent:
			return fmt.Errorf("--%s does not go with --agent; leave it out", flag.name)
		default:
			return fmt.Errorf("--%s is only for %s, or leave it out", flag.name, flag.onlyFor)
		}
	}
	return nil
}

type scorecard interface {
	ExitCode() int
	Text(io.Writer) error
}

// concludeBench keeps and prints a scorecard of any kind.
func (run *invocation) concludeBench(f *benchFlags, root string, started time.Time, card scorecard, stopped verdict.Stop) error {
	run.keepScorecard(f, root, started, card)
	if run.exitCode = card.ExitCode(); stopped == verdict.StopInterrupted {
		run.exitCode = exitInterrupted
	}
	if f.json {
		return report.JSON(run.stdout, card)
	}
	return card.Text(run.stdout)
}

// keepScorecard only warns, since the figures are still printed.
func (run *invocation) keepScorecard(f *benchFlags, root string, started time.Time, card any) {
	if f.noLedger {
		return
	}
	if _, err := (bench.Shelf{Root: root}).Keep(bench.Origin{Started: started, Version: currentVersion(), Tasks: f.tasks}, card); err != nil {
		run.remark("warning: " + err.Error())
	}
}

// benchEnvironment names the interpreter, since cases run in folders of their own, where the project's .venv would not be found.
func (run *invocation) benchEnvironment(ctx context.Context, f *benchFlags, root string, needsPython bool) (service.Options, *sandbox.Sandbox, error) {
	options := run.options(f.environmentFlags)
	path := options.Python
	if needsPython {
		interpreter, err := python.Find(ctx, f.python, root)
		if err != nil {
			return options, nil, err
		}
		path = interpreter.Path
	}
	box, err := (&service.Service{Root: root}).OpenSandbox(ctx, options)
	options.Python = path
	return options, box, err
}

func (f *benchFlags) cases() ([]bench.Case, error) {
	if f.tasks == "" {
		return bench.Corpus()
	}
	if !f.hasTaskFile() {
		return bench.ReadFolder(f.tasks)
	}
	return bench.TaskFile{Path: f.tasks, Language: f.language, Signatures: f.signatures}.Cases()
}

func (f *benchFlags) hasTaskFile() bool {
	info, err := os.Stat(f.tasks)
	return f.tasks != "" && !f.agent && (err != nil || !info.IsDir())
}

func (run *invocation) score(ctx context.Context, runner bench.Runner, cases []bench.Case) (*bench.Scorecard, error) {
	if bar := startProgress(run.stderr); bar != nil {
		defer bar.stop()
		runner.Progress = func(done int, next bench.Case) {
			bar.update(step{next.Name, len(cases) - done, "to go", float64(done) / float64(len(cases))})
		}
	}
	return runner.Run(ctx, cases)
}
