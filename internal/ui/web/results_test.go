package web_test

import (
	"database/sql"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"proofmark/internal/agent/model"
	"proofmark/internal/agent/model/modeltest"
	"proofmark/internal/core/verdict"
	"proofmark/internal/project"
	"proofmark/internal/prove/z3/z3test"
	"proofmark/internal/service"
	"proofmark/internal/testneed"
	"proofmark/internal/ui/api"
	"proofmark/internal/verify"
)

const (
	postageSpec = `from typing import Annotated
from proofmark import Between, spec

@spec
def postage(grams: Annotated[int, Between(1, None)]):
    return 3 if grams <= 100 else 3 + (grams - 1) // 100

@postage.ensures
def costs_something(grams, result):
    return result > 0
`
	postageRight = `def postage(grams):
    """Three coins, and one more for each further 100 g or part of it."""
    if grams < 1:
        raise ValueError("nothing to send")
    if grams <= 100:
        return 3
    extra = (grams - 1) // 100
    return 3 + extra
`
)

var postageWrong = strings.Replace(postageRight, "(grams - 1)", "grams", 1)

func (s *server) checked(submission service.Submission) string {
	s.Helper()
	return s.finish(service.Order{Kind: service.KindCheck, Submission: submission}).ID
}

// showVerdict puts a run's compact verdict in place of the page's content.
func (t *tab) showVerdict(id string) {
	t.Helper()
	evaluate[bool](t, `import("/static/app.js").then(app => app.loadPart(document.querySelector("main"), %s))`, "/parts/verdict/"+id)
}

func TestResultsOfARefusal(t *testing.T) {
	s := serve(t)
	id := s.checked(service.Submission{Code: postageWrong, Spec: postageSpec})
	tab := s.open("/runs/" + id[:8])
	tab.waitFor(".verdict[data-accepted=false][data-at='8'][data-ran='3,5,7,8']", "Refused", "FAILED", "postage(200)")
	tab.waitFor(".verdict-expected", "4")
	tab.waitFor(".verdict-got", "5")
	tab.waitFor(".claim[data-status=FAILED]", "oracle", "differential", "postage(200)")
	tab.waitFor(".source [data-mark=missed]", "nothing to send")
	tab.waitFor(".coverage", "5 of 6 lines")

	name, content := tab.download("#exports [data-format=json]")
	var exported verdict.Report
	if s.must(json.Unmarshal([]byte(content), &exported)); name != "proofmark-"+id[:8]+".json" || exported.ID != id {
		t.Errorf("downloaded %s, of run %s", name, exported.ID)
	}
	tab.waitFor("#record", exported.Fingerprint, exported.Runtime)
	answers := evaluate[[]int](tab, `Promise.all([...document.querySelectorAll("#exports a")].map(a => fetch(a.href).then(r => r.status)))`)
	if !reflect.DeepEqual(answers, []int{200, 200, 200, 200, 200, 200, 200}) {
		t.Errorf("the exports answer %v, want all but the patch", answers)
	}

	tab.waitFor("#replay-command", "proofmark replay "+id[:8])
	tab.click("#replay-start")
	tab.waitFor("#replay-result", "Reproduced", "nothing differs")
	tab.audit("results-refused")
	tab.click("#replay-result a")
	tab.waitFor(".heading", "Replay", "repeats run "+id[:8])
	tab.waitFor(".verdict", "Refused", "Reproduced")
	tab.showVerdict(id)
	tab.waitFor(".verdict", "postage(200)", "The lines that it ran")
	tab.waitFor(".verdict a[href='/runs/" + id + "']")
}

func TestResultsTellKindsOfEvidenceApart(t *testing.T) {
	z3test.Path(t)
	s := serve(t)
	proven := s.checked(service.Submission{Code: postageRight, Spec: postageSpec})
	tab := s.open("/runs/" + proven)
	tab.waitFor(".verdict[data-accepted=true]", "Accepted", "PROVEN", "postage holds for every input")
	tab.waitFor(".claim[data-status=PROVEN]", "proven by the solver", "Assuming")

	weak := strings.Replace(postageSpec, "return 3 if grams <= 100 else 3 + (grams - 1) // 100", "...", 1)
	survivors := s.checked(service.Submission{Code: postageRight, Spec: weak, Strength: true})
	tab.visit("/runs/" + survivors)
	tab.waitFor("#strength", "planted bugs", "To catch a survivor")
	tab.waitFor(".survivor .diff .added")
	tab.audit("results-strength")
	tab.showVerdict(survivors)
	tab.waitFor(".verdict", "Accepted", "the spec is weak", "Survived", "in place of")

	const hashed = "import zlib\ndef tag(b: bool, n: int): return zlib.crc32(bytes([b, n % 256]))\n"
	tab.showVerdict(s.checked(service.Submission{Code: hashed, Spec: hashed, Require: "proven"}))
	tab.waitFor(".verdict[data-status=VERIFIED][data-accepted=false] .warn", "Refused", "tag is only verified, and proven is required")
	tab.showVerdict(s.checked(service.Submission{Code: "import no_such_package\n" + postageRight, Spec: postageSpec}))
	tab.waitFor(".verdict[data-status=UNRESOLVED]", "Refused", "no_such_package", "To settle it")
}

func TestResultsOfATask(t *testing.T) {
	answer := func(code string) modeltest.Reply {
		return modeltest.Reply{Text: "```python\n" + code + "```", Cost: new(0.125)}
	}
	endpoint := modeltest.New(t, answer("def postage(grams):\n    return len(str(grams))\n"), answer(postageRight))
	environment := map[string]string{"PROOFMARK_MODEL_URL": endpoint.URL, "PROOFMARK_MODELS": "small,large"}
	models, err := model.FromEnvironment(func(name string) string { return environment[name] }, model.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	s := serve(t, func(c *api.Config) { c.Desk.Agent.Models = models })
	run := s.finish(service.Order{Kind: service.KindSolve, Task: "Work out the postage of a letter.", Submission: service.Submission{Spec: postageSpec}})
	tab := s.open("/runs/" + run.ID)
	tab.waitFor(".verdict", "Accepted")
	tab.waitFor("#history .stats", "$0.25")
	tab.waitFor(".attempts li[data-status=FAILED]", "Attempt 1", "Tier 1, small", "$0.12")
	tab.click(".attempts summary")
	tab.waitFor(".attempts .added", "len(str(grams))")
	tab.waitFor(".coverage", "lines reached")
	if _, patch := tab.download("#exports [data-format=patch]"); !strings.Contains(patch, "+    extra = (grams - 1) // 100") {
		t.Errorf("the patch is %q", patch)
	}
	tab.audit("results-task")
	tab.showVerdict(run.ID)
	tab.waitFor(".verdict", "Accepted", "2 attempts")
}

func TestResultsOfAProjectAndOfADiff(t *testing.T) {
	venv := os.Getenv("PROOFMARK_TEST_VENV")
	if venv == "" {
		testneed.Missing(t, "PROOFMARK_TEST_VENV names no virtualenv with pytest; run `make test`")
	}
	s := serve(t, func(c *api.Config) { c.Desk.Python = filepath.Join(venv, "bin", "python") })
	write := func(name, content string) {
		s.must(os.WriteFile(filepath.Join(s.Desk.Root, name), []byte(content), 0o600))
	}
	write("post.py", postageRight)
	write("post_spec.py", postageSpec)
	write("tax.py", "def tax(price: int) -> int:\n    return price // 5\n")
	write("test_tax.py", "from tax import tax\n\ndef test_a_fifth():\n    assert tax(100) == 20\n")
	for _, words := range []string{"init -q", "add .", "-c user.name=a -c user.email=a@example.com -c commit.gpgsign=false commit -qm base"} {
		s.must(exec.CommandContext(t.Context(), "git", append([]string{"-C", s.Desk.Root}, strings.Fields(words)...)...).Run())
	}
	settings := verdict.Settings{Require: verdict.Verified, BudgetSeconds: 60, RelTol: verify.DefaultRelTol}
	here, err := project.Open(s.Desk.Root)
	s.must(err)
	whole, err := s.Desk.CheckProject(t.Context(), service.ProjectCheck{Project: here.Settings, Settings: settings, Options: s.Desk.Options})
	s.must(err)
	write("tax.py", "def tax(price: int) -> int:\n    return price // 4\n")
	change, err := s.Desk.Diff(t.Context(), service.Diff{Settings: settings, Offline: true, Options: s.Desk.Options})
	s.must(err)

	tab := s.open("/runs/" + whole.ID)
	tab.waitFor("#no-replay", "whole project")
	tab.click("#extent a")
	tab.waitFor(".heading", "post.py against post_spec.py")
	tab.visit("/runs/" + change.ID)
	tab.waitFor(".verdict", "Refused", "Gave before", "Gives now")
	tab.waitFor(".verdict-traceback", "assert 25 == 20")
	tab.waitFor("#extent", "tax.py")
	tab.audit("results-diff")
}

// plant puts markup in every text of a report, so a field that a page shows later is covered too.
func plant(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if v.SetString(markup); v.Type() == reflect.TypeFor[verdict.Status]() {
			v.SetString(string(verdict.Failed))
		}
	case reflect.Int:
		v.SetInt(1)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		plant(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		plant(v.Index(0))
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				plant(field)
			}
		}
	default:
	}
}

func TestResultsShowMarkupAsText(t *testing.T) {
	s := serve(t)
	r := verify.NewReport(verdict.Settings{Require: verdict.Verified})
	var claim verdict.Claim
	for _, part := range []any{&claim, &r.Strength, &r.Change, &r.Project, &r.Attempts, &r.Patch, &r.Agent, &r.Notes, &r.Replay, &r.Runtime, &r.Sources} {
		plant(reflect.ValueOf(part).Elem())
	}
	r.Tools[markup], r.Sources[0].Role, r.Sources[0].SHA256 = markup, verdict.RoleCandidate, verdict.Digest(markup)
	claim.Source = "javascript:alert(1)"
	for kind, status := range map[verdict.Kind]verdict.Status{verdict.KindOracle: verdict.Failed, verdict.KindLaw: verdict.Proven, verdict.KindResearch: verdict.Supported} {
		claim.Kind, claim.Status, claim.Subject = kind, status, markup+string(kind)
		r.Claims = append(r.Claims, claim)
	}
	r.Conclude()
	if s.must(s.Desk.Record(t.Context(), r)); !r.Ledger.Recorded {
		t.Fatal(r.Ledger.Reason)
	}
	tab := s.open("/runs/" + r.ID)
	evaluate[bool](tab, `document.querySelectorAll("details").forEach(fold => fold.open = true), true`)
	for _, section := range []string{"#task", ".verdict-got", ".verdict-traceback", "#claims", "#extent", "#strength", "#patch", "#history", "#research", ".source .listing", "#record"} {
		tab.waitFor(section, markup)
	}
	if tab.count("a[href^='javascript']") > 0 {
		t.Error("a source's address became a script")
	}
	tab.audit("results-markup")
	tab.showVerdict(r.ID)
	if tab.waitFor(".verdict-held", markup); tab.count(".planted") > 0 {
		t.Error("a user's text became an element of the verdict")
	}
}

func TestResultsWithoutASignedReport(t *testing.T) {
	s := serve(t, func(c *api.Config) { c.Slots = 0 })
	order := service.Order{Kind: service.KindCheck, Submission: service.Submission{Code: postageWrong, Spec: postageSpec}}
	queued, _, err := s.Queue.Submit(t.Context(), order, "")
	s.must(err)
	tab := s.open("/runs/" + queued.ID)
	tab.waitFor("#unrecorded", "is still queued")
	tab.waitFor("a[href='/task/" + queued.ID + "']")
	_, err = s.Queue.Cancel(t.Context(), queued.ID)
	s.must(err)
	tab.waitFor("#unrecorded", "was cancelled")

	tab.expectError("status of 404", "status of 409")
	tab.visit("/runs/nothing")
	tab.waitFor("h1", "no such run")

	r, err := s.Desk.Fill(t.Context(), order, service.Listener{})
	s.must(err)
	s.must(s.Desk.Record(t.Context(), r))
	database, err := sql.Open("sqlite", filepath.Join(s.Desk.Root, ".proofmark", "ledger.db")+"?_pragma=busy_timeout(30000)")
	s.must(err)
	defer database.Close()
	_, err = database.ExecContext(t.Context(), `UPDATE entries SET leaf = CAST(replace(CAST(leaf AS TEXT), '"accepted":false', '"accepted":true') AS BLOB)`)
	s.must(err)
	tab.visit("/runs/" + r.ID)
	tab.waitFor("h1", "does not verify")
	if status := evaluate[int](tab, `fetch(%s).then(r => r.status)`, "/parts/verdict/"+r.ID); status != 409 || tab.count(".verdict") > 0 {
		t.Errorf("an altered entry is shown, or its verdict answers %d", status)
	}
}

func TestATimelineTakesItsVerdictFromTheSignedEntry(t *testing.T) {
	s := serve(t)
	run := s.finish(service.Order{Kind: service.KindCheck, Submission: service.Submission{Code: "def same(n): return 0", Spec: "def same(n: int): return n"}})
	database, err := sql.Open("sqlite", filepath.Join(s.Desk.Root, ".proofmark", "ledger.db")+"?_pragma=busy_timeout(30000)")
	s.must(err)
	defer database.Close()
	_, err = database.ExecContext(t.Context(), `UPDATE queue_runs SET accepted = true`)
	s.must(err)
	tab := s.open("/task/" + run.ID)
	tab.waitFor("#standing", "Refused")
	tab.expectError("status of 409")
	_, err = database.ExecContext(t.Context(), `UPDATE entries SET leaf = CAST(replace(CAST(leaf AS TEXT), '"accepted":false', '"accepted":true') AS BLOB)`)
	s.must(err)
	tab.reload()
	tab.waitFor("#standing", "Not as signed")
}
