// Package jobs keeps runs in a durable queue, on the ledger's own database.
//
// River orders the jobs and hands each to one worker, once. The truth about a run is its row, which
// names the one job that may act on it. To start a run again is to give it a new job, so whatever the
// old one does later finds that it is no longer named, and changes nothing.
package jobs

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"proofmark/internal/ledger"
	"proofmark/internal/service"
)

// The defaults of a Config.
const (
	DefaultMaxWaiting   = 1000
	DefaultKeep         = 24 * time.Hour
	DefaultApprovalTime = 10 * time.Minute
)

// The errors that a caller can act on.
var (
	ErrFull        = errors.New("the queue is full; try again shortly")
	ErrKeyReused   = errors.New("this idempotency key was used for another request; use a new key")
	ErrNoSuchRun   = errors.New("no run has this id; one that ended long ago is only in the ledger")
	ErrNotWaiting  = errors.New("the run is not waiting for approval; read its state")
	ErrUnavailable = errors.New("the database cannot be reached just now; try again shortly")
)

// Config needs only its Service.
type Config struct {
	Service    *service.Service
	MaxWaiting int // runs that no worker has begun
	Logger     *slog.Logger
	// Keep is how long a run, its events and its idempotency key outlast its end.
	Keep time.Duration
	// ApprovalTime is how long a run waits for an answer, before it goes on as if that were no.
	ApprovalTime time.Duration
}

// Queue is one process's view of the runs. It is safe for concurrent use.
type Queue struct {
	config  Config
	log     *slog.Logger
	book    *ledger.Ledger
	db      *sql.DB
	dialect dialect
	river   *river.Client[*sql.Tx] // only inserts
	hub     hub
	// Tests replace these two.
	tick   time.Duration // between heartbeats
	commit func(*sql.Tx) error

	open       context.Context
	shut       context.CancelFunc
	background sync.WaitGroup
}

// Open makes or migrates the tables if need be. The caller must close the queue.
func Open(ctx context.Context, config Config) (*Queue, error) {
	config.MaxWaiting = cmp.Or(config.MaxWaiting, DefaultMaxWaiting)
	config.Keep = cmp.Or(config.Keep, DefaultKeep)
	config.ApprovalTime = cmp.Or(config.ApprovalTime, DefaultApprovalTime)
	book, err := ledger.Locate(config.Service.Root, config.Service.Database)
	if err != nil {
		return nil, err
	}
	db, err := book.Connect(ctx)
	if err != nil {
		return nil, err
	}
	q := &Queue{config: config, log: cmp.Or(config.Logger, slog.New(slog.DiscardHandler)), book: book, db: db, tick: time.Second, commit: (*sql.Tx).Commit}
	q.dialect = dialectOf(book, db)
	q.open, q.shut = context.WithCancel(context.Background())
	if q.river, err = river.NewClient(riverDriver{Driver: q.dialect.driver}, &river.Config{Logger: warningsOf(q.log)}); err == nil {
		err = q.migrate(ctx)
	}
	if err != nil {
		q.Close()
		return nil, fmt.Errorf("cannot set up the queue in %s: %w", book.Name(), err)
	}
	q.background.Go(q.poll)
	if book.IsShared() {
		q.background.Go(q.listen)
	}
	return q, nil
}

// Close ends every Wait and Events with ErrUnavailable. Work must have returned.
func (q *Queue) Close() {
	q.shut()
	q.background.Wait()
	q.db.Close()
}

// pause reports false if ctx ended first.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
