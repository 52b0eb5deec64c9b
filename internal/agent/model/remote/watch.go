package remote

import (
	"context"
	"fmt"
	"io"
	"time"
)

// SilenceError is a service that sent nothing for too long.
type SilenceError struct{ For time.Duration }

func (e *SilenceError) Error() string { return fmt.Sprintf("it sent nothing for %s", e.For) }

// watch cancels a call that has gone silent. A deadline would also end one that is slow but alive.
type watch struct {
	parent, ctx context.Context
	cancel      context.CancelCauseFunc
	timer       *time.Timer
	limit       time.Duration
}

func newWatch(parent context.Context, limit time.Duration) *watch {
	ctx, cancel := context.WithCancelCause(parent)
	return &watch{parent, ctx, cancel, time.AfterFunc(limit, func() { cancel(&SilenceError{limit}) }), limit}
}

func (w *watch) restart() { w.timer.Reset(w.limit) }
func (w *watch) pause()   { w.timer.Stop() }

func (w *watch) end() {
	w.pause()
	w.cancel(nil)
}

// why is nil unless the call was cancelled, by its caller or for its silence.
func (w *watch) why() error {
	if err := w.parent.Err(); err != nil {
		return err
	}
	return context.Cause(w.ctx)
}

type watched struct {
	body  io.ReadCloser
	watch *watch
}

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.body.Read(p)
	if n > 0 {
		w.watch.restart()
	}
	if why := w.watch.why(); err != nil && why != nil {
		err = why
	}
	return n, err
}

func (w *watched) Close() error {
	defer w.watch.end()
	return w.body.Close()
}
