package model

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"proofmark/internal/agent/model/modeltest"
)

const testKey = "sk-0123456789abcdef"

// environment takes names and values in turn. A later value wins.
func environment(pairs ...string) func(string) string {
	values := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		values[pair[0]] = pair[1]
	}
	return func(name string) string { return values[name] }
}

func connect(t *testing.T, server *modeltest.Server, pairs ...string) *Models {
	t.Helper()
	usual := []string{urlVariable, server.URL, "PROOFMARK_MODEL_KEY", testKey, idsVariable, "small"}
	models, err := FromEnvironment(environment(append(usual, pairs...)...), Settings{})
	if err != nil {
		t.Fatal(err)
	}
	models.Provider.(*endpoint).client.Wait = time.Millisecond
	return models
}

func question(id string) Request { return Request{Model: id, Messages: []Message{{"user", "hello"}}} }

func ask(t *testing.T, models *Models) (Reply, error) {
	return models.Provider.Complete(t.Context(), question(models.Tiers[0].ID))
}

func kindOf(err error) string {
	if _, is := errors.AsType[*FatalError](err); is {
		return "fatal"
	}
	if _, is := errors.AsType[*UnavailableError](err); is {
		return "unavailable"
	}
	return "attempt"
}

func expectError(t *testing.T, err error, kind string, phrases ...string) {
	t.Helper()
	if err == nil || kindOf(err) != kind || strings.Contains(err.Error(), testKey) || strings.Contains(err.Error(), "\n") {
		t.Fatalf("got %v (%s), want one line of kind %s without the key", err, kindOf(err), kind)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q does not say %q", err, phrase)
		}
	}
}

func TestExchange(t *testing.T) {
	for _, scripted := range []modeltest.Reply{{}, {ReasoningField: "reasoning"}, {Plain: true}} {
		scripted.Text, scripted.Reasoning = "\n\nkey = '"+testKey+"' # é\n", "a draft"
		scripted.Usage, scripted.Cost = &modeltest.Usage{Prompt: 11, Completion: 7}, new(0.25)
		server, heard := modeltest.New(t, scripted), 0
		reply, err := connect(t, server).Provider.Complete(t.Context(), Request{
			Model: "small", Messages: []Message{{"system", "be brief"}, {"user", "I use " + testKey}}, OnText: func(chars int) { heard = chars },
		})
		want := Reply{Text: "key = '[redacted]' # é\n", Model: "small", Usage: &Usage{11, 7}, Cost: new(0.25)}
		if err != nil || !reflect.DeepEqual(reply, want) || heard != len([]rune(scripted.Text+scripted.Reasoning)) {
			t.Errorf("got %+v, %v after %d characters", reply, err, heard)
		}
		sent := server.Requests()[0]
		if sent.Header.Get("Authorization") != "Bearer "+testKey || !sent.Stream || !sent.WantsUsage || sent.Temperature == nil ||
			sent.TokenField != oldTokenField || sent.MaxTokens != defaultMaxTokens || sent.Messages[1].Content != "I use [redacted]" {
			t.Errorf("sent %+v", sent)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		status, calls int
		body, kind    string
		says          []string
	}{
		{401, 1, `{"detail": "bad token ` + testKey + `"}`, "fatal", []string{"bad token [redacted]", "; set PROOFMARK_MODEL_KEY"}},
		{402, 1, `{"error": {"message": "spent"}}`, "fatal", []string{"(spent); add credit"}},
		{403, 1, `{"error": "not yours"}`, "fatal", []string{"(not yours); set PROOFMARK_MODEL_KEY"}},
		{404, 1, `{"detail": "no such model"}`, "unavailable", []string{`"small"`, "doctor"}},
		{400, 1, `{"error": {"message": "small is not a valid model ID"}}`, "unavailable", nil},
		{400, 1, `{"error": {"message": "exceeds the context size"}}`, "attempt", []string{"larger context"}},
		{400, 1, `{"message": "'max_tokens' or 'max_completion_tokens' is too large for the context"}`, "attempt", []string{maxTokensVariable}},
		{422, 1, `{"detail": [{"loc": ["body", "n"], "msg": "too big"}]}`, "attempt", []string{"body.n: too big"}},
		{408, 5, "", "attempt", []string{"408"}},
		{429, 5, "slow\ndown\x1b", "attempt", []string{"(slow down)"}},
		{429, 5, `{"error": {"message": "quota", "code": "insufficient_quota"}}`, "fatal", []string{"add credit"}},
		{500, 5, "", "attempt", nil},
		{503, 5, "", "attempt", nil},
		{524, 5, "<html>timed out</html>", "attempt", []string{"answered 524"}},
		{529, 5, "", "attempt", nil},
	} {
		server := modeltest.New(t, modeltest.Reply{Status: c.status, Body: c.body})
		reply, err := ask(t, connect(t, server))
		expectError(t, err, c.kind, c.says...)
		if WasRefused(err) != (c.status != 524) {
			t.Errorf("%v: WasRefused is %v", err, WasRefused(err))
		}
		if calls := len(server.Requests()); calls != c.calls || reply.Retries != c.calls-1 {
			t.Errorf("%v: %d calls and %d retries, want %d calls", err, calls, reply.Retries, c.calls)
		}
	}
}

func TestRetryAfterReplacesTheBackoff(t *testing.T) {
	models := connect(t, modeltest.New(t,
		modeltest.Reply{Status: 429, RetryAfter: "0"}, modeltest.Reply{Status: 529, RetryAfter: "Mon, 02 Jan 2006 15:04:05 GMT"}, modeltest.Reply{Text: "yes"}))
	models.Provider.(*endpoint).client.Wait = time.Hour
	if reply, err := ask(t, models); err != nil || reply.Text != "yes" || reply.Retries != 2 {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestUselessReplies(t *testing.T) {
	const said = `data: {"choices": [{"delta": {"content": "half"}}]}` + "\n\n"
	for name, c := range map[string]struct {
		reply    modeltest.Reply
		says     string
		hasUsage bool
	}{
		"broken connection": {modeltest.Reply{Text: "half", Cut: true}, "cut off", false},
		"no ending":         {modeltest.Reply{Body: said}, "cut off", false},
		"half an event":     {modeltest.Reply{Body: said + `data: {"choi`}, "cut off", false},
		"half a document":   {modeltest.Reply{Body: `{"choices": [`}, "cut off", false},
		"a lost event":      {modeltest.Reply{Body: "data: {\"choi\n\n" + said + "data: [DONE]\n\n"}, "not a chat completion", false},
		"a web page":        {modeltest.Reply{Body: "<html>"}, "ends in /v1", false},
		"empty":             {modeltest.Reply{Text: " \n"}, "empty", true},
		"only reasoning":    {modeltest.Reply{Text: "<think>hm</think>"}, "but for its reasoning", true},
		"truncated":         {modeltest.Reply{Text: "half", FinishReason: "length"}, maxTokensVariable, true},
		"truncated, plain":  {modeltest.Reply{Text: "half", FinishReason: "length", Plain: true}, maxTokensVariable, true},
		"filtered":          {modeltest.Reply{Text: "half", FinishReason: "content_filter"}, "content_filter", true},
		"error frame":       {modeltest.Reply{Text: "half", Error: "lost " + testKey}, "(lost [redacted])", false},
		"error event":       {modeltest.Reply{Body: said + "event: error\ndata: boom\n\n"}, "(boom)", false},
		"error field":       {modeltest.Reply{Body: said + `error: {"message": "boom"}` + "\n\ndata: [DONE]\n\n"}, "(boom)", false},
		"error in a choice": {modeltest.Reply{Body: `data: {"choices": [{"error": {"message": "boom"}}]}`}, "(boom)", false},
		"error with 200":    {modeltest.Reply{Body: `{"detail": "boom"}`}, "(boom)", false},
		"huge":              {modeltest.Reply{Text: strings.Repeat("a", maxReplyBytes+1)}, "larger than", false},
		"endless line":      {modeltest.Reply{Body: strings.Repeat("a", maxEventBytes+1)}, "larger than", false},
	} {
		t.Run(name, func(t *testing.T) {
			server := modeltest.New(t, c.reply)
			reply, err := ask(t, connect(t, server))
			expectError(t, err, "attempt", c.says)
			if reply.Text != "" || WasRefused(err) || (reply.Usage != nil) != c.hasUsage || len(server.Requests()) != 1 {
				t.Errorf("got %+v after %d calls", reply, len(server.Requests()))
			}
		})
	}
}

func TestLooseStreamsWithUnknownUsage(t *testing.T) {
	for name, body := range map[string]string{
		"only DONE":    `data: {"choices": [{"delta": {"content": "yes"}}]}` + "\n\ndata: [DONE]",
		"only finish":  `data:{"choices": [{"delta": {"content": "yes"}, "finish_reason": "stop"}], "error": null}`,
		"usage lost":   `data: {"choices": [{"delta": {"content": "yes"}, "finish_reason": "stop"}]}` + "\n\ndata: {\"usa",
		"CRLF and BOM": "\ufeff: wait\r\n\r\nevent: ping\r\ndata: .\r\n\r\n" + `data: {"choices": [{"delta": {"content": "yes"}}]}` + "\r\n\r\ndata: [DONE]\r\n\r\n",
		"typed parts":  `{"choices": [{"message": {"content": [{"type": "thinking", "text": "no"}, {"type": "text", "text": "yes"}], "reasoning": {}}}]}`,
		"zero usage":   `{"choices": [{"message": {"content": "yes"}}], "usage": {"prompt_tokens": 0, "completion_tokens": 0}}`,
		"absurd usage": `{"choices": [{"message": {"content": "yes"}}], "usage": {"prompt_tokens": 5, "completion_tokens": -9, "cost": -1}}`,
	} {
		reply, err := ask(t, connect(t, modeltest.New(t, modeltest.Reply{Body: body})))
		if err != nil || reply.Text != "yes" || reply.Usage != nil || reply.Cost != nil {
			t.Errorf("%s: got %+v, %v", name, reply, err)
		}
	}
}

func TestDialectIsLearntForEachModel(t *testing.T) {
	server := modeltest.New(t,
		modeltest.Reply{Status: 400, Body: `{"error": {"message": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}}`},
		modeltest.Reply{Status: 400, Body: `{"error": {"message": "Only the default is supported.", "param": "temperature"}}`},
		modeltest.Reply{Status: 422, Body: `{"detail": [{"loc": ["body", "stream_options"], "msg": "Extra inputs are not permitted"}]}`},
		modeltest.Reply{Text: "yes"})
	models := connect(t, server)
	for _, id := range []string{"small", "small", "large"} {
		if _, err := models.Provider.Complete(t.Context(), question(id)); err != nil {
			t.Fatal(err)
		}
	}
	sent := server.Requests()
	if len(sent) != 6 || sent[4].TokenField != newTokenField || sent[4].Temperature != nil || sent[4].WantsUsage || sent[5].TokenField != oldTokenField {
		t.Errorf("sent %+v", sent)
	}
}

func TestTokenFieldChangesOnceAndNeverIfChosen(t *testing.T) {
	for chosen, want := range map[string]int{"": 2, newTokenField: 1} {
		server := modeltest.New(t, modeltest.Reply{Status: 400, Body: "unknown: max_tokens, max_completion_tokens"})
		_, err := ask(t, connect(t, server, tokenFieldVariable, chosen, maxTokensVariable, "77"))
		expectError(t, err, "attempt")
		if sent := server.Requests(); len(sent) != want || sent[want-1].TokenField != newTokenField || sent[0].MaxTokens != 77 {
			t.Errorf("sent %+v", sent)
		}
	}
}

func TestSilence(t *testing.T) {
	for _, scripted := range []modeltest.Reply{{Delay: time.Hour}, {Text: "half", Stall: true}} {
		_, err := ask(t, connect(t, modeltest.New(t, scripted), timeoutVariable, "50ms"))
		expectError(t, err, "attempt", "sent nothing for 50ms", timeoutVariable)
	}
}

func TestCancelling(t *testing.T) {
	for _, scripted := range []modeltest.Reply{{Delay: time.Hour}, {Text: "half", Stall: true}, {Status: 429, RetryAfter: "60"}} {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		_, err := connect(t, modeltest.New(t, scripted)).Provider.Complete(ctx, question("small"))
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%+v gave %v", scripted, err)
		}
	}
}

func TestUnreachable(t *testing.T) {
	server := modeltest.Start()
	server.Close()
	models := connect(t, server, urlVariable, strings.Replace(server.URL, "//", "//me:pw@", 1)+"?key=k")
	reply, err := ask(t, models)
	expectError(t, err, "fatal", server.URL+": it cannot be reached", urlVariable)
	if models.Name != server.URL || reply.Retries != 2 || strings.Contains(err.Error(), "key=") {
		t.Errorf("%s gave %v after %d retries", models.Name, err, reply.Retries)
	}
}

func TestKeysStayWithTheirOwners(t *testing.T) {
	elsewhere := modeltest.New(t, modeltest.Reply{Text: "yes"})
	moved := modeltest.New(t, modeltest.Reply{Status: http.StatusTemporaryRedirect, Location: elsewhere.URL + completionsRoute})
	_, err := ask(t, connect(t, moved))
	expectError(t, err, "fatal", elsewhere.URL, "no redirect")

	_, err = ask(t, connect(t, elsewhere, "PROOFMARK_MODEL_KEY", "", "NEBIUS_API_KEY", testKey, "OPENAI_API_KEY", testKey, "OPENROUTER_API_KEY", testKey))
	if sent := elsewhere.Requests(); err != nil || len(sent) != 1 || sent[0].Header.Get("Authorization") != "" {
		t.Errorf("sent %+v, and got %v", sent, err)
	}
}

func TestConcurrentUse(t *testing.T) {
	models := connect(t, modeltest.New(t, modeltest.Reply{Text: "yes"}), idsVariable, "")
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if _, err := ask(t, models); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}
