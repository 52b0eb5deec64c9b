package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"proofmark/internal/service"
	"proofmark/internal/service/jobs"
)

const (
	keyHeader = "Idempotency-Key"
	// stoppingPoll is how often a server that is stopping looks whether a run is still worth the wait.
	stoppingPoll = 100 * time.Millisecond
)

// storedReport is a report as it was recorded.
type storedReport struct{ json.RawMessage }

type keyed struct {
	Key string `header:"Idempotency-Key" maxLength:"255" pattern:"^[ -~]*$" patternDescription:"printable ASCII" doc:"A request that repeats a key gets the run that the key first started."`
}

type reportAnswer struct{ Body storedReport }

func (s *server) addCheck() {
	body := s.submissionBody()
	operation := add(s, route{
		id: "check", method: http.MethodPost, path: "/v1/check", summary: "Check code against a spec, and wait for the report", body: body,
		description: "The answer is 200 whether the code is accepted or not: read `accepted`. " +
			"A client that leaves cancels its run, unless it sent an Idempotency-Key.",
		problems: map[int]string{
			http.StatusConflict:            "The run was cancelled.",
			http.StatusUnprocessableEntity: "A field is unknown or has a bad value, the spec does not parse, or the key was used for another request.",
			http.StatusTooManyRequests:     "The queue is full.",
		},
	}, func(ctx context.Context, in *keyed) (*reportAnswer, error) {
		order := service.Order{Kind: service.KindCheck}
		if _, err := exchangeOf(ctx).decode(body.Schema, &order.Submission); err != nil {
			return nil, err
		}
		run, _, err := s.submit(ctx, order, in.Key)
		if err != nil {
			return nil, err
		}
		exchangeOf(ctx).run = run.ID
		report, err := s.await(ctx, run.ID, in.Key != "")
		return &reportAnswer{storedReport{report}}, err
	})
	linkTo(operation.Responses["200"], "/id", "getRun", "getEntry", "exportEntry")
}

func (s *server) submit(ctx context.Context, order service.Order, key string) (run *jobs.Run, isNew bool, err error) {
	if redact := s.Desk.Agent.Redact; redact != nil {
		order.Task = redact(order.Task) // the run's first event keeps it
	}
	if err := s.Desk.Validate(order); err != nil {
		return nil, false, err
	}
	if s.stopping.Err() != nil {
		return nil, false, errStopping
	}
	// If the client could interrupt the commit, there might be a run that nobody knows to cancel.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), databaseTimeout)
	defer cancel()
	if run, isNew, err = s.Queue.Submit(ctx, order, key); isNew {
		s.metrics.submitted.WithLabelValues(string(order.Kind)).Inc()
	}
	return run, isNew, err
}

// await returns a run's report. If its client leaves first, the run is cancelled unless it is to be kept.
func (s *server) await(ctx context.Context, id string, keep bool) (json.RawMessage, error) {
	waiting, stop := s.whileWorthWaiting(ctx, id)
	defer stop()
	run, err := s.Queue.Wait(waiting, id)
	switch {
	case err == nil:
		return outcome(run)
	case errors.Is(context.Cause(waiting), errStopping):
		return nil, unavailable("the server is stopping, and the run stays in the queue; read it later at %s", runPath(id)).about(id)
	case ctx.Err() != nil && !keep:
		s.abandon(ctx, id)
	}
	return nil, err
}

func outcome(run *jobs.Run) (json.RawMessage, error) {
	switch {
	case run.State == jobs.StateDone:
		return run.Report, nil
	case run.State == jobs.StateCancelled:
		return nil, newProblem(http.StatusConflict, "", "the run was cancelled; send it again, with no %s or a new one", keyHeader).about(run.ID)
	case run.Field != "":
		return nil, orderFault(run)
	default:
		return nil, newProblem(http.StatusInternalServerError, "", "the run failed: %.1000s", run.Error).about(run.ID)
	}
}

func (s *server) abandon(ctx context.Context, id string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), databaseTimeout)
	defer cancel()
	if _, err := s.Queue.Cancel(ctx, id); err != nil {
		s.Logger.Warn("cannot cancel a run whose client left", "run", id, "error", err)
	}
}

// whileWorthWaiting ends with errStopping once the server is stopping and the run is neither running nor over.
func (s *server) whileWorthWaiting(ctx context.Context, id string) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	forget := context.AfterFunc(s.stopping, func() {
		for ctx.Err() == nil {
			switch run, err := s.Queue.Get(ctx, id); {
			case err == nil && run.State.Ended():
				return
			case err == nil && run.State == jobs.StateRunning:
				time.Sleep(stoppingPoll)
			default:
				cancel(errStopping)
			}
		}
	})
	return ctx, func() { forget(); cancel(nil) }
}

// promptly bounds one query.
func promptly(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, databaseTimeout)
}
