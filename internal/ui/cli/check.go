package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/languages"
	"proofmark/internal/project"
	"proofmark/internal/service"
	"proofmark/internal/verify"
)

const checkHelp = `Check runs a Python, Go, JavaScript or TypeScript file in a sandbox on generated
inputs, and compares what it does with a spec. It says what held, or shows a
small call that breaks it.

The simplest spec is a reference: functions with the same names, whose types say
which inputs to try. It is in the file's language, or in Python, which checks a
port against its original. A Python spec can say more:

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

Without --spec, the NAME_spec beside the file is used: one in its own language,
or else NAME_spec.py. With none, the file is checked on its declared types and
any doctests, which gives SUPPORTED at most.

With no FILE, every NAME_spec in the project judges its files, and the gates run.
A Python file's verdict comes from the ledger if nothing that it depends on has
changed.

The run is recorded in the ledger, with its sources, before the verdict prints.

Exit codes: 0 accepted, 1 failed, 2 usage error or unreadable input,
3 undecided or short of --require.`

type checkFlags struct {
	judgingFlags
	outputFlags
	spec, tests      string
	noLedger, afresh bool
}

func (run *invocation) checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [FILE]",
		Short: "Check a file against a spec, or the whole project",
		Long:  checkHelp,
		Example: `  proofmark check
  proofmark check stats.py
  proofmark check port.go --spec original.py
  proofmark check fast.py --spec slow.py --abs-tol 1e-6
  proofmark check stats.py --thorough --budget 1m --json`,
		Args:              oneFileOrNone,
		ValidArgsFunction: cobra.FixedCompletions(languages.Extensions(), cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return run.checkProject(cmd, &f)
			}
			return run.check(cmd, args[0], &f)
		},
	}
	flags := cmd.Flags()
	flags.Var(parsed(&f.spec, "FILE", parsePath), "spec", "the spec or plain reference (default: the NAME_spec beside FILE)")
	f.judgingFlags.register(cmd)
	f.registerComparison(cmd)
	flags.BoolVar(&f.settings.Strength, "strength", false, "plant bugs in accepted Python, and count those that the spec catches")
	flags.Var(parsed(&f.settings.MinStrength, "X", parseShare), "min-strength", "refuse unless the spec catches this share, such as 80%")
	flags.Var(parsed(&f.tests, "FILE", parsePath), "emit-tests", "write a pytest file from a run of Python")
	f.outputFlags.register(cmd)
	flags.BoolVar(&f.noLedger, "no-ledger", false, "neither record the run nor start from earlier counterexamples")
	flags.BoolVar(&f.afresh, "afresh", false, "with no FILE: take no verdict from the ledger")
	cobra.CheckErr(cmd.MarkFlagFilename("spec", languages.Extensions()...))
	return cmd
}

func (run *invocation) check(cmd *cobra.Command, file string, f *checkFlags) error {
	s, settings, err := run.openProject()
	if err != nil {
		return err
	}
	if err := f.inherit(cmd, settings); err != nil {
		return err
	}
	if relative, absolute, isSet := settings.Tolerance(s.ProjectPath(file)); isSet && !cmd.Flags().Changed("rel-tol") && !cmd.Flags().Changed("abs-tol") {
		f.settings.RelTol, f.settings.AbsTol = relative, absolute
	}
	if f.spec == "" {
		f.spec = project.SpecBeside(file)
	}
	f.settings.Strength = f.settings.Strength || cmd.Flags().Changed("min-strength")
	if err := f.requireSpec(file); err != nil {
		return err
	}
	named := []keepsake{{file, judgedSource}, {f.spec, judgedSource}}
	out, err := run.outlet(s, f.outputFlags, f.json, formatText, named...)
	if err != nil {
		return err
	}
	tests := destination{"emit-tests", f.tests}
	if err := tests.prepare(slices.Concat(named, evidenceOf(s), []keepsake{{out.file.path, "also given to --output"}})); err != nil {
		return err
	}
	if err := refuseHandWritten(tests); err != nil {
		return err
	}
	result, err := run.judge(f.environmentFlags, f.noLedger, func(options service.Options) (*verdict.Report, error) {
		return s.Check(cmd.Context(), service.Check{Candidate: file, Spec: f.spec, Settings: f.settings, TestsPath: f.tests, Options: options})
	})
	if err != nil {
		return err
	}
	// The tests come first, so that they are saved even if stdout is a pipe that has closed.
	unwritten := run.emitTests(tests, result, s.Root)
	err = out.conclude(result)
	run.fallShort(unwritten)
	return err
}

func (run *invocation) checkProject(cmd *cobra.Command, f *checkFlags) error {
	for _, name := range []string{"spec", "strength", "min-strength", "emit-tests"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is for one file; name it, as in `proofmark check FILE --%[1]s ...`", name)
		}
	}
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
	result, err := run.judge(f.environmentFlags, f.noLedger, func(options service.Options) (*verdict.Report, error) {
		return s.CheckProject(cmd.Context(), service.ProjectCheck{Project: settings, Settings: f.settings, Afresh: f.afresh, Options: options})
	})
	if err != nil {
		return err
	}
	return out.conclude(result)
}

func (f *checkFlags) requireSpec(file string) error {
	switch {
	case f.spec == "" && f.settings.Strength:
		return fmt.Errorf("--strength measures a spec, and %s has none; name one with --spec", file)
	case f.spec == "" && f.tests != "":
		return fmt.Errorf("--emit-tests takes its expected values from a spec, and %s has none; name one with --spec", file)
	default:
		return nil
	}
}

func (run *invocation) options(f environmentFlags) service.Options {
	return service.Options{Python: f.python, Sandbox: f.sandbox, Image: f.image, Env: f.env, Say: sayOn(run.stderr)}
}

// judge shows the progress of a run.
func (run *invocation) judge(f environmentFlags, noLedger bool, work func(service.Options) (*verdict.Report, error)) (*verdict.Report, error) {
	options := run.options(f)
	options.NoLedger = noLedger
	if bar := startProgress(run.stderr); bar != nil {
		defer bar.stop()
		options.Progress = func(p verify.Progress) { bar.update(step{p.Subject, p.Inputs, "inputs", p.Fraction}) }
	}
	return work(options)
}
