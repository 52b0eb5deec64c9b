package api

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"proofmark/internal/agent/model"
	"proofmark/internal/service/jobs"

	"proofmark/internal/core/verdict"
)

// heldModel answers once its channel is closed.
type heldModel chan struct{}

func (m heldModel) Complete(ctx context.Context, _ model.Request) (model.Reply, error) {
	select {
	case <-m:
		return model.Reply{Text: "```python\n" + negate + "```", Model: "held"}, nil
	case <-ctx.Done():
		return model.Reply{}, ctx.Err()
	}
}

func (m heldModel) install(c *Config) {
	c.Desk.Agent.Models = &model.Models{Provider: m, Tiers: []model.Tier{{ID: "held"}}, MaxTokens: 1000}
}

func task(spec string) fields { return fields{"kind": "solve", "task": "Negate a flag", "spec": spec} }

func (f *fixture) follow(id string) *http.Response {
	response, err := http.DefaultClient.Do(f.request(f.Context(), http.MethodGet, runPath(id)+"/events", nil))
	f.must(err)
	f.Cleanup(func() { response.Body.Close() })
	return response
}

func TestATaskIsFollowedThroughApproval(t *testing.T) {
	t.Parallel()
	released := make(heldModel)
	close(released)
	f := start(t, working, released.install)
	weak := "from proofmark import spec\n\n@spec\ndef negate(flag: bool) -> bool: ...\n\n@negate.ensures\ndef is_flag(flag, result):\n    return result in (True, False)\n"
	started := f.post("/v1/runs", with(task(weak), "approval", "ask")).is(202)
	id := started.id()
	stream := f.follow(id)
	f.runIn(jobs.StateWaiting)
	f.get(started.Header.Get("Location")).has("waiting", "state").says(`"spec"`)
	f.post(runPath(id)+"/approval", "{}").refuses(422, "approved")
	f.post(runPath(id)+"/approval", fields{"approved": true, "sha256": verdict.Digest("another")}).refuses(409, "sha256")
	approval := fields{"approved": true, "sha256": verdict.Digest(weak)}
	f.post(runPath(id)+"/approval", approval).is(200)
	live := f.read(stream).says("event: approval", "event: attempt", `"state":"done"`).body
	f.get(runPath(id)).has(true, "accepted").has(id, "report", "id")
	f.get("/v1/ledger/" + id + "/export?format=patch").is(200).says("+def negate")
	f.post(runPath(id)+"/approval", approval).refuses(409, "id")

	resumed := f.get(runPath(id)+"/events", "Last-Event-ID", "2").is(200).body
	if !strings.HasPrefix(resumed, "id: 3\n") || !strings.HasSuffix(strings.ReplaceAll(live, ": keep-alive\n\n", ""), resumed) {
		t.Errorf("resumed as\n%s\nafter\n%s", resumed, live)
	}
	f.get(fmt.Sprintf("%s/events?after=%d", runPath(id), strings.Count(live, "\nevent: "))).is(204)
	f.get(runPath(id)+"/events", "Last-Event-ID", "x").refuses(422, "Last-Event-ID")
}

func TestRunsArePaged(t *testing.T) {
	t.Parallel()
	f := start(t)
	older, newer := f.post("/v1/runs", right()).id(), f.post("/v1/runs", with(right(), "kind", "fix")).id()
	f.get("/v1/runs?limit=1").has(newer, "runs", 0, "id").has(newer, "next")
	f.get("/v1/runs?limit=1&before="+newer).has(older, "runs", 0, "id").has(nil, "next")
	f.get("/v1/runs?kind=check&state=queued").has(older, "runs", 0, "id")
	f.get("/v1/runs?kind=&limit=&before=").has(older, "runs", 1, "id")
	f.get("/v1/runs?kind=fix&kind=check").refuses(422, "kind")
	f.get("/v1/runs?kind=%zz").refuses(422, "query")
	f.get("/v1/runs?status=queued").refuses(422, "status")
	for _, id := range []string{"%00", "nope", strings.Repeat("0", 32)} {
		f.get(runPath(id)).refuses(404, "id")
		f.get(runPath(id)+"/events").refuses(404, "id")
		f.post(runPath(id)+"/cancel", nil).refuses(404, "id")
		f.post(runPath(id)+"/approval", fields{"approved": false, "sha256": ""}).refuses(404, "id")
	}
}

func TestStreamsAreKeptAliveAndBounded(t *testing.T) {
	t.Parallel()
	f := start(t, func(c *Config) { c.MaxStreams, c.KeepAlive = 1, 10*time.Millisecond })
	id := f.post("/v1/runs", right()).id()
	first := f.follow(id)
	for lines := bufio.NewScanner(first.Body); lines.Text() != ": keep-alive"; {
		if !lines.Scan() {
			t.Fatal("the stream ended with no keep-alive")
		}
	}
	f.get(runPath(id)+"/events").refuses(429, "")
	first.Body.Close()
	f.until("the stream's place is free", func() bool { return f.follow(id).StatusCode == 200 })
}

func TestStoppingAnswersWhoeverWaits(t *testing.T) {
	t.Parallel()
	f := start(t, func(c *Config) { c.Grace = time.Hour })
	waiting := f.postInBackground(t.Context(), "/v1/check", right())
	id := f.runIn(jobs.StateQueued)
	stream := f.follow(id)
	f.stop()
	f.read(<-waiting).refuses(503, "").has(id, "run")
	f.read(stream).is(200)

	next := start(t, working, func(c *Config) { c.Desk.Service = f.Desk.Service })
	next.get(runPath(id) + "/events").says(`"accepted":true`)
}

func TestStoppingFinishesOrRequeues(t *testing.T) {
	t.Parallel()
	for grace, want := range map[time.Duration]jobs.State{time.Hour: jobs.StateDone, 0: jobs.StateQueued} {
		held := make(heldModel)
		f := start(t, working, held.install, func(c *Config) { c.Grace = grace })
		id := f.post("/v1/runs", task(negateSpec)).id()
		stream := f.follow(id)
		f.runIn(jobs.StateRunning)
		go f.stop()
		f.until("the server is stopping", func() bool { return strings.Contains(f.log.String(), `"msg":"stopping"`) })
		if want == jobs.StateDone {
			close(held)
		}
		f.read(stream).says(`"state":"` + string(want))
		f.stop()
		if run, err := f.Queue.Get(t.Context(), id); err != nil || run.State != want {
			t.Errorf("with a grace of %s: %+v, %v", grace, run, err)
		}
	}
}

func TestMCPGoesThroughTheQueue(t *testing.T) {
	t.Parallel()
	f := start(t, working, func(c *Config) { c.Hosts = []string{"proofmark.example"} })
	call := func(arguments fields, headers ...string) answer {
		return f.post("/mcp", fields{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": fields{
			"name": "check", "arguments": arguments, "_meta": fields{"progressToken": "p"},
		}}, append(headers, "Content-Type", jsonType, "Accept", jsonType+", "+streamType)...)
	}
	call(wrong()).is(200).says("notifications/progress", "FAILED", f.runIn(jobs.StateDone))
	call(with(right(), "spec", "def ("), "Host", "proofmark.example").is(200).says(`"isError":true`, "spec: it does not parse")
}
