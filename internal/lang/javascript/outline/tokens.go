package outline

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// token is a word, a mark, or a whole string, template or regular expression.
type token struct {
	text       string
	start, end int
	depth      int // of the brackets around it; a bracket is outside itself
	beginsLine bool
	doc        string // the comments just before it, if it begins a line
}

// beforeExpression are the words after which a slash begins a regular expression.
var beforeExpression = []string{"return", "typeof", "case", "in", "of", "void", "delete", "throw", "new", "else", "do", "yield", "await"}

// maxTemplates bounds the recursion into templates within templates.
const maxTemplates = 100

type lexer struct {
	source    string
	at        int
	templates int
}

// tokensOf reports whether the brackets were balanced. If not, a body may have been taken for the top level.
func tokensOf(source string) (tokens []token, isBalanced bool) {
	return (&lexer{source: source}).tokens(false)
}

// tokens reads to the end or, in a template, past the brace that closes its expression.
func (l *lexer) tokens(inTemplate bool) (tokens []token, isBalanced bool) {
	depth, previous := 0, ""
	for isBalanced = true; ; {
		t := token{}
		if t.doc, t.beginsLine = l.skipSpace(); l.at >= len(l.source) {
			return tokens, isBalanced && depth == 0
		}
		t.start = l.at
		l.skipToken(previous)
		l.at = min(l.at, len(l.source))
		t.text, t.end = l.source[t.start:l.at], l.at
		if t.text == ")" || t.text == "]" || t.text == "}" {
			if depth == 0 && inTemplate {
				return nil, true
			}
			isBalanced, depth = isBalanced && depth > 0, max(depth-1, 0)
		}
		if t.depth = depth; t.opens() {
			depth++
		}
		tokens, previous = append(tokens, t), t.text
	}
}

func (t token) opens() bool { return t.text == "(" || t.text == "[" || t.text == "{" }

func (l *lexer) skipSpace() (doc string, beginsLine bool) {
	beginsLine = l.at == 0
	for from, newlines := -1, 0; l.at < len(l.source); {
		rest := l.source[l.at:]
		first, size := utf8.DecodeRuneInString(rest)
		var end string
		switch {
		case first == '\n':
			beginsLine, newlines = true, newlines+1
			fallthrough
		case unicode.IsSpace(first) || first == '\uFEFF':
			l.at += size
			continue
		case strings.HasPrefix(rest, "/*"):
			end = "*/"
		case strings.HasPrefix(rest, "//") || l.at == 0 && strings.HasPrefix(rest, "#!"):
			end = "\n"
		default:
			return doc, beginsLine
		}
		if from < 0 && beginsLine || newlines > 1 {
			from = l.at
		}
		inside, _, _ := strings.Cut(rest[2:], end)
		l.at, newlines = min(l.at+2+len(inside)+len(strings.TrimSpace(end)), len(l.source)), 0
		if from >= 0 {
			doc = l.source[from:l.at]
		}
	}
	return doc, beginsLine
}

func isWordPart(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func isWord(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return isWordPart(first)
}

func (l *lexer) skipToken(previous string) {
	rest := l.source[l.at:]
	endsValue := isWord(previous) && !slices.Contains(beforeExpression, previous) || len(previous) > 1 && previous != "=>" && !isWord(previous) ||
		previous == ")" || previous == "]"
	switch _, size := utf8.DecodeRuneInString(rest); {
	case isWord(rest):
		l.at += len(rest) - len(strings.TrimLeftFunc(rest, isWordPart))
	case strings.HasPrefix(rest, "=>") || strings.HasPrefix(rest, "++") || strings.HasPrefix(rest, "--"):
		l.at += 2
	case rest[0] == '`':
		l.skipTemplate()
	case rest[0] == '"' || rest[0] == '\'' || rest[0] == '/' && !endsValue:
		l.skipQuoted(rest[0])
	default:
		l.at += size
	}
}

// skipQuoted takes only the mark if its line does not close it.
func (l *lexer) skipQuoted(mark byte) {
	inClass := false
	for i := l.at + 1; i < len(l.source) && l.source[i] != '\n'; i++ {
		switch c := l.source[i]; {
		case c == '\\':
			i++
		case mark == '/' && (c == '[' || c == ']'):
			inClass = c == '['
		case c == mark && !inClass:
			l.at = i + 1
			return
		}
	}
	l.at++
}

func (l *lexer) skipTemplate() {
	for l.at++; l.at < len(l.source) && l.source[l.at] != '`'; {
		switch {
		case l.source[l.at] == '\\':
			l.at += 2
		case strings.HasPrefix(l.source[l.at:], "${") && l.templates < maxTemplates:
			l.at, l.templates = l.at+2, l.templates+1
			l.tokens(true)
			l.templates--
		default:
			l.at++
		}
	}
	l.at++
}
