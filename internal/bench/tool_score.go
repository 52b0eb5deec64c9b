package bench

import (
	"cmp"
	"slices"

	"proofmark/internal/core/verdict"
)

// ToolSchema names the shape of a ToolScorecard.
const ToolSchema = "proofmark.bench.tools/v1"

// ToolScorecard is the result of a benchmark of models on the lanes. Throughout, nil means unknown, which is not zero.
type ToolScorecard struct {
	Schema      string           `json:"schema"`
	Partial     bool             `json:"partial"`
	Stopped     verdict.Stop     `json:"stopped,omitempty"`
	Reason      string           `json:"stop_reason,omitempty"`
	Provider    string           `json:"provider"`
	Models      []string         `json:"models"`
	Lanes       []string         `json:"lanes"`
	Attempts    int              `json:"attempts"`   // the limit
	MaxTokens   int              `json:"max_tokens"` // of a reply
	Planned     int              `json:"planned_runs"`
	Spent       verdict.Usage    `json:"spent"` // with the run that was cut short
	Leaderboard []Standing       `json:"leaderboard"`
	Results     []ToolResult     `json:"results"`
	Settings    verdict.Settings `json:"settings"`
	Sandbox     string           `json:"sandbox"`
}

// Standing sums up a model's runs.
type Standing struct {
	Model    string  `json:"model"`
	Admitted int     `json:"admitted"`
	Measured int     `json:"measured"` // the lanes that were run, less those on which the provider failed
	Attempts int     `json:"attempts"`
	Seconds  float64 `json:"seconds"`
	verdict.Usage
}

// ExitCode does not depend on the score, only on whether all of it was measured.
func (s *ToolScorecard) ExitCode() int {
	if s.Partial || s.Unmeasured() > 0 {
		return verdict.ExitUndecided
	}
	return verdict.ExitAccepted
}

// Unmeasured counts the runs that the provider's failures spoiled.
func (s *ToolScorecard) Unmeasured() (runs int) {
	for _, result := range s.Results {
		if result.Outcome == ProviderFailed {
			runs++
		}
	}
	return runs
}

// Result is nil for a run that was not completed.
func (s *ToolScorecard) Result(model, lane string) *ToolResult {
	if at := slices.IndexFunc(s.Results, func(r ToolResult) bool { return r.Model == model && r.Lane == lane }); at >= 0 {
		return &s.Results[at]
	}
	return nil
}

// rank puts first the most lanes admitted, then the most measured, then the fewest attempts.
func (s *ToolScorecard) rank() {
	s.Leaderboard = nil
	for _, model := range s.Models {
		standing := Standing{Model: model, Usage: verdict.Free()}
		for _, result := range s.Results {
			if result.Model != model {
				continue
			}
			if result.Outcome == Admitted {
				standing.Admitted++
			}
			if result.Outcome != ProviderFailed {
				standing.Measured++
			}
			standing.Attempts += len(result.Attempts)
			standing.Seconds += result.Seconds
			standing.Usage = standing.Plus(result.Usage)
		}
		s.Leaderboard = append(s.Leaderboard, standing)
	}
	slices.SortStableFunc(s.Leaderboard, func(a, b Standing) int {
		return cmp.Or(b.Admitted-a.Admitted, b.Measured-a.Measured, a.Attempts-b.Attempts)
	})
}
