package session

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"

	"proofmark/internal/lean"
)

const (
	answerMark    = "proofmark "
	longestAnswer = 64 << 20
	// grace is how long Lean has to notice that its time is over, before it is killed.
	grace = 2 * time.Second
)

// Fields are the arguments of a request.
type Fields map[string]any

// Reply says how a request went.
type Reply struct {
	Failure    string // Lean's error, or why it was stopped; empty on success
	Heartbeats int    // the work done, in the units of maxHeartbeats
	Lost       bool   // the process ended, and with it all goals but the file's holes

	result json.RawMessage
}

// A process is one run of the driver.
type process struct {
	*lean.Process
	answers chan []byte   // is closed when the output ends
	busy    time.Duration // with requests, so far
}

// stretch lengthens a limit by the share of its time that the process has had to wait for a core.
func (p *process) stretch(limit time.Duration) time.Duration {
	const most = 5
	worked := max(p.busy-p.Waited(), p.busy/most)
	if worked <= 0 {
		return limit
	}
	return time.Duration(float64(limit) * float64(p.busy) / float64(worked))
}

func (s *Session) start(ctx context.Context) error {
	// The process serves many calls, so it must outlive the context of this one.
	started, err := s.base.Run(context.WithoutCancel(ctx), s.job)
	if err != nil {
		return err
	}
	p := &process{Process: started, answers: make(chan []byte)}
	go func() {
		defer close(p.answers)
		lines := bufio.NewScanner(p.Stdout)
		for lines.Buffer(nil, longestAnswer); lines.Scan(); {
			if answer, ok := bytes.CutPrefix(lines.Bytes(), []byte(answerMark)); ok {
				p.answers <- bytes.Clone(answer)
			}
		}
	}()
	s.process = p
	return nil
}

// stop ends the process, and says why it had ended if it already had.
func (s *Session) stop() string {
	p := s.process
	if p == nil {
		return ""
	}
	s.process = nil
	p.Kill()
	for range p.answers { //nolint:revive // lets the reader finish
	}
	exit := p.Wait()
	first, _, _ := strings.Cut(strings.TrimSpace(exit.Stderr), "\n")
	return cmp.Or(exit.Limit, first, "it ended with "+cmp.Or(exit.Signal, fmt.Sprint("status ", exit.Code)))
}

// exchange sends one request to the running process, which it ends if no answer comes in time.
func (s *Session) exchange(ctx context.Context, verb string, fields Fields, limit time.Duration) (Reply, error) {
	p, start := s.process, time.Now()
	defer func() { p.busy += time.Since(start) }()
	limit = p.stretch(limit)
	all := Fields{"Verb": verb, "Milliseconds": limit.Milliseconds()}
	maps.Copy(all, fields)
	request, err := json.Marshal(all)
	if err != nil {
		return Reply{}, err
	}
	go func() { _, _ = p.Stdin.Write(append(request, '\n')) }() // a failure shows as the end of the output
	timer := time.NewTimer(limit + grace)
	defer timer.Stop()
	select {
	case <-ctx.Done():
		s.stop()
		return Reply{}, ctx.Err()
	case <-timer.C:
		s.stop()
		return Reply{Failure: lean.OutOfTime, Lost: true}, nil
	case line := <-p.answers:
		var answer struct {
			Reply
			Result json.RawMessage
		}
		if json.Unmarshal(line, &answer) != nil {
			return Reply{Failure: "Lean stopped: " + s.stop(), Lost: true}, nil
		}
		answer.result = answer.Result
		return answer.Reply, nil
	}
}

// Call sends a request about the loaded file, and decodes the result unless the Reply has a Failure.
// If the last request cost the process, it first starts another and loads the file again.
func (s *Session) Call(ctx context.Context, verb string, fields Fields, limit time.Duration, result any) (Reply, error) {
	if s.loaded == nil {
		return Reply{}, errNothingLoaded
	}
	if s.process == nil {
		if _, err := s.Load(ctx, s.loaded.module, s.loaded.source); err != nil {
			return Reply{}, err
		}
	}
	reply, err := s.exchange(ctx, verb, fields, limit)
	if err != nil || reply.Failure != "" {
		return reply, err
	}
	return reply, json.Unmarshal(reply.result, result)
}
