// Package broker gives tools their real effects, within the operator's grants.
package broker

import (
	"context"
	"encoding/json"
)

// Grants say what a tool may touch.
type Grants map[string][]string

// ParseGrants reads KEY=VALUE pairs.
func ParseGrants([]string) (Grants, error) { return Grants{}, nil }

// For returns the grants that a lane uses.
func (g Grants) For(string) Grants { return g }

// Schema is the JSON Schema of a lane's request.
func Schema(string) json.RawMessage { return json.RawMessage(`{"type":"object"}`) }

// Describe tells an agent what a tool may touch.
func Describe(string, Grants) string { return "" }

// Refusal says why a call was refused.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Tool calls a lane's function.
type Tool func(ctx context.Context, arguments map[string]any) (json.RawMessage, error)

// Options replace the network in tests.
type Options struct{}

// Broker serves one tool.
type Broker struct{}

// New makes a broker.
func New(string, Grants, Options) (*Broker, error) { return &Broker{}, nil }

// Serve answers one request.
func (*Broker) Serve(context.Context, json.RawMessage, Tool) (json.RawMessage, error) {
	return nil, Refusal("the broker serves no lane yet")
}

// Close releases the broker.
func (*Broker) Close() {}
