package jobs

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/service"
)

// DefaultGrace and the time to requeue fit in the 30 seconds that Kubernetes gives a process to stop.
const DefaultGrace = 20 * time.Second

// MaxSlots is the most that one worker may have.
const MaxSlots = 1024

// requeueTime is how long a worker goes on trying the database once its grace is over.
const requeueTime = 5 * time.Second

// Worker says how a process fills orders.
type Worker struct {
	Desk  *service.Desk
	Slots int           // how many at once; zero is the number of cores
	Grace time.Duration // for running jobs to finish once the context has ended
	// Observe hears of each run that this worker ended, or stopped because it was cancelled. It may be nil.
	Observe func(kind, state, status string, took time.Duration)

	fill func(context.Context, service.Order, service.Listener) (*verdict.Report, error) // tests replace the desk's
}

// shift is one call of Work.
type shift struct {
	Worker
	q   *Queue
	id  string
	log *slog.Logger
	key *ledger.Key

	filling context.Context // ends with the grace
	storing context.Context // ends a little later

	attempts  sync.WaitGroup
	held      atomic.Int64  // how many there are
	dropped   sync.Map      // the jobs whose start or end the database refused, for the reaper
	cutOff    atomic.Bool   // its last heartbeat failed
	recording chan struct{} // holds the runs that ask for the ledger's lock
	dock      chan struct{} // holds the one suspect that is running
	bench     chan struct{} // holds the runs that gave up their slots to wait for approval
	busy      chan struct{} // holds the runs that are at work, so that those back from the bench keep to the slots
}

// Work fills orders until ctx ends. It then takes no more, and requeues those that do not finish within the grace.
func (q *Queue) Work(ctx context.Context, worker Worker) error {
	if worker.Slots = cmp.Or(worker.Slots, runtime.GOMAXPROCS(0)); worker.Slots < 1 || worker.Slots > MaxSlots {
		return fmt.Errorf("a worker cannot have %d slots; give it from 1 to %d", worker.Slots, MaxSlots)
	}
	if worker.fill == nil {
		worker.fill = worker.Desk.Fill
	}
	key, err := q.config.Service.Keys.Signer()
	if err != nil {
		return err
	}
	w := &shift{Worker: worker, q: q, id: newID()[:12], key: key}
	w.recording, w.dock, w.bench = make(chan struct{}, maxRecording), make(chan struct{}, 1), make(chan struct{}, benchPerSlot*worker.Slots)
	w.busy = make(chan struct{}, worker.Slots)
	w.log = q.log.With("worker", w.id)
	var stopFilling, stopStoring context.CancelFunc
	w.storing, stopStoring = context.WithCancel(context.WithoutCancel(ctx))
	defer stopStoring()
	w.filling, stopFilling = context.WithCancel(w.storing)
	defer stopFilling()

	var chores sync.WaitGroup
	defer chores.Wait()
	beating, stopBeating := context.WithCancel(w.storing)
	defer stopBeating()
	tending, stopTending := context.WithCancel(ctx)
	defer stopTending()
	chores.Go(func() { w.beat(beating) })
	chores.Go(func() { w.reap(tending) })
	chores.Go(func() { w.prune(tending) })

	defer context.AfterFunc(ctx, func() {
		w.log.Info("worker stopping", "running", w.held.Load(), "grace", w.Grace.String())
		if pause(beating, w.Grace) {
			stopFilling()
			time.AfterFunc(requeueTime, stopStoring)
		}
	})()
	err = w.fetch(ctx)
	w.attempts.Wait()
	return err
}

// fetch returns when River has handed over its last job.
func (w *shift) fetch(ctx context.Context) error {
	jobs := w.q.hub.watch(anyJob, 0)
	defer jobs.close()
	client, err := w.newFetcher(jobs)
	if err != nil {
		return err
	}
	// River stops fetching when ctx ends. The attempts have contexts of their own.
	if err := w.q.persist(func() error {
		return w.q.try(ctx, func(context.Context) error { return client.Start(ctx) })
	}); err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return fmt.Errorf("cannot start work on the queue in %s: %w", w.q.book.Name(), err)
	}
	w.log.Info("worker started", "slots", w.Slots, "database", w.q.book.Name())
	select {
	case <-client.Stopped():
	case <-w.storing.Done():
	}
	return nil
}

// take returns when the job's slot is free again.
func (w *shift) take(run string, job int64) {
	freed := make(chan struct{})
	a := &attempt{shift: w, run: run, job: job, log: w.log.With("run", run), freeSlot: sync.OnceFunc(func() { close(freed) })}
	w.held.Add(1)
	w.attempts.Go(func() {
		defer w.held.Add(-1)
		defer a.freeSlot()
		a.work()
		if a.benched {
			<-w.bench
		}
	})
	<-freed
}
