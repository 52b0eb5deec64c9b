package ledger

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

// BenchmarkLedger opens and closes a file in every operation, as the commands do.
func BenchmarkLedger(b *testing.B) {
	for _, runs := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(runs), func(b *testing.B) {
			b.Run("sqlite", func(b *testing.B) { benchmarkLedger(b, emptyLedger(b), runs) })
			b.Run("postgres", func(b *testing.B) { benchmarkLedger(b, emptySharedLedger(b), runs) })
		})
	}
}

func benchmarkLedger(b *testing.B, l *Ledger, runs int) {
	addSamples(b, l, runs)
	rare := sampleRun(runs)
	rare.Subjects[0].Name = "rare"
	must(b, l.Append(b.Context(), rare, userKey))

	b.Run("verify", func(b *testing.B) { benchmarkVerify(b, l, runs+1) })
	b.Run("list", func(b *testing.B) { benchmarkList(b, l, Filter{Limit: 20}, 20) })
	b.Run("list_rare", func(b *testing.B) { benchmarkList(b, l, Filter{Limit: 20, Subject: "rare"}, 1) })
	if !l.IsShared() {
		b.Run("copy", func(b *testing.B) { benchmarkCopy(b, l) })
	}
	b.Run("upgrade", func(b *testing.B) { benchmarkUpgrade(b, l) })
	b.Run("record", func(b *testing.B) { benchmarkRecord(b, l, runs) })
	b.Run("append_in", func(b *testing.B) {
		for db, n := connect(b, l), 2*runs; b.Loop(); n++ {
			must(b, appendIn(b, l, db, sampleRun(n)))
		}
	})
}

func benchmarkCopy(b *testing.B, l *Ledger) {
	for b.Loop() {
		b.StopTimer()
		target := emptySharedLedger(b)
		b.StartTimer()
		_, err := l.CopyTo(b.Context(), target, trusted)
		must(b, err)
	}
}

func benchmarkUpgrade(b *testing.B, l *Ledger) {
	for b.Loop() {
		b.StopTimer()
		downgrade(b, l)
		b.StartTimer()
		must(b, l.AppendAll(b.Context(), nil, userKey))
	}
}

func benchmarkRecord(b *testing.B, l *Ledger, n int) {
	ring := Keyring{Folder: b.TempDir()}
	for b.Loop() {
		n++
		report := sampleRun(n)
		var err error
		report.Recipe.Earlier, err = l.Earlier(b.Context(), "stats.py", "stats_spec.py")
		must(b, err)
		key, err := ring.Signer()
		must(b, err)
		must(b, l.Append(b.Context(), report, key))
	}
}

func benchmarkList(b *testing.B, l *Ledger, filter Filter, want int) {
	for b.Loop() {
		if runs, _, err := l.List(b.Context(), filter); err != nil || len(runs) != want {
			b.Fatalf("%d runs, and %v", len(runs), err)
		}
	}
}

func benchmarkVerify(b *testing.B, l *Ledger, entries int) {
	runtime.GC()
	stop, peak := make(chan struct{}), make(chan uint64)
	go func() {
		heap, highest := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}, uint64(0)
		for {
			select {
			case <-stop:
				peak <- highest
				return
			case <-time.After(2 * time.Millisecond):
				metrics.Read(heap)
				highest = max(highest, heap[0].Value.Uint64())
			}
		}
	}()
	for b.Loop() {
		wantWhole(b, audit(b, l, nil), entries)
	}
	close(stop)
	b.ReportMetric(float64(<-peak)/1e6, "peak-heap-MB")
	if !l.IsShared() {
		b.ReportMetric(float64(len(contentOf(b, l)))/float64(entries), "file-bytes/run")
	}
}
