package lang

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"proofmark/internal/core/value"
	"proofmark/internal/sandbox"
)

// A message is four bytes of length and an encoded value. A reply is the tuple (state, records).
const (
	replyMore = iota // more records follow
	replyDone
	replyAsk // the worker waits for an answer to its one record
)

const (
	maxFrameBytes = 2 * value.MaxBytes
	maxReplyBytes = 4 * value.MaxBytes // of all the frames that answer one request
	watchInterval = 20 * time.Millisecond
	exitGrace     = time.Second // for a worker that has closed its pipe to finish dying
)

// ErrSilent is returned when a worker was killed for not answering in time.
var ErrSilent = errors.New("it did not answer in time")

// Broke starts the words for a crash that is a fault of proofmark's own, unless the code under test caused it.
const Broke = "its worker broke with "

// Died is the class of an Exception that stands for a Crash, so that a Program can say whether that met an obstacle.
const Died = "_died"

// Crash is the end of a worker that died or broke the protocol.
type Crash struct{ How string }

func (c *Crash) Error() string { return c.How }

// Worker is a sandboxed process that answers requests. All that it sends is untrusted.
type Worker struct {
	// Explain, if set, may know more of how the process ended than its status says. It returns "" if not.
	Explain func(sandbox.Exit) string

	ctx     context.Context
	process *sandbox.Process
	replies *bufio.Reader
	buffer  []byte
	room    int // bytes that the current reply may still take
	clock   atomic.Pointer[Clock]

	patience atomic.Int64 // how long it may stay silent; 0 while nothing is asked of it
	beats    atomic.Int64
	killedBy atomic.Pointer[error]
	asked    chan struct{} // wakes the watcher
	closed   chan struct{}
}

// Connect sends a new process its greeting, and waits until it is ready. A greeting is large and serves
// many workers, so it comes encoded, and goes as it is with no length before it.
func Connect(ctx context.Context, process *sandbox.Process, clock *Clock, greeting []byte) (*Worker, error) {
	w := &Worker{ctx: ctx, process: process, replies: bufio.NewReaderSize(process.Stdout, 64<<10), closed: make(chan struct{})}
	w.asked = make(chan struct{}, 1)
	w.RunOn(clock)
	go w.watch()
	if _, err := w.ask(greeting); err != nil {
		if crash := (*Crash)(nil); errors.As(err, &crash) {
			stderr := strings.Split(strings.TrimSpace(process.Wait().Stderr), "\n")
			return nil, fmt.Errorf("a worker could not start in the sandbox (%v: %s); run `proofmark doctor`", crash, stderr[len(stderr)-1]) //nolint:errorlint // not the candidate's crash
		}
		return nil, err
	}
	return w, nil
}

// RunOn puts the worker under a budget.
func (w *Worker) RunOn(clock *Clock) { w.clock.Store(clock) }

// Close ends the worker.
func (w *Worker) Close() {
	select {
	case <-w.closed:
	default:
		close(w.closed)
		w.process.Kill()
		w.process.Wait()
	}
}

// watch kills the worker when it has been silent too long or the budget has run out.
func (w *Worker) watch() {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	var silence, waited time.Duration
	beats, last := int64(-1), time.Now()
	for {
		select {
		case <-w.closed:
			return
		case <-ticker.C:
		}
		// A late tick means that proofmark itself was held up, which is not the worker's doing.
		passed, queued := min(time.Since(last), 2*watchInterval), w.process.Waited()-waited
		last, waited = time.Now(), waited+queued
		patience := time.Duration(w.patience.Load())
		if patience != 0 { // an idle worker's wait holds nothing up
			w.clock.Load().Refund(queued)
		}
		if silence += passed - queued; patience == 0 || beats != w.beats.Load() {
			silence, beats = 0, w.beats.Load()
		}
		switch {
		case patience == 0: // a worker may be kept warm for hours, so watching an idle one must cost nothing
			select {
			case <-w.closed:
			case <-w.asked:
			}
			last = time.Now()
		case silence > patience:
			w.kill(ErrSilent)
		case w.clock.Load().Left() <= 0:
			w.kill(ErrBudget)
		}
	}
}

func (w *Worker) kill(why error) {
	w.killedBy.CompareAndSwap(nil, &why)
	w.process.Kill()
}

// Ask sends a request and gathers its records, within what is left of the budget.
func (w *Worker) Ask(request value.Value) ([]value.Value, error) { return w.ask(w.frame(request)) }

func (w *Worker) ask(request []byte) ([]value.Value, error) {
	var all []value.Value
	err := w.exchange(request, w.clock.Load().Budget()+time.Second, nil, func(records []value.Value) error {
		if all != nil {
			return errors.New("a second reply")
		}
		all = records
		return nil
	})
	return all, err
}

// answerer answers what a worker asks in the middle of a request.
type answerer func(question value.Value) (value.Value, error)

// exchange sends a request and hands each reply's records to take. After an error the worker is closed.
func (w *Worker) exchange(request []byte, patience time.Duration, answer answerer, take func([]value.Value) error) (err error) {
	defer func() {
		if w.patience.Store(0); err != nil {
			w.Close()
		}
	}()
	if err := w.send(request, patience); err != nil {
		return err
	}
	for {
		reply, err := w.receive()
		if err != nil {
			return err
		}
		state, records := reply.At(0).Int.Int(), reply.At(1).Items
		switch {
		case state == replyAsk && answer != nil:
			w.patience.Store(0)
			var answered value.Value
			if answered, err = answer(reply.At(1).At(0)); err == nil {
				err = w.send(w.frame(answered), patience)
			}
		case reply.At(0).Kind != value.Int || reply.At(1).Kind != value.List || state != replyMore && state != replyDone:
			err = corrupted(errors.New("an unknown kind of reply"))
		case len(records) == 1 && records[0].Get("broken").Kind == value.Str:
			err = &Crash{Broke + records[0].Get("broken").Text}
		case len(records) > 0:
			err = corrupted(take(records))
		}
		if err != nil || state == replyDone {
			return err
		}
	}
}

func corrupted(cause error) error {
	if cause == nil {
		return nil
	}
	return &Crash{fmt.Sprintf("it corrupted the channel to proofmark (%v)", cause)}
}

// frame is good until the next message is framed or received.
func (w *Worker) frame(message value.Value) []byte {
	w.buffer = message.Append(append(w.buffer[:0], 0, 0, 0, 0))
	binary.LittleEndian.PutUint32(w.buffer, uint32(len(w.buffer)-4))
	return w.buffer
}

func (w *Worker) send(message []byte, patience time.Duration) error {
	w.room = maxReplyBytes
	w.beats.Add(1)
	w.patience.Store(int64(patience))
	select {
	case w.asked <- struct{}{}:
	default:
	}
	if _, err := w.process.Stdin.Write(message); err != nil {
		return w.explainEnd()
	}
	return nil
}

func (w *Worker) receive() (value.Value, error) {
	var header [4]byte
	if _, err := io.ReadFull(w.replies, header[:]); err != nil {
		return value.Value{}, w.explainEnd()
	}
	size := int(binary.LittleEndian.Uint32(header[:]))
	if w.room -= size; size > maxFrameBytes || w.room < 0 {
		return value.Value{}, corrupted(errors.New("a reply is too long"))
	}
	if cap(w.buffer) < size {
		w.buffer = make([]byte, size)
	}
	if _, err := io.ReadFull(w.replies, w.buffer[:size]); err != nil {
		return value.Value{}, w.explainEnd()
	}
	w.beats.Add(1)
	reply, err := value.Encoded(w.buffer[:size]).Decode()
	return reply, corrupted(err)
}

// explainEnd says why the pipe to the worker closed.
func (w *Worker) explainEnd() error {
	w.patience.Store(0)
	lingering := time.AfterFunc(exitGrace, func() { w.kill(&Crash{"it closed the channel to proofmark"}) })
	defer lingering.Stop()
	exit := w.process.Wait()
	switch why := w.killedBy.Load(); {
	case w.ctx.Err() != nil:
		return w.ctx.Err()
	case why != nil:
		return *why
	case exit.Limit != "":
		return &Crash{"the sandbox ended it: " + exit.Limit}
	case w.Explain != nil && w.Explain(exit) != "":
		return &Crash{w.Explain(exit)}
	case exit.Signal != "":
		return &Crash{"the process died of " + exit.Signal}
	default:
		return &Crash{fmt.Sprintf("the process exited with status %d", exit.Code)}
	}
}
