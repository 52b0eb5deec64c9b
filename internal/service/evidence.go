package service

import (
	"context"
	"fmt"
	"io"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
)

// List returns recorded runs, newest first, and whether the limit left any out. The filter's file is
// a path as a user gives it.
func (s *Service) List(ctx context.Context, filter ledger.Filter) (runs []ledger.Summary, more bool, err error) {
	book, err := s.ledger()
	if err != nil {
		return nil, false, err
	}
	filter.File = s.ProjectPath(filter.File)
	return book.List(ctx, filter)
}

// Search returns a page of recorded runs, each with its fault unless it is as the user's key or one of the others signed it.
func (s *Service) Search(ctx context.Context, search ledger.Search, others []ledger.PublicKey) (ledger.Page, error) {
	book, trusted, err := s.ledgerAndKeys(others)
	if err != nil {
		return ledger.Page{}, err
	}
	return book.Search(ctx, search, trusted)
}

// Trend sums up the recorded runs over time.
func (s *Service) Trend(ctx context.Context, since time.Time) (ledger.Trend, error) {
	book, err := s.ledger()
	if err != nil {
		return ledger.Trend{}, err
	}
	return book.Trend(ctx, since)
}

// Find returns a recorded run, if it is as the user's key or one of the others signed it.
func (s *Service) Find(ctx context.Context, idPrefix string, others []ledger.PublicKey) (*ledger.Run, error) {
	book, trusted, err := s.ledgerAndKeys(others)
	if err != nil {
		return nil, err
	}
	run, err := book.Find(ctx, idPrefix, trusted)
	if err == nil {
		run.Report.Ledger = &verdict.Recording{Recorded: true}
	}
	return run, err
}

// Verify checks the whole ledger, and that it extends a kept checkpoint, which may be nil.
func (s *Service) Verify(ctx context.Context, others []ledger.PublicKey, kept *ledger.Checkpoint) (*ledger.Audit, error) {
	book, trusted, err := s.ledgerAndKeys(others)
	if err != nil {
		return nil, err
	}
	return book.Verify(ctx, trusted, kept)
}

// Checkpoint returns the signed head of a ledger that verifies. Kept from one that does not, it would
// later seem to vouch for the damage.
func (s *Service) Checkpoint(ctx context.Context, others []ledger.PublicKey) (*ledger.Checkpoint, error) {
	switch audit, err := s.Verify(ctx, others, nil); {
	case err != nil:
		return nil, err
	case !audit.Whole:
		return nil, fmt.Errorf("the ledger %s does not verify: %w; %s", audit.Ledger, audit.Fault, audit.Fault.Cure)
	case audit.Head == nil:
		return nil, fmt.Errorf("no run is recorded in %s, so there is no head to keep; run a check first", audit.Ledger)
	default:
		return audit.Head, nil
	}
}

// WriteBundle signs a report, which must come from this service's Check or Replay.
func (s *Service) WriteBundle(w io.Writer, report *verdict.Report) error {
	key, err := s.Keys.Signer()
	if err != nil {
		return err
	}
	return ledger.WriteBundle(w, report, key)
}

// ExportBundle signs a run that Find gave, as it is stored.
func (s *Service) ExportBundle(w io.Writer, run *ledger.Run) error {
	key, err := s.Keys.Signer()
	if err != nil {
		return err
	}
	return run.WriteBundle(w, key)
}

func (s *Service) ledgerAndKeys(others []ledger.PublicKey) (*ledger.Ledger, []ledger.PublicKey, error) {
	book, err := s.ledger()
	if err != nil {
		return nil, nil, err
	}
	trusted, err := s.Keys.Trusted(others)
	return book, trusted, err
}
