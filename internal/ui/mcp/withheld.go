package mcp

import "proofmark/internal/core/verdict"

const withheldNote = "This run tried the input of a real call that broke its contract. That may hold what is not yours to see, " +
	"so only statuses are given. The operator can read the whole run."

// mayQuoteACall reports whether a tool's run, or a replay of one, was given the input of a breach. That holds what the broker
// or another caller put in, and a reason or a counterexample could repeat it. The service gives none to a model, whose
// run has only its own attempts' counterexamples as earlier ones.
func mayQuoteACall(r *verdict.Report) bool {
	return r.Settings.Invariants != nil && r.Agent == nil && len(r.Recipe.Earlier) > 0
}

// statusesOnly copies what no input has a part in, so a new field is left out until it is named here.
func statusesOnly(r *verdict.Report) *verdict.Report {
	bare := &verdict.Report{
		Schema: r.Schema, ID: r.ID, Accepted: r.Accepted, Status: r.Status, Tool: r.Tool, Settings: r.Settings, Started: r.Started, Seconds: r.Seconds,
		Notes: []string{withheldNote},
	}
	for _, claim := range r.Claims {
		bare.Claims = append(bare.Claims, verdict.Claim{Subject: claim.Subject, Name: claim.Name, Kind: claim.Kind, Status: claim.Status, Method: claim.Method})
	}
	return bare
}
