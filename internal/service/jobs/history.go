package jobs

import (
	"context"
	"encoding/json"

	"proofmark/internal/service"
)

// Outline is an order without its sources. It outlasts the order, in the run's first event.
type Outline struct {
	Task     string           `json:"task,omitempty"`
	Require  string           `json:"require,omitempty"`
	Attempts int              `json:"attempts,omitempty"`
	MaxCost  *float64         `json:"max_cost,omitempty"`
	NoModel  bool             `json:"no_model,omitempty"`
	Approval service.Approval `json:"approval,omitempty"`
	Of       string           `json:"of,omitempty"`
}

func outlineOf(o service.Order) Outline {
	outline := Outline{Require: o.Require, Attempts: o.Attempts, MaxCost: o.MaxCost, NoModel: o.NoModel, Approval: o.Approval, Of: o.Of}
	if o.Kind == service.KindSolve { // any other may have blanks there
		outline.Task = o.Task
	}
	return outline
}

// opening is the data of a run's first event.
type opening struct {
	Run
	Order Outline `json:"order,omitzero"`
}

// History is a run without its report, and what had happened to it by then.
type History struct {
	Run
	Order Outline
	// Events lacks those of progress, unless one is the latest.
	Events []Event
}

// History waits for nothing.
func (q *Queue) History(ctx context.Context, id string) (history History, err error) {
	err = q.read(ctx, func(s session) error {
		r, err := s.load(id, "")
		if err != nil {
			return err
		}
		history.Run = r.Run
		history.Events, err = collect(s, scanEvent,
			"SELECT seq, kind, data FROM queue_events WHERE run = $1 AND (seq = $2 OR seq < $2 AND kind <> $3) ORDER BY seq", id, r.lastSeq, EventProgress)
		if err == nil && len(history.Events) == 0 { // it was pruned in between
			return ErrNoSuchRun
		}
		return err
	})
	if err == nil {
		history.Order, err = outlineIn(history.Events[0].Data)
	}
	return history, err
}

// Outlines returns those of some runs by their ids, as far as the queue still has them.
func (q *Queue) Outlines(ctx context.Context, runs []Run) (map[string]Outline, error) {
	outlines, ids := map[string]Outline{}, []any{}
	for _, run := range runs {
		ids = append(ids, run.ID)
	}
	if len(ids) == 0 {
		return outlines, nil
	}
	return outlines, q.read(ctx, func(s session) error {
		_, err := collect(s, func(row scanner) (id string, err error) {
			var data []byte
			if err = row.Scan(&id, &data); err == nil {
				outlines[id], err = outlineIn(data)
			}
			return id, err
		}, "SELECT run, data FROM queue_events WHERE seq = 1 AND run IN ("+placeholders(len(ids))+")", ids...)
		return err
	})
}

func outlineIn(data []byte) (Outline, error) {
	var first opening
	err := json.Unmarshal(data, &first)
	return first.Order, err
}
