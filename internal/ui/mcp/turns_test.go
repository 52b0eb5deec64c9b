package mcp

import (
	"context"
	"errors"
	"runtime"
	"testing"

	"proofmark/internal/core/verdict"
)

func TestTurns(t *testing.T) {
	turns, quiet := newTurns(1, 1), &progress{}
	never := func() (*verdict.Report, error) { return nil, errors.New("it ran out of turn") }
	_, _ = turns.take(t.Context(), quiet, func() (*verdict.Report, error) {
		ctx, leave := context.WithCancel(t.Context())
		left := make(chan error)
		go func() {
			_, err := turns.take(ctx, quiet, never)
			left <- err
		}()
		for turns.waiting.Load() == 0 {
			runtime.Gosched()
		}
		if _, err := turns.take(t.Context(), quiet, never); err == nil || err.Error() != "1 calls are waiting already; try again when some have ended" {
			t.Errorf("one too many got %v", err)
		}
		leave()
		if err := <-left; !errors.Is(err, context.Canceled) {
			t.Errorf("one that left got %v", err)
		}
		return nil, nil
	})
	if len(turns.running) != 0 || turns.waiting.Load() != 0 {
		t.Error("a place was not given back")
	}
}
