package gateway

import (
	"context"
	"encoding/json"
	"os"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/verify"
)

const (
	breachSchema   = "proofmark.tool.breach/v1"
	breachesFolder = "tool-breaches"
)

// storedBreach is filed by the hashes of the contract and the code, so it outlives a name.
type storedBreach struct {
	stamp
	Tool           string          `json:"tool"`
	Run            string          `json:"run"`
	At             time.Time       `json:"at"`
	Reason         string          `json:"reason"`
	Arguments      json.RawMessage `json:"arguments"`
	Counterexample verdict.Witness `json:"counterexample"` // the same, as a search takes them
}

func (g *Gateway) breachPath(pin Pin) string {
	return g.path(breachesFolder, pin.ContractSHA256, pin.CodeSHA256+".json")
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

// keepBreach revokes a tool. If that cannot be written, it holds at least in this process.
func (g *Gateway) keepBreach(tool *Tool, arguments json.RawMessage, seen verify.Observation) error {
	breach := storedBreach{stamp{breachSchema}, tool.Name, tool.Run, time.Now().UTC(), "it broke its contract in a call: " + seen.Reason, arguments, seen.Witness}
	err := g.writeJSON(g.breachPath(tool.Pin), breach)
	if err != nil {
		g.mutex.Lock()
		g.unwritten[g.breachPath(tool.Pin)] = &Revocation{breach.At, breach.Reason, true}
		g.mutex.Unlock()
	}
	return err
}

func (g *Gateway) breaches(contractSHA256 string) (all []storedBreach, err error) {
	entries, err := os.ReadDir(g.path(breachesFolder, contractSHA256))
	if isAbsent(err) {
		return nil, nil
	}
	for _, entry := range entries {
		var breach storedBreach
		if readJSON(g.path(breachesFolder, contractSHA256, entry.Name()), breachSchema, &breach) == nil {
			all = append(all, breach)
		}
	}
	return all, err
}

// Counterexamples are the real inputs on which any code has broken a contract.
func (g *Gateway) Counterexamples(contract string) (inputs []verdict.Witness, err error) {
	all, err := g.breaches(verdict.Digest(contract))
	for _, breach := range all {
		inputs = append(inputs, breach.Counterexample)
	}
	return inputs, err
}

// RepeatsBreach reports whether a run's code breaks its contract on one of those inputs. It says nothing of which, or how.
func (g *Gateway) RepeatsBreach(ctx context.Context, report *verdict.Report) (bool, error) {
	all, err := g.breaches(PinOf(report).ContractSHA256)
	if err != nil || len(all) == 0 {
		return false, err
	}
	monitor, err := g.monitorOf(ctx, ctx, report)
	if err != nil {
		return false, err
	}
	defer monitor.Close()
	for _, breach := range all {
		if monitor.Call(ctx, breach.Arguments).Kind == verify.Breached {
			return true, nil
		}
	}
	return false, ctx.Err()
}
