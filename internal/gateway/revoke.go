package gateway

import (
	"cmp"
	"context"
	"time"

	"proofmark/internal/core/verdict"
)

const revocationSchema = "proofmark.tool.revocation/v1"

// Revocation ends one admission. A later one under the same name is not touched by it.
type Revocation struct {
	At       time.Time `json:"at,omitzero"`
	Reason   string    `json:"reason"`
	IsBreach bool      `json:"breach,omitempty"` // or else it was the operator's choice
}

type storedRevocation struct {
	stamp
	Revocation
}

// revocationPath takes a digest, since the run's id may come from a damaged pin.
func (g *Gateway) revocationPath(tool *Tool) string {
	return g.path(toolsFolder, tool.Name, "revoked-"+verdict.Digest(tool.Run)[:16]+".json")
}

// revocationOf takes a record that it cannot read for a revocation. A breach counts against the same code under any name.
func (g *Gateway) revocationOf(tool *Tool) *Revocation {
	var stored storedRevocation
	if err := readJSON(g.revocationPath(tool), revocationSchema, &stored); err == nil {
		return &stored.Revocation
	} else if !isAbsent(err) {
		return &Revocation{Reason: err.Error()}
	}
	if tool.Report == nil {
		return nil
	}
	return g.BreachOf(tool.Lane, tool.Pin)
}

// Revoke is the operator's. It also declines a tool that waits for approval.
func (g *Gateway) Revoke(ctx context.Context, name, reason string) (*Tool, error) {
	tool, err := g.Find(ctx, name)
	if err != nil || tool.Revocation != nil && !tool.Revocation.IsBreach {
		return tool, err
	}
	revocation := Revocation{At: time.Now().UTC(), Reason: cmp.Or(reason, "the operator revoked it")}
	if err := g.writeJSON(g.revocationPath(tool), storedRevocation{stamp{revocationSchema}, revocation}); err != nil {
		return nil, err
	}
	return g.Find(ctx, name)
}
