package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"proofmark/internal/core/verdict"
	"proofmark/internal/report"
	"proofmark/internal/service"
	"proofmark/internal/service/jobs"
)

func TestCheckAnswersAsTheCLI(t *testing.T) {
	t.Parallel()
	f := start(t, working)
	f.post("/v1/check", right()).is(200).has(true, "accepted").has("PROVEN", "status").has(true, "ledger", "recorded")
	refused := f.post("/v1/check", with(wrong(), "code", "def negate(flag):\n    return '<&>'\n")).is(200).has(false, "accepted").has("FAILED", "status")
	var decoded verdict.Report
	var printed strings.Builder
	f.must(json.Unmarshal([]byte(refused.body), &decoded))
	if f.must(report.JSON(&printed, decoded)); printed.String() != refused.body {
		t.Errorf("--json prints\n%s\nand the API\n%s", &printed, refused.body)
	}
	f.post("/v1/check", with(right(), "spec", "def (")).refuses(422, "spec").says(`"spec: it does not parse`)
	f.get(metricsPath).says(`proofmark_http_requests_total{method="POST",route="/v1/check",status="200"} 2`,
		`proofmark_runs_submitted_total{kind="check"} 3`, "proofmark_queue_depth 0", "go_goroutines")
	f.until("the run is counted", func() bool {
		return strings.Contains(f.get(metricsPath).body, `proofmark_runs_total{kind="check",state="done",status="FAILED"} 1`)
	})
	f.get("/v1/status").has(true, "ready").has(true, "parts", 0, "works").has(false, "parts", 3, "works").says("NEBIUS_API_KEY")
	for _, private := range []string{token, "negate"} {
		if strings.Contains(f.log.String(), private) {
			t.Errorf("the log has %q:\n%s", private, f.log.String())
		}
	}
}

func TestWhatClientsSendInGoodFaith(t *testing.T) {
	t.Parallel()
	f := start(t, working)
	sources, _ := json.Marshal(right())
	body := "\uFEFF" + `{"require": "Proven", "budget": 2, "seed": 18446744073709551615, "language": null, ` + string(sources[1:])
	f.post("/v1/check", body, "Content-Type", "application/x-www-form-urlencoded", "Accept", "text/html").is(200).
		has("PROVEN", "settings", "require").has(2.0, "settings", "budget_seconds").says("18446744073709551615")
	for _, rest := range []string{`"budget": "2s"`, `"budget": 1e1`, `"budget": null, "seed": null, "require": null`, `"seed": 2.0`, `"kind": null`} {
		f.post("/v1/runs", `{"code": "# \ud83d\ude00 \\ud800", "spec": "x", `+rest+"}").is(202)
	}
}

func TestBadBodiesNameTheirField(t *testing.T) {
	t.Parallel()
	f := start(t)
	long := strings.Repeat("x", 100_000)
	for _, c := range []struct {
		body   any
		status int
		field  string
	}{
		{"", 400, "body"}, {`{"code":`, 400, "body"}, {"{} {}", 400, "body"}, {"{\"code\": \"\xff\"}", 400, "body"}, {"[]", 422, "body"}, {"null", 422, "body"},
		{fields{"spec": negateSpec}, 422, "code"}, {with(right(), "code", nil), 422, "code"}, {with(right(), "code", 1), 422, "code"},
		{fields{"code": negate}, 422, "spec"}, {with(right(), "spec", " "), 422, "spec"},
		{with(right(), "path", "/etc/passwd"), 422, "path"}, {with(right(), "model_url", "x"), 422, "model_url"}, {with(right(), "Code", ""), 422, "Code"},
		{with(right(), long, 1), 422, long[:80]}, {with(right(), "require", long), 422, "require"}, {with(right(), "budget", long), 422, "budget"},
		{with(right(), "budget", "2h"), 422, "budget"}, {with(right(), "budget", 0), 422, "budget"}, {with(right(), "budget", true), 422, "budget"},
		{with(right(), "seed", -1), 422, "seed"}, {with(right(), "seed", 0.5), 422, "seed"}, {with(right(), "language", "go\x00"), 422, "language"},
		{`{"code": "a", "code": "b", "spec": "c"}`, 422, "code"}, {`{"code": "\ud800", "spec": "c"}`, 422, "code"}, {`{"code": "\udc00\ud800", "spec": "c"}`, 422, "code"},
		{with(right(), "code", strings.Repeat("#", service.MaxSourceBytes+1)), 413, "code"},
	} {
		f.post("/v1/check", c.body).refuses(c.status, c.field)
		f.post("/v1/runs", c.body).refuses(c.status, c.field)
	}
	f.post("/v1/check", with(right(), "kind", "fix")).refuses(422, "kind")
	f.post("/v1/runs", with(right(), "kind", "prove")).refuses(422, "kind")
	f.post("/v1/runs", fields{"kind": "solve"}).refuses(422, "task")
	f.post("/v1/check", right(), keyHeader, long[:256]).refuses(422, keyHeader)
	f.get("/v1/runs?limit="+long[:5000]).refuses(422, "limit")
	f.get("/v1/runs").has(nil, "runs", 0)
}

func TestAKeyMakesARetrySafe(t *testing.T) {
	t.Parallel()
	f := start(t, working)
	id := f.post("/v1/check", wrong(), keyHeader, "k").is(200).id()
	f.post("/v1/check", wrong(), keyHeader, "k").is(200).has(id, "id")
	f.post("/v1/runs", wrong(), keyHeader, "k").is(200).has(id, "report", "id")
	f.post("/v1/check", right(), keyHeader, "k").refuses(422, keyHeader)
	f.get("/v1/ledger/verify").has(1.0, "entries")
}

func TestAClientThatLeavesCancelsItsRunUnlessItHasAKey(t *testing.T) {
	t.Parallel()
	for key, want := range map[string]string{"": "cancelled", "k": "queued"} {
		f := start(t)
		ctx, leave := context.WithCancel(t.Context())
		f.postInBackground(ctx, "/v1/check", right(), keyHeader, key)
		id := f.runIn(jobs.StateQueued)
		leave()
		f.until("the request is logged", func() bool { return strings.Contains(f.log.String(), `"status":499`) })
		f.get(runPath(id)).has(want, "state")
	}
}

func TestAFullQueueAndACancelledWait(t *testing.T) {
	t.Parallel()
	f := start(t, func(c *Config) { c.MaxQueue = 1 })
	waiting := f.postInBackground(t.Context(), "/v1/check", right())
	id := f.runIn(jobs.StateQueued)
	f.post("/v1/check", right()).refuses(http.StatusTooManyRequests, "")
	f.post("/v1/runs", right()).refuses(http.StatusTooManyRequests, "")
	f.get("/v1/status").has(false, "ready").has(nil, "parts", 0, "works").says("raise --max-queue", "proofmark worker")
	f.post(runPath(id)+"/cancel", nil).is(200).has("cancelled", "state")
	f.read(<-waiting).refuses(409, "").has(id, "run")
	f.post("/v1/runs", right()).is(202)
}
