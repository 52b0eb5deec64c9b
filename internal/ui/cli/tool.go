package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"proofmark/internal/gateway/broker"
	"proofmark/internal/service"
)

const toolHelp = `A tool is one pure Python function that has passed its contract. It runs in the
sandbox, and is held to that contract on every call. What it may touch is up to
your grants, which a broker enforces by itself.

The built-in contracts, or lanes, and their grants:

    reader      a .txt file below a folder       base_dir, max_bytes
    sql         rows of a read-only table        database, table
    api         an HTTPS GET to named hosts      host, max_bytes
    logger      appends to one capped file       log, max_bytes
    pii         masks four kinds of personal data
    evaluator   integer arithmetic               max_nodes

Agents get the admitted tools, and can ask for more, through proofmark mcp.`

func (run *invocation) toolCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tool",
		Short: "Make, admit and run narrow tools for agents",
		Long:  toolHelp,
		Example: `  proofmark tool admit --lane reader --grant base_dir=docs
  proofmark tool call read_local_context '{"requested_path": "notes.txt"}'`,
		Args:                       rejectUnknownCommand,
		RunE:                       func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SuggestionsMinimumDistance: 2,
	}
	cmd.AddCommand(run.toolAdmitCommand(), run.toolSynthCommand(), run.toolListCommand(), run.toolShowCommand(),
		run.toolApproveCommand(), run.toolCallCommand(), run.toolRevokeCommand())
	return cmd
}

// policyFlags are the operator's say over tools. They are flags and not settings, since a cloned project must grant nothing.
type policyFlags struct {
	grants, imports []string
	approvesPure    bool
}

func (f *policyFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.grants, "grant", nil, "what a tool may touch, as `KEY=VALUE`; may be repeated")
	cmd.Flags().StringSliceVar(&f.imports, "allow-import", nil, "let a tool import `MODULE` too; may be repeated")
}

// registerForAgents is for the commands at which agents ask for tools.
func (f *policyFlags) registerForAgents(cmd *cobra.Command) {
	f.register(cmd)
	cmd.Flags().BoolVar(&f.approvesPure, "approve-pure", false, "admit a tool with no grants on a contract that you have not read")
}

func (f *policyFlags) policy() (service.ToolPolicy, error) {
	grants, err := broker.ParseGrants(f.grants)
	if err != nil {
		return service.ToolPolicy{}, fmt.Errorf("--grant: %w", err)
	}
	isOdd := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.' }
	for _, module := range f.imports {
		if strings.ContainsFunc(module, isOdd) || slices.Contains(strings.Split(module, "."), "") {
			return service.ToolPolicy{}, fmt.Errorf("--allow-import: %q is not a module's name; write one such as decimal", module)
		}
	}
	return service.ToolPolicy{Imports: f.imports, Grants: grants, ApprovesPure: f.approvesPure}, nil
}

// requireUsed refuses a grant that the one tool would not get.
func requireUsed(grants broker.Grants, lane string) error {
	for _, key := range slices.Sorted(maps.Keys(grants)) {
		if _, isUsed := grants.For(lane)[key]; !isUsed && lane == "" {
			return errors.New("--grant: a tool with a contract of its own is pure, and touches nothing; drop the grant, or choose a --lane")
		} else if !isUsed {
			return fmt.Errorf("--grant: the lane %s has no use for %s; `proofmark tool --help` lists each lane's grants", lane, key)
		}
	}
	return nil
}

// openToolroom is for the commands that ask no model, so that none fails on a model's settings.
func (run *invocation) openToolroom(cmd *cobra.Command, f *environmentFlags) (*service.Toolroom, error) {
	s, settings, err := run.openProject()
	if err == nil {
		err = f.inherit(cmd, settings)
	}
	if err != nil {
		return nil, err
	}
	return (&service.Desk{Service: s, Options: run.options(*f)}).OpenToolroom(service.ToolPolicy{}), nil
}

func oneTool(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("%s takes one tool's name; `proofmark tool list` has them", cmd.Name())
	}
	return nil
}
