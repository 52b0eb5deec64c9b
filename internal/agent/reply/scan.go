package reply

import "strings"

// block is what a fence holds, or an edit or code that stands in the prose.
type block struct {
	*dialect        // of the default file
	name     string // of its file, or ""
	language string // in lower case
	lines    []string
	heading  string // the comment that gave the name, and is not among the lines
	bare     bool   // code with no fence
	unclosed bool
}

// scan does not use a Markdown parser: models put fences in docstrings and edits, where Markdown ends the block.
func (d *dialect) scan(lines []string) ([]block, error) {
	var (
		blocks []block
		prose  int    // where the present run of prose began
		before string // its last line
		quotes quoteState
	)
	isCode := d.startsCode(firstText(lines))
	for i := 0; i < len(lines); i++ {
		var found []block
		var taken int
		if quotes == "" {
			found, taken = d.blocksAt(lines[i:], before)
		}
		if taken == 0 {
			if isCode && prose == 0 {
				quotes = d.quotesAfter(quotes, lines[i])
			}
			if !isBlank(lines[i]) {
				before = lines[i]
			}
			continue
		}
		if blocks = append(append(blocks, d.bareCode(lines[prose:i])...), found...); len(blocks) > maxBlocks {
			return nil, tooManyBlocks()
		}
		prose, before = i+taken, ""
		i = prose - 1
	}
	return append(blocks, d.bareCode(lines[prose:])...), nil
}

// blocksAt reads what begins at the first line, and says how many lines that took: none for prose.
func (d *dialect) blocksAt(lines []string, before string) ([]block, int) {
	if f, ok := d.opening(lines[0]); ok {
		body, taken, closed := f.body(lines[1:])
		if f.prose != "" {
			before = f.prose
		}
		return f.blocks(before, body, closed), 1 + taken
	}
	if isSearch(lines[0]) {
		taken := editLength(lines)
		return []block{{dialect: d, name: label(before).path, lines: dedent(lines[:taken], indentOf(lines[0]))}}, taken
	}
	if isDiffHeader(lines) {
		taken := diffLength(lines)
		return []block{{dialect: d, lines: lines[:taken]}}, taken
	}
	return nil, 0
}

// bareCode finds code in a run of prose, from its first statement to where sentences resume.
func (d *dialect) bareCode(lines []string) []block {
	start := 0
	for start < len(lines) && !d.startsCode(lines[start]) {
		start++
	}
	if start == len(lines) {
		return nil
	}
	end := start
	for quotes := quoteState(""); end < len(lines) && (quotes != "" || d.continuesCode(lines[end])); end++ {
		quotes = d.quotesAfter(quotes, lines[end])
	}
	for start > 0 && (isBlank(lines[start-1]) || strings.HasPrefix(lines[start-1], d.comment) && d.continuesCode(lines[start-1])) {
		start--
	}
	b := block{dialect: d, language: d.fences[0], lines: trimBlank(lines[start:end]), bare: true}
	if start > 0 && d.isSure(label(lines[start-1])) {
		b.name = label(lines[start-1]).path
	}
	return b.namedByComments()
}
