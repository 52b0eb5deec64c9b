package reply

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const noFile = "/dev/null"

func isDiffHeader(lines []string) bool {
	return len(lines) > 2 && strings.HasPrefix(lines[0], "--- ") && strings.HasPrefix(lines[1], "+++ ") && strings.HasPrefix(lines[2], "@@")
}

// diffLength counts the lines of an unfenced diff of one file.
func diffLength(lines []string) int {
	n := 3
	for n < len(lines) && (lines[n] == "" || strings.ContainsAny(lines[n][:1], ` +-@\`)) && !isDiffHeader(lines[n:]) {
		if lines[n-1] == "" && strings.HasPrefix(lines[n], "- ") && !strings.HasPrefix(lines[n], "-  ") {
			break // a list in the prose
		}
		n++
	}
	return n
}

func (b block) isDiff() bool {
	lines := trimBlank(b.lines)
	if len(lines) == 0 {
		return false
	}
	isChange := func(line string) bool { return strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") }
	return isDiffHeader(lines) || strings.HasPrefix(lines[0], "diff --git ") || strings.HasPrefix(lines[0], "@@ ") ||
		b.language == "diff" && slices.ContainsFunc(lines, isChange) && !slices.ContainsFunc(lines, isSearch)
}

// diffEdits makes an edit of each hunk. Models miscount, so a hunk's numbers only break ties.
func diffEdits(lines []string, name string) ([]change, error) {
	var changes []change
	var hunk *edit
	begin := func(line int) {
		hunk = &edit{line: line}
		changes = append(changes, change{path: name, edit: hunk})
	}
	inHeader := false
	lines = trimBlank(lines)
	for i := 0; i < len(lines); i++ {
		switch line := lines[i]; {
		case isDiffHeader(lines[i:]):
			if name = headerName(lines[i+1], "b/"); name == noFile {
				return nil, fmt.Errorf("the diff deletes %s, which a reply cannot do; leave the file in place", clip(headerName(line, "a/")))
			}
			i++
		case strings.HasPrefix(line, "diff --git "):
			inHeader = true
		case inHeader && (strings.HasPrefix(line, "rename ") || strings.HasPrefix(line, "deleted file")):
			return nil, fmt.Errorf("the diff says %q, which a reply cannot do; leave the file in place", clip(line))
		case strings.HasPrefix(line, "@@"):
			var start int
			if _, after, ok := strings.Cut(line, " +"); ok {
				_, _ = fmt.Sscanf(after, "%d", &start) // without a number there is no hint
			}
			begin(start)
			inHeader = false
		case !inHeader && !strings.HasPrefix(line, `\`):
			if hunk == nil {
				begin(0)
			}
			hunk.add(line)
		}
	}
	return slices.DeleteFunc(changes, func(c change) bool { return slices.Equal(c.edit.old, c.edit.new) }), nil
}

// add takes a line without a sign for context, since models drop the space.
func (e *edit) add(line string) {
	if text, ok := strings.CutPrefix(line, "-"); ok {
		e.old = append(e.old, text)
	} else if text, ok := strings.CutPrefix(line, "+"); ok {
		e.new = append(e.new, text)
	} else {
		text := strings.TrimPrefix(line, " ")
		e.old, e.new = append(e.old, text), append(e.new, text)
	}
}

func headerName(line, prefix string) string {
	name, _, _ := strings.Cut(line[len("+++ "):], "\t")
	name = strings.TrimSpace(name)
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	return strings.TrimPrefix(name, prefix)
}
