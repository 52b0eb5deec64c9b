package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/verify"
)

const (
	breachSchema   = "proofmark.tool.breach/v1"
	breachesFolder = "tool-breaches"
)

// storedBreach is filed by its contract and the hash of its code, so it outlives a name.
type storedBreach struct {
	stamp
	Tool           string          `json:"tool"`
	Run            string          `json:"run"`
	At             time.Time       `json:"at"`
	Reason         string          `json:"reason"`
	Arguments      json.RawMessage `json:"arguments"`
	Counterexample verdict.Witness `json:"counterexample"` // the same, as a search takes them
}

// breachFolder goes by the lane where there is one, as a later release may reword its contract.
func (g *Gateway) breachFolder(lane, contractSHA256 string) string {
	return g.path(breachesFolder, cmp.Or(lane, contractSHA256))
}

func (g *Gateway) breachPath(lane string, pin Pin) string {
	return filepath.Join(g.breachFolder(lane, pin.ContractSHA256), pin.CodeSHA256+".json")
}

// BreachOf is nil unless this very code has broken this contract in a real call.
func (g *Gateway) BreachOf(lane string, pin Pin) *Revocation {
	g.mutex.Lock()
	unwritten := g.unwritten[g.breachPath(lane, pin)]
	g.mutex.Unlock()
	var stored storedBreach
	if err := readJSON(g.breachPath(lane, pin), breachSchema, &stored); isAbsent(err) {
		return unwritten
	} else if err != nil {
		return &Revocation{Reason: "the record of its breach, " + err.Error(), IsBreach: true}
	}
	return &Revocation{stored.At, stored.Reason, true}
}

// keepBreach revokes a tool. If that cannot be written, it holds at least in this process.
func (g *Gateway) keepBreach(tool *Tool, arguments json.RawMessage, seen verify.Observation) error {
	breach := storedBreach{stamp{breachSchema}, tool.Name, tool.Run, time.Now().UTC(), "it broke its contract in a call: " + seen.Reason, arguments, seen.Witness}
	err := g.writeJSON(g.breachPath(tool.Lane, tool.Pin), breach)
	if err != nil {
		g.mutex.Lock()
		g.unwritten[g.breachPath(tool.Lane, tool.Pin)] = &Revocation{breach.At, breach.Reason, true}
		g.mutex.Unlock()
	}
	return err
}

func (g *Gateway) breaches(lane, contract string) (all []storedBreach, err error) {
	folder := g.breachFolder(lane, verdict.Digest(contract))
	entries, err := os.ReadDir(folder)
	if isAbsent(err) {
		return nil, nil
	}
	for _, entry := range entries {
		var breach storedBreach
		if filepath.Ext(entry.Name()) != ".json" { // a write that is under way
			continue
		}
		if err := readJSON(filepath.Join(folder, entry.Name()), breachSchema, &breach); err != nil {
			return nil, fmt.Errorf("a kept counterexample cannot be tried, as %w; restore it, or delete it from %s", err, folder)
		}
		all = append(all, breach)
	}
	return all, err
}

// Counterexamples are the real inputs on which any code has broken a lane's contract, or with no lane this one.
func (g *Gateway) Counterexamples(lane, contract string) (inputs []verdict.Witness, err error) {
	all, err := g.breaches(lane, contract)
	for _, breach := range all {
		inputs = append(inputs, breach.Counterexample)
	}
	return inputs, err
}

// RepeatsBreach reports whether a run's code is wrong, hangs or dies on one of those inputs. It says nothing of which, or how.
func (g *Gateway) RepeatsBreach(ctx context.Context, report *verdict.Report) (bool, error) {
	all, err := g.breaches(report.Tool.Lane, report.Named(verdict.RoleSpec).Content)
	if err != nil || len(all) == 0 {
		return false, err
	}
	monitor, err := g.monitorOf(ctx, ctx, report)
	if err != nil {
		return false, err
	}
	defer monitor.Close()
	for _, breach := range all {
		if kind := monitor.Call(ctx, breach.Arguments).Kind; kind == verify.Breached || kind == verify.Lost {
			return true, ctx.Err()
		}
	}
	return false, ctx.Err()
}
