package portfolio

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"proofmark/internal/lean"
)

// filled is the target's text with a script in place of each sorry.
func (t target) filled(source string, scripts map[int]string) string {
	start := offsetOf(source, t.Line, t.Column)
	// It goes forwards, since a script's columns depend on what the earlier ones made of its line.
	text, next := source[:start], start
	for first := 0; first < len(t.sorries); {
		sorry, last := t.sorries[first], first
		for last+1 < len(t.sorries) && t.sorries[last+1].Line == sorry.Line && t.sorries[last+1].Column == sorry.Column {
			last++
		}
		script := scripts[first]
		if first < last { // it stands for several goals
			script = "first"
			for i := first; i <= last; i++ {
				script += "\n| (" + indent(scripts[i], 3) + "\n   done)"
			}
		}
		from, to := offsetOf(source, sorry.Line, sorry.Column), offsetOf(source, sorry.EndLine, sorry.EndColumn)
		text += source[next:from]
		replacement := layOut(script, text, source[to:], sorry.IsTactic)
		if strings.HasPrefix(replacement, "\n") {
			text = strings.TrimRight(text, " ")
		}
		text, next, first = text+replacement, to, last+1
	}
	return text[start:] + source[next:start+len(t.Text)]
}

// layOut fits a script in between all that precedes a sorry and all that follows it. Parentheses free a script from
// the columns around it, so it has them wherever it is not plain that it can do without.
func layOut(script, before, after string, isTactic bool) string {
	lineStart := strings.LastIndex(before, "\n") + 1
	line, code := before[lineStart:], lean.WithoutComments(before)
	column, lead := utf8.RuneCountInString(line), strings.TrimSpace(code[lineStart:])
	margin := column - utf8.RuneCountInString(strings.TrimLeft(line, " ·"))
	rest, later, _ := strings.Cut(lean.WithoutComments(after), "\n")
	isLast, nextMargin := strings.TrimSpace(rest) == "", firstMargin(later)
	isPlain := isLast && nextMargin <= margin && !regexp.MustCompile(`(;|<;>|\|)$`).MatchString(strings.TrimSpace(code[:lineStart]))
	endsIn := func(ending string) bool {
		head, found := strings.CutSuffix(lead, ending)
		return found && isPlain && !opensABlock(head)
	}
	below, closing := indent("\n"+script, margin+2), ")"
	if end := column + len("sorry"); !isLast && nextMargin >= end { // the next line is aligned with the rest of this one
		closing = indent("\n)", end-1)
	}
	switch {
	case isTactic && isPlain && (lead == "" || lead == "·"):
		return indent(script, column)
	case isTactic && (endsIn(":= by") || strings.HasPrefix(lead, "|") && endsIn("=>")):
		return below
	case isTactic:
		return "(" + indent(script, column+1) + closing
	case endsIn(":="):
		return "by" + below
	default:
		return "(by " + indent(script, column+4) + closing
	}
}

// firstMargin is that of the first line with code.
func firstMargin(code string) int {
	for line := range strings.Lines(code) {
		if strings.TrimSpace(line) != "" {
			return len(line) - len(strings.TrimLeft(line, " "))
		}
	}
	return 0
}

// opensABlock reports whether the start of a line may open something whose column later lines must stay to the right of.
func opensABlock(head string) bool {
	depth := 0
	outer := strings.Map(func(c rune) rune {
		switch {
		case strings.ContainsRune("([{⟨⦃", c):
			depth++
		case strings.ContainsRune(")]}⟩⦄", c):
			depth = max(depth-1, 0)
		case depth == 0:
			return c
		}
		return ' '
	}, strings.TrimLeft(head, " ·"))
	words := strings.Fields(outer)
	for i, word := range words {
		if slices.Contains([]string{"by", "calc", "do", "where", "with", "=>", ":=", "·", "."}, word) || strings.Contains(word, ";") ||
			i > 0 && slices.Contains([]string{"have", "haveI", "let", "letI", "obtain", "replace"}, word) || i == 1 && word == "rec" {
			return true
		}
	}
	return depth > 0
}
