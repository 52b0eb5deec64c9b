package jobs

import (
	"context"
	"encoding/json"
	"iter"
)

// The kinds of event, beside those of verdict.Event, which is the data of its own kinds.
const (
	EventState    = "state"    // the Run without its report; one of these comes first, with the order's Outline, and one last
	EventProgress = "progress" // subject, inputs and fraction
	EventApproval = "approval" // approved and timed_out
)

const eventsPerRead = 100

// Event is a step of a run. Seq counts from 1, with no gaps.
type Event struct {
	Seq  int64           `json:"seq"`
	Kind string          `json:"kind"`
	Data json.RawMessage `json:"data"` // on one line
}

// addEvent leaves it to the caller to save the run.
func (t *transaction) addEvent(r *record, kind string, data any) error {
	text, err := json.Marshal(data)
	if err != nil {
		return err
	}
	r.lastSeq++
	return t.exec("INSERT INTO queue_events (run, seq, kind, data) VALUES ($1, $2, $3, $4)", r.ID, r.lastSeq, kind, text)
}

func scanEvent(row scanner) (event Event, err error) {
	err = row.Scan(&event.Seq, &event.Kind, (*[]byte)(&event.Data))
	return event, err
}

// Events yields a run's events after a number, as they come, until its last. It outlasts an outage of
// the database, and holds no connection while its reader is slow. An error is the last thing yielded.
func (q *Queue) Events(ctx context.Context, id string, after int64) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		w := q.hub.watch(id, 0)
		defer w.close()
		for after := after; ; {
			r, page, err := q.page(ctx, id, after)
			for _, event := range page {
				if after = event.Seq; !yield(event, nil) {
					return
				}
			}
			if err == nil && len(page) < eventsPerRead {
				if r.State.Ended() {
					return
				}
				err = q.await(ctx, w)
			}
			if err != nil {
				yield(Event{}, err)
				return
			}
		}
	}
}

// page reads the run first, so that if it has ended its last event is there.
func (q *Queue) page(ctx context.Context, id string, after int64) (r *record, page []Event, err error) {
	err = q.persist(func() error {
		return q.read(ctx, func(s session) (err error) {
			if r, err = s.load(id, ""); err == nil {
				page, err = collect(s, scanEvent, "SELECT seq, kind, data FROM queue_events WHERE run = $1 AND seq > $2 ORDER BY seq LIMIT $3", id, after, eventsPerRead)
			}
			return err
		})
	})
	if err != nil {
		return nil, nil, err
	}
	return r, page, nil
}
