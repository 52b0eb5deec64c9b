package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"proofmark/internal/core/verdict"
	"proofmark/internal/service"
	"proofmark/internal/verify"
)

func TestHistoryOutlastsTheOrderAndIsBounded(t *testing.T) {
	onBoth(t, func(s *site) {
		q, g, huge := s.open(Config{}), newGate(), strings.Repeat("€", 1<<20)
		attempt := &verdict.Attempt{Patch: huge, Reason: huge}
		id := s.submit(q, service.Order{Kind: service.KindSolve, Task: "Say \x00", Attempts: 2})
		s.start(q, Worker{fill: func(ctx context.Context, order service.Order, listener service.Listener) (*verdict.Report, error) {
			listener.Events(verdict.Event{Kind: verdict.EventAttempt, Attempt: attempt, Edit: huge, Objections: []verdict.Objection{{Got: huge}}})
			listener.Progress(verify.Progress{Subject: "double"})
			return g.fill(ctx, order, listener)
		}})
		var history History
		endsWith := func(kind string) func() bool {
			return func() bool {
				var err error
				history, err = q.History(s.ctx, id)
				s.must(err)
				return history.Events[len(history.Events)-1].Kind == kind
			}
		}
		s.until(endsWith(EventProgress))
		close(g.pass)
		s.until(endsWith(EventState))

		outlines, err := q.Outlines(s.ctx, []Run{history.Run, {ID: newID()}})
		if want := (Outline{Task: "Say \x00", Attempts: 2}); err != nil || history.Order != want || len(outlines) != 1 || outlines[id] != want {
			s.Errorf("the outlines are %+v and %+v, %v", history.Order, outlines, err)
		}
		if history.State != StateDone || len(history.Events) != 4 {
			s.Fatalf("it is %s with %d events, want done with no progress among them", history.State, len(history.Events))
		}
		var stored verdict.Event
		s.must(json.Unmarshal(history.Events[2].Data, &stored))
		if size := len(history.Events[2].Data); size > 80<<10 || !stored.Clipped || stored.At.IsZero() || !strings.HasPrefix(huge, stored.Attempt.Patch) {
			s.Errorf("the event has %d bytes, clipped %t, at %v", size, stored.Clipped, stored.At)
		}
		if attempt.Patch != huge {
			s.Error("the report's own attempt was clipped")
		}
		if _, err := q.History(s.ctx, "\x00"); !errors.Is(err, ErrNoSuchRun) {
			s.Error("an unknown run gives", err)
		}
	})
}
