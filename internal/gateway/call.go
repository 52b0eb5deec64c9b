package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway/broker"
	"proofmark/internal/verify"
)

// call is one request to one tool.
type call struct {
	*Gateway
	tool    *Tool
	warm    *warmTool
	outcome Outcome
}

// Call returns a tool's result. A broker.Refusal says why there is none; any other error is this machine's.
func (g *Gateway) Call(ctx context.Context, name string, request json.RawMessage) (result json.RawMessage, err error) {
	began := time.Now()
	tool, err := g.Find(ctx, name)
	if err != nil {
		return nil, err
	}
	log, err := g.openAudit()
	if err != nil {
		return nil, err
	}
	defer log.Close()
	c := &call{Gateway: g, tool: tool, outcome: OutcomeRefused}
	if result, err = c.serve(ctx, request); err == nil {
		c.outcome = OutcomeAnswered
	} else if !errors.As(err, new(broker.Refusal)) {
		c.outcome = OutcomeError
	}
	audited := Audited{began.UTC(), name, tool.Run, c.outcome, len(request), len(result), time.Since(began).Microseconds()}
	if err := audited.appendTo(log); err != nil {
		return nil, err
	}
	return result, err
}

// Unavailable is nil for a tool that may be called, and otherwise a broker.Refusal.
func (t *Tool) Unavailable() error {
	switch t.State {
	case verdict.ToolAdmitted:
		return nil
	case verdict.ToolPending:
		return broker.Refusal(fmt.Sprintf("%s waits for the operator to approve its contract, with `proofmark tool approve %[1]s`", t.Name))
	case verdict.ToolRevoked:
		return broker.Refusal(fmt.Sprintf("%s is revoked (%s); use another tool", t.Name, t.Reason))
	default:
		return broker.Refusal(fmt.Sprintf("%s does not run, since %s; the operator can admit it again", t.Name, t.Reason))
	}
}

func (c *call) serve(ctx context.Context, request json.RawMessage) (result json.RawMessage, err error) {
	if err := c.tool.Unavailable(); err != nil {
		c.outcome = OutcomeUnavailable
		return nil, err
	}
	if c.warm, err = c.take(ctx, c.tool); err != nil {
		return nil, err
	}
	defer c.warm.release()
	if c.tool.Lane == "" {
		return c.run(ctx, request)
	}
	return c.warm.broker.Serve(ctx, request, func(ctx context.Context, arguments map[string]any) (json.RawMessage, error) {
		encoded, err := json.Marshal(arguments)
		if err != nil {
			return nil, err
		}
		return c.run(ctx, encoded)
	})
}

// run has the code answer under its contract's eye.
func (c *call) run(ctx context.Context, arguments json.RawMessage) (json.RawMessage, error) {
	seen := c.warm.monitor.Call(ctx, arguments)
	switch {
	case seen.Kind == verify.Breached:
		c.outcome = OutcomeBreach
		refusal := fmt.Sprintf("%s broke its contract (%s), so its result is withheld and it is revoked", c.tool.Name, seen.Reason)
		if err := c.keepBreach(c.tool, arguments, seen); err != nil {
			refusal += ", but only in this process: " + err.Error()
		}
		return nil, broker.Refusal(refusal)
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case seen.Kind == verify.Lost:
		c.outcome = OutcomeLost
		return nil, broker.Refusal(seen.Reason)
	case seen.Kind != verify.Answered:
		return nil, broker.Refusal(seen.Reason)
	}
	if revocation := c.revocationOf(c.tool); revocation != nil { // while this call waited or ran
		c.outcome, c.tool.State, c.tool.Reason = OutcomeUnavailable, verdict.ToolRevoked, revocation.Reason
		return nil, c.tool.Unavailable()
	}
	return seen.Result, nil
}
