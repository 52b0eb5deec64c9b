package reply

import (
	"errors"
	"slices"
	"strings"
)

func isMarker(line, mark, word string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, mark) && strings.EqualFold(strings.TrimSpace(strings.TrimLeft(line, mark)), word)
}

func isSearch(line string) bool  { return isMarker(line, "<<<<<", "SEARCH") }
func isReplace(line string) bool { return isMarker(line, ">>>>>", "REPLACE") }

// editLength counts the lines of the search/replace block that begins at the first.
func editLength(lines []string) int {
	if end := slices.IndexFunc(lines, isReplace); end >= 0 {
		return end + 1
	}
	return len(lines)
}

// firstSearch passes over markers in strings, which belong to a whole file.
func (b block) firstSearch() int {
	var quotes quoteState
	for i, line := range b.lines {
		if quotes == "" && isSearch(line) {
			return i
		}
		quotes = b.quotesAfter(quotes, line)
	}
	return -1
}

func (b block) hasEdits() bool { return b.isDiff() || b.firstSearch() >= 0 }

// edits reads a block's edits, which are for the named file until a line names another.
func (b block) edits(name string) ([]change, error) {
	read := searchEdits
	if b.isDiff() {
		read = diffEdits
	}
	changes, err := read(b.lines, name)
	if slices.ContainsFunc(changes, func(c change) bool { return c.path == "" }) {
		return nil, errors.New("an edit has no file name; put the file's path on the line before it")
	}
	return changes, err
}

func searchEdits(lines []string, name string) ([]change, error) {
	var changes []change
	for len(lines) > 0 {
		if !isSearch(lines[0]) {
			if named := label(lines[0]); named.path != "" {
				name = named.path
			}
			lines = lines[1:]
			continue
		}
		length := editLength(lines)
		body := lines[1:max(length-1, 1)]
		divider := dividerOf(body)
		if !isReplace(lines[length-1]) || divider < 0 || slices.ContainsFunc(body, isSearch) {
			return nil, errors.New("a SEARCH block is not complete; write <<<<<<< SEARCH, the old lines, =======, the new lines and >>>>>>> REPLACE")
		}
		changes = append(changes, change{path: name, edit: &edit{old: body[:divider], new: body[divider+1:]}})
		lines = lines[length:]
	}
	return changes, nil
}

// dividerOf prefers the exact marker, since a docstring may underline a heading with the same sign.
func dividerOf(body []string) int {
	if i := slices.Index(body, "======="); i >= 0 {
		return i
	}
	return slices.IndexFunc(body, func(line string) bool { return isMarker(line, "=====", "") })
}
