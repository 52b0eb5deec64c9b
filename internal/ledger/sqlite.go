package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// file is a ledger in SQLite. Each transaction has a connection of its own.
type file struct {
	path      string
	ownFolder bool // so git must be told to ignore it
}

func (f *file) name() string { return f.path }

func (f *file) files() []string {
	path := f.path
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return []string{path, path + "-wal", path + "-shm", path + "-journal"}
}

func (f *file) read(ctx context.Context, work func(*transaction) error) error {
	info, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return errAbsent
	}
	if err := usable(info, err); err != nil {
		return err
	}
	began := false
	watched := func(tx *transaction) error {
		err := work(tx)
		began = tx.version > 0
		return err
	}
	session := func(db *sql.DB) error { return transactFile(ctx, db, watched) }
	// An immutable file is read without SQLite's shared index, which a read-only folder has no room
	// for, and which would take a read-only file's mode and so block writers long after.
	const shared, immutable = "mode=ro", "mode=ro&immutable=1"
	if isReadOnly(info) && f.isSettled() {
		return f.connect(ctx, immutable, session)
	}
	err = f.connect(ctx, shared, session)
	if !began && lacksRoomOrRights(err) && f.isSettled() {
		err = f.connect(ctx, immutable, session)
	}
	return err
}

func isReadOnly(info fs.FileInfo) bool { return info.Mode().Perm()&0o222 == 0 }

// isSettled reports that no entry waits in the write-ahead log.
func (f *file) isSettled() bool {
	wal, err := os.Stat(f.files()[1])
	return err != nil || wal.Size() == 0
}

const writing = "_txlock=immediate&_pragma=synchronous(FULL)"

func (f *file) write(ctx context.Context, work func(*transaction) error) error {
	if err := f.prepareFolder(); err != nil {
		return err
	}
	return f.connect(ctx, writing, func(db *sql.DB) error {
		if err := adopt(ctx, db); err != nil {
			return err
		}
		return transactFile(ctx, db, work)
	})
}

// join takes no lock, since each transaction of the pool begins with one.
func (f *file) join(ctx context.Context, tx *sql.Tx, work func(*transaction) error) error {
	return work(fileTransaction(ctx, tx))
}

func (f *file) pool() (*sql.DB, error) { return f.open(writing, patience) }

// adopt puts a file in WAL mode, which no transaction can, once it is known to be ours or empty.
func adopt(ctx context.Context, db *sql.DB) error {
	if _, err := readVersion(db.QueryRowContext(ctx, identityQuery)); err != nil {
		return err
	}
	_, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
	return err
}

func transactFile(ctx context.Context, db *sql.DB, work func(*transaction) error) error {
	return transact(ctx, db, nil, func(tx *sql.Tx) error { return work(fileTransaction(ctx, tx)) })
}

func fileTransaction(ctx context.Context, tx *sql.Tx) *transaction {
	// The end of ctx ends tx. Each statement that watched it too would cost a goroutine.
	return &transaction{ctx: context.WithoutCancel(ctx), tx: tx, dialect: sqliteDialect{}, prepared: map[string]*sql.Stmt{}}
}

func usable(info fs.FileInfo, err error) error {
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errNotAFile
	case info.Size() == 1: // SQLite would take it for empty, and overwrite it
		return damaged()
	default:
		return nil
	}
}

func (f *file) prepareFolder() error {
	info, err := os.Stat(f.path)
	if err := usable(info, err); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err == nil && isReadOnly(info) {
		return fs.ErrPermission
	}
	if !f.ownFolder {
		return os.MkdirAll(filepath.Dir(f.path), 0o777)
	}
	return MakeOwnFolder(filepath.Dir(f.path))
}

// OwnFolder is where proofmark keeps things in a project.
func OwnFolder(root string) string { return filepath.Join(root, ".proofmark") }

// MakeOwnFolder makes a folder that tells git to ignore it.
func MakeOwnFolder(folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	ignore := filepath.Join(folder, ".gitignore")
	if info, err := os.Lstat(ignore); err == nil && info.Size() > 0 {
		return nil
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o666)
}

// connect starts a session over while the ledger is busy. SQLite's own wait is kept short, as it
// ignores Ctrl-C and does not cover a change of journal mode.
func (f *file) connect(ctx context.Context, options string, session func(*sql.DB) error) error {
	db, err := f.open(options, 200*time.Millisecond)
	if err != nil {
		return err
	}
	defer db.Close()
	db.SetMaxOpenConns(1)
	for deadline := time.Now().Add(patience); ; time.Sleep(2 * time.Millisecond) {
		err := session(db)
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		if !isBusy(err) || time.Now().After(deadline) {
			return err
		}
	}
}

func (f *file) open(options string, wait time.Duration) (*sql.DB, error) {
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(f.path), "/"),
		RawQuery: fmt.Sprintf("%s&_pragma=busy_timeout(%d)&_pragma=trusted_schema(OFF)", options, wait.Milliseconds()),
	}
	return sql.Open("sqlite", address.String())
}

// resultCode returns SQLite's primary code for an error, or 0.
func resultCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}

func isBusy(err error) bool { return resultCode(err) == codes.SQLITE_BUSY }

func lacksRoomOrRights(err error) bool {
	code := resultCode(err)
	return code == codes.SQLITE_CANTOPEN || code == codes.SQLITE_READONLY || code == codes.SQLITE_IOERR || code == codes.SQLITE_FULL
}

func (f *file) diagnose(err error) (cure string, cause error) {
	switch code := resultCode(err); {
	case code == codes.SQLITE_CORRUPT, code == codes.SQLITE_NOTADB:
		return restoreCure, damaged()
	case isFault(err):
		return restoreCure, err
	case errors.Is(err, errNotAFile), errors.Is(err, errForeign):
		return "move it aside, or " + elsewhere, err
	case errors.Is(err, errNewer):
		return "upgrade proofmark, or " + elsewhere, err
	case code == codes.SQLITE_BUSY:
		return lockedCure, locked(err)
	case code == codes.SQLITE_FULL, errors.Is(err, syscall.ENOSPC):
		return "free some space, or " + elsewhere, errors.New("the disk is full")
	case code == codes.SQLITE_IOERR:
		return "free some space, or " + elsewhere, errors.New("the disk is full or failing")
	case code == codes.SQLITE_READONLY, code == codes.SQLITE_CANTOPEN, errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return "change the permissions, or " + elsewhere, errors.New("it or its folder is read-only or closed to this user")
	default:
		return "check the disk and the folder, or " + elsewhere, Cause(err)
	}
}
