package web_test

import (
	"strings"
	"testing"

	"proofmark/internal/service"
	"proofmark/internal/service/jobs"
)

const (
	largerLazySpec = "def larger(a: int, b: int) -> int:\n    return a\n"
	largerSpec     = "def larger(a: int, b: int) -> int:\n    # " + markup + "\n    return max(a, b)\n"
	largerWrong    = "def larger(a, b):\n    if a == b:\n        raise ValueError('" + markup + "')\n    return a if a > b else b\n"
	largerRight    = "def larger(a, b):\n    return a if a > b else b\n"
)

func (t *tab) wantSteps(want string) {
	t.Helper()
	if got := strings.ReplaceAll(t.text(".step h2"), "\n", "; "); got != want {
		t.Errorf("the steps are %q, want %q", got, want)
	}
}

func (s *server) startTask() string {
	s.Helper()
	run, _, err := s.Queue.Submit(s.Context(), service.Order{Kind: service.KindSolve, Task: "Write larger(a, b).", Approval: service.ApprovalAsk}, "")
	s.must(err)
	return run.ID
}

func TestATaskIsFollowedThroughApprovalAndARepair(t *testing.T) {
	s, model := serveWithModel(t, largerLazySpec, largerSpec, largerWrong, largerRight)
	tab := s.open("/task")
	tab.fill("#task", "Write larger(a, b), the larger of two integers. "+markup)
	tab.fill("#max_cost", "1")
	tab.click("#start")
	tab.waitFor("#task-text", markup)
	tab.waitFor(`.sources a[href="https://blog.example/max"][rel=noreferrer]`, markup)
	tab.waitFor("#now", "Waiting for small")

	model.allow(2)
	tab.waitFor("[data-shape=attempt]", "Spec draft 1", "the spec is too weak")
	tab.waitFor("[data-shape=spec]", "Needs your approval", markup, "What it computes", "larger(")
	tab.until(`document.getElementById("announcer").textContent.includes("needs your approval")`)
	tab.waitFor("#cost", "$0.022000", "of at most $1.00")
	tab.audit("timeline-approval")
	tab.click("#head a.primary")
	tab.until(`document.activeElement.matches("[data-mark=waiting]")`)

	// What the reader closed, and where the focus is, outlast the step's next version.
	tab.click("[data-name=examples] summary")
	run, err := s.Queue.List(t.Context(), jobs.Filter{State: jobs.StateWaiting})
	s.must(err)
	evaluate[bool](tab, `document.querySelector("[data-answer=approve]").click(), true`)
	tab.waitFor("[data-shape=spec]", "Approved")
	tab.until(`document.activeElement.matches("[data-name=examples]:not([open]) > summary")`)

	model.allow(1)
	tab.waitFor("[data-shape=routing]", "Complexity", "small")
	tab.waitFor("[data-shape=attempt]", "Attempt 1", "FAILED", "raises ValueError", markup, "900 tokens in, 100 out")
	tab.waitFor("#now", "Waiting for large")
	const steps = "Started; Research; Spec draft 1; Spec draft 2; The spec, by the model “large”; Tier 1 of 2 is asked first; Attempt 1; Attempt 2"
	tab.wantSteps(steps)
	tab.reload()
	tab.waitFor("[data-mark=working]", "Attempt 2", "the verifier refused attempt 1")
	tab.wantSteps(steps)

	model.allow(1)
	tab.waitFor(".verdict[data-accepted=true]")
	tab.waitFor("#standing", "Accepted")
	tab.waitFor(".step:last-child .diff .removed", "raise ValueError")
	tab.waitFor("#cost", "$0.044000")
	tab.waitFor("#tokens", "4,000")
	tab.wantSteps(steps)
	if code := tab.text("#final-code"); code != largerRight || tab.count(`a[href="/runs/`+run[0].ID+`"]`) == 0 {
		t.Errorf("the final code is %q, or the results have no link", code)
	}
	tab.audit("timeline-accepted")
}

func TestATimelineOutlastsARestartAndIsCancelled(t *testing.T) {
	s, model := serveWithModel(t, largerSpec)
	tab := s.open("/task/" + s.startTask())
	tab.expectError("net::ERR_", "status of 503")
	model.allow(1)
	tab.waitFor("[data-answer=approve]")
	s.stop()
	tab.waitFor("#connection", "The connection dropped")

	s.start()
	tab.waitFor("#now", "Waiting for small")
	tab.wantSteps("Started; Research; Spec draft 1; The spec, by the model “small”; Put back in the queue; Started again; Research; Spec draft 1")
	if tab.count("[data-answer]") > 0 || tab.text("#connection") != "" {
		t.Error("the first start's spec can still be answered, or the connection is still said to be down")
	}
	tab.click("#cancel")
	tab.waitFor("#ending", "The run was cancelled")
	tab.waitFor(".step:last-child", "Cut short")
	tab.waitFor("#cost", "$0.002000", "1 request not known")
	tab.audit("timeline-cancelled")
}

func TestADeclinedSpecLeadsToANewTask(t *testing.T) {
	s, model := serveWithModel(t, largerSpec, largerRight)
	model.allow(2)
	tab := s.open("/task/" + s.startTask())
	tab.click("[data-answer=decline]")
	tab.waitFor(".verdict[data-accepted=false][data-status=SUPPORTED]")
	tab.waitFor("#ending", "Nobody approved the spec", "The code that was refused")
	tab.audit("timeline-declined")
	tab.click("[data-again=spec]")
	tab.until(`document.getElementById("spec").value === %s && document.getElementById("task").value === "Write larger(a, b)."`, largerSpec)
}

func TestOtherRunsHaveATimelineOrALink(t *testing.T) {
	s := serve(t)
	order := service.Order{Kind: service.KindCheck, Submission: service.Submission{Code: largerWrong, Spec: largerSpec}}
	check := s.finish(order)
	tab := s.open("/task/" + s.finish(service.Order{Kind: service.KindReplay, Of: check.ID}).ID)
	tab.waitFor(".verdict[data-status=FAILED]", "Reproduced")
	tab.waitFor(`aside a[href="/runs/` + check.ID + `"]`)

	unqueued, err := s.Desk.Fill(t.Context(), order, service.Listener{})
	s.must(err)
	s.must(s.Desk.Record(t.Context(), unqueued))
	tab.visit("/task/" + unqueued.ID)
	tab.waitFor(`a[href="/runs/`+unqueued.ID+`"]`, "Open its results")
	tab.expectError("status of 404")
	tab.visit("/task/" + strings.Repeat("0", 32))
	tab.waitFor("h1", "There is no such run")
}
