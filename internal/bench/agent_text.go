package bench

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"proofmark/internal/report"
)

const (
	unknown = "unknown"
	nothing = "-" // there is nothing to divide by
)

// Text writes a line for each task, then the strategies' figures, then what was run.
func (s *AgentScorecard) Text(w io.Writer) error {
	var text bytes.Buffer
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	s.writeTasks(table)
	fmt.Fprintln(table, "\nfor each task\taccepted\tpass rate\ttime\tattempts\ttokens\tcost")
	for _, score := range s.Strategies {
		rate := nothing
		if score.PassRate != nil {
			rate = percent(*score.PassRate)
		}
		fmt.Fprintf(table, "%s\t%d of %d\t%s\t%s\n", score.Strategy, score.Accepted, score.Runs, rate, score.PerTask.cells())
	}
	fmt.Fprintln(table, "\nfor each accepted task\ttime\tattempts\ttokens\tcost")
	for _, score := range s.Strategies {
		fmt.Fprintf(table, "%s\t%s\n", score.Strategy, score.PerAccepted.cells())
	}
	s.writeRepeats(table)
	if err := table.Flush(); err != nil {
		return err
	}

	fmt.Fprintf(&text, "\n%s on %s (%s); total cost %s\n",
		counted(len(s.Results), "run"), report.Printable(strings.Join(s.Tiers, ", ")), report.Printable(s.Provider), dollarsIfKnown(s.Spent.Cost))
	if s.Partial {
		writePartial(&text, len(s.Results), s.Planned, s.Reason)
	}
	_, err := text.WriteTo(w)
	return err
}

func writePartial(w io.Writer, completed, planned int, reason string) {
	fmt.Fprintf(w, "PARTIAL  %d of %d runs were completed: %s\n", completed, planned, report.Printable(reason))
}

func (s *AgentScorecard) writeTasks(table io.Writer) {
	type cell struct {
		task     string
		strategy Strategy
	}
	var tasks []string
	runs, accepted := map[cell]int{}, map[cell]int{}
	for _, result := range s.Results {
		if result.Repeat == 1 && result.Strategy == s.Strategies[0].Strategy {
			tasks = append(tasks, result.Task)
		}
		if runs[cell{result.Task, result.Strategy}]++; result.Accepted {
			accepted[cell{result.Task, result.Strategy}]++
		}
	}
	fmt.Fprint(table, "accepted")
	for _, score := range s.Strategies {
		fmt.Fprintf(table, "\t%s", score.Strategy)
	}
	for _, task := range tasks {
		fmt.Fprintf(table, "\n%s", report.Printable(task))
		for _, score := range s.Strategies {
			fmt.Fprintf(table, "\t%d of %d", accepted[cell{task, score.Strategy}], runs[cell{task, score.Strategy}])
		}
	}
	fmt.Fprintln(table)
}

func (s *AgentScorecard) writeRepeats(table io.Writer) {
	heading := "\nacross repeats\trepeats\tfigure\tmean\tbest\tspread\n"
	for _, score := range s.Strategies {
		if score.Across == nil {
			continue
		}
		row := func(figure string, spread *Spread, format func(float64) string) {
			cells := []string{unknown, unknown, unknown}
			if spread != nil {
				cells = []string{format(spread.Mean), format(spread.Best), format(spread.Spread)}
			}
			fmt.Fprintf(table, "%s%s\t%d\t%s\t%s\n", heading, score.Strategy, len(score.Repeats), figure, strings.Join(cells, "\t"))
			heading = ""
		}
		row("pass rate", score.Across.PassRate, percent)
		row("time for each task", score.Across.Seconds, duration)
		row("cost for each accepted", score.Across.Cost, dollars)
	}
}

func (e *Effort) cells() string {
	if e == nil {
		return strings.Repeat(nothing+"\t", 3) + nothing
	}
	tokens := unknown
	if e.Tokens != nil {
		tokens = report.Number(int(math.Round(*e.Tokens)))
	}
	return fmt.Sprintf("%s\t%.2f\t%s\t%s", duration(e.Seconds), e.Attempts, tokens, dollarsIfKnown(e.Cost))
}

// line is a run's line of progress.
func (r AgentResult) line() string {
	outcome := "not accepted"
	if r.Accepted {
		outcome = "accepted"
	}
	return fmt.Sprintf("%s, %s: %s (%s) after %s, %s", r.Task, r.Strategy, outcome, r.Status, counted(len(r.Attempts), "attempt"), duration(r.Seconds))
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return report.Number(n) + " " + noun
}

func percent(share float64) string    { return fmt.Sprintf("%.1f%%", 100*share) }
func duration(seconds float64) string { return fmt.Sprintf("%.1fs", seconds) }

// dollars keeps three digits of a small amount, which must not look free.
func dollars(amount float64) string {
	decimals := 2
	if amount > 0 {
		decimals = max(decimals, 2-int(math.Floor(math.Log10(amount))))
	}
	return fmt.Sprintf("$%.*f", min(decimals, 9), amount)
}

func dollarsIfKnown(amount *float64) string {
	if amount == nil {
		return unknown
	}
	return dollars(*amount)
}
