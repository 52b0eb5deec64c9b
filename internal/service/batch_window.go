package service

import (
	"context"
	"sync/atomic"
)

// window bounds the answers that wait for their turn, in number and in bytes. One goroutine enters it.
type window struct {
	turns    chan chan answer
	held     atomic.Int64
	maxBytes int64
	changed  chan struct{}
}

func newWindow(lines int, maxBytes int64) *window {
	return &window{turns: make(chan chan answer, lines), maxBytes: maxBytes, changed: make(chan struct{}, 1)}
}

// enter waits for room, and gives a line the next turn. It fails only if ctx ends.
func (w *window) enter(ctx context.Context, turn chan answer) bool {
	for w.held.Load() > w.maxBytes {
		if _, ok := receive(ctx, w.changed); !ok {
			return false
		}
	}
	return send(ctx, w.turns, turn)
}

func (w *window) hold(bytes int) {
	w.held.Add(int64(bytes))
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// receive yields nothing once ctx has ended, so an answer that was cut short is never taken for one.
func receive[T any](ctx context.Context, from <-chan T) (item T, ok bool) {
	select {
	case item, ok = <-from:
	case <-ctx.Done():
	}
	return item, ok && ctx.Err() == nil
}

func send[T any](ctx context.Context, to chan<- T, item T) bool {
	select {
	case to <- item:
		return true
	case <-ctx.Done():
		return false
	}
}
