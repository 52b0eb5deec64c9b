package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"proofmark/internal/agent/loop"
	"proofmark/internal/core/verdict"
	"proofmark/internal/service"
)

// spending is what a run's earlier jobs asked of models. A request that was cut short has no known cost.
type spending struct {
	requests int
	cost     float64
}

// spentEarlier reads it from the run's events.
func (a *attempt) spentEarlier(ctx context.Context, r *record) (spent spending, err error) {
	if !r.Kind.WritesCode() {
		return spent, nil
	}
	var events []Event
	err = a.q.persist(func() error {
		return a.q.read(ctx, func(s session) (err error) {
			events, err = collect(s, scanEvent, "SELECT seq, kind, data FROM queue_events WHERE run = $1 AND kind IN ($2, $3)",
				r.ID, string(verdict.EventAsking), string(verdict.EventAttempt))
			return err
		})
	})
	for _, stored := range events {
		var event verdict.Event
		switch err := json.Unmarshal(stored.Data, &event); {
		case err != nil:
			return spent, err
		case event.Attempt == nil || event.Attempt.Tier == 0:
		case event.Kind == verdict.EventAsking:
			spent.requests++
		case event.Attempt.Cost != nil:
			spent.cost += *event.Attempt.Cost
		}
	}
	return spent, err
}

// deductFrom makes the limit on cost hold for all of a run's jobs together. After a crash the limit on
// attempts does too, but for one more each time; a worker that is only restarted uses none up.
func (s spending) deductFrom(order service.Order, limits loop.Limits, crashed bool) service.Order {
	if s.requests == 0 {
		return order
	}
	if most := cmp.Or(order.MaxCost, limits.Cost); most != nil {
		order.MaxCost = new(max(0, min(*most, *cmp.Or(limits.Cost, most))-s.cost))
	}
	if crashed {
		most := cmp.Or(order.Attempts, limits.Attempts, loop.DefaultAttempts)
		order.Attempts = max(1, min(most, cmp.Or(limits.Attempts, most), service.MaxOrderAttempts)-s.requests)
	}
	return order
}

func (s spending) noteIn(report *verdict.Report) {
	if s.requests > 0 {
		report.Notes = append(report.Notes, fmt.Sprintf(
			"the run was interrupted and started again; the requests to models before that (%d, known to cost $%.4f) are not among its attempts", s.requests, s.cost))
	}
}
