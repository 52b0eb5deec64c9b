package portfolio

import (
	"context"
	"slices"
	"strings"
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
// A declaration's fill has the proofs of its `where` clauses too, and so takes the place of theirs.
func (r *run) propose(t *task, own target, text string) {
	t.isFinished = true
	for _, other := range r.targets {
		isOthers := func(f draft.Fill) bool { return f.Hole == other.Name }
		if own.encloses(other) {
			r.edit.Fills = slices.DeleteFunc(r.edit.Fills, isOthers)
		} else if other.encloses(own) && slices.ContainsFunc(r.edit.Fills, isOthers) {
			return
		}
	}
	r.proposeLemmas(t, own.Name, text)
	r.edit.Fills = append(r.edit.Fills, draft.Fill{Hole: own.Name, Text: text})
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
		r.say("the gate refused " + refusal.Name + ": " + oneLine(refusal.Reasons[0]))
		r.pool = slices.DeleteFunc(r.pool, func(l *lemma) bool { return refusal.Text == l.text() })
	}
	return nil
}

// oneLine fits Lean's error, with its goal state, to a line of progress.
func oneLine(text string) string {
	const most = 300
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) > most {
		return string(letters[:most]) + "..."
	}
	return string(letters)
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
