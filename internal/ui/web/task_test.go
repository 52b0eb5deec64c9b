package web_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"proofmark/internal/agent/model"
	"proofmark/internal/agent/model/modeltest"
	"proofmark/internal/agent/model/secret"
	"proofmark/internal/agent/research"
	"proofmark/internal/agent/research/researchtest"
	"proofmark/internal/ui/api"
)

// standIns are a model that gives one reply for each call of allow, and a search with markup in what it finds.
type standIns struct {
	model.Provider
	turns chan struct{}
}

func (m *standIns) Complete(ctx context.Context, request model.Request) (model.Reply, error) {
	select {
	case <-m.turns:
		return m.Provider.Complete(ctx, request)
	case <-ctx.Done():
		return model.Reply{}, ctx.Err()
	}
}

func (m *standIns) allow(replies int) {
	for range replies {
		m.turns <- struct{}{}
	}
}

// serveWithModel charges $0.002 for a reply of the tier "small", and $0.02 for one of "large".
func serveWithModel(t *testing.T, sources ...string) (*server, *standIns) {
	t.Helper()
	var replies []modeltest.Reply
	for _, source := range sources {
		replies = append(replies, modeltest.Reply{Text: "```python\n" + source + "```", Usage: &modeltest.Usage{Prompt: 900, Completion: 100}})
	}
	environment := map[string]string{
		secret.ModelURL: modeltest.New(t, replies...).URL, secret.Tavily: "a-key-for-the-stand-in",
		secret.TavilyURL: researchtest.New(t, researchtest.Reply{Results: []researchtest.Result{
			{Title: "Comparisons in Python", URL: "https://docs.example/compare", Content: "Integers compare by value."},
			{Title: markup, URL: "https://blog.example/max", Content: "The larger of two."},
		}}).URL,
	}
	getenv := func(name string) string { return environment[name] }
	models, err := model.FromEnvironment(getenv, model.Settings{
		IDs: []string{"small", "large"}, Prices: map[string]model.Price{"small": {Input: 2, Output: 2}, "large": {Input: 20, Output: 20}},
	})
	if err != nil {
		t.Fatal(err)
	}
	searcher, err := research.FromEnvironment(getenv)
	if err != nil {
		t.Fatal(err)
	}
	held := &standIns{models.Provider, make(chan struct{}, 10)}
	models.Provider = held
	return serve(t, func(c *api.Config) { c.Desk.Agent.Models, c.Desk.Agent.Research = models, searcher }), held
}

func TestWithNoModelTheTaskPageOffersARealRepair(t *testing.T) {
	tab := serve(t).open("/task")
	tab.waitFor("#no-model", "No model is set", secret.ModelURL)
	tab.waitFor("#start:disabled")
	tab.audit("task-no-model")

	tab.click("#repair")
	tab.waitFor(".verdict[data-accepted=true]")
	tab.waitFor("[data-shape=checked]", "FAILED", "standard_deviation(", "Expected")
	tab.waitFor("[data-shape=attempt]", "No model", "$0.00")
	tab.waitFor("[data-shape=attempt] .diff .removed", "len(xs) - 1")
	tab.waitFor("#result", "The accepted code", "math.sqrt(")
	if code := tab.text("#final-code"); strings.Contains(code, "- 1") {
		t.Errorf("the final code is\n%s", code)
	}
	if _, patch := tab.download("#result a[download]"); !strings.Contains(patch, "+    return math.sqrt(") ||
		patch != evaluate[string](tab, `import("/static/app.js").then(app => app.exactText(document.getElementById("final-patch")))`) {
		t.Errorf("the patch to download is not the one to copy, or repairs nothing:\n%s", patch)
	}
	tab.audit("timeline-repair")
	tab.visit("/task")
	tab.waitFor(".recent li", "Repair", "Accepted")
}

func TestTheOfferedRepairIsTheDocumentedExample(t *testing.T) {
	for _, name := range []string{"spread.py", "spread_spec.py"} {
		offered, offeredErr := os.ReadFile("repair/" + name)
		example, exampleErr := os.ReadFile("../../../examples/deviation/" + name)
		if offeredErr != nil || exampleErr != nil || string(offered) != string(example) {
			t.Errorf("repair/%s is not a copy of the example (%v, %v)", name, offeredErr, exampleErr)
		}
	}
}

func TestATypedTaskSurvivesAnErrorAndAReload(t *testing.T) {
	s, _ := serveWithModel(t)
	tab := s.open("/task")
	tab.expectError("status of 422")
	tab.waitFor("#attempts-hint", "4 unless you say; 10 at most")
	tab.fill("#task", "  ")
	tab.click(".optional summary")
	tab.fill("#spec + .editor .cm-content", "def broken( # "+markup)
	tab.fill("#attempts", "2")
	tab.click("#start")
	tab.waitFor("#problem", "it is empty")
	tab.until(`document.activeElement.matches("#task[aria-invalid=true]")`)

	tab.fill("#task", "Larger "+markup)
	tab.reload()
	tab.waitFor("#spec + .editor .cm-content", markup)
	tab.until(`document.getElementById("task").value === %s && document.getElementById("attempts").value === "2"`, "Larger "+markup)
	tab.click("#task")
	tab.press("\r", chromedp.ModifierCtrl)
	tab.waitFor("#ending", "ended with an error", "it does not parse")

	tab.click("[data-again=task]")
	tab.waitFor(".recent li", markup, "Error")
	tab.waitFor("#spec + .editor .cm-content", markup)
	tab.audit("task")
}
