package web

import (
	"fmt"
	"slices"

	"proofmark/internal/bench"
	"proofmark/internal/core/verdict"
	"proofmark/internal/report"
)

func (r benchRecord) toolScore() string {
	best := r.Tools.Leaderboard[0]
	words := fmt.Sprintf("%s of %s admitted", number(best.Admitted), count(best.Measured, "lane"))
	if len(r.Tools.Leaderboard) > 1 {
		words += " for the best of " + count(len(r.Tools.Leaderboard), "model")
	}
	if r.Tools.ExitCode() != verdict.ExitAccepted {
		words += " (partial)"
	}
	return words
}

// toolRun is a cell of the leaderboard, and the attempts that it leads to.
type toolRun struct {
	*bench.ToolResult // nil if it was not completed
	ID                string
}

type toolStanding struct {
	bench.Standing
	Runs []toolRun // one for each lane
}

func (r benchRecord) Leaderboard() (rows []toolStanding) {
	for i, standing := range r.Tools.Leaderboard {
		row := toolStanding{Standing: standing}
		for j, lane := range r.Tools.Lanes {
			row.Runs = append(row.Runs, toolRun{r.Tools.Result(standing.Model, lane), fmt.Sprintf("attempts-%d-%d", i+1, j+1)})
		}
		rows = append(rows, row)
	}
	return rows
}

func (s toolStanding) Completed() []toolRun {
	return slices.DeleteFunc(slices.Clone(s.Runs), func(run toolRun) bool { return run.ToolResult == nil })
}

func (benchRecord) Tone(outcome bench.ToolOutcome) string {
	return map[bench.ToolOutcome]string{bench.Admitted: "good", bench.Refused: "bad", bench.OutOfTime: "warn", bench.ProviderFailed: "warn"}[outcome]
}

func (benchRecord) Spending(usage verdict.Usage) string { return report.Spending(usage) }

func (benchRecord) AllTokens(tokens *verdict.Tokens) string {
	if tokens == nil {
		return "unknown"
	}
	return number(tokens.Prompt + tokens.Completion)
}
