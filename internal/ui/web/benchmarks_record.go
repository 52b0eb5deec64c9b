package web

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"proofmark/internal/bench"
)

// outcomeSeries is in the order of outcomeAmounts.
var outcomeSeries = []series{
	{"Bug caught", "good", ""}, {"Accepted", "info", "dots"}, {"Refuted", "plain", "upright"},
	{"Undecided", "warn", "level"}, {"False alarm", "bad", "slant"}, {"Silently passed", "bad", "cross"},
}

func outcomeAmounts(t bench.Tally) (amounts []float64) {
	for _, cases := range []int{t.Caught, t.Accepted, t.Refuted, t.Undecided, t.FalseAlarms, t.SilentlyPassed} {
		amounts = append(amounts, float64(cases))
	}
	return amounts
}

// benchRecord is a kept bench run, as figures and charts.
type benchRecord struct{ bench.Record }

func (r benchRecord) Title() string {
	switch {
	case r.Tools != nil:
		return "Models on the tool lanes"
	case r.Agent != nil && r.Tasks == "":
		return "Models on the built-in tasks"
	case r.Agent != nil:
		return "Models on " + clip(80, r.Tasks)
	case r.Tasks == "":
		return "The verifier on the built-in corpus"
	default:
		return "The verifier on " + clip(80, r.Tasks)
	}
}

// Score is the run in a few words.
func (r benchRecord) Score() string {
	if r.Tools != nil {
		return r.toolScore()
	}
	if r.Agent != nil {
		var runs, accepted int
		for _, score := range r.Agent.Strategies {
			runs, accepted = runs+score.Runs, accepted+score.Accepted
		}
		words := fmt.Sprintf("%s of %s accepted", number(accepted), count(runs, "run"))
		if r.Agent.Partial {
			words += " (partial)"
		}
		return words
	}
	t := r.Verifier.Total
	words := fmt.Sprintf("%s of %s caught, %s", number(t.Caught), count(t.Bugs, "bug"), count(t.FalseAlarms, "false alarm"))
	if t.SilentlyPassed > 0 {
		words += ", " + number(t.SilentlyPassed) + " silently passed"
	}
	if t.Undecided > 0 {
		words += ", " + number(t.Undecided) + " undecided"
	}
	return words
}

func (r benchRecord) OutcomeChart() chart {
	var groups []group
	for _, family := range r.Verifier.Families {
		groups = append(groups, group{family.Family, count(family.Cases, "case"), outcomeAmounts(family)})
	}
	return barChart("Outcomes in each family. The figures are in the table that follows.", outcomeSeries, groups, 0)
}

func (r benchRecord) TimeChart() chart {
	var groups []group
	for _, family := range r.Verifier.Families {
		mean := family.Seconds / float64(family.Cases)
		groups = append(groups, group{family.Family, seconds(mean), []float64{mean}})
	}
	return barChart("Mean time for a case of each family", []series{{}}, groups, 0)
}

// Misses are the cases that did not end as labelled.
func (r benchRecord) Misses() []bench.Result {
	return slices.DeleteFunc(slices.Clone(r.Verifier.Cases), func(c bench.Result) bool {
		return c.Outcome == bench.Caught || c.Outcome == bench.Accepted || c.Outcome == bench.Refuted
	})
}

type benchCase struct {
	bench.Result
	Tone, Words string
}

func (benchRecord) Rows(results []bench.Result) (rows []benchCase) {
	tones := map[bench.Outcome]string{bench.Caught: "good", bench.Accepted: "info", bench.Undecided: "warn", bench.FalseAlarm: "bad", bench.Unconfirmed: "bad", bench.SilentlyPassed: "bad"}
	for _, result := range results {
		rows = append(rows, benchCase{result, tones[result.Outcome], strings.ReplaceAll(string(result.Outcome), "_", " ")})
	}
	return rows
}

// strategyChart draws no bar where a figure is nil.
func (r benchRecord) strategyChart(description string, whole float64, figure func(bench.StrategyScore) (*float64, string)) chart {
	var groups []group
	for _, score := range r.Agent.Strategies {
		g := group{Label: string(score.Strategy), Amounts: []float64{0}}
		var amount *float64
		if amount, g.Summary = figure(score); amount != nil {
			g.Amounts[0] = *amount
		}
		groups = append(groups, g)
	}
	return barChart(description, []series{{}}, groups, whole)
}

func (r benchRecord) PassChart() chart {
	return r.strategyChart("Pass rate of each strategy", 1, func(s bench.StrategyScore) (*float64, string) {
		if s.PassRate == nil {
			return nil, "no run"
		}
		return s.PassRate, r.Percent(*s.PassRate)
	})
}

func (r benchRecord) TaskTimeChart() chart {
	return r.strategyChart("Mean time for a task under each strategy", 0, func(s bench.StrategyScore) (*float64, string) {
		if s.PerTask == nil {
			return nil, "no run"
		}
		return &s.PerTask.Seconds, seconds(s.PerTask.Seconds)
	})
}

func (r benchRecord) CostChart() chart {
	return r.strategyChart("Cost of an accepted task under each strategy", 0, func(s bench.StrategyScore) (*float64, string) {
		if s.PerAccepted == nil {
			return nil, "none accepted"
		}
		return s.PerAccepted.Cost, dollarsOrUnknown(s.PerAccepted.Cost)
	})
}

func (benchRecord) Percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
func (benchRecord) Cost(amount *float64) string  { return dollarsOrUnknown(amount) }

func (benchRecord) Tokens(mean *float64) string {
	if mean == nil {
		return "unknown"
	}
	return number(int64(math.Round(*mean)))
}
