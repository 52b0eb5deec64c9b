// Package mcp offers proofmark's tools to agents by the Model Context Protocol, on stdio and over HTTP. It decides nothing.
package mcp

import (
	"context"
	"runtime"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/project"
	"proofmark/internal/service"
)

// maxMessageBytes leaves room for the protocol's envelope around an order.
const maxMessageBytes = service.MaxOrderBytes + 64<<10

// Config is what a server works with.
type Config struct {
	Desk *service.Desk
	// Settings are those that the desk was opened with. Where its options differ from them, the operator chose.
	Settings project.Settings
	Version  string
	Keys     []ledger.PublicKey // trusted besides the user's own
	// Tools admits and calls the project's own tools, and keeps Lean warm. If it is nil, neither kind is offered.
	Tools *service.Toolroom
	// Fill returns a recorded report. If it is nil, orders are filled at the desk.
	Fill func(context.Context, service.Order, service.Listener) (*verdict.Report, error)
}

// server keeps the protocol's side for as long as it lives, so a tool may be added to that at any time.
type server struct {
	Config
	protocol *sdk.Server
	turns    *turns
	offered  offered
}

func newServer(config Config, maxWaiting int) *server {
	s := &server{Config: config, turns: newTurns(runtime.GOMAXPROCS(0), maxWaiting)}
	s.protocol = sdk.NewServer(&sdk.Implementation{Name: "proofmark", Title: "Proofmark", Version: config.Version}, &sdk.ServerOptions{
		Instructions: embedded("instructions.md"),
		Capabilities: &sdk.ServerCapabilities{}, // leaves out logging; that of tools is inferred
	})
	s.addCheck()
	s.addDiff()
	s.addFix()
	s.addEvidence()
	if s.Tools != nil {
		s.addLean()
		s.addRequestTool()
		s.addListTools()
		s.addCallTool()
		s.offerAdmitted()
	}
	return s
}

func (s *server) fill(ctx context.Context, order service.Order, progress *progress) (*verdict.Report, error) {
	if err := s.Desk.Validate(order); err != nil {
		return nil, err
	}
	if s.Fill != nil {
		return s.Fill(ctx, order, progress.listener())
	}
	return s.turns.take(ctx, progress, func() (*verdict.Report, error) {
		report, err := s.Desk.Fill(ctx, order, progress.listener())
		if err != nil {
			return nil, err
		}
		return report, s.Desk.Record(ctx, report)
	})
}
