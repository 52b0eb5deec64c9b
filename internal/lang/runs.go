package lang

import (
	"strings"
	"unicode/utf8"
)

// longRun is how many of one ASCII character are written as a count.
const longRun = 100

// firstLongRun returns len(text) twice if there is none.
func firstLongRun(text string) (from, to int) {
	for ; from < len(text); from = to {
		for to = from + 1; to < len(text) && text[to] == text[from]; {
			to++
		}
		if to-from >= longRun && text[from] < utf8.RuneSelf {
			return from, to
		}
	}
	return len(text), len(text)
}

// HasLongRun reports whether SpellRuns would write a count.
func HasLongRun(text string) bool {
	from, to := firstLongRun(text)
	return from < to
}

// SpellRuns writes a text as a sum of quoted parts and of repeated characters.
func SpellRuns(text string, quote func(string) string, repeat func(character string, count int) string) string {
	var parts []string
	for text != "" || parts == nil {
		from, to := firstLongRun(text)
		if from > 0 || from == to {
			parts = append(parts, quote(text[:from]))
		}
		if from < to {
			parts = append(parts, repeat(quote(text[from:from+1]), to-from))
		}
		text = text[to:]
	}
	return strings.Join(parts, " + ")
}
