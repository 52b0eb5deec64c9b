package api

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"proofmark/internal/service"
)

func TestEveryRouteButHealthWantsTheToken(t *testing.T) {
	t.Parallel()
	f := start(t)
	paths := []string{"/", "/mcp", "/about", "/static/app.js", "/parts/status", signInPath, signOutPath, "/docs", "/nowhere", "//healthz", "/healthz/", "/healthz/../metrics"}
	for path := range f.document["paths"].(fields) {
		paths = append(paths, strings.ReplaceAll(path, "{id}", "7f"))
	}
	for _, path := range paths {
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			if path == healthPath && method == http.MethodGet || strings.Contains(path, "..") && method == http.MethodGet {
				continue
			}
			for _, credentials := range []string{"", "Bearer", "Bearer " + token + "x", "Basic " + token} {
				f.call(method, path, nil, "Authorization", credentials).refuses(401, "Authorization")
			}
			if path != "/" {
				f.call(method, path+"?token="+token, nil, "Authorization", "").refuses(401, "Authorization")
			}
		}
	}
	f.get("/?token=wrong", "Authorization", "").refuses(401, "Authorization")
	f.get("/v1/status", "Authorization", "bearer "+token).is(200)
	f.get(healthPath, "Authorization", "", "Host", "probe.example", "Origin", "null").is(200)
	f.get("/docs").refuses(404, "path")
	f.get("/"+token).refuses(404, "path")
	if got := f.get("/v1/check").refuses(405, "method").Header.Get("Allow"); got != "POST" {
		t.Errorf("Allow is %q", got)
	}
	if f.stop(); strings.Contains(f.log.String(), token) {
		t.Errorf("the log has the token:\n%s", f.log.String())
	}
}

func TestHostAndOrigin(t *testing.T) {
	t.Parallel()
	f := start(t, func(c *Config) { c.Hosts = []string{"Proofmark.example"} })
	for _, host := range []string{"localhost:1", "LOCALHOST.", "[::1]:80", "127.0.0.2", "proofmark.example:8443"} {
		f.get("/v1/status", "Host", host).is(200)
	}
	for _, host := range []string{"other.example", "localhost.other.example", "127.0.0.1.other.example", "192.0.2.1"} {
		f.get("/v1/status", "Host", host).refuses(403, "Host")
	}
	for _, origin := range []string{"http://" + f.address, "https://proofmark.example"} {
		f.get("/v1/status", "Origin", origin).is(200)
	}
	for _, origin := range []string{"null", "http://other.example", "http://127.0.0.1:1", "http://proofmark.example:1", "http://" + f.address + ".other.example"} {
		f.post("/v1/check", right(), "Origin", origin).refuses(403, "Origin")
		f.post("/mcp", "{}", "Origin", origin).refuses(403, "Origin")
	}
}

// Nothing here listens or connects.
func TestHostsOfAServerBeyondLoopback(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		bound, host string
		want        bool
	}{
		{"0.0.0.0:8417", "localhost:9000", true}, {"0.0.0.0:8417", "192.0.2.1:9000", true}, {"[::]:8417", "[2001:db8::1]", true},
		{"0.0.0.0:8417", "other.example", false}, {"192.0.2.1:8417", "192.0.2.1:8417", true}, {"192.0.2.1:8417", "192.0.2.2:8417", false},
	} {
		g := newGuard(token, net.TCPAddrFromAddrPort(netip.MustParseAddrPort(c.bound)), nil)
		if got := g.knowsHost(hostName(c.host)); got != c.want {
			t.Errorf("bound to %s, Host %s: got %t", c.bound, c.host, got)
		}
	}
}

func TestBodiesThatAreTooLargeOrTooSlow(t *testing.T) {
	t.Parallel()
	f := start(t, func(c *Config) { c.Patience = time.Second })
	send := func(path, rest string) answer {
		connection, err := net.Dial("tcp", f.address)
		f.must(err)
		defer connection.Close()
		fmt.Fprintf(connection, "POST %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n%s", path, token, rest)
		response, err := http.ReadResponse(bufio.NewReader(connection), nil)
		f.must(err)
		return f.read(response)
	}
	const tooMuch = service.MaxOrderBytes + 1
	for _, path := range []string{"/v1/check", "/mcp"} {
		send(path, fmt.Sprintf("Content-Length: %d\r\n\r\n", tooMuch)).refuses(413, "body")
	}
	send("/v1/check", "Content-Length: 10\r\n\r\n{").refuses(408, "body")

	f = start(t)
	send("/v1/check", fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", tooMuch, strings.Repeat(" ", tooMuch))).refuses(413, "body")
}

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	t.Parallel()
	failed := make(chan error)
	endless := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		e := &exchange{ResponseWriter: w, control: http.NewResponseController(w), patience: 200 * time.Millisecond}
		var err error
		for chunk := make([]byte, 1<<16); err == nil; {
			_, err = e.Write(chunk)
		}
		failed <- err
	}))
	defer endless.Close()
	connection, err := net.Dial("tcp", endless.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	fmt.Fprint(connection, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
	if err := <-failed; !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the writing ended with %v", err)
	}
}
