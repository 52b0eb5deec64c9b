package ledger

import (
	"errors"
	"fmt"
	"testing"
)

// faultAfter verifies within the transaction that makes an edit, and takes the edit back.
func faultAfter(t *testing.T, l *Ledger, statement string, args ...any) (fault *Fault) {
	t.Helper()
	passed := errors.New("verify passes")
	err := l.store.write(t.Context(), func(tx *transaction) error {
		if err := tx.exec(statement, args...); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
		if err := tx.requireSchema(); err != nil {
			return err
		}
		return errors.Join((&auditor{transaction: tx, trusted: trusted}).walk(t.Context()), passed)
	})
	if !errors.As(err, &fault) {
		t.Fatalf("after %s with %.40q: %v", statement, args, err)
	}
	return fault
}

func TestVerifyFindsEveryAlteredFieldAndEveryMissingOrStrayRowInPostgreSQL(t *testing.T) {
	t.Parallel()
	l := emptySharedLedger(t)
	addSamples(t, l, 4)
	db := openDirectly(t, l)
	defer db.Close()
	_, tables := selectAll(t, db, "SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'")
	eachEdit(t, db, tables, func(statement string, args ...any) {
		tx, err := db.Begin()
		must(t, err)
		_, collision := tx.Exec(statement, args...)
		if must(t, tx.Rollback()); collision == nil {
			_ = faultAfter(t, l, statement, args...) // it fails the test if there is none
		} else {
			wantError(t, collision, "duplicate key")
		}
	})
	wantWhole(t, audit(t, l, nil), 4)
}

func TestVerifyFindsWhatIsAttachedToATableInPostgreSQL(t *testing.T) {
	l := emptySharedLedger(t)
	addSamples(t, l, 2)
	edit(t, l, "CREATE SCHEMA other; CREATE FUNCTION other.swallow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'")
	for _, c := range [][2]string{
		{"trigger forget", "CREATE TRIGGER forget BEFORE INSERT ON entries FOR EACH ROW EXECUTE FUNCTION other.swallow()"},
		{"rule forget", "CREATE RULE forget AS ON INSERT TO entries DO INSTEAD NOTHING"},
		{"view other.v", "CREATE VIEW other.v AS SELECT id FROM entries"},
		{"view labels", "ALTER TABLE labels SET SCHEMA other; CREATE VIEW labels AS SELECT * FROM other.labels"},
		{"policy hide", "CREATE POLICY hide ON entries USING (position < 2)"},
		{"table entries", "ALTER TABLE entries ENABLE ROW LEVEL SECURITY"},
		{"table entries", "ALTER TABLE entries SET UNLOGGED"},
		{"table entries", "ALTER TABLE entries ADD note TEXT"},
		{"table entries", "ALTER TABLE entries ALTER leaf DROP NOT NULL"},
		{"table entries", `ALTER TABLE entries ALTER id TYPE TEXT COLLATE "POSIX"`},
		{"table sources", "ALTER TABLE sources ALTER content SET DEFAULT ''"},
		{"constraint only_some", "ALTER TABLE labels ADD CONSTRAINT only_some CHECK (position < 9)"},
		{"parent of other.heir", "CREATE TABLE other.heir () INHERITS (entries)"},
		{"index entries_id_key", "ALTER TABLE entries DROP CONSTRAINT entries_id_key"},
		{"index entries_id_key", "ALTER TABLE entries DROP CONSTRAINT entries_id_key, ADD UNIQUE (id) DEFERRABLE"},
		{"index counterexamples_by_age", `DROP INDEX counterexamples_by_age;
			CREATE INDEX counterexamples_by_age ON counterexamples (file, statement, position, sha256) WHERE position > 2`},
		{"table entries", "ALTER TABLE entries RENAME TO kept; CREATE VIEW entries AS SELECT * FROM kept"},
		{"table entries", "DROP TABLE entries"},
		{"index sources_pkey", "DROP TABLE sources"},
	} {
		wantError(t, faultAfter(t, l, c[1]), "the "+c[0]+" was added, changed or dropped")
	}
	wantWhole(t, audit(t, l, nil), 2)
}
