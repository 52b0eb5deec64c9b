package mcp

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"proofmark/internal/core/verdict"
	"proofmark/internal/service"
	"proofmark/internal/verify"
)

const (
	startedMessage = "started"
	progressPause  = 250 * time.Millisecond
	// heartbeat repeats a message, since some clients give up on a call that is silent.
	heartbeat = 5 * time.Second
)

// progress tells the client of the latest step of one call. A slow client never holds up the run.
type progress struct {
	latest  atomic.Pointer[string]
	stopped chan struct{}
	sender  sync.WaitGroup
}

func startProgress(ctx context.Context, request *sdk.CallToolRequest) *progress {
	p := &progress{stopped: make(chan struct{})}
	p.say(startedMessage)
	token := request.Params.GetProgressToken()
	if token == nil {
		return p
	}
	// Progress must grow and the whole is unknown, so it counts the notifications.
	sent := 0.0
	p.sender.Go(func() {
		p.relay(func(message string) {
			sent++
			_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: sent, Message: message})
		})
	})
	return p
}

func (p *progress) relay(send func(message string)) {
	var told string
	var toldAt time.Time
	for {
		if message := *p.latest.Load(); message != told || time.Since(toldAt) >= heartbeat {
			send(message)
			told, toldAt = message, time.Now()
		}
		select {
		case <-p.stopped:
			return
		case <-time.After(progressPause):
		}
	}
}

// stop waits, since no notification may follow the result.
func (p *progress) stop() {
	close(p.stopped)
	p.sender.Wait()
}

func (p *progress) say(message string) { p.latest.Store(&message) }

func (p *progress) listener() service.Listener {
	return service.Listener{Events: p.hear, Progress: p.follow}
}

func (p *progress) follow(step verify.Progress) {
	if step.Inputs == 0 {
		p.say("checking " + step.Subject)
		return
	}
	p.say(fmt.Sprintf("checking %s: %d inputs", step.Subject, step.Inputs))
}

func (p *progress) hear(event verdict.Event) {
	switch attempt := event.Attempt; {
	case event.Kind == verdict.EventStage:
		p.say(event.Text)
	case event.Kind == verdict.EventWriting:
		p.say(fmt.Sprintf("the model has written %d characters", event.Characters))
	case attempt == nil:
	case event.Kind == verdict.EventAsking && attempt.Model == verdict.NoModel:
		p.say(fmt.Sprintf("attempt %d: trying small edits", attempt.Number))
	case event.Kind == verdict.EventAsking:
		p.say(fmt.Sprintf("attempt %d: asking %s", attempt.Number, attempt.Model))
	case event.Kind == verdict.EventJudging:
		p.say(fmt.Sprintf("attempt %d: judging", attempt.Number))
	case event.Kind == verdict.EventAttempt:
		p.say(fmt.Sprintf("attempt %d: %s", attempt.Number, attempt.Status))
	}
}
