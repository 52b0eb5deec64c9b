package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/report"
)

const (
	defaultListLimit = 20
	maxListedNames   = 3
)

type listFlags struct {
	filter                  ledger.Filter
	accepted, refused, json bool
	since                   string
}

func (run *invocation) listCommand() *cobra.Command {
	f := listFlags{filter: ledger.Filter{Limit: defaultListLimit}}
	cmd := &cobra.Command{
		Use:               "list",
		Short:             "List the recorded runs, newest first",
		Example:           "  proofmark ledger list --refused --file stats.py --since 2d",
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return run.list(cmd, f) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&f.json, "json", false, "print the runs as a JSON array")
	flags.Var(parsed(&f.filter.Status, "STATUS", parseStatus), "status", "only runs with this status")
	flags.BoolVar(&f.accepted, "accepted", false, "only accepted runs")
	flags.BoolVar(&f.refused, "refused", false, "only refused runs")
	flags.StringVar(&f.filter.Subject, "subject", "", "only runs that judged the function `NAME`")
	flags.Var(parsed(&f.filter.File, "FILE", parsePath), "file", "only runs with this among their sources")
	flags.StringVar(&f.since, "since", "", "only runs begun since `WHEN`: an age such as 90m or 2d, a date or a time")
	flags.StringVar(&f.filter.Before, "before", "", "only runs recorded before the run `ID`")
	flags.Var(parsed(&f.filter.Limit, "N", parseLimit), "limit", "the most runs to list; 0 lists all")
	completeWith(cmd, "status", statusNames()...)
	return cmd
}

func (run *invocation) list(cmd *cobra.Command, f listFlags) (err error) {
	if f.accepted && f.refused {
		return errors.New("no run is both accepted and refused; drop --accepted or --refused")
	}
	if f.accepted || f.refused {
		f.filter.Accepted = &f.accepted
	}
	if cmd.Flags().Changed("since") {
		if f.filter.Since, err = ledger.ParseSince(f.since, time.Now()); err != nil {
			return fmt.Errorf("--since: %w", err)
		}
	}
	s, _, err := run.openProject()
	if err != nil {
		return err
	}
	runs, more, err := s.List(cmd.Context(), f.filter)
	switch {
	case err != nil:
		return err
	case f.json:
		err = report.JSON(run.stdout, runs)
	case len(runs) > 0:
		err = run.printRuns(runs)
	case f.filter == ledger.Filter{Limit: f.filter.Limit}:
		run.remark("no run is recorded here yet")
	default:
		run.remark("no recorded run matches")
	}
	if more {
		run.remark(fmt.Sprintf("there are older runs; add --before %.8s, or --limit 0 for all", runs[len(runs)-1].ID))
	}
	return err
}

func (run *invocation) printRuns(runs []ledger.Summary) error {
	table := tabwriter.NewWriter(run.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSTARTED\tSTATUS\tVERDICT\tFILE\tSUBJECTS")
	for _, r := range runs {
		decision, subjects := "refused", strings.Join(r.Subjects[:min(len(r.Subjects), maxListedNames)], ", ")
		if r.Accepted {
			decision = "accepted"
		}
		if rest := len(r.Subjects) - maxListedNames; rest > 0 {
			subjects += fmt.Sprintf(" and %d more", rest)
		}
		if r.ReplayOf != "" {
			subjects += fmt.Sprintf(" (replay of %.8s)", r.ReplayOf)
		}
		cells := []string{fmt.Sprintf("%.8s", r.ID), r.Started.Local().Format(time.DateTime), string(r.Status), decision, r.File, subjects}
		for i, cell := range cells {
			cells[i] = report.Printable(report.Clip(cell, 200))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

func statusNames() (names []string) {
	for _, status := range ledger.Statuses {
		names = append(names, strings.ToLower(string(status)))
	}
	return names
}

func parseStatus(text string) (verdict.Status, error) {
	status := verdict.Status(strings.ToUpper(strings.ReplaceAll(text, "-", "_")))
	if !slices.Contains(ledger.Statuses, status) {
		return "", fmt.Errorf("%q is not a status; use one of %s", text, strings.Join(statusNames(), ", "))
	}
	return status, nil
}

func parseLimit(text string) (int, error) {
	limit, err := strconv.Atoi(text)
	if err != nil || limit < 0 {
		return 0, fmt.Errorf("%q is not a limit; write a whole number, or 0 for all", text)
	}
	return limit, nil
}
