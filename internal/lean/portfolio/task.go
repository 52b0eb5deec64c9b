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
	isFinished bool // a fill was proposed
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

// filled is the target's text with a script in place of each sorry.
func (t target) filled(source string, scripts map[int]string) string {
	start := offsetOf(source, t.Line, t.Column)
	text := t.Text
	for last := len(t.sorries) - 1; last >= 0; {
		sorry := t.sorries[last]
		first := slices.IndexFunc(t.sorries, func(other session.Hole) bool { return other.Line == sorry.Line && other.Column == sorry.Column })
		script := scripts[last]
		if first < last { // it stands for several goals
			script = "first"
			for i := first; i <= last; i++ {
				script += "\n| (" + indent(scripts[i], 3) + "\n   done)"
			}
		}
		from, to := offsetOf(source, sorry.Line, sorry.Column), offsetOf(source, sorry.EndLine, sorry.EndColumn)
		before := source[offsetOf(source, sorry.Line, 0):from]
		after, _, _ := strings.Cut(source[to:], "\n")
		replacement := layOut(script, before, after, sorry.IsTactic)
		head := text[:from-start]
		if strings.HasPrefix(replacement, "\n") {
			head = strings.TrimRight(head, " ")
		}
		text, last = head+replacement+text[to-start:], first-1
	}
	return text
}

// layOut fits a script in between what precedes and what follows a sorry on its line.
func layOut(script, before, after string, isTactic bool) string {
	column, lead := len([]rune(before)), strings.TrimSpace(before)
	margin := len([]rune(before)) - len([]rune(strings.TrimLeft(before, " ·")))
	isLast := strings.TrimSpace(lean.WithoutComments(after)) == ""
	below := indent("\n"+script, margin+2)
	switch {
	case isTactic && isLast && (lead == "" || lead == "·"):
		return indent(script, column)
	case isTactic && isLast && (strings.HasSuffix(lead, ":= by") || strings.HasPrefix(lead, "|") && strings.HasSuffix(lead, "=>")):
		return below
	case isTactic:
		return "(" + indent(script, column+1) + ")"
	case isLast && strings.HasSuffix(lead, ":="):
		return "by" + below
	default:
		return "(by " + indent(script, column+4) + ")"
	}
}
