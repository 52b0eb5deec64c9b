package bench

import (
	"slices"

	"proofmark/internal/core/verdict"
)

// AgentSchema names the shape of an AgentScorecard.
const AgentSchema = "proofmark.bench.agent/v1"

// AgentScorecard is the result of a benchmark of the agent. Throughout, nil means unknown, which is not zero.
type AgentScorecard struct {
	Schema     string           `json:"schema"`
	Partial    bool             `json:"partial"`
	Stopped    verdict.Stop     `json:"stopped,omitempty"`
	Reason     string           `json:"stop_reason,omitempty"`
	Provider   string           `json:"provider"`
	Tiers      []string         `json:"tiers"`
	Tasks      int              `json:"tasks"`
	Repeats    int              `json:"repeats"`
	Attempts   int              `json:"attempts"` // the limit
	Planned    int              `json:"planned_runs"`
	Spent      verdict.Usage    `json:"spent"` // with the run that was cut short
	Strategies []StrategyScore  `json:"strategies"`
	Results    []AgentResult    `json:"results"`
	Settings   verdict.Settings `json:"settings"`
	Sandbox    string           `json:"sandbox"`
}

// StrategyScore has the figures of all of a strategy's runs, and of each repeat that it completed.
type StrategyScore struct {
	Strategy Strategy `json:"strategy"`
	Figures
	Repeats []Figures `json:"repeats"`
	Across  *Across   `json:"across_repeats,omitempty"` // if there are two or more
}

// Figures sum up some runs. What refused runs spent is charged to the accepted ones.
type Figures struct {
	Runs        int      `json:"runs"`
	Accepted    int      `json:"accepted"`
	PassRate    *float64 `json:"pass_rate"`
	PerTask     *Effort  `json:"per_task"`
	PerAccepted *Effort  `json:"per_accepted"`
}

// Effort is a mean over runs.
type Effort struct {
	Seconds  float64  `json:"seconds"`         // from the task to its verdict
	Latency  float64  `json:"latency_seconds"` // the part spent waiting for models
	Attempts float64  `json:"attempts"`
	Tokens   *float64 `json:"tokens"`
	Cost     *float64 `json:"cost_usd"`
}

// Across compares repeats.
type Across struct {
	PassRate *Spread `json:"pass_rate"`
	Seconds  *Spread `json:"seconds_per_task"`
	Cost     *Spread `json:"cost_usd_per_accepted"`
}

// Spread describes one figure. Its own spread is the distance from the best to the worst.
type Spread struct {
	Mean   float64 `json:"mean"`
	Best   float64 `json:"best"`
	Spread float64 `json:"spread"`
}

// ExitCode does not depend on the score: a model that fails its tasks has still been measured.
func (s *AgentScorecard) ExitCode() int {
	if s.Partial {
		return verdict.ExitUndecided
	}
	return verdict.ExitAccepted
}

func (s *AgentScorecard) score(strategy Strategy) StrategyScore {
	results := slices.DeleteFunc(slices.Clone(s.Results), func(r AgentResult) bool { return r.Strategy != strategy })
	score := StrategyScore{Strategy: strategy, Figures: figuresOf(results), Repeats: []Figures{}}
	var rates, seconds, costs []*float64
	for repeat := range slices.Chunk(results, max(s.Tasks, 1)) {
		if len(repeat) < s.Tasks {
			break // it lacks some tasks, so its figures would not compare
		}
		f := figuresOf(repeat)
		score.Repeats = append(score.Repeats, f)
		var cost *float64
		if f.PerAccepted != nil {
			cost = f.PerAccepted.Cost
		}
		rates, seconds, costs = append(rates, f.PassRate), append(seconds, &f.PerTask.Seconds), append(costs, cost)
	}
	if len(score.Repeats) > 1 {
		score.Across = &Across{spreadOf(rates, slices.Max), spreadOf(seconds, slices.Min), spreadOf(costs, slices.Min)}
	}
	return score
}

func figuresOf(results []AgentResult) Figures {
	f, usage := Figures{Runs: len(results)}, verdict.Free()
	var total Effort
	for _, result := range results {
		if result.Accepted {
			f.Accepted++
		}
		usage = usage.Plus(result.Usage)
		total.Seconds += result.Seconds
		for _, attempt := range result.Attempts {
			total.Attempts++
			total.Latency += attempt.Latency
		}
	}
	per := func(count int) *Effort {
		if count == 0 {
			return nil
		}
		n := float64(count)
		mean := &Effort{Seconds: total.Seconds / n, Latency: total.Latency / n, Attempts: total.Attempts / n}
		if usage.Tokens != nil {
			mean.Tokens = new(float64(usage.Tokens.Prompt+usage.Tokens.Completion) / n)
		}
		if usage.Cost != nil {
			mean.Cost = new(*usage.Cost / n)
		}
		return mean
	}
	if f.PerTask, f.PerAccepted = per(f.Runs), per(f.Accepted); f.Runs > 0 {
		f.PassRate = new(float64(f.Accepted) / float64(f.Runs))
	}
	return f
}

// spreadOf is unknown if any figure is.
func spreadOf(figures []*float64, best func([]float64) float64) *Spread {
	var known []float64
	var sum float64
	for _, figure := range figures {
		if figure == nil {
			return nil
		}
		known, sum = append(known, *figure), sum+*figure
	}
	return &Spread{sum / float64(len(known)), best(known), slices.Max(known) - slices.Min(known)}
}
