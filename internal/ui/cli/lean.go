package cli

import "github.com/spf13/cobra"

func (run *invocation) leanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lean",
		Short: "Judge whole repositories in Lean 4",
		Long: `A base is a Lake project that you trust, with a sorry wherever a proof or a
definition is wanted, or a project in the format of the Vero benchmark.`,
		Example:                    `  proofmark lean check solved --base task`,
		Args:                       rejectUnknownCommand,
		RunE:                       func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SuggestionsMinimumDistance: 2,
	}
	cmd.AddCommand(run.leanCheckCommand())
	return cmd
}
