package remote

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode"
)

const (
	maxErrorBytes = 64 << 10
	maxSentence   = 300
)

// UnreachableError is a service that gave no answer, after retries.
type UnreachableError struct{ Why string }

func (e *UnreachableError) Error() string { return "it cannot be reached (" + e.Why + ")" }

// StatusError is an answer that is no success, after any retries.
type StatusError struct {
	Code    int
	Message string // the service's words, fit to print; may be empty
	body    string
}

func (e *StatusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("it answered %d %s", e.Code, http.StatusText(e.Code)))
	if e.Message != "" {
		text += " (" + e.Message + ")"
	}
	return text
}

// Mentions says whether the body has any of these lower-case phrases. Services put the telling one in
// a message, a code or a list of fields.
func (e *StatusError) Mentions(phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(e.body, phrase) {
			return true
		}
	}
	return false
}

func (c *Client) refusal(response *http.Response, answer io.Reader) *StatusError {
	body, _ := io.ReadAll(io.LimitReader(answer, maxErrorBytes)) // the status is enough
	message := Explanation(body)
	if target, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
		message = "to " + bare(target)
	}
	return &StatusError{response.StatusCode, c.Sentence(message), strings.ToLower(c.Redact(string(body)))}
}

// Explanation finds the words in an error's body: a string under any nesting of "error", "detail" and
// "message", a list of those, or plain text. A proxy's HTML page has none.
func Explanation(body []byte) string {
	var document any
	if json.Unmarshal(body, &document) == nil {
		return wordsOf(document)
	}
	if text := strings.TrimSpace(string(body)); !strings.HasPrefix(text, "<") {
		return text
	}
	return ""
}

func wordsOf(document any) string {
	switch document := document.(type) {
	case string:
		return document
	case []any:
		var all []string
		for _, item := range document {
			all = append(all, wordsOf(item))
		}
		return strings.Join(all, ", ")
	case map[string]any:
		if where, words := wordsOf(document["loc"]), wordsOf(document["msg"]); where != "" && words != "" {
			return strings.ReplaceAll(where, ", ", ".") + ": " + words // a field that failed validation
		}
		for _, name := range []string{"message", "error", "detail", "msg", "code"} {
			if words := wordsOf(document[name]); words != "" {
				return words
			}
		}
	}
	return ""
}

// Sentence makes a stranger's words one short line with no key in it.
func (c *Client) Sentence(text string) string {
	// Redacting comes first, since half of a key would not be recognised.
	return Clip(OneLine(c.Redact(Visible(text))), maxSentence)
}

// Visible drops what a reader would not see: control and format characters, other than newlines and tabs.
func Visible(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) && !unicode.Is(unicode.Variation_Selector, r) {
			return r
		}
		return -1
	}, text)
}

// OneLine makes every run of white space one space.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Clip keeps a text to at most limit characters.
func Clip(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}
