package ledger

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"proofmark/internal/core/verdict"
)

func TestTrend(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		addSamples(t, l, 40)
		priced, unpriced, absurd := sampleRun(40), sampleRun(41), sampleRun(0)
		priced.Seconds, priced.Agent = 1.5, &verdict.Agent{Usage: verdict.Usage{Cost: new(0.25)}}
		unpriced.Agent, absurd.Seconds = &verdict.Agent{}, -1e300
		must(t, l.AppendAll(t.Context(), []*verdict.Report{priced, unpriced, absurd}, userKey))
		wantWhole(t, audit(t, l, nil), 43)

		trend, err := l.Trend(t.Context(), time.Time{})
		must(t, err)
		last := Period{firstStart.Add(40 * time.Minute), Totals{3, [6]int64{0, 2, 0, 1, 0, 0}, 2, 1500, 250_000, 1}}
		total := Totals{43, [6]int64{0, 22, 0, 21, 0, 0}, 22, 1500, 250_000, 1}
		if trend.Step != 2*time.Minute || len(trend.Periods) != 21 || trend.Periods[0].Runs != 2 || trend.Periods[20] != last || trend.Total != total {
			t.Errorf("the trend is %+v", trend)
		}
		trend, err = l.Trend(t.Context(), firstStart.Add(39*time.Minute))
		if must(t, err); trend.Total.Runs != 4 || len(trend.Periods) != minPeriods || trend.Periods[minPeriods-4].Runs != 0 || trend.Periods[minPeriods-3].Runs != 1 {
			t.Errorf("the trend of the last minutes is %+v", trend)
		}
		trend, err = l.Trend(t.Context(), firstStart.Add(day))
		if must(t, err); trend.Periods != nil {
			t.Errorf("the trend of the future is %+v", trend)
		}
	})
}

// downgrade leaves what the first version stored.
func downgrade(t testing.TB, l *Ledger) {
	stamp := sqliteDialect{}.stamp(1)
	if l.IsShared() {
		stamp = postgresDialect{}.stamp(1)
	}
	edit(t, l, "DROP TABLE totals; DROP INDEX entries_by_time; DELETE FROM labels WHERE label >= 'word '; "+stamp)
}

func TestAnUpgradeFillsInWhatRecordingWouldHave(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		addSamples(t, l, maxPage+2)
		want := rowsOf(t, l)
		downgrade(t, l)
		kept := audit(t, l, nil)
		wantWhole(t, kept, maxPage+2)
		_, err := l.Trend(t.Context(), time.Time{})
		wantError(t, err, "record a run, which upgrades it")

		must(t, connect(t, l).Ping())
		if !reflect.DeepEqual(rowsOf(t, l), want) {
			t.Error("the rows are not those that were recorded")
		}
		must(t, l.Append(t.Context(), sampleRun(maxPage+2), userKey))
		wantWhole(t, audit(t, l, kept.Head), maxPage+3)
	})
}

func TestAnUpgradeNeitherHidesNorStopsAtADamagedEntry(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		addSamples(t, l, 4)
		downgrade(t, l)
		edit(t, l, "UPDATE entries SET leaf = $1 WHERE position = 2", []byte("{"))
		must(t, l.Append(t.Context(), sampleRun(4), userKey))
		wantFault(t, audit(t, l, nil), 2, "does not match")
	})
}

func TestTheFirstReleasedLedgerIsUpgradedWhole(t *testing.T) {
	read := func(name string) []byte {
		content, err := os.ReadFile("testdata/v1/" + name)
		must(t, err)
		return content
	}
	signers := append(slices.Clone(trusted), PublicKey(strings.TrimSpace(string(read("signer.pub")))))
	kept, err := ParseCheckpoint(string(read("checkpoint.txt")))
	must(t, err)
	l := ledgerHolding(t, read("ledger.db"))
	must(t, l.Append(t.Context(), sampleRun(0), userKey))
	result, err := l.Verify(t.Context(), signers, &kept)
	must(t, err)
	wantWhole(t, result, int(kept.Size)+1)
	page, err := l.Search(t.Context(), Search{Text: "py", Limit: maxPage}, signers)
	if must(t, err); len(page.Hits) != int(kept.Size)+1 {
		t.Errorf("a search finds %d runs", len(page.Hits))
	}
}

func TestACopyUpgradesAnOlderTarget(t *testing.T) {
	from, _ := sampleLedger(t, 3)
	to := emptySharedLedger(t)
	wantCopied(t, from, to, 3, 3)
	must(t, from.Append(t.Context(), sampleRun(3), userKey))
	want := rowsOf(t, from)
	downgrade(t, from)
	downgrade(t, to)
	wantCopied(t, from, to, 1, 4)
	if !reflect.DeepEqual(rowsOf(t, to), want) {
		t.Error("the rows are not those that were recorded")
	}
}
