package cli

import (
	"github.com/spf13/cobra"

	"proofmark/internal/ledger"
)

func (run *invocation) ledgerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ledger",
		Short: "List, export and verify the recorded runs",
		Long: `Every run is recorded, with the sources that it judged, in a signed log:
.proofmark/ledger.db in the project's root, or the file or PostgreSQL URL in
` + ledger.DatabaseVariable + `. A run's id may be shortened to any prefix that no other has.`,
		Args:                       rejectUnknownCommand,
		RunE:                       func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SuggestionsMinimumDistance: 2,
	}
	cmd.AddCommand(run.listCommand(), run.showCommand(), run.exportCommand(), run.verifyCommand(), run.checkpointCommand(), run.keyCommand(), run.copyCommand())
	return cmd
}

func (run *invocation) showCommand() *cobra.Command {
	return run.recordedRunCommand(formatText, &cobra.Command{
		Use:   "show ID",
		Short: "Print a recorded run",
		Long:  "Show prints a run as check did, if it is as a trusted key signed it.",
	})
}

func (run *invocation) exportCommand() *cobra.Command {
	return run.recordedRunCommand(formatMarkdown, &cobra.Command{
		Use:   "export ID",
		Short: "Write a recorded run as Markdown, JSON, JUnit, SARIF or a signed bundle",
		Long: `Export writes a run, by default as Markdown, if it is as a trusted key signed it.

The intoto format is a signed bundle that anyone can give to proofmark replay.
It holds the source code of both the candidate and the spec.`,
		Example: `  proofmark ledger export 7f3a9c1e --format sarif
  proofmark ledger export 7f3a9c1e --output run.intoto.json`,
	})
}

func (run *invocation) recordedRunCommand(usual format, cmd *cobra.Command) *cobra.Command {
	var output outputFlags
	var keys keysFlag
	var asJSON bool
	cmd.Args, cmd.ValidArgsFunction = oneRun, cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, _, err := run.openProject()
		if err != nil {
			return err
		}
		found, err := s.Find(cmd.Context(), args[0], keys)
		if err != nil {
			return err
		}
		out, err := run.outlet(s, output, asJSON, usual)
		if err != nil {
			return err
		}
		if out.recorded = found; out.saved != "" {
			return out.save(found.Report)
		}
		return out.print(found.Report)
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	output.register(cmd)
	keys.register(cmd)
	return cmd
}
