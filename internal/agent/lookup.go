package agent

import (
	"context"

	"proofmark/internal/agent/research"
	"proofmark/internal/core/verdict"
)

// lookUp searches the web for the task. Whatever comes of that, the run goes on.
func (r *run) lookUp(ctx context.Context) {
	claim := verdict.Claim{
		Subject: "research", Name: string(verdict.KindResearch), Kind: verdict.KindResearch, Method: verdict.Documentation, Status: verdict.NotRun,
	}
	if r.Research == nil {
		claim.Reason, claim.Cure = "no key for Tavily is set", research.HowToSet
		r.research = append(r.research, claim)
		return
	}
	r.tell(verdict.StageSearching, "searching the documentation")
	limited, cancel := context.WithTimeout(ctx, r.budget.Left()/4)
	defer cancel()
	var err error
	switch r.sources, err = r.Research.Search(limited, r.Task); {
	case limited.Err() != nil && err != nil:
		claim.Reason = "the search took a quarter of the run's time, and was given up"
	case err != nil:
		claim.Reason = err.Error()
	case len(r.sources) == 0:
		claim.Reason = "the search found nothing"
	}
	if claim.Reason != "" {
		r.tell(verdict.StageNoResearch, "going on without research: %s", claim.Reason)
		r.research = append(r.research, claim)
	}
	for _, source := range r.sources {
		r.Events.Send(verdict.Event{
			Kind: verdict.EventStage, Stage: verdict.StageFound, Text: "source: " + source.URL, Document: &verdict.Document{Title: source.Title, URL: source.URL},
		})
		claim.Status, claim.Scope, claim.Source = verdict.Supported, source.Title, source.URL
		r.research = append(r.research, claim)
	}
}
