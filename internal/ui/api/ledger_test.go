package api

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"proofmark/internal/ledger"
	"proofmark/internal/ledger/pgtest"
	"proofmark/internal/verify"
)

func TestTheLedgerIsListedExportedAndVerified(t *testing.T) {
	t.Parallel()
	f := start(t, working)
	f.get("/v1/ledger").is(200).says(`"runs": []`)
	f.get("/v1/ledger/checkpoint").refuses(404, "")
	checked := f.post("/v1/check", wrong())
	refused, accepted := checked.id(), f.post("/v1/check", right()).id()
	for query, want := range map[string]any{
		"": accepted, "accepted=false": refused, "status=failed": refused, "before=" + accepted[:12]: refused,
		"subject=negate&file=spec.py&since=1d": accepted, "since=2999-01-01": nil, "subject=%00": nil, "file=../x": nil,
	} {
		f.get("/v1/ledger?"+query).is(200).has(want, "runs", 0, "id")
	}
	f.get("/v1/ledger?limit=1").has(accepted, "next")
	f.get("/v1/ledger?since=soon").refuses(422, "since")
	f.get("/v1/ledger?status=fine").refuses(422, "status")
	f.get("/v1/ledger?before="+strings.Repeat("0", 32)).refuses(404, "before")
	f.get("/v1/ledger/nope").refuses(404, "id")

	entry := "/v1/ledger/" + refused[:12]
	if got := f.get(entry).body; got != checked.body {
		t.Errorf("the entry is\n%s\nand the answer was\n%s", got, checked.body)
	}
	for format, phrase := range map[string]string{"": "negate", "text": "FAILED", "json": refused, "junit": "<testsuite", "SARIF": `"2.1.0"`, "github": "::error"} {
		f.get(entry + "/export?format=" + format).is(200).says(phrase)
	}
	trusted, err := f.Desk.Keys.Trusted(nil)
	f.must(err)
	if run, err := ledger.ReadBundle(strings.NewReader(f.get(entry+"/export?format=intoto").body), trusted); err != nil || run.Report.ID != refused {
		t.Errorf("the bundle: %v", err)
	}
	f.get(entry+"/export?format=patch").refuses(409, "format")
	f.get(entry+"/export?format=pdf").refuses(422, "format")

	kept := f.get("/v1/ledger/checkpoint").has(2.0, "size").body
	f.post("/v1/ledger/verify", kept).is(200).has(true, "whole")
	f.post("/v1/ledger/verify", fields{"note": "x"}).refuses(422, "note")
	start(t).post("/v1/ledger/verify", kept).is(200).has(false, "whole")

	stranger := start(t, func(c *Config) { c.Desk.Root = f.Desk.Root })
	stranger.get(entry).refuses(409, "")
	start(t, func(c *Config) { c.Desk.Root, c.Keys = f.Desk.Root, trusted }).get(entry).is(200)

	database, err := sql.Open("sqlite", filepath.Join(f.Desk.Root, ".proofmark", "ledger.db")+"?_pragma=busy_timeout(30000)")
	f.must(err)
	defer database.Close()
	_, err = database.ExecContext(t.Context(), "DELETE FROM sources")
	f.must(err)
	f.get("/v1/ledger/verify").is(200).has(false, "whole")
	f.get("/v1/ledger/checkpoint").refuses(409, "")
	f.get(entry).refuses(409, "")
}

func TestAnAmbiguousPrefix(t *testing.T) {
	t.Parallel()
	f := start(t)
	for _, last := range []string{"0", "1"} {
		report := verify.Unattempted(verify.Request{}, "a test")
		report.ID = strings.Repeat("a", 31) + last
		f.must(f.Desk.Record(t.Context(), report))
	}
	f.get("/v1/ledger/aa").refuses(409, "id")
	f.get("/v1/ledger/"+strings.Repeat("a", 31)+"0/export?format=intoto").refuses(409, "format")
}

func TestOnPostgreSQL(t *testing.T) {
	t.Parallel()
	database := pgtest.Start(t)
	f := start(t, working, func(c *Config) { c.Desk.Database = database.URL(t) })
	f.post("/v1/check", with(right(), "code", negate+"# \x00")).is(200).has("FAILED", "status")
	f.post("/v1/check", with(right(), "code", "def negate(flag):\n    raise ValueError('\\0')\n")).is(200).has("FAILED", "status")
	f.post("/v1/check", with(right(), "spec", negateSpec+"# \x00")).refuses(422, "spec")
	f.get("/v1/ledger?subject=%00%ff&file=%00").is(200)
	f.get("/v1/status").has(true, "ready").says("PostgreSQL")

	f.must(database.Stop())
	f.post("/v1/check", right()).refuses(503, "")
	for _, path := range []string{"/v1/runs", "/v1/ledger", "/v1/ledger/aa", "/v1/ledger/verify"} {
		f.get(path).refuses(503, "")
	}
	f.get("/v1/status").is(200).has(false, "ready").has("database", "parts", 8, "name").has(false, "parts", 8, "works")
	f.get(metricsPath).says("proofmark_database_up 0")
	f.get(healthPath).is(200)

	f.must(database.Resume())
	f.post("/v1/check", right()).is(200).has(true, "accepted")
}
