package draft

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"proofmark/internal/lean"
)

// A region is some bytes of a file.
type region struct {
	file     string
	from, to int
}

func (r region) overlaps(other region) bool {
	return r.file == other.file && r.from < other.to && other.from < r.to
}

func (r region) end() region { return region{r.file, r.to, r.to} }

func (d *Draft) textOf(r region) string { return d.files[r.file][r.from:r.to] }

func (d *Draft) regionOf(c lean.Declaration) region {
	source := d.files[c.File]
	from := offsetOf(source, c.StartLine, c.StartColumn)
	return region{c.File, from, max(from, offsetOf(source, c.EndLine, c.EndColumn))}
}

func (d *Draft) slot(slot lean.Slot) (r region, exists bool) {
	text, line, err := d.files.Slot(slot)
	from := offsetOf(d.files[slot.File], line, 0)
	return region{slot.File, from, from + len(text)}, err == nil
}

// offsetOf stays within the line, and within the source.
func offsetOf(source string, line, column int) (offset int) {
	for text := range strings.Lines(source) {
		if line--; line > 0 {
			offset += len(text)
			continue
		}
		text = strings.TrimRight(text, "\r\n")
		for at := range text {
			if column--; column < 0 {
				return offset + at
			}
		}
		return offset + len(text)
	}
	return offset
}

func positionOf(source string, offset int) (line, column int) {
	before := source[:offset]
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[strings.LastIndex(before, "\n")+1:])
}

func lineOf(source string, offset int) int {
	line, _ := positionOf(source, offset)
	return line
}

// commandStart moves from a declaration to the start of the `open … in` or the `mutual` block that it belongs to.
func commandStart(source string, offset int) int {
	lines := slices.Collect(strings.Lines(lean.WithoutComments(source)[:offset]))
	start := offset
	if last := len(lines) - 1; last >= 0 && !strings.HasSuffix(lines[last], "\n") {
		start, lines = start-len(lines[last]), lines[:last]
	}
	isAttached := true
	offset = start
	for _, line := range slices.Backward(lines) {
		offset -= len(line)
		switch words := strings.Fields(line); {
		case len(words) == 0:
		case words[0] == "end":
			return start
		case words[0] == "mutual", isAttached && words[len(words)-1] == "in":
			start, isAttached = offset, true
		default:
			isAttached = false
		}
	}
	return start
}

const (
	modifiers = `\s*(?:@\[[^\]]*\]\s*|(?:private|protected|public|meta|noncomputable|nonrec|partial|scoped|local)\s+)*`
	keyword   = `(theorem|lemma|def|abbrev|instance|opaque|structure|inductive|class)`
)

// keywordAt returns the offset of a declaration's keyword, after its doc comment, attributes and modifiers; or -1.
func keywordAt(declaration string) int {
	if found := regexp.MustCompile(`^` + modifiers + keyword + `\b`).FindStringSubmatchIndex(lean.WithoutComments(declaration)); found != nil {
		return found[2]
	}
	return -1
}

// declaredNames are as they are written, with no namespace added.
func declaredNames(text string) (names []string) {
	pattern := regexp.MustCompile(`(?m)(?:^|\bin\s)` + modifiers + keyword + `\s+([^\s:({\[⦃]+)`)
	for _, found := range pattern.FindAllStringSubmatch(lean.WithoutComments(text), -1) {
		names = append(names, strings.TrimSuffix(found[2], "."))
	}
	return names
}

// statementOf is a theorem's text up to its proof, but for layout.
func statementOf(theorem string) string {
	text := lean.WithoutComments(theorem)[max(keywordAt(theorem), 0):]
	text, _, _ = strings.Cut(text, ":=")
	return strings.Join(strings.Fields(text), " ")
}

// mentions reports whether a text uses a name, alone or with a field after it.
func mentions(text, name string) bool {
	words := strings.FieldsFunc(lean.WithoutComments(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune("_.'!?", r)
	})
	return slices.ContainsFunc(words, func(word string) bool { return word == name || strings.HasPrefix(word, name+".") })
}

// indented gives the text of a slot its margin, if it has none.
func indented(text string) string {
	text = strings.TrimRight(strings.TrimLeft(text, "\r\n"), " \t\r\n") + "\n"
	if strings.HasPrefix(text, " ") {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			out.WriteString("  ")
		}
		out.WriteString(line)
	}
	return out.String()
}

// withLineEndsOf ends a text's lines as a source ends its first.
func withLineEndsOf(source, text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if first, _, _ := strings.Cut(source, "\n"); strings.HasSuffix(first, "\r") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

func paragraph(text string) string { return strings.TrimSpace(text) + "\n\n" }
