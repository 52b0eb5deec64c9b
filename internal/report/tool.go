package report

import (
	"cmp"
	"strings"

	"proofmark/internal/core/verdict"
)

// isRefused also covers a tool that passed its check and was not admitted.
func isRefused(r *verdict.Report) bool {
	return !r.Accepted || r.Tool != nil && r.Tool.State != verdict.ToolAdmitted
}

// toolOutcome says what became of a tool whose code did not fail.
func toolOutcome(r *verdict.Report) string {
	switch tool := r.Tool; tool.State {
	case verdict.ToolAdmitted:
		return "admitted as " + tool.Name + ", with " + cmp.Or(strings.Join(tool.GrantList(), " "), "no grant, so it can touch nothing")
	case verdict.ToolPending:
		return tool.Name + " waits for approval; read its contract with " + ShellCommand(program, "tool", "show", tool.Name) +
			", then: " + ShellCommand(program, "tool", "approve", tool.Name)
	default:
		return "not admitted: " + Clip(cmp.Or(tool.Reason, requirement(r)), reasonLength)
	}
}
