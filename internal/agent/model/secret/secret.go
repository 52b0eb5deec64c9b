// Package secret knows which environment variables hold keys, and takes their values out of a text.
package secret

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// The variables that hold a key.
const (
	Model      = "PROOFMARK_MODEL_KEY"
	Nebius     = "NEBIUS_API_KEY"
	OpenAI     = "OPENAI_API_KEY"
	OpenRouter = "OPENROUTER_API_KEY"
	Tavily     = "TAVILY_API_KEY"
)

// The variables that hold a URL, which may have credentials in it.
const (
	ModelURL  = "PROOFMARK_MODEL_URL"
	TavilyURL = "PROOFMARK_TAVILY_URL"
)

// Mark stands where a key was.
const Mark = "[redacted]"

// Variables lists those that hold a key.
func Variables() []string { return []string{Model, Nebius, OpenAI, OpenRouter, Tavily} }

// Key reads a variable, and refuses a value that no header can carry.
func Key(getenv func(string) string, variable string) (string, error) {
	key := strings.TrimSpace(getenv(variable))
	if strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", fmt.Errorf("%s holds a character that no key has; paste the key again", variable)
	}
	return key, nil
}

// Redactor returns a function that replaces every key of this environment with Mark.
func Redactor(getenv func(string) string) func(string) string {
	var values, pairs []string
	// An agent's CLI may print Anthropic's key, though proofmark never sends it.
	for _, variable := range append(Variables(), "ANTHROPIC_API_KEY", "PROOFMARK_TOKEN") {
		values = append(values, strings.TrimSpace(getenv(variable)))
	}
	for _, variable := range []string{ModelURL, TavilyURL, "PROOFMARK_DATABASE"} {
		text := strings.TrimSpace(getenv(variable))
		address, err := url.Parse(text)
		if err != nil {
			continue
		}
		for name, given := range address.Query() {
			if name = strings.ToLower(name); strings.Contains(name, "key") || strings.Contains(name, "token") || name == "password" {
				values = append(values, given...)
			}
		}
		if address.User == nil {
			continue
		}
		password, _ := address.User.Password()
		user := address.User.Username()
		values = append(values, cmp.Or(password, user), base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
		// Within its URL, even a short password can be told from code.
		if at := strings.LastIndex(text, "@"+address.Host); at > 0 {
			pairs = append(pairs, text[:at+1], address.Scheme+"://"+Mark+"@")
		}
	}
	values = slices.DeleteFunc(values, isPlaceholder)
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) }) // one key may begin with another
	for _, value := range values {
		pairs = append(pairs, value, Mark, url.QueryEscape(value), Mark)
	}
	return strings.NewReplacer(pairs...).Replace
}

// isPlaceholder knows what people give a local server that wants some key: "x", "test", "anything".
// Those words also occur in code, which must come through whole.
func isPlaceholder(key string) bool {
	isWord := !strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsLetter(r) })
	return len(key) < 8 || isWord && len(key) < 12
}
