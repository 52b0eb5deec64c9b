package jobs

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/ledger/pgtest"
	"proofmark/internal/service"
	"proofmark/internal/verify"
)

// site is one database. Each queue that is opened on it stands for a process.
type site struct {
	testing.TB
	ctx     context.Context
	service *service.Service
	log     journal
}

type journal struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (j *journal) Write(line []byte) (int, error) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.text.Write(line)
}

func (j *journal) String() string {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.text.String()
}

func newSite(t testing.TB, database string) *site {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	s := &site{TB: t, ctx: ctx, service: &service.Service{Root: t.TempDir(), Database: database, Keys: ledger.Keyring{Folder: t.TempDir()}, Version: "1"}}
	t.Cleanup(func() {
		if cancel(); t.Failed() {
			t.Log(s.log.String())
		}
	})
	return s
}

func onBoth(t *testing.T, test func(*site)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { test(newSite(t, "")) })
	t.Run("postgres", func(t *testing.T) { test(newSite(t, pgtest.URL(t))) })
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) open(config Config) *Queue {
	s.Helper()
	config.Service, config.Logger = s.service, slog.New(slog.NewTextHandler(&s.log, nil))
	q, err := Open(s.ctx, config)
	s.must(err)
	s.Cleanup(q.Close)
	return q
}

// brisk is a queue whose worker takes a silent one for dead in a fraction of a second.
func (s *site) brisk() *Queue {
	q := s.open(Config{})
	q.tick = 20 * time.Millisecond
	return q
}

// start returns what stops the worker and waits for it.
func (s *site) start(q *Queue, worker Worker) (stop func()) {
	if worker.Desk == nil {
		worker.Desk = &service.Desk{Service: s.service, Options: service.Options{Sandbox: "auto"}}
	}
	ctx, cancel := context.WithCancel(s.ctx)
	var working sync.WaitGroup
	working.Go(func() {
		if err := q.Work(ctx, worker); err != nil {
			s.Error(err)
		}
	})
	stop = func() { cancel(); working.Wait() }
	s.Cleanup(stop)
	return stop
}

func refuse(context.Context, service.Order, service.Listener) (*verdict.Report, error) {
	return verify.Unattempted(verify.Request{Settings: verdict.Settings{Require: verdict.Verified}}, "a <stand-in>"), nil
}

// gate holds each run until it is let through, or stopped.
type gate struct{ entered, pass, stopped chan struct{} }

func newGate() *gate {
	return &gate{make(chan struct{}, 100), make(chan struct{}), make(chan struct{}, 100)}
}

func (g *gate) fill(ctx context.Context, order service.Order, listener service.Listener) (*verdict.Report, error) {
	g.entered <- struct{}{}
	select {
	case <-g.pass:
		return refuse(ctx, order, listener)
	case <-ctx.Done():
		g.stopped <- struct{}{}
		return nil, ctx.Err()
	}
}

func (s *site) receive(signal <-chan struct{}) {
	s.Helper()
	select {
	case <-signal:
	case <-s.ctx.Done():
		s.Fatal("it never happened")
	}
}

func (s *site) until(holds func() bool) {
	s.Helper()
	for !holds() {
		if !pause(s.ctx, 5*time.Millisecond) {
			s.Fatal("it never came to hold")
		}
	}
}

const doubleSpec = "def double(n: int) -> int:\n    return 2 * n\n"

func check(code string) service.Order {
	return service.Order{Kind: service.KindCheck, Submission: service.Submission{Code: code, Spec: doubleSpec}}
}

func (s *site) submit(q *Queue, order service.Order) string {
	s.Helper()
	run, isNew, err := q.Submit(s.ctx, order, "")
	if err != nil || !isNew {
		s.Fatal(run, isNew, err)
	}
	return run.ID
}

func (s *site) wantEnd(q *Queue, id string, state State) *Run {
	s.Helper()
	run, err := q.Wait(s.ctx, id)
	if err != nil || run.State != state {
		s.Fatalf("got %+v, %v; want it %s", run, err, state)
	}
	return run
}

func (s *site) record(q *Queue, id string) *record {
	s.Helper()
	r, err := session{s.ctx, q.db}.load(id, "")
	s.must(err)
	return r
}

func (s *site) count(q *Queue, table string) (rows int) {
	s.Helper()
	s.must(q.db.QueryRowContext(s.ctx, "SELECT count(*) FROM "+table).Scan(&rows))
	return rows
}

// story names a run's events after a number, and each change of state by the state.
func (s *site) story(q *Queue, id string, after int64) string {
	s.Helper()
	var names []string
	for event, err := range q.Events(s.ctx, id, after) {
		s.must(err)
		if after++; event.Seq != after {
			s.Fatalf("event %d came in place of %d", event.Seq, after)
		}
		if event.Kind == EventState {
			var run Run
			s.must(json.Unmarshal(event.Data, &run))
			event.Kind = string(run.State)
		}
		names = append(names, event.Kind)
	}
	return strings.Join(names, " ")
}

func (s *site) wantStory(q *Queue, id, want string) {
	s.Helper()
	if got := s.story(q, id, 0); got != want {
		s.Errorf("the events are %q, want %q", got, want)
	}
}

func (s *site) wantEntries(want int64) {
	s.Helper()
	if audit, err := s.service.Verify(s.ctx, nil, nil); err != nil || !audit.Whole || audit.Entries != want {
		s.Errorf("the ledger: %+v, %v; want it whole, with %d entries", audit, err, want)
	}
}
