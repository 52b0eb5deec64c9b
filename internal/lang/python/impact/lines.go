package impact

import (
	"cmp"
	"slices"
	"strings"

	"proofmark/internal/lang"
	"proofmark/internal/lang/reach"
)

func (n *node) place() *lang.Place {
	if n == nil {
		return nil
	}
	name := strings.TrimSuffix(n.name, ".")
	if n.kind == star {
		name = ""
	}
	return &lang.Place{File: n.module.source.path, Name: name, Line: n.line}
}

func (a *analysis) describeEdits() {
	slices.SortStableFunc(a.edits, func(x, y *edit) int {
		p, q := cmp.Or(x.new, x.old), cmp.Or(y.new, y.old)
		return cmp.Or(cmp.Compare(p.module.source.path, q.module.source.path), cmp.Compare(p.line, q.line))
	})
	stood := map[string]bool{}
	for _, e := range a.edits {
		for i := 0; e.old != nil && i < len(e.old.steps); i++ {
			stood[e.old.steps[i].digest] = true
		}
	}
	for i, e := range a.edits {
		e.order, e.public = i, &lang.Edit{Old: e.old.place(), New: e.new.place(), Data: e.data}
		lines := slices.DeleteFunc(e.lines(), func(l lang.Line) bool { return l.Number == 0 || a.Skip(l.File) })
		slices.SortFunc(lines, func(x, y lang.Line) int { return cmp.Or(cmp.Compare(x.File, y.File), x.Number-y.Number) })
		e.public.Lines = slices.Compact(lines)
		e.sortLines(stood)
		if e.old != nil {
			e.public.OldSource = e.old.module.source.excerpt(e.old.spans)
		}
		if e.new != nil {
			e.public.NewSource = e.new.module.source.excerpt(e.new.spans)
		}
		a.result.Edits = append(a.result.Edits, e.public)
	}
}

// sortLines finds the changed lines that need less than a call that runs them, and those that need more.
func (e *edit) sortLines(stood map[string]bool) {
	if e.new == nil {
		return
	}
	var before []step
	if e.old != nil {
		before = e.old.steps
	}
	count := func(steps []step) int {
		return len(slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return s.nature != meetsOutside }))
	}
	dropsOutside := count(e.new.steps) < count(before)
	for _, s := range e.new.steps {
		line := lang.Line{File: e.new.module.source.path, Number: s.line}
		switch isNew := !stood[s.digest]; {
		case !slices.Contains(e.public.Lines, line):
		case s.nature == meetsOutside && isNew, dropsOutside && !isNew:
			e.public.Outside = append(e.public.Outside, line)
		case s.nature == onlyRaises || !isNew:
			e.public.Minor = append(e.public.Minor, line)
		}
	}
}

func (e *edit) lines() (lines []lang.Line) {
	n := e.new
	switch {
	case n == nil:
		return nil
	case e.old != nil && e.old.digest == n.digest && e.old.module.source.path != n.module.source.path:
		return nil
	case n.kind != function:
		return n.readings(map[*node]bool{})
	}
	var before []step
	if e.old != nil {
		before = e.old.steps
	}
	numbers := reach.ChangedLines(alignable(before), alignable(n.steps))
	if len(numbers) == 0 { // what differs lies around it
		numbers = []int{n.firstLine()}
	}
	for _, number := range numbers {
		lines = append(lines, lang.Line{File: n.module.source.path, Number: number})
	}
	return lines
}

// firstLine returns that of a function's first statement, or 0.
func (n *node) firstLine() int {
	if i := slices.IndexFunc(n.steps, func(s step) bool { return s.line != 0 }); i >= 0 {
		return n.steps[i].line
	}
	return 0
}

// readings returns the statements of functions that read a value, or one that is made from it at import.
func (n *node) readings(seen map[*node]bool) (lines []lang.Line) {
	if seen[n] {
		return nil
	}
	seen[n] = true
	if _, name := n.member(); n.owner != nil {
		for _, sibling := range n.owner.members {
			for _, u := range sibling.uses {
				if u.role == own && u.names[0] == name {
					lines = append(lines, lang.Line{File: n.module.source.path, Number: u.line})
				}
			}
		}
		return lines
	}
	for _, out := range n.dependents() {
		switch {
		case out.role == annotates || out.role == imports:
		case out.to.kind == function:
			lines = append(lines, lang.Line{File: out.to.module.source.path, Number: out.line})
		case out.to.kind != class && out.to.kind != junction:
			lines = append(lines, out.to.readings(seen)...)
		}
	}
	return lines
}

func alignable(steps []step) []reach.Step {
	converted := make([]reach.Step, len(steps))
	for i, s := range steps {
		converted[i] = reach.Step{Line: s.line, Digest: s.digest, Block: s.block}
	}
	return converted
}
