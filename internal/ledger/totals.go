package ledger

import (
	"math"
	"slices"

	"proofmark/internal/core/verdict"
)

// maxAmount bounds what one run adds, so that no report can overflow a sum.
const maxAmount = 1e11

// Totals sum up some runs. Each entry stores those of the log up to it, so any stretch is one subtraction.
type Totals struct {
	Runs         int64
	ByStatus     [6]int64 // in the order of Statuses
	Accepted     int64
	Milliseconds int64
	Microdollars int64 // spent on models
	Unpriced     int64 // runs whose cost is unknown
}

const totalsColumns = "position, proven, verified, supported, failed, unresolved, not_run, accepted, milliseconds, microdollars, unpriced"

func (t *Totals) fields() []any {
	fields := []any{&t.Runs}
	for i := range t.ByStatus {
		fields = append(fields, &t.ByStatus[i])
	}
	return append(fields, &t.Accepted, &t.Milliseconds, &t.Microdollars, &t.Unpriced)
}

// Seconds is how long the runs took.
func (t Totals) Seconds() float64 { return float64(t.Milliseconds) / 1e3 }

// Dollars is what the runs are known to have spent on models.
func (t Totals) Dollars() float64 { return float64(t.Microdollars) / 1e6 }

// add counts one more run. Stored totals are held to it for ever, so a change takes a migration.
func (t *Totals) add(report *verdict.Report) {
	t.Runs++
	if i := slices.Index(Statuses, report.Status); i >= 0 {
		t.ByStatus[i]++
	}
	if report.Accepted {
		t.Accepted++
	}
	if report.Project == nil { // whose parts are runs of their own
		t.Milliseconds += amount(report.Seconds * 1e3)
	}
	if cost := costOf(report); cost == nil {
		t.Unpriced++
	} else {
		t.Microdollars += amount(*cost * 1e6)
	}
}

func amount(units float64) int64 { return int64(math.Round(min(max(units, 0), maxAmount))) }

// costOf is nil if a model's price was unknown.
func costOf(report *verdict.Report) *float64 {
	if report.Agent == nil {
		return new(0.0)
	}
	return report.Agent.Cost
}

func (t Totals) minus(earlier Totals) Totals {
	theirs := earlier.fields()
	for i, field := range t.fields() {
		*field.(*int64) -= *theirs[i].(*int64)
	}
	return t
}

// totalsAt sums the first entries.
func (t *transaction) totalsAt(position int64) (totals Totals, err error) {
	if position == 0 {
		return totals, nil
	}
	found, err := t.query("SELECT "+totalsColumns+" FROM totals WHERE position = $1", position).first(totals.fields()...)
	if err == nil && !found {
		err = &Fault{Entry: position, Problem: "has running totals that were removed"}
	}
	return totals, err
}

func (t *transaction) storeTotals(totals Totals) error {
	fields := totals.fields()
	return t.exec("INSERT INTO totals ("+totalsColumns+") VALUES ("+repeated("$%d", 1, len(fields))+")", fields...)
}
