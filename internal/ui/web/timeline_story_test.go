package web

import (
	"encoding/json"
	"strings"
	"testing"

	"proofmark/internal/service"
	"proofmark/internal/service/jobs"
)

// renderEvents takes each event as its kind, a space and its data.
func renderEvents(t *testing.T, state jobs.State, events ...string) string {
	t.Helper()
	history := jobs.History{Run: jobs.Run{Kind: service.KindSolve, State: state}, Order: jobs.Outline{Approval: service.ApprovalAsk}}
	for _, event := range events {
		kind, data, _ := strings.Cut(event, " ")
		history.Events = append(history.Events, jobs.Event{Kind: kind, Data: json.RawMessage(data)})
	}
	told, err := storyOf(history)
	if err != nil {
		t.Fatal(err)
	}
	var html strings.Builder
	if err := templatesOf("timeline").ExecuteTemplate(&html, "timeline", &timeline{queuedRun: queuedRun{Run: history.Run}, story: told}); err != nil {
		t.Fatal(err)
	}
	return html.String()
}

func TestWhatATimelineSays(t *testing.T) {
	const (
		running = `state {"state": "running"}`
		spec    = `spec {"kind": "spec", "spec": {"sha256": "aa", "text": "pass", "author": "small"}}`
		waiting = `state {"state": "waiting", "spec": {"sha256": "aa"}}`
		asking  = `asking {"kind": "asking", "attempt": {"number": 1, "tier": 1, "model": "small"}}`
	)
	for name, c := range map[string]struct {
		state       jobs.State
		events      []string
		says, lacks string
	}{
		"queued":    {jobs.StateQueued, nil, "Waiting for a free worker", "Started"},
		"waiting":   {jobs.StateWaiting, []string{running, spec, waiting}, `data-sha256="aa"`, "Cut short"},
		"timed out": {jobs.StateRunning, []string{running, spec, waiting, `approval {"timed_out": true}`, running}, "No answer came in time", "Started again"},
		"cancelled": {jobs.StateCancelled, []string{running, spec, waiting, `state {"state": "cancelled"}`}, "Cut short", "data-answer"},
		"no price":  {jobs.StateRunning, []string{running, asking, `attempt {"kind": "attempt", "attempt": {"tier": 1, "status": "NOT_RUN"}}`}, "cost unknown", "$0"},
		"progress":  {jobs.StateRunning, []string{running, `progress {"subject": "f", "inputs": 1200}`}, "f, 1,200 inputs so far", "Unknown"},
		"old stage": {jobs.StateRunning, []string{running, `stage {"kind": "stage", "text": "source: x"}`}, "<h2>source: x</h2>", "Research"},
		"no research": {jobs.StateRunning, []string{
			running, `stage {"kind": "stage", "stage": "searching", "text": "searching"}`, `stage {"kind": "stage", "stage": "no_research", "text": "found nothing"}`,
		}, "found nothing", "Under way"},
	} {
		if html := renderEvents(t, c.state, c.events...); !strings.Contains(html, c.says) || strings.Contains(html, c.lacks) {
			t.Errorf("%s: want %q and no %q in\n%s", name, c.says, c.lacks, html)
		}
	}
}

func TestOnlyTheWebIsLinkedTo(t *testing.T) {
	for address, want := range map[string]string{
		"https://docs.example/a": "docs.example", "HTTP://name@docs.example:81": "docs.example",
		"javascript://docs.example/%0aalert(1)": "", "data:text/html,x": "", "//docs.example": "", "https:/signout": "",
	} {
		if got := hostOf(address); got != want {
			t.Errorf("%q has the host %q, want %q", address, got, want)
		}
	}
}
