package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"proofmark/internal/lang/languages"
	"proofmark/internal/report"
)

func rejectUnknownCommand(parent *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	cure := fmt.Sprintf("`%s --help` lists the commands", parent.CommandPath())
	if languages.Known(args[0]) != nil {
		cure = fmt.Sprintf("did you mean `%s`?", report.ShellCommand("proofmark", "check", args[0]))
	} else if near := parent.SuggestionsFor(args[0]); len(near) > 0 {
		cure = fmt.Sprintf("did you mean `%s %s`?", parent.CommandPath(), near[0])
	}
	return fmt.Errorf("%q is not a command; %s", args[0], cure)
}

func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes no arguments, but was given %q; see `%s --help`", cmd.Name(), args[0], cmd.CommandPath())
	}
	return nil
}

func oneFileOrNone(_ *cobra.Command, args []string) error {
	switch len(args) {
	case 0, 1:
		return nil
	case 2:
		return fmt.Errorf("check takes one file; if the second is its spec, run `%s`",
			report.ShellCommand("proofmark", "check", args[0], "--spec", args[1]))
	default:
		return fmt.Errorf("check takes one file, but was given %d; run it once for each, or with none for the whole project", len(args))
	}
}

func oneRun(cmd *cobra.Command, args []string) error {
	switch len(args) {
	case 0:
		return fmt.Errorf("%s needs a run; `proofmark ledger list` shows their ids", cmd.Name())
	case 1:
		return nil
	default:
		return fmt.Errorf("%s takes one run, but was given %d; run it once for each", cmd.Name(), len(args))
	}
}

func explainFlagError(cmd *cobra.Command, err error) error {
	// A mistyped command makes every flag after it unknown.
	if read := cmd.Flags().Args(); cmd.HasSubCommands() && cmd.Name() != "completion" && len(read) > 0 {
		return rejectUnknownCommand(cmd, read)
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		flag := invalid.GetFlag()
		if flag.Value.Type() == "bool" {
			return fmt.Errorf("--%s takes no value; leave out =%s", flag.Name, invalid.GetValue())
		}
		return fmt.Errorf("--%s: %w", flag.Name, invalid.Unwrap())
	}
	return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
}

// addCompletionCommand adds cobra's command, but makes a missing or unknown shell an error. Cobra
// would print help and succeed, and a shell's start-up file would then run that text.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		if cmd.Name() == "completion" {
			cmd.Short = "Print a completion script for bash, zsh, fish or powershell"
			cmd.Args = cobra.ArbitraryArgs
			cmd.RunE = func(*cobra.Command, []string) error {
				return errors.New("completion needs a shell that it knows; name bash, zsh, fish or powershell")
			}
		}
	}
}
