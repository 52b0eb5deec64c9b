package ledger

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Stored words are derived again for ever, so these rules know only ASCII: Unicode's tables change with Go's version.

func wordLabel(word string) string { return "word " + word }

// wordLabels has the words of the subjects and the files among an entry's labels. LRUCache is also lru and cache.
func wordLabels(labels []string) (words []string) {
	for _, label := range labels {
		kind, name, _ := strings.Cut(label, " ")
		if kind += " "; kind != subjectLabel("") && kind != fileLabel("") {
			continue
		}
		for _, token := range tokens(name) {
			for _, word := range append(humps(token), token) {
				words = append(words, wordLabel(lower(word)))
			}
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func tokens(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return r < utf8.RuneSelf && !isUpper(byte(r)) && !isLower(byte(r)) && (r < '0' || r > '9')
	})
}

func humps(token string) (parts []string) {
	start := 0
	for i := 1; i < len(token); i++ {
		if isUpper(token[i]) && (!isUpper(token[i-1]) || i+1 < len(token) && isLower(token[i+1])) {
			parts, start = append(parts, token[start:i]), i
		}
	}
	return append(parts, token[start:])
}

func lower(word string) string {
	letters := []byte(word)
	for i, c := range letters {
		if isUpper(c) {
			letters[i] += 'a' - 'A'
		}
	}
	return string(letters)
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
