package broker

import (
	"net/url"
	"slices"
	"strings"
)

const (
	httpsPrefix = "https://"
	httpsPort   = "443"
	letters     = "abcdefghijklmnopqrstuvwxyz"
)

// grantedURL returns what to fetch for a URL on one of the hosts. It finds the host by a rule far narrower
// than any URL parser's, so that no two parsers can disagree about it.
func grantedURL(raw string, hosts []string) (*url.URL, error) {
	if !isVisibleASCII(raw) || strings.Contains(raw, `\`) {
		return nil, Refusal("url may hold only visible ASCII characters, and no backslash")
	}
	if len(raw) < len(httpsPrefix) || !strings.EqualFold(raw[:len(httpsPrefix)], httpsPrefix) {
		return nil, Refusal("url must start with https://")
	}
	authority, rest := raw[len(httpsPrefix):], ""
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority, rest = authority[:end], authority[end:]
	}
	host := strings.ToLower(strings.TrimSuffix(authority, ":"+httpsPort))
	if !isHostName(host) || !slices.Contains(hosts, host) {
		return nil, refuse("url must name a granted host (%s), with no user and no port but 443", strings.Join(hosts, ", "))
	}
	rest, _, _ = strings.Cut(rest, "#")
	target, err := url.Parse(httpsPrefix + host + rest)
	if err != nil {
		return nil, Refusal("url has a malformed % escape in its path")
	}
	return target, nil
}

// isHostName accepts lower-case DNS names. The last label starts with a letter, which no form of IP address does.
func isHostName(host string) bool {
	labels := strings.Split(host, ".")
	for _, label := range labels {
		if label == "" || strings.Trim(label, letters+"0123456789-") != "" {
			return false
		}
	}
	last := labels[len(labels)-1]
	return last != "localhost" && strings.Contains(letters, last[:1])
}

func isVisibleASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < '!' || r > '~' })
}
