package portfolio

import (
	"context"
	"slices"
	"time"

	"proofmark/internal/lean/draft"
)

// A batch is the proofs that the draft does not have yet.
type batch struct {
	edit    draft.Edit
	applied time.Time     // when the last one was
	took    time.Duration // the longest that one took
}

// propose adds a fill to the batch, after the new lemmas that it needs.
func (r *run) propose(t *task, hole, text string) {
	r.proposeLemmas(t, hole, text)
	r.edit.Fills, t.isFinished = append(r.edit.Fills, draft.Fill{Hole: hole, Text: text}), true
}

func (r *run) proposeLemmas(user *task, hole, text string) {
	for _, l := range r.pool {
		if l.isWritten || !cites(text, l.name) {
			continue
		}
		l.isWritten = true
		r.proposeLemmas(user, hole, l.script)
		site := l.home.Name
		if r.draft.Base().IsVero() { // a module's lemmas are all in one slot
			l.home, site = user, hole
		}
		r.edit.Lemmas = append(r.edit.Lemmas, draft.Lemma{Text: l.text(), For: []string{site}})
	}
}

// isDue keeps the gate to a small share of the time, and what a kill can lose to a minute or two.
func (b *batch) isDue() bool { return time.Since(b.applied) > max(time.Minute, 6*b.took) }

func (r *run) apply(ctx context.Context) error {
	if len(r.edit.Fills) == 0 {
		return nil
	}
	start := time.Now()
	outcome, err := r.draft.Apply(ctx, r.edit)
	if err != nil {
		return err
	}
	r.batch = batch{applied: time.Now(), took: max(r.took, time.Since(start))}
	r.settled = append(r.settled, outcome.Settled...)
	for _, t := range r.tasks {
		t.isSettled = slices.Contains(r.settled, t.Obligation)
	}
	for _, refusal := range outcome.Refusals {
		r.say("the gate refused " + refusal.Name + ": " + refusal.Reasons[0])
		r.pool = slices.DeleteFunc(r.pool, func(l *lemma) bool { return refusal.Text == l.text() })
	}
	return nil
}

// proved names what a loaded file may still show with a sorry, or not at all.
func (r *run) proved() []string {
	names := []string{}
	for _, t := range r.tasks {
		if t.isSettled && t.suspect == nil || slices.ContainsFunc(r.edit.Fills, func(f draft.Fill) bool { return f.Hole == t.Name }) {
			names = append(names, t.Name)
		}
	}
	for _, l := range r.pool {
		names = append(names, l.name)
	}
	return names
}
