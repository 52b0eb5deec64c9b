package jobs

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"

	"proofmark/internal/core/verdict"
	"proofmark/internal/service"
)

// A small order is limited only by the count, so that large ones cannot shut it out.
const (
	smallOrder   = 64 << 10
	maxHeldBytes = 256 << 20
)

// Submit returns once the run would survive a crash. With a key that it has seen, it returns the run
// that was made then. An order that no desk could fill gets a *service.FieldError.
func (q *Queue) Submit(ctx context.Context, order service.Order, idempotencyKey string) (run *Run, isNew bool, err error) {
	if err := order.Validate(math.MaxInt64); err != nil {
		return nil, false, err
	}
	body, err := json.Marshal(order)
	if err != nil {
		return nil, false, err
	}
	s := submission{id: newID(), kind: order.Kind, outline: outlineOf(order), body: body}
	if idempotencyKey != "" {
		s.keyHash, s.orderHash = new(verdict.Digest(idempotencyKey)), new(verdict.Digest(string(body)))
	}
	var r *record
	err = q.write(ctx, func(tx *transaction) (err error) {
		if err := tx.lockQueue(); err != nil {
			return err
		}
		if r, err = tx.earlier(s); errors.Is(err, ErrNoSuchRun) {
			r, err = tx.admit(s)
		}
		return err
	})
	if err != nil {
		return nil, false, err
	}
	if r.State == StateDone {
		run, err = q.Get(ctx, r.ID)
		return run, err == nil && r.ID == s.id, err
	}
	return &r.Run, r.ID == s.id, nil
}

// submission holds its key as a hash, so that may be any bytes of any length.
type submission struct {
	id                 string
	kind               service.Kind
	outline            Outline
	body               []byte
	keyHash, orderHash *string
}

// earlier finds the run of the same key, or that of a commit whose answer was lost.
func (t *transaction) earlier(s submission) (*record, error) {
	if s.keyHash == nil {
		return t.load(s.id, "")
	}
	var id, orderHash string
	switch err := t.row("SELECT id, order_hash FROM queue_runs WHERE key_hash = $1", s.keyHash).Scan(&id, &orderHash); {
	case errors.Is(err, sql.ErrNoRows):
		return nil, ErrNoSuchRun
	case err != nil:
		return nil, err
	case orderHash != *s.orderHash:
		return nil, ErrKeyReused
	default:
		return t.load(id, "")
	}
}

func (t *transaction) admit(s submission) (*record, error) {
	var waiting int
	if err := t.row("SELECT count(*) FROM queue_runs WHERE state = 'queued'").Scan(&waiting); err != nil {
		return nil, err
	}
	if waiting >= t.q.config.MaxWaiting {
		return nil, ErrFull
	}
	if len(s.body) > smallOrder {
		var held int64
		if err := t.row("SELECT coalesce(sum(length(body)), 0) FROM queue_orders").Scan(&held); err != nil {
			return nil, err
		}
		if held+int64(len(s.body)) > maxHeldBytes {
			return nil, ErrFull
		}
	}
	r := &record{Run: Run{ID: s.id, Kind: s.kind, State: StateQueued, Created: now()}}
	if err := t.addJob(r, priorityNew); err != nil {
		return nil, err
	}
	if err := t.addEvent(r, EventState, opening{r.Run, s.outline}); err != nil {
		return nil, err
	}
	if err := t.exec("INSERT INTO queue_orders (run, body) VALUES ($1, $2)", r.ID, s.body); err != nil {
		return nil, err
	}
	t.news = append(t.news, news{run: r.ID, seq: r.lastSeq, state: r.State})
	values := append(r.values(), s.keyHash, s.orderHash)
	return r, t.exec("INSERT INTO queue_runs ("+recordColumns+", key_hash, order_hash) VALUES ("+placeholders(len(values))+")", values...)
}

func newID() string {
	id := make([]byte, 16)
	_, _ = rand.Read(id) // it never fails
	return hex.EncodeToString(id)
}

// Cancel ends a run at once, and its worker stops when it hears. A run that has ended is returned as it is.
func (q *Queue) Cancel(ctx context.Context, id string) (*Run, error) {
	err := q.write(ctx, func(tx *transaction) error {
		r, err := tx.lock(id)
		if err != nil || r.State.Ended() {
			return err
		}
		return tx.move(r, StateCancelled)
	})
	if err != nil {
		return nil, err
	}
	return q.Get(ctx, id)
}
