package verify_test

import (
	"encoding/json"
	"runtime"
	"syscall"
	"testing"
	"time"

	"proofmark/internal/gateway/lanes"
	"proofmark/internal/verify"
)

// usedCPU is that of this process, and of the children that it has waited for.
func usedCPU() (used time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // it fails only on a bad argument
		used += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return used
}

func liveBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkWarmCall spreads the workers' start over the calls, since their CPU time is known only once they end.
func BenchmarkWarmCall(b *testing.B) {
	arguments := map[string]string{
		"reader":    `{"base_dir":"/docs","requested_path":"a/../b.txt","file_map":{"/docs/b.txt":"hello"}}`,
		"sql":       `{"query":"SELECT a FROM rows WHERE b > 1","rows":[{"a":1,"b":1},{"a":2,"b":2}]}`,
		"api":       `{"url":"https://ok.test/a","method":"GET","allowlist":["ok.test"],"responses":{"GET https://ok.test/a":"hello"}}`,
		"logger":    `{"existing":"one","new_entry":"two"}`,
		"pii":       `{"text":"write to ann@example.test or call 555-123-4567"}`,
		"evaluator": `{"expression":"(x + 1) * 3","variables":{"x":2}}`,
	}
	for _, lane := range lanes.All() {
		b.Run(lane.Name, func(b *testing.B) {
			request := toolRequest(b, "", "")
			request.Submitted = &verify.Submitted{Code: lane.Code, Spec: lane.Contract}
			began := usedCPU()
			monitor, err := verify.OpenMonitor(b.Context(), request, lane.Function)
			if err != nil {
				b.Fatal(err)
			}
			call := func() {
				if got := monitor.Call(b.Context(), json.RawMessage(arguments[lane.Name])); got.Kind != verify.Answered {
					b.Fatalf("%+v", got)
				}
			}
			call()
			live := liveBytes()
			for b.Loop() {
				call()
			}
			b.ReportMetric((liveBytes()-live)/float64(b.N), "kept-B/op")
			monitor.Close()
			b.ReportMetric(float64((usedCPU()-began).Microseconds())/float64(b.N), "cpu-µs/op")
		})
	}
}
