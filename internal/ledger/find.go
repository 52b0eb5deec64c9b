package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"proofmark/internal/core/verdict"
)

const idLength = 32

// Run is a report that was read back whole, with its sources and its recipe.
type Run struct {
	Report        *verdict.Report
	Signer        PublicKey
	Authenticated bool // whether the signer is one that the reader trusts

	leaf []byte // as the ledger stores it
}

// JSON returns the stored report of a run that Find gave, with the field that says that it is recorded.
func (r *Run) JSON() (json.RawMessage, error) {
	var stored storedLeaf
	if err := json.Unmarshal(r.leaf, &stored); err != nil {
		return nil, err
	}
	return append(bytes.TrimSuffix(stored.Report, []byte("}")), `,"ledger":{"recorded":true}}`...), nil
}

// NoSuchRunError says that no recorded run has an id.
type NoSuchRunError struct{ error }

// IsIDPrefix reports whether a text could be the start of a run's id.
func IsIDPrefix(text string) bool {
	return text != "" && len(text) <= idLength && strings.Trim(text, "0123456789abcdefABCDEF") == ""
}

// Find returns the run whose id starts with a prefix, if it is as a trusted key signed it.
func (l *Ledger) Find(ctx context.Context, prefix string, trusted []PublicKey) (*Run, error) {
	position, err := l.resolve(ctx, prefix)
	if err != nil {
		return nil, err
	}
	var run *Run
	err = l.read(ctx, func(tx *transaction) error {
		e, err := tx.entryAt(position)
		if err != nil {
			return err
		}
		if !strings.HasPrefix(e.id, strings.ToLower(prefix)) {
			return &Fault{Problem: "its index of ids was altered"}
		}
		report, err := tx.authenticate(e, trusted)
		run = &Run{Report: report, Signer: e.signer, Authenticated: true, leaf: e.leaf}
		return err
	})
	if err != nil {
		return nil, err
	}
	return run, nil
}

// entryAt returns an empty entry, which fails every check, if there is none.
func (t *transaction) entryAt(position int64) (*entry, error) {
	e := &entry{position: position}
	_, err := t.query("SELECT "+entryColumns+" FROM entries WHERE position = $1", position).first(e.fields()...)
	return e, err
}

func (t *transaction) requireSigned(e *entry, trusted []PublicKey) error {
	before, err := t.treeOf(e.position - 1)
	if err != nil {
		return err
	}
	if _, err := e.check(before); err != nil {
		return err
	}
	return e.checkSigner(trusted)
}

func (t *transaction) authenticate(e *entry, trusted []PublicKey) (*verdict.Report, error) {
	if err := t.requireSigned(e, trusted); err != nil {
		return nil, err
	}
	stored, err := t.filledRecord(e)
	if err != nil {
		return nil, err
	}
	return stored.Report, nil
}

func (t *transaction) filledRecord(e *entry) (*record, error) {
	report, err := e.record()
	if err != nil {
		return nil, err
	}
	for i := range report.Sources {
		if err := t.fill(e, &report.Sources[i]); err != nil {
			return nil, err
		}
	}
	return report, nil
}

func (t *transaction) fill(e *entry, source *verdict.Source) error {
	var content string
	found, err := t.query("SELECT content FROM sources WHERE sha256 = $1", source.SHA256).first(&content)
	if err == nil && (!found || !source.Fill(content)) {
		return e.fault("has a source that was altered or removed, %s", source.Path)
	}
	return err
}

// resolve returns the position of the one run whose id starts with a prefix.
func (l *Ledger) resolve(ctx context.Context, prefix string) (position int64, err error) {
	if !IsIDPrefix(prefix) {
		return 0, fmt.Errorf("%.60q is not a run's id; `proofmark ledger list` shows the ids", prefix)
	}
	prefix = strings.ToLower(prefix)
	var ids []string
	err = l.read(ctx, func(tx *transaction) error {
		var id string
		return tx.query("SELECT id, position FROM entries WHERE id >= $1 AND id < $2 ORDER BY id LIMIT 2", prefix, prefix+"g").each(func() (bool, error) {
			ids = append(ids, id)
			return true, nil
		}, &id, &position)
	})
	switch {
	case errors.Is(err, errAbsent):
		return 0, NoSuchRunError{fmt.Errorf("there is no run %s, as there is no ledger at %s; change to the project that recorded it", prefix, l.Name())}
	case err != nil:
		return 0, err
	case len(ids) == 0:
		return 0, NoSuchRunError{fmt.Errorf("no run's id starts with %s; `proofmark ledger list` shows the ids", prefix)}
	case len(ids) > 1:
		return 0, fmt.Errorf("%w with %s, such as %s and %s; type more of it", ErrAmbiguous, prefix, ids[0], ids[1])
	default:
		return position, nil
	}
}

// ErrAmbiguous is wrapped when a prefix fits several runs.
var ErrAmbiguous = errors.New("more than one run's id starts")
