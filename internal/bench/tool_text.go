package bench

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"proofmark/internal/core/verdict"
	"proofmark/internal/report"
)

const maxShownReason = 300

// Text writes each run's attempts, and then the leaderboard, which so stays on the screen.
func (s *ToolScorecard) Text(w io.Writer) error {
	var text bytes.Buffer
	for _, result := range s.Results {
		fmt.Fprintln(&text, result.line())
		for _, a := range result.Attempts {
			fmt.Fprintf(&text, "  %d  %-15s  %-10s  reply in %s, tokens %s, cost %s\n",
				a.Number, a.Outcome.Words(), a.Status, duration(a.Latency), tokensIfKnown(a.Tokens), dollarsIfKnown(a.Cost))
			if a.Outcome != Admitted {
				fmt.Fprintf(&text, "     %s\n", report.Printable(report.Clip(a.Reason, maxShownReason)))
			}
		}
		fmt.Fprintln(&text)
	}

	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "model\tadmitted\t%s\ttime\ttokens\tcost\n", strings.Join(s.Lanes, "\t"))
	for _, standing := range s.Leaderboard {
		fmt.Fprintf(table, "%s\t%d of %d\t", report.Printable(standing.Model), standing.Admitted, standing.Measured)
		for _, lane := range s.Lanes {
			fmt.Fprintf(table, "%s\t", s.Result(standing.Model, lane).Cell())
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", duration(standing.Seconds), tokensIfKnown(standing.Tokens), dollarsIfKnown(standing.Cost))
	}
	if err := table.Flush(); err != nil {
		return err
	}

	fmt.Fprintf(&text, "\n%s of at most %s (%s); total cost %s\n",
		counted(len(s.Results), "run"), counted(s.Attempts, "attempt"), report.Printable(s.Provider), dollarsIfKnown(s.Spent.Cost))
	if runs := s.Unmeasured(); runs > 0 {
		fmt.Fprintf(&text, "The provider failed in %s, which no score counts.\n", counted(runs, "run"))
	}
	if s.Partial {
		writePartial(&text, len(s.Results), s.Planned, s.Reason)
	}
	_, err := text.WriteTo(w)
	return err
}

// Cell is a run, which may be nil, as the leaderboard has it.
func (r *ToolResult) Cell() string {
	switch {
	case r == nil:
		return "not run"
	case r.Outcome == Admitted:
		return fmt.Sprint("attempt ", len(r.Attempts))
	default:
		return r.Outcome.Words()
	}
}

func (r *ToolResult) line() string {
	return fmt.Sprintf("%s, %s: %s after %s, %s", r.Lane, report.Printable(r.Model), r.Outcome.Words(), counted(len(r.Attempts), "attempt"), duration(r.Seconds))
}

func tokensIfKnown(tokens *verdict.Tokens) string {
	if tokens == nil {
		return unknown
	}
	return report.Number(tokens.Prompt + tokens.Completion)
}
