package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/python"
	"proofmark/internal/project"
	"proofmark/internal/prove/z3"
	"proofmark/internal/report"
)

func (run *invocation) setupCommand() *cobra.Command {
	var f environmentFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Install the Z3 solver, which proofs need",
		Long: `Setup installs Z3 ` + z3.Pinned + ` in your cache folder, without root. It takes the program
from the z3-solver wheel, which your Python's pip downloads. If that Z3 is
there already and works, nothing is downloaded.

Exit codes: 0 Z3 is installed and works, 2 it could not be installed.`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			installed, err := z3.Install(cmd.Context(), func() (string, error) { return run.downloadingPython(cmd, f) })
			if err != nil {
				return err
			}
			if os.Getenv(z3.Override) != "" {
				fmt.Fprintf(run.stderr, "proofmark: while %s is set, checks use the Z3 that it names\n", z3.Override)
			}
			if asJSON {
				return report.JSON(run.stdout, map[string]z3.Installation{"z3": installed})
			}
			state := "was already installed"
			if installed.Downloaded {
				state = "is now installed"
			}
			_, err = fmt.Fprintf(run.stdout, "%s  Z3 %s %s at %s\n",
				paletteFor(run.stdout).Status(verdict.Verified, "ok"), installed.Version, state, report.Printable(installed.Path))
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	cmd.Flags().Var(parsed(&f.python, "PATH", parsePath), "python", "the Python whose pip downloads Z3 (default: the one that check uses)")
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
		fmt.Fprintf(run.stderr, "downloading z3-solver %s with pip\n", z3.Pinned)
	}
	return interpreter.Path, nil
}
