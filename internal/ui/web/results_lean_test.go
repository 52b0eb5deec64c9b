package web_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/rogpeppe/go-internal/txtar"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lean/leantest"
	"proofmark/internal/verify"
)

var all = flag.Bool("all", false, "also run the test that needs Lean")

// recordLean records the stored report of a real check as a new run, after any changes.
func (s *server) recordLean(changes ...func(*verdict.Report)) string {
	s.Helper()
	archive, err := txtar.ParseFile("testdata/lean.txtar")
	s.must(err)
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	r := &verdict.Report{}
	s.must(json.Unmarshal([]byte(files["report.json"]), r))
	for i, source := range r.Sources {
		if !r.Sources[i].Fill(files[string(source.Role)+"/"+source.Path]) {
			s.Fatalf("%s is not the file that was judged", source.Path)
		}
	}
	fresh := verify.NewReport(r.Settings)
	r.ID, r.Started = fresh.ID, fresh.Started
	for _, change := range changes {
		change(r)
	}
	r.Conclude()
	if s.must(s.Desk.Record(s.Context(), r)); !r.Ledger.Recorded {
		s.Fatal(r.Ledger.Reason)
	}
	return r.ID
}

// edges names the two ends of each line of the lemma graph.
func (t *tab) edges() []string {
	return evaluate[[]string](t, `[...document.querySelectorAll("[data-from]")].map(e =>
		[e.dataset.from, e.dataset.to].map(id => document.querySelector("[data-node='" + id + "'] title").textContent).join(" > ")).sort()`)
}

// clashes lists the boxes that overlap another or that their text leaves.
const clashes = `{
	const boxes = [...document.querySelectorAll("[data-node]")].map(node => ({node, at: node.querySelector("rect").getBoundingClientRect()}));
	const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
	boxes.filter(a => boxes.some(b => a !== b && meet(a.at, b.at)) || [...a.node.querySelectorAll("text")].some(t => t.getBoundingClientRect().right > a.at.right))
		.map(a => a.node.textContent) }`

func TestResultsOfLean(t *testing.T) {
	s := serve(t)
	id := s.recordLean()
	tab := s.open("/ledger")
	tab.waitFor(".hits .what", "2 of 5 obligations closed, 4 settled", "counter/solved against counter/base", "lean check")
	tab.click(".hits .id a")
	tab.waitFor(".heading", "Lean check", "counter/solved against counter/base")
	tab.waitFor(".verdict", "Refused", "spec_grows is disproved", "the base pins Lean 4.1.0")
	tab.waitFor("#progress", "Counter.Proof.Step", "2 of 5 closed, 2 defects, 1 open", "4.33.0", "the base pins 4.1.0")
	tab.waitFor("#shared-share", "6%")
	tab.waitFor("#lemma-table tbody tr:first-child", "step_zero", "Counter/Proof/Step.lean:", "2", "spec_one, step_zero_pos")
	tab.waitFor("#obligations tr[data-status=PROVEN]", "spec_one", "Counter.listed", "which the base trusts")
	tab.waitFor("#obligations tr[data-status=UNRESOLVED]", "spec_never", "has a sorry", "sorryAx")
	if got, want := tab.edges(), []string{"step_le > spec_keeps", "step_zero > spec_one", "step_zero > step_zero_pos", "step_zero_pos > spec_zero"}; !slices.Equal(got, want) {
		t.Errorf("the graph has %q, want %q", got, want)
	}
	for _, words := range []string{"coverage", "strength", "Fix it", "inputs", "rel-tol"} {
		if strings.Contains(tab.text("main"), words) {
			t.Errorf("the page speaks of %s", words)
		}
	}
	answers := evaluate[[]int](tab, `Promise.all([...document.querySelectorAll("#exports a")].map(a => fetch(a.href).then(r => r.status)))`)
	if !slices.Equal(answers, slices.Repeat([]int{200}, 7)) || tab.count("#replay-start") != 1 || tab.count("code.python") > 0 {
		t.Errorf("the exports of %s answer %v, or it has no replay, or Lean is coloured as Python", id, answers)
	}
	tab.audit("results-lean")
	tab.click(".node.shared rect")
	tab.until(`document.querySelectorAll(".node.near").length === 4`)

	tab.visit("/runs/" + s.recordLean(manyLemmas))
	tab.waitFor("#lemma-graph", "24 most reused of 300", "grouped by file", "lemmas that are not drawn")
	if got := evaluate[[]string](tab, clashes); len(got) > 0 || tab.count("#lemma-table tbody tr") != 300 {
		t.Errorf("the table lacks lemmas, or these boxes clash: %q", got)
	}
	tab.waitFor("#no-replay", "Lean packages")
	tab.do(chromedp.EmulateViewport(390, 900))
	if evaluate[bool](tab, `document.documentElement.scrollWidth > innerWidth`) {
		t.Error("the graph widens a phone's page")
	}

	tab.visit("/runs/" + s.recordLean(func(r *verdict.Report) {
		for _, part := range []any{&r.Lean, &r.Agent, &r.Attempts} {
			plant(reflect.ValueOf(part).Elem())
		}
		var claim verdict.Claim
		plant(reflect.ValueOf(&claim).Elem())
		claim.Kind, claim.Counterexample = verdict.KindTheorem, nil
		r.Claims = append(r.Claims, claim, verdict.Claim{Subject: "build", Kind: verdict.KindIntegrity, Status: verdict.Failed, Reason: "unsolved goals\n" + markup})
	}))
	for _, section := range []string{".verdict-traceback", "#progress", "#filled", "#swapped", "#suspects", "#lemma-graph title", "#lemma-table", "#obligations", "#history"} {
		tab.until(`[...document.querySelectorAll(%s)].some(e => e.textContent.includes(%s))`, section, markup)
	}
	tab.audit("results-lean-markup")
}

// manyLemmas makes a tree of lemmas with an obligation on each leaf. Its root is cited by a lemma that it cites, as in a mutual block.
func manyLemmas(r *verdict.Report) {
	const total = 300
	name := func(i int) string { return fmt.Sprint("Store.Journal.insert_keeps_the_invariant_", i) }
	lemmas := make([]verdict.LeanLemma, total)
	for i := total - 1; i >= 0; i-- {
		lemma := &lemmas[i]
		for user := 2*i + 1; user < min(2*i+3, total); user++ {
			lemma.UsedBy, lemma.Obligations = append(lemma.UsedBy, name(user)), append(lemma.Obligations, lemmas[user].Obligations...)
		}
		if spec := fmt.Sprint("spec_", i); lemma.UsedBy == nil {
			lemma.UsedBy, lemma.Obligations = []string{spec}, []string{spec}
			r.Claims = append(r.Claims, verdict.Claim{Subject: spec, File: fmt.Sprintf("Part%d.lean", i/5), Name: "prove", Kind: verdict.KindTheorem, Status: verdict.Proven})
		}
		lemma.Name, lemma.Reuse = name(i), len(lemma.Obligations)
	}
	lemmas[1].UsedBy = append(lemmas[1].UsedBy, name(0))
	r.Lean.Lemmas, r.Lean.Dependencies = lemmas, []string{"mathlib"}
}

func TestALeanRunIsReplayed(t *testing.T) {
	if !*all {
		t.Skip("runs with -all")
	}
	leantest.Sandbox(t)
	s := serve(t)
	tab := s.open("/runs/" + s.recordLean())
	tab.click("#replay-start")
	tab.waitFor("#replay-result [data-reproduced=true]")
	tab.click("#replay-result a")
	tab.waitFor("#progress", "2 of 5 closed")
}
