package draft

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"proofmark/internal/lean"
)

// A splice replaces a region of the draft.
type splice struct {
	region
	text     string
	isOwn    bool // it holds the piece's Text,
	lead     int  // after this many lines,
	header   int  // and Lean may report on it this many lines earlier
	isImport bool
}

// A mark is where a piece, or a declaration that was added before, lies in a rendering.
type mark struct {
	splice
	piece       *piece
	old         *Added
	first, last int // lines
}

// A rendering is the draft with some pieces put in, and some old declarations taken out.
type rendering struct {
	files lean.Files
	marks []mark
}

func (d *Draft) render(pieces []*piece, added []Added, removed map[string]bool) rendering {
	var marks []mark
	for _, p := range pieces {
		for _, s := range p.splices {
			isRepeat := (s.isImport || s.text == "") && slices.ContainsFunc(marks, func(m mark) bool { return m.splice == s })
			if !isRepeat {
				marks = append(marks, mark{splice: s, piece: p})
			}
		}
	}
	for i, old := range added {
		m := mark{splice: splice{region: old.at, text: old.Text}, old: &added[i]}
		if removed[old.Name] {
			m.region, m.text = d.withGap(old.at), ""
		}
		if !slices.ContainsFunc(marks, func(other mark) bool { return other.overlaps(m.region) }) {
			marks = append(marks, m)
		}
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Or(strings.Compare(a.file, b.file), a.from-b.from, a.to-b.to) })
	r := rendering{files: maps.Clone(d.files), marks: marks}
	for len(marks) > 0 {
		file, line, next := marks[0].file, 1, 0
		var text strings.Builder
		write := func(part string) {
			text.WriteString(part)
			line += strings.Count(part, "\n")
		}
		for ; len(marks) > 0 && marks[0].file == file; marks = marks[1:] {
			m := &marks[0]
			write(d.files[file][next:max(next, m.from)])
			m.first, m.last = line, line+strings.Count(strings.TrimRight(m.text, "\n"), "\n")
			if m.piece != nil {
				m.text = withLineEndsOf(d.files[file], m.text)
			}
			write(m.text)
			next = max(next, m.to)
		}
		r.files[file] = text.String() + d.files[file][next:]
	}
	return r
}

// at returns the mark that holds a line, or nil.
func (r rendering) at(file string, line int) *mark {
	for i, m := range r.marks {
		if m.file == file && m.text != "" && m.first-m.header <= line && line <= m.last {
			return &r.marks[i]
		}
	}
	return nil
}

// before returns the last piece that ends before a line of a file, and whether no code lies between them.
// Lean reports a piece that is cut short at whatever follows it.
func (r rendering) before(file string, line int) (p *piece, isAdjacent bool) {
	lines := strings.Split(lean.WithoutComments(r.files[file]), "\n")
	for _, m := range slices.Backward(r.marks) {
		if m.file == file && m.piece != nil && m.text != "" && m.last < line {
			between := lines[min(m.last, len(lines)):max(min(line-1, len(lines)), min(m.last, len(lines)))]
			return m.piece, strings.TrimSpace(strings.Join(between, "")) == ""
		}
	}
	return nil, false
}

// under returns the piece that a line such as `#guard_msgs in` governs, or nil.
func (r rendering) under(file string, line int) *piece {
	lines := strings.Split(lean.WithoutComments(r.files[file]), "\n")
	for ; line > 0 && line <= len(lines) && strings.HasSuffix(strings.TrimSpace(lines[line-1]), " in"); line++ {
		if next := r.at(file, line+1); next != nil {
			return next.piece
		}
	}
	return nil
}

// quote puts a message in the terms of the text that was proposed.
func (m *mark) quote(line int, text string) string {
	if line -= m.first + m.lead - 1; m.isOwn && line > 0 {
		return fmt.Sprintf("line %d: %s", line, text)
	}
	return text
}
