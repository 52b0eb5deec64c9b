package web_test

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/service"
)

// ledgerSample is the nth of a series in which the odd ones fail, and every fifth used a model.
func ledgerSample(n int, started time.Time) *verdict.Report {
	subject := []string{"running_median", "is_prime", "LRUCache", "parse_date"}[n%4]
	status := []verdict.Status{verdict.Verified, verdict.Failed, verdict.Proven, verdict.Failed, verdict.Verified, verdict.Failed}[n%6]
	if n%14 == 12 {
		status = verdict.Unresolved
	}
	source := verdict.Source{Role: verdict.RoleCandidate, Path: fmt.Sprintf("src/module%d.py", n/10), SHA256: verdict.Digest("")}
	source.Fill("")
	report := &verdict.Report{
		ID: fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, n))), Started: started, Seconds: 0.1 + float64(n%7)/3,
		Settings: verdict.Settings{Require: verdict.Verified}, Sources: []verdict.Source{source},
		Claims: []verdict.Claim{{Subject: subject, File: source.Path, Kind: verdict.KindOracle, Status: status}},
	}
	if n%5 == 0 {
		report.Agent = &verdict.Agent{Command: "solve", Usage: verdict.Usage{Cost: new(0.02)}}
	}
	report.Conclude()
	return report
}

func recordAll(t testing.TB, s *service.Service, reports []*verdict.Report) *ledger.Ledger {
	book, err := ledger.Locate(s.Root, s.Database)
	if err != nil {
		t.Fatal(err)
	}
	key, err := s.Keys.Signer()
	if err == nil {
		err = book.AppendAll(t.Context(), reports, key)
	}
	if err != nil {
		t.Fatal(err)
	}
	return book
}

func (t *tab) waitForEntries(entries string) {
	t.Helper()
	t.until(`document.readyState === "complete" && [...document.querySelectorAll("tr[data-entry]")].map(row => row.dataset.entry).join(" ") === %s`, entries)
}

func TestTheLedgerIsSearchedFilteredAndPaged(t *testing.T) {
	s := serve(t)
	tab := s.open("/ledger")
	tab.waitFor("#no-runs", "No run is recorded")
	tab.click("#check-integrity")
	tab.waitFor("#audit", "nothing to check")

	var reports []*verdict.Report
	for n := range 45 {
		reports = append(reports, ledgerSample(n, time.Now().Add(-time.Duration((44-n)*(44-n))*5*time.Minute)))
	}
	planted := reports[44]
	planted.Subjects[0].Name, planted.Sources[0].Path, planted.Agent = markup, markup, &verdict.Agent{Command: markup}
	recordAll(t, s.Desk.Service, reports)
	tab.reload()
	tab.waitFor("#total-runs", "45")
	tab.waitFor("#total-accepted", "20")
	tab.waitFor("#total-cost", "$0.18")
	tab.waitFor("#unpriced", "1 run")
	tab.waitFor("tr[data-entry='45']", markup, "unknown")
	tab.audit("ledger")
	tab.click("#figures summary")
	tab.until(`[...document.querySelectorAll("#figures tbody td:nth-of-type(4)")].reduce((failed, cell) => failed + Number(cell.innerText), 0) === 22`)

	tab.fill("#q", "Median module1.py")
	tab.press(kb.Enter)
	tab.waitForEntries("17 13")
	tab.visit("/ledger?q=src&accepted=false&status=FAILED")
	tab.waitFor("tr[data-entry='44']", "Refused")
	tab.click("#older")
	tab.waitForEntries("4 2")
	tab.click("#newest")
	tab.waitFor("tr[data-entry='44']")
	evaluate[string](tab, `since.value = "1h"`)
	tab.click("#search")
	tab.waitForEntries("44 42")
	tab.waitFor("#total-runs", "4")

	tab.visit("/ledger?q=" + url.QueryEscape(markup+" absent"))
	tab.waitFor("#no-match", "whole words")
	tab.until(`q.value === %s && !document.querySelector(".planted")`, markup+" absent")
	for _, field := range []string{"status", "accepted", "since", "before"} {
		tab.visit("/ledger?" + field + "=" + url.QueryEscape(markup))
		tab.waitFor("#mistake", "</script></textarea><img", "is not a")
	}

	tab.visit("/ledger?q=" + reports[7].ID[:6])
	tab.waitForEntries("8")
	tab.click("tr[data-entry] .when")
	tab.until(`location.pathname === %s`, "/runs/"+reports[7].ID)
}

func TestTheIntegrityCheckShowsTheHeadOrTheFault(t *testing.T) {
	s := serve(t)
	book := recordAll(t, s.Desk.Service, []*verdict.Report{ledgerSample(2, time.Now()), ledgerSample(1, time.Now()), ledgerSample(4, time.Now())})
	head, err := s.Desk.Checkpoint(t.Context(), nil)
	s.must(err)
	tab := s.open("/ledger")
	tab.click("#check-integrity")
	tab.waitFor("#audit", "The ledger is whole", "All 3 entries")
	tab.until(`document.getElementById("head").textContent === %s`, head.Note)
	tab.audit("ledger-whole")

	db, err := sql.Open("sqlite", book.Name()+"?_pragma=busy_timeout(10000)")
	s.must(err)
	defer db.Close()
	_, err = db.Exec(`UPDATE entries SET id = $1, leaf = CAST(replace(replace(CAST(leaf AS TEXT), 'FAILED', 'PROVEN'), '"accepted":false', '"accepted":true') AS BLOB) WHERE position = 2`, markup)
	s.must(err)
	tab.click("#check-integrity")
	tab.waitFor("#audit", "does not verify", "entry 2", "from a copy")
	tab.reload()
	tab.waitFor("tr[data-entry='2']", "Not as signed")
	if row := tab.text("tr[data-entry='2']"); strings.Contains(row, "PROVEN") || strings.Contains(row, "Accepted") {
		t.Errorf("the altered entry is shown as %q", row)
	}
	tab.click("#check-integrity")
	tab.waitFor("#audit", "does not verify")
	tab.audit("ledger-tampered")

	_, err = db.Exec(`DROP TABLE totals`)
	s.must(err)
	tab.reload()
	tab.waitFor("#fault", "totals", "from a copy")
}
