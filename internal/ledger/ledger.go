// Package ledger keeps every run in a signed Merkle log, and packs single runs into signed bundles.
package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// DatabaseVariable names a ledger other than the project's own.
const DatabaseVariable = "PROOFMARK_DATABASE"

const (
	// patience is how long an operation waits for other processes to let go of the ledger.
	patience = 15 * time.Second
	// poolSize lets ten processes, each with Connect's pool, fit PostgreSQL's default of 100 connections.
	poolSize = 8
)

// errAbsent means that nothing was ever recorded. To a reader that is an empty ledger.
var errAbsent = errors.New("there is no ledger")

// Ledger is where runs are kept. Each of its methods is one transaction, so any number of goroutines and
// processes may share it. Reading makes and changes nothing.
type Ledger struct{ store store }

// store is a SQLite file or a PostgreSQL database.
type store interface {
	name() string
	files() []string
	// read runs work on one snapshot.
	read(ctx context.Context, work func(*transaction) error) error
	// write runs work while no other writer can, and returns once that is on the disk.
	write(ctx context.Context, work func(*transaction) error) error
	// join is write in a transaction of a pool's, which the caller ends.
	join(ctx context.Context, tx *sql.Tx, work func(*transaction) error) error
	pool() (*sql.DB, error)
	diagnose(err error) (cure string, cause error)
}

// Locate returns the ledger of a project, or the one that database names. It makes no file and no connection.
func Locate(root, database string) (*Ledger, error) {
	switch {
	case database == "":
		return &Ledger{&file{path: filepath.Join(OwnFolder(root), "ledger.db"), ownFolder: true}}, nil
	case IsURL(database):
		l, err := AtURL(database)
		if err != nil {
			return nil, fmt.Errorf("%s %w", DatabaseVariable, err)
		}
		return l, nil
	}
	path, err := filepath.Abs(database)
	if err != nil {
		return nil, fmt.Errorf("cannot find the working directory (%w); change to one that exists", err)
	}
	return &Ledger{&file{path: path}}, nil
}

// IsURL reports whether a text was meant for a server, however badly. It may hold a password, so it is never repeated.
func IsURL(database string) bool {
	text := strings.ToLower(strings.TrimSpace(database))
	return strings.Contains(text, "://") || strings.HasPrefix(text, "postgres:") || strings.HasPrefix(text, "postgresql:") ||
		strings.Contains(strings.ReplaceAll(text, " ", ""), "password=")
}

// AtURL returns the ledger in a PostgreSQL database. An error reads on from a name for the URL.
func AtURL(url string) (*Ledger, error) {
	s, err := serverAt(url)
	if err != nil {
		return nil, err
	}
	return &Ledger{s}, nil
}

// Name is for people: a file's path, or a URL with no user and no password.
func (l *Ledger) Name() string { return l.store.name() }

// IsShared reports whether the ledger is in PostgreSQL.
func (l *Ledger) IsShared() bool {
	_, is := l.store.(*server)
	return is
}

// Files returns every file of this machine that may hold a part of the ledger.
func (l *Ledger) Files() []string { return l.store.files() }

// Connect makes the ledger if need be, and returns a new pool on its database, which the caller must close.
// Objects named river_* or queue_* may be kept there, if none is attached to a table of the ledger's.
func (l *Ledger) Connect(ctx context.Context) (*sql.DB, error) {
	if err := l.write(ctx, func(*transaction) error { return nil }); err != nil {
		return nil, err
	}
	db, err := l.store.pool()
	if err != nil {
		return nil, l.explain("write", err)
	}
	db.SetMaxOpenConns(poolSize)
	db.SetMaxIdleConns(poolSize)
	return db, nil
}

func (l *Ledger) read(ctx context.Context, work func(*transaction) error) error {
	return l.explain("read", l.store.read(ctx, func(tx *transaction) error {
		if err := tx.requireSchema(); err != nil {
			return err
		}
		return work(tx)
	}))
}

func (l *Ledger) write(ctx context.Context, work func(*transaction) error) error {
	return l.explain("write", l.store.write(ctx, migrated(work)))
}
