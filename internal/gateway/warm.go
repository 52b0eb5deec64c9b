package gateway

import (
	"context"
	"fmt"
	"slices"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway/broker"
	"proofmark/internal/verify"
)

const (
	// maxWarm bounds the tools whose two interpreters are kept between calls.
	maxWarm = 8
	// maxIdle is short, since watching an idle sandbox still takes a hundredth of a core.
	maxIdle = 2 * time.Minute
)

// warmTool is one admission's workers and broker. It serves one call at a time.
type warmTool struct {
	run       string
	idle      *time.Timer
	turn      chan struct{} // whoever has filled it owns the rest
	isRetired bool
	monitor   *verify.Monitor
	broker    *broker.Broker
}

// take waits for a tool's turn, and starts it if need be. The caller releases it.
func (g *Gateway) take(ctx context.Context, tool *Tool) (*warmTool, error) {
	for g.life.Err() == nil {
		w := g.slotOf(tool.Run)
		select {
		case w.turn <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if w.isRetired {
			w.release()
			continue
		}
		if err := g.start(ctx, w, tool); err != nil {
			w.release()
			return nil, err
		}
		return w, nil
	}
	return nil, g.life.Err()
}

func (g *Gateway) slotOf(run string) *warmTool {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if at := slices.IndexFunc(g.warm, func(other *warmTool) bool { return other.run == run }); at >= 0 {
		w := g.warm[at]
		w.idle.Reset(maxIdle)
		g.warm = append(slices.Delete(g.warm, at, at+1), w)
		return w
	}
	if len(g.warm) == maxWarm {
		go g.warm[0].retire()
		g.warm = slices.Delete(g.warm, 0, 1)
	}
	w := &warmTool{run: run, turn: make(chan struct{}, 1)}
	w.idle = time.AfterFunc(maxIdle, func() { g.cool(w) })
	g.warm = append(g.warm, w)
	return w
}

func (g *Gateway) cool(w *warmTool) {
	g.mutex.Lock()
	g.warm = slices.DeleteFunc(g.warm, func(other *warmTool) bool { return other == w })
	g.mutex.Unlock()
	w.retire()
}

// start runs the signed sources, so no edit between the pin's check and here can matter.
func (g *Gateway) start(ctx context.Context, w *warmTool, tool *Tool) (err error) {
	if w.broker == nil && tool.Lane != "" {
		if w.broker, err = broker.New(tool.Lane, tool.Grants, g.Broker); err != nil {
			return err
		}
	}
	if w.monitor == nil {
		w.monitor, err = g.monitorOf(ctx, g.life, tool.Report)
	}
	return err
}

// monitorOf gives workers that end with life.
func (g *Gateway) monitorOf(ctx, life context.Context, report *verdict.Report) (*verify.Monitor, error) {
	request, err := g.Sealed(ctx)
	if err != nil {
		return nil, err
	}
	request.Settings = report.Settings
	request.Submitted = &verify.Submitted{Code: report.Named(verdict.RoleCandidate).Content, Spec: report.Named(verdict.RoleSpec).Content}
	monitor, err := verify.OpenMonitor(life, request, report.Tool.Function)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be started: %w", report.Tool.Name, err)
	}
	return monitor, nil
}

func (w *warmTool) release() { <-w.turn }

// retire waits for the call that is under way.
func (w *warmTool) retire() {
	w.turn <- struct{}{}
	defer w.release()
	if w.isRetired {
		return
	}
	w.isRetired = true
	if w.monitor != nil {
		w.monitor.Close()
	}
	if w.broker != nil {
		w.broker.Close()
	}
}
