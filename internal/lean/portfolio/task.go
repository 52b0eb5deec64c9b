package portfolio

import (
	"slices"
	"strings"

	"proofmark/internal/lean"
	"proofmark/internal/lean/draft"
	"proofmark/internal/lean/session"
)

// A task is an obligation that was open at the start. It has the name and the file of its first hole.
type task struct {
	draft.Hole
	order int

	scripts    map[int]string // of its sorries that are closed, by their number
	roots      map[string]*goal
	isFinished bool // a fill was proposed, or none can be
	needsCode  bool
	isSettled  bool
	known      int // how many lemmas and theorems its last attempt had
	tested     int // how many of its sorries were evaluated
	stuck      []string
	suspect    *refutation
}

func tasksOf(d *draft.Draft, only []string) (tasks []*task) {
	for _, hole := range d.Holes() {
		isCode := hole.Kind == lean.Definition && d.Base().IsVero()
		if !hole.Done && !isCode && (hole.Route == "" || hole.Route == lean.Prove) && (only == nil || slices.Contains(only, hole.Obligation)) {
			tasks = append(tasks, &task{Hole: hole, order: len(tasks), scripts: map[int]string{}, roots: map[string]*goal{}})
		}
	}
	return tasks
}

// A target is a hole of the draft, with its sorries as a bench has them.
type target struct {
	draft.Hole
	sorries []session.Hole
}

// targetsOf finds the draft's holes in a bench that was just opened, by their obligation and route.
func targetsOf(d *draft.Draft, b *bench) map[[2]string]target {
	targets := map[[2]string]target{}
	for _, hole := range d.Holes() {
		if hole.File != b.module.File {
			continue
		}
		t, start := target{Hole: hole}, offsetOf(b.source, hole.Line, hole.Column)
		for _, sorry := range b.holes {
			if at := offsetOf(b.source, sorry.Line, sorry.Column); start <= at && at < start+len(hole.Text) {
				t.sorries = append(t.sorries, sorry)
			}
		}
		targets[[2]string{hole.Obligation, string(hole.Route)}] = t
	}
	return targets
}

// encloses reports whether another target is a part of this one, as a `where` clause is.
func (t target) encloses(other target) bool {
	return len(other.sorries) > 0 && len(other.Text) < len(t.Text) && slices.Contains(t.sorries, other.sorries[0])
}

func offsetOf(source string, line, column int) (offset int) {
	for text := range strings.Lines(source) {
		if line--; line == 0 {
			letters := []rune(text)
			return offset + len(string(letters[:min(column, len(letters))]))
		}
		offset += len(text)
	}
	return offset
}
