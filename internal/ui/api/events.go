package api

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"proofmark/internal/service/jobs"
)

const streamType = "text/event-stream"

type following struct {
	ID    string `path:"id" example:"7f3a9c1e5b0d4a6c8e2f1b3d5a7c9e01"`
	Last  int64  `header:"Last-Event-ID" minimum:"0" doc:"Only the events after this one."`
	After int64  `query:"after" minimum:"0" doc:"The same, for a client that cannot set headers. The later of the two counts."`
}

func (s *server) addEvents() {
	operation := add(s, route{
		id: "followRun", method: http.MethodGet, path: runPath("{id}/events"), summary: "Follow a run as server-sent events",
		description: "Stored events come first, then live ones. The stream ends after the run's last event; if it ends sooner, resume it.",
		problems:    map[int]string{http.StatusNotFound: noSuchRun, http.StatusTooManyRequests: "Too many streams are open."},
	}, func(ctx context.Context, in *following) (*huma.StreamResponse, error) {
		found, err := onRun(s.Queue.Get)(ctx, &runID{in.ID})
		if err != nil {
			return nil, err
		}
		select {
		case s.streams <- struct{}{}:
		default:
			return nil, newProblem(http.StatusTooManyRequests, "", "%d streams are open, which is the limit; try again shortly, or poll the run", s.MaxStreams).
				with("Retry-After", retryWhenBusy)
		}
		return &huma.StreamResponse{Body: func(huma.Context) {
			defer func() { <-s.streams }()
			s.stream(ctx, found.Body, max(in.Last, in.After))
		}}, nil
	})
	parameterOf(operation, "Last-Event-ID").Schema = &huma.Schema{Type: huma.TypeString, Pattern: "^[0-9]{0,18}$"} // a client may send it empty
	operation.Responses["200"].Content = map[string]*huma.MediaType{streamType: {Example: "id: 1\nevent: state\ndata: {\"state\":\"queued\"}\n\n"}}
	operation.Responses["204"] = &huma.Response{Description: "The run is over and has no later event, so an EventSource stops reconnecting."}
}

func (s *server) stream(ctx context.Context, run *jobs.Run, after int64) {
	e := exchangeOf(ctx)
	ctx, stop := s.whileWorthWaiting(ctx, run.ID)
	defer stop()
	send := func(message string) bool {
		e.Header().Set("Content-Type", streamType)
		e.Header().Set("X-Accel-Buffering", "no")
		_, err := e.Write([]byte(message))
		return err == nil && e.FlushError() == nil
	}
	if !run.State.Ended() && !send(": open\n\n") {
		return
	}
	silence := time.NewTicker(s.KeepAlive)
	defer silence.Stop()
	var failure error
	events := s.pull(ctx, run.ID, after, &failure)
	for isOpen := true; isOpen; {
		select {
		case <-silence.C:
			isOpen = send(": keep-alive\n\n")
		case event, hasCome := <-events:
			if !hasCome {
				e.endStream(ctx, failure)
				return
			}
			isOpen = send(frame(event))
		}
	}
}

// pull reads one event ahead and no more, so what a slow client has not taken stays in the database.
// It sets the failure before it closes the channel.
func (s *server) pull(ctx context.Context, id string, after int64, failure *error) <-chan jobs.Event {
	events := make(chan jobs.Event)
	go func() {
		defer close(events)
		for event, err := range s.Queue.Events(ctx, id, after) {
			if *failure = err; err != nil {
				return
			}
			select {
			case events <- event:
			case <-ctx.Done():
				*failure = ctx.Err()
				return
			}
		}
	}()
	return events
}

func (e *exchange) endStream(ctx context.Context, failure error) {
	if failure != nil {
		var answer *problem
		if answer, e.cause = problemOf(ctx, failure); e.status == 0 {
			answer.write(e)
		}
	} else if e.status == 0 {
		e.WriteHeader(http.StatusNoContent)
	}
}

// frame keeps the data on one line, so that no text in it can start an event of its own.
func frame(event jobs.Event) string {
	var data bytes.Buffer
	if json.Compact(&data, event.Data) != nil {
		data.WriteString("{}")
	}
	return fmt.Sprintf("id: %d\nevent: %s\ndata: %s\n\n", event.Seq, event.Kind, &data)
}
