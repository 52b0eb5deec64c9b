package agent

import "strings"

// ToolTask is the Task that asks for a tool: what it is for, if it has no contract yet, or the rules of its lane.
func ToolTask(intent, rules string) (string, error) {
	var task strings.Builder
	err := prompts().ExecuteTemplate(&task, "tool_task.md", map[string]string{"Intent": strings.TrimSpace(intent), "Rules": strings.TrimSpace(rules)})
	return task.String(), err
}
