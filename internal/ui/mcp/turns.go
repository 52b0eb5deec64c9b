package mcp

import (
	"context"
	"fmt"
	"sync/atomic"

	"proofmark/internal/core/verdict"
)

// turns bounds the runs that this process does itself.
type turns struct {
	running    chan struct{}
	waiting    atomic.Int64
	maxWaiting int // 0 is no limit
}

func newTurns(slots, maxWaiting int) *turns {
	return &turns{running: make(chan struct{}, slots), maxWaiting: maxWaiting}
}

func (t *turns) take(ctx context.Context, progress *progress, work func() (*verdict.Report, error)) (report *verdict.Report, err error) {
	err = t.hold(ctx, progress, func() error {
		report, err = work()
		return err
	})
	return report, err
}

func (t *turns) hold(ctx context.Context, progress *progress, work func() error) error {
	select {
	case t.running <- struct{}{}:
	default:
		if err := t.wait(ctx, progress); err != nil {
			return err
		}
	}
	defer func() { <-t.running }()
	return work()
}

func (t *turns) wait(ctx context.Context, progress *progress) error {
	defer t.waiting.Add(-1)
	if waiting := t.waiting.Add(1); t.maxWaiting > 0 && waiting > int64(t.maxWaiting) {
		return fmt.Errorf("%d calls are waiting already; try again when some have ended", t.maxWaiting)
	}
	progress.say("waiting for a free core")
	select {
	case t.running <- struct{}{}:
		progress.say(startedMessage)
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
