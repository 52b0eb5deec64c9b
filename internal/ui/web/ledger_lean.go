package web

import (
	"context"

	"proofmark/internal/ledger"
)

// leanRow stands in a list for a Lean run's subjects, which are its gate's rules and all of its obligations.
type leanRow struct{ Progress, Trees string }

// leanRows reads the runs that may be Lean's, since a hit does not say. One that cannot be read keeps its plain row.
func (s *site) leanRows(ctx context.Context, hits []ledger.Hit) map[string]*leanRow {
	rows := map[string]*leanRow{}
	for _, hit := range hits {
		if hit.Fault != nil || hit.Command == "diff" || hit.File == "." || languageOf(hit.File) != "" {
			continue
		}
		run, err := s.Desk.Find(ctx, hit.ID, s.Keys)
		if err != nil || run.Report.Lean == nil {
			continue
		}
		rows[hit.ID] = &leanRow{"Not judged", leanTrees(run.Report)}
		if counts := run.Report.Lean.LeanCounts; counts.Obligations > 0 {
			rows[hit.ID].Progress = progressOf(counts)
		}
	}
	return rows
}
