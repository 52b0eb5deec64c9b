package broker

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"time"
)

const dialTime = 4 * time.Second // for one address, so that a dead one leaves time for the next

// isPublic reports whether an address is an ordinary one on the internet, or one kept for documentation.
func isPublic(address netip.Addr) bool {
	if address.Zone() != "" {
		return false
	}
	if address = carried(address); address.Is4() {
		return !within(address,
			"0.0.0.0/8",                                     // this network
			"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", // private
			"100.64.0.0/10",    // carrier-grade NAT
			"127.0.0.0/8",      // loopback
			"168.63.129.16/32", // Azure's service for its own machines
			"169.254.0.0/16",   // link-local
			"192.0.0.0/24",     // protocol assignments
			"192.88.99.0/24",   // 6to4 relays
			"198.18.0.0/15",    // benchmarking
			"224.0.0.0/3",      // multicast, reserved and broadcast
		)
	}
	// All global unicast is in the first range. The second has Teredo and other protocol assignments.
	return within(address, "2000::/3") && !within(address, "2001::/23")
}

func isForDocumentation(address netip.Addr) bool {
	return within(carried(address), "192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32", "3fff::/20")
}

// carried returns the IPv4 address inside a mapped, NAT64 or 6to4 one, and any other unchanged.
func carried(address netip.Addr) netip.Addr {
	octets := address.As16()
	switch {
	case within(address, "64:ff9b::/96"):
		return netip.AddrFrom4([4]byte(octets[12:]))
	case within(address, "2002::/16"):
		return netip.AddrFrom4([4]byte(octets[2:6]))
	}
	return address.Unmap()
}

func within(address netip.Addr, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) })
}

// A guardedDialler resolves a host once and dials the very addresses that it checked.
type guardedDialler struct {
	resolve            func(ctx context.Context, host string) ([]netip.Addr, error)
	dial               func(ctx context.Context, network, address string) (net.Conn, error)
	allowDocumentation bool
}

func newGuardedDialler(options Options) guardedDialler {
	d := guardedDialler{resolve: options.Resolve, dial: options.Dial, allowDocumentation: options.Dial != nil}
	if d.resolve == nil {
		d.resolve = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	if d.dial == nil {
		d.dial = new(net.Dialer).DialContext
	}
	return d
}

func (d guardedDialler) forbids(address netip.Addr) bool {
	return !isPublic(address) || isForDocumentation(address) && !d.allowDocumentation
}

func (d guardedDialler) connect(ctx context.Context, _, hostPort string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTime) // the transport dials without the request's deadline
	defer cancel()
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	addresses, err := d.resolve(ctx, host)
	if err != nil || len(addresses) == 0 {
		return nil, refuse("the name %s could not be resolved", host)
	}
	if slices.ContainsFunc(addresses, d.forbids) {
		return nil, refuse("%s resolves to an address that is not public", host)
	}
	for _, address := range addresses {
		attempt, cancel := context.WithTimeout(ctx, dialTime)
		connection, err := d.dial(attempt, "tcp", net.JoinHostPort(address.Unmap().String(), httpsPort))
		cancel()
		if err == nil {
			return connection, nil
		}
	}
	return nil, refuse("%s could not be reached", host)
}
