package api

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"proofmark/internal/report"
	"proofmark/internal/service"
	"proofmark/internal/service/jobs"
)

const (
	problemType = "application/problem+json"
	// Seconds, for Retry-After.
	retryWhenBusy = "1"
	retryWhenDown = "5"
)

// problem is every error's body, as in RFC 9457.
type problem struct {
	Title  string `json:"title" example:"Unprocessable Entity"`
	Status int    `json:"status" example:"422"`
	Detail string `json:"detail" doc:"The cause, then the cure." example:"budget: 5m0s is more than the limit of 1m0s; ask for less"`
	Field  string `json:"field,omitempty" doc:"The field, parameter or header at fault. It is absent if the request is not at fault." example:"budget"`
	Run    string `json:"run,omitempty" doc:"The id of the run, if the request started one."`

	headers http.Header
}

func newProblem(status int, field, format string, args ...any) *problem {
	p := &problem{Title: http.StatusText(status), Status: status, Detail: fmt.Sprintf(format, args...), headers: http.Header{}}
	if field != "" {
		p.Field = fmt.Sprintf("%.80s", field)
		p.Detail = p.Field + ": " + p.Detail
	}
	return p
}

func invalid(field, format string, args ...any) *problem {
	return newProblem(http.StatusUnprocessableEntity, field, format, args...)
}

func unavailable(format string, args ...any) *problem {
	return newProblem(http.StatusServiceUnavailable, "", format, args...).with("Retry-After", retryWhenDown)
}

func internalProblem() *problem {
	return newProblem(http.StatusInternalServerError, "", "the server failed; its log has the cause")
}

func (p *problem) with(header, value string) *problem {
	p.headers.Set(header, value)
	return p
}

// about points to a run, which may yet end well.
func (p *problem) about(id string) *problem {
	p.Run = id
	return p.with("Location", runPath(id))
}

func (p *problem) Error() string             { return p.Detail }
func (p *problem) GetStatus() int            { return p.Status }
func (p *problem) GetHeaders() http.Header   { return p.headers }
func (p *problem) ContentType(string) string { return problemType }

func (p *problem) write(w http.ResponseWriter) {
	maps.Copy(w.Header(), p.headers)
	w.Header().Set("Content-Type", problemType)
	w.WriteHeader(p.Status)
	_ = report.JSON(w, p)
}

// problemOf also returns the cause if that is for the operator, as it may name files and hosts.
func problemOf(ctx context.Context, err error) (answer *problem, private error) {
	if known, is := errors.AsType[*problem](err); is {
		return known, nil
	}
	fault, isField := errors.AsType[*service.FieldError](err)
	switch {
	case isField && fault.TooLarge:
		return newProblem(http.StatusRequestEntityTooLarge, fault.Field, "%s", fault.Problem), nil
	case isField:
		return invalid(fault.Field, "%s", fault.Problem), nil
	case errors.Is(err, errStopping), errors.Is(context.Cause(ctx), errStopping):
		return unavailable("the server is stopping; try again shortly"), nil
	case ctx.Err() != nil:
		return newProblem(statusGone, "", "the client left"), nil
	case errors.Is(err, jobs.ErrFull):
		return newProblem(http.StatusTooManyRequests, "", "the queue is full; try again shortly").with("Retry-After", retryWhenBusy), nil
	case errors.Is(err, jobs.ErrKeyReused):
		return invalid(keyHeader, "it was used for another request; send a new key"), nil
	case errors.Is(err, jobs.ErrNoSuchRun):
		return newProblem(http.StatusNotFound, "id", "no run has this id; give it in full, or look in GET /v1/ledger for one that ended long ago"), nil
	case errors.Is(err, jobs.ErrNotWaiting):
		return newProblem(http.StatusConflict, "id", "this run is not waiting for approval; read it to see its state"), nil
	case errors.Is(err, jobs.ErrOtherSpec):
		return newProblem(http.StatusConflict, "sha256", "the run waits with another spec; read it again, and answer about that one"), nil
	case errors.Is(err, jobs.ErrUnavailable), errors.Is(err, context.DeadlineExceeded):
		return unavailable("the database cannot be reached; try again shortly"), err
	default:
		return internalProblem(), err
	}
}

// restate gives huma's own refusals the shape of ours, and drops the values that they repeat.
func restate(_ huma.Context, _ string, body any) (any, error) {
	refusal, is := body.(*huma.ErrorModel)
	if !is {
		return body, nil
	}
	if len(refusal.Errors) == 0 {
		return newProblem(refusal.Status, "", "%.300s", refusal.Detail), nil
	}
	first := refusal.Errors[0]
	_, field, _ := strings.Cut(first.Location, ".")
	return newProblem(refusal.Status, field, "%.300s; %s says what this route takes", first.Message, documentPath), nil
}
