package jobs

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	// leaseTicks is how many looks in a row must find no heartbeat before a worker is taken for dead.
	// Looks are counted, not time, so no clocks are compared, and an outage or a pause of the machine counts for nothing.
	leaseTicks = 6
	// idleTicks is how seldom a worker with no job shows itself.
	idleTicks = 5

	// A crash cannot be laid on one of a worker's runs. So a run that was there at this many is a suspect,
	// a worker runs one suspect at a time, and only crashes during that count further.
	suspectAfter = 2
	maxCrashes   = 5
)

// absence is how long a silent worker is counted in the statistics.
func (q *Queue) absence() time.Duration { return (idleTicks + leaseTicks) * q.tick }

// beat shows that the worker lives, until ctx ends.
func (w *shift) beat(ctx context.Context) {
	for tick, again := 0, true; again; tick, again = tick+1, pause(ctx, w.q.tick) {
		failing := w.cutOff.Load()
		if tick%idleTicks != 0 && w.held.Load() == 0 && !failing {
			continue
		}
		err := w.q.write(ctx, func(tx *transaction) error {
			return tx.exec("INSERT INTO queue_workers (id, slots, seen) VALUES ($1, $2, "+w.q.dialect.now+") ON CONFLICT (id) DO UPDATE SET seen = excluded.seen", w.id, w.Slots)
		})
		if err != nil && !failing && ctx.Err() == nil {
			w.log.Warn("cannot reach the database; runs and results wait for it", "error", err)
		} else if err == nil && failing {
			w.log.Info("the database is back")
		}
		w.cutOff.Store(err != nil)
	}
	last, cancel := context.WithTimeout(w.storing, time.Second)
	defer cancel()
	_ = w.q.write(last, func(tx *transaction) error { return tx.exec("DELETE FROM queue_workers WHERE id = $1", w.id) }) // else it is pruned
	w.log.Info("worker stopped")
}

// lease is a run that some worker should be busy with, and the last sign of that worker.
type lease struct {
	run, worker string
	job, seen   int64
}

// The second part finds the jobs that River handed out and nobody began: the worker died just then, or never got the answer.
const leasesQuery = `
	SELECT r.id, r.worker, r.job, coalesce(w.seen, 0) FROM queue_runs r LEFT JOIN queue_workers w ON w.id = r.worker
	WHERE r.state IN ('running', 'waiting')
	UNION ALL
	SELECT r.id, '', r.job, 0 FROM queue_runs r
	WHERE r.state = 'queued' AND NOT EXISTS (SELECT 1 FROM river_job j WHERE j.id = r.job AND j.state = 'available')`

// reap requeues the runs of workers that have died, until ctx ends.
func (w *shift) reap(ctx context.Context) {
	var looks map[lease]int
	for pause(ctx, w.q.tick) {
		var leases []lease
		_ = w.q.read(ctx, func(s session) (err error) {
			leases, err = collect(s, func(row scanner) (l lease, err error) {
				err = row.Scan(&l.run, &l.worker, &l.job, &l.seen)
				return l, err
			}, leasesQuery)
			if err != nil || w.cutOff.Load() {
				leases, looks = nil, nil // the others may have been cut off too
			}
			return err
		})
		before := looks
		looks = map[lease]int{}
		for _, l := range leases {
			_, expired := w.dropped.LoadAndDelete(l.job)
			if looks[l] = before[l] + 1; expired || looks[l] > leaseTicks && l.worker != w.id {
				w.reclaim(ctx, l)
			}
		}
	}
}

func (w *shift) reclaim(ctx context.Context, l lease) {
	var r *record
	err := w.q.write(ctx, func(tx *transaction) (err error) {
		if r, err = tx.lock(l.run); err != nil {
			return err
		}
		if r.job != l.job || r.worker != l.worker || r.State.Ended() {
			return errNotOurs
		}
		if r.State != StateQueued && (r.crashes < suspectAfter || r.onTrial) {
			r.crashes++
		}
		if r.crashes >= maxCrashes {
			return tx.fail(r, fmt.Errorf("%d workers died while they ran this, so it is not tried again; see their logs and their memory limits", r.crashes))
		}
		return tx.requeue(r)
	})
	switch {
	case err == nil:
		w.log.Warn("took a run from a worker that went silent", "run", l.run, "silent_worker", l.worker, "crashes", r.crashes, "state", r.State)
		if r.State.Ended() && w.Observe != nil {
			w.Observe(string(r.Kind), string(r.State), "", r.Finished.Sub(r.Started))
		}
	case !errors.Is(err, errNotOurs) && ctx.Err() == nil:
		w.log.Warn("cannot requeue a run", "run", l.run, "error", err)
		if l.worker == w.id {
			w.dropped.Store(l.job, true)
		}
	}
}

// standTrial waits until the run is its worker's only running suspect.
func (a *attempt) standTrial(ctx context.Context) (leave func(), err error) {
	select {
	case a.dock <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	leave = func() { <-a.dock }
	if _, err = a.change(ctx, func(tx *transaction, r *record) error {
		r.onTrial = true
		return tx.save(r)
	}); err != nil {
		leave()
	}
	return leave, err
}

// acquit takes back the crash that was counted when this worker was taken for dead.
func (a *attempt) acquit() error {
	return a.q.persist(func() error {
		return a.q.write(a.storing, func(tx *transaction) error {
			return tx.exec("UPDATE queue_runs SET crashes = crashes - 1 WHERE id = $1 AND crashes > 0", a.run)
		})
	})
}
