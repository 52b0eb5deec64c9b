package service

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway/broker"
	"proofmark/internal/testneed"
)

// BenchmarkToolCall gives the CPU of all processes for a call to a warm tool: its pin, broker, code, contract and audit.
func BenchmarkToolCall(b *testing.B) {
	folder := b.TempDir()
	log, database := filepath.Join(folder, "agent.log"), filepath.Join(folder, "data.db")
	db, err := sql.Open("sqlite", database)
	if err != nil {
		b.Fatal(err)
	}
	_, err = db.ExecContext(b.Context(), `CREATE TABLE stock (id INTEGER, count INTEGER);
		WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 20) INSERT INTO stock SELECT i, i * i FROM n`)
	docs, notes := b.TempDir(), strings.Repeat("some notes ", 100)
	grants, grantErr := broker.ParseGrants([]string{"base_dir=" + docs, "log=" + log, "database=" + database, "table=stock"})
	r := openRoom(b, ToolPolicy{Grants: grants})
	r.must(errors.Join(err, grantErr, db.Close(), os.WriteFile(filepath.Join(docs, "notes.txt"), []byte(notes), 0o644)))
	if box, _ := r.Desk.Ready(b.Context()); box.UsesImage() {
		b.Skip("a container's processes are not descendants of this one, so their CPU cannot be counted")
	}

	for _, c := range []struct{ lane, request, want string }{
		{"reader", `{"requested_path": "notes.txt"}`, notes},
		{"logger", `{"new_entry": "the agent read the notes"}`, `the agent read the notes"`},
		{"pii", `{"text": "Write to ada@example.com, or call 555-010-4477 before noon."}`, "Write to [EMAIL], or call [PHONE] before noon."},
		{"evaluator", `{"expression": "(x + 3) * y // 2", "variables": {"x": 11, "y": 6}}`, "42"},
		{"sql", `{"query": "SELECT count FROM rows WHERE id > 6 LIMIT 2"}`, `[{"count":49},{"count":64}]`},
	} {
		b.Run(c.lane, func(b *testing.B) {
			r := room{b, r.Toolroom}
			r.admit(ToolOrder{Name: c.lane, Lane: c.lane, NoModel: true}, verdict.ToolAdmitted)
			calls := 0
			call := func() {
				if calls++; c.lane == "logger" && calls%100 == 0 { // before it is full
					r.must(os.Truncate(log, 0))
				}
				if result, err := r.Call(b.Context(), c.lane, []byte(c.request)); err != nil || !strings.Contains(string(result), c.want) {
					b.Fatalf("it gave %s, %v", result, err)
				}
			}
			call()
			own, workers := testneed.CPU(), cpuBelow(os.Getpid())
			for b.Loop() {
				call()
			}
			own, workers = testneed.CPU()-own, cpuBelow(os.Getpid())-workers
			b.ReportMetric(1000*(own+workers).Seconds()/float64(b.N), "cpu-ms/op")
			b.ReportMetric(1000*workers.Seconds()/float64(b.N), "workers-ms/op")
		})
	}
}

// cpuBelow is what the living descendants of a process have used so far.
func cpuBelow(pid int) (total time.Duration) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(children)) {
			child, _ := strconv.Atoi(field)
			var used unix.Timespec
			_ = unix.ClockGettime(int32(^child<<3|2), &used) // the clock that clock_getcpuclockid names
			total += time.Duration(used.Nano()) + cpuBelow(child)
		}
	}
	return total
}
