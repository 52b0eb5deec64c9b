package jobs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"proofmark/internal/service"
)

// The limits of a list.
const (
	DefaultLimit = 50
	MaxLimit     = 1000
)

// Get returns a run, with its report if it is done.
func (q *Queue) Get(ctx context.Context, id string) (*Run, error) {
	var r *record
	err := q.read(ctx, func(s session) (err error) {
		if r, err = s.load(id, ""); err == nil && r.State == StateDone {
			r.Report, err = s.report(id)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &r.Run, nil
}

// report reads the ledger's copy, which is the only one. It does not ask who signed it, since a
// server need not have its workers' keys.
func (s session) report(id string) (json.RawMessage, error) {
	var leaf []byte
	var stored struct{ Report json.RawMessage }
	err := s.row("SELECT leaf FROM entries WHERE id = $1", id).Scan(&leaf)
	if err == nil {
		err = json.Unmarshal(leaf, &stored)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the report of run %s (%w); run `proofmark ledger verify`", id, err)
	}
	return append(bytes.TrimSuffix(stored.Report, []byte("}")), `,"ledger":{"recorded":true}}`...), nil
}

// Wait returns a run when it has ended. It outlasts an outage of the database.
func (q *Queue) Wait(ctx context.Context, id string) (*Run, error) {
	w := q.hub.watch(id, onlyTheEnd)
	defer w.close()
	for {
		var run *Run
		err := q.persist(func() (err error) {
			run, err = q.Get(ctx, id)
			return err
		})
		if err != nil || run.State.Ended() {
			return run, err
		}
		if err := q.await(ctx, w); err != nil {
			return nil, err
		}
		if final := w.final.Load(); final != nil {
			return new(*final), nil
		}
	}
}

// Filter chooses runs. Any field may be empty.
type Filter struct {
	State  State
	Kind   service.Kind
	Before string // the id that ended the previous page
	Limit  int
}

// List returns runs without their reports, newest first.
func (q *Queue) List(ctx context.Context, filter Filter) (runs []Run, err error) {
	where, args := "TRUE", []any{min(cmp.Or(max(filter.Limit, 0), DefaultLimit), MaxLimit)}
	for _, term := range []struct{ test, value string }{
		{"state = $%d", string(filter.State)},
		{"kind = $%d", string(filter.Kind)},
		{"(created, id) < (SELECT created, id FROM queue_runs WHERE id = $%d)", filter.Before},
	} {
		if strings.Trim(term.value, "0123456789abcdefghijklmnopqrstuvwxyz") != "" {
			return []Run{}, nil // none has it, and PostgreSQL refuses some text
		}
		if term.value != "" {
			args = append(args, term.value)
			where += " AND " + fmt.Sprintf(term.test, len(args))
		}
	}
	err = q.read(ctx, func(s session) (err error) {
		runs, err = collect(s, func(row scanner) (Run, error) {
			r, err := scanRecord(row)
			return r.Run, err
		}, "SELECT "+recordColumns+" FROM queue_runs WHERE "+where+" ORDER BY created DESC, id DESC LIMIT $1", args...)
		return err
	})
	return runs, err
}

// Stats is the load on all the processes that share the queue.
type Stats struct {
	Queued     int
	Running    int // or waiting for approval
	Workers    int
	Slots      int
	OldestWait time.Duration
}

// Stats takes one query.
func (q *Queue) Stats(ctx context.Context) (stats Stats, err error) {
	var oldest int64
	err = q.read(ctx, func(s session) error {
		return s.row(`SELECT * FROM
			(SELECT count(*), coalesce(min(created), 0) FROM queue_runs WHERE state = 'queued') AS queued,
			(SELECT count(*) FROM queue_runs WHERE state IN ('running', 'waiting')) AS running,
			(SELECT count(*), CAST(coalesce(sum(slots), 0) AS BIGINT) FROM queue_workers WHERE seen > `+q.dialect.now+` - $1) AS workers`,
			q.absence().Microseconds()).Scan(&stats.Queued, &oldest, &stats.Running, &stats.Workers, &stats.Slots)
	})
	if oldest != 0 {
		stats.OldestWait = max(0, time.Since(moment(oldest)))
	}
	return stats, err
}
