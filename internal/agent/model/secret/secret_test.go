package secret

import "testing"

func TestRedactor(t *testing.T) {
	const code = `def test(x, password): return "anything" or EMPTY`
	for _, c := range []struct {
		variables  map[string]string
		text, want string
	}{
		{nil, code, code},
		{map[string]string{Model: "x", OpenAI: "test", Nebius: "EMPTY", Tavily: "anything", ModelURL: "http://me:password@h"}, code, code},
		{map[string]string{Tavily: " tvly-12345\n"}, "a tvly-12345.", "a [redacted]."},
		{map[string]string{Model: "key-12345", OpenRouter: "key-1234567"}, "key-1234567 key-12345", "[redacted] [redacted]"},
		{map[string]string{Model: "a/b+c=1234"}, "?k=a%2Fb%2Bc%3D1234", "?k=[redacted]"},
		{map[string]string{ModelURL: "http://me:pw@h/v1"}, "pw at http://me:pw@h/v1", "pw at http://[redacted]@h/v1"},
		{map[string]string{TavilyURL: "http://me:p%40ssw0rd@h"}, "p@ssw0rd Basic bWU6cEBzc3cwcmQ=", "[redacted] Basic [redacted]"},
		{map[string]string{ModelURL: "http://h/v1?api-key=abc123456&version=2024-10-21"}, "abc123456 2024-10-21", "[redacted] 2024-10-21"},
	} {
		if got := Redactor(func(name string) string { return c.variables[name] })(c.text); got != c.want {
			t.Errorf("%v: got %q, want %q", c.variables, got, c.want)
		}
	}
}
