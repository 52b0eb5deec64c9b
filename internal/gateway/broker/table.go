package broker

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
)

const (
	maxRows   = 10_000
	tableTime = 5 * time.Second

	// A connection is kept this long, so that a database replaced on disk is soon noticed.
	connectionLife = time.Second
)

// A table is read by statements of the broker's own. The agent's query goes only to the tool.
type table struct {
	db      *sql.DB
	name    string
	timeout time.Duration
}

func newTable(g Grants, _ Options) (server, error) { return openTable(g) }

func openTable(g Grants) (*table, error) {
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(g.one(keyDatabase)), "/"),
		RawQuery: "mode=ro&_pragma=query_only(ON)&_pragma=trusted_schema(OFF)&_pragma=busy_timeout(2000)",
	}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, fmt.Errorf("grant database: %w", err)
	}
	db.SetMaxOpenConns(4)
	db.SetConnMaxLifetime(connectionLife)
	return &table{db: db, name: g.one(keyTable), timeout: tableTime}, nil
}

func (t *table) close() { t.db.Close() }

func (t *table) serve(ctx context.Context, fields request, tool Tool) (json.RawMessage, error) {
	granted, err := t.load(ctx)
	if err != nil {
		return nil, err
	}
	encoded, fits := granted.encode(mostBytes)
	if !fits {
		return nil, refuse("the granted table is over the limit of %d bytes as JSON: the operator can grant a view of part of it", mostBytes)
	}
	fields["rows"] = encoded
	result, err := tool(ctx, fields)
	if err != nil {
		return nil, err
	}
	if selected, ok := granted.selection(result); ok {
		if released, fits := selected.encode(mostBytes); fits {
			return released, nil
		}
	}
	return nil, withheld("a selection of the granted rows")
}

func (t *table) load(ctx context.Context) (grid, error) {
	limited, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	granted, err := t.read(limited)
	switch {
	case err == nil:
		return granted, nil
	case ctx.Err() != nil:
		return grid{}, ctx.Err()
	case limited.Err() != nil:
		return grid{}, refuse("the granted table was not read within %v", t.timeout)
	}
	if refusal, ok := errors.AsType[Refusal](err); ok {
		return grid{}, refusal
	}
	// Only the code's fixed text is given, since an error in a view can quote a value.
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return grid{}, refuse("the granted database cannot be read: %s", sqlite.ErrorCodeString[failure.Code()&0xff])
	}
	return grid{}, Refusal("the granted database cannot be read")
}

// columns names those that are declared as integers or, like a view's computed ones, as nothing.
func (t *table) columns(ctx context.Context) ([]string, error) {
	found, err := t.db.QueryContext(ctx, `
		SELECT c.name, c.type FROM main.sqlite_schema AS s, pragma_table_xinfo(s.name, 'main') AS c
		WHERE s.type IN ('table', 'view') AND s.name = ? COLLATE NOCASE AND c.hidden <> 1 ORDER BY c.cid`, t.name)
	if err != nil {
		return nil, err
	}
	defer found.Close()
	var names []string
	exists := false
	for found.Next() {
		var name, declared string
		if err := found.Scan(&name, &declared); err != nil {
			return nil, err
		}
		exists = true
		if declared == "" || strings.Contains(strings.ToUpper(declared), "INT") { // SQLite's own rule
			names = append(names, name)
		}
	}
	switch {
	case found.Err() != nil:
		return nil, found.Err()
	case !exists:
		return nil, refuse("the granted database has no table or view named %q", t.name)
	case len(names) == 0:
		return nil, refuse("the granted table %q has no integer column", t.name)
	}
	return names, nil
}

func (t *table) read(ctx context.Context) (grid, error) {
	columns, err := t.columns(ctx)
	if err != nil {
		return grid{}, err
	}
	found, err := t.db.QueryContext(ctx, t.statement(columns))
	if err != nil {
		return grid{}, err
	}
	defer found.Close()
	granted := grid{columns: columns}
	cells := make([]any, len(columns))
	targets := make([]any, len(columns))
	for i := range cells {
		targets[i] = &cells[i]
	}
	for found.Next() {
		if len(granted.rows) == maxRows {
			return grid{}, refuse("the granted table has over %d rows: the operator can grant a view of part of it", maxRows)
		}
		if err := found.Scan(targets...); err != nil {
			return grid{}, err
		}
		row := make([]int64, len(columns))
		for i, cell := range cells {
			var whole bool
			if row[i], whole = cell.(int64); !whole {
				return grid{}, refuse("the granted column %q holds a NULL or other non-integer: the operator can grant a view without it", columns[i])
			}
		}
		granted.rows = append(granted.rows, row)
	}
	return granted, found.Err()
}

// statement reads one row more than the cap. MATERIALIZED puts all of a view's work in the first step,
// which a deadline interrupts; NOT INDEXED stops a covering index from changing the rows' order.
func (t *table) statement(columns []string) string {
	selected := make([]string, len(columns))
	for i, column := range columns {
		selected[i] = "t." + quoteName(column) // unqualified, a name that has gone would be read as a string
	}
	return fmt.Sprintf("WITH granted AS MATERIALIZED (SELECT %s FROM main.%s AS t NOT INDEXED LIMIT %d) SELECT * FROM granted",
		strings.Join(selected, ", "), quoteName(t.name), maxRows+1)
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
