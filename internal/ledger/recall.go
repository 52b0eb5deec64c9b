package ledger

import (
	"context"
	"errors"

	"proofmark/internal/core/verdict"
)

// maxRecalled is how many runs with one key are looked at, as after going back and forth between branches.
const maxRecalled = 8

// Wanted asks for an earlier check of one file.
type Wanted struct {
	Candidate, Spec string // as Earlier takes them
	Key             string // of its basis
	// Fits says whether a run judged what a new one would.
	Fits func(run *verdict.Report) bool

	// Recall sets these. Run is nil if there is none.
	Run     *verdict.Report
	Earlier []verdict.Witness
}

// Recall finds, for each check, the newest run that fits and is as a trusted key signed it.
func (l *Ledger) Recall(ctx context.Context, all []*Wanted, trusted []PublicKey) error {
	err := l.read(ctx, func(tx *transaction) (err error) {
		for _, wanted := range all {
			if wanted.Earlier, err = tx.earlier(wanted.Candidate, wanted.Spec); err != nil {
				return err
			}
			if wanted.Run, err = tx.recall(wanted, trusted); err != nil {
				return err
			}
		}
		return nil
	})
	if errors.Is(err, errAbsent) {
		return nil
	}
	return err
}

func (t *transaction) recall(wanted *Wanted, trusted []PublicKey) (*verdict.Report, error) {
	var position int64
	var positions []int64
	err := t.query("SELECT position FROM labels WHERE label = $1 ORDER BY position DESC LIMIT $2", t.key(basisLabel(wanted.Key)), maxRecalled).each(func() (bool, error) {
		positions = append(positions, position)
		return true, nil
	}, &position)
	if err != nil {
		return nil, err
	}
	for _, position := range positions {
		e, err := t.entryAt(position)
		if err != nil {
			return nil, err
		}
		// Nothing signs the label, so the key is read from the entry itself. One that does not verify is only passed over.
		run, err := t.authenticate(e, trusted)
		if err == nil && run.Recipe.Basis != nil && run.Recipe.Basis.Key == wanted.Key && wanted.Fits(run) {
			return run, nil
		}
	}
	return nil, nil
}
