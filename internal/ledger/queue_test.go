package ledger

import (
	"database/sql"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"proofmark/internal/core/verdict"
)

func connect(t testing.TB, l *Ledger) *sql.DB {
	db, err := l.Connect(t.Context())
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func appendIn(t testing.TB, l *Ledger, db *sql.DB, report *verdict.Report) error {
	return transact(t.Context(), db, nil, func(tx *sql.Tx) error { return l.AppendIn(t.Context(), tx, report, userKey) })
}

func TestAnEntryCommitsWithItsCallerAndOnlyOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		db, report := connect(t, l), sampleRun(1)
		edit(t, l, "CREATE TABLE queue_results (id TEXT PRIMARY KEY)")
		tx, err := db.BeginTx(t.Context(), nil)
		must(t, err)
		must(t, l.AppendIn(t.Context(), tx, report, userKey))
		wantWhole(t, audit(t, l, nil), 0)
		must(t, tx.Rollback())
		wantWhole(t, audit(t, l, nil), 0)

		must(t, transact(t.Context(), db, nil, func(tx *sql.Tx) error {
			must(t, l.AppendIn(t.Context(), tx, report, userKey))
			if err := l.AppendIn(t.Context(), tx, report, userKey); !errors.Is(err, ErrAlreadyRecorded) {
				t.Errorf("a second entry gives %v", err)
			}
			_, err := tx.Exec("INSERT INTO queue_results VALUES ($1)", report.ID)
			return err
		}))
		wantError(t, l.Append(t.Context(), report, userKey), "recorded already")
		wantWhole(t, audit(t, l, nil), 1)
	})
}

func TestRacingPoolsMakeOneLedgerAndRecordEachRunOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		if l.IsShared() {
			edit(t, l, "ALTER DATABASE "+databaseOf(l)+" SET default_transaction_isolation = 'serializable'")
		}
		var reports []*verdict.Report
		for n := range 12 {
			reports = append(reports, sampleRun(n))
		}
		var racers sync.WaitGroup
		var recorded atomic.Int64
		for range 6 {
			racers.Go(func() {
				db, err := l.Connect(t.Context())
				if err != nil {
					t.Error(err)
					return
				}
				defer db.Close()
				for _, report := range reports {
					if err := appendIn(t, l, db, report); err == nil {
						recorded.Add(1)
					} else if !errors.Is(err, ErrAlreadyRecorded) {
						t.Error(err)
					}
				}
			})
		}
		racers.Wait()
		if wantWhole(t, audit(t, l, nil), 12); recorded.Load() != 12 {
			t.Errorf("%d appends were acknowledged", recorded.Load())
		}
	})
}

func TestTheQueueMayShareTheDatabaseButNotTheTables(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		db := connect(t, l)
		serial, attachments := "INTEGER PRIMARY KEY AUTOINCREMENT", map[string]string{
			"CREATE TRIGGER queue_t AFTER INSERT ON entries BEGIN SELECT 1; END":               "DROP TRIGGER queue_t",
			"CREATE TRIGGER queue_t AFTER INSERT ON queue_runs BEGIN DELETE FROM Entries; END": "DROP TRIGGER queue_t",
		}
		if l.IsShared() {
			serial, attachments = "BIGSERIAL PRIMARY KEY", map[string]string{
				"CREATE TRIGGER queue_t BEFORE UPDATE ON entries FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()": "DROP TRIGGER queue_t ON entries",
				"CREATE RULE queue_r AS ON INSERT TO queue_runs DO ALSO DELETE FROM entries":                                         "DROP RULE queue_r ON queue_runs",
				"CREATE TABLE queue_heir () INHERITS (labels)":                                                                       "DROP TABLE queue_heir",
			}
		}
		attachments["CREATE INDEX queue_i ON entries (signer)"] = "DROP INDEX queue_i"
		attachments["CREATE VIEW queue_v AS SELECT id FROM entries"] = "DROP VIEW queue_v"
		attachments["CREATE TABLE queue_k (id TEXT REFERENCES entries (id))"] = "DROP TABLE queue_k"
		attachments["CREATE TABLE queued (id TEXT)"] = "DROP TABLE queued"

		edit(t, l, "CREATE TABLE river_job (id "+serial+`);
			CREATE TABLE queue_runs (id TEXT PRIMARY KEY, sources TEXT, job BIGINT REFERENCES river_job (id));
			CREATE INDEX queue_runs_by_job ON queue_runs (job);
			CREATE VIEW queue_ids AS SELECT id FROM queue_runs`)
		must(t, appendIn(t, l, db, sampleRun(0)))
		for attach, detach := range attachments {
			edit(t, l, attach)
			wantFault(t, audit(t, l, nil), 0, "added, changed or dropped")
			wantError(t, appendIn(t, l, db, sampleRun(1)), "added, changed or dropped")
			edit(t, l, detach)
			wantWhole(t, audit(t, l, nil), 1)
		}
	})
}
