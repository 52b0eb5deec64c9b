package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/report"
)

type verifyFlags struct {
	keys       keysFlag
	checkpoint string
	json       bool
}

func (run *invocation) verifyCommand() *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check that no recorded run was edited, removed or reordered",
		Long: `Verify checks every entry, source, index and signature. It trusts your own key and
those given with --key. Only with a checkpoint that was kept elsewhere can it
tell that the newest entries were cut off, or that a key's holder rewrote the log.

Exit codes: 0 the log is whole, 1 it is not, 2 usage error or unreadable input.`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return run.verify(cmd, f) },
	}
	cmd.Flags().BoolVar(&f.json, "json", false, "print the result as JSON")
	cmd.Flags().Var(parsed(&f.checkpoint, "FILE", parsePath), "checkpoint", "a kept checkpoint that the log must extend")
	f.keys.register(cmd)
	return cmd
}

func (run *invocation) verify(cmd *cobra.Command, f verifyFlags) error {
	kept, err := readCheckpoint(f.checkpoint)
	if err != nil {
		return err
	}
	s, _, err := run.openProject()
	if err != nil {
		return err
	}
	audit, err := s.Verify(cmd.Context(), f.keys, kept)
	if err != nil {
		return err
	}
	if !audit.Whole {
		run.exitCode = verdict.ExitFailed
	}
	if f.json {
		return report.JSON(run.stdout, audit)
	}
	_, err = fmt.Fprint(run.stdout, auditText(audit, kept, paletteFor(run.stdout)))
	return err
}

func auditText(audit *ledger.Audit, kept *ledger.Checkpoint, palette report.Palette) string {
	path := report.Printable(audit.Ledger)
	if !audit.Whole {
		return fmt.Sprintf("%s  %s\n\n  ledger  %s\n  cure    %s\n",
			palette.Status(verdict.Failed, "FAILED"), report.Printable(audit.Fault.Error()), path, audit.Fault.Cure)
	}
	ok := palette.Status(verdict.Verified, "ok")
	if audit.Entries == 0 {
		return fmt.Sprintf("%s  no run is recorded in %s\n", ok, path)
	}
	scope := "only --checkpoint can show that none was cut off the end"
	if kept != nil {
		scope = "the log extends the checkpoint, which ends at entry " + report.Number(int(kept.Size))
	}
	return fmt.Sprintf("%s  %s in %s, whole and signed by a trusted key\n    %s\n", ok, countEntries(audit.Entries), path, palette.Quiet(scope))
}

func countEntries(n int64) string {
	if n == 1 {
		return "1 entry"
	}
	return report.Number(int(n)) + " entries"
}

// readCheckpoint takes either form that `ledger checkpoint` prints. With no path it returns nil.
func readCheckpoint(path string) (*ledger.Checkpoint, error) {
	if path == "" {
		return nil, nil
	}
	text, err := readNote(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the checkpoint %s (%w); check the path", path, ledger.Cause(err))
	}
	var printed struct{ Note string }
	if json.Unmarshal([]byte(text), &printed) == nil {
		text = printed.Note
	}
	kept, err := ledger.ParseCheckpoint(text)
	if err != nil {
		return nil, fmt.Errorf("%s is %w; name a file that holds what `proofmark ledger checkpoint` printed", path, err)
	}
	return &kept, nil
}

func (run *invocation) checkpointCommand() *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "checkpoint",
		Short: "Print the log's signed head, to keep elsewhere",
		Long: `Checkpoint verifies the ledger and prints its signed head. Keep that where those
who can change the ledger cannot, and pass it to verify --checkpoint later.`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, _, err := run.openProject()
			if err != nil {
				return err
			}
			head, err := s.Checkpoint(cmd.Context(), f.keys)
			if err != nil {
				return err
			}
			if f.json {
				return report.JSON(run.stdout, head)
			}
			_, err = fmt.Fprint(run.stdout, head.Note)
			return err
		},
	}
	cmd.Flags().BoolVar(&f.json, "json", false, "print the checkpoint as JSON")
	f.keys.register(cmd)
	return cmd
}
