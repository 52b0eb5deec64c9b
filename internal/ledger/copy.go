package ledger

import (
	"context"
	"errors"
	"fmt"
)

// Copied is what CopyTo did.
type Copied struct {
	From    string `json:"from"`
	To      string `json:"to"`
	Copied  int64  `json:"copied"`
	Entries int64  `json:"entries"` // that the target has now
}

// CopyTo gives a ledger in PostgreSQL the entries that it lacks, byte for byte, so every signature and checkpoint holds there.
// It changes nothing unless one log is the start of the other, and both verify. The target's writers wait meanwhile.
func (l *Ledger) CopyTo(ctx context.Context, target *Ledger, trusted []PublicKey) (*Copied, error) {
	// Verifying may take minutes, and a mistyped URL should not.
	if err := target.read(ctx, func(*transaction) error { return nil }); err != nil && !errors.Is(err, errAbsent) {
		return nil, err
	}
	var c *copier
	var unwritten error
	err := l.read(ctx, func(tx *transaction) error {
		c = &copier{from: &auditor{transaction: tx, trusted: trusted}}
		if err := c.from.walk(ctx); err != nil {
			return err
		}
		if c.from.last.Size == 0 {
			return errAbsent
		}
		unwritten = target.write(ctx, func(tx *transaction) error { return c.copy(ctx, tx) })
		return c.unread
	})
	switch {
	case errors.Is(err, errAbsent):
		return nil, fmt.Errorf("no run is recorded in %s, so there is nothing to copy; change to the project, or name its ledger with --from", l.Name())
	case err != nil:
		return nil, err
	case unwritten != nil:
		return nil, unwritten
	default:
		return &Copied{From: l.Name(), To: target.Name(), Copied: c.after - c.before, Entries: c.after}, nil
	}
}

type copier struct {
	from          *auditor // which has walked its snapshot
	unread        error    // is the source's, and must not be blamed on the target
	before, after int64    // the target's size
}

func (c *copier) copy(ctx context.Context, to *transaction) error {
	end, err := to.head()
	if err != nil {
		return err
	}
	c.before = end.size
	if err := c.requireOneLog(to); err != nil {
		return err
	}
	if err := c.copyRest(to, &end.totals); err != nil {
		return err
	}
	result := &auditor{transaction: to, trusted: c.from.trusted}
	err = result.walk(ctx)
	c.after = result.last.Size
	return err
}

// requireOneLog compares the last checkpoint that both have, which commits to every entry up to it.
func (c *copier) requireOneLog(to *transaction) error {
	common := min(c.before, c.from.last.Size)
	if common == 0 {
		return nil
	}
	var ours Checkpoint
	if ours, c.unread = c.from.checkpointAt(common); c.unread != nil {
		return c.unread
	}
	switch theirs, err := to.checkpointAt(common); {
	case err != nil:
		return err
	case theirs.Origin != ours.Origin:
		return &Fault{Problem: "it holds another log", Cure: "two logs cannot be merged, so " + anotherCure}
	case theirs.Root != ours.Root:
		return &Fault{Problem: "it began as a copy, but other runs have since been recorded in each", Cure: "two logs cannot be merged, so keep both, or " + anotherCure}
	default:
		return nil
	}
}

func (t *transaction) checkpointAt(position int64) (Checkpoint, error) {
	e, err := t.entryAt(position)
	if err != nil {
		return Checkpoint{}, err
	}
	checkpoint, err := ParseCheckpoint(e.checkpoint)
	if err != nil {
		return checkpoint, e.fault("is missing, or has a checkpoint that was altered")
	}
	return checkpoint, nil
}

func (c *copier) copyRest(to *transaction, totals *Totals) error {
	// A plan that suits the tables while they are small would be kept as they grow, and take quadratic time.
	if err := to.exec("SET LOCAL enable_seqscan = off; DISCARD PLANS"); err != nil {
		return err
	}
	for position := c.before + 1; position <= c.from.last.Size; position++ {
		if err := c.copyEntry(position, to, totals); err != nil {
			return err
		}
	}
	return to.exec("SET LOCAL enable_seqscan = DEFAULT; DISCARD PLANS")
}

func (c *copier) copyEntry(position int64, to *transaction, totals *Totals) error {
	var e *entry
	if e, c.unread = c.from.entryAt(position); c.unread != nil {
		return c.unread
	}
	var stored *record
	if stored, c.unread = c.from.filledRecord(e); c.unread != nil {
		return c.unread
	}
	// Only its last finder files a counterexample. Within a transaction, each update of a row slows the next.
	counterexamples := stored.counterexamples(stored.Report)
	for key := range counterexamples {
		var last int64
		if last, _, c.unread = c.from.filed(key); c.unread != nil {
			return c.unread
		}
		if last != position {
			delete(counterexamples, key)
		}
	}
	if err := to.insert(e, stored.Sources); err != nil {
		return err
	}
	return to.index(totals, stored, counterexamples)
}
