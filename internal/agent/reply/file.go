package reply

import (
	"fmt"
	"strings"
)

const byteOrderMark = "\uFEFF"

// file is worked on as lines without their ends, and gets the original's ends back at last.
type file struct {
	path      string
	original  string
	lines     []string
	exists    bool
	rewritten bool
}

func (c Context) open(name string) (*file, error) {
	if c.isDefault(name) {
		name = c.Default
	}
	f := &file{path: name}
	if c.Read != nil {
		var err error
		if f.original, f.exists, err = c.Read(name); err != nil {
			return nil, fmt.Errorf("the reply cannot be used: %w", err)
		}
	}
	f.lines = splitLines(strings.TrimPrefix(f.original, byteOrderMark))
	return f, nil
}

// rewrite keeps the comment that named the file only if the file had it.
func (f *file) rewrite(comment string, lines []string) {
	if comment != "" && len(f.lines) > 0 && f.lines[0] == comment {
		lines = append([]string{comment}, lines...)
	} else if comment != "" {
		lines = trimBlank(lines)
	}
	f.lines, f.exists, f.rewritten = lines, true, true
}

// content ends a line as the original did, so that a diff shows only what was meant, even if the
// original mixes line ends or lacks the last. New lines get its most common end.
func (f *file) content() string {
	var text strings.Builder
	original, marked := strings.CutPrefix(f.original, byteOrderMark)
	if marked {
		text.WriteString(byteOrderMark)
	}
	usual := "\n"
	if 2*strings.Count(original, "\r\n") > strings.Count(original, "\n") {
		usual = "\r\n"
	}
	ends, last := map[string][]string{}, ""
	for line := range strings.Lines(original) {
		last = withoutEnd(line)
		if strings.HasSuffix(line, "\n") {
			ends[last] = append(ends[last], line[len(last):])
		}
	}
	unended := original != "" && !strings.HasSuffix(original, "\n")
	for i, line := range f.lines {
		end := usual
		if unended && i == len(f.lines)-1 && line == last {
			end = ""
		} else if known := ends[line]; len(known) > 0 {
			end, ends[line] = known[0], known[1:]
		}
		text.WriteString(line + end)
	}
	return text.String()
}
