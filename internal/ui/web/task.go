package web

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"net/http"
	"slices"
	"strings"

	"proofmark/internal/agent/loop"
	"proofmark/internal/core/verdict"
	"proofmark/internal/service"
	"proofmark/internal/service/jobs"
)

const recentTasks = 8

// A wrong standard deviation, which small edits repair with no model.
var (
	//go:embed repair/spread.py
	repairCode string
	//go:embed repair/spread_spec.py
	repairSpec string
)

func (s *site) addTask() {
	s.page("GET /task", "task", s.newTask)
	s.addTimeline()
}

type taskForm struct {
	Models, Research service.Component
	// Attempts is what a task gets unless it asks, and MostAttempts the most that it may ask for.
	Attempts, MostAttempts int
	MaxCost                *float64
	MaxTime                string
	Code, Spec             string // of the repair that needs no model
	Recent                 []recentTask
}

type recentTask struct {
	queuedRun
	Task string
}

func (s *site) newTask(r *http.Request) (view, error) {
	limits := s.Desk.Agent.Limits
	form := taskForm{
		Attempts: cmp.Or(limits.Attempts, loop.DefaultAttempts), MostAttempts: min(cmp.Or(limits.Attempts, service.MaxOrderAttempts), service.MaxOrderAttempts),
		MaxCost: limits.Cost, MaxTime: strings.TrimSuffix(seconds(cmp.Or(limits.Time, loop.DefaultTime).Seconds()), " 0 s"), Code: repairCode, Spec: repairSpec,
	}
	_, parts := s.Parts(r.Context())
	for _, part := range parts {
		switch part.Name {
		case "models":
			form.Models = part
		case "research":
			form.Research = part
		}
	}
	var err error
	form.Recent, err = s.recentTasks(r)
	return view{"New task", form}, err
}

func (s *site) recentTasks(r *http.Request) (recent []recentTask, err error) {
	var runs []jobs.Run
	for _, kind := range []service.Kind{service.KindSolve, service.KindFix} {
		some, err := s.Queue.List(r.Context(), jobs.Filter{Kind: kind, Limit: recentTasks})
		if err != nil {
			return nil, err
		}
		runs = append(runs, some...)
	}
	slices.SortStableFunc(runs, func(a, b jobs.Run) int { return b.Created.Compare(a.Created) })
	runs = runs[:min(len(runs), recentTasks)]
	outlines, err := s.Queue.Outlines(r.Context(), runs)
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		queued, err := s.withReport(r.Context(), run)
		if err != nil {
			return nil, err
		}
		recent = append(recent, recentTask{queued, outlines[run.ID].Task})
	}
	return recent, nil
}

// queuedRun has the words for a run of the queue.
type queuedRun struct {
	jobs.Run
	// Report is that of a run that is done, if a trusted key signed it.
	Report *verdict.Report
}

func (s *site) withReport(ctx context.Context, run jobs.Run) (queuedRun, error) {
	if run.State != jobs.StateDone {
		return queuedRun{Run: run}, nil
	}
	recorded, err := s.signedRun(ctx, run.ID)
	if errors.As(err, new(*trouble)) { // the verdict's own fragment says why
		return queuedRun{Run: run}, nil
	} else if err != nil {
		return queuedRun{}, err
	}
	return queuedRun{run, recorded.Report}, nil
}

func (r queuedRun) Noun() string {
	nouns := map[service.Kind]string{service.KindSolve: "Task", service.KindFix: "Repair", service.KindCheck: "Check", service.KindReplay: "Replay"}
	return cmp.Or(nouns[r.Kind], "Run")
}

type runStanding struct{ Word, Tone string }

// Standing takes no verdict from the queue, whose rows nobody signed.
func (r queuedRun) Standing() runStanding {
	if r.Report != nil {
		return outcomeOf(r.Report)
	}
	return map[jobs.State]runStanding{
		jobs.StateQueued: {"Queued", ""}, jobs.StateRunning: {"Running", "info"}, jobs.StateWaiting: {"Needs your approval", "warn"},
		jobs.StateDone: {"Not as signed", "bad"}, jobs.StateError: {"Error", "bad"}, jobs.StateCancelled: {"Cancelled", ""},
	}[r.State]
}
