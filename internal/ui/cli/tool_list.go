package cli

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"proofmark/internal/gateway"
	"proofmark/internal/report"
	"proofmark/internal/service"
)

// registryCommand runs no tool.
func (run *invocation) registryCommand(cmd *cobra.Command, work func(room *service.Toolroom, args []string, asJSON bool) error) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		s, _, err := run.openProject()
		if err != nil {
			return err
		}
		room := (&service.Desk{Service: s}).OpenToolroom(service.ToolPolicy{})
		defer room.Close()
		return work(room, args, *asJSON)
	}
	return cmd
}

func (run *invocation) toolListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the tools, with their states and grants", Args: noArguments}
	return run.registryCommand(cmd, func(room *service.Toolroom, _ []string, asJSON bool) error {
		switch tools, err := room.List(cmd.Context()); {
		case err != nil:
			return err
		case asJSON:
			return report.JSON(run.stdout, tools)
		case len(tools) == 0:
			run.remark("there is no tool here yet; try `proofmark tool admit --lane pii`")
			return nil
		default:
			return run.printTools(tools...)
		}
	})
}

func (run *invocation) printTools(tools ...*gateway.Tool) error {
	var reasons strings.Builder
	table := tabwriter.NewWriter(run.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tSTATE\tSTATUS\tLANE\tRUN\tGRANTS")
	for _, tool := range tools {
		cells := []string{tool.Name, string(tool.State), string(tool.Status), tool.Lane, fmt.Sprintf("%.8s", tool.Run), strings.Join(tool.GrantList(), " ")}
		for i, cell := range cells {
			cells[i] = report.Printable(cmp.Or(cell, "-"))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
		if err := tool.Unavailable(); err != nil {
			fmt.Fprintf(&reasons, "\n%s", report.Printable(err.Error()))
		}
	}
	if reasons.Len() > 0 {
		fmt.Fprintln(table, reasons.String())
	}
	return table.Flush()
}

func (run *invocation) toolShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show NAME", Short: "Print a tool's contract and code, as they were signed", Args: oneTool}
	return run.registryCommand(cmd, func(room *service.Toolroom, args []string, asJSON bool) error {
		tool, err := room.Find(cmd.Context(), args[0])
		switch {
		case err != nil:
			return err
		case tool.Report == nil:
			return tool.Unavailable()
		case asJSON:
			return report.JSON(run.stdout, struct {
				*gateway.Tool
				Contract string `json:"contract"`
				Code     string `json:"code"`
			}{tool, tool.Contract(), tool.Code()})
		}
		if err := run.printTools(tool); err != nil {
			return err
		}
		run.printSource("The contract, sha256 "+tool.ContractSHA256, tool.Contract())
		run.printSource("The code, sha256 "+tool.CodeSHA256, tool.Code())
		return nil
	})
}

// printSource marks each line, so that none can pass for a heading.
func (run *invocation) printSource(heading, source string) {
	fmt.Fprintf(run.stdout, "\n%s:\n", heading)
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", "    ").Replace(source)) {
		fmt.Fprintln(run.stdout, strings.TrimRight("  | "+report.Printable(strings.TrimSuffix(line, "\n")), " "))
	}
}

func (run *invocation) toolRevokeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "revoke NAME", Short: "Stop a tool from being called, or decline one that waits", Args: oneTool,
		Long: "Revoke takes effect at once, in running servers too. Only you can admit the same tool again.",
	}
	reason := cmd.Flags().String("reason", "", "why, in `WORDS` that agents are told too")
	return run.registryCommand(cmd, func(room *service.Toolroom, args []string, asJSON bool) error {
		tool, err := room.Revoke(cmd.Context(), args[0], *reason)
		if err != nil {
			return err
		}
		others, _ := room.List(cmd.Context()) // it is revoked whatever becomes of this
		for _, other := range others {
			if tool.Lane != "" && other.Lane == tool.Lane && other.Unavailable() == nil {
				run.remark(fmt.Sprintf("%s is of the same lane, and can still be called", other.Name))
			}
		}
		if asJSON {
			return report.JSON(run.stdout, tool)
		}
		_, err = fmt.Fprintln(run.stdout, "revoked", tool.Name)
		return err
	})
}
