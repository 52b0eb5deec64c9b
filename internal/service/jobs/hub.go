package jobs

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// news is a hint that a run has changed. It may be late, repeated or lost; the poll makes up for that.
type news struct {
	run   string
	seq   int64
	state State
	final *Run // if this process made the change
}

// hub wakes this process's goroutines, so that none of them asks the database in a loop.
type hub struct {
	mutex    sync.Mutex
	watchers map[string][]*watcher
}

const (
	// anyJob is watched by workers, in place of a run's id.
	anyJob     = "jobs"
	onlyTheEnd = math.MaxInt64
)

type watcher struct {
	hub   *hub
	run   string
	seen  int64 // under the hub's mutex
	woken chan struct{}
	final atomic.Pointer[Run] // spares a waiter the reading of what this process has just written
}

// watch hears of events after a number, and of the run's end.
func (h *hub) watch(run string, seen int64) *watcher {
	w := &watcher{hub: h, run: run, seen: seen, woken: make(chan struct{}, 1)}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.watchers == nil {
		h.watchers = map[string][]*watcher{}
	}
	h.watchers[run] = append(h.watchers[run], w)
	return w
}

func (w *watcher) close() {
	h := w.hub
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.watchers[w.run] = slices.DeleteFunc(h.watchers[w.run], func(other *watcher) bool { return other == w }); len(h.watchers[w.run]) == 0 {
		delete(h.watchers, w.run)
	}
}

func (w *watcher) wake() {
	select {
	case w.woken <- struct{}{}:
	default:
	}
}

func (h *hub) announce(item news) {
	if item.state == StateQueued {
		h.wakeWorkers()
	}
	h.update(item)
}

func (h *hub) wakeWorkers() {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for _, w := range h.watchers[anyJob] {
		w.wake()
	}
}

func (h *hub) update(item news) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for _, w := range h.watchers[item.run] {
		if item.state.Ended() && item.final != nil {
			w.final.Store(item.final)
		}
		if item.state.Ended() || item.seq > w.seen {
			w.seen = max(w.seen, item.seq)
			w.wake()
		}
	}
}

func (h *hub) watchedRuns() (ids []any) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for id := range h.watchers {
		if isID(id) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (q *Queue) await(ctx context.Context, w *watcher) error {
	select {
	case <-w.woken:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-q.open.Done():
		return ErrUnavailable
	}
}
