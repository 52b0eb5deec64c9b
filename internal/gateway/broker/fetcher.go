package broker

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	fetchTime    = 15 * time.Second // for a whole call, redirects and body included
	maxRedirects = 5
	placeholder  = "The response has not been fetched yet."
)

// A fetcher uses a bare transport: an http.Client would add a Referer and follow redirects by its own rules.
type fetcher struct {
	hosts     []string
	maxBytes  int
	timeout   time.Duration
	transport *http.Transport
}

func newFetcher(g Grants, options Options) (server, error) {
	return &fetcher{hosts: g[keyHost], maxBytes: g.contentCap(), timeout: fetchTime, transport: &http.Transport{
		Proxy:                  nil, // a proxy would resolve the name again, unchecked
		DialContext:            newGuardedDialler(options).connect,
		TLSClientConfig:        &tls.Config{RootCAs: options.Roots, MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout:    fetchTime,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: 64 << 10,
	}}, nil
}

func (f *fetcher) close() { f.transport.CloseIdleConnections() }

func (f *fetcher) serve(ctx context.Context, fields request, tool Tool) (json.RawMessage, error) {
	raw, method := fields.text("url"), fields.text("method")
	if !strings.EqualFold(method, http.MethodGet) {
		return nil, Refusal("method must be GET")
	}
	target, err := grantedURL(raw, f.hosts)
	if err != nil {
		return nil, err
	}
	ask := func(body string) (json.RawMessage, error) {
		return expectText(ctx, tool, map[string]any{
			"url": raw, "method": method, "allowlist": slices.Clone(f.hosts), "responses": map[string]string{"GET " + raw: body},
		}, body, "the response's body")
	}
	// A request cannot be unsent, so the tool has its say first.
	if _, err := ask(placeholder); err != nil {
		return nil, err
	}
	body, err := f.fetch(ctx, target)
	if err != nil {
		return nil, err
	}
	return ask(body)
}

func (f *fetcher) fetch(ctx context.Context, target *url.URL) (string, error) {
	limited, cancel := context.WithTimeout(ctx, f.timeout)
	defer cancel()
	body, err := f.follow(limited, target)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case limited.Err() != nil:
		return "", refuse("the response did not arrive within %v", f.timeout)
	}
	return body, err
}

func (f *fetcher) follow(ctx context.Context, target *url.URL) (string, error) {
	for range maxRedirects + 1 {
		get := &http.Request{Method: http.MethodGet, URL: target, Header: http.Header{"User-Agent": {"proofmark"}}}
		response, err := f.transport.RoundTrip(get.WithContext(ctx))
		if err != nil {
			return "", transportRefusal(err, target.Host)
		}
		if !isRedirect(response.StatusCode) {
			return f.readBody(response)
		}
		response.Body.Close()
		location := response.Header.Get("Location")
		next, err := target.Parse(location)
		if err != nil || location == "" || !isVisibleASCII(location) || strings.Contains(location, `\`) {
			return "", refuse("%s sent a malformed redirect", target.Host)
		}
		if next, err = grantedURL(next.String(), f.hosts); err != nil {
			return "", refuse("%s redirected to a URL outside the grants", target.Host)
		}
		target = next
	}
	return "", refuse("the URL redirects more than %d times", maxRedirects)
}

func isRedirect(status int) bool {
	switch status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return true
	}
	return false
}

func (f *fetcher) readBody(response *http.Response) (string, error) {
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return "", refuse("the server answered with status %d", response.StatusCode)
	}
	// The transport undoes gzip and drops this header, so the cap counts decompressed bytes.
	if encoding := response.Header.Get("Content-Encoding"); encoding != "" && !strings.EqualFold(encoding, "identity") {
		return "", Refusal("the response is compressed with something other than gzip")
	}
	return readText(response.Body, f.maxBytes, "the response")
}

// transportRefusal leaves out the transport's own words, which can quote what the server sent.
func transportRefusal(err error, host string) error {
	if refusal, ok := errors.AsType[Refusal](err); ok {
		return refusal
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return refuse("the certificate of %s is not trusted", host)
	}
	return refuse("%s gave no well-formed HTTPS response", host)
}
