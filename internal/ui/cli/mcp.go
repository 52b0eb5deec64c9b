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
Model Context Protocol on stdin and stdout. The agent's client starts it. None of
them changes a file, and every run is recorded in the project's ledger.

It also offers the project's admitted tools, and request_tool, by which the agent
asks for another. That one gets only what you --grant; see proofmark tool --help.

The lean_ tools show goals, try tactics, search lemmas and run the gate on a Lean
repository. Of those, lean_start writes a new folder to work in.

It ends when stdin does, once it has answered the calls that were sent.
For the same tools over HTTP, use proofmark serve.`

type mcpFlags struct {
	deskFlags
	folder string
	keys   keysFlag
	tools  policyFlags
}

func (run *invocation) mcpCommand() *cobra.Command {
	var f mcpFlags
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer the verifier to an agent, by MCP on stdio",
		Long:  mcpHelp,
		Example: `  claude mcp add proofmark -- proofmark mcp
  proofmark mcp --project ~/shop --grant base_dir=docs`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return run.mcp(cmd, &f) },
	}
	cmd.Flags().Var(parsed(&f.folder, "DIR", parsePath), "project", "act as if started in this folder")
	f.keys.register(cmd)
	f.register(cmd)
	f.tools.registerForAgents(cmd)
	cobra.CheckErr(cmd.MarkFlagDirname("project"))
	return cmd
}

func (run *invocation) mcp(cmd *cobra.Command, f *mcpFlags) error {
	if f.folder != "" {
		if err := os.Chdir(f.folder); err != nil {
			return fmt.Errorf("--project: cannot enter %s (%w); name the project's folder", f.folder, errors.Unwrap(err))
		}
	}
	policy, err := f.tools.policy()
	if err != nil {
		return err
	}
	desk, settings, err := run.openDesk(cmd, &f.deskFlags)
	if err != nil {
		return err
	}
	room := desk.OpenToolroom(policy)
	defer room.Close()
	// Otherwise a client that dies would kill this process at its next write, before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if isTerminal(os.Stdin) {
		run.remark("waiting for an MCP client's messages on stdin; Ctrl-D ends it")
	}
	err = mcp.Serve(cmd.Context(), mcp.Config{Desk: desk, Settings: settings, Version: currentVersion(), Keys: f.keys, Tools: room}, os.Stdin, run.stdout)
	return errors.Join(err, cmd.Context().Err())
}
