package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"proofmark/internal/bench"
	"proofmark/internal/service"
)

// rig has the program as users get it, and the corpus's planted bugs, as files and as lines.
type rig struct {
	binary  string
	folders []string
	lines   [][]byte
}

func newRig(b *testing.B) *rig {
	r := &rig{binary: filepath.Join(b.TempDir(), "proofmark")}
	build := exec.CommandContext(b.Context(), "go", "build", "-o", r.binary, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	b.Setenv("XDG_CONFIG_HOME", b.TempDir())
	if venv := os.Getenv("PROOFMARK_TEST_VENV"); venv != "" {
		b.Setenv("VIRTUAL_ENV", venv)
	}
	cases, err := bench.Corpus()
	for _, c := range cases {
		if c.Label != bench.Wrong {
			continue
		}
		folder := b.TempDir()
		for name, source := range map[string]string{"candidate.py": c.Candidate, "spec.py": c.Spec} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(source), 0o600); err != nil {
				b.Fatal(err)
			}
		}
		line, _ := json.Marshal(service.Submission{Code: c.Candidate, Spec: c.Spec})
		r.folders, r.lines = append(r.folders, folder), append(r.lines, append(line, '\n'))
	}
	if err != nil || len(r.lines) == 0 {
		b.Fatalf("no planted bugs: %v", err)
	}
	r.check(b, 0, nil) // which fills the cache of the interpreter's description
	return r
}

func (r *rig) command(b *testing.B, folder string, flags []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.Context(), r.binary, append(args, flags...)...)
	cmd.Dir = folder
	return cmd
}

// finish returns the CPU of a command and of all that it started. It must have refuted so many candidates.
func finish(b *testing.B, cmd *exec.Cmd, refutations int) time.Duration {
	output, _ := cmd.Output()
	for decoder := json.NewDecoder(bytes.NewReader(output)); refutations > 0; refutations-- {
		wantRefuted(b, decoder)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

func wantRefuted(b *testing.B, decoder *json.Decoder) {
	var report struct{ Status, Sandbox string }
	// A container's processes are not our descendants, so their CPU could not be counted.
	if err := decoder.Decode(&report); err != nil || report.Status != "FAILED" || !strings.Contains(report.Sandbox, "seccomp") {
		b.Fatalf("got %+v and %v", report, err)
	}
}

func (r *rig) check(b *testing.B, i int, flags []string) time.Duration {
	return finish(b, r.command(b, r.folders[i], flags, "check", "candidate.py", "--spec", "spec.py", "--json"), 1)
}

// cpuOf is what a running process, and the children that it has waited for, have used. It counts in steps of 10 ms.
func cpuOf(b *testing.B, process *os.Process) (total time.Duration) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", process.Pid))
	if err != nil {
		b.Fatal(err)
	}
	const firstTime = 11 // after the name
	for _, field := range strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))[firstTime:][:4] {
		ticks, _ := strconv.Atoi(field)
		total += time.Duration(ticks) * 10 * time.Millisecond
	}
	return total
}

func onBothLedgers(b *testing.B, benchmark func(b *testing.B, flags []string)) {
	b.Run("unrecorded", func(b *testing.B) { benchmark(b, []string{"--no-ledger"}) })
	b.Run("recorded", func(b *testing.B) { benchmark(b, nil) })
}

// BenchmarkRefutation gives the median over the bugs of the CPU of all processes: for a cold check, and for a line
// to a batch that is already running. They take turns, so that a change in the machine's load falls on both.
func BenchmarkRefutation(b *testing.B) {
	r := newRig(b)
	onBothLedgers(b, func(b *testing.B, flags []string) {
		desk := r.command(b, b.TempDir(), flags, "batch", "-", "--jobs", "1")
		orders, _ := desk.StdinPipe()
		reports, _ := desk.StdoutPipe()
		if err := desk.Start(); err != nil {
			b.Fatal(err)
		}
		defer func() { _, _ = orders.Close(), desk.Wait() }()
		decoder := json.NewDecoder(bufio.NewReader(reports))
		refute := func(i int) time.Duration {
			before := cpuOf(b, desk.Process)
			_, _ = orders.Write(r.lines[i])
			wantRefuted(b, decoder)
			return cpuOf(b, desk.Process) - before
		}
		for i := range r.lines {
			refute(i)
		}
		cold, warm := make([]time.Duration, len(r.lines)), make([]time.Duration, len(r.lines))
		for b.Loop() {
			for i := range r.lines {
				// With a ledger, a second check of one file would start from the first's counterexample.
				_ = os.RemoveAll(filepath.Join(r.folders[i], ".proofmark"))
				cold[i] += r.check(b, i, flags)
				warm[i] += refute(i)
			}
		}
		median := func(sums []time.Duration) float64 {
			return 1000 * slices.Sorted(slices.Values(sums))[len(sums)/2].Seconds() / float64(b.N)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(median(cold), "cold-cpu-ms")
		b.ReportMetric(median(warm), "warm-cpu-ms")
		b.ReportMetric(median(warm)/median(cold), "warm/cold")
	})
}

// BenchmarkBatch runs one batch of refutations with one job, then with two. Its rates need a quiet machine.
func BenchmarkBatch(b *testing.B) {
	const rounds = 4
	r := newRig(b)
	input := bytes.Repeat(bytes.Join(r.lines, nil), rounds)
	onBothLedgers(b, func(b *testing.B, flags []string) {
		var cpu, wall [2]time.Duration
		for b.Loop() {
			for i := range cpu {
				cmd, began := r.command(b, b.TempDir(), flags, "batch", "-", "--jobs", strconv.Itoa(i+1)), time.Now()
				cmd.Stdin, cmd.Stderr = bytes.NewReader(input), io.Discard
				cpu[i] += finish(b, cmd, rounds*len(r.lines))
				wall[i] += time.Since(began)
			}
		}
		lines := float64(b.N * rounds * len(r.lines))
		b.ReportMetric(0, "ns/op")
		for i := range cpu {
			b.ReportMetric(1000*cpu[i].Seconds()/lines, fmt.Sprintf("cpu-ms/line@%d", i+1))
			b.ReportMetric(lines/wall[i].Seconds(), fmt.Sprintf("lines/s@%d", i+1))
		}
		b.ReportMetric(wall[0].Seconds()/wall[1].Seconds(), "speed-up")
	})
}
