package reply

import "strings"

// block is what a fence holds, or an edit or code that stands in the prose.
type block struct {
	name     string // of its file, or ""
	language string // in lower case
	lines    []string
	comment  string // that gave the name, and is not among the lines
	bare     bool   // code with no fence
	unclosed bool
}

// scan does not use a Markdown parser: models put fences in docstrings and edits, where Markdown ends the block.
func scan(lines []string) ([]block, error) {
	var (
		blocks []block
		prose  int    // where the present run of prose began
		before string // its last line
		quotes quoteState
	)
	isCode := startsCode(firstText(lines))
	for i := 0; i < len(lines); i++ {
		var found []block
		var taken int
		if quotes == "" {
			found, taken = blocksAt(lines[i:], before)
		}
		if taken == 0 {
			if isCode && prose == 0 {
				quotes = quotes.after(lines[i])
			}
			if !isBlank(lines[i]) {
				before = lines[i]
			}
			continue
		}
		if blocks = append(append(blocks, bareCode(lines[prose:i])...), found...); len(blocks) > maxBlocks {
			return nil, tooManyBlocks()
		}
		prose, before = i+taken, ""
		i = prose - 1
	}
	return append(blocks, bareCode(lines[prose:])...), nil
}

// blocksAt reads what begins at the first line, and says how many lines that took: none for prose.
func blocksAt(lines []string, before string) ([]block, int) {
	if f, ok := opening(lines[0]); ok {
		body, taken, closed := f.body(lines[1:])
		if f.prose != "" {
			before = f.prose
		}
		return f.blocks(before, body, closed), 1 + taken
	}
	if isSearch(lines[0]) {
		taken := editLength(lines)
		return []block{{name: label(before).path, lines: dedent(lines[:taken], indentOf(lines[0]))}}, taken
	}
	if isDiffHeader(lines) {
		taken := diffLength(lines)
		return []block{{lines: lines[:taken]}}, taken
	}
	return nil, 0
}

// bareCode finds Python in a run of prose, from its first statement to where sentences resume.
func bareCode(lines []string) []block {
	start := 0
	for start < len(lines) && !startsCode(lines[start]) {
		start++
	}
	if start == len(lines) {
		return nil
	}
	end := start
	for quotes := quoteState(""); end < len(lines) && (quotes != "" || continuesCode(lines[end])); end++ {
		quotes = quotes.after(lines[end])
	}
	for start > 0 && (isBlank(lines[start-1]) || strings.HasPrefix(lines[start-1], "#") && continuesCode(lines[start-1])) {
		start--
	}
	b := block{language: "python", lines: trimBlank(lines[start:end]), bare: true}
	if start > 0 && label(lines[start-1]).sure {
		b.name = label(lines[start-1]).path
	}
	return b.namedByComments()
}
