package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway/lanes"
	"proofmark/internal/lang/languages"
	"proofmark/internal/ledger"
	"proofmark/internal/project"
	"proofmark/internal/service"
	"proofmark/internal/verify"
)

const admittingHelp = `

The tool takes the place of any of its name. It is pinned by the hashes of its
code and its contract, and by the ledger's entry, which also holds its grants.

Exit codes: 0 admitted, 1 failed, 2 usage error or unreadable input,
3 undecided, or waiting for approval.`

// admittingFlags are those of both ways to get a tool.
type admittingFlags struct {
	generatingFlags
	policyFlags
	lane, spec, name string
}

func (f *admittingFlags) register(cmd *cobra.Command) {
	var names []string
	for _, lane := range lanes.All() {
		names = append(names, lane.Name)
	}
	cmd.Flags().Var(parsed(&f.lane, "NAME", parseLane), "lane", "a built-in contract: reader, sql, api, logger, pii or evaluator")
	cmd.Flags().Var(parsed(&f.spec, "FILE", parsePath), "spec", "a contract of your own, for a pure tool")
	cmd.Flags().StringVar(&f.name, "name", "", "the tool's `NAME` (default: the function's)")
	completeWith(cmd, "lane", names...)
	f.policyFlags.register(cmd)
	f.judgingFlags.register(cmd)
	cmd.Flags().Var(parsed(&f.settings.Require, "LEVEL", parseToolRequirement), "require", "the evidence needed: proven or verified")
	f.outputFlags.register(cmd)
}

func parseLane(text string) (string, error) {
	lane, err := lanes.Find(text)
	return lane.Name, err
}

func parseToolRequirement(text string) (verdict.Status, error) {
	if status, err := verdict.ParseRequirement(text); err == nil && status.Reaches(verdict.Verified) {
		return status, nil
	}
	return "", fmt.Errorf("%q is not enough evidence for a tool; use proven or verified", text)
}

func (run *invocation) toolAdmitCommand() *cobra.Command {
	var f admittingFlags
	cmd := &cobra.Command{
		Use:   "admit [FILE]",
		Short: "Judge a file against a contract, and register it as a tool",
		Long: `Admit holds a file to the global invariants, and then checks it against a lane's
contract or your own. With a lane and no FILE, it takes the lane's own code.` + admittingHelp,
		Example: `  proofmark tool admit --lane api --grant host=api.example.com
  proofmark tool admit slugs.py --spec slugs_spec.py`,
		ValidArgsFunction: cobra.FixedCompletions([]string{"py"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) > 1:
				return errors.New("admit takes one file; name only that")
			case (f.lane == "") == (f.spec == ""):
				return errors.New("a tool has one contract; give --lane or --spec")
			case len(args) == 0 && f.lane == "":
				return errors.New("only a lane has code of its own; name the file, or have one written with `proofmark tool synth`")
			case len(args) == 0:
				return run.admit(cmd, &f, service.ToolOrder{NoModel: true})
			}
			code, err := readSource(args[0])
			if err != nil {
				return err
			}
			return run.admit(cmd, &f, service.ToolOrder{Code: &code, CodeName: args[0], NoModel: true})
		},
	}
	f.register(cmd)
	return cmd
}

func (run *invocation) toolSynthCommand() *cobra.Command {
	var f admittingFlags
	cmd := &cobra.Command{
		Use:   `synth ["INTENT"]`,
		Short: "Have a model write a tool, until it is admitted",
		Long: `Synth has a model write a tool for a lane, for your spec, or for an intent in
words, and feeds each counterexample back. With no model set, a lane gets its
own code.

For an intent, a model first drafts the contract. Until you approve that, here
or with proofmark tool approve, the tool cannot be called.` + admittingHelp,
		Example: `  proofmark tool synth --lane logger --grant log=agent.log
  proofmark tool synth "roman(n), the Roman numeral of 1 to 3999"`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			order := service.ToolOrder{NoModel: f.noModel}
			switch isNamed := f.lane != "" || f.spec != ""; {
			case len(args) > 1:
				return errors.New("synth takes one intent; put its words in quotes")
			case f.lane != "" && f.spec != "", isNamed == (len(args) == 1):
				return errors.New("a tool has one contract; give --lane, --spec or an intent in words, and only one of them")
			case !isNamed:
				if order.Intent, err = taskOf(args); err != nil {
					return err
				}
			}
			return run.admit(cmd, &f, order)
		},
	}
	f.register(cmd)
	f.registerModel(cmd)
	return cmd
}

func (run *invocation) admit(cmd *cobra.Command, f *admittingFlags, order service.ToolOrder) error {
	s, settings, err := run.openProject()
	if err != nil {
		return err
	}
	policy, err := f.policy()
	if err != nil {
		return err
	}
	if err := errors.Join(requireUsed(policy.Grants, f.lane), f.inherit(cmd, settings)); err != nil {
		return err
	}
	order.Name, order.Lane, order.ContractName, order.Settings = f.name, f.lane, f.spec, f.settings
	if f.spec != "" {
		if order.Contract, err = readSource(f.spec); err != nil {
			return err
		}
	}
	desk := &service.Desk{Service: s, Options: run.options(f.environmentFlags)}
	if !order.NoModel {
		if desk.Agent, err = run.job(cmd, &f.generatingFlags, settings, ""); err != nil {
			return err
		}
	}
	if !order.NoModel && desk.Agent.Models == nil && f.lane != "" {
		run.remark("no model is set, so the lane's own code is judged")
	}
	out, err := run.outlet(s, f.outputFlags, f.json, formatText, keepsake{order.CodeName, judgedSource}, keepsake{f.spec, judgedSource})
	if err != nil {
		return err
	}
	room := desk.OpenToolroom(policy)
	defer room.Close()
	return run.concludeAdmission(out, func(listener service.Listener) (*verdict.Report, error) {
		listener.Approve = run.approval(&f.generatingFlags)
		return room.Admit(cmd.Context(), order, listener)
	})
}

// concludeAdmission exits with 0 only for a tool that can now be called.
func (run *invocation) concludeAdmission(out *outlet, admit func(service.Listener) (*verdict.Report, error)) error {
	teller := &teller{stream: run.stderr}
	result, err := admit(service.Listener{
		Events: teller.hear, Progress: func(p verify.Progress) { teller.show(step{p.Subject, p.Inputs, "inputs", p.Fraction}) },
	})
	if teller.wipe(); err != nil {
		return err
	}
	return out.conclude(result)
}

func (run *invocation) toolApproveCommand() *cobra.Command {
	var environment environmentFlags
	var digest string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "approve NAME",
		Short: "Approve a waiting tool's contract, and admit it",
		Long: `Approve gives your word that a contract which a model or an agent wrote says what
you want. Read it first, with proofmark tool show. The tool is then judged again.
To decline it, revoke it.`,
		Args:              oneTool,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			room, err := run.openToolroom(cmd, &environment)
			if err != nil {
				return err
			}
			defer room.Close()
			out, err := run.outlet(room.Desk.Service, outputFlags{}, asJSON, formatText)
			if err != nil {
				return err
			}
			return run.concludeAdmission(out, func(listener service.Listener) (*verdict.Report, error) {
				return room.Approve(cmd.Context(), args[0], digest, listener)
			})
		},
	}
	cmd.Flags().StringVar(&digest, "sha256", "", "refuse unless the contract has this `HASH`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	environment.register(cmd)
	return cmd
}

// readSource reads one byte past the limit, so that whoever takes the text can refuse it.
func readSource(path string) (string, error) {
	if languages.Known(path) != nil && !project.IsPython(path) {
		return "", fmt.Errorf("%s is %s, and tools and their contracts are Python; name a Python file, or judge this one with `proofmark check`", path, languages.Of(path).Title)
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a file; name a Python file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot read %s (%w); check the path", path, ledger.Cause(err))
	}
	defer file.Close()
	source, err := io.ReadAll(io.LimitReader(file, service.MaxSourceBytes+1))
	return string(source), err
}
