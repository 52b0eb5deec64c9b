package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway/broker"
	"proofmark/internal/report"
	"proofmark/internal/service"
)

func (run *invocation) toolCallCommand() *cobra.Command {
	var environment environmentFlags
	cmd := &cobra.Command{
		Use:   "call NAME JSON",
		Short: "Call an admitted tool",
		Long: `Call gives a tool one request, a JSON object, or with - reads that from stdin.
It prints {"result": ...} and exits with 0, or {"refused": "why"} and exits with 1.`,
		Example:           `  proofmark tool call bounded_evaluate '{"expression": "x * 7", "variables": {"x": 6}}'`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New(`call takes a tool's name and a request, as in: proofmark tool call mask_pii '{"text": "..."}'`)
			}
			request := []byte(args[1])
			if args[1] == "-" {
				var err error
				if request, err = io.ReadAll(io.LimitReader(os.Stdin, service.MaxOrderBytes+1)); err != nil {
					return fmt.Errorf("the request cannot be read from stdin (%w); give it as an argument", err)
				}
			}
			room, err := run.openToolroom(cmd, &environment)
			if err != nil {
				return err
			}
			defer room.Close()
			result, err := room.Call(cmd.Context(), args[0], []byte(strings.TrimPrefix(string(request), "\uFEFF")))
			if refusal, is := errors.AsType[broker.Refusal](err); is {
				run.exitCode = verdict.ExitFailed
				return report.JSON(run.stdout, map[string]string{"refused": string(refusal)})
			} else if err != nil {
				return err
			}
			return report.JSON(run.stdout, map[string]json.RawMessage{"result": result})
		},
	}
	cmd.Flags().Bool("json", false, "print an error as JSON too")
	environment.register(cmd)
	return cmd
}
