package ledger

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"proofmark/internal/core/verdict"
)

const (
	// MinIDSearch is how much of an id a search needs. Less would match runs by chance.
	MinIDSearch = 4
	// MaxSearchWords is how many words a search may have.
	MaxSearchWords = 12
	// searchReach is how many runs of its rarest term one search tries against the other terms.
	searchReach = 1000
)

// ErrTooManyWords refuses a search.
var ErrTooManyWords = fmt.Errorf("a search takes up to %d words; leave some out", MaxSearchWords)

// Search asks for one page of runs. A zero field but the limit chooses all.
type Search struct {
	Text     string // the start of an id, or whole words that are all among a run's subjects and files
	Status   verdict.Status
	Accepted *bool
	Since    time.Time
	Before   int64 // only entries before this one
	Limit    int
}

// Hit is a run that a search found. With a fault, only its id and its entry are set: what it says cannot be believed.
type Hit struct {
	Summary
	Command string // solve, fix or diff, or else empty
	Seconds float64
	Cost    *float64 // in dollars; nil is unknown
	Fault   *Fault
}

// Page is the newest runs that match.
type Page struct {
	Hits []Hit
	// Next is the Before of the following page, or 0 if the search reached the start.
	Next int64
	// IsPaused says that the page is short since the search stopped at Next, though older runs may match.
	IsPaused bool
}

// Search does a bounded amount of work, however long the ledger is. It checks the signature of each run that it finds.
func (l *Ledger) Search(ctx context.Context, search Search, trusted []PublicKey) (page Page, err error) {
	if len(search.words()) > MaxSearchWords {
		return page, ErrTooManyWords
	}
	err = l.readOverview(ctx, func(tx *transaction) (err error) {
		page, err = tx.search(search, trusted)
		return err
	})
	return page, err
}

func (s Search) words() (labels []string) {
	for _, token := range tokens(s.Text) {
		labels = append(labels, wordLabel(lower(token)))
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// stretch is the entries from one position up to, and without, another.
type stretch struct{ from, before int64 }

func (t *transaction) search(search Search, trusted []PublicKey) (page Page, err error) {
	older, _, err := t.lastBefore(search.Since.Unix())
	if err != nil {
		return page, err
	}
	whole := stretch{older + 1, math.MaxInt64}
	if search.Before > 0 {
		whole.before = search.Before
	}
	text, filters := strings.TrimSpace(search.Text), Filter{Status: search.Status, Accepted: search.Accepted}.labels()
	if text != "" && len(search.words()) == 0 {
		return page, nil
	}
	positions, searched, err := t.labelled(append(search.words(), filters...), whole, search.Limit+1)
	if err != nil {
		return page, err
	}
	if IsIDPrefix(text) && len(text) >= MinIDSearch {
		// Adding 0 keeps a planner from walking the positions, and not the ids.
		more, err := t.positions("SELECT position FROM entries l WHERE id >= $1 AND id < $2 AND position + 0 >= $3 AND position + 0 < $4"+
			alsoLabelled(filters, 5), append([]any{lower(text), lower(text) + "g", searched.from, searched.before}, t.keys(filters)...)...)
		if err != nil {
			return page, err
		}
		positions = slices.Compact(slices.Sorted(slices.Values(append(positions, more...))))
		slices.Reverse(positions)
	}
	if len(positions) > search.Limit {
		positions = positions[:search.Limit]
		page.Next = positions[search.Limit-1]
	} else if searched != whole {
		page.Next, page.IsPaused = searched.from, true
	}
	for _, position := range positions {
		hit, err := t.hit(position, trusted)
		if err != nil {
			return page, err
		}
		if hit.Fault != nil || !hit.Started.Before(search.Since) {
			page.Hits = append(page.Hits, hit)
		}
	}
	return page, nil
}

// labelled returns the newest entries that have every label, and the part of the stretch that it searched.
func (t *transaction) labelled(labels []string, within stretch, limit int) (positions []int64, searched stretch, err error) {
	if len(labels) == 0 {
		positions, err = t.positions("SELECT position FROM entries WHERE position >= $1 AND position < $2 ORDER BY position DESC LIMIT $3",
			within.from, within.before, limit)
		return positions, within, err
	}
	if len(labels) > 1 {
		var i int
		if i, within.from, err = t.rarest(labels, within); err != nil {
			return nil, within, err
		}
		labels[0], labels[i] = labels[i], labels[0]
	}
	positions, err = t.positions("SELECT position FROM labels l WHERE position >= $1 AND position < $2 AND label = $4"+alsoLabelled(labels[1:], 5)+
		" ORDER BY position DESC LIMIT $3", append([]any{within.from, within.before, limit}, t.keys(labels)...)...)
	return positions, within, err
}

// rarest finds the label whose newest searchReach entries go furthest back, and where they begin.
func (t *transaction) rarest(labels []string, within stretch) (index int, from int64, err error) {
	from = within.before
	for i, label := range labels {
		var beyond int64
		found, err := t.query("SELECT position FROM labels WHERE label = $1 AND position >= $2 AND position < $3 ORDER BY position DESC LIMIT 1 OFFSET $4",
			t.key(label), within.from, within.before, searchReach).first(&beyond)
		if err != nil || !found {
			return i, within.from, err
		}
		if beyond+1 < from {
			index, from = i, beyond+1
		}
	}
	return index, from, nil
}

// alsoLabelled is the conditions that the row l has some labels, which are the arguments from the first on. Neither
// database can turn a subquery with a limit into a join, which might read all of a label's rows.
func alsoLabelled(labels []string, first int) string {
	var conditions strings.Builder
	for i := range labels {
		fmt.Fprintf(&conditions, " AND (SELECT 1 FROM labels WHERE label = $%d AND position = l.position LIMIT 1) = 1", first+i)
	}
	return conditions.String()
}

func (t *transaction) positions(query string, args ...any) (positions []int64, err error) {
	var position int64
	err = t.query(query, args...).each(func() (bool, error) {
		positions = append(positions, position)
		return true, nil
	}, &position)
	return positions, err
}

func (t *transaction) hit(position int64, trusted []PublicKey) (Hit, error) {
	e, err := t.entryAt(position)
	if err != nil {
		return Hit{}, err
	}
	var stored *record
	if err = t.requireSigned(e, trusted); err == nil {
		stored, err = e.record()
	}
	if fault, is := errors.AsType[*Fault](err); is {
		return Hit{Summary: Summary{ID: e.id, Entry: position}, Fault: fault}, nil
	} else if err != nil {
		return Hit{}, err
	}
	hit := Hit{Summary: summarise(position, stored.Report), Seconds: stored.Seconds, Cost: costOf(stored.Report)}
	if stored.Tool != nil {
		hit.Command = "tool"
	} else if stored.Agent != nil {
		hit.Command = stored.Agent.Command
	} else if stored.Change != nil {
		hit.Command = "diff"
	}
	return hit, nil
}
