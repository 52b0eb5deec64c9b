package remote

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestBackoff(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	after := func(header string) time.Duration {
		return backoff(time.Second, 2, &http.Response{Header: http.Header{"Retry-After": {header}}}, now)
	}
	for header, want := range map[string]time.Duration{
		"7": 7 * time.Second, "0.5": time.Second / 2, "0": 0, "1e30": maxWait,
		now.Add(9 * time.Second).Format(http.TimeFormat): 9 * time.Second,
		now.Add(-time.Hour).Format(http.TimeFormat):      0,
		now.Add(time.Hour).Format(http.TimeFormat):       maxWait,
	} {
		if got := after(header); got != want {
			t.Errorf("%s: got %s, want %s", header, got, want)
		}
	}
	for _, header := range []string{"", "-1", "NaN", "soon"} {
		if got := after(header); got < 4*time.Second || got > 5*time.Second {
			t.Errorf("%q: got %s, want twice doubled", header, got)
		}
	}
}

func TestSlowIsNotSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // whose clock is not real
		w := newWatch(t.Context(), time.Minute)
		body := &watched{io.NopCloser(strings.NewReader("0123456789")), w}
		defer body.Close()
		for range 10 {
			time.Sleep(50 * time.Second)
			if _, err := body.Read(make([]byte, 1)); err != nil || w.why() != nil {
				t.Fatal(err, w.why())
			}
		}
		time.Sleep(61 * time.Second)
		if _, isSilent := errors.AsType[*SilenceError](w.why()); !isSilent {
			t.Errorf("got %v", w.why())
		}
	})
}

func TestBadCertificateIsNotRetried(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	base, _ := url.Parse(server.URL)
	client := Client{Base: base, Redact: strings.Clone, Retries: 3, Silence: time.Minute}
	_, retries, err := client.Do(t.Context(), "/", nil)
	if _, isUnreachable := errors.AsType[*UnreachableError](err); !isUnreachable || retries != 0 {
		t.Errorf("got %v after %d retries", err, retries)
	}
}

func TestClippingShowsNoPartOfAKey(t *testing.T) {
	client := Client{Redact: strings.NewReplacer("sk-0123456789", "[redacted]").Replace}
	if got := client.Sentence(strings.Repeat("a", maxSentence-8) + "sk-0123456789"); strings.Contains(got, "sk-") {
		t.Errorf("got %q", got)
	}
}
