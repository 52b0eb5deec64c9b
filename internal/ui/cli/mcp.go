package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"proofmark/internal/ui/mcp"
)

const mcpHelp = `Mcp offers the tools check, diff, fix and evidence to a coding agent, by the
Model Context Protocol on stdin and stdout. The agent's client starts it. No tool
changes a file, and every run is recorded in the project's ledger.

It ends when stdin does, once it has answered the calls that were sent.
For the same tools over HTTP, use proofmark serve.`

type mcpFlags struct {
	deskFlags
	folder string
	keys   keysFlag
}

func (run *invocation) mcpCommand() *cobra.Command {
	var f mcpFlags
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer the verifier to an agent, by MCP on stdio",
		Long:  mcpHelp,
		Example: `  claude mcp add proofmark -- proofmark mcp
  proofmark mcp --project ~/shop`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return run.mcp(cmd, &f) },
	}
	cmd.Flags().Var(parsed(&f.folder, "DIR", parsePath), "project", "act as if started in this folder")
	f.keys.register(cmd)
	f.register(cmd)
	cobra.CheckErr(cmd.MarkFlagDirname("project"))
	return cmd
}

func (run *invocation) mcp(cmd *cobra.Command, f *mcpFlags) error {
	if f.folder != "" {
		if err := os.Chdir(f.folder); err != nil {
			return fmt.Errorf("--project: cannot enter %s (%w); name the project's folder", f.folder, errors.Unwrap(err))
		}
	}
	desk, settings, err := run.openDesk(cmd, &f.deskFlags)
	if err != nil {
		return err
	}
	// Otherwise a client that dies would kill this process at its next write, before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if isTerminal(os.Stdin) {
		run.remark("waiting for an MCP client's messages on stdin; Ctrl-D ends it")
	}
	err = mcp.Serve(cmd.Context(), mcp.Config{Desk: desk, Settings: settings, Version: currentVersion(), Keys: f.keys}, os.Stdin, run.stdout)
	return errors.Join(err, cmd.Context().Err())
}
