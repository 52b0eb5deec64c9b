package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/service"
	"proofmark/internal/verify"
)

func TestARunIsJudgedAndRecorded(t *testing.T) {
	onBoth(t, func(s *site) {
		here, elsewhere := s.open(Config{}), s.open(Config{})
		observed := make(chan string, 2)
		stop := s.start(here, Worker{Observe: func(kind, state, status string, _ time.Duration) { observed <- kind + " " + state + " " + status }})
		id := s.submit(elsewhere, check("def double(n):\n    return n * n  # <secret>\n"))
		run := s.wantEnd(here, id, StateDone)
		if run.Status != verdict.Failed || run.Accepted || run.Started.IsZero() || run.Finished.IsZero() {
			s.Errorf("got %+v", run)
		}
		entry, err := s.service.Find(s.ctx, id, nil)
		s.must(err)
		recorded, err := entry.JSON()
		s.must(err)
		for _, report := range [][]byte{run.Report, s.wantEnd(elsewhere, id, StateDone).Report} {
			if string(report) != string(recorded) {
				s.Errorf("the report is\n%s\nand the ledger's is\n%s", report, recorded)
			}
		}
		if got := <-observed; got != "check done FAILED" {
			s.Errorf("observed %q", got)
		}

		unreadable := check("")
		unreadable.Spec = "def secret(:\n"
		id = s.submit(elsewhere, unreadable)
		if run := s.wantEnd(elsewhere, id, StateError); run.Field != "spec" || !strings.Contains(run.Error, "does not parse") {
			s.Errorf("got %+v", run)
		}
		s.wantStory(elsewhere, id, "queued running error")
		stop()
		s.wantEntries(1)
		if log := s.log.String(); strings.Contains(log, "secret") || strings.Contains(log, "double") || !strings.Contains(log, id) {
			s.Error("the log must name runs, and quote nothing of them")
		}
		if left := s.count(here, "river_job") + s.count(here, "queue_orders") + s.count(here, "queue_workers"); left != 0 {
			s.Errorf("%d rows were left behind", left)
		}
	})
}

func TestRacingProcessesMigrate(t *testing.T) {
	onBoth(t, func(s *site) {
		var racers sync.WaitGroup
		for range 4 {
			racers.Go(func() {
				q, err := Open(s.ctx, Config{Service: s.service})
				if err == nil {
					defer q.Close()
					_, _, err = q.Submit(s.ctx, check(""), "")
				}
				if err != nil {
					s.Error(err)
				}
			})
		}
		racers.Wait()
		q := s.open(Config{})
		if runs := s.count(q, "queue_runs"); runs != 4 {
			s.Errorf("there are %d runs", runs)
		}
		s.must(session{s.ctx, q.db}.exec("INSERT INTO queue_migrations VALUES (999)"))
		if _, err := Open(s.ctx, Config{Service: s.service}); err == nil || !strings.Contains(err.Error(), "upgrade proofmark") {
			s.Errorf("a newer queue gave %v", err)
		}
	})
}

func TestKeysAndTheBoundHoldUnderRaces(t *testing.T) {
	onBoth(t, func(s *site) {
		queues := []*Queue{s.open(Config{MaxWaiting: 5}), s.open(Config{MaxWaiting: 5})}
		const oddKey = "'; --\x00\xff"
		race := func(key string) (made, full int64) {
			var news, refusals atomic.Int64
			var clients sync.WaitGroup
			for i := range 16 {
				clients.Go(func() {
					switch _, isNew, err := queues[i%2].Submit(s.ctx, check("\x00"), key); {
					case errors.Is(err, ErrFull):
						refusals.Add(1)
					case err != nil:
						s.Error(err)
					case isNew:
						news.Add(1)
					}
				})
			}
			clients.Wait()
			return news.Load(), refusals.Load()
		}
		if made, full := race(oddKey); made != 1 || full != 0 {
			s.Errorf("one key made %d runs and %d refusals", made, full)
		}
		if made, full := race(""); made != 4 || full != 12 {
			s.Errorf("4 places took %d runs, with %d refusals", made, full)
		}
		q := queues[0]
		if _, _, err := q.Submit(s.ctx, check("other"), oddKey); !errors.Is(err, ErrKeyReused) {
			s.Errorf("another order gave %v", err)
		}
		if stats, err := q.Stats(s.ctx); err != nil || stats.Queued != 5 || stats.Workers != 0 || stats.OldestWait == 0 {
			s.Errorf("got %+v, %v", stats, err)
		}
		first, _, err := q.Submit(s.ctx, check("\x00"), oddKey) // though the queue is full
		s.must(err)
		s.start(q, Worker{fill: refuse})
		s.wantEnd(q, first.ID, StateDone)
		if again, isNew, err := q.Submit(s.ctx, check("\x00"), oddKey); err != nil || isNew || again.ID != first.ID || again.Report == nil {
			s.Errorf("a retry gave %+v, %v, %v", again, isNew, err)
		}
	})
}

func TestBadInput(t *testing.T) {
	onBoth(t, func(s *site) {
		q := s.open(Config{})
		s.submit(q, check(""))
		if _, _, err := q.Submit(s.ctx, service.Order{Kind: "\x00"}, ""); !errors.As(err, new(*service.FieldError)) {
			s.Errorf("a bad order gave %v", err)
		}
		for _, id := range []string{newID(), "' OR 1=1 --", "a\x00b", "\xff", anyJob} {
			_, got := q.Get(s.ctx, id)
			_, waited := q.Wait(s.ctx, id)
			_, cancelled := q.Cancel(s.ctx, id)
			var followed error
			for _, err := range q.Events(s.ctx, id, 0) {
				followed = err
			}
			for _, err := range []error{got, waited, cancelled, followed, q.Approve(s.ctx, id, "", true)} {
				if !errors.Is(err, ErrNoSuchRun) {
					s.Errorf("%q gave %v", id, err)
				}
			}
			for _, filter := range []Filter{{Before: id}, {State: State(id)}, {Kind: service.Kind(id), Limit: -1}} {
				if runs, err := q.List(s.ctx, filter); err != nil || len(runs) != 0 {
					s.Errorf("%+v gave %v, %v", filter, runs, err)
				}
			}
		}
	})
}

func TestListPagesNewestFirst(t *testing.T) {
	onBoth(t, func(s *site) {
		q := s.open(Config{})
		var want, got []string
		for range 5 {
			want = slices.Insert(want, 0, s.submit(q, check("")))
		}
		_, err := q.Cancel(s.ctx, want[2])
		s.must(err)
		want = slices.Delete(want, 2, 3)
		for filter := (Filter{State: StateQueued, Kind: service.KindCheck, Limit: 3}); ; {
			page, err := q.List(s.ctx, filter)
			if s.must(err); len(page) == 0 {
				break
			}
			for _, run := range page {
				got, filter.Before = append(got, run.ID), run.ID
			}
		}
		if !slices.Equal(got, want) {
			s.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestManyClients(t *testing.T) {
	onBoth(t, func(s *site) {
		queues := []*Queue{s.open(Config{}), s.open(Config{})}
		var filled atomic.Int64
		for _, q := range queues {
			s.start(q, Worker{Slots: 2, fill: func(ctx context.Context, order service.Order, listener service.Listener) (*verdict.Report, error) {
				filled.Add(1)
				return refuse(ctx, order, listener)
			}})
		}
		var clients sync.WaitGroup
		for i := range 64 {
			clients.Go(func() {
				run, _, err := queues[i%2].Submit(s.ctx, check(""), "")
				if err == nil {
					run, err = queues[i%2].Wait(s.ctx, run.ID)
				}
				if err != nil || run.State != StateDone {
					s.Error(run, err)
				}
			})
		}
		clients.Wait()
		s.wantEntries(64)
		if stats, err := queues[0].Stats(s.ctx); err != nil || stats != (Stats{Workers: 2, Slots: 4}) || filled.Load() != 64 {
			s.Errorf("got %+v, %v after %d fills", stats, err, filled.Load())
		}
		s.until(func() bool { return len(queues[0].hub.watchedRuns())+len(queues[1].hub.watchedRuns()) == 0 })
	})
}

func TestClientsThatHangUpHarmNobody(t *testing.T) {
	onBoth(t, func(s *site) {
		q := s.open(Config{})
		var clients sync.WaitGroup
		for i := range 8 {
			clients.Go(func() {
				for j := range 10 {
					ctx, cancel := context.WithTimeout(s.ctx, time.Duration(i+8*j)*50*time.Microsecond)
					if _, _, err := q.Submit(ctx, check(""), ""); err != nil && !errors.Is(err, context.DeadlineExceeded) {
						s.Error(err)
					}
					cancel()
				}
			})
		}
		clients.Wait()
		s.submit(q, check(""))
		if runs, jobs := s.count(q, "queue_runs"), s.count(q, "river_job"); runs != jobs {
			s.Errorf("%d runs have %d jobs", runs, jobs)
		}
	})
}

func TestCancelFromAnotherProcess(t *testing.T) {
	onBoth(t, func(s *site) {
		here, elsewhere, g := s.open(Config{}), s.open(Config{}), newGate()
		running, queued, last := s.submit(elsewhere, check("")), s.submit(elsewhere, check("")), s.submit(elsewhere, check(""))
		s.start(here, Worker{Slots: 1, fill: g.fill})
		s.receive(g.entered)
		for _, id := range []string{queued, running, running} {
			if run, err := elsewhere.Cancel(s.ctx, id); err != nil || run.State != StateCancelled {
				s.Fatal(run, err)
			}
		}
		s.receive(g.stopped)
		close(g.pass)
		s.wantEnd(elsewhere, last, StateDone)
		if run, err := elsewhere.Cancel(s.ctx, last); err != nil || run.State != StateDone {
			s.Error("a run that had ended became", run, err)
		}
		s.wantStory(here, queued, "queued cancelled")
		s.wantStory(here, running, "queued running cancelled")
		s.wantEntries(1)
	})
}

func TestEventsAreLiveOrderedAndResumable(t *testing.T) {
	onBoth(t, func(s *site) {
		here, elsewhere, g := s.open(Config{}), s.open(Config{}), newGate()
		const stages = eventsPerRead + 5
		id := s.submit(here, check(""))
		s.start(here, Worker{fill: func(ctx context.Context, order service.Order, listener service.Listener) (*verdict.Report, error) {
			for i := range stages {
				listener.Events(verdict.Event{Kind: verdict.EventStage, Text: fmt.Sprint("\x00\n", i)})
				listener.Events(verdict.Event{Kind: verdict.EventWriting, Characters: i})
			}
			for i := range 1000 {
				listener.Progress(verify.Progress{Subject: "double", Inputs: i})
			}
			return g.fill(ctx, order, listener)
		}})
		for event, err := range elsewhere.Events(s.ctx, id, 0) {
			if s.must(err); event.Kind == EventProgress {
				break // so it came while the run was held
			}
		}
		close(g.pass)
		s.wantStory(elsewhere, id, "queued running "+strings.Repeat("stage ", stages)+"progress done")
		for after, want := range map[int64]string{stages + 1: "stage progress done", stages + 4: "", stages + 99: ""} {
			if got := s.story(elsewhere, id, after); got != want {
				s.Errorf("after %d: got %q, want %q", after, got, want)
			}
		}
	})
}

func TestApproval(t *testing.T) {
	asking := func(ctx context.Context, order service.Order, listener service.Listener) (*verdict.Report, error) {
		report, err := refuse(ctx, order, listener)
		if order.Code == "ask" {
			report.Notes = []string{fmt.Sprint("approved: ", listener.Approve(ctx, verdict.FrozenSpec{Text: "the spec"}))}
		}
		return report, err
	}
	onBoth(t, func(s *site) {
		here, elsewhere := s.open(Config{}), s.open(Config{ApprovalTime: time.Millisecond})
		wantAnswer := func(id string, answer bool) {
			if run := s.wantEnd(here, id, StateDone); !strings.Contains(string(run.Report), fmt.Sprint("approved: ", answer)) || run.Spec != nil {
				s.Errorf("after %v: %s", answer, run.Report)
			}
			s.wantStory(here, id, "queued running waiting approval running done")
			if err := elsewhere.Approve(s.ctx, id, "", true); !errors.Is(err, ErrNotWaiting) {
				s.Errorf("a second answer gave %v", err)
			}
		}
		stop := s.start(here, Worker{Slots: 1, fill: asking})
		for _, answer := range []bool{true, false} {
			id := s.submit(here, check("ask"))
			s.wantEnd(here, s.submit(here, check("")), StateDone) // in the only slot
			if run, err := elsewhere.Get(s.ctx, id); err != nil || run.State != StateWaiting || run.Spec.Text != "the spec" {
				s.Fatal(run, err)
			}
			if err := elsewhere.Approve(s.ctx, id, "another", true); !errors.Is(err, ErrOtherSpec) {
				s.Errorf("an answer about another spec gave %v", err)
			}
			s.must(elsewhere.Approve(s.ctx, id, "", answer))
			wantAnswer(id, answer)
		}
		stop()
		s.start(elsewhere, Worker{fill: asking})
		wantAnswer(s.submit(elsewhere, check("ask")), false)
	})
}

func TestApprovalsNeitherBlockNorEscapeTheSlots(t *testing.T) {
	var working, most atomic.Int64
	asking := func(ctx context.Context, order service.Order, listener service.Listener) (*verdict.Report, error) {
		listener.Approve(ctx, verdict.FrozenSpec{})
		most.Store(max(most.Load(), working.Add(1)))
		defer working.Add(-1)
		time.Sleep(30 * time.Millisecond)
		return refuse(ctx, order, listener)
	}
	onBoth(t, func(s *site) {
		q := s.open(Config{})
		s.start(q, Worker{Slots: 1, fill: asking})
		var waiting []string
		for range benchPerSlot {
			id := s.submit(q, check(""))
			s.until(func() bool { run, err := q.Get(s.ctx, id); return err == nil && run.State == StateWaiting })
			waiting = append(waiting, id)
		}
		s.wantEnd(q, s.submit(q, check("")), StateDone) // there is no room for it to wait
		for _, id := range waiting {
			s.must(q.Approve(s.ctx, id, "", true))
		}
		for _, id := range waiting {
			s.wantEnd(q, id, StateDone)
		}
		if most.Load() > 2 { // one for each database
			s.Errorf("%d runs were at work at once", most.Load())
		}
	})
}

func TestOldRunsArePruned(t *testing.T) {
	onBoth(t, func(s *site) {
		q, g := s.open(Config{}), newGate()
		stop := s.start(q, Worker{fill: refuse})
		old := s.submit(q, check(""))
		s.wantEnd(q, old, StateDone)
		stop()
		s.must(q.forget(s.ctx, now().Add(-time.Hour)))
		s.wantEnd(q, old, StateDone)

		unfinished := s.submit(q, check(""))
		s.start(s.open(Config{Keep: time.Microsecond}), Worker{fill: g.fill})
		s.receive(g.entered)
		s.until(func() bool { _, err := q.Get(s.ctx, old); return errors.Is(err, ErrNoSuchRun) })
		if events := s.count(q, "queue_events"); events != 2 || s.record(q, unfinished).State != StateRunning {
			s.Errorf("%d events are left", events)
		}
		s.wantEntries(1)
	})
}

func TestCloseEndsWaiters(t *testing.T) {
	s := newSite(t, "")
	q := s.open(Config{})
	id := s.submit(q, check(""))
	go func() {
		for len(q.hub.watchedRuns()) == 0 && pause(s.ctx, time.Millisecond) {
			continue
		}
		q.Close()
	}()
	if _, err := q.Wait(s.ctx, id); !errors.Is(err, ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}
