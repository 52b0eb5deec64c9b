package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"sync"
)

type sqliteDialect struct{}

var sqliteMigrations = sync.OnceValue(func() (steps []migration) {
	for _, script := range embedded("migrations/sqlite/*.sql") {
		steps = withStep(steps, script)
	}
	return steps
})

func withStep(steps []migration, script string) []migration {
	all := append(slices.Clip(steps), migration{script: script})
	all[len(steps)].schema = sync.OnceValues(func() (map[string]string, error) { return schemaAfter(all) })
	return all
}

const identityQuery = `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
	FROM pragma_application_id, pragma_user_version`

// readVersion refuses a file that this program must not change. An empty one has version 0.
func readVersion(identity *sql.Row) (int, error) {
	var application, version, objects int
	switch err := identity.Scan(&application, &version, &objects); {
	case err != nil:
		return 0, err
	case application == 0 && version == 0 && objects == 0:
		return 0, nil
	case application != applicationID || version < 1:
		return 0, errForeign
	case version > len(sqliteMigrations()):
		return 0, errNewer
	default:
		return version, nil
	}
}

func (sqliteDialect) migrations() []migration { return sqliteMigrations() }

func (sqliteDialect) stamp(version int) string {
	return fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;", applicationID, version)
}

func (sqliteDialect) key(text string) any { return text }

// sqliteCatalog leaves out what ANALYZE and AUTOINCREMENT keep, as that changes no result, and what is the job
// queue's, unless it refers to another's table.
const sqliteCatalog = `SELECT type || ' ' || name, tbl_name || ' ' || coalesce(sql, '') FROM sqlite_schema s
	WHERE coalesce(sql, '') NOT GLOB 'CREATE TABLE sqlite_stat[14](*' AND sql IS NOT 'CREATE TABLE sqlite_sequence(name,seq)'
	AND (substr(tbl_name, 1, 6) NOT IN ('river_', 'queue_') OR CASE type
		WHEN 'index' THEN false
		WHEN 'table' THEN instr(upper(sql), 'REFERENCES') AND EXISTS (
			SELECT 1 FROM pragma_foreign_key_list(s.name) WHERE substr("table", 1, 6) NOT IN ('river_', 'queue_'))
		ELSE EXISTS (SELECT 1 FROM sqlite_schema ours
			WHERE ours.type = 'table' AND substr(ours.name, 1, 6) NOT IN ('river_', 'queue_') AND instr(lower(s.sql), ours.name))
	END)`

func (sqliteDialect) inspect(t *transaction) (version int, definitions map[string]string, err error) {
	if version, err = readVersion(t.tx.QueryRowContext(t.ctx, identityQuery)); err != nil {
		return 0, nil, err
	}
	definitions, err = t.definitions(sqliteCatalog)
	return version, definitions, err
}

// checkStorage shows that SQLite's own indexes agree with the tables, and that each value has its column's type.
func (sqliteDialect) checkStorage(ctx context.Context, tx *sql.Tx) error {
	var finding string
	if err := tx.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&finding); err != nil || finding == "ok" {
		return err
	}
	return &Fault{Problem: "the file is damaged (" + strings.Join(strings.Fields(finding), " ") + ")"}
}

func schemaAfter(steps []migration) (definitions map[string]string, err error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	defer db.Close()
	err = transactFile(context.Background(), db, func(tx *transaction) error {
		if err := tx.apply(steps); err != nil {
			return err
		}
		definitions, err = tx.definitions(sqliteCatalog)
		return err
	})
	return definitions, err
}
