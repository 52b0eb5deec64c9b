package reply

import (
	"path"
	"slices"
	"strings"

	"proofmark/internal/lang"
)

// A dialect only tells one language's code from prose and from examples. The verifier is what parses it.
type dialect struct {
	fences     []string // the words that mark a block as its own
	extensions []string
	comment    string // begins a line of comment
	// foldsNames says that a spec of another language may spell its names in other ways.
	foldsNames bool

	// startsCode knows the lines that prose would not have, and isStatement those that may follow one.
	startsCode, isStatement func(line string) bool
	// quotesAfter says what is open after a line.
	quotesAfter func(open quoteState, line string) quoteState
	outlineOf   func(lines []string) outline
}

// quoteState is the mark that would close a string or a comment of several lines, or "".
type quoteState string

// outline is a module's top level.
type outline struct {
	defined  map[string]bool // as a function or a type
	bound    map[string]bool // those, and by assignment or import
	imported map[string]bool // the last part of each module's name
}

func newOutline() outline { return outline{map[string]bool{}, map[string]bool{}, map[string]bool{}} }

func dialectOf(file string) *dialect {
	for _, d := range []*dialect{golang, javaScript} {
		if d.owns(file) {
			return d
		}
	}
	return python
}

func (d *dialect) owns(file string) bool { return slices.Contains(d.extensions, path.Ext(file)) }

func (d *dialect) isOwn(language string) bool {
	return slices.Contains(d.fences, strings.ToLower(language))
}

func (d *dialect) isSure(name fileName) bool { return name.sure || d.owns(name.path) }

func (d *dialect) hasCode(lines []string) bool { return slices.ContainsFunc(lines, d.startsCode) }

func (d *dialect) startsCodeAt(indent string) func(string) bool {
	return func(line string) bool { return strings.HasPrefix(line, indent) && d.startsCode(line[len(indent):]) }
}

func (d *dialect) continuesCode(line string) bool {
	return isBlank(line) || d.startsCode(line) || d.isStatement(line)
}

func (d *dialect) has(names map[string]bool, wanted string) bool {
	if names[wanted] || !d.foldsNames {
		return names[wanted]
	}
	for name := range names {
		if lang.Folded(name) == lang.Folded(wanted) {
			return true
		}
	}
	return false
}

// covers says whether lines could stand for a whole file that was old, since they lose none of its names.
func (d *dialect) covers(lines, old []string) bool {
	bound := d.outlineOf(lines).bound
	for name := range d.outlineOf(old).bound {
		if !bound[name] {
			return false
		}
	}
	return true
}
