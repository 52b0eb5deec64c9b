package jobs

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"proofmark/internal/ledger"
)

const (
	// tryTime bounds one try, since a database that is cut off may never answer.
	tryTime = 20 * time.Second
	// patience is how long a caller's request is tried again before it is told of an outage.
	patience   = 2 * time.Second
	retryEvery = 200 * time.Millisecond
)

// session runs statements, in a transaction or each by itself.
type session struct {
	ctx context.Context
	on  interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
		QueryRowContext(context.Context, string, ...any) *sql.Row
	}
}

func (s session) exec(query string, args ...any) error {
	_, err := s.on.ExecContext(s.ctx, query, args...)
	return err
}

func (s session) row(query string, args ...any) *sql.Row {
	return s.on.QueryRowContext(s.ctx, query, args...)
}

type scanner interface{ Scan(...any) error }

// collect returns what scan makes of each row.
func collect[T any](s session, scan func(scanner) (T, error), query string, args ...any) ([]T, error) {
	rows, err := s.on.QueryContext(s.ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		one, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// placeholders is "$1, $2" for 2.
func placeholders(count int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = "$" + strconv.Itoa(i+1)
	}
	return strings.Join(names, ", ")
}

// transaction gathers what is to be announced once it has committed.
type transaction struct {
	session
	q    *Queue
	tx   *sql.Tx
	news []news
}

// execIfAny runs a statement that only one dialect has.
func (t *transaction) execIfAny(statement string) error {
	if statement == "" {
		return nil
	}
	return t.exec(statement)
}

func (t *transaction) lockQueue() error { return t.execIfAny(t.q.dialect.lockQueue) }

// read may call work more than once.
func (q *Queue) read(ctx context.Context, work func(session) error) error {
	return q.connected(ctx, func(ctx context.Context, conn *sql.Conn) error { return work(session{ctx, conn}) })
}

// connected lets only the wait for SQLite's one connection be cancelled. It always answers soon, and an
// interruption would cost every other caller a new connection.
func (q *Queue) connected(ctx context.Context, work func(context.Context, *sql.Conn) error) error {
	return q.try(ctx, func(ctx context.Context) error {
		conn, err := q.db.Conn(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		if !q.book.IsShared() {
			ctx = context.WithoutCancel(ctx)
		}
		return work(ctx, conn)
	})
}

// write may call work more than once, even after a commit if its answer was lost. So work must know its own deeds.
func (q *Queue) write(ctx context.Context, work func(*transaction) error) error {
	return q.connected(ctx, func(ctx context.Context, conn *sql.Conn) error {
		tx, err := conn.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }() // it does nothing after a commit
		t := &transaction{session: session{ctx, tx}, q: q, tx: tx}
		if err := t.execIfAny(q.dialect.begin); err != nil {
			return err
		}
		if err := work(t); err != nil {
			return err
		}
		if err := t.notify(); err != nil {
			return err
		}
		if err := q.commit(tx); err != nil {
			return err
		}
		for _, item := range t.news {
			q.hub.announce(item)
		}
		return nil
	})
}

func (q *Queue) try(ctx context.Context, work func(context.Context) error) error {
	for began := time.Now(); ; {
		if q.open.Err() != nil {
			return ErrUnavailable
		}
		limited, cancel := context.WithTimeout(ctx, tryTime)
		err := work(limited)
		timedOut := limited.Err() != nil
		cancel()
		allowed := patience
		if isBusy(err) { // another process is writing, which is no outage
			allowed = tryTime
		}
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case !timedOut && !isOutage(err) && q.open.Err() == nil:
			return err
		case time.Since(began) > allowed:
			return fmt.Errorf("%w (%w)", ErrUnavailable, err)
		case !pause(ctx, retryEvery):
			return ctx.Err()
		}
	}
}

// persist repeats work for as long as the database is away. It is for work to end with its context.
func (q *Queue) persist(work func() error) error {
	for {
		if err := work(); !errors.Is(err, ErrUnavailable) || q.open.Err() != nil {
			return err
		}
	}
}

func sqliteCode(err error) int {
	if failure, is := errors.AsType[*sqlite.Error](err); is {
		return failure.Code() & 0xff
	}
	return 0
}

func isBusy(err error) bool { return sqliteCode(err) == codes.SQLITE_BUSY }

// isOutage reports that the same work may succeed later.
func isOutage(err error) bool {
	if _, is := errors.AsType[*pgconn.ConnectError](err); is {
		return true
	}
	if failure, is := errors.AsType[*pgconn.PgError](err); is {
		// The connection, a standby or an ended session, a conflict, a lack of resources, a lock, a shutdown, the disk.
		return slices.ContainsFunc([]string{"08", "25", "40", "53", "55P03", "57", "58"}, func(class string) bool { return strings.HasPrefix(failure.Code, class) })
	}
	if _, is := errors.AsType[*net.OpError](err); is || pgconn.SafeToRetry(err) || pgconn.Timeout(err) {
		return true
	}
	gone := []error{ledger.ErrUnavailable, driver.ErrBadConn, sql.ErrConnDone, sql.ErrTxDone, io.EOF, io.ErrUnexpectedEOF, pgconn.ErrConnClosed}
	return slices.ContainsFunc(gone, func(kind error) bool { return errors.Is(err, kind) }) ||
		slices.Contains([]int{codes.SQLITE_BUSY, codes.SQLITE_FULL, codes.SQLITE_IOERR}, sqliteCode(err))
}
