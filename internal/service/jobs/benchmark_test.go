//go:build unix

package jobs

import (
	"testing"

	"proofmark/internal/ledger/pgtest"
	"proofmark/internal/testneed"
)

// BenchmarkQueue is what Submit, Wait and the ledger add to a run. The CPU is this process's, without PostgreSQL's.
func BenchmarkQueue(b *testing.B) {
	for name, database := range map[string]func(testing.TB) string{"sqlite": func(testing.TB) string { return "" }, "postgres": pgtest.URL} {
		b.Run(name, func(b *testing.B) {
			s := newSite(b, database(b))
			q := s.open(Config{})
			s.start(q, Worker{fill: refuse})
			before := testneed.CPU()
			for b.Loop() {
				s.wantEnd(q, s.submit(q, check("")), StateDone)
			}
			b.ReportMetric((testneed.CPU()-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
		})
	}
}
