package mcp

import (
	"context"
	"encoding/json"
	"slices"

	"proofmark/internal/service"
)

// reportSchema describes what a reader needs of a report. It closes no object, so a new field is never invalid.
func reportSchema() json.RawMessage { return json.RawMessage(embedded("report.json")) }

func (s *server) addCheck() {
	add(s, tool{
		name: "check", title: "Check code against a spec", output: reportSchema(),
		parameters: slices.Concat([]parameter{{name: "code", required: true}, {name: "spec", required: true}}, languageParameters(),
			[]parameter{{name: "strength", kind: flag}}, judgingParameters()),
	}, func(ctx context.Context, submission service.Submission, progress *progress) (any, error) {
		return s.fill(ctx, service.Order{Kind: service.KindCheck, Submission: submission}, progress)
	})
}
