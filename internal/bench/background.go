package bench

import (
	"context"
	"fmt"
	"sync"
	"time"

	"proofmark/internal/lang/python"
	"proofmark/internal/service"
	"proofmark/internal/verify"
)

// State is how far a Background is.
type State string

// The states. The zero one is before the first start.
const (
	Running   State = "running"
	Done      State = "done"
	Cancelled State = "cancelled"
	Broken    State = "error"
)

// Progress describes a Background's last bench.
type Progress struct {
	State       State
	Done, Cases int
	Case        string // that is being checked
	Record      string // the name under which it was kept
	Problem     error
}

// Background runs one bench at a time in a server's own process, and keeps its scorecard. It is safe for concurrent use.
type Background struct {
	Desk *service.Desk

	mutex    sync.Mutex
	progress Progress
	cancel   context.CancelFunc
}

// Start does nothing if a bench is running. The new one ends with the context.
func (b *Background) Start(ctx context.Context, cases []Case) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.progress.State == Running {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	b.progress, b.cancel = Progress{State: Running, Cases: len(cases)}, cancel
	go func() {
		defer cancel()
		name, err := b.run(ctx, cases)
		b.mutex.Lock()
		defer b.mutex.Unlock()
		switch {
		case err == nil:
			b.progress.State, b.progress.Done, b.progress.Record = Done, len(cases), name
		case ctx.Err() != nil:
			b.progress.State = Cancelled
		default:
			b.progress.State, b.progress.Problem = Broken, err
		}
	}()
}

// Cancel asks a running bench to end, with nothing kept.
func (b *Background) Cancel() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.cancel != nil {
		b.cancel()
	}
}

// Progress never waits for a case.
func (b *Background) Progress() Progress {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.progress
}

func (b *Background) run(ctx context.Context, cases []Case) (name string, err error) {
	defer func() { // it would take the server with it
		if fault := recover(); fault != nil {
			err = fmt.Errorf("proofmark failed on this bench (%.200v); report it as a bug", fault)
		}
	}()
	origin := Origin{Started: time.Now(), Version: b.Desk.Version}
	runner := Runner{Python: b.Desk.Python, Progress: b.advance, Settings: verify.DefaultSettings()}
	if runner.Sandbox, err = b.Desk.Ready(ctx); err != nil {
		return "", err
	}
	if !runner.Sandbox.UsesImage() { // the project's .venv would not be found from a case's folder
		interpreter, err := python.Find(ctx, b.Desk.Python, b.Desk.Root)
		if err != nil {
			return "", err
		}
		runner.Python = interpreter.Path
	}
	card, err := runner.Run(ctx, cases)
	if err != nil {
		return "", err
	}
	return Shelf{b.Desk.Root}.Keep(origin, card)
}

func (b *Background) advance(done int, next Case) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.progress.Done, b.progress.Case = done, next.Name
}
