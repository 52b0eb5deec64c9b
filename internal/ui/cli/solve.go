package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"proofmark/internal/agent"
	"proofmark/internal/lang/languages"
)

const generatingHelp = `

A candidate is judged on a scratch copy of the project: by the spec, and then as
a diff would be, by the other specs, the tests and the gates. Nothing in the
work tree changes without --write, and then only if the patch is accepted.

To set a model, use one of:

    NEBIUS_API_KEY            Nemotron Nano, Super and Ultra on Nebius
    PROOFMARK_MODEL_URL       any OpenAI-compatible endpoint, with
                              PROOFMARK_MODEL_KEY and PROOFMARK_MODELS=small,large
    PROOFMARK_MODEL_COMMAND   a program that answers the prompt on its stdin

Exit codes: 0 accepted, 1 the last candidate failed, 2 usage error, unreadable
input or a patch that could not be written, 3 undecided or short of --require.`

const solveHelp = `Solve writes code for a task in words, and repairs it until the verifier accepts.
With - as the task, it reads the words from stdin.

The spec comes first: yours, or one that a model writes and you approve. It is
then frozen, and the model that writes the code never sees its oracle. Against
a spec that nobody approved, the best status is SUPPORTED.

The code may be Python, Go, JavaScript or TypeScript, by the extension of --out
or by --language. A Python spec judges any of them, which makes a verified port.

With TAVILY_API_KEY set, the task is also sent to a web search.`

const fixHelp = `Fix repairs a file until it meets its spec, and prints the patch.

In Python it first searches for small edits, which needs no model and costs
nothing. If none will do, and in Go, JavaScript and TypeScript, it asks a model,
with the calls that break the code.`

func (run *invocation) solveCommand() *cobra.Command {
	var f generatingFlags
	var specs, files []string
	cmd := &cobra.Command{
		Use:   `solve "TASK"`,
		Short: "Write code for a task, and repair it until it is accepted",
		Long:  solveHelp + generatingHelp,
		Example: `  proofmark solve "the median of a list of integers" --spec stats_spec.py --write
  proofmark solve "slugify(title), for URLs" --out slugs.py --max-cost 0.05
  proofmark solve "port it to Go" --spec stats.py --out stats.go`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			task, err := taskOf(args)
			if err != nil {
				return err
			}
			targets, err := pairUp(files, specs)
			if err != nil {
				return err
			}
			return run.generate(cmd, &f, task, targets)
		},
	}
	cmd.Flags().StringArrayVar(&specs, "spec", nil, "the spec `FILE` (default: the one beside --out, else a model writes one)")
	cmd.Flags().StringArrayVar(&files, "out", nil, "the `FILE` to write or change (default: NAME.py for NAME_spec.py); repeat both for several")
	registerLanguage(cmd, &f.language, "the language to write in, with no --out (default: the spec's, or python)")
	f.register(cmd)
	cobra.CheckErr(errors.Join(cmd.MarkFlagFilename("spec", languages.Extensions()...), cmd.MarkFlagFilename("out", languages.Extensions()...)))
	return cmd
}

func taskOf(args []string) (string, error) {
	if len(args) != 1 {
		return "", errors.New("solve takes one task; put its words in quotes, as in `proofmark solve \"the median of a list\"`")
	}
	task := args[0]
	if task == "-" {
		text, err := io.ReadAll(io.LimitReader(os.Stdin, 2*agent.MaxTaskBytes))
		if err != nil {
			return "", fmt.Errorf("the task cannot be read from stdin (%w); give it as an argument", err)
		}
		task = string(text)
	}
	if strings.TrimSpace(task) == "" {
		return "", errors.New("the task is empty; say in words what to write")
	}
	return task, nil
}

// pairUp gives the first spec to the first file, and so on.
func pairUp(files, specs []string) ([]agent.Target, error) {
	if len(files) > 0 && len(specs) > 0 && len(files) != len(specs) {
		return nil, errors.New("--out and --spec are paired in order; give as many of one as of the other, or only one of the two")
	}
	targets := make([]agent.Target, max(len(files), len(specs)))
	var fileErr, specErr error
	for i := range targets {
		if len(files) > 0 {
			targets[i].File, fileErr = parsePath(files[i])
		}
		if len(specs) > 0 {
			targets[i].Spec, specErr = parsePath(specs[i])
		}
		if fileErr != nil {
			return nil, fmt.Errorf("--out: %w", fileErr)
		} else if specErr != nil {
			return nil, fmt.Errorf("--spec: %w", specErr)
		}
	}
	return targets, nil
}

func (run *invocation) fixCommand() *cobra.Command {
	var f generatingFlags
	var spec string
	cmd := &cobra.Command{
		Use:   "fix FILE",
		Short: "Repair a file until it meets its spec",
		Long:  fixHelp + generatingHelp,
		Example: `  proofmark fix stats.py --no-model
  proofmark fix fast.py --spec slow.py --write
  proofmark fix port.ts --spec original.py`,
		ValidArgsFunction: cobra.FixedCompletions(languages.Extensions(), cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("fix takes one file; name it, as in `proofmark fix stats.py`")
			}
			return run.generate(cmd, &f, "", []agent.Target{{File: args[0], Spec: spec}})
		},
	}
	cmd.Flags().Var(parsed(&spec, "FILE", parsePath), "spec", "the spec or plain reference (default: NAME_spec.py beside FILE)")
	f.register(cmd)
	cobra.CheckErr(cmd.MarkFlagFilename("spec", languages.Extensions()...))
	return cmd
}
