package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
)

var (
	// ErrUnavailable marks a database that cannot be reached, or stays locked. It may do later.
	ErrUnavailable = errors.New("the database is unavailable")
	// ErrAlreadyRecorded refuses a second entry with one id. Nothing was written, and the transaction can go on.
	ErrAlreadyRecorded = errors.New("a run with this id is recorded already")

	errNotAFile = errors.New("it is not a file")
	errForeign  = errors.New("it is another program's database")
	errNewer    = errors.New("a newer proofmark made it")
)

const (
	elsewhere   = "name another file with " + DatabaseVariable
	lockedCure  = "end that process and run again"
	restoreCure = "restore it from a copy, or move it aside to start a new one"
)

// Fault is a way in which a ledger is not what was recorded, or cannot be shown to be.
type Fault struct {
	Entry   int64  `json:"entry,omitempty"` // its position from 1, if one entry is at fault
	ID      string `json:"id,omitempty"`    // as stored
	Problem string `json:"problem"`         // follows the entry's name, or stands alone
	Cure    string `json:"cure"`
}

func (f *Fault) Error() string {
	switch {
	case f.ID != "":
		return fmt.Sprintf("entry %d (run %.8s) %s", f.Entry, f.ID, f.Problem)
	case f.Entry != 0:
		return fmt.Sprintf("entry %d %s", f.Entry, f.Problem)
	default:
		return f.Problem
	}
}

func damaged() *Fault { return &Fault{Problem: "the file is damaged, or is not a database"} }

func isFault(err error) bool { return errors.As(err, new(*Fault)) }

// reworded says an error in other words, and still is that error.
type reworded struct {
	words  string
	causes []error
}

func (r reworded) Error() string   { return r.words }
func (r reworded) Unwrap() []error { return r.causes }

func unavailable(words string, err error) error { return reworded{words, []error{ErrUnavailable, err}} }

func locked(err error) error {
	return unavailable(fmt.Sprintf("another process kept it locked for %s", patience), err)
}

// explain makes one sentence of an error, with the ledger's name, the cause and the cure.
func (l *Ledger) explain(verb string, err error) error {
	if err == nil || errors.Is(err, errAbsent) || errors.Is(err, context.Canceled) {
		return err
	}
	cure, cause := l.store.diagnose(err)
	if fault, is := errors.AsType[*Fault](cause); is {
		fault.Cure = cmp.Or(fault.Cure, cure)
		cure = fault.Cure
	} else if errors.Is(err, ErrAlreadyRecorded) {
		cure = "`proofmark ledger show` prints it"
	} else if errors.Is(err, errOlder) {
		cure = "record a run, which upgrades it"
	}
	return fmt.Errorf("cannot %s the ledger %s: %w; %s", verb, l.Name(), cause, cure)
}

// Cause strips the operation and the path from an error, for a sentence that names the file itself.
func Cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
