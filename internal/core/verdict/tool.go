package verdict

import (
	"encoding/json"
	"maps"
	"slices"
)

// Tool is the record of a run that asked for a tool's admission. It is signed with the run, so the gateway takes a tool's grants from here alone.
type Tool struct {
	Name        string              `json:"name"`
	State       ToolState           `json:"state"`
	Reason      string              `json:"reason,omitempty"` // why it is not admitted, where no claim says so
	Lane        string              `json:"lane,omitempty"`   // empty for a pure tool with a contract of its own
	Function    string              `json:"function,omitempty"`
	Description string              `json:"description,omitempty"`
	Schema      json.RawMessage     `json:"schema,omitempty"` // of a request
	Grants      map[string][]string `json:"grants,omitempty"`
	ByAgent     bool                `json:"by_agent,omitempty"` // an agent asked for it, and not the operator
	Approves    string              `json:"approves,omitempty"` // the run whose contract the operator approved
}

// ToolState says whether a tool may be called.
type ToolState string

// A run ends in one of the first three. The others come only later.
const (
	ToolAdmitted ToolState = "admitted"
	ToolPending  ToolState = "pending" // its contract waits for the operator's approval
	ToolRefused  ToolState = "refused"
	ToolRevoked  ToolState = "revoked"
	ToolBroken   ToolState = "broken" // its files or its ledger entry are not as they were pinned
)

// GrantList has each grant as the operator would write it, in order.
func (t Tool) GrantList() (pairs []string) {
	for _, key := range slices.Sorted(maps.Keys(t.Grants)) {
		for _, value := range t.Grants[key] {
			pairs = append(pairs, key+"="+value)
		}
	}
	return pairs
}
