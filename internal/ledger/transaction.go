package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"
)

// dialect is all that differs within a transaction. The other statements run on both databases as they are.
type dialect interface {
	migrations() []migration
	// stamp returns the statement that sets the version.
	stamp(version int) string
	// inspect refuses a database that this program must not change. An empty one has version 0.
	inspect(t *transaction) (version int, definitions map[string]string, err error)
	// key returns what an index holds for a text that a user chose. A key is its own key.
	key(text string) any
	checkStorage(ctx context.Context, tx *sql.Tx) error
}

type transaction struct {
	dialect
	ctx      context.Context
	tx       *sql.Tx
	prepared map[string]*sql.Stmt // verifying runs a few statements for every entry; nil if the driver keeps them itself
	watchdog *time.Timer          // ends ctx if a server falls silent; may be nil
	version  int                  // of the tables
}

func transact(ctx context.Context, db *sql.DB, options *sql.TxOptions, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it does nothing after a commit
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func (t *transaction) prepare(query string) (statement *sql.Stmt, err error) {
	if statement = t.prepared[query]; statement == nil {
		statement, err = t.tx.PrepareContext(t.ctx, query)
		t.prepared[query] = statement
	}
	return statement, err
}

func (t *transaction) expectAnswer(within time.Duration) {
	if t.watchdog != nil {
		t.watchdog.Reset(within)
	}
}

func (t *transaction) exec(query string, args ...any) error {
	if t.expectAnswer(longestSilence); t.prepared == nil {
		_, err := t.tx.ExecContext(t.ctx, query, args...)
		return err
	}
	statement, err := t.prepare(query)
	if err == nil {
		_, err = statement.ExecContext(t.ctx, args...)
	}
	return err
}

// repeated joins a pattern such as "$%d" for each argument from first to last. A server is a round trip away,
// so one statement does the work of many.
func repeated(pattern string, first, last int) string {
	var parts []string
	for n := first; n <= last; n++ {
		parts = append(parts, fmt.Sprintf(pattern, n))
	}
	return strings.Join(parts, ", ")
}

// query is a SELECT that has not run yet.
type query struct {
	*transaction
	text   string
	args   []any
	within time.Duration
}

func (t *transaction) query(text string, args ...any) query {
	return query{t, text, args, longestSilence}
}

// unhurried is for a query that reads a whole table.
func (q query) unhurried() query {
	q.within = time.Hour
	return q
}

func (q query) start() (*sql.Rows, error) {
	if q.expectAnswer(q.within); q.prepared == nil {
		return q.tx.QueryContext(q.ctx, q.text, q.args...)
	}
	statement, err := q.prepare(q.text)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(q.ctx, q.args...)
}

// each scans every row into targets and calls visit, until that wants no more. Visit must run no statement.
func (q query) each(visit func() (more bool, err error), targets ...any) error {
	rows, err := q.start()
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return &Fault{Problem: "a stored value has the wrong type"}
		}
		if more, err := visit(); err != nil {
			return err
		} else if !more {
			return rows.Close()
		}
	}
	return rows.Err()
}

// first scans the first row into targets, if there is one.
func (q query) first(targets ...any) (found bool, err error) {
	err = q.each(func() (bool, error) { found = true; return false, nil }, targets...)
	return found, err
}
