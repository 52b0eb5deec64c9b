package api

import (
	"context"
	"encoding/json"

	"proofmark/internal/core/verdict"
	"proofmark/internal/service"
	"proofmark/internal/service/jobs"
	"proofmark/internal/ui/mcp"
	"proofmark/internal/verify"
)

const mcpPath = "/mcp"

// addMCP is not in the OpenAPI document, since MCP describes itself.
func (s *server) addMCP() {
	s.mux.Handle(mcpPath, mcp.Handler(mcp.Config{Desk: s.Desk, Settings: s.Settings, Version: s.Desk.Version, Keys: s.Keys, Tools: s.tools, Fill: s.fill}))
}

// fill puts a tool's order through the queue.
func (s *server) fill(ctx context.Context, order service.Order, listener service.Listener) (*verdict.Report, error) {
	run, _, err := s.submit(ctx, order, "")
	var stored json.RawMessage
	if err == nil {
		s.relay(ctx, run.ID, listener)
		stored, err = s.await(ctx, run.ID, false)
	}
	if err != nil {
		answer, private := problemOf(ctx, err)
		if private != nil {
			s.Logger.Error("a tool's call failed", "error", private)
		}
		return nil, answer
	}
	var report verdict.Report
	return &report, json.Unmarshal(stored, &report)
}

// relay leaves it to await to say why the events ended.
func (s *server) relay(ctx context.Context, id string, listener service.Listener) {
	ctx, stop := s.whileWorthWaiting(ctx, id)
	defer stop()
	for event, err := range s.Queue.Events(ctx, id, 0) {
		if err != nil {
			return
		}
		switch event.Kind {
		case jobs.EventState:
			var run jobs.Run
			if json.Unmarshal(event.Data, &run) == nil && !run.State.Ended() {
				listener.Events.Send(verdict.Event{Kind: verdict.EventStage, Text: string(run.State) + " as run " + id})
			}
		case jobs.EventProgress:
			var progress verify.Progress
			if json.Unmarshal(event.Data, &progress) == nil && listener.Progress != nil {
				listener.Progress(progress)
			}
		default:
			var step verdict.Event
			if json.Unmarshal(event.Data, &step) == nil && step.Kind != "" {
				listener.Events.Send(step)
			}
		}
	}
}
