package jobs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/service"
	"proofmark/internal/verify"
)

const (
	progressAfter = time.Second
	progressEvery = 500 * time.Millisecond
	// recordingTries is how often a database that is up may refuse a report.
	recordingTries = 3
	// maxRecording leaves connections for the heartbeat while the ledger is locked.
	maxRecording = 2
)

// errNotOurs means that the run has ended, or has been given to another job.
var errNotOurs = errors.New("the run is no longer this job's")

// attempt is one job's try at a run.
type attempt struct {
	*shift
	run      string
	job      int64
	log      *slog.Logger
	freeSlot func()
	benched  bool // it has given up its slot
	isBusy   bool
	abandon  context.CancelFunc // stops the work

	progress atomic.Pointer[verify.Progress] // the latest, until it is told
	telling  sync.Mutex
	told     int64
}

func (a *attempt) work() {
	began := time.Now()
	r, body, err := a.claim()
	if err != nil {
		if !errors.Is(err, errNotOurs) {
			a.log.Warn("cannot begin a run", "error", err)
			a.dropped.Store(a.job, true)
		}
		return
	}
	ctx, stop := context.WithCancel(a.filling)
	a.abandon = stop
	var follower sync.WaitGroup
	follower.Go(func() { a.follow(ctx, r.lastSeq) })
	var report *verdict.Report
	if err = a.getBusy(ctx); err == nil {
		report, err = a.produce(ctx, r, body)
	}
	a.rest()
	interrupted := ctx.Err() != nil
	stop()
	follower.Wait()
	switch {
	case err == nil:
		r, err = a.deliver(report)
	case interrupted:
		r, err = a.settle((*transaction).requeue)
	case errors.As(err, new(*service.FieldError)) || r.crashes >= suspectAfter:
		r, err = a.fail(err)
	default: // this machine's fault, which may pass, or which another may not have
		a.log.Warn("a run failed on this worker, and will be tried again")
		pause(a.filling, a.q.tick)
		r, err = a.settle(func(tx *transaction, r *record) error {
			r.crashes++
			return tx.requeue(r)
		})
	}
	a.tellOfEnd(r, time.Since(began), err)
}

// tellOfEnd leaves out a run's error, which may quote its code.
func (a *attempt) tellOfEnd(r *record, took time.Duration, err error) {
	switch {
	case err != nil:
		a.log.Error("cannot store the end of a run; it will be run again", "error", err)
		a.dropped.Store(a.job, true)
	case r.job != a.job:
		a.log.Info("run requeued", "kind", r.Kind)
	default:
		a.log.Info("run ended", "kind", r.Kind, "state", r.State, "status", r.Status, "field", r.Field, "seconds", took.Round(time.Millisecond).Seconds())
		if a.Observe != nil {
			a.Observe(string(r.Kind), string(r.State), string(r.Status), took)
		}
	}
}

// change runs work on the run, if that is still this job's. It outlasts an outage, and returns the run in either case.
func (a *attempt) change(ctx context.Context, work func(*transaction, *record) error) (r *record, err error) {
	err = a.q.persist(func() error {
		return a.q.write(ctx, func(tx *transaction) (err error) {
			if r, err = tx.lock(a.run); err != nil {
				return err
			}
			if !a.owns(r) {
				return errNotOurs
			}
			return work(tx, r)
		})
	})
	return r, err
}

func (a *attempt) owns(r *record) bool { return r.job == a.job && !r.State.Ended() }

func (a *attempt) claim() (r *record, order []byte, err error) {
	r, err = a.change(a.storing, func(tx *transaction, r *record) error {
		if err := tx.row("SELECT body FROM queue_orders WHERE run = $1", r.ID).Scan(&order); err != nil || r.State != StateQueued {
			return err
		}
		r.Started, r.worker = now(), a.id
		return tx.move(r, StateRunning)
	})
	return r, order, err
}

// produce makes an error of a panic, which would otherwise take the other runs with it.
func (a *attempt) produce(ctx context.Context, r *record, body []byte) (report *verdict.Report, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			a.log.Error("a run panicked", "stack", string(debug.Stack()))
			report, err = nil, fmt.Errorf("proofmark failed on this run (%.200v); report it as a bug", fault)
		}
	}()
	var order service.Order
	if err := json.Unmarshal(body, &order); err != nil {
		return nil, fmt.Errorf("the stored order cannot be read (%w); send it again", err)
	}
	if r.crashes >= suspectAfter {
		leave, err := a.standTrial(ctx)
		if err != nil {
			return nil, err
		}
		defer leave()
	}
	earlier, err := a.spentEarlier(ctx, r)
	if err != nil {
		return nil, err
	}
	order = earlier.deductFrom(order, a.Desk.Agent.Limits, r.crashes > 0)
	if report, err = a.fill(ctx, order, a.listener(ctx)); err != nil {
		return nil, err
	}
	earlier.noteIn(report)
	return report, nil
}

func (a *attempt) listener(ctx context.Context) service.Listener {
	return service.Listener{
		Approve:  a.askApproval,
		Progress: func(progress verify.Progress) { a.progress.Store(&progress) },
		// This waits for the database, so no model is asked unless the run is ours and the asking is on record.
		Events: func(event verdict.Event) {
			if event.Kind != verdict.EventWriting {
				a.tellEvent(ctx, string(event.Kind), toStore(event))
			}
		},
	}
}

// tell makes a change once, however often its transaction is tried.
func (a *attempt) tell(ctx context.Context, work func(*transaction, *record) error) (*record, error) {
	a.telling.Lock()
	defer a.telling.Unlock()
	a.told++
	return a.change(ctx, func(tx *transaction, r *record) error {
		if r.told == a.told {
			return nil
		}
		r.told = a.told
		return work(tx, r)
	})
}

func (a *attempt) tellEvent(ctx context.Context, kind string, data any) {
	_, err := a.tell(ctx, func(tx *transaction, r *record) error {
		if err := tx.addEvent(r, kind, data); err != nil {
			return err
		}
		return tx.save(r)
	})
	if errors.Is(err, errNotOurs) {
		a.abandon()
	} else if err != nil && ctx.Err() == nil {
		a.log.Warn("cannot store an event", "kind", kind, "error", err)
	}
}

// follow stops the work when the run is cancelled or taken away, and tells of its progress until then.
func (a *attempt) follow(ctx context.Context, seen int64) {
	w := a.q.hub.watch(a.run, seen)
	defer w.close()
	for due := time.After(progressAfter); ; {
		select {
		case <-ctx.Done():
			return
		case <-w.woken:
			if r, err := a.look(ctx); err == nil && !a.owns(r) {
				a.abandon()
			}
		case <-due:
			if p := a.progress.Swap(nil); p != nil {
				a.tellEvent(ctx, EventProgress, map[string]any{"subject": p.Subject, "inputs": p.Inputs, "fraction": p.Fraction})
			}
			due = time.After(progressEvery)
		}
	}
}

func (a *attempt) look(ctx context.Context) (r *record, err error) {
	err = a.q.persist(func() error {
		return a.q.read(ctx, func(s session) (err error) {
			r, err = s.load(a.run, "")
			return err
		})
	})
	return r, err
}

// deliver commits the ledger's entry, the run's end and its last event together.
func (a *attempt) deliver(report *verdict.Report) (r *record, err error) {
	report.ID, report.Ledger = a.run, &verdict.Recording{Recorded: true}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // as the ledger does
	if err := encoder.Encode(report); err != nil {
		return a.fail(err)
	}
	a.recording <- struct{}{}
	defer func() { <-a.recording }()
	for range recordingTries {
		r, err = a.settle(func(tx *transaction, r *record) error {
			r.Status, r.Accepted = report.Status, report.Accepted
			if err := tx.move(r, StateDone); err != nil {
				return err
			}
			r.Report = bytes.TrimSpace(text.Bytes())
			// This comes last, since every worker waits for the ledger's lock.
			return a.q.book.AppendIn(tx.ctx, tx.tx, report, a.key)
		})
		if err == nil || !pause(a.storing, retryEvery) {
			return r, err
		}
	}
	a.log.Error("cannot record a report", "error", err)
	return a.fail(fmt.Errorf("the report could not be recorded: %w", err))
}

func (a *attempt) fail(cause error) (*record, error) {
	return a.settle(func(tx *transaction, r *record) error { return tx.fail(r, cause) })
}

// settle makes the attempt's last change. If the run is no longer ours, there is none to make: it was
// cancelled, or made by a commit whose answer was lost, or this worker was taken for dead.
func (a *attempt) settle(work func(*transaction, *record) error) (*record, error) {
	successor := a.job // if work requeues the run
	r, err := a.change(a.storing, func(tx *transaction, r *record) error {
		err := work(tx, r)
		successor = r.job
		return err
	})
	if !errors.Is(err, errNotOurs) {
		return r, err
	}
	if r.job != a.job && r.job != successor {
		return r, a.acquit()
	}
	return r, nil
}
