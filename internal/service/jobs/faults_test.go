package jobs

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"proofmark/internal/agent"
	"proofmark/internal/agent/loop"
	"proofmark/internal/agent/model"
	"proofmark/internal/agent/model/modeltest"
	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger/pgtest"
	"proofmark/internal/service"
)

func TestStoppingFinishesOrRequeues(t *testing.T) {
	onBoth(t, func(s *site) {
		q, g := s.open(Config{}), newGate()
		first, second := s.submit(q, check("")), s.submit(q, check(""))
		const restarts = maxCrashes + 1
		for range restarts {
			stop := s.start(q, Worker{Slots: 1, fill: g.fill})
			s.receive(g.entered)
			stop()
		}
		stop := s.start(q, Worker{Slots: 1, Grace: time.Hour, fill: g.fill})
		s.receive(g.entered)
		go stop()
		s.until(func() bool { return strings.Count(s.log.String(), "worker stopping") > restarts })
		close(g.pass)
		stop()
		s.wantStory(q, first, strings.Repeat("queued running ", restarts+1)+"done")
		if r := s.record(q, second); r.State != StateQueued || r.lastSeq != 1 || s.record(q, first).crashes != 0 {
			s.Errorf("the run behind it is %+v", r)
		}
	})
}

// silent is a queue whose worker sends no heartbeat after its first.
func (s *site) silent() *Queue {
	q := s.open(Config{})
	q.tick = time.Hour
	return q
}

func TestAWorkerTakenForDeadComesBack(t *testing.T) {
	onBoth(t, func(s *site) {
		frozen, live := s.silent(), s.brisk()
		entered, thaw, g := make(chan struct{}), make(chan struct{}), newGate()
		id := s.submit(frozen, check(""))
		stop := s.start(frozen, Worker{Slots: 1, fill: func(ctx context.Context, order service.Order, listener service.Listener) (*verdict.Report, error) {
			close(entered)
			<-thaw
			listener.Events(verdict.Event{Kind: verdict.EventStage})
			return refuse(ctx, order, listener)
		}})
		s.receive(entered)
		s.start(live, Worker{fill: g.fill})
		s.receive(g.entered)
		crashes := s.record(live, id).crashes
		close(thaw)
		stop()
		if r := s.record(live, id); crashes != 1 || r.crashes != 0 || r.State != StateRunning {
			s.Errorf("after %d crashes and a return, the run is %+v", crashes, r)
		}
		close(g.pass)
		s.wantStory(live, id, "queued running queued running done")
		s.wantEntries(1)
	})
}

func TestAJobThatNobodyBeganIsFound(t *testing.T) {
	onBoth(t, func(s *site) {
		q := s.brisk()
		id := s.submit(q, check(""))
		s.must(session{s.ctx, q.db}.exec("UPDATE river_job SET state = 'running'"))
		s.start(q, Worker{fill: refuse})
		s.wantStory(q, id, "queued queued running done")
		if crashes := s.record(q, id).crashes; crashes != 0 {
			s.Errorf("it is blamed for %d crashes", crashes)
		}
	})
}

func TestOnlyTheRunThatKillsIsGivenUp(t *testing.T) {
	onBoth(t, func(s *site) {
		q := s.open(Config{})
		reaper := &shift{q: q, id: "reaper", log: q.log}
		killer, bystander := s.submit(q, check("kill")), s.submit(q, check(""))
		for range maxCrashes {
			// The worker takes the killer, then the bystander, and dies with both.
			dying := &shift{q: q, id: newID(), storing: s.ctx, dock: make(chan struct{}, 1)}
			for _, id := range []string{killer, bystander} {
				a := &attempt{shift: dying, run: id, job: s.record(q, id).job}
				r, _, err := a.claim()
				if s.must(err); r.crashes >= suspectAfter {
					ctx, cancel := context.WithCancel(s.ctx)
					if id == bystander {
						cancel()
					}
					if _, err := a.standTrial(ctx); (err == nil) != (id == killer) {
						s.Fatalf("two suspects ran together, or none: %v", err)
					}
					cancel()
				}
			}
			for _, id := range []string{killer, bystander} {
				reaper.reclaim(s.ctx, lease{run: id, worker: dying.id, job: s.record(q, id).job})
			}
		}
		if run := s.wantEnd(q, killer, StateError); !strings.Contains(run.Error, "5 workers died") {
			s.Errorf("got %+v", run)
		}
		s.start(q, Worker{fill: refuse})
		s.wantEnd(q, bystander, StateDone)
		s.wantEntries(1)
	})
}

func TestAMachinesFaultIsTriedThrice(t *testing.T) {
	onBoth(t, func(s *site) {
		q := s.brisk()
		s.start(q, Worker{fill: func(_ context.Context, order service.Order, _ service.Listener) (*verdict.Report, error) {
			if order.Code == "panic" {
				panic("secret")
			}
			return nil, errors.New("secret \x00\xff")
		}})
		for _, code := range []string{"panic", "error"} {
			id := s.submit(q, check(code))
			if run := s.wantEnd(q, id, StateError); !strings.Contains(run.Error, "secret") || run.Field != "" {
				s.Errorf("got %+v", run)
			}
			s.wantStory(q, id, "queued running queued running queued running error")
		}
		if strings.Contains(s.log.String(), "secret") {
			s.Error("an error that may quote code was logged")
		}
	})
}

func TestAReportThatTheLedgerRefusesIsNoResult(t *testing.T) {
	onBoth(t, func(s *site) {
		q := s.open(Config{})
		s.start(q, Worker{fill: func(ctx context.Context, order service.Order, listener service.Listener) (*verdict.Report, error) {
			report, err := refuse(ctx, order, listener)
			report.Sources = []verdict.Source{{Path: "lost.py", SHA256: "0"}}
			return report, err
		}})
		id := s.submit(q, check(""))
		if run := s.wantEnd(q, id, StateError); !strings.Contains(run.Error, "could not be recorded") || run.Status != "" || run.Report != nil {
			s.Errorf("got %+v", run)
		}
		s.wantStory(q, id, "queued running error")
		s.wantEntries(0)
	})
}

func TestCommitsWhoseAnswersAreLost(t *testing.T) {
	onBoth(t, func(s *site) {
		// Every other commit of each queue seems to fail, so each change is made and then tried again.
		forgetful := func() *Queue {
			q := s.silent()
			var commits atomic.Int64
			q.commit = func(tx *sql.Tx) error {
				if err := tx.Commit(); err != nil || commits.Add(1)%2 == 0 {
					return err
				}
				return io.ErrUnexpectedEOF
			}
			return q
		}
		server, worker := forgetful(), forgetful()
		var fills atomic.Int64
		stop := s.start(worker, Worker{Grace: time.Hour, fill: func(ctx context.Context, order service.Order, listener service.Listener) (*verdict.Report, error) {
			fills.Add(1)
			listener.Events(verdict.Event{Kind: verdict.EventStage})
			if !listener.Approve(ctx, verdict.FrozenSpec{}) {
				s.Error("the approval was lost")
			}
			return refuse(ctx, order, listener)
		}})
		id := s.submit(server, check(""))
		s.until(func() bool { return s.record(server, id).State == StateWaiting })
		s.must(server.Approve(s.ctx, id, "", true))
		stop()
		s.wantStory(server, id, "queued running stage waiting approval running done")
		s.wantEntries(1)
		if runs := s.count(server, "queue_runs"); runs != 1 || fills.Load() != 1 {
			s.Errorf("there were %d runs and %d fills", runs, fills.Load())
		}
	})
}

func TestAResultWaitsForTheDatabase(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	s := newSite(t, server.URL(t))
	here, elsewhere, g := s.brisk(), s.open(Config{}), newGate()
	id := s.submit(elsewhere, check(""))
	s.start(here, Worker{fill: g.fill})
	s.receive(g.entered)
	waited := make(chan error)
	go func() {
		_, err := elsewhere.Wait(s.ctx, id)
		waited <- err
	}()

	s.must(server.Stop())
	close(g.pass)
	if _, _, err := elsewhere.Submit(s.ctx, check(""), ""); !errors.Is(err, ErrUnavailable) {
		t.Errorf("with no database, Submit gave %v", err)
	}
	s.must(server.Resume())
	s.must(<-waited)
	s.wantStory(elsewhere, id, "queued running done")
	s.wantEnd(elsewhere, s.submit(elsewhere, check("")), StateDone)
	s.wantEntries(2)
}

func TestAFixThatStartsAgainKeepsItsLimitOnCost(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	const wrong = "def double(n):\n    return len(str(n))\n"
	endpoint := modeltest.New(t, modeltest.Reply{Text: "```python\n" + strings.Replace(wrong, "str", "hex", 1) + "```", Cost: new(1.0)}, modeltest.Reply{Stall: true})
	models, err := model.FromEnvironment(func(name string) string {
		return map[string]string{"PROOFMARK_MODEL_URL": endpoint.URL, "PROOFMARK_MODELS": "stand-in"}[name]
	}, model.Settings{})
	s.must(err)
	desk := &service.Desk{Service: s.service, Options: service.Options{Sandbox: "auto"}, Agent: agent.Job{Models: models}}
	q, order := s.open(Config{}), check(wrong)
	order.Kind, order.MaxCost = service.KindFix, new(1.5)
	id := s.submit(q, order)
	stop := s.start(q, Worker{Desk: desk})
	s.until(func() bool { return len(endpoint.Requests()) == 2 })
	stop()

	var left float64
	s.start(q, Worker{Desk: desk, fill: func(ctx context.Context, order service.Order, listener service.Listener) (*verdict.Report, error) {
		left = *order.MaxCost
		return refuse(ctx, order, listener)
	}})
	if run := s.wantEnd(q, id, StateDone); left != 0.5 || !strings.Contains(string(run.Report), "(2, known to cost $1.0000)") {
		t.Errorf("it started again with $%v, and ended as %s", left, run.Report)
	}
}

func TestWhatIsLeftToSpend(t *testing.T) {
	for _, c := range []struct {
		name     string
		order    service.Order
		limits   loop.Limits
		crashed  bool
		attempts int
		cost     float64 // -1 for no limit
	}{
		{"a restart", service.Order{}, loop.Limits{}, false, 0, -1},
		{"a crash", service.Order{Attempts: 5}, loop.Limits{}, true, 2, -1},
		{"the operator's limits", service.Order{Attempts: 9, MaxCost: new(9.0)}, loop.Limits{Attempts: 5, Cost: new(3.0)}, true, 2, 1},
		{"nothing left", service.Order{Attempts: 1}, loop.Limits{Cost: new(1.0)}, true, 1, 0},
	} {
		got, cost := spending{requests: 3, cost: 2}.deductFrom(c.order, c.limits, c.crashed), -1.0
		if got.MaxCost != nil {
			cost = *got.MaxCost
		}
		if got.Attempts != c.attempts || cost != c.cost {
			t.Errorf("%s leaves %d attempts and $%v", c.name, got.Attempts, cost)
		}
	}
}
