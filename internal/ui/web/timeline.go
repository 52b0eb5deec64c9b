package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/service"
	"proofmark/internal/service/jobs"
)

func (s *site) addTimeline() {
	s.page("GET /task/{id}", "timeline", func(r *http.Request) (view, error) {
		id := strings.ToLower(r.PathValue("id"))
		t, err := s.timelineOf(r.Context(), id)
		if errors.Is(err, jobs.ErrNoSuchRun) && s.isRecorded(r.Context(), id) {
			return view{"Run " + short(id), timelinePage{Recorded: id}}, nil
		} else if err != nil {
			return view{}, timelineTrouble(err)
		}
		return view{t.Title(), timelinePage{Timeline: t}}, nil
	})
	s.part("GET /parts/timeline/{id}", "timeline", "timeline", func(r *http.Request) (any, error) {
		ctx, cancel := context.WithTimeout(r.Context(), loadTimeout)
		defer cancel()
		t, err := s.timelineOf(ctx, r.PathValue("id"))
		return t, timelineTrouble(err)
	})
}

// timelinePage has a timeline, or the id of a run that is only in the ledger.
type timelinePage struct {
	Timeline *timeline
	Recorded string
}

func timelineTrouble(err error) error {
	if errors.Is(err, jobs.ErrNoSuchRun) {
		return &trouble{http.StatusNotFound, "There is no such run", "Check the address, or search the Ledger. A run that gave no verdict is forgotten a day after its end."}
	}
	return err
}

// isRecorded leaves it to the results page to say what is wrong with an entry.
func (s *site) isRecorded(ctx context.Context, id string) bool {
	_, err := s.signedRun(ctx, id)
	return !errors.Is(err, errNoSuchRun)
}

type timeline struct {
	queuedRun
	story
	Order jobs.Outline
}

func (s *site) timelineOf(ctx context.Context, id string) (*timeline, error) {
	history, err := s.Queue.History(ctx, id)
	if err != nil {
		return nil, err
	}
	t := &timeline{Order: history.Order}
	if t.story, err = storyOf(history); err != nil {
		return nil, err
	}
	t.queuedRun, err = s.withReport(ctx, history.Run)
	return t, err
}

func (t *timeline) Title() string {
	return fmt.Sprintf("%s: %s %s", t.Standing().Word, strings.ToLower(t.Noun()), short(t.ID))
}

func (t *timeline) IsTask() bool { return t.Kind == service.KindSolve }

// Elapsed is in seconds, and counts the wait in the queue and for approval.
func (t *timeline) Elapsed() float64 {
	return max(0, cmp.Or(t.Finished, time.Now()).Sub(t.Created).Seconds())
}

// MaxCost is the order's until a worker has said which limit holds.
func (t *timeline) MaxCost() *float64 {
	if t.Limits != nil {
		return t.Limits.MaxCost
	}
	return t.Order.MaxCost
}

// Code is the candidate that the verdict is about, if the run wrote one.
func (t *timeline) Code() string {
	if t.Patch() == "" || t.Report.Named(verdict.RoleCandidate) == nil {
		return ""
	}
	return t.Report.Named(verdict.RoleCandidate).Text
}

// CodeLanguage is that of Code, where there is any.
func (t *timeline) CodeLanguage() string {
	return languageOf(t.Report.Named(verdict.RoleCandidate).Path)
}

func (t *timeline) Patch() string {
	if t.Report == nil || t.Report.Patch == nil || !t.Kind.WritesCode() {
		return ""
	}
	return *t.Report.Patch
}

// HasOtherFiles says that Code would not run by itself.
func (t *timeline) HasOtherFiles() bool { return hasOtherFiles(t.Report) }

// Advice says what to do about a refusal. The report's own reasons name the command line's flags.
func (t *timeline) Advice() string {
	if t.Report == nil || t.Report.Agent == nil || t.Report.Accepted {
		return ""
	}
	switch agent := t.Report.Agent; agent.Stopped {
	case verdict.StopAttempts:
		return "It used all its attempts. Allow more, or say more about what the counterexamples show, and start again."
	case verdict.StopCost:
		return "One more request could have passed the limit on cost, or its price is unknown. Raise the limit, or set `PROOFMARK_MODEL_PRICES`, and start again."
	case verdict.StopTime:
		return "It ran out of time. Ask for less at once, or raise `max_time` in the server's settings."
	case verdict.StopProvider:
		return "The model gave no answer (" + agent.StopReason + "). Check its key and its address, and start again."
	case verdict.StopNoModel:
		return "No small edit was enough, and no model was asked. Mend the code by hand from the counterexample, or try again with a model."
	case verdict.StopSpec:
		return "There was no sound spec to write code against. Mend the spec, or write one yourself, and start again."
	default:
		if len(agent.Specs) > 0 && !agent.Specs[0].Approved {
			return "Nobody approved the spec, so agreeing with it is not enough. Start again and approve it, or give a spec of your own."
		}
		return "Other code would do no better. The verdict says what would settle it."
	}
}
