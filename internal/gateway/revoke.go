package gateway

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"proofmark/internal/core/verdict"
)

const (
	revocationSchema = "proofmark.tool.revocation/v1"
	breachSchema     = "proofmark.tool.breach/v1"
	breachesFolder   = "tool-breaches"
)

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

// storedBreach is filed by the hashes of the contract and the code, so it outlives a name.
type storedBreach struct {
	stamp
	Tool           string          `json:"tool"`
	Run            string          `json:"run"`
	At             time.Time       `json:"at"`
	Reason         string          `json:"reason"`
	Counterexample verdict.Witness `json:"counterexample"`
}

// revocationPath takes a digest, since the run's id may come from a damaged pin.
func (g *Gateway) revocationPath(tool *Tool) string {
	return g.path(toolsFolder, tool.Name, "revoked-"+verdict.Digest(tool.Run)[:16]+".json")
}

func (g *Gateway) breachPath(pin Pin) string {
	return g.path(breachesFolder, pin.ContractSHA256, pin.CodeSHA256+".json")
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
	return g.BreachOf(tool.Pin)
}

// BreachOf is nil unless this very code has broken this contract in a real call.
func (g *Gateway) BreachOf(pin Pin) *Revocation {
	g.mutex.Lock()
	unwritten := g.unwritten[g.breachPath(pin)]
	g.mutex.Unlock()
	var stored storedBreach
	if err := readJSON(g.breachPath(pin), breachSchema, &stored); isAbsent(err) {
		return unwritten
	} else if err != nil {
		return &Revocation{Reason: "the record of its breach, " + err.Error(), IsBreach: true}
	}
	return &Revocation{stored.At, stored.Reason, true}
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

// keepBreach revokes a tool. If that cannot be written, it holds at least in this process.
func (g *Gateway) keepBreach(tool *Tool, reason string, input verdict.Witness) error {
	breach := storedBreach{stamp{breachSchema}, tool.Name, tool.Run, time.Now().UTC(), "it broke its contract in a call: " + reason, input}
	err := g.writeJSON(g.breachPath(tool.Pin), breach)
	if err != nil {
		g.mutex.Lock()
		g.unwritten[g.breachPath(tool.Pin)] = &Revocation{breach.At, breach.Reason, true}
		g.mutex.Unlock()
	}
	return err
}

// Counterexamples are the real inputs on which any code has broken a contract.
func (g *Gateway) Counterexamples(contract string) (inputs []verdict.Witness, err error) {
	folder := verdict.Digest(contract)
	entries, err := os.ReadDir(g.path(breachesFolder, folder))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		var breach storedBreach
		if readJSON(g.path(breachesFolder, folder, entry.Name()), breachSchema, &breach) == nil {
			inputs = append(inputs, breach.Counterexample)
		}
	}
	return inputs, err
}
