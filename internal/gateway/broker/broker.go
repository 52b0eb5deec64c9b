// Package broker gives tools their real effects, within the operator's grants. It trusts neither a tool nor
// its contract: it applies each limit by itself, and what it releases from a file, a table or a host is
// encoded from its own copy, never from the tool's answer.
package broker

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net"
	"net/netip"
)

// Refusal says why a call was refused. It holds nothing of a file, a row or a response.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refuse(format string, arguments ...any) error { return Refusal(fmt.Sprintf(format, arguments...)) }

// Tool calls a lane's function. The arguments are ready for json.Marshal.
type Tool func(ctx context.Context, arguments map[string]any) (json.RawMessage, error)

// Options replace the network in tests. The zero value is production.
type Options struct {
	// Resolve returns a host's addresses.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	// Dial connects to an IP address and port that passed the guard. With it, the ranges kept for
	// documentation pass too, so that a test need not name anyone's real address.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Roots replace the system's certificate authorities.
	Roots *x509.CertPool
}

// A server does one lane's work on a request whose fields have been checked.
type server interface {
	serve(ctx context.Context, fields request, tool Tool) (json.RawMessage, error)
}

// Broker serves the calls of one tool.
type Broker struct {
	lane    lane
	server  server
	missing Refusal // set in place of server when the lane lacks its grant
}

// New makes a lane's broker. It opens nothing, so a folder or database that is away costs only the calls made meanwhile.
func New(laneName string, g Grants, options Options) (*Broker, error) {
	l, known := findLane(laneName)
	if !known {
		return nil, fmt.Errorf("there is no lane %q: use reader, sql, api, logger, pii or evaluator", laneName)
	}
	g = g.For(laneName)
	if err := g.validate(); err != nil {
		return nil, err
	}
	if l.lacksGrant(g) {
		return &Broker{lane: l, missing: Refusal(fmt.Sprintf(
			"this tool has no %s grant, so it can touch nothing: the operator must admit it with --grant %s=...", l.needs, l.needs))}, nil
	}
	s, err := l.open(g, options)
	if err != nil {
		return nil, err
	}
	return &Broker{lane: l, server: s}, nil
}

// Serve answers an agent's request. Its error is a Refusal, the context's, or the tool's own, unchanged.
// It is safe for concurrent use.
func (b *Broker) Serve(ctx context.Context, request json.RawMessage, tool Tool) (json.RawMessage, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	fields, err := parseRequest(request, b.lane.fields)
	if err != nil {
		return nil, err
	}
	if b.server == nil {
		return nil, b.missing
	}
	return b.server.serve(ctx, fields, tool)
}

// Close releases the connections that the broker keeps between calls.
func (b *Broker) Close() {
	if s, ok := b.server.(interface{ close() }); ok {
		s.close()
	}
}

// expectText calls the tool and releases want, provided that the tool answered with exactly that.
func expectText(ctx context.Context, tool Tool, arguments map[string]any, want, what string) (json.RawMessage, error) {
	result, err := tool(ctx, arguments)
	if err != nil {
		return nil, err
	}
	if got, ok := decodeText(result); !ok || got != want {
		return nil, withheld(what)
	}
	return encodeText(want), nil
}

func withheld(what string) error { return refuse("the tool's answer was withheld: it is not %s", what) }
