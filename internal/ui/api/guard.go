package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

const challenge = `Bearer realm="proofmark"`

// guard keeps out whoever lacks the token, and pages of other sites in the browser of someone who has it.
type guard struct {
	digest [sha256.Size]byte // of the token, so that its length does not show either
	bound  netip.Addr
	hosts  []string
}

func newGuard(token string, bound net.Addr, hosts []string) guard {
	address, _ := netip.ParseAddrPort(bound.String())
	g := guard{digest: sha256.Sum256([]byte(token)), bound: address.Addr().Unmap()}
	for _, host := range hosts {
		g.hosts = append(g.hosts, hostName(host))
	}
	return g
}

// checkSite refuses a request that was meant for another server, or sent by another site.
func (g guard) checkSite(r *http.Request) *problem {
	if name := hostName(r.Host); !g.knowsHost(name) {
		return newProblem(http.StatusForbidden, "Host", "%.80q is not a name of this server; use its address, or start it with --allow-host NAME", name)
	}
	for _, origin := range r.Header.Values("Origin") {
		if !g.knowsOrigin(origin, r.Host) {
			return foreignPage()
		}
	}
	return nil
}

func (g guard) checkCredentials(r *http.Request) *problem {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	switch {
	case strings.EqualFold(scheme, "Bearer") && g.knowsToken(strings.TrimSpace(token)):
		return nil
	case !g.knowsSession(r):
		return noToken()
	case !isOwnPage(r):
		return foreignPage()
	default:
		return nil
	}
}

// isOwnPage tells that a browser did not lend its cookie to another page. SameSite is not enough, since it takes
// every port of a host for one site. A link from elsewhere may still open a page, as that changes nothing.
func isOwnPage(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site") // which browsers send only to loopback, and over TLS
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		return slices.Contains([]string{"", "none", "same-origin"}, site) || r.Header.Get("Sec-Fetch-Dest") == "document" && wantsPage(r)
	}
	origin, err := url.Parse(r.Header.Get("Origin"))
	return site == "same-origin" || site == "" && err == nil && strings.EqualFold(origin.Host, r.Host)
}

func foreignPage() *problem {
	return newProblem(http.StatusForbidden, "Origin", "a page of another site may not call this server; call it from a program")
}

func noToken() *problem {
	return newProblem(http.StatusUnauthorized, "Authorization", "the token is missing or wrong; send `Authorization: Bearer TOKEN`, with PROOFMARK_TOKEN or the one that serve printed").
		with("WWW-Authenticate", challenge)
}

func (g guard) knowsToken(token string) bool {
	digest := sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(digest[:], g.digest[:]) == 1
}

// knowsHost takes any port, since a published one differs from the bound one. DNS rebinding needs a
// name, so a server that is bound to all addresses can take any address.
func (g guard) knowsHost(name string) bool {
	if name == "localhost" || slices.Contains(g.hosts, name) {
		return true
	}
	address, err := netip.ParseAddr(name)
	return err == nil && (address.IsLoopback() || g.bound.IsUnspecified() || address.Unmap() == g.bound)
}

// knowsOrigin takes the request's own host and port, or a listed name with no port, as behind a proxy that rewrites Host.
func (g guard) knowsOrigin(origin, host string) bool {
	site, err := url.Parse(origin)
	if err != nil || site.Scheme != "http" && site.Scheme != "https" {
		return false
	}
	return strings.EqualFold(site.Host, host) || site.Port() == "" && slices.Contains(g.hosts, hostName(site.Host))
}

func hostName(host string) string {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.ToLower(strings.TrimSuffix(strings.Trim(host, "[]"), "."))
}
