package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/report"
)

const maxURLBytes = 16 << 10

type copyFlags struct {
	keys keysFlag
	from string
	json bool
}

func (run *invocation) copyCommand() *cobra.Command {
	var f copyFlags
	cmd := &cobra.Command{
		Use:   "copy [URL | -]",
		Short: "Copy a SQLite ledger into PostgreSQL",
		Long: `Copy verifies the project's ledger and copies it into PostgreSQL byte for byte, so
its signatures and kept checkpoints hold there too. It copies all or nothing. A
target that holds the start of this log gets the rest; one with another is refused.

Other users of this machine can read a command's arguments. To keep a password out
of them, give no URL and set ` + ledger.DatabaseVariable + `, or give - and send it on stdin.`,
		Example: `  proofmark ledger copy postgres://proofmark@db.example.com/proofmark
  proofmark ledger copy - --from old.db < url.txt`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, args []string) error { return run.copyLedger(cmd, args, f) },
	}
	cmd.Flags().StringVar(&f.from, "from", "", "the SQLite `FILE` to copy, in place of the project's ledger")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the result as JSON")
	f.keys.register(cmd)
	return cmd
}

func (run *invocation) copyLedger(cmd *cobra.Command, args []string, f copyFlags) error {
	s, _, err := run.openProject()
	if err != nil {
		return err
	}
	target, err := copyTarget(args, s.Database, cmd.InOrStdin())
	if err != nil {
		return err
	}
	if ledger.IsURL(f.from) {
		return errors.New("--from is a URL; name a SQLite file, or use pg_dump to move a ledger between servers")
	}
	if f.from == "" && !ledger.IsURL(s.Database) {
		f.from = s.Database
	}
	source, err := ledger.Locate(s.Root, f.from)
	if err != nil {
		return err
	}
	trusted, err := s.Keys.Trusted(f.keys)
	if err != nil {
		return err
	}
	copied, err := source.CopyTo(cmd.Context(), target, trusted)
	if err != nil {
		return err
	}
	if f.json {
		return report.JSON(run.stdout, copied)
	}
	_, err = fmt.Fprintf(run.stdout, "%s  copied %s from %s\n    %s holds %s, whole and signed by a trusted key\n",
		paletteFor(run.stdout).Status(verdict.Verified, "ok"), countEntries(copied.Copied), report.Printable(copied.From),
		report.Printable(copied.To), countEntries(copied.Entries))
	return err
}

// copyTarget repeats no argument, since any may hold a password.
func copyTarget(args []string, variable string, stdin io.Reader) (*ledger.Ledger, error) {
	var url, origin string
	switch {
	case len(args) > 1:
		return nil, errors.New("copy takes one URL; put it in quotes, and name a file to copy with --from")
	case len(args) == 0 && !ledger.IsURL(variable):
		return nil, fmt.Errorf("copy needs a PostgreSQL URL; give one, or - to read it from stdin, or set %s", ledger.DatabaseVariable)
	case len(args) == 0:
		url, origin = variable, ledger.DatabaseVariable
	case args[0] == "-":
		line, err := bufio.NewReader(io.LimitReader(stdin, maxURLBytes)).ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("cannot read stdin (%w); set %s instead", err, ledger.DatabaseVariable)
		}
		url, origin = strings.TrimSpace(line), "the first line of stdin"
	default:
		url, origin = args[0], "the target"
	}
	target, err := ledger.AtURL(url)
	if err != nil {
		return nil, fmt.Errorf("%s %w", origin, err)
	}
	return target, nil
}
