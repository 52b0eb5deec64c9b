package reply

import (
	"slices"
	"strings"
)

type fence struct {
	*dialect
	indent, marks string
	language      string
	name          fileName // from the info string
	prose         string   // before it on its line
}

// opening also takes a fence that ends a line of prose, if it says that it holds the language.
func (d *dialect) opening(line string) (fence, bool) {
	at := strings.Index(line, "```")
	if strings.HasPrefix(strings.TrimSpace(line), "~~~") {
		at = strings.Index(line, "~~~")
	}
	if at < 0 {
		return fence{}, false
	}
	info := strings.TrimLeft(line[at:], line[at:at+1])
	f := fence{dialect: d, indent: indentOf(line), marks: line[at : len(line)-len(info)], prose: strings.TrimSpace(line[:at])}
	f.language, f.name = d.readInfo(info)
	return f, !strings.Contains(info, "```") && (f.prose == "" || f.isOwn(strings.TrimSpace(info)))
}

// body returns what the fence holds, and how many lines that takes with the closing one.
func (f fence) body(lines []string) (body []string, taken int, closed bool) {
	var quotes quoteState
	inEdit, nested := false, 0
	passed, glued := -1, -1 // where the block ends if nothing better comes
	isMarkdown := f.language == "markdown" || f.language == "md"
	hasStrings := !isMarkdown && f.language != "diff"
	for i, line := range lines {
		text := strings.TrimSpace(line)
		isFence, info := strings.HasPrefix(text, f.marks), strings.TrimLeft(text, f.marks[:1])
		isLevel, isFree := len(indentOf(line)) < len(f.indent)+4, !inEdit && quotes == ""
		if f.language == "diff" {
			isLevel = len(indentOf(line)) <= len(f.indent) // or it is a line of context
		}
		switch {
		case isFence && isMarkdown && info != "":
			nested++
		case isFence && info == "" && nested > 0:
			nested--
		case isFence && info == "" && isLevel && isFree:
			return lines[:i], i + 1, true
		case isFence && f.isOwn(info) && isLevel && isFree && f.isOwn(f.language): // the next block, with this one left open
			return lines[:i], i, true
		case isFence && info == "" && (isLevel || isFree) && passed < 0:
			passed = i
		case !isFence && isFree && strings.HasSuffix(text, f.marks) && glued < 0:
			glued = i
		}
		if quotes == "" && (isSearch(line) || isReplace(line)) {
			inEdit = isSearch(line)
		} else if hasStrings && !inEdit {
			quotes = f.quotesAfter(quotes, line)
		}
	}
	switch {
	case passed >= 0: // a string or an edit is left open, which others explain better
		return lines[:passed], passed + 1, true
	case glued >= 0:
		return append(slices.Clone(lines[:glued]), strings.TrimRight(lines[glued], f.marks[:1]+" \t")), glued + 1, true
	default:
		return lines, len(lines), false
	}
}

// blocks names and dedents the body. It is several blocks if comments divide it into files.
func (f fence) blocks(before string, body []string, closed bool) []block {
	b := block{dialect: f.dialect, language: f.language, lines: body, unclosed: !closed}
	indent := indentOf(firstText(body))
	if strings.HasPrefix(indent, f.indent) && !slices.ContainsFunc(body, f.startsCodeAt(indent)) {
		indent = f.indent
	}
	b.lines = dedent(body, indent)
	for _, name := range []fileName{label(before), f.name} {
		// Over code, a dotted name with no known extension is likelier a function's.
		if f.isSure(name) || name.path != "" && !f.isOwn(b.language) && !f.hasCode(b.lines) {
			b.name = name.path
		}
	}
	if isTranscript(b.language) && f.owns(b.name) && !f.hasCode(b.lines) && !b.hasEdits() {
		b.name = "" // how to run the file, or what it prints
		return []block{b}
	}
	return b.namedByComments()
}

func isTranscript(language string) bool {
	return slices.Contains([]string{
		"bash", "sh", "shell", "zsh", "console", "shell-session", "terminal", "cmd", "powershell",
		"output", "text", "txt", "plain", "plaintext", "log", "pycon", "doctest",
	}, language)
}
