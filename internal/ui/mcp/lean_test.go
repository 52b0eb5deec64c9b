package mcp_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/txtar"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lean/leantest"
	"proofmark/internal/service"
)

var all = flag.Bool("all", false, "also run the Lean tests that CI has no time for")

func leanFiles(t *testing.T) map[string]string {
	archive, err := txtar.ParseFile("testdata/lean.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

// prover works in the folder "work". Its server must leave no build behind.
type prover struct {
	*client
	base, temporary string
}

func newProver(t *testing.T, base string) *prover {
	leantest.Sandbox(t)
	w := newWorkplace(t, leanFiles(t))
	p := &prover{base: base, temporary: t.TempDir()}
	w.env = append(w.env, "TMPDIR="+p.temporary, "PATH="+os.Getenv("PATH")+string(filepath.ListSeparator)+filepath.Join(leantest.Toolchain(t).Root, "bin"))
	if cache, err := os.UserCacheDir(); err == nil { // which has proofmark's Lean programs, compiled
		w.env = append(w.env, "XDG_CACHE_HOME="+cache)
	}
	t.Cleanup(func() {
		if left := p.builds(); len(left) > 0 {
			t.Errorf("the server left %q", left)
		}
	})
	p.client = w.connect()
	return p
}

// builds are the folders of the bases that are open.
func (p *prover) builds() (folders []string) {
	_ = filepath.WalkDir(p.temporary, func(name string, _ os.DirEntry, _ error) error {
		if filepath.Base(name) == "compiled.olean" {
			folders = append(folders, filepath.Dir(filepath.Dir(name)))
		}
		return nil
	})
	return slices.Compact(folders)
}

func (p *prover) with(arguments object) object {
	whole := object{"dir": "work", "base": p.base}
	maps.Copy(whole, arguments)
	return whole
}

func ask[Answer any](p *prover, tool string, arguments object) (answer Answer) {
	p.Helper()
	p.result(tool, p.with(arguments), &answer)
	return answer
}

func (p *prover) edit(file, old, text string) {
	p.Helper()
	content, err := os.ReadFile(filepath.Join(p.root, file))
	if p.must(err); !strings.Contains(string(content), old) {
		p.Fatalf("%s has no %q", file, old)
	}
	p.write(file, strings.Replace(string(content), old, text, 1))
}

func (p *prover) wantOpen(want ...string) service.LeanListing {
	p.Helper()
	listing := ask[service.LeanListing](p, "lean_obligations", nil)
	var got []string
	for _, o := range listing.Open {
		got = append(got, fmt.Sprintf("%s %s %s:%d", o.Status, o.Name, o.File, o.Line))
	}
	if !slices.Equal(got, want) {
		p.Errorf("open are %q, want %q; the problems are %v", got, want, listing.Problems)
	}
	return listing
}

func TestAnAgentProvesALeanProject(t *testing.T) {
	p := newProver(t, "task")
	const file = "Shop.lean"
	if started := ask[service.LeanStart](p, "lean_start", nil); !slices.Equal(started.Edit, []string{file}) {
		t.Fatalf("it started %+v", started)
	}
	p.wantOpen("UNRESOLVED total_twice Shop.lean:8")
	state := ask[service.LeanGoals](p, "lean_goal", object{"file": file, "line": 8})
	if len(state.Holes) != 1 || state.Holes[0].IsTactic || !slices.Equal(state.Goals, []string{"a : List Nat\n⊢ total (a ++ a) = 2 * total a"}) {
		t.Errorf("the state is %+v", state)
	}
	found := ask[service.LeanLemmas](p, "lean_search", object{"file": file, "query": "total append", "limit": 1})
	if len(found.Lemmas) != 1 || found.Lemmas[0].Name != "total_append" {
		t.Errorf("it found %+v", found)
	}
	p.refuses("lean_goal", p.with(object{"file": file, "line": 1}), "line: ")
	p.refuses("lean_try", p.with(object{"file": file, "line": 1, "tactics": []string{"rfl"}}), "line: Shop.lean has no sorry there")

	const hangs, closes = "repeat skip", "rw [total_append]\nomega"
	hung := ask[service.LeanAttempts](p, "lean_try", object{"file": file, "line": 8, "tactics": []string{hangs}, "timeout": "300ms"}).Attempts
	tried := ask[service.LeanAttempts](p, "lean_try", object{
		"file": file, "declaration": "total_twice", "tactics": []string{"exact nowhere", "rw [total_append]", closes}, "timeout": "1m",
	}).Attempts
	if !strings.Contains(hung[0].Error, "time") || !strings.Contains(tried[0].Error, "nowhere") || tried[1].Closed || len(tried[1].Goals) != 1 || !tried[2].Closed {
		t.Errorf("the attempts gave %+v and %+v", hung, tried)
	}

	p.edit("work/"+file, ":= sorry", ":= by\n  rw [total_append]\n  omega")
	if state = ask[service.LeanGoals](p, "lean_goal", object{"file": file, "line": 10}); len(state.Holes)+len(state.Errors) > 0 || !strings.Contains(state.Goals[0], "total a + total a") {
		t.Errorf("after the edit the state is %+v", state)
	}
	report := p.expect("lean_check", p.with(nil), verdict.Proven)
	var stored struct{ Report verdict.Report }
	if p.result("evidence", object{"id": report.ID}, &stored); !stored.Report.Accepted || stored.Report.Lean.Closed != 1 || stored.Report.Fingerprint != report.Fingerprint {
		t.Errorf("the ledger has %+v", stored.Report)
	}
	if kept := p.builds(); len(kept) != 1 {
		t.Errorf("it keeps %q, want one base", kept)
	}
}

func TestLeanArgumentsAreRefusedByName(t *testing.T) {
	w := newWorkplace(t, leanFiles(t))
	w.write("work/A.lean", "")
	w.must(os.Symlink(t.TempDir(), filepath.Join(w.root, "out")))
	p := &prover{client: w.connect(), base: "task"}
	for _, folder := range []string{"", "..", "task/../..", "out", "out/new", filepath.Dir(w.root), ".git", ".proofmark/x", "README"} {
		for _, tool := range []string{"lean_start", "lean_obligations", "lean_check"} {
			p.refuses(tool, p.with(object{"dir": folder}), "dir: ")
			p.refuses(tool, p.with(object{"base": folder}), "base: ")
		}
	}
	p.refuses("lean_start", p.with(nil), "dir: work is not empty")
	p.refuses("lean_check", p.with(object{"dir": "./task/"}), "dir: it is the base")
	p.refuses("lean_check", p.with(object{"max_time": "2h"}), "max_time: ")
	p.refuses("lean_obligations", p.with(object{"dir": "missing"}), "dir: there is no folder")
	p.refuses("lean_obligations", p.with(object{"mode": "fast"}), "mode: ")
	p.refuses("lean_goal", p.with(object{"file": "A.lean", "column": 3}), "column: ")
	p.refuses("lean_search", p.with(object{"file": "A.lean", "query": " "}), "query: ")
	p.refuses("lean_try", p.with(object{"file": "A.lean", "tactics": []string{"rfl"}}), "line: ")
	p.refuses("lean_try", p.with(object{"file": "A.lean", "line": 1, "tactics": []string{}}), "tactics: ")
	p.refuses("lean_try", p.with(object{"file": "A.lean", "line": 1, "tactics": []string{"rfl"}, "timeout": "2m"}), "timeout: ")
}

func slow(t *testing.T) {
	if !*all {
		t.Skip("runs with -all")
	}
}

func TestLeanToolsFollowEdits(t *testing.T) {
	slow(t)
	p := newProver(t, "task")
	ask[service.LeanStart](p, "lean_start", nil)
	attempt := object{"file": "Shop.lean", "declaration": "total_twice", "tactics": []string{"have := helper; rw [total_append]; omega"}}
	closes := func() bool { return ask[service.LeanAttempts](p, "lean_try", attempt).Attempts[0].Closed }

	p.write("work/Shop/Help.lean", "theorem helper : 1 < 2 := sorry\n")
	p.edit("work/Shop.lean", "def total", "import Shop.Help\ndef total")
	if holes := ask[service.LeanGoals](p, "lean_goal", object{"file": "Shop/Help.lean"}).Holes; len(holes) != 1 || closes() {
		t.Errorf("a proof rests on the new module's sorry, or its holes are %v", holes)
	}
	if p.edit("work/Shop/Help.lean", "sorry", "by decide"); !closes() {
		t.Error("the edit of an import went unseen")
	}
	p.edit("work/Shop/Help.lean", "1 < 2", "2 < 1")
	p.refuses("lean_try", p.with(attempt), "file: Shop.lean imports a module that does not build")
	p.refuses("lean_goal", p.with(object{"file": "../task/Shop.lean"}), "file: ")
	if listing := p.wantOpen("NOT_RUN total_twice Shop.lean:0"); len(listing.Problems) != 1 || listing.Problems[0].File != "Shop/Help.lean" {
		t.Errorf("the problems are %v", listing.Problems)
	}

	// The session closes an edited statement. The listing and the gate do not, until the base has the same edit.
	p.edit("work/Shop/Help.lean", "2 < 1", "1 < 2")
	if p.edit("work/Shop.lean", "2 * total a", "total a * 2"); !closes() {
		t.Error("the edited statement does not close")
	}
	p.edit("work/Shop.lean", "sorry", "by rw [total_append]; omega")
	p.wantOpen("FAILED total_twice Shop.lean:9")
	p.expect("lean_check", p.with(nil), verdict.Failed)
	p.edit("task/Shop.lean", "2 * total a", "total a * 2")
	p.wantOpen()
}

func TestACancelledAttemptFreesLean(t *testing.T) {
	slow(t)
	p := newProver(t, "task")
	ask[service.LeanStart](p, "lean_start", nil)
	attempt := object{"file": "Shop.lean", "line": 8, "tactics": []string{"rw [total_append]; omega"}}
	ask[service.LeanAttempts](p, "lean_try", attempt)
	impatient, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	endless := object{"file": "Shop.lean", "line": 8, "tactics": slices.Repeat([]string{"sleep 100000000"}, 16), "timeout": "1m"}
	if result, err := p.CallTool(impatient, &sdk.CallToolParams{Name: "lean_try", Arguments: p.with(endless)}); err == nil {
		t.Fatalf("it ended with %+v", result.Content[0])
	}
	if tried := ask[service.LeanAttempts](p, "lean_try", attempt); !tried.Attempts[0].Closed {
		t.Errorf("the next call gave %+v", tried)
	}
}

func TestAnAgentProvesAVeroProject(t *testing.T) {
	slow(t)
	p := newProver(t, "vero")
	const file, slot = "Tally/Proof/Next.lean", "target=spec_grows\n  sorry"
	if started := ask[service.LeanStart](p, "lean_start", nil); !slices.Equal(started.Edit, []string{file}) || started.Format != "vero" {
		t.Fatalf("it started %+v", started)
	}
	if open := p.wantOpen("UNRESOLVED spec_grows " + file + ":13").Open; !slices.Equal(open[0].Theorems, []string{"prove_grows", "disprove_grows"}) {
		t.Errorf("its theorems are %q", open[0].Theorems)
	}
	const script = "exact fun n => Nat.lt_succ_self n"
	if tried := ask[service.LeanAttempts](p, "lean_try", object{"file": file, "declaration": "prove_grows", "tactics": []string{script}}); !tried.Attempts[0].Closed {
		t.Errorf("it gave %+v", tried)
	}
	p.edit("work/"+file, slot, strings.Replace(slot, "sorry", script, 1))
	p.expect("lean_check", p.with(nil), verdict.Proven)

	code := object{"dir": "code", "mode": "codeproof"}
	ask[service.LeanStart](p, "lean_start", code)
	p.edit("code/Tally/Harness.lean", "sorry", "n + 2")
	maps.Copy(code, object{"file": file, "declaration": "prove_grows", "tactics": []string{"intro n; show n < n + 2; omega"}})
	if tried := ask[service.LeanAttempts](p, "lean_try", code); !tried.Attempts[0].Closed {
		t.Errorf("on the agent's own code it gave %+v", tried)
	}
	if ask[service.LeanStart](p, "lean_start", object{"dir": "third", "base": "task"}); len(p.builds()) != 2 {
		t.Errorf("it keeps %q, want two bases", p.builds())
	}
}

func TestLargeLeanAnswersAreBounded(t *testing.T) {
	slow(t)
	p := newProver(t, "task")
	var source strings.Builder
	for i := range 150 {
		fmt.Fprintf(&source, "theorem same_%d (n : Nat) : n + %[1]d = %[1]d + n := sorry\n", i)
	}
	p.write("task/Shop.lean", source.String())
	ask[service.LeanStart](p, "lean_start", nil)
	if page := ask[service.LeanListing](p, "lean_obligations", object{"offset": 60}); len(page.Open) != 50 || page.Open[0].Name != "same_60" || page.MoreOpen != 40 {
		t.Errorf("the page has %d, and %d more", len(page.Open), page.MoreOpen)
	}
	if state := ask[service.LeanGoals](p, "lean_goal", object{"file": "Shop.lean"}); len(state.Holes) != 20 || state.MoreHoles != 130 {
		t.Errorf("it shows %d holes, and %d more", len(state.Holes), state.MoreHoles)
	}
	if report := p.expect("lean_check", p.with(nil), verdict.Unresolved); len(report.Claims) != 20 || report.Lean.Obligations != 150 || !strings.Contains(report.Notes[0], "abridged") {
		t.Errorf("the report has %d claims, and the notes %q", len(report.Claims), report.Notes)
	}
}
