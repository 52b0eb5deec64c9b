package golang

import (
	"go/ast"
	"slices"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
	"proofmark/internal/lang/frozen"
)

// maxWatchedBytes of the project's other packages are instrumented, the nearest first. Those with an edit always are.
const maxWatchedBytes = 128 << 10

// maxHelpers of a function have their unreached lines named in its scope.
const maxHelpers = 32

// watched returns the packages to instrument.
func (p *program) watched() []*unit {
	isEdited := func(u *unit) bool {
		return slices.ContainsFunc(p.editedLines(), func(line lang.Line) bool {
			return slices.ContainsFunc(u.Go, func(name string) bool { return p.File(name).Path == line.File })
		})
	}
	var chosen []*unit
	room, queue := maxWatchedBytes, []*unit{p.named}
	for i := 0; i < len(queue); i++ {
		u, size := queue[i], 0
		for _, name := range u.Go {
			size += len(u.Files[name])
		}
		if u == p.named || isEdited(u) {
			chosen = append(chosen, u)
		} else if size <= room {
			chosen, room = append(chosen, u), room-size
		}
		for _, imported := range u.imports {
			if imported.module.isOwn && !slices.Contains(queue, imported) {
				queue = append(queue, imported)
			}
		}
	}
	return chosen
}

func (p *program) instrument(units []*unit) {
	in := &instrumenter{}
	p.rewritten = map[string]string{}
	for _, u := range units {
		if u.checked == nil {
			continue
		}
		for i, name := range u.Go {
			p.rewritten[name] = in.instrument(u.checked, u.checked.files[i], name, u.Files[name])
		}
	}
	p.marks = in.marks
}

// branches returns a function that lists, with their lines, the named file's branches in a function and in its nearest helpers.
func (p *program) branches() func(*function) value.Value {
	own, uses, declarations := map[ast.Node][]value.Value{}, map[ast.Node][]ast.Node{}, p.declarations()
	for i, m := range p.marks {
		if m.file == p.Files[0].Name && m.isBranch && m.function != nil {
			own[m.function] = append(own[m.function], value.Of(value.Tuple, value.OfInt(i), value.OfInt(m.line)))
		}
	}
	for user := range own {
		for n := range ast.Preorder(user) {
			name, _ := n.(*ast.Ident)
			if used := declarations[keyOf(p.named.checked.info.Uses[name])].node; own[used] != nil {
				uses[user] = append(uses[user], used)
			}
		}
	}
	return func(f *function) value.Value {
		all, reached := value.Of(value.List), []ast.Node{f.declaration}
		for i := 0; i < len(reached); i++ {
			all.Items = append(all.Items, own[reached[i]]...)
			for _, used := range uses[reached[i]] {
				if len(reached) <= maxHelpers && !slices.Contains(reached, used) {
					reached = append(reached, used)
				}
			}
		}
		return all
	}
}

func (p *program) startsGoroutines() bool {
	return slices.ContainsFunc(p.units, func(u *unit) bool { return u.checked != nil && u.checked.startsGoroutines })
}

func hasGoStatement(file *ast.File) bool {
	for n := range ast.Preorder(file) {
		if _, isGo := n.(*ast.GoStmt); isGo {
			return true
		}
	}
	return false
}

func (p *program) editedLines() (lines []lang.Line) {
	seen := map[*lang.Edit]bool{}
	for _, subject := range p.subjects {
		for _, e := range subject.Edits {
			if !seen[e] {
				lines, seen[e] = append(lines, e.Lines...), true
			}
		}
	}
	return lines
}

// Statements implements lang.Candidate.
func (p *program) Statements() []int {
	var lines []int
	for _, m := range p.marks {
		if m.isStatement && m.file == p.Files[0].Name {
			lines = append(lines, m.line)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// Marks implements lang.Candidate. A line on which nothing starts has the innermost mark that spans it.
func (p *program) Marks() map[uint32]lang.Line {
	byFile := map[string][]int{}
	for i, m := range p.marks {
		byFile[m.file] = append(byFile[m.file], i)
	}
	all := map[uint32]lang.Line{}
	for _, line := range p.editedLines() {
		at := slices.IndexFunc(p.Files, func(f *frozen.File) bool { return f.Path == line.File })
		if at < 0 {
			continue
		}
		innermost, starts := -1, false
		for _, i := range byFile[p.Files[at].Name] {
			if m := p.marks[i]; m.line == line.Number {
				all[uint32(i)], starts = line, true
			} else if m.line < line.Number && line.Number <= m.last && (innermost < 0 || m.line >= p.marks[innermost].line) {
				innermost = i
			}
		}
		if _, isTaken := all[uint32(innermost)]; !starts && innermost >= 0 && !isTaken {
			all[uint32(innermost)] = line
		}
	}
	return all
}
