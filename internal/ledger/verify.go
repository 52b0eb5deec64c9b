package ledger

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Audit is what Verify found.
type Audit struct {
	Whole   bool        `json:"whole"`
	Ledger  string      `json:"ledger"`
	Entries int64       `json:"entries"`        // that passed
	Head    *Checkpoint `json:"head,omitempty"` // of a whole ledger that is not empty
	Fault   *Fault      `json:"fault,omitempty"`
}

// Verify checks everything that the ledger stores, on one snapshot and an entry at a time, and that it
// extends a checkpoint that was kept elsewhere, if any. An error means that it could not be read.
func (l *Ledger) Verify(ctx context.Context, trusted []PublicKey, kept *Checkpoint) (*Audit, error) {
	a := &auditor{trusted: trusted, kept: kept}
	err := l.read(ctx, func(tx *transaction) error {
		a.transaction = tx
		return a.walk(ctx)
	})
	if err == nil || errors.Is(err, errAbsent) {
		err = a.checkKeptWasReached()
	}
	audit := &Audit{Whole: err == nil, Ledger: l.Name(), Entries: a.last.Size}
	if err != nil && !errors.As(err, &audit.Fault) {
		return nil, err
	}
	if audit.Whole && audit.Entries > 0 {
		audit.Head = &a.last
	}
	return audit, nil
}

type auditor struct {
	*transaction
	trusted []PublicKey
	kept    *Checkpoint

	log         tree
	last        Checkpoint
	latestStart int64
	totals      Totals
	// Each row of these tables belongs to one entry. Counting them finds strays without remembering any.
	sources, labels, counterexamples int64
}

// walk asks for each entry by itself, since PostgreSQL runs no query while another's rows are open.
func (a *auditor) walk(ctx context.Context) error {
	for e := (entry{position: math.MinInt64}); ; e.position++ {
		found, err := a.query("SELECT "+entryColumns+" FROM entries WHERE position >= $1 ORDER BY position LIMIT 1", e.position).first(e.fields()...)
		if err != nil {
			return err
		}
		if !found {
			break
		}
		if err := a.checkEntry(&e); err != nil {
			return err
		}
	}
	if err := a.checkNoStrays(); err != nil {
		return err
	}
	return a.checkStorage(ctx, a.tx)
}

func (a *auditor) checkEntry(e *entry) error {
	if e.position > a.log.size+1 {
		return &Fault{Entry: a.log.size + 1, Problem: "is missing"}
	}
	checkpoint, err := e.check(&a.log)
	if err != nil {
		return err
	}
	if e.position > 1 && checkpoint.Origin != a.last.Origin {
		return e.fault("belongs to another ledger")
	}
	if err := e.checkSigner(a.trusted); err != nil {
		return err
	}
	if err := a.checkAgainstKept(checkpoint); err != nil {
		return err
	}
	report, err := e.record()
	if err != nil {
		return err
	}
	if a.latestStart = max(a.latestStart, report.Started.Unix()); a.latestStart != e.latestStart {
		return e.fault("is filed under another time than its report's")
	}
	for _, check := range []func(*entry, *record) error{a.checkSources, a.checkLabels, a.checkCounterexamples, a.checkTotals} {
		if err := check(e, report); err != nil {
			return err
		}
	}
	a.last = checkpoint
	return nil
}

// checkSources hashes a source only for the entry that stored it.
func (a *auditor) checkSources(e *entry, report *record) error {
	seen := map[string]bool{}
	for _, source := range report.Sources {
		var first int64
		found, err := a.query("SELECT position FROM sources WHERE sha256 = $1", source.SHA256).first(&first)
		if err != nil {
			return err
		}
		if !found || first < 1 || first > e.position {
			return e.fault("has a source that was altered or removed, %s", source.Path)
		}
		if first == e.position && !seen[source.SHA256] {
			seen[source.SHA256] = true
			a.sources++
			if err := a.fill(e, &source); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *auditor) checkLabels(e *entry, report *record) error {
	for labels := range slices.Chunk(a.labelsFor(report), labelsAtOnce) {
		if err := a.requireLabels(e, labels); err != nil {
			return err
		}
		a.labels += int64(len(labels))
	}
	return nil
}

func (a *auditor) requireLabels(e *entry, labels []string) error {
	var found int
	args := a.positionAndKeys(e.position, labels)
	_, err := a.query("SELECT count(*) FROM labels WHERE position = $1 AND label IN ("+repeated("$%d", 2, len(args))+")", args...).first(&found)
	switch {
	case err != nil || found == len(labels):
		return err
	case len(labels) == 1:
		return e.fault("is no longer listed under %q", labels[0])
	default:
		return cmp.Or(a.requireLabels(e, labels[:1]), a.requireLabels(e, labels[1:]), error(e.fault("has labels that were altered")))
	}
}

func (a *auditor) checkCounterexamples(e *entry, report *record) error {
	for key, want := range report.counterexamples(report.Report) {
		last, got, err := a.filed(key)
		if err != nil {
			return err
		}
		if last < e.position || !bytes.Equal(got, want) {
			return e.fault("has a counterexample for %s that was altered or removed", key.statement)
		}
		if last == e.position {
			a.counterexamples++
		}
	}
	return nil
}

func (a *auditor) checkTotals(e *entry, report *record) error {
	if !a.hasOverview() {
		return nil
	}
	a.totals.add(report.Report)
	stored, err := a.totalsAt(e.position)
	if err == nil && stored != a.totals {
		return e.fault("has running totals that were altered")
	}
	return err
}

// filed returns a counterexample with the last entry that found it, which is 0 if there is none.
func (t *transaction) filed(key counterexampleKey) (last int64, arguments []byte, err error) {
	_, err = t.query("SELECT position, arguments FROM counterexamples WHERE file = $1 AND statement = $2 AND sha256 = $3",
		t.key(key.file), t.key(key.statement), key.sha256).first(&last, &arguments)
	return last, arguments, err
}

func (a *auditor) checkNoStrays() error {
	type count struct {
		name string
		want int64
	}
	tables := []count{{"entries", a.log.size}, {"labels", a.labels}, {"sources", a.sources}, {"counterexamples", a.counterexamples}}
	if a.hasOverview() {
		tables = append(tables, count{"totals", a.log.size})
	}
	for _, table := range tables {
		var rows, highest int64
		if _, err := a.query("SELECT count(*), coalesce(max(position), 0) FROM "+table.name).unhurried().first(&rows, &highest); err != nil {
			return err
		}
		if highest > a.log.size {
			return &Fault{Entry: a.log.size + 1, Problem: "is missing, though the table of " + table.name + " goes on past the last entry"}
		}
		if rows != table.want {
			return &Fault{Problem: "the table of " + table.name + " has rows that belong to no entry"}
		}
	}
	return nil
}

func (a *auditor) checkAgainstKept(stored Checkpoint) error {
	switch {
	case a.kept == nil:
		return nil
	case stored.Origin != a.kept.Origin:
		return &Fault{Problem: "the checkpoint is of another ledger, or this one was replaced", Cure: "check that it is the right checkpoint, or restore the ledger"}
	case stored.Size == a.kept.Size && stored.Root != a.kept.Root:
		return &Fault{Entry: stored.Size, Problem: "or one before it was rewritten since the checkpoint was made"}
	default:
		return nil
	}
}

func (a *auditor) checkKeptWasReached() error {
	switch {
	case a.kept == nil:
		return nil
	case a.last.Size < a.kept.Size:
		return &Fault{
			Entry: a.last.Size + 1, Cure: "restore the ledger from a copy",
			Problem: fmt.Sprintf("is missing: the checkpoint goes up to entry %d, so the ledger was cut short or deleted", a.kept.Size),
		}
	case !slices.ContainsFunc(a.trusted, a.kept.signedBy):
		return &Fault{Problem: "the checkpoint's signature is not that of a trusted key", Cure: "use an unedited copy, or pass its signer with --key"}
	default:
		return nil
	}
}
