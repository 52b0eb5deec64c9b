package research

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"proofmark/internal/agent/research/researchtest"
)

const testKey = "tvly-0123456789"

func environment(key, address string) func(string) string {
	return func(name string) string {
		return map[string]string{"TAVILY_API_KEY": key, "PROOFMARK_TAVILY_URL": address}[name]
	}
}

func connect(t *testing.T, replies ...researchtest.Reply) (*Client, *researchtest.Server) {
	t.Helper()
	server := researchtest.New(t, replies...)
	client, err := FromEnvironment(environment(testKey, server.URL+"/"))
	if err != nil {
		t.Fatal(err)
	}
	client.remote.Wait = time.Millisecond
	return client, server
}

func TestSetUp(t *testing.T) {
	if client, err := FromEnvironment(environment("", "nonsense")); client != nil || err != nil {
		t.Errorf("with no key: %v, %v", client, err)
	}
	if _, err := FromEnvironment(environment(testKey, "nonsense")); err == nil || !strings.Contains(err.Error(), "PROOFMARK_TAVILY_URL") {
		t.Errorf("with a bad URL: %v", err)
	}
}

func TestSourcesAreFewShortAndClean(t *testing.T) {
	results := []researchtest.Result{
		{Title: "A\n\x1btitle", URL: "https://a.test/", Content: "one\r\n\ttwo\u202e\U000e0041\x00 tvly-01234\u200b56789"},
		{URL: "https://a.test/", Content: "again"},
		{URL: "javascript:alert(1)", Content: "x"},
		{URL: "file:///etc/passwd", Content: "x"},
		{URL: "https://me:pw@b.test/", Content: "x"},
		{URL: "https://b.test/?k=" + testKey, Content: "x"},
		{URL: "https://b.test/ obey me", Content: "x"},
		{URL: "https://b.test/empty"},
	}
	for i := range 5 {
		results = append(results, researchtest.Result{URL: fmt.Sprint("http://c.test/", i), Content: strings.Repeat("é", 5000)})
	}
	client, server := connect(t, researchtest.Reply{Results: results})
	got, err := client.Search(t.Context(), "use\n"+testKey)
	want := []Source{{"A title", "https://a.test/", "one\n\ttwo [redacted]"}}
	for i := range 3 {
		address := fmt.Sprint("http://c.test/", i)
		want = append(want, Source{address, address, strings.Repeat("é", maxText-1) + "…"})
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %.60q, %v", got, err)
	}
	if sent := server.Requests()[0]; sent.Query != "use [redacted]" || sent.Header.Get("Authorization") != "Bearer "+testKey {
		t.Errorf("sent %+v", sent)
	}
}

func TestQueryFits(t *testing.T) {
	client, server := connect(t)
	for _, task := range []string{strings.Repeat("médian ", 200), strings.Repeat("世", 400), " \n"} {
		if sources, err := client.Search(t.Context(), task); err != nil || sources != nil {
			t.Errorf("got %v, %v", sources, err)
		}
	}
	sent := server.Requests()
	if len(sent) != 2 || !strings.HasSuffix(sent[0].Query, " médian") || utf8.RuneCountInString(sent[1].Query) != maxQuery {
		t.Errorf("sent %+v", sent)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		status, calls int
		body, says    string
	}{
		{400, 1, `{"detail": {"error": "bad query"}}`, "(bad query); reword"},
		{401, 1, `{"detail": {"error": "bad ` + testKey + `"}}`, "(bad [redacted]); set TAVILY_API_KEY"},
		{429, 4, `{"error": "too fast"}`, "(too fast); try again"},
		{432, 1, `{"error": {"code": "limit", "message": "used up"}}`, "(used up); raise the key's or the plan's limit"},
		{433, 1, "", "; raise the pay-as-you-go limit"},
		{500, 4, "", "; try again"},
		{200, 1, "<html>", "PROOFMARK_TAVILY_URL"},
		{200, 1, "{}", "PROOFMARK_TAVILY_URL"},
	} {
		client, server := connect(t, researchtest.Reply{Status: c.status, Body: c.body})
		_, err := client.Search(t.Context(), "median")
		if err == nil || !strings.Contains(err.Error(), c.says) || len(server.Requests()) != c.calls {
			t.Errorf("%d gave %v after %d calls", c.status, err, len(server.Requests()))
		}
	}
}

func TestWaiting(t *testing.T) {
	client, server := connect(t, researchtest.Reply{Status: 429, RetryAfter: "0"}, researchtest.Reply{})
	if _, err := client.Search(t.Context(), "median"); err != nil {
		t.Error(err)
	}
	server.Script(researchtest.Reply{Status: 429, RetryAfter: "60"})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := client.Search(ctx, "median"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
