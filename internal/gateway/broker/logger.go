package broker

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"time"
)

const (
	lockWait = 30 * time.Second
	lockPoll = 2 * time.Millisecond

	logBusy    Refusal = "the log is locked by another writer: try again"
	logChanged Refusal = "something else changed the log during the call, so nothing was appended: try again"
	logUnfit   Refusal = "the granted log cannot be opened as a regular file: it may not be a link, and its folder must exist"
)

type logger struct {
	path     string
	maxBytes int
	turn     chan struct{} // queues this broker's own calls, which would otherwise poll for the lock
}

func newLogger(g Grants, _ Options) (server, error) {
	return logger{path: g.one(keyLog), maxBytes: g.logCap(), turn: make(chan struct{}, 1)}, nil
}

func (l logger) serve(ctx context.Context, fields request, tool Tool) (json.RawMessage, error) {
	entry := fields.text("new_entry")
	if strings.ContainsAny(entry, "\r\n\x00") {
		return nil, Refusal("new_entry may not hold CR, LF or NUL")
	}
	if len(entry) > l.maxBytes {
		return nil, l.full()
	}
	file, release, err := l.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	existing, err := readText(file, l.maxBytes, "the log")
	if err != nil {
		return nil, err
	}
	addition := entry
	if existing != "" && !strings.HasSuffix(existing, "\n") {
		addition = "\n" + entry
	}
	if len(existing)+len(addition) > l.maxBytes {
		return nil, l.full()
	}
	fields["existing"], fields["max_bytes"] = existing, l.maxBytes
	result, err := expectText(ctx, tool, fields, existing+addition, "the log with the entry appended")
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !l.isUnchanged(file, len(existing)) {
		return nil, logChanged
	}
	if _, err := file.WriteString(addition); err != nil {
		return nil, refuse("the entry was not written whole: %v", err)
	}
	return result, nil
}

func (l logger) full() error {
	return refuse("new_entry would take the log over its limit of %d bytes (max_bytes)", l.maxBytes)
}

// acquire opens the log for appending and holds its lock until release is called.
func (l logger) acquire(ctx context.Context) (file *os.File, release func(), err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, lockWait, logBusy)
	defer cancel()
	select {
	case l.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, nil, context.Cause(ctx)
	}
	if file, err = l.openLocked(ctx); err != nil {
		<-l.turn
		return nil, nil, err
	}
	return file, func() {
		unlock(file)
		file.Close()
		<-l.turn
	}, nil
}

func (l logger) openLocked(ctx context.Context) (*os.File, error) {
	file, err := os.OpenFile(l.path, os.O_RDWR|os.O_APPEND|os.O_CREATE|openNoLink, 0o600)
	if err != nil {
		return nil, logUnfit
	}
	if err := lockRegular(ctx, file); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// lockRegular polls, since a blocking lock could not be cancelled.
func lockRegular(ctx context.Context, file *os.File) error {
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return logUnfit
	}
	for {
		locked, err := tryLock(file)
		if err != nil {
			return refuse("the log cannot be locked: %v", err)
		}
		if locked {
			return nil
		}
		select {
		case <-time.After(lockPoll):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// isUnchanged notices a rotation, or a writer that ignores the lock.
func (l logger) isUnchanged(file *os.File, size int) bool {
	opened, err := file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Lstat(l.path)
	return err == nil && os.SameFile(opened, named) && opened.Size() == int64(size)
}
