package service

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"proofmark/internal/core/verdict"
)

// The window is how far a batch runs ahead of a slow line. The lines last one job a minute or so.
const (
	windowLinesPerJob = 1024
	windowBytes       = 32 << 20
)

// Batch says how a stream of JSON Lines is judged.
type Batch struct {
	Jobs int
	// Defaults has the Require, Budget and Seed of a line that gives none.
	Defaults Submission
}

// Tally counts the answers that were written.
type Tally struct {
	Accepted, Failed, Undecided, Errors int
	Unrecorded                          int
	WhyUnrecorded                       string // of the first
}

// Lines is the number of answers.
func (t Tally) Lines() int { return t.Accepted + t.Failed + t.Undecided + t.Errors }

// ExitCode is that of the gravest answer.
func (t Tally) ExitCode() int {
	switch {
	case t.Errors > 0 || t.Lines() == 0:
		return verdict.ExitUsage
	case t.Failed > 0:
		return verdict.ExitFailed
	case t.Undecided > 0:
		return verdict.ExitUndecided
	default:
		return verdict.ExitAccepted
	}
}

func (t *Tally) count(a answer) {
	switch a.exitCode {
	case verdict.ExitAccepted:
		t.Accepted++
	case verdict.ExitFailed:
		t.Failed++
	case verdict.ExitUndecided:
		t.Undecided++
	default:
		t.Errors++
	}
	if a.whyUnrecorded != "" {
		t.Unrecorded++
		t.WhyUnrecorded = cmp.Or(t.WhyUnrecorded, a.whyUnrecorded)
	}
}

// answer is all that is kept of a line while it waits for its turn.
type answer struct {
	text          []byte
	exitCode      int
	whyUnrecorded string
}

// Batch answers each line of in with one line of out, in order. A bad line gets an error line; the
// error returned is the streams' or the context's. After an error, one Read or Write may still be pending.
func (d *Desk) Batch(ctx context.Context, in io.Reader, out io.Writer, batch Batch) (tally Tally, err error) {
	ctx, cancel := context.WithCancel(ctx)
	var jobs sync.WaitGroup
	defer jobs.Wait()
	defer cancel()

	type work struct {
		line batchLine
		done chan answer
	}
	batch.Jobs = max(batch.Jobs, 1)
	pending, w := make(chan work), newWindow(windowLinesPerJob*batch.Jobs, windowBytes)
	for range batch.Jobs {
		jobs.Go(func() {
			for next, ok := receive(ctx, pending); ok; next, ok = receive(ctx, pending) {
				a := d.answer(ctx, next.line, batch.Defaults)
				w.hold(len(a.text))
				next.done <- a
			}
		})
	}
	var unread error
	go func() {
		defer close(w.turns)
		unread = readLines(in, func(line batchLine) bool {
			done := make(chan answer, 1)
			return w.enter(ctx, done) && send(ctx, pending, work{line, done})
		})
	}()

	for turn, ok := receive(ctx, w.turns); ok; turn, ok = receive(ctx, w.turns) {
		a, ok := receive(ctx, turn)
		if !ok {
			break
		}
		if err := write(ctx, out, a.text); err != nil {
			return tally, err
		}
		w.hold(-len(a.text))
		tally.count(a)
	}
	if ctx.Err() != nil {
		return tally, ctx.Err()
	}
	return tally, unread
}

func (d *Desk) answer(ctx context.Context, line batchLine, defaults Submission) answer {
	submission, id, err := line.parse(defaults)
	var report *verdict.Report
	if err == nil {
		report, err = d.Fill(ctx, Order{Kind: KindCheck, Submission: submission}, Listener{})
	}
	if err == nil {
		err = d.Record(ctx, report)
	}
	type origin struct {
		Line    int             `json:"line"`
		InputID json.RawMessage `json:"input_id,omitempty"`
	}
	var text []byte
	if err == nil {
		text, err = jsonLine(struct {
			origin
			*verdict.Report
		}{origin{line.number, id}, report})
	}
	if err == nil {
		return answer{text, report.ExitCode(), report.Ledger.Reason}
	}
	fault, _ := errors.AsType[*FieldError](err)
	text, _ = jsonLine(struct { // the id has been parsed, so all of this can be encoded
		Error string `json:"error"`
		origin
		Field string `json:"field,omitempty"`
	}{err.Error(), origin{line.number, id}, cmp.Or(fault, &FieldError{}).Field})
	return answer{text: text, exitCode: verdict.ExitUsage}
}

func jsonLine(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return text.Bytes(), err
}

// write gives up when ctx ends, since a reader that has stalled would block it for ever.
func write(ctx context.Context, out io.Writer, text []byte) error {
	done := make(chan error, 1)
	go func() {
		_, err := out.Write(text)
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil {
			return fmt.Errorf("cannot write the reports: %w", err)
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
