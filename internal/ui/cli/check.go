package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"proofmark/internal/core/verdict"
	"proofmark/internal/project"
	"proofmark/internal/report"
	"proofmark/internal/sandbox"
	"proofmark/internal/verify"
)

const checkHelp = `Check runs a Python file in a sandbox on generated inputs, and compares what it
does with a spec. It says what held, or shows a small call that breaks it.

A spec is plain Python. The simplest is a reference: functions with the same
names, whose annotations say which inputs to try. To say more:

    from proofmark import spec

    @spec
    def largest(xs: list[int]) -> int:
        return sorted(xs)[-1]

    @largest.requires
    def non_empty(xs):
        return len(xs) > 0

    @largest.ensures
    def is_a_member(xs, result):
        return result in xs

Without --spec, NAME_spec.py beside NAME.py is used. With neither, the file is
checked on its doctests and annotations, which gives SUPPORTED at most.

Exit codes: 0 accepted, 1 failed, 2 usage error or unreadable input,
3 undecided or short of --require.`

type checkFlags struct {
	judgingFlags
	spec string
}

func (run *invocation) checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Check a Python file against a spec or a plain reference",
		Long:  checkHelp,
		Example: `  proofmark check stats.py
  proofmark check fast.py --spec slow.py --abs-tol 1e-6
  proofmark check stats.py --thorough --budget 1m --json`,
		Args:              oneFile,
		ValidArgsFunction: cobra.FixedCompletions([]string{"py"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE:              func(cmd *cobra.Command, args []string) error { return run.check(cmd, args[0], &f) },
	}
	flags := cmd.Flags()
	flags.Var(parsed(&f.spec, "FILE", parsePath), "spec", "the spec or plain reference (default: NAME_spec.py beside FILE)")
	f.register(cmd)
	flags.Var(parsed(&f.settings.Require, "LEVEL", verdict.ParseRequirement), "require",
		"the evidence needed: proven, verified or supported")
	flags.Var(parsed(&f.settings.RelTol, "X", parseTolerance), "rel-tol", "relative tolerance for a reference's floats")
	flags.Var(parsed(&f.settings.AbsTol, "X", parseTolerance), "abs-tol", "absolute tolerance for a reference's floats")
	flags.BoolVar(&f.settings.IgnoreMutation, "ignore-mutation", false, "do not compare the arguments after a call")
	flags.BoolVar(&f.settings.Partial, "partial", false, "leave out inputs on which the reference raises")
	completeWith(cmd, "require", "proven", "verified", "supported")
	cobra.CheckErr(cmd.MarkFlagFilename("spec", "py"))
	return cmd
}

func (run *invocation) check(cmd *cobra.Command, file string, f *checkFlags) error {
	here, err := project.Open(".")
	if err != nil {
		return err
	}
	if err := f.inherit(cmd, here.Settings); err != nil {
		return err
	}
	if f.spec == "" {
		f.spec = project.SpecBeside(file)
	}
	request := verify.Request{Candidate: file, Spec: f.spec, Root: here.Root, Python: f.python, Settings: f.settings}
	result, err := run.judge(cmd.Context(), request, f.sandbox)
	if err != nil {
		return err
	}
	run.exitCode = result.ExitCode()
	if f.json {
		return report.JSON(run.stdout, result)
	}
	return report.Text(run.stdout, result, report.Options{
		Palette: paletteFor(run.stdout),
		Command: append([]string{"proofmark"}, run.args...),
	})
}

func (run *invocation) judge(ctx context.Context, request verify.Request, backEnd string) (*verdict.Report, error) {
	if bar := startProgress(run.stderr); bar != nil {
		defer bar.stop()
		request.Progress = func(p verify.Progress) { bar.update(step{p.Subject, p.Inputs, "inputs", p.Fraction}) }
	}
	box, err := sandbox.Open(ctx, backEnd)
	if err != nil {
		return unattempted(ctx, request, err)
	}
	request.Sandbox = box
	return verify.Check(ctx, request)
}

// unattempted reports that there is no sandbox, unless the request could not have run anyway.
func unattempted(ctx context.Context, request verify.Request, cause error) (*verdict.Report, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	for _, path := range []string{request.Candidate, request.Spec} {
		if _, err := os.Stat(path); path != "" && err != nil {
			return nil, fmt.Errorf("cannot read %s (%w); check the path", path, errors.Unwrap(err))
		}
	}
	return verify.Unattempted(request, cause.Error()), nil
}
