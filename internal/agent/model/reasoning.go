package model

import (
	"fmt"
	"strings"
)

const (
	openThought  = "<think>"
	closeThought = "</think>"
)

// answerIn is what a caller may see of a model's text.
func answerIn(text string, redact func(string) string) (string, error) {
	answer := withoutReasoning(text)
	switch {
	case strings.TrimSpace(text) == "":
		return "", ErrEmpty
	case strings.TrimSpace(answer) == "":
		return "", fmt.Errorf("%w but for its reasoning", ErrEmpty)
	}
	// Blank lines go, but the first line keeps its indentation.
	indent := len(answer) - len(strings.TrimLeft(answer, " \t\r\n"))
	return redact(strings.ToValidUTF8(answer[strings.LastIndexByte(answer[:indent], '\n')+1:], "\ufffd")), nil
}

// withoutReasoning drops <think> blocks, whose drafts would be taken for the answer. A chat template may
// open the block itself, which leaves only the closing tag in the reply. Tags in code are code.
func withoutReasoning(text string) string {
	const maxBlocks = 100 // each one costs a pass over the text
	var kept strings.Builder
	for n := range maxBlocks {
		at, tag := firstTag(text)
		if tag == closeThought && n == 0 {
			text = strings.TrimLeft(text[at+len(tag):], " ")
			continue
		}
		if tag != openThought {
			break
		}
		before, inside := text[:at], text[at+len(tag):]
		end := endOfThought(inside)
		if end < 0 {
			if strings.TrimSpace(before) == "" {
				text = "" // it never stopped thinking
			}
			break
		}
		kept.WriteString(before)
		text = strings.TrimLeft(inside[end+len(closeThought):], " ")
	}
	return kept.String() + text
}

// endOfThought does not trust fences, since reasoning leaves them open. It takes the first closing tag
// that is not quoted on its line, else the first of all.
func endOfThought(text string) int {
	offset := 0
	for line := range strings.Lines(text) {
		if at := unquoted(line, closeThought); at >= 0 {
			return offset + at
		}
		offset += len(line)
	}
	return strings.Index(text, closeThought)
}

// firstTag finds the first tag outside fences, search/replace blocks and Python's strings and comments.
func firstTag(text string) (int, string) {
	offset, closer := 0, ""
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		switch {
		case closer == `"""` || closer == "'''":
			if strings.Count(line, closer)%2 == 1 {
				closer = ""
			}
		case closer != "":
			if strings.HasPrefix(trimmed, closer) {
				closer = ""
			}
		case strings.HasPrefix(trimmed, "```"), strings.HasPrefix(trimmed, "~~~"):
			closer = trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, trimmed[:1]))]
		case strings.HasPrefix(trimmed, "<<<<<"):
			closer = ">>>>>"
		default:
			opens, closes := unquoted(line, openThought), unquoted(line, closeThought)
			if opens >= 0 && (closes < 0 || opens < closes) {
				return offset + opens, openThought
			} else if closes >= 0 {
				return offset + closes, closeThought
			}
			for _, quotes := range []string{`"""`, "'''"} {
				if strings.Count(line, quotes)%2 == 1 {
					closer = quotes
				}
			}
		}
		offset += len(line)
	}
	return -1, ""
}

// unquoted finds a tag in a line, outside quotes and comments, or gives -1.
func unquoted(line, tag string) int {
	var quote byte
	for i := range len(line) {
		switch c := line[i]; {
		case quote != 0:
			if c == quote && line[i-1] != '\\' {
				quote = 0
			}
		case c == '#':
			return -1
		case c == '"', c == '`', c == '\'' && !isApostrophe(line[:i]):
			quote = c
		case strings.HasPrefix(line[i:], tag):
			return i
		}
	}
	return -1
}

// isApostrophe says whether a ' after this text is in a word, as in "it's", and not after a string's prefix, as in r'.
func isApostrophe(before string) bool {
	start := len(before)
	for start > 0 && 'a' <= before[start-1]|0x20 && before[start-1]|0x20 <= 'z' {
		start--
	}
	word := before[start:]
	return len(word) > 2 || strings.Trim(word, "rbfRBF") != ""
}
