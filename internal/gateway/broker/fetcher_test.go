package broker

import (
	"compress/gzip"
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const madeUpAddress = "203.0.113.7"

// A network is one loopback server, whose certificate covers example.com and the names below it.
type network struct {
	options           Options
	lookups, requests atomic.Int32
}

func newNetwork(t testing.TB) *network {
	n := &network{}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n.requests.Add(1)
		for name := range r.Header {
			if name != "User-Agent" && name != "Accept-Encoding" || r.Method != http.MethodGet {
				t.Errorf("a %s request had the header %s", r.Method, name)
			}
		}
		respond(w, r)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	n.options.Roots = x509.NewCertPool()
	n.options.Roots.AddCert(server.Certificate())
	n.options.Resolve = func(_ context.Context, host string) ([]netip.Addr, error) {
		n.lookups.Add(1)
		public, private := netip.MustParseAddr(madeUpAddress), netip.MustParseAddr("10.0.0.1")
		switch host {
		case "example.com", "b.example.com", "uncertified.test":
			return []netip.Addr{public}, nil
		case "inner.example.com":
			return []netip.Addr{private}, nil
		case "mixed.example.com":
			return []netip.Addr{public, private}, nil
		case "unknown.example.com":
			return nil, errors.New(secret)
		}
		t.Errorf("%s was looked up", host)
		return nil, errors.New("unexpected name")
	}
	n.options.Dial = func(ctx context.Context, kind, address string) (net.Conn, error) {
		if address != madeUpAddress+":443" {
			t.Errorf("%s passed the guard", address)
			return nil, errors.New("unexpected address")
		}
		return new(net.Dialer).DialContext(ctx, kind, server.Listener.Addr().String())
	}
	return n
}

func respond(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/go":
		w.Header().Set("Set-Cookie", "a=b")
		w.Header().Set("Location", r.URL.Query().Get("to"))
		w.WriteHeader(http.StatusFound)
	case "/loop":
		http.Redirect(w, r, "/loop", http.StatusTemporaryRedirect)
	case "/missing":
		http.Error(w, secret, http.StatusNotFound)
	case "/binary":
		fmt.Fprint(w, secret+"\xff")
	case "/short":
		w.Header().Set("Content-Length", "50")
		fmt.Fprint(w, secret)
	case "/brotli":
		w.Header().Set("Content-Encoding", "br")
	case "/full", "/bomb":
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		fmt.Fprint(packer, strings.Repeat("a", map[string]int{"/full": 100, "/bomb": 101}[r.URL.Path]))
		packer.Close()
	case "/garbage":
		if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
			fmt.Fprint(connection, secret+"\r\n\r\n")
			connection.Close()
		}
	case "/stall":
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	default:
		fmt.Fprint(w, r.Host+r.RequestURI)
	}
}

func (n *network) broker(t testing.TB) *Broker {
	return openWith(t, "api", n.options, "max_bytes=100", "host=example.com", "host=b.example.com", "host=uncertified.test",
		"host=inner.example.com", "host=mixed.example.com", "host=unknown.example.com")
}

func via(location string) string { return "https://example.com/go?to=" + url.QueryEscape(location) }

func TestFetcherReturnsBodies(t *testing.T) {
	b := newNetwork(t).broker(t)
	for address, body := range map[string]string{
		"https://example.com":                 "example.com/",
		"HTTPS://Example.COM:443/a%2Fb?q=@#%": "example.com/a%2Fb?q=@",
		"https://example.com#@bad.test/":      "example.com/",
		"https://example.com//bad.test/":      "example.com//bad.test/",
		"https://example.com/full":            strings.Repeat("a", 100),
		via("/there"):                         "example.com/there",
		via("//b.example.com/there"):          "b.example.com/there",
	} {
		wantResult(t, b, one("url", address), echoing("responses"), `"`+body+`"`)
	}
	if b.server.(*fetcher).transport.Proxy != nil {
		t.Error("the transport may use a proxy")
	}
}

func TestForbiddenURLsReachNoNetwork(t *testing.T) {
	n := newNetwork(t)
	b := n.broker(t)
	for _, address := range []string{
		"", "https://", "http://example.com/", "file:///a", "https:example.com", " https://example.com/", "https://example.com/\r\nA: b",
		"https://example.com:x@bad.test/", "https://u@example.com/", "https://example.com.bad.test/", "https://notexample.com/",
		"https://c.example.com/", "https://example.com./", "https://example.com:8443/", "https://example.com:/", "https://example.com:443:443/",
		`https://example.com\@bad.test/`, "https://example.com/é", "https://ex%61mple.com/", "https://example.com/%zz",
		"https://" + madeUpAddress, "https://[::1]/", "https://2130706433/", "https://localhost/",
	} {
		wantRefusal(t, b, one("url", address), uncalled(t), "url")
	}
	for _, method := range []string{"POST", "", "GET ", "HEAD"} {
		wantRefusal(t, b, fmt.Appendf(nil, `{"url":"https://example.com/","method":%q}`, method), uncalled(t), "method")
	}
	if n.lookups.Load() != 0 {
		t.Error("a name was looked up")
	}
}

func TestFetcherWithHostileServers(t *testing.T) {
	n := newNetwork(t)
	b := n.broker(t)
	wantRefusal(t, b, one("url", "https://example.com/loop"), echoing("responses"), "more than 5")
	if requests := n.requests.Load(); requests != maxRedirects+1 {
		t.Errorf("a loop took %d requests", requests)
	}
	for address, cause := range map[string]string{
		"https://inner.example.com/": "not public", "https://mixed.example.com/": "not public",
		"https://unknown.example.com/": "not be resolved", "https://uncertified.test/": "not trusted",
		"https://example.com/missing": "status 404", "https://example.com/binary": "not UTF-8",
		"https://example.com/short": "to its end", "https://example.com/bomb": "limit of 100",
		"https://example.com/brotli": "compressed", "https://example.com/garbage": "well-formed",
		via("https://inner.example.com/"):     "not public",
		via("https://" + secret + ".test/"):   "outside the grants",
		via("http://example.com/"):            "outside the grants",
		via("https://u:p@example.com/"):       "outside the grants",
		via("https://example.com:8443/"):      "outside the grants",
		via("https://" + madeUpAddress + "/"): "outside the grants",
		via(`/\bad.test`):                     "malformed redirect",
		via(""):                               "malformed redirect",
	} {
		wantRefusal(t, b, one("url", address), echoing("responses"), cause)
	}
	b.server.(*fetcher).timeout = 50 * time.Millisecond
	wantRefusal(t, b, one("url", "https://example.com/stall"), echoing("responses"), "did not arrive")
}

func TestFetcherWithHostileTools(t *testing.T) {
	n := newNetwork(t)
	b, request := openWith(t, "api", n.options, "host=example.com"), json.RawMessage(`{"url":"https://example.com/","method":"get"}`)
	answers := []string{`"` + secret + `"`, `""`, `null`, `{}`, ``}
	for _, answer := range answers {
		wantRefusal(t, b, request, answering(answer), "withheld")
	}
	wantDeclined(t, b, request)
	if n.lookups.Load() != 0 {
		t.Error("the network was used without the tool's consent")
	}
	const arguments = `{"allowlist":["example.com"],"method":"get","responses":{"GET https://example.com/":"example.com/"},"url":"https://example.com/"}`
	for _, answer := range append(answers, `"`+placeholder+`"`) {
		consented := false
		wantRefusal(t, b, request, func(ctx context.Context, given map[string]any) (json.RawMessage, error) {
			if consented {
				return expecting(t, arguments, answering(answer))(ctx, given)
			}
			consented = true
			given["allowlist"].([]string)[0], given["url"] = "bad.test", "https://bad.test/"
			return encodeText(placeholder), nil
		}, "withheld")
	}
	wantRefusal(t, b, one("url", "https://bad.test/"), uncalled(t), "granted host")
}

func BenchmarkFetcher(b *testing.B) {
	broker := newNetwork(b).broker(b)
	for b.Loop() {
		wantResult(b, broker, []byte(`{"url":"https://example.com/"}`), echoing("responses"), `"example.com/"`)
	}
}
