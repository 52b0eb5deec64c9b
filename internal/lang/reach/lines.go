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
		lines = append(lines, n.readings(map[*node]bool{})...)
	}
	return lines
}

func (n *node) hasSameValue() bool {
	return n.old != nil && n.new != nil && !n.isWritten && n.old.Value != "" && n.old.Value == n.new.Value && n.old.Signature == n.new.Signature
}

// readings returns the statements that read a value, or one that is made from it as the program starts.
func (n *node) readings(seen map[*node]bool) (lines []lang.Line) {
	seen[n] = true
	for _, r := range n.readers {
		if r.line != 0 {
			lines = append(lines, lang.Line{File: r.new.File, Number: r.line})
		} else if r.new.Sort == lang.Constant && !seen[r.node] {
			lines = append(lines, r.readings(seen)...)
		}
	}
	return lines
}

// sortLines finds the changed lines that need less than a call that runs them, and those that need more.
func (g *graph) sortLines(n *node, stood map[string]bool) {
	isOutside := func(step Step) bool {
		return step.Nature == Outside || slices.ContainsFunc(step.Writes, func(name string) bool { return g.isReadElsewhere(name, n) })
	}
	count := func(steps []Step) int {
		return len(slices.DeleteFunc(slices.Clone(steps), func(step Step) bool { return !isOutside(step) }))
	}
	dropsOutside := count(n.new.Steps) < count(n.oldSteps())
	for _, step := range n.new.Steps {
		line := lang.Line{File: n.new.File, Number: step.Line}
		switch isNew := !stood[step.Digest]; {
		case !slices.Contains(n.edit.Lines, line):
		case isOutside(step) && isNew, dropsOutside:
			n.edit.Outside = append(n.edit.Outside, line)
		case step.Nature == OnlyRaises || !isNew:
			n.edit.Minor = append(n.edit.Minor, line)
		}
	}
}

// isReadElsewhere reports whether a writer's callers could see a variable by another way than its own results, which is all that is compared.
func (g *graph) isReadElsewhere(name string, writer *node) bool {
	return !writer.new.Runs && slices.ContainsFunc(g.named[name], func(variable *node) bool {
		return variable.latest().Sort == lang.Constant && (variable.latest().IsPublic ||
			slices.ContainsFunc(variable.readers, func(r reader) bool { return r.node != writer && !g.Skip(r.new.File) }))
	})
}
