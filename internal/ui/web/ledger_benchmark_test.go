package web_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/ledger/pgtest"
	"proofmark/internal/service"
	"proofmark/internal/ui/web"
)

// BenchmarkLedgerPage asks a small ledger and a large one in turn, so that a busy machine slows both alike.
func BenchmarkLedgerPage(b *testing.B) {
	for _, store := range []struct {
		name     string
		database func(testing.TB) string
	}{{"sqlite", func(testing.TB) string { return "" }}, {"postgres", pgtest.URL}} {
		b.Run(store.name, func(b *testing.B) {
			small, large := ledgerSite(b, store.database(b), 1_000), ledgerSite(b, store.database(b), 100_000)
			for _, c := range []struct{ name, query, want string }{
				{"newest", "", `id="older"`},
				{"oldest", "before=30", `data-entry="29"`},
				{"common_word", "q=median", `id="older"`},
				{"rare_words", "q=module3.py&status=failed", `data-entry="32"`},
				{"id", "q=" + ledgerSample(7, time.Time{}).ID[:8], `data-entry="8"`},
				{"since", "since=2026-01-01T01:00:00Z", `id="older"`},
				{"unknown_word", "q=nothing", `id="no-match"`},
				{"common_terms_that_never_meet", "q=median&status=failed", `id="(paused|no-match)"`},
			} {
				b.Run(c.name, func(b *testing.B) {
					want := regexp.MustCompile(c.want)
					ask := func(site http.Handler) float64 {
						answer, start := httptest.NewRecorder(), time.Now()
						site.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/ledger?"+c.query, nil))
						if !want.Match(answer.Body.Bytes()) {
							b.Fatalf("the page lacks %s:\n%s", c.want, answer.Body)
						}
						return time.Since(start).Seconds() * 1e3
					}
					var inSmall, inLarge float64
					for b.Loop() {
						inSmall, inLarge = inSmall+ask(small), inLarge+ask(large)
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(inSmall/float64(b.N), "ms@1k")
					b.ReportMetric(inLarge/float64(b.N), "ms@100k")
					b.ReportMetric(inLarge/inSmall, "ratio")
				})
			}
		})
	}
}

// ledgerSite serves a ledger whose runs are a minute apart.
func ledgerSite(b *testing.B, database string, runs int) http.Handler {
	s := &service.Service{Root: b.TempDir(), Database: database, Keys: ledger.Keyring{Folder: b.TempDir()}}
	for first := 0; first < runs; first += 1000 {
		reports := make([]*verdict.Report, 1000)
		for i := range reports {
			reports[i] = ledgerSample(first+i, time.Date(2026, 1, 1, 0, first+i, 0, 0, time.UTC))
		}
		recordAll(b, s, reports)
	}
	mux := http.NewServeMux()
	web.Mount(mux, web.Config{Desk: &service.Desk{Service: s}, Stopping: b.Context(), Failed: func(_ context.Context, err error) { b.Error(err) }})
	return mux
}
