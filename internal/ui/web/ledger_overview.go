package web

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/report"
)

// statusSeries is in the order of ledger.Statuses.
var statusSeries = []series{
	{string(verdict.Proven), "good", ""}, {string(verdict.Verified), "info", "dots"}, {string(verdict.Supported), "warn", "level"},
	{string(verdict.Failed), "bad", "slant"}, {string(verdict.Unresolved), "warn", "cross"}, {string(verdict.NotRun), "plain", "upright"},
}

// ledgerOverview is a trend, as figures and charts.
type ledgerOverview struct {
	ledger.Trend
	Outcomes, Time, Cost chart
}

func overviewOf(trend ledger.Trend) *ledgerOverview {
	if len(trend.Periods) == 0 {
		return nil
	}
	o := &ledgerOverview{Trend: trend}
	var outcomes, times, costs []group
	for _, period := range trend.Periods {
		label := o.label(period.Start)
		outcome, words := group{Label: label}, []string{}
		for i, runs := range period.ByStatus {
			if outcome.Amounts = append(outcome.Amounts, float64(runs)); runs > 0 {
				words = append(words, number(runs)+" "+statusSeries[i].Name)
			}
		}
		outcome.Summary = strings.Join(words, ", ")
		outcomes = append(outcomes, outcome)
		times = append(times, group{label, o.Duration(period.Seconds()), []float64{period.Seconds()}})
		costs = append(costs, group{label, report.Dollars(period.Dollars()), []float64{period.Dollars()}})
	}
	const where = ". The figures are in the table that follows."
	each := " for each " + o.Length() + where
	timeUnit, timeName := timeUnitFor(largest(times))
	o.Outcomes = columnChart("Runs by status"+each, statusSeries, outcomes, 1, func(runs float64) string { return number(int64(runs)) })
	o.Time = columnChart("Time spent"+each, []series{{}}, times, timeUnit, func(amount float64) string {
		return number(int64(math.Round(amount/timeUnit))) + " " + timeName
	})
	o.Cost = columnChart("Spent on models"+each, []series{{}}, costs, 1e-6, axisDollars)
	return o
}

// axisDollars has no more digits than a round amount needs.
func axisDollars(amount float64) string {
	if amount >= 0.1 {
		return strings.TrimSuffix(report.Dollars(amount), ".00")
	}
	return "$" + strconv.FormatFloat(math.Round(amount*1e6)/1e6, 'f', -1, 64)
}

func timeUnitFor(amount float64) (unit float64, name string) {
	switch {
	case amount > 2*3600:
		return 3600, "h"
	case amount > 2*60:
		return 60, "min"
	case amount > 1:
		return 1, "s"
	default:
		return 0.001, "ms"
	}
}

func (*ledgerOverview) Duration(amount float64) string {
	if amount >= 3600 {
		minutes := int64(math.Round(amount / 60))
		return fmt.Sprintf("%s h %d min", number(minutes/60), minutes%60)
	}
	return seconds(amount)
}

// Length is that of a period, as it reads after "each".
func (o *ledgerOverview) Length() string {
	length := count(o.Step/time.Minute, "minute")
	if day := 24 * time.Hour; o.Step >= day {
		length = count(o.Step/day, "day")
	} else if o.Step >= time.Hour {
		length = count(o.Step/time.Hour, "hour")
	}
	return strings.TrimPrefix(length, "1 ")
}

func (o *ledgerOverview) label(start time.Time) string {
	switch {
	case o.Step < 24*time.Hour:
		return start.Format("2 Jan 15:04")
	case o.Step < 7*24*time.Hour:
		return start.Format("2 Jan")
	default:
		return start.Format("2 Jan 2006")
	}
}

func (*ledgerOverview) Statuses() []verdict.Status { return ledger.Statuses }
func (o *ledgerOverview) Refused() int64           { return o.Total.Runs - o.Total.Accepted }

func dollarsOrUnknown(amount *float64) string {
	if amount == nil {
		return "unknown"
	}
	return report.Dollars(*amount)
}
