package cli

import (
	"cmp"
	"fmt"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/javascript"
	"proofmark/internal/lang/python"
	"proofmark/internal/lang/python/pytest"
	"proofmark/internal/lean"
	"proofmark/internal/pip"
	"proofmark/internal/project"
	"proofmark/internal/project/static/ruff"
	"proofmark/internal/prove/z3"
	"proofmark/internal/report"
)

func (run *invocation) setupCommand() *cobra.Command {
	var f environmentFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Install the Z3 solver, which proofs need, and the tools that each language uses",
		Long: `Setup installs Z3 ` + z3.Pinned + `, pytest ` + pytest.Pinned + ` and ruff ` + ruff.Pinned + ` in your cache folder,
without root. Your Python's pip downloads them, and nothing goes into your
environment. That pytest and that ruff serve only projects that have none. What
is there already is kept. Lean is large, so only "setup lean" installs it.

Where Node and npm are installed, npm fetches TypeScript ` + javascript.PinnedCompiler + ` too. Where Go is,
its commonest standard packages are compiled ahead of the first check. A failure
of either is only a warning.

Exit codes: 0 Z3, pytest and ruff are installed, 2 one could not be installed.`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			findPython := sync.OnceValues(func() (string, error) { return run.downloadingPython(cmd, f) })
			// Each is of use without the others, so all are tried.
			solver, solverErr := z3.Install(cmd.Context(), findPython)
			runner, runnerErr := pytest.Install(cmd.Context(), findPython)
			linter, linterErr := ruff.Install(cmd.Context(), findPython)
			goTool, compiler := run.prepareGo(cmd.Context()), run.prepareTypeScript(cmd.Context())
			if err := cmp.Or(cmd.Context().Err(), solverErr, runnerErr, linterErr); err != nil {
				return err
			}
			if os.Getenv(z3.Override) != "" {
				fmt.Fprintf(run.stderr, "proofmark: while %s is set, checks use the Z3 that it names\n", z3.Override)
			}
			if asJSON {
				return report.JSON(run.stdout, struct {
					Go         *pip.Installation `json:"go,omitempty"`
					Pytest     any               `json:"pytest"`
					Ruff       any               `json:"ruff"`
					TypeScript *pip.Installation `json:"typescript,omitempty"`
					Z3         any               `json:"z3"`
				}{goTool, runner, linter, compiler, solver})
			}
			err := cmp.Or(
				run.printInstalled("Z3 "+solver.Version, solver.Path, solver.Downloaded),
				run.printInstalled("pytest "+runner.Version, runner.Path, runner.Downloaded),
				run.printInstalled("ruff "+linter.Version, linter.Path, linter.Downloaded))
			if compiler != nil && err == nil {
				err = run.printInstalled("TypeScript "+compiler.Version, compiler.Path, compiler.Downloaded)
			}
			if goTool != nil && err == nil {
				err = run.printDone("the standard library is compiled for "+goTool.Version, goTool.Path)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	cmd.Flags().Var(parsed(&f.python, "PATH", parsePath), "python", "the Python whose pip downloads them (default: the one that check uses)")
	cmd.AddCommand(run.setupLeanCommand())
	return cmd
}

func (run *invocation) setupLeanCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "lean",
		Short: "Install Lean 4, unless it is here already",
		Long: `Setup lean keeps the Lean of the lake on PATH, or elan's. If there is none, it
has micromamba install conda-forge's Lean ` + lean.Pinned + ` in your cache folder, without
root. That takes about 4 GB.

Exit codes: 0 Lean is installed, 2 it could not be installed.`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			toolchain, downloaded, err := lean.Install(cmd.Context(), func() { run.remark("downloading Lean with micromamba") })
			if err != nil {
				return err
			}
			if asJSON {
				return report.JSON(run.stdout, map[string]any{"lean": pip.Installation{Version: toolchain.Version, Path: toolchain.Root, Downloaded: downloaded}})
			}
			return run.printInstalled("Lean "+toolchain.Version, toolchain.Root, downloaded)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	return cmd
}

func (run *invocation) downloadingPython(cmd *cobra.Command, f environmentFlags) (string, error) {
	here, err := project.Open(".")
	if err != nil {
		return "", err
	}
	if f.python == "" {
		f.python = here.Settings.Python
	}
	interpreter, err := python.Find(cmd.Context(), f.python, here.Root)
	if err != nil {
		return "", err
	}
	if isTerminal(run.stderr) {
		fmt.Fprintln(run.stderr, "downloading with pip")
	}
	return interpreter.Path, nil
}

func (run *invocation) printInstalled(name, path string, downloaded bool) error {
	state := "was already installed"
	if downloaded {
		state = "is now installed"
	}
	return run.printDone(name+" "+state, path)
}

func (run *invocation) printDone(deed, path string) error {
	_, err := fmt.Fprintf(run.stdout, "%s  %s at %s\n", paletteFor(run.stdout).Status(verdict.Verified, "ok"), deed, report.Printable(path))
	return err
}
