package jobs

import (
	"database/sql"
	"time"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"

	"proofmark/internal/ledger"
)

// dialect is all that differs between the two databases. SQLite's transactions run one at a time, so it needs no locks.
type dialect struct {
	driver    riverdriver.Driver[*sql.Tx]
	begin     string // a statement that starts each transaction
	lockRow   string // ends a SELECT
	lockQueue string // a statement that lasts for its transaction
	notify    string // a statement that tells other processes, on commit
	now       string // in microseconds
	// How often to look for other processes' changes and jobs. With notify, that only makes up for what was missed.
	pollEvery, fetchEvery time.Duration
}

func dialectOf(book *ledger.Ledger, db *sql.DB) dialect {
	if book.IsShared() {
		return dialect{
			driver: riverdatabasesql.New(db),
			// A process that freezes must not keep its locks, and what is committed must be on the disk.
			begin: `SET LOCAL idle_in_transaction_session_timeout = '10s';
				SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`,
			lockRow:   " FOR UPDATE",
			lockQueue: "SELECT pg_advisory_xact_lock(hashtext('proofmark queue'))",
			notify:    "SELECT pg_notify('" + channel + "', $1)",
			now:       "CAST(extract(epoch FROM clock_timestamp()) * 1e6 AS BIGINT)",
			pollEvery: time.Second, fetchEvery: time.Second,
		}
	}
	// Callers then queue for the connection, which is quicker than SQLite's sleeping for its lock, and never "busy".
	db.SetMaxOpenConns(1)
	return dialect{
		driver:    riversqlite.New(db),
		now:       "CAST(unixepoch('subsec') * 1e6 AS BIGINT)",
		pollEvery: 100 * time.Millisecond, fetchEvery: time.Second,
	}
}
