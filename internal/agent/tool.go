package agent

import (
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/verify"
)

// ToolTask is the Task that asks for a tool: what it is for, if it has no contract yet, and every rule that its code is held to.
func ToolTask(intent, rules string, invariants *verdict.Invariants) (string, error) {
	var task strings.Builder
	err := prompts().ExecuteTemplate(&task, "tool_task.md", map[string]string{
		"Intent": strings.TrimSpace(intent), "Rules": strings.TrimSpace(rules), "Invariants": verify.DescribeInvariants(invariants),
	})
	return task.String(), err
}
