package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway"
	"proofmark/internal/report"
)

const (
	callToolName = "call_tool"
	resultSchema = `{"type": "object", "required": ["result"], "properties": {"result": {"description": "It has passed the tool's contract."}}}`
	anyObject    = `{"type": "object"}`
	// A model or an agent may have written a contract, and every client's model reads what is made of it.
	maxTextLength  = 1000
	maxSchemaBytes = 16 << 10
)

// toolEntry is what an agent is told of one of the project's tools.
type toolEntry struct {
	Name        string            `json:"name,omitempty"`
	State       verdict.ToolState `json:"state"`
	Reason      string            `json:"reason,omitempty"`
	Lane        string            `json:"lane,omitempty"`
	Status      verdict.Status    `json:"status,omitempty"`
	Run         string            `json:"run,omitempty"`
	Description string            `json:"description,omitempty"`
	Schema      json.RawMessage   `json:"input_schema,omitempty"`
}

// entryOf passes on no words of a contract that is not admitted.
func entryOf(tool *gateway.Tool) toolEntry {
	entry := toolEntry{Name: tool.Name, State: tool.State, Lane: tool.Lane, Status: tool.Status, Run: tool.Run}
	if err := tool.Unavailable(); err != nil {
		entry.Reason = clip(err.Error())
		return entry
	}
	words := strings.Join(strings.Fields(tool.Description), " ")
	entry.Description = report.Printable(clip(cmp.Or(words, "The pure function "+tool.Function+".")))
	// The SDK panics at a schema that it cannot read, as with a bound past the largest float. The contract still checks each call.
	var schema map[string]any
	if entry.Schema = tool.Schema; len(tool.Schema) > maxSchemaBytes || json.Unmarshal(tool.Schema, &schema) != nil || schema["type"] != "object" {
		entry.Schema = json.RawMessage(anyObject)
	}
	return entry
}

func (s *server) addListTools() {
	add(s, tool{
		name: "list_tools", title: "List the project's verified tools",
		output: json.RawMessage(`{"type": "object", "required": ["tools"], "properties": {"tools": {"type": "array", "items": ` + embedded("admitted.json") + `}}}`),
	}, func(ctx context.Context, _ struct{}, _ *progress) (any, error) {
		tools, err := s.Tools.List(ctx)
		entries := []toolEntry{}
		for _, tool := range tools {
			entries = append(entries, entryOf(tool))
		}
		return map[string]any{"tools": entries}, err
	})
}

type callArguments struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

func (s *server) addCallTool() {
	add(s, tool{
		name: callToolName, title: "Call a verified tool", output: json.RawMessage(resultSchema), usesNetwork: true, adds: true,
		parameters: []parameter{{name: "name", required: true}, {name: "arguments", kind: fields}},
	}, func(ctx context.Context, a callArguments, _ *progress) (any, error) { return s.callTool(ctx, a) })
}

// callTool takes no turn, so it never waits behind a check.
func (s *server) callTool(ctx context.Context, a callArguments) (any, error) {
	if len(a.Arguments) == 0 || string(a.Arguments) == "null" {
		a.Arguments = json.RawMessage("{}")
	}
	result, err := s.Tools.Call(ctx, a.Name, a.Arguments)
	return map[string]json.RawMessage{"result": result}, err
}

func clip(text string) string {
	if start := fmt.Sprintf("%.*s", maxTextLength, text); len(start) < len(text) {
		return start + "…"
	}
	return text
}
