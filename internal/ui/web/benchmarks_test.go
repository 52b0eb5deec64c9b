package web_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"proofmark/internal/bench"
	"proofmark/internal/core/verdict"
	"proofmark/internal/ui/web"
)

func TestABenchRunsOnTheServerAndCanBeCancelled(t *testing.T) {
	corpus, err := bench.Corpus()
	if err != nil {
		t.Fatal(err)
	}
	quick := slices.DeleteFunc(corpus, func(c bench.Case) bool {
		return !strings.HasPrefix(c.Name, "arith_magnitude") && c.Name != "structure_reverse_buggy"
	})
	slow := bench.Case{Name: markup, Candidate: "import time\ntime.sleep(600)\ndef f(n): return n\n", Spec: "def f(n: int): return n\n"}
	var isSlow atomic.Bool
	web.UseBenchCorpus(t, func() []bench.Case {
		if isSlow.Load() {
			return slices.Repeat([]bench.Case{slow}, 50)
		}
		return quick
	})
	s := serve(t)
	shelf := bench.Shelf{Root: s.Desk.Root}
	tab := s.open("/benchmarks")
	tab.waitFor("#no-benchmarks", "No benchmark is recorded", "proofmark bench")
	tab.audit("benchmarks-empty")

	isSlow.Store(true)
	tab.click("#bench")
	tab.waitFor("#progress", markup, "of 50")
	isSlow.Store(false)
	if second := evaluate[string](tab, `fetch("/parts/bench/start", {method: "POST"}).then(r => r.text())`); !strings.Contains(second, "of 50") {
		t.Errorf("a second start gives %s", second)
	}
	tab.reload()
	tab.waitFor("#bench", "Cancel")
	tab.audit("benchmarks-running")
	tab.click("#bench")
	tab.waitFor("#progress", "cancelled", "Nothing was recorded")

	tab.click("#bench")
	tab.waitFor("#caught", "2 of 2")
	tab.click("#cases summary")
	tab.waitFor("#cases", "magnitude(-1)")
	tab.audit("benchmarks-done")
	if names, err := shelf.Names(); err != nil || len(names) != 1 || shelf.Read(names[0]).Verifier.Total.Accepted != 1 {
		t.Errorf("the kept runs are %v (%v)", names, err)
	}

	isSlow.Store(true)
	tab.click("#bench")
	tab.waitFor("#progress", "of 50")
	tab.expectError("net::ERR_")
	s.stop()
	tab.waitFor("#problem", "cannot be reached")
	s.start()
	tab.waitFor("#progress", "restarted")
}

func TestRecordedBenchesAreShownAndOtherFilesNamed(t *testing.T) {
	s := serve(t)
	shelf, started := bench.Shelf{Root: s.Desk.Root}, time.Now().Add(-time.Minute)
	keep := func(tasks string, card any) {
		started = started.Add(time.Second)
		_, err := shelf.Keep(bench.Origin{Started: started, Version: "1.0.0", Tasks: tasks}, card)
		s.must(err)
	}
	verifier := bench.Scorecard{Schema: bench.Schema, Sandbox: markup, Cases: []bench.Result{
		{Name: markup, Family: markup, Label: bench.Wrong, Outcome: bench.SilentlyPassed, Status: verdict.Verified, Seconds: 1},
		{Name: "a", Family: "arith", Label: bench.Wrong, Outcome: bench.Caught, Status: verdict.Failed, Seconds: 0.2, Counterexample: &verdict.Counterexample{Call: markup}},
		{Name: "b", Family: "arith", Label: bench.Right, Outcome: bench.Undecided, Status: verdict.Unresolved, Reason: markup},
	}}
	for range 12 {
		keep(markup, verifier)
	}
	effort := &bench.Effort{Seconds: 4, Attempts: 1.5, Cost: new(0.002)}
	keep("", bench.AgentScorecard{
		Schema: bench.AgentSchema, Partial: true, Reason: markup, Provider: markup, Tiers: []string{markup}, Tasks: 2, Repeats: 1, Planned: 6,
		Results: []bench.AgentResult{{Task: markup, Strategy: bench.Routed, Trial: bench.Trial{Status: verdict.Failed}}},
		Strategies: []bench.StrategyScore{
			{Strategy: bench.Routed, Figures: bench.Figures{Runs: 2, Accepted: 1, PassRate: new(0.5), PerTask: effort, PerAccepted: effort}},
			{Strategy: bench.OneShot},
		},
	})
	s.must(os.WriteFile(filepath.Join(shelf.Folder(), "<img class=planted>.json"), []byte("{"), 0o600))

	tab := s.open("/benchmarks")
	tab.waitFor("#record", "Models on the built-in tasks", "50.0%", "$0.002000", "none accepted", "1 of 6 runs were completed")
	tab.waitFor("#spent", "unknown")
	tab.waitFor("#unread", "<img class=planted>.json", "damaged")
	tab.audit("benchmarks-agent")

	tab.click("#older")
	tab.waitFor("#caught", "1 of 2")
	tab.waitFor("#misses", "2 cases", "silently passed", markup)
	tab.click("#records li:last-child a")
	tab.until(`document.querySelectorAll("#records li").length === 2 && document.querySelector("#records li:last-child").ariaCurrent`)
	tab.waitFor("#records", "1 silently passed")
	tab.audit("benchmarks-misses")

	tab.expectError("status of 404")
	tab.visit("/benchmarks?run=../ledger.db")
	tab.waitFor("h1", "no such benchmark")
}

func TestTheToolLeaderboardLeadsToEachAttempt(t *testing.T) {
	s := serve(t)
	usage := verdict.Usage{Tokens: &verdict.Tokens{Prompt: 900, Completion: 100}, Cost: new(0.002)}
	repaired := []bench.ToolAttempt{
		{Number: 1, Outcome: bench.NoCode, Status: verdict.NotRun, Reason: "the reply has no code", Reply: markup},
		{Number: 2, Outcome: bench.Refused, Status: verdict.Failed, Reason: "mask_pii('a@b.cc') gave " + markup, Usage: usage, Latency: 2, Code: "# " + markup},
		{Number: 3, Outcome: bench.Admitted, Status: verdict.Verified, Afresh: true, Usage: usage, Latency: 3, Code: "import re\n\ndef mask_pii(text):\n    ..."},
	}
	_, err := bench.Shelf{Root: s.Desk.Root}.Keep(bench.Origin{Started: time.Now(), Version: "1.0.0"}, bench.ToolScorecard{
		Schema: bench.ToolSchema, Partial: true, Reason: "it was interrupted", Provider: markup, Attempts: 4, Planned: 12,
		Models: []string{markup, "large"}, Lanes: []string{"reader", "sql", "api", "logger", "pii", "evaluator"},
		Results: []bench.ToolResult{
			{Model: markup, Lane: "reader", Outcome: bench.ProviderFailed, Attempts: []bench.ToolAttempt{{Number: 1, Outcome: bench.ProviderFailed, Reason: markup}}},
			{Model: "large", Lane: "reader", Outcome: bench.Refused, Attempts: repaired[:2], Usage: usage, Seconds: 4},
			{Model: "large", Lane: "pii", Outcome: bench.Admitted, Attempts: repaired, Usage: usage, Seconds: 8},
		},
	})
	s.must(err)

	tab := s.open("/benchmarks")
	tab.waitFor("#leaderboard tbody tr:first-child", "large", "1 of 2", "refused", "attempt 3", "not run", "2,000", "$0.004")
	tab.waitFor("#leaderboard tbody tr:last-child", markup, "0 of 0", "provider failed", "unknown")
	tab.waitFor("#record", "3 of 12 runs were completed", "The provider failed in 1 run")
	tab.waitFor("#records", "Models on the tool lanes", "1 of 2 lanes admitted for the best of 2 models (partial)")
	tab.click("#leaderboard a.good")
	tab.waitFor(":target[open]", "pii: admitted after 3 attempts", "mask_pii('a@b.cc') gave "+markup, "started afresh")
	tab.click(":target li:last-child summary")
	tab.waitFor(":target details[open]", "def mask_pii(text):")
	tab.audit("benchmarks-tools")
}
