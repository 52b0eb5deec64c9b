package ledger

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

func selectAll(t *testing.T, db *sql.DB, query string) (columns []string, table [][]any) {
	rows, err := db.Query(query)
	must(t, err)
	defer rows.Close()
	columns, err = rows.Columns()
	must(t, err)
	for rows.Next() {
		row, targets := make([]any, len(columns)), make([]any, len(columns))
		for i := range row {
			targets[i] = &row[i]
		}
		must(t, rows.Scan(targets...))
		table = append(table, row)
	}
	return columns, table
}

// alterations returns values of the same type that differ a little.
func alterations(t *testing.T, stored any) (altered []any) {
	switch v := stored.(type) {
	case int64:
		return []any{v - 1, v + 1, v + 1000}
	case []byte:
		for _, at := range []int{0, len(v) / 2, len(v) - 1} {
			flipped := bytes.Clone(v)
			flipped[at] ^= 1
			altered = append(altered, flipped)
		}
		return append(altered, append(bytes.Clone(v), '\n'))
	case string:
		for _, other := range alterations(t, []byte(v)) {
			altered = append(altered, string(other.([]byte)))
		}
		return altered
	default:
		t.Fatalf("no alteration is written for a %T", stored)
		return nil
	}
}

// The tables and columns come from the file, so one that is added later is covered too.
func TestVerifyFindsEveryAlteredFieldAndEveryMissingOrStrayRow(t *testing.T) {
	original, _ := sampleLedger(t, 4)
	content := contentOf(t, original)
	wantWhole(t, audit(t, ledgerHolding(t, content), nil), 4)
	db, err := sql.Open("sqlite", original.Name())
	must(t, err)
	defer db.Close()

	_, tables := selectAll(t, db, "SELECT name FROM sqlite_schema WHERE type = 'table'")
	eachEdit(t, db, tables, func(statement string, args ...any) {
		l := ledgerHolding(t, content)
		edit(t, l, strings.Replace(statement, "UPDATE", "UPDATE OR REPLACE", 1), args...)
		if audit(t, l, nil).Whole {
			t.Errorf("verify passes after %s with %.40q", statement, args)
		}
	})
}

// eachEdit tries to delete, alter and imitate each row.
func eachEdit(t *testing.T, db *sql.DB, tables [][]any, try func(statement string, args ...any)) {
	if len(tables) < 4 {
		t.Fatalf("the tables are %v", tables)
	}
	for _, table := range tables {
		columns, rows := selectAll(t, db, fmt.Sprint("SELECT * FROM ", table[0]))
		if len(rows) == 0 {
			t.Errorf("the sample leaves %s empty", table[0])
		}
		marks := repeated("$%d", 1, len(columns))
		thisRow := fmt.Sprintf("WHERE (%s) = (%s)", strings.Join(columns, ", "), marks)
		for _, row := range rows {
			try(fmt.Sprintf("DELETE FROM %s %s", table[0], thisRow), row...)
			stray := slices.Clone(row)
			for i, column := range columns {
				for _, altered := range alterations(t, row[i]) {
					try(fmt.Sprintf("UPDATE %s SET %s = $%d %s", table[0], column, len(row)+1, thisRow), append(slices.Clone(row), altered)...)
				}
				stray[i] = alterations(t, row[i])[2]
			}
			try(fmt.Sprintf("INSERT INTO %s VALUES (%s)", table[0], marks), stray...)
		}
	}
}

func TestVerifyNamesTheFirstBadEntry(t *testing.T) {
	original, ids := sampleLedger(t, 6)
	for _, c := range []struct {
		edit    string
		entry   int64
		problem string
	}{
		{`UPDATE entries SET leaf = CAST(replace(CAST(leaf AS TEXT), 'FAILED', 'PROVEN') AS BLOB) WHERE position >= 4`, 4, "does not match"},
		{`DELETE FROM entries WHERE position = 3`, 3, "is missing"},
		{`DELETE FROM entries WHERE position = 6`, 6, "is missing"},
		{`UPDATE entries SET position = -position WHERE position IN (2, 4); UPDATE entries SET position = 6 + position WHERE position < 0`, 2, "was moved"},
		{`UPDATE sources SET content = x'00' WHERE position = 5`, 5, "source that was altered"},
		{`INSERT INTO labels VALUES ('accepted true', 2)`, 0, "belong to no entry"},
		{`INSERT INTO sources VALUES ('00', 2, x'00')`, 0, "belong to no entry"},
		{`CREATE TRIGGER forget AFTER INSERT ON entries BEGIN DELETE FROM entries WHERE id = new.id; END`, 0, "trigger forget"},
		{`ALTER TABLE labels RENAME TO kept; CREATE VIEW labels AS SELECT * FROM kept`, 0, "added, changed or dropped"},
		{`DROP INDEX counterexamples_by_age`, 0, "index counterexamples_by_age"},
	} {
		l := ledgerHolding(t, contentOf(t, original))
		edit(t, l, c.edit)
		wantFault(t, audit(t, l, nil), c.entry, c.problem)
		if c.entry > 0 {
			if _, err := l.Find(t.Context(), ids[c.entry-1], trusted); err == nil {
				t.Errorf("entry %d is still shown after %s", c.entry, c.edit)
			}
		}
	}
}

func TestVerifyNamesAMissingLabel(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		addSamples(t, l, 3)
		edit(t, l, "DELETE FROM labels WHERE label = 'status FAILED'")
		wantFault(t, audit(t, l, nil), 2, `no longer listed under "status FAILED"`)
	})
}

func TestVerifyFindsAnIndexThatDisagreesWithItsTable(t *testing.T) {
	l, _ := sampleLedger(t, 4)
	// The index is built over fewer rows, and then given back its old definition.
	edit(t, l, `DROP INDEX counterexamples_by_age;
		CREATE INDEX counterexamples_by_age ON counterexamples (file, statement, position, sha256) WHERE position > 2;
		PRAGMA writable_schema = ON;
		UPDATE sqlite_schema SET sql = replace(sql, ' WHERE position > 2', '')`)
	if audit(t, l, nil).Whole {
		t.Error("verify passes")
	}
}

func TestHousekeepingIsNoFault(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		addSamples(t, l, 4)
		chores := []string{"ANALYZE", "VACUUM", "REINDEX"}
		if l.IsShared() {
			chores = []string{"ANALYZE", "VACUUM FULL entries", "REINDEX TABLE CONCURRENTLY labels", "CLUSTER labels USING labels_pkey",
				"GRANT SELECT ON entries TO PUBLIC", "ALTER TABLE labels SET (fillfactor = 90)", "CREATE EXTENSION pg_buffercache"}
		}
		for _, chore := range chores {
			edit(t, l, chore)
		}
		wantWhole(t, audit(t, l, nil), 4)
	})
}

func TestAKeptCheckpointFindsWhatNothingElseCan(t *testing.T) {
	l, _ := sampleLedger(t, 3)
	backup := contentOf(t, l)
	must(t, l.Append(t.Context(), sampleRun(3), userKey))
	kept := audit(t, l, nil).Head
	must(t, l.Append(t.Context(), sampleRun(4), userKey))
	wantWhole(t, audit(t, l, kept), 5)

	forged := *kept
	must(t, forged.sign(strangerKey))
	wantFault(t, audit(t, l, &forged), 0, "not that of a trusted key")

	rolledBack := ledgerHolding(t, backup)
	wantWhole(t, audit(t, rolledBack, nil), 3)
	wantFault(t, audit(t, rolledBack, kept), 4, "cut short")
	must(t, rolledBack.Append(t.Context(), sampleRun(8), userKey))
	wantFault(t, audit(t, rolledBack, kept), 4, "rewritten")

	replaced, _ := sampleLedger(t, 5)
	wantFault(t, audit(t, replaced, kept), 0, "another ledger")
	must(t, os.Remove(replaced.Name()))
	wantFault(t, audit(t, replaced, kept), 1, "deleted")
}

func TestAnHonestAppendDoesNotVouchForAStrangersEntry(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		addSamples(t, l, 2)
		planted := sampleRun(2)
		must(t, l.Append(t.Context(), planted, strangerKey))
		must(t, l.Append(t.Context(), sampleRun(3), userKey))
		wantFault(t, audit(t, l, nil), 3, string(strangerKey.Public()))
		_, err := l.Find(t.Context(), planted.ID, trusted)
		wantError(t, err, "pass it with --key")

		result, err := l.Verify(t.Context(), []PublicKey{userKey.Public(), strangerKey.Public()}, nil)
		must(t, err)
		wantWhole(t, result, 4)
	})
}

// The stored edge of the tree is ours, so it is held against tlog's plain layout.
func TestACheckpointIsAStandardNoteOverAStandardTree(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		for n := range 19 {
			must(t, l.Append(t.Context(), sampleRun(n), userKey))
		}
		db := openDirectly(t, l)
		defer db.Close()
		var all []tlog.Hash
		reader := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
			for _, index := range indexes {
				hashes = append(hashes, all[index])
			}
			return hashes, nil
		})
		_, leaves := selectAll(t, db, "SELECT leaf FROM entries ORDER BY position")
		for n, row := range leaves {
			hashes, err := tlog.StoredHashes(int64(n), row[0].([]byte), reader)
			must(t, err)
			all = append(all, hashes...)
		}
		root, err := tlog.TreeHash(19, reader)
		must(t, err)
		verifier, err := note.NewVerifier(string(userKey.Public()))
		must(t, err)
		opened, err := note.Open([]byte(audit(t, l, nil).Head.Note), note.VerifierList(verifier))
		must(t, err)
		if !strings.HasSuffix(opened.Text, fmt.Sprintf("\n19\n%s\n", root)) {
			t.Errorf("the checkpoint is %q, want the root %s", opened.Text, root)
		}
	})
}
