package reach

import (
	"cmp"
	"slices"

	"proofmark/internal/lang"
)

func (g *graph) describeEdits(edited []*node) {
	stood, left := map[string]bool{}, map[string]bool{}
	for _, n := range edited {
		if n.old != nil && n.edit != nil && n.edit.Data == "" {
			left[n.old.Digest] = n.new == nil || n.new.Digest != n.old.Digest
			for _, step := range n.old.Steps {
				stood[step.Digest] = true
			}
		}
	}
	for _, n := range edited {
		edit := n.edit
		if edit == nil {
			continue
		}
		if n.old != nil {
			edit.OldSource = n.old.Source
		}
		if n.new != nil {
			edit.NewSource = n.new.Source
		}
		if hasOnlyMoved := n.old == nil && left[n.new.Digest] && !n.new.Runs; n.new != nil && !hasOnlyMoved && !edit.IsSetting {
			edit.Lines = slices.DeleteFunc(g.linesOf(n), func(line lang.Line) bool { return g.Skip(line.File) })
			slices.SortFunc(edit.Lines, func(x, y lang.Line) int { return cmp.Or(cmp.Compare(x.File, y.File), x.Number-y.Number) })
			edit.Lines = slices.Compact(edit.Lines)
			g.sortLines(n, stood)
		}
		g.result.Edits = append(g.result.Edits, edit)
	}
}

func (n *node) oldSteps() []Step {
	if n.old == nil {
		return nil
	}
	return n.old.Steps
}

// linesOf returns the statements that a call must run to have met an edit.
func (g *graph) linesOf(n *node) (lines []lang.Line) {
	numbers := ChangedLines(n.oldSteps(), n.new.Steps)
	if len(numbers) == 0 && len(n.new.Steps) > 0 && n.new.Steps[0].Line != 0 && n.new.Sort != lang.Constant { // what differs lies around them
		numbers = []int{n.new.Steps[0].Line}
	}
	for _, number := range numbers {
		lines = append(lines, lang.Line{File: n.new.File, Number: number})
	}
	if n.new.Sort == lang.Constant && !n.hasSameValue() {
		for _, r := range n.readings(map[*node]bool{}) {
			lines = append(lines, r.place())
		}
	}
	return lines
}

func (n *node) hasSameValue() bool {
	return n.old != nil && n.new != nil && !n.isWritten && n.old.Value != "" && n.old.Value == n.new.Value && n.old.Signature == n.new.Signature
}

// readings returns the statements that read a value, or one that is made from it as the program starts.
func (n *node) readings(seen map[*node]bool) (found []reader) {
	seen[n] = true
	for _, r := range n.readers {
		if r.line != 0 {
			found = append(found, r)
		} else if r.new.Sort == lang.Constant && !seen[r.node] {
			found = append(found, r.readings(seen)...)
		}
	}
	return found
}

// sortLines finds the changed lines that need less than a call that runs them, and those that need more.
func (g *graph) sortLines(n *node, stood map[string]bool) {
	count := func(unit *Unit) (outside int) {
		for i := 0; unit != nil && i < len(unit.Steps); i++ {
			if unit.Steps[i].Nature == Outside || len(g.sharedWrites(n, unit, unit.Steps[i])) > 0 {
				outside++
			}
		}
		return outside
	}
	dropsOutside := count(n.new) < count(n.old)
	for _, step := range n.new.Steps {
		line := lang.Line{File: n.new.File, Number: step.Line}
		switch isNew := !stood[step.Digest]; {
		case !slices.Contains(n.edit.Lines, line):
		case step.Nature == Outside && isNew, dropsOutside, g.feedsState(n, step.Line, map[*node]bool{}) && (isNew || n.old != nil):
			n.edit.Outside = append(n.edit.Outside, line)
		case step.Nature == OnlyRaises || !isNew:
			n.edit.Minor = append(n.edit.Minor, line)
		}
	}
	for _, r := range n.readings(map[*node]bool{}) {
		if line := r.place(); n.new.Sort == lang.Constant && slices.Contains(n.edit.Lines, line) && g.feedsState(r.node, r.line, map[*node]bool{}) {
			n.edit.Outside = append(n.edit.Outside, line)
		}
	}
}

// ownLines lets tests answer for a value that is made for its effects, when nothing public or running shows what those are.
func (g *graph) ownLines(edited []*node) {
	for _, n := range edited {
		if unit := n.new; n.edit != nil && unit != nil && unit.Runs && unit.Rank > 0 && unit.Sort == lang.Constant && len(n.edit.Lines) == 0 && !n.isSeen {
			n.edit.Lines = []lang.Line{{File: unit.File, Number: unit.Line}}
		}
	}
}
