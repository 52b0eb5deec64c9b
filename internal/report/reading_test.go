package report_test

import (
	"strings"
	"testing"

	"proofmark/internal/core/verdict"
	"proofmark/internal/report"
)

func TestReadingConcludesAsTheTerminalDoes(t *testing.T) {
	all := scenarios()
	all["short"] = with(concluded(candidateText, claim(verdict.KindOracle, "oracle")), func(r *verdict.Report) {
		r.Settings.Require = verdict.Proven
		r.Conclude()
	})
	for name, want := range map[string]string{
		"recorded": "median returns a different value from the oracle",
		"short":    "median is only verified, and proven is required",
		"too_weak": "planted bugs",
	} {
		if got := report.Read(all[name]).Conclusion; !strings.Contains(got, want) {
			t.Errorf("%s concludes %q, want %q", name, got, want)
		}
	}
}

func TestReadingLosesNoClaim(t *testing.T) {
	forEachReport(t, func(t *testing.T, r *verdict.Report) {
		t.Helper()
		read := 0
		for _, subject := range report.Read(r).Subjects {
			read += len(subject.Claims)
		}
		if read != len(r.Claims) || (report.ReadStrength(r) == nil) != (r.Strength == nil) {
			t.Errorf("read %d of %d claims, and the strength %+v as %+v", read, len(r.Claims), r.Strength, report.ReadStrength(r))
		}
	})
}
