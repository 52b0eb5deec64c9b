package lanes_test

import (
	"context"
	"flag"
	"os"
	"strings"
	"sync"
	"testing"

	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway/lanes"
	"proofmark/internal/sandbox"
	"proofmark/internal/testneed"
	"proofmark/internal/verify"
)

var (
	every = flag.Int("every", 16, "try one in this many of the wrong edits; 1 tries them all")
	seed  = flag.Uint64("seed", verify.DefaultSeed, "of the search")
)

// ampleBudget leaves it to the search's own counts, and not to the machine's load, when a check ends.
const ampleBudget = 60

var openSandbox = sync.OnceValues(func() (*sandbox.Sandbox, error) { return sandbox.Open(context.Background(), "") })

func settings() verdict.Settings {
	settings := verify.DefaultSettings()
	settings.Seed, settings.BudgetSeconds, settings.Invariants = *seed, ampleBudget, verify.DefaultInvariants()
	return settings
}

func judge(tb testing.TB, lane lanes.Lane, code string, settings verdict.Settings, want verdict.Status) *verdict.Report {
	tb.Helper()
	box, err := openSandbox()
	if err != nil {
		testneed.Missing(tb, "no sandbox: %v", err)
	}
	report, err := verify.Check(tb.Context(), verify.Request{
		Candidate: "tool.py", Spec: "contract.py", Submitted: &verify.Submitted{Code: code, Spec: lane.Contract},
		Root: tb.TempDir(), Python: "python3", Sandbox: box, Settings: settings,
	})
	if err != nil {
		tb.Fatal(err)
	}
	if report.Status != want {
		for _, claim := range report.Claims {
			tb.Logf("%s %s %+v", claim.Status, claim.Reason, claim.Counterexample)
		}
		tb.Fatalf("got %s, want %s", report.Status, want)
	}
	return report
}

func testdata(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestFind(t *testing.T) {
	for _, lane := range lanes.All() {
		if found, err := lanes.Find(lane.Name); err != nil || found != lane {
			t.Errorf("%s is not found: %v", lane.Name, err)
		}
	}
	if _, err := lanes.Find("shell"); err == nil || !strings.Contains(err.Error(), "reader, sql, api, logger, pii, evaluator") {
		t.Errorf("an unknown lane gives %v", err)
	}
}

func TestAllPartsHaveOneSignature(t *testing.T) {
	for _, lane := range lanes.All() {
		_, rest, _ := strings.Cut(lane.Contract, "@spec\ndef ")
		signature, _, _ := strings.Cut(rest, ":\n")
		if !strings.HasPrefix(signature, lane.Function+"(") || !strings.Contains(lane.Rules, signature) || !strings.Contains(lane.Code, signature) {
			t.Errorf("%s: the function, the rules or the code disagree with %q", lane.Name, signature)
		}
	}
}

func TestRightToolsAreAccepted(t *testing.T) {
	for _, lane := range lanes.All() {
		t.Run(lane.Name, func(t *testing.T) {
			judge(t, lane, lane.Code, settings(), verdict.Verified)
			judge(t, lane, testdata(t, "right/"+lane.Name+".py"), settings(), verdict.Verified)
		})
	}
}

// Each line of a table is an edit of the shipped code: what is then wrong ::: the old text ::: the new text.
func TestWrongEditsAreRefused(t *testing.T) {
	// The contract itself must refuse them.
	bare := settings()
	bare.Invariants = nil
	for _, lane := range lanes.All() {
		for i, line := range strings.Split(strings.TrimSpace(testdata(t, "wrong/"+lane.Name+".txt")), "\n") {
			fault, edit, _ := strings.Cut(line, " ::: ")
			old, replacement, _ := strings.Cut(edit, " :::")
			if strings.Count(lane.Code, old) != 1 {
				t.Errorf("%s %s: %q is not in the code exactly once", lane.Name, fault, old)
			} else if i%*every == 0 {
				t.Run(lane.Name+" "+fault, func(t *testing.T) {
					judge(t, lane, strings.Replace(lane.Code, old, strings.TrimPrefix(replacement, " "), 1), bare, verdict.Failed)
				})
			}
		}
	}
}

// The logger's contract has an example of a megabyte, past the limits of a search.
func TestBugsArePlantedBesideALargeExample(t *testing.T) {
	planting := settings()
	planting.Strength = true
	lane, _ := lanes.Find("logger")
	if strength := judge(t, lane, lane.Code, planting, verdict.Verified).Strength; strength.Caught == 0 || len(strength.Survivors) > 0 {
		t.Errorf("the strength is %+v", strength)
	}
}

// BenchmarkStrength plants bugs in each shipped tool, and fails unless its contract catches 95% of them.
func BenchmarkStrength(b *testing.B) {
	planting := settings()
	planting.Strength = true
	for _, lane := range lanes.All() {
		b.Run(lane.Name, func(b *testing.B) {
			var strength *verdict.Strength
			for b.Loop() {
				strength = judge(b, lane, lane.Code, planting, verdict.Verified).Strength
			}
			b.ReportMetric(float64(strength.Caught), "caught")
			b.ReportMetric(float64(len(strength.Survivors)), "survived")
			b.ReportMetric(float64(len(strength.SetApart)), "set-apart")
			if planted := strength.Total + strength.Untried; planted == 0 || 100*strength.Caught < 95*planted {
				b.Errorf("caught %d of %d", strength.Caught, planted)
			}
		})
	}
}
