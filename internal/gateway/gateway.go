// Package gateway keeps admitted tools and calls them. A tool's code is never trusted: on each call it is held to its
// pin and to its contract, in a sandbox, and only the broker has effects.
package gateway

import (
	"context"
	"sync"

	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway/broker"
	"proofmark/internal/verify"
)

// Config is what a gateway needs of its project.
type Config struct {
	Root string
	// Signed returns a recorded run, if it is as a trusted key signed it.
	Signed func(ctx context.Context, id string) (*verdict.Report, error)
	// Sealed returns a request with a sandbox, which sees nothing of the project.
	Sealed func(context.Context) (verify.Request, error)
	Broker broker.Options
}

// Gateway is safe for concurrent use, and several processes may share a project.
type Gateway struct {
	Config
	life context.Context // of the workers
	end  context.CancelFunc

	mutex      sync.Mutex
	admissions map[string]*verdict.Report // by the tool's name; a signed run never changes, so it is read once
	warm       []*warmTool                // the most recently used last
	unwritten  map[string]*Revocation     // breaches that could not be kept, by their paths
}

// Open starts nothing.
func Open(config Config) *Gateway {
	g := &Gateway{Config: config, admissions: map[string]*verdict.Report{}, unwritten: map[string]*Revocation{}}
	g.life, g.end = context.WithCancel(context.Background())
	return g
}

// Close ends the workers, and any call that they are in.
func (g *Gateway) Close() {
	g.end()
	g.mutex.Lock()
	warm := g.warm
	g.warm = nil
	g.mutex.Unlock()
	for _, tool := range warm {
		tool.retire()
	}
}
