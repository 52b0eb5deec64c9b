package ledger

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	// sharedPoolSize is how many transactions of one process run at once, beside those of Connect's pools.
	sharedPoolSize = 4
	// longestSilence is how long a client waits for an answer, and a server for the client that holds the lock.
	longestSilence = 2 * patience
)

var errSilent = errors.New("the server fell silent")

// server is a ledger in PostgreSQL.
type server struct {
	config *pgx.ConnConfig
	shared *sql.DB // it lasts as long as the process, and closes the connections that lie idle
}

func newServer(config *pgx.ConnConfig) *server {
	s := &server{config: config}
	s.shared = s.open()
	s.shared.SetMaxOpenConns(sharedPoolSize)
	s.shared.SetMaxIdleConns(sharedPoolSize)
	return s
}

func (s *server) files() []string { return nil }

func (s *server) pool() (*sql.DB, error) { return s.open(), nil }

func (s *server) open() *sql.DB {
	db := stdlib.OpenDB(*s.config,
		stdlib.OptionAfterConnect(prepareSession),
		stdlib.OptionShouldPing(func(context.Context, stdlib.ShouldPingParams) bool { return false }),
		stdlib.OptionResetSession(requireAnswer))
	db.SetConnMaxIdleTime(time.Minute)
	return db
}

// prepareSession overrules a server's defaults. At a stricter level, a writer's snapshot would be older than its lock.
func prepareSession(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, conn.Config().ConnectTimeout)
	defer cancel()
	_, err := conn.Exec(ctx, "SET default_transaction_isolation = 'read committed'")
	if err != nil {
		_ = conn.Close(ctx) // the driver would leak it
	}
	return err
}

// requireAnswer drops a connection that a restart broke, before a transaction can fail on it. The driver's own
// ping passes over one that was used in the last second, and has no deadline.
func requireAnswer(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, defaultConnectTimeout)
	defer cancel()
	if conn.Ping(ctx) != nil {
		return driver.ErrBadConn
	}
	return nil
}

func (s *server) read(ctx context.Context, work func(*transaction) error) error {
	return s.transact(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}, work)
}

func (s *server) write(ctx context.Context, work func(*transaction) error) error {
	return s.transact(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted}, alone(work))
}

func (s *server) join(ctx context.Context, tx *sql.Tx, work func(*transaction) error) error {
	return watched(ctx, func(t *transaction) error {
		t.tx = tx
		return alone(work)(t)
	})
}

func (s *server) transact(ctx context.Context, options *sql.TxOptions, work func(*transaction) error) error {
	return watched(ctx, func(t *transaction) error {
		return transact(t.ctx, s.shared, options, func(tx *sql.Tx) error {
			t.tx = tx
			defer t.expectAnswer(longestSilence) // to the commit
			return work(t)
		})
	})
}

// watched gives work a transaction that has yet to begin, and ends it if the server falls silent.
func watched(ctx context.Context, work func(*transaction) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(longestSilence, func() { cancel(errSilent) })
	defer watchdog.Stop()
	err := work(&transaction{dialect: postgresDialect{}, ctx: ctx, watchdog: watchdog})
	switch {
	case err == nil || ctx.Err() == nil:
		return err
	case errors.Is(context.Cause(ctx), errSilent):
		return errSilent
	default:
		return ctx.Err()
	}
}

// alone takes the writers' lock until the transaction ends. It is advisory, so it needs no table and delays
// no reader. A writer that ignored it still could not fork the log, since positions are unique.
func alone(work func(*transaction) error) func(*transaction) error {
	return func(t *transaction) error {
		err := t.exec(fmt.Sprintf(`SET LOCAL lock_timeout = %d; SET LOCAL idle_in_transaction_session_timeout = %d;
			SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
			SELECT pg_advisory_xact_lock(%d)`, patience.Milliseconds(), longestSilence.Milliseconds(), applicationID))
		if err != nil {
			return err
		}
		return work(t)
	}
}
