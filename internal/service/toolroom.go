package service

import (
	"context"
	"slices"
	"sync"

	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway"
	"proofmark/internal/gateway/broker"
	"proofmark/internal/verify"
)

// ToolPolicy is the operator's. No request can change any of it.
type ToolPolicy struct {
	Imports []string      // that a tool may use, besides the default ones
	Grants  broker.Grants // of which a lane's tool gets those that its lane uses
	// ApprovesPure admits a tool with no grants on a contract that the operator has not read.
	ApprovesPure bool
	Broker       broker.Options
}

// Toolroom admits tools to a project's gateway, and has all else that agents' tools keep running between calls. It is safe for concurrent use.
type Toolroom struct {
	*gateway.Gateway
	Desk   *Desk
	Policy ToolPolicy
	Lean   *LeanDesk

	registering sync.Mutex
}

// OpenToolroom starts nothing. The caller closes it.
func (d *Desk) OpenToolroom(policy ToolPolicy) *Toolroom {
	return &Toolroom{Desk: d, Policy: policy, Lean: d.OpenLeanDesk(), Gateway: gateway.Open(gateway.Config{
		Root: d.Root, Sealed: d.sealed, Broker: policy.Broker,
		Signed: func(ctx context.Context, id string) (*verdict.Report, error) {
			run, err := d.Find(ctx, id, nil) // a key that is trusted to show runs may not hand out this user's files
			if err != nil {
				return nil, err
			}
			return run.Report, nil
		},
	})}
}

// Close ends every process that was kept warm.
func (r *Toolroom) Close() {
	r.Gateway.Close()
	r.Lean.Close()
}

// Invariants are those that every tool's code is held to.
func (p ToolPolicy) Invariants() *verdict.Invariants {
	invariants := verify.DefaultInvariants()
	invariants.Imports = slices.Compact(slices.Sorted(slices.Values(slices.Concat(invariants.Imports, p.Imports))))
	return invariants
}
