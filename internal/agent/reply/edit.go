package reply

import (
	"fmt"
	"slices"
	"strings"
)

// edit replaces the one place in a file that has some lines.
type edit struct {
	old, new []string
	line     int // where a diff says that they are, from 1; or 0
}

func (e edit) apply(f *file) error {
	if len(trimBlank(e.old)) == 0 {
		if d := dialectOf(f.path); !d.covers(e.new, f.lines) || len(trimBlank(f.lines)) > 0 && len(d.outlineOf(f.lines).bound) == 0 {
			return fmt.Errorf("an edit searches for nothing, but %s exists; quote the lines to replace, or send the whole file", f.path)
		}
		f.rewrite("", e.new)
		return nil
	}
	if !f.exists {
		return fmt.Errorf("%s does not exist, so it cannot be edited; send the whole file", f.path)
	}
	places := e.places(f.lines)
	if i := slices.IndexFunc(places, func(p place) bool { return p.at+1 == e.line }); i >= 0 {
		places = places[i : i+1]
	}
	switch {
	case f.rewritten && len(find(f.lines, trimBlank(e.new), strings.TrimSpace)) > 0 && (len(places) == 0 || len(e.new) > len(e.old)):
		return nil // it only shows what the whole file before it changed
	case len(places) == 0:
		return fmt.Errorf("these lines are not in %s; copy them exactly, or send the whole file:\n%s", f.path, excerpt(e.old))
	case len(places) > 1:
		return fmt.Errorf("these lines are in %s more than once; add the lines around them, or send the whole file:\n%s", f.path, excerpt(e.old))
	}
	p := places[0]
	f.lines = slices.Concat(f.lines[:p.at], p.lines, f.lines[p.at+p.length:])
	return nil
}

// place is where an edit fits, with the lines to put there.
type place struct {
	at, length int
	lines      []string
}

// places tries ever looser ways to match, and stops at the first that finds anything.
func (e edit) places(lines []string) []place {
	var places []place
	for _, normal := range []func(string) string{func(line string) string { return line }, trimEnd} {
		for _, at := range find(lines, e.old, normal) {
			places = append(places, place{at, len(e.old), e.new})
		}
		if len(places) > 0 {
			return places
		}
	}
	for _, at := range find(lines, e.old, strings.TrimSpace) {
		if shifted, ok := e.reindented(lines[at:]); ok {
			places = append(places, place{at, len(e.old), shifted})
		}
	}
	if old := trimBlank(e.old); len(places) == 0 && len(old) < len(e.old) {
		return edit{old: old, new: trimBlank(e.new)}.places(lines)
	}
	return places
}

func trimEnd(line string) string { return strings.TrimRight(line, " \t") }

// reindented shifts the new lines as the old ones must be shifted to become found, if one shift does for all.
func (e edit) reindented(found []string) ([]string, bool) {
	from, to := indentOf(firstText(e.old)), indentOf(firstText(found))
	for from != "" && to != "" && from[len(from)-1] == to[len(to)-1] {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	shift := func(line string) (string, bool) {
		if isBlank(line) {
			return "", true
		}
		rest, ok := strings.CutPrefix(line, from)
		return to + rest, ok
	}
	for i, line := range e.old {
		if shifted, ok := shift(line); !ok || trimEnd(shifted) != trimEnd(found[i]) {
			return nil, false
		}
	}
	lines := make([]string, len(e.new))
	for i, line := range e.new {
		var ok bool
		if lines[i], ok = shift(line); !ok {
			return nil, false
		}
	}
	return lines, true
}

// find returns where lines has the run wanted, once both are made normal. It searches text, which
// stays fast in a file of equal lines.
func find(lines, wanted []string, normal func(string) string) []int {
	const enough = 100
	join := func(lines []string) string {
		var text strings.Builder
		for _, line := range lines {
			text.WriteString("\n" + normal(line))
		}
		return text.String() + "\n"
	}
	if len(wanted) == 0 || len(wanted) > len(lines) {
		return nil
	}
	var found []int
	text, needle := join(lines), join(wanted)
	for line := 0; len(found) < enough; line++ {
		i := strings.Index(text, needle)
		if i < 0 {
			break
		}
		line += strings.Count(text[:i], "\n")
		found, text = append(found, line), text[i+1:]
	}
	return found
}

func excerpt(lines []string) string {
	const limit = 12
	var shown []string
	for _, line := range lines[:min(len(lines), limit)] {
		shown = append(shown, clip(line))
	}
	if len(lines) > limit {
		shown = append(shown, fmt.Sprintf("(and %d more lines)", len(lines)-limit))
	}
	return strings.Join(shown, "\n")
}
