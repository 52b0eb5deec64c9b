package reply

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// maxLabel spares the patterns below from long lines.
const maxLabel = 1024

// fileName is sure unless it might be something else, as math.sqrt is.
type fileName struct {
	path string
	sure bool
}

var labelPattern = sync.OnceValue(func() *regexp.Regexp {
	const marks = "[*`\"']*"
	return regexp.MustCompile(`(?i)^(?:[#>*+\s]|-\s|-{2,}|={2,}|\d+[.)]\s)*` +
		`(?:(?:new|updated?|modified|fixed|corrected|final|create|edit)[\s:*]+)?` +
		`((?:file\s?name|file\s?path|file|path)(?: \d+)?\**(?::\**\s*|\s+))?` +
		marks + `(.+?):?` + marks + `(?:\s+\([\w ]+\))?[\s:*#=-]*$`)
})

// label reads a line that is a file's name and nothing more, however it is dressed.
func label(line string) fileName {
	if len(line) > maxLabel {
		return fileName{}
	}
	match := labelPattern().FindStringSubmatch(line)
	if match == nil {
		return fileName{}
	}
	name := strings.ReplaceAll(match[2], `\_`, "_")
	if inner, ok := strings.CutSuffix(name, "__"); ok && strings.HasPrefix(inner, "__") {
		name = inner[2:]
	}
	return asFileName(name, strings.Contains(match[1], ":"))
}

// asFileName believes more of a text that was declared to be a file's name.
func asFileName(text string, declared bool) fileName {
	extension := strings.ToLower(strings.TrimPrefix(path.Ext(text), "."))
	known := slices.Contains([]string{
		"py", "pyi", "pyw", "pth", "toml", "cfg", "ini", "txt", "md", "rst", "json", "yaml", "yml", "lock", "sh", "csv", "env", "lean",
	}, extension)
	hasSpace := strings.ContainsAny(text, " \t")
	switch {
	case text == "" || strings.ContainsAny(text, "`*\"'()<>|=,") || strings.Contains(text, "://") || strings.HasSuffix(text, "."):
		return fileName{}
	case declared && (known || !hasSpace):
		return fileName{text, true}
	case hasSpace || strings.HasPrefix(text, "!"): // a sentence, or #!/bin/sh
		return fileName{}
	case known || text[0] == '.' || text[0] == '/' || text == "Makefile" || text == "Dockerfile":
		return fileName{text, true}
	case extension != "" && extension[0] >= 'a' && extension[0] <= 'z':
		return fileName{text, strings.Contains(text, "/")}
	default:
		return fileName{}
	}
}

var infoAttribute = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:file_?name|file_?path|file|path|name|title)\s*[=:]\s*("[^"]+"|'[^']+'|[^\s,}]+)`)
})

// readInfo reads what follows an opening fence: python, x.py, python x.py, python:x.py, python title="x.py".
func (d *dialect) readInfo(info string) (language string, name fileName) {
	if len(info) > maxLabel {
		return "", fileName{}
	}
	words := strings.FieldsFunc(info, func(r rune) bool { return strings.ContainsRune(" \t:{}#", r) })
	if len(words) == 0 {
		return "", fileName{}
	}
	language = strings.ToLower(strings.TrimPrefix(words[0], "."))
	if match := infoAttribute().FindStringSubmatch(info); match != nil {
		text := strings.Trim(match[1], `"'`)
		return language, asFileName(text, strings.ContainsAny(text, "./"))
	}
	if d.isOwn(language) {
		words = words[1:]
	}
	for _, word := range words {
		if name = asFileName(strings.Trim(word, `"'()[]`), false); name.path != "" {
			break
		}
	}
	return language, name
}

// commentName reads a comment that is a file's name, or gives "".
func (d *dialect) commentName(line string) string {
	text, ok := strings.CutPrefix(line, "#")
	if !ok {
		text, ok = strings.CutPrefix(line, "// ")
	}
	if name := label(text); ok && d.isSure(name) {
		return name.path
	}
	return ""
}

// namedByComments takes a name from a first-line comment. In such a block, a later one begins another file.
func (b block) namedByComments() []block {
	lines := trimBlank(b.lines)
	if len(lines) == 0 || b.hasEdits() {
		return []block{b}
	}
	first := b.commentName(lines[0])
	if name := asFileName(lines[0], false); b.isOwn(b.language) && b.owns(name.path) && first == "" {
		first = name.path
	}
	isRun := isTranscript(b.language) && b.owns(first) && !b.hasCode(lines)
	if first == "" || isRun || b.name != "" && path.Clean(b.name) != path.Clean(first) {
		return []block{b}
	}
	var blocks []block
	var quotes quoteState
	b.name, b.heading, lines = first, lines[0], lines[1:]
	start := 0
	for i, line := range lines {
		if name := b.commentName(line); name != "" && quotes == "" && (i == 0 || isBlank(lines[i-1])) {
			for b.lines = lines[start:i]; len(b.lines) > 0 && isBlank(b.lines[len(b.lines)-1]); {
				b.lines = b.lines[:len(b.lines)-1]
			}
			blocks = append(blocks, b)
			b.name, b.heading, start = name, line, i+1
		}
		quotes = b.quotesAfter(quotes, line)
	}
	b.lines = lines[start:]
	return append(blocks, b)
}
