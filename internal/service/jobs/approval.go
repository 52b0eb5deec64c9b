package jobs

import (
	"context"
	"errors"

	"proofmark/internal/core/verdict"
)

// benchPerSlot bounds the runs that wait for a person without holding a slot.
const benchPerSlot = 8

// ErrOtherSpec means that an answer is about a spec which the run no longer waits with, as after it was started again.
var ErrOtherSpec = errors.New("the run waits with another spec")

// Approve answers a run that is waiting with the spec of that digest.
func (q *Queue) Approve(ctx context.Context, id, sha256 string, approved bool) error {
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
		case r.Spec.SHA256 != sha256:
			return ErrOtherSpec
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
	patience := a.q.config.ApprovalTime
	if !a.standAside() {
		patience = 0 // it would keep every other run waiting too
	}
	limited, cancel := context.WithTimeout(ctx, patience)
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
	return a.getBusy(ctx) == nil && err == nil && a.owns(r) && r.approved
}

// standAside lets other runs have the slot, since a person may take minutes. It reports whether there was room.
func (a *attempt) standAside() bool {
	if !a.benched {
		select {
		case a.bench <- struct{}{}:
			a.benched = true
		default:
			return false
		}
	}
	a.rest()
	a.freeSlot()
	return true
}

func (a *attempt) getBusy(ctx context.Context) error {
	if a.isBusy {
		return nil
	}
	select {
	case a.busy <- struct{}{}:
		a.isBusy = true
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (a *attempt) rest() {
	if a.isBusy {
		a.isBusy = false
		<-a.busy
	}
}
