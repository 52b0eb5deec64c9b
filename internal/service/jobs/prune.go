package jobs

import (
	"context"
	"time"
)

const (
	pruneTicks = 60
	// runsPerPrune keeps each transaction short, since on SQLite all else waits for it.
	runsPerPrune = 200
)

// prune forgets old runs and dead workers, until ctx ends.
func (w *shift) prune(ctx context.Context) {
	for again := true; again; again = pause(ctx, pruneTicks*w.q.tick) {
		if err := w.q.forget(ctx, now().Add(-w.q.config.Keep)); err != nil && ctx.Err() == nil {
			w.log.Warn("cannot prune old runs", "error", err)
		}
	}
}

// forget removes the runs that ended before a time. Their orders went when they ended.
func (q *Queue) forget(ctx context.Context, before time.Time) (err error) {
	for more := true; more && err == nil; {
		err = q.write(ctx, func(tx *transaction) error {
			ids, err := collect(tx.session, func(row scanner) (id any, err error) {
				err = row.Scan(&id)
				return id, err
			}, "SELECT id FROM queue_runs WHERE created < $1 AND finished BETWEEN 1 AND $1 ORDER BY created, id LIMIT $2", micros(before), runsPerPrune)
			if err != nil {
				return err
			}
			if more = len(ids) > 0; !more {
				return tx.exec("DELETE FROM queue_workers WHERE seen < "+q.dialect.now+" - $1", (pruneTicks * q.tick).Microseconds())
			}
			if err := tx.exec("DELETE FROM queue_runs WHERE id IN ("+placeholders(len(ids))+")", ids...); err != nil {
				return err
			}
			return tx.exec("DELETE FROM queue_events WHERE run IN ("+placeholders(len(ids))+")", ids...)
		})
	}
	return err
}
