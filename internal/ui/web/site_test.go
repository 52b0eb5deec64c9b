package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"proofmark/internal/service/jobs"
	"proofmark/internal/ui/api"
)

func TestSigningInAndOut(t *testing.T) {
	s := serve(t)
	tab := s.open("/")
	tab.until(`location.href === %s && document.cookie === ""`, s.url("/"))
	tab.expectError("status of 401", "status of 404")
	tab.visit("/nowhere")
	tab.waitFor("h1", "no such page")
	tab.audit("missing")
	evaluate[string](tab, `localStorage["proofmark.draft"] = "private"`)
	tab.click("form[action='/signout'] button")
	tab.waitFor("h1", "Sign in")
	tab.until(`localStorage.length + sessionStorage.length === 0`)

	tab.visit("/about?from=a+link")
	tab.fill("#token", markup)
	tab.press(kb.Enter)
	tab.waitFor("[role=alert]", "not this server's token")
	tab.audit("signin")
	tab.fill("#token", s.url("/?token="+token))
	tab.press(kb.Enter)
	tab.waitFor("h1", "How proofmark works")
	tab.until(`location.href === %s`, s.url("/about?from=a+link"))
}

// Another port is the same site to a cookie, so only the guard stands in the way.
func TestAPageOnAnotherPortCannotUseTheSession(t *testing.T) {
	s := serve(t)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><link rel="icon" href="data:,"><a href="%s">A link</a>`, s.url("/about"))
	}))
	defer other.Close()
	tab := s.open("/about")
	tab.expectError("status of 403", "ERR_BLOCKED_BY_RESPONSE")
	tab.do(chromedp.Navigate(other.URL))
	evaluate[bool](tab, `fetch(%s, {method: "POST", mode: "no-cors", credentials: "include", body: %s}).then(() => true, () => true)`,
		s.url("/v1/runs"), `{"code": "", "spec": "def f(n: int): return n"}`)
	if runs, err := s.Queue.List(t.Context(), jobs.Filter{}); err != nil || len(runs) > 0 {
		t.Errorf("the other page started %v (%v)", runs, err)
	}
	tab.click("a")
	tab.waitFor("h1", "How proofmark works")
}

func TestAnotherTabDoesNotOverwriteADraft(t *testing.T) {
	tab := serve(t).open("/task")
	evaluate[bool](tab, `import("/static/app.js").then(app => app.stored.set("task.task", "mine"))`)
	evaluate[string](tab, `localStorage["proofmark.task.task"] = '"theirs"'`)
	tab.reload()
	tab.until(`document.getElementById("task").value === "mine"`)
}

func TestAboutAndTheTheme(t *testing.T) {
	tab := serve(t).open("/about")
	tab.waitFor(".statuses", "PROVEN", "VERIFIED", "SUPPORTED", "FAILED", "UNRESOLVED", "NOT_RUN")
	tab.audit("about")
	const background = `getComputedStyle(document.body).backgroundColor`
	light := evaluate[string](tab, background)
	tab.click("#theme")
	tab.reload()
	tab.until(background+` !== %s && theme.ariaPressed === "true"`, light)
}

func TestStatusIsLiveAndGivesCures(t *testing.T) {
	s := serve(t, func(c *api.Config) { c.Desk.Version = markup })
	tab := s.open("/status")
	tab.waitFor("#part-sandbox", "Working", "namespaces")
	tab.waitFor("#part-models", "Missing", "NEBIUS_API_KEY")
	tab.waitFor("#readiness", "Ready.")
	tab.waitFor("main", markup)
	tab.audit("status")

	tab.expectError("net::ERR_")
	s.stop()
	tab.waitFor("#problem", "cannot be reached")
	tab.until(`readiness.hidden`)
	s.Slots = 0
	s.start()
	tab.waitFor("#part-workers", "Missing", "proofmark worker")
	tab.waitFor("#readiness", "Not ready.")
	tab.until(`problem.hidden`)
}
