package ledger

import (
	"context"
	"errors"
	"math"
)

// overviewVersion is the migration that added running totals, the index of times and the labels of words.
const overviewVersion = 2

var errOlder = errors.New("an older proofmark made it, with no index of words or times")

func (t *transaction) hasOverview() bool { return t.version >= overviewVersion }

// readOverview is read for what an older ledger cannot answer. An absent one runs no work.
func (l *Ledger) readOverview(ctx context.Context, work func(*transaction) error) error {
	err := l.read(ctx, func(tx *transaction) error {
		if !tx.hasOverview() {
			return errOlder
		}
		return work(tx)
	})
	if errors.Is(err, errAbsent) {
		return nil
	}
	return err
}

// fillOverview passes over what it cannot read. Damage to an old entry is Verify's to name, and must not stop recording.
func (t *transaction) fillOverview() error {
	var totals Totals
	for before := int64(0); ; {
		var e entry
		var page []entry
		err := t.query("SELECT position, id, leaf FROM entries WHERE position > $1 ORDER BY position LIMIT $2", before, maxPage).each(func() (bool, error) {
			page = append(page, e)
			return true, nil
		}, &e.position, &e.id, &e.leaf)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, e := range page {
			var words []string
			if stored, err := e.record(); err == nil {
				words = wordLabels(stored.labels(stored.Report))
				totals.add(stored.Report)
			}
			before, totals.Runs = e.position, e.position
			if err := t.storeLabels(e.position, words); err != nil {
				return err
			}
			if err := t.storeTotals(totals); err != nil {
				return err
			}
		}
	}
}

// lastBefore returns the last entry that was recorded before any run had begun at a Unix time or later, or 0.
func (t *transaction) lastBefore(moment int64) (position, latestStart int64, err error) {
	_, err = t.query("SELECT position, latest_start FROM entries WHERE latest_start < $1 ORDER BY latest_start DESC, position DESC LIMIT 1",
		moment).first(&position, &latestStart)
	return position, latestStart, err
}

func (t *transaction) last() (position, latestStart int64, err error) {
	return t.lastBefore(math.MaxInt64)
}
