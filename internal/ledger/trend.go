package ledger

import (
	"context"
	"time"
)

const (
	minPeriods = 12
	maxPeriods = 30
	day        = 24 * time.Hour
)

// Trend sums up the runs since some time, and in periods of one length that end with the newest run.
type Trend struct {
	Total   Totals
	Step    time.Duration
	Periods []Period // oldest first; none if there is no run
}

// Period has the runs that began in it. One that was recorded after a later one counts with that.
type Period struct {
	Start time.Time // in UTC
	Totals
}

// Trend reads two rows for each period, however long the ledger is. It checks no signature.
func (l *Ledger) Trend(ctx context.Context, since time.Time) (trend Trend, err error) {
	err = l.readOverview(ctx, func(tx *transaction) (err error) {
		trend, err = tx.trend(since.Unix())
		return err
	})
	return trend, err
}

func (t *transaction) trend(since int64) (trend Trend, err error) {
	var first int64
	found, err := t.query("SELECT latest_start FROM entries WHERE latest_start >= $1 ORDER BY latest_start LIMIT 1", since).first(&first)
	if err != nil || !found {
		return trend, err
	}
	_, last, err := t.last()
	if err != nil {
		return trend, err
	}
	base, err := t.totalsBefore(first)
	if err != nil {
		return trend, err
	}
	step, before := stepFor(first, last), base
	periods := min(max(last/step-first/step+1, minPeriods), maxPeriods)
	for i := range periods {
		start, after := (last/step-periods+1+i)*step, before
		if start+step > first {
			if after, err = t.totalsBefore(start + step); err != nil {
				return trend, err
			}
		}
		trend.Periods, before = append(trend.Periods, Period{time.Unix(start, 0).UTC(), after.minus(before)}), after
	}
	trend.Step, trend.Total = time.Duration(step)*time.Second, before.minus(base)
	return trend, nil
}

func (t *transaction) totalsBefore(moment int64) (Totals, error) {
	position, _, err := t.lastBefore(moment)
	if err != nil {
		return Totals{}, err
	}
	return t.totalsAt(position)
}

// stepFor is the shortest round number of seconds whose periods cover two Unix times.
func stepFor(first, last int64) (seconds int64) {
	for _, step := range []time.Duration{
		time.Minute, 2 * time.Minute, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute, time.Hour, 2 * time.Hour, 6 * time.Hour, 12 * time.Hour,
		day, 2 * day, 7 * day, 14 * day, 30 * day, 90 * day, 365 * day, 3650 * day,
	} {
		if seconds = int64(step.Seconds()); last/seconds-first/seconds < maxPeriods {
			break
		}
	}
	return seconds
}
