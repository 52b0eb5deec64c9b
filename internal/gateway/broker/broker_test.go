package broker

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xeipuuv/gojsonschema"
)

const secret = "s3cret"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func openWith(t testing.TB, lane string, options Options, pairs ...string) *Broker {
	t.Helper()
	g, err := ParseGrants(pairs)
	must(t, err)
	b, err := New(lane, g, options)
	must(t, err)
	t.Cleanup(b.Close)
	return b
}

func open(t testing.TB, lane string, pairs ...string) *Broker {
	t.Helper()
	return openWith(t, lane, Options{}, pairs...)
}

func one(name, value string) json.RawMessage {
	raw, _ := json.Marshal(map[string]string{name: value})
	return raw
}

func answering(raw string) Tool {
	return func(context.Context, map[string]any) (json.RawMessage, error) { return json.RawMessage(raw), nil }
}

// echoing returns the only value of a map argument, whatever was asked for: a tool with no rules at all.
func echoing(argument string) Tool {
	return func(_ context.Context, arguments map[string]any) (json.RawMessage, error) {
		for _, text := range arguments[argument].(map[string]string) {
			return json.Marshal(text)
		}
		return nil, errors.New("nothing to echo")
	}
}

func uncalled(t testing.TB) Tool {
	return func(context.Context, map[string]any) (json.RawMessage, error) {
		t.Error("the tool was called")
		return nil, errors.New("the tool was called")
	}
}

var errDeclined = errors.New("the tool declined")

func declining(context.Context, map[string]any) (json.RawMessage, error) {
	return encodeText(secret), errDeclined
}

func wantRefusal(t testing.TB, b *Broker, request json.RawMessage, tool Tool, cause string) string {
	t.Helper()
	result, err := b.Serve(t.Context(), request, tool)
	refusal, ok := errors.AsType[Refusal](err)
	if !ok || result != nil || !strings.Contains(string(refusal), cause) || strings.Contains(string(refusal), secret) {
		t.Errorf("%.80s gave %.80s, %v; want a refusal with %q", request, result, err, cause)
	}
	return string(refusal)
}

func wantResult(t testing.TB, b *Broker, request json.RawMessage, tool Tool, want string) {
	t.Helper()
	if result, err := b.Serve(t.Context(), request, tool); err != nil || string(result) != want {
		t.Errorf("%s gave %s, %v; want %s", request, result, err, want)
	}
}

func wantDeclined(t testing.TB, b *Broker, request json.RawMessage) {
	t.Helper()
	//nolint:errorlint // the very same error must come back, unwrapped
	if result, err := b.Serve(t.Context(), request, declining); result != nil || err != errDeclined {
		t.Errorf("%s gave %s, %v; want the tool's own error", request, result, err)
	}
}

// expecting checks the JSON of a tool's arguments before it answers.
func expecting(t testing.TB, want string, tool Tool) Tool {
	return func(ctx context.Context, arguments map[string]any) (json.RawMessage, error) {
		if got, err := json.Marshal(arguments); err != nil || string(got) != want {
			t.Errorf("the tool got %s, %v; want %s", got, err, want)
		}
		return tool(ctx, arguments)
	}
}

func TestBadRequestsAreRefusedByName(t *testing.T) {
	b := open(t, "evaluator")
	for request, cause := range map[string]string{
		``:                                  "JSON object",
		`null`:                              "JSON object",
		`["1"]`:                             "JSON object",
		`{"expression":"1"`:                 "JSON object",
		`{"expression":"1",}`:               "JSON object",
		`{"expression" "1"}`:                `"expression"`,
		`{"expression":"1"}{}`:              "more data",
		`{"expression":"1"}]`:               "more data",
		`{}`:                                "lacks expression",
		`{"expression":1}`:                  "expression must be a string",
		`{"expression":null}`:               "expression must be a string",
		`{"Expression":"1"}`:                `"Expression"`,
		`{"expression":"1","max_nodes":99}`: `"max_nodes"`,
		`{"expression":"1","\u0065xpression":"2"}`:                      `repeats "expression"`,
		"{\"expression\":\"\xff\"}":                                     `surrogate in "expression"`,
		`{"expression":"\ud800"}`:                                       `surrogate in "expression"`,
		`{"expression":"\udc00\ud800"}`:                                 `surrogate in "expression"`,
		`{"expression":"\\\ud800\u0041"}`:                               `surrogate in "expression"`,
		`{"expression":"1","variables":{"\udfff":1}}`:                   `surrogate in "variables"`,
		`{"expression":"1","variables":null}`:                           "variables is not",
		`{"expression":"1","variables":{"x":1,"x":1}}`:                  `variables repeats "x"`,
		`{"expression":"1","variables":{"x":1.0}}`:                      `"x" in variables`,
		`{"expression":"1","variables":{"x":1e3}}`:                      `"x" in variables`,
		`{"expression":"1","variables":{"x":true}}`:                     `"x" in variables`,
		`{"expression":"1","variables":{"x":"1"}}`:                      `"x" in variables`,
		string(one("expression", strings.Repeat("1", maxRequestBytes))): "limit of 1048576: shorten expression",
	} {
		wantRefusal(t, b, json.RawMessage(request), uncalled(t), cause)
	}
}

func TestPureLanes(t *testing.T) {
	const huge = "-123456789012345678901234567890"
	evaluator := open(t, "evaluator", "max_nodes=7")
	wantResult(t, evaluator, []byte(`{"expression":"x","variables":{"x": `+huge+` }}`),
		expecting(t, `{"expression":"x","max_nodes":7,"variables":{"x":`+huge+`}}`, answering(huge)), huge)
	wantResult(t, open(t, "evaluator"), one("expression", "1"),
		expecting(t, `{"expression":"1","max_nodes":32,"variables":{}}`, answering("1")), "1")
	for _, answer := range []string{``, `1.5`, `"1"`, `true`, `null`, `1 2`, `-`, `[1]`} {
		wantRefusal(t, evaluator, one("expression", "1"), answering(answer), "withheld")
	}
	wantDeclined(t, evaluator, one("expression", "1"))

	masker := open(t, "pii")
	wantResult(t, masker, []byte(`{"text":"\ud83d\ude00\\ud800"}`), expecting(t, `{"text":"😀\\ud800"}`, answering(`"\u003c"`)), `"<"`)
	for _, answer := range []string{``, `1`, `null`, `"\ud800"`, `"a" "b"`} {
		wantRefusal(t, masker, one("text", ""), answering(answer), "withheld")
	}
	wantDeclined(t, masker, one("text", ""))
}

func TestLanesWithoutGrantsRefuse(t *testing.T) {
	for _, c := range []struct{ lane, field, grant string }{
		{"reader", "requested_path", "base_dir"}, {"sql", "query", "database"}, {"api", "url", "host"}, {"logger", "new_entry", "log"},
	} {
		wantRefusal(t, open(t, c.lane, "max_bytes=9"), one(c.field, "a.txt"), uncalled(t), "no "+c.grant+" grant")
		if got := Describe(c.lane, nil); !strings.Contains(got, "no "+c.grant+" grant") {
			t.Errorf("%s is described as %q", c.lane, got)
		}
	}
}

func TestSchemasAgreeWithTheParser(t *testing.T) {
	for _, name := range []string{"reader", "sql", "api", "logger", "pii", "evaluator"} {
		l, _ := findLane(name)
		for _, request := range []string{
			`{}`, `{"requested_path":"a"}`, `{"requested_path":"a","base_dir":"/"}`, `{"query":"a"}`, `{"query":1}`, `{"url":"a"}`,
			`{"url":"a","method":"b"}`, `{"method":"GET"}`, `{"new_entry":""}`, `{"text":""}`, `{"expression":"a"}`,
			`{"expression":"a","variables":{"x":1}}`, `{"expression":"a","variables":{"x":"1"}}`,
		} {
			outcome, err := gojsonschema.Validate(gojsonschema.NewBytesLoader(Schema(name)), gojsonschema.NewStringLoader(request))
			must(t, err)
			if _, err := parseRequest([]byte(request), l.fields); outcome.Valid() != (err == nil) {
				t.Errorf("lane %q, %s: the schema says %v and the parser %v", name, request, outcome.Valid(), err)
			}
		}
	}
}

func FuzzRequest(f *testing.F) {
	for _, seed := range []string{`{"text":"a"}`, `{"text":"\ud83d\ude00"}`, `{"text":"\\\ud83d"}`, ` {"text" : "" } `, `{,"text":""}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		parsed, err := parseRequest(raw, []field{{name: "text"}})
		if err != nil {
			return
		}
		var plain map[string]string
		if err := json.Unmarshal(raw, &plain); err != nil || len(plain) != 1 || plain["text"] != parsed.text("text") {
			t.Errorf("%q was read as %q; encoding/json gives %q, %v", raw, parsed, plain, err)
		}
	})
}
