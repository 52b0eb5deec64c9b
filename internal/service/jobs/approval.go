package jobs

import (
	"context"

	"proofmark/internal/core/verdict"
)

// benchPerSlot bounds the runs that wait for a person without holding a slot.
const benchPerSlot = 8

// Approve answers a run that is waiting.
func (q *Queue) Approve(ctx context.Context, id string, approved bool) error {
	var asked int64 // the event that this answers, once that is known
	return q.write(ctx, func(tx *transaction) error {
		r, err := tx.lock(id)
		switch {
		case err != nil:
			return err
		case asked != 0 && r.lastSeq > asked && r.approved == approved && r.State != StateCancelled && r.State != StateWaiting:
			return nil // the commit's answer was lost
		case r.State != StateWaiting || asked != 0 && r.lastSeq != asked:
			return ErrNotWaiting
		}
		asked = r.lastSeq
		return tx.answer(r, approved, false)
	})
}

func (t *transaction) answer(r *record, approved, timedOut bool) error {
	r.approved = approved
	if err := t.addEvent(r, EventApproval, map[string]bool{"approved": approved, "timed_out": timedOut}); err != nil {
		return err
	}
	return t.move(r, StateRunning)
}

func (a *attempt) askApproval(ctx context.Context, spec verdict.FrozenSpec) bool {
	w := a.q.hub.watch(a.run, 0)
	defer w.close()
	a.progress.Store(nil)
	r, err := a.tell(ctx, func(tx *transaction, r *record) error {
		r.Spec, r.approved = &spec, false
		return tx.move(r, StateWaiting)
	})
	if err == nil {
		a.standAside()
	}
	limited, cancel := context.WithTimeout(ctx, a.q.config.ApprovalTime)
	defer cancel()
	for err == nil && a.owns(r) && r.State == StateWaiting {
		if a.q.await(limited, w) == nil {
			r, err = a.look(ctx)
			continue
		}
		r, err = a.change(ctx, func(tx *transaction, r *record) error {
			if r.State != StateWaiting {
				return nil
			}
			return tx.answer(r, false, true)
		})
	}
	return err == nil && a.owns(r) && r.approved
}

// standAside lets other runs have the slot, since a person may take minutes. The run then ends without one.
func (a *attempt) standAside() {
	if a.benched {
		return
	}
	select {
	case a.bench <- struct{}{}:
		a.benched = true
		a.freeSlot()
	default:
	}
}
