package ledger

import (
	"context"
	"database/sql"
	"fmt"

	"golang.org/x/mod/sumdb/tlog"

	"proofmark/internal/core/verdict"
)

// Append records a run, and returns once it would survive a crash.
func (l *Ledger) Append(ctx context.Context, report *verdict.Report, key *Key) error {
	return l.AppendAll(ctx, []*verdict.Report{report}, key)
}

// AppendAll records all of some runs, or none.
func (l *Ledger) AppendAll(ctx context.Context, reports []*verdict.Report, key *Key) error {
	return l.write(ctx, func(tx *transaction) error { return tx.record(key, reports...) })
}

// AppendIn records a run if the caller commits tx, which must come from Connect's pool, with the default options.
// Other writers wait from here until tx ends, so this should be its last step. After an error other
// than ErrAlreadyRecorded, the caller must roll back.
func (l *Ledger) AppendIn(ctx context.Context, tx *sql.Tx, report *verdict.Report, key *Key) error {
	return l.explain("write", l.store.join(ctx, tx, migrated(func(tx *transaction) error { return tx.record(key, report) })))
}

func (t *transaction) record(key *Key, reports ...*verdict.Report) error {
	for _, report := range reports {
		switch found, err := t.query("SELECT 1 FROM entries WHERE id = $1", report.ID).first(new(int)); {
		case err != nil:
			return err
		case found:
			return ErrAlreadyRecorded
		}
	}
	end, err := t.head()
	for i := 0; i < len(reports) && err == nil; i++ {
		err = t.append(end, reports[i], key)
	}
	return err
}

// head is what the next entry builds on.
type head struct {
	*tree
	origin      string
	latestStart int64
	totals      Totals
}

// head checks the last entry and the hashes that it stands on. It does not ask whose key signed it:
// every entry keeps its own signature, so a later one vouches for none before it.
func (t *transaction) head() (*head, error) {
	var last entry
	found, err := t.query("SELECT " + entryColumns + " FROM entries ORDER BY position DESC LIMIT 1").first(last.fields()...)
	if err != nil || !found {
		return &head{tree: &tree{}, origin: newOrigin()}, err
	}
	log, err := t.treeOf(last.position - 1)
	if err != nil {
		return nil, err
	}
	checkpoint, err := last.check(log)
	if err != nil {
		return nil, err
	}
	totals, err := t.totalsAt(last.position)
	return &head{log, checkpoint.Origin, last.latestStart, totals}, err
}

func (t *transaction) append(end *head, report *verdict.Report, key *Key) (err error) {
	end.latestStart = max(end.latestStart, report.Started.Unix())
	e := entry{position: end.size + 1, id: report.ID, latestStart: end.latestStart, signer: key.Public()}
	if e.leaf, err = encodeLeaf(report); err != nil {
		return err
	}
	if e.hashes, err = end.add(e.leaf); err != nil {
		return err
	}
	checkpoint := Checkpoint{Origin: end.origin, Size: end.size}
	if checkpoint.Root, err = tlog.TreeHash(end.size, end); err != nil {
		return err
	}
	if err := checkpoint.sign(key); err != nil {
		return err
	}
	e.checkpoint = checkpoint.Note
	if err := t.insert(&e, report.Sources); err != nil {
		return err
	}
	// JSON changes text that is not UTF-8, and the indexes must follow from what is stored.
	stored, err := e.record()
	if err != nil {
		return err
	}
	return t.index(&end.totals, stored, stored.counterexamples(stored.Report))
}

func (t *transaction) insert(e *entry, sources []verdict.Source) error {
	if err := t.exec("INSERT INTO entries ("+entryColumns+") VALUES ($1, $2, $3, $4, $5, $6, $7)", e.fields()...); err != nil {
		return err
	}
	for _, source := range sources {
		if err := t.storeSource(e.position, source); err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) storeSource(position int64, source verdict.Source) error {
	if verdict.Digest(source.Content) != source.SHA256 {
		return fmt.Errorf("the report lacks the content of %s", source.Path)
	}
	var content string
	var first int64
	found, err := t.query("SELECT position, content FROM sources WHERE sha256 = $1", source.SHA256).first(&first, &content)
	switch {
	case err != nil:
		return err
	case !found:
		return t.exec("INSERT INTO sources (sha256, position, content) VALUES ($1, $2, $3)", source.SHA256, position, blob(source.Content))
	case content != source.Content:
		return &Fault{Entry: first, Problem: "has a source that was altered, " + source.Path}
	default:
		return nil
	}
}

// blob is never nil, which would be stored as NULL.
func blob[T string | []byte](content T) []byte { return append([]byte{}, content...) }
