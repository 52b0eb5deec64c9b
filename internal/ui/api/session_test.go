package api

import (
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
)

// visit sends no token but what the caller gives, and follows no redirect.
func (f *fixture) visit(method, path, body string, headers ...string) answer {
	f.Helper()
	response, err := http.DefaultTransport.RoundTrip(f.request(f.Context(), method, path, body, append([]string{"Authorization", ""}, headers...)...))
	f.must(err)
	return f.read(response)
}

func TestTheLinkTradesItsTokenForACookie(t *testing.T) {
	t.Parallel()
	f := start(t, func(c *Config) { c.Hosts = []string{"build.example"} })
	traded := f.visit("GET", "/?token="+token, "").is(303)
	cookie := traded.Cookies()[0]
	if traded.Header.Get("Location") != "/" || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Secure || strings.Contains(cookie.Value, token) {
		t.Errorf("the answer has %v", traded.Header)
	}
	session := cookie.Name + "=" + cookie.Value
	page := f.visit("GET", "/about", "", "Cookie", session).is(200)
	if policy := page.Header.Get("Content-Security-Policy"); !strings.Contains(policy, "script-src 'self';") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
	const order = `{"code": "", "spec": "def f(n: int): return n"}`
	f.visit("POST", "/v1/runs", order, "Cookie", session, "Origin", "http://"+f.address).is(202)
	f.visit("POST", "/v1/runs", order, "Cookie", session).refuses(403, "Origin")
	f.visit("POST", "/v1/runs", order, "Cookie", session, "Origin", "http://127.0.0.1:1").refuses(403, "Origin")
	_, port, _ := net.SplitHostPort(f.address)
	f.visit("POST", "/v1/runs", order, "Cookie", session, "Host", "build.example:"+port, "Origin", "http://build.example").refuses(403, "Origin")
	f.visit("POST", "/v1/runs", order, "Cookie", session, "Origin", "https://build.example", "Sec-Fetch-Site", "same-site").refuses(403, "Origin")
	f.visit("POST", "/v1/runs", order, "Cookie", session, "Origin", "https://build.example", "Sec-Fetch-Site", "same-origin").is(202) // a proxy rewrote Host
	for _, site := range []string{"same-site", "cross-site"} {
		f.visit("GET", "/v1/status", "", "Cookie", session, "Sec-Fetch-Site", site).refuses(403, "Origin")
		f.visit("GET", "/about", "", "Cookie", session, "Sec-Fetch-Site", site, "Sec-Fetch-Dest", "iframe", "Accept", "text/html").refuses(403, "Origin")
	}

	own, other := newGuard(token, &net.TCPAddr{}, nil), newGuard("another token", &net.TCPAddr{}, nil)
	future := time.Now().Add(time.Hour).Unix()
	f.visit("GET", "/v1/status", "", "Cookie", cookie.Name+"="+own.session(future)).is(200)
	for _, value := range []string{"", token, "9" + cookie.Value, own.session(time.Now().Unix() - 1), other.session(future)} {
		f.visit("GET", "/v1/status", "", "Cookie", cookie.Name+"="+value).refuses(401, "Authorization")
	}
	if f.stop(); strings.Contains(f.log.String(), token) || strings.Contains(f.log.String(), cookie.Value) {
		t.Errorf("the log has a secret:\n%s", f.log.String())
	}
}

func TestTheFormLeadsOnlyToThisServer(t *testing.T) {
	t.Parallel()
	f := start(t)
	send := func(form url.Values, origin string) answer {
		return f.visit("POST", signInPath, form.Encode(), "Content-Type", "application/x-www-form-urlencoded", "Origin", origin)
	}
	for next, want := range map[string]string{
		"/ledger?q=a": "/ledger?q=a", "": "/", "https://other.example": "/", "//other.example": "/", `/\other.example`: "/", "/\t/other.example": "/", "/about?token=x": "/",
	} {
		if got := send(url.Values{"token": {token}, "next": {next}}, "http://"+f.address).is(303).Header.Get("Location"); got != want {
			t.Errorf("%q leads to %q", next, got)
		}
	}
	if !send(url.Values{"token": {token}}, "https://"+f.address).is(303).Cookies()[0].Secure {
		t.Error("behind TLS the cookie is not Secure")
	}
	send(url.Values{"token": {token}}, "http://other.example").refuses(403, "Origin")
	send(url.Values{"token": {token}, "next": {strings.Repeat("a", maxFormBytes)}}, "http://"+f.address).refuses(401, "Authorization")
}
