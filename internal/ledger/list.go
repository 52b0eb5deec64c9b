package ledger

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"proofmark/internal/core/verdict"
)

const maxPage = 100

// Filter chooses runs. A zero field chooses all.
type Filter struct {
	Status   verdict.Status
	Subject  string
	File     string // any source, by its path in the project
	Accepted *bool
	Since    time.Time
	Before   string // only runs recorded before the one whose id starts so
	Limit    int
}

// Summary is a run as a list shows it.
type Summary struct {
	ID          string         `json:"id"`
	Entry       int64          `json:"entry"`
	Started     time.Time      `json:"started_at"`
	Status      verdict.Status `json:"status"`
	Accepted    bool           `json:"accepted"`
	File        string         `json:"file"`
	Subjects    []string       `json:"subjects"`
	Fingerprint string         `json:"fingerprint"`
	ReplayOf    string         `json:"replay_of,omitempty"`
}

// List returns runs, newest first, and whether the limit left any out. It checks no signature.
func (l *Ledger) List(ctx context.Context, filter Filter) (runs []Summary, more bool, err error) {
	before := int64(math.MaxInt64)
	if filter.Before != "" {
		if before, err = l.resolve(ctx, filter.Before); err != nil {
			return nil, false, err
		}
	}
	runs = []Summary{}
	err = l.read(ctx, func(tx *transaction) error {
		return filter.walk(tx, before, func(e *entry) (bool, error) {
			// A long run is recorded after short ones that began later, so its own start cannot end the search.
			if e.latestStart < filter.Since.Unix() {
				return false, nil
			}
			report, err := e.record()
			if err != nil || report.Started.Before(filter.Since) {
				return true, err
			}
			if more = filter.Limit > 0 && len(runs) == filter.Limit; !more {
				runs = append(runs, summarise(e.position, report.Report))
			}
			return !more, nil
		})
	})
	if err != nil && !errors.Is(err, errAbsent) {
		return nil, false, err
	}
	return runs, more, nil
}

// walk reads a page at a time, since PostgreSQL sends all of a result even if nobody wants the rest.
func (f Filter) walk(tx *transaction, before int64, visit func(*entry) (more bool, err error)) error {
	page := maxPage
	if f.Limit > 0 && f.Limit < maxPage {
		page = f.Limit + 1
	}
	for e := (entry{position: before}); ; {
		wanted := 0
		err := f.query(tx, e.position, page).each(func() (bool, error) {
			more, err := visit(&e)
			if more {
				wanted++
			}
			return more, err
		}, &e.position, &e.id, &e.latestStart, &e.leaf)
		if err != nil || wanted < page {
			return err
		}
	}
}

// labels puts first what is likely to be rarest.
func (f Filter) labels() (labels []string) {
	if f.Subject != "" {
		labels = append(labels, subjectLabel(f.Subject))
	}
	if f.File != "" {
		labels = append(labels, fileLabel(f.File))
	}
	if f.Status != "" {
		labels = append(labels, statusLabel(f.Status))
	}
	if f.Accepted != nil {
		labels = append(labels, acceptedLabel(*f.Accepted))
	}
	return labels
}

// query walks the first label's index, and looks the others up.
func (f Filter) query(tx *transaction, before int64, limit int) query {
	const columns = "SELECT e.position, e.id, e.latest_start, e.leaf "
	labels := f.labels()
	if len(labels) == 0 {
		return tx.query(columns+"FROM entries e WHERE position < $1 ORDER BY position DESC LIMIT $2", before, limit)
	}
	var others strings.Builder
	args := []any{before, limit, tx.key(labels[0])}
	for _, label := range labels[1:] {
		args = append(args, tx.key(label))
		fmt.Fprintf(&others, " AND EXISTS (SELECT 1 FROM labels WHERE label = $%d AND position = l.position)", len(args))
	}
	return tx.query(columns+"FROM labels l CROSS JOIN entries e WHERE e.position = l.position AND l.position < $1 AND l.label = $3"+
		others.String()+" ORDER BY l.position DESC LIMIT $2", args...)
}

func summarise(position int64, report *verdict.Report) Summary {
	summary := Summary{
		ID: report.ID, Entry: position, Started: report.Started, Status: report.Status, Accepted: report.Accepted,
		File: fileOf(report), Subjects: []string{}, Fingerprint: report.Fingerprint,
	}
	for _, subject := range report.Subjects {
		summary.Subjects = append(summary.Subjects, subject.Name)
	}
	if report.Replay != nil {
		summary.ReplayOf = report.Replay.Of
	}
	return summary
}
