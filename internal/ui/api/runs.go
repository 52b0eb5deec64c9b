package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"proofmark/internal/core/verdict"
	"proofmark/internal/service"
	"proofmark/internal/service/jobs"
)

const noSuchRun = "There is no such run."

func orderFault(run *jobs.Run) error {
	return &service.FieldError{Field: run.Field, Problem: strings.TrimPrefix(run.Error, run.Field+": ")}
}

func runPath(id string) string { return "/v1/runs/" + id }

type runID struct {
	ID string `path:"id" example:"7f3a9c1e5b0d4a6c8e2f1b3d5a7c9e01"`
}

type runAnswer struct{ Body *jobs.Run }

type startAnswer struct {
	Status   int
	Location string `header:"Location" doc:"Where the run can be read."`
	Body     *jobs.Run
}

type runFilter struct {
	State  string `query:"state" enum:"queued,running,waiting,done,error,cancelled"`
	Kind   string `query:"kind" enum:"check,fix,solve,replay"`
	Before string `query:"before" pattern:"^([0-9a-f]{32})?$" patternDescription:"a run's id" doc:"Only runs older than this one: the last page's next."`
	Limit  int    `query:"limit" minimum:"1" maximum:"500" default:"20"`
}

type runPage struct {
	Runs []jobs.Run `json:"runs" nullable:"false"`
	Next string     `json:"next,omitempty" doc:"If there are older runs, pass this as before."`
}

func (s *server) addRuns() {
	s.addStart()
	add(s, route{
		id: "listRuns", method: http.MethodGet, path: "/v1/runs", summary: "List runs, newest first and without their reports",
	}, s.listRuns)
	add(s, route{
		id: "getRun", method: http.MethodGet, path: runPath("{id}"), summary: "Read a run, with its report once it is done",
		problems: map[int]string{http.StatusNotFound: noSuchRun},
	}, onRun(s.Queue.Get))
	add(s, route{
		id: "cancelRun", method: http.MethodPost, path: runPath("{id}/cancel"), summary: "Cancel a run",
		description: "A run that is already over stays as it is.", problems: map[int]string{http.StatusNotFound: noSuchRun},
	}, onRun(s.Queue.Cancel))
	s.addApproval()
}

func (s *server) addStart() {
	body := s.orderBody()
	operation := add(s, route{
		id: "startRun", method: http.MethodPost, path: "/v1/runs", summary: "Start a check, a fix, a task or a replay", body: body, status: http.StatusAccepted,
		description: "The run is stored before the answer. If its spec then does not parse, it ends in the state `error` and names the field.",
		problems: map[int]string{
			http.StatusNotFound:            "There is no such run to replay.",
			http.StatusConflict:            "The run to replay is ambiguous, is not as a trusted key signed it, or takes `proofmark replay`.",
			http.StatusUnprocessableEntity: "A field is unknown or has a bad value, or the key was used for another request.",
			http.StatusTooManyRequests:     "The queue is full.",
		},
	}, func(ctx context.Context, in *keyed) (*startAnswer, error) {
		order := service.Order{Kind: service.KindCheck}
		given, err := exchangeOf(ctx).decode(body.Schema, &order)
		if order.Kind == "" {
			order.Kind = service.KindCheck
		}
		if err == nil && (order.Kind == service.KindCheck || order.Kind == service.KindFix) && order.Task == "" {
			err = require(given, "code", "spec")
		}
		if err == nil && order.Kind == service.KindReplay {
			err = s.resolveReplay(ctx, &order)
		}
		if err != nil {
			return nil, err
		}
		run, isNew, err := s.submit(ctx, order, in.Key)
		if err != nil {
			return nil, err
		}
		if exchangeOf(ctx).run = run.ID; isNew {
			return &startAnswer{http.StatusAccepted, runPath(run.ID), run}, nil
		}
		return &startAnswer{http.StatusOK, runPath(run.ID), run}, nil
	})
	linkTo(operation.Responses["202"], "/id", "getRun", "cancelRun", "answerApproval", "followRun")
	repeated := *operation.Responses["202"]
	repeated.Description = "The key has already started this run."
	operation.Responses["200"] = &repeated
}

// resolveReplay refuses at once what a worker would, and completes a prefix while it still names one run.
func (s *server) resolveReplay(ctx context.Context, order *service.Order) error {
	if err := s.Desk.Validate(*order); err != nil {
		return err
	}
	ctx, cancel := promptly(ctx)
	defer cancel()
	run, err := s.Desk.ToReplay(ctx, order.Of)
	if fault, is := errors.AsType[*service.FieldError](err); is {
		return newProblem(http.StatusConflict, fault.Field, "%s", fault.Problem)
	} else if err != nil {
		return ledgerProblem(ctx, "of", err)
	}
	order.Of = run.Report.ID
	return nil
}

func (s *server) addApproval() {
	type answer struct {
		Approved bool   `json:"approved"`
		SHA256   string `json:"sha256"`
	}
	body := &huma.MediaType{Example: answer{true, verdict.Digest("")}, Schema: object(map[string]*huma.Schema{
		"approved": {Type: huma.TypeBoolean},
		"sha256":   {Type: huma.TypeString, Description: "Of the spec that was read. A run that is started again may wait with another."},
	}, "approved", "sha256")}
	add(s, route{
		id: "answerApproval", method: http.MethodPost, path: runPath("{id}/approval"), summary: "Approve or decline the spec that a run waits with", body: body,
		problems: map[int]string{http.StatusNotFound: noSuchRun, http.StatusConflict: "The run is not waiting."},
	}, onRun(func(ctx context.Context, id string) (*jobs.Run, error) {
		var given answer
		if _, err := exchangeOf(ctx).decode(body.Schema, &given); err != nil {
			return nil, err
		}
		if err := s.Queue.Approve(ctx, id, given.SHA256, given.Approved); err != nil {
			return nil, err
		}
		return s.Queue.Get(ctx, id)
	}))
}

func onRun(act func(ctx context.Context, id string) (*jobs.Run, error)) func(context.Context, *runID) (*runAnswer, error) {
	return func(ctx context.Context, in *runID) (*runAnswer, error) {
		ctx, cancel := promptly(ctx)
		defer cancel()
		run, err := act(ctx, strings.ToLower(in.ID))
		if err == nil {
			exchangeOf(ctx).run = run.ID
		}
		return &runAnswer{run}, err
	}
}

func (s *server) listRuns(ctx context.Context, in *runFilter) (*struct{ Body runPage }, error) {
	ctx, cancel := promptly(ctx)
	defer cancel()
	runs, err := s.Queue.List(ctx, jobs.Filter{State: jobs.State(in.State), Kind: service.Kind(in.Kind), Before: in.Before, Limit: in.Limit + 1})
	page := runPage{Runs: append([]jobs.Run{}, runs[:min(len(runs), in.Limit)]...)}
	if len(runs) > in.Limit {
		page.Next = runs[in.Limit-1].ID
	}
	return &struct{ Body runPage }{page}, err
}
