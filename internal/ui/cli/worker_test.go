//go:build unix

package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger/pgtest"
	"proofmark/internal/service"
	"proofmark/internal/service/jobs"
)

var soakJobs = flag.Int("jobs", 30, "how many runs TestKilledWorkersLoseNoRun submits to each database")

// crew is a queue, and the worker processes that a test starts on it.
type crew struct {
	*testing.T
	ctx              context.Context
	folder, database string
	queue            *jobs.Queue
	role             []string // the command that works
}

func newCrew(t *testing.T, database string) *crew {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute+time.Duration(*soakJobs)*time.Second)
	t.Cleanup(cancel)
	c := &crew{T: t, ctx: ctx, folder: t.TempDir(), database: database, role: []string{"worker"}}
	var err error
	c.queue, err = jobs.Open(ctx, jobs.Config{Service: &service.Service{Root: c.folder, Database: database}})
	c.must(err)
	t.Cleanup(c.queue.Close)
	return c
}

func (c *crew) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *crew) command(args ...string) *exec.Cmd {
	cmd := exec.Command("proofmark", args...)
	cmd.Dir = c.folder
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.folder, "TMPDIR=" + c.folder, "PROOFMARK_DATABASE=" + c.database}
	return cmd
}

func (c *crew) hire(args ...string) *exec.Cmd {
	worker, log := c.command(slices.Concat(c.role, args)...), &bytes.Buffer{}
	worker.Stderr = log
	c.must(worker.Start())
	c.Cleanup(func() {
		_, _ = worker.Process.Kill(), worker.Wait()
		for line := range strings.Lines(log.String()) {
			if !json.Valid([]byte(line)) || strings.Contains(line, "double") {
				c.Errorf("a worker logged %q", line)
			} else if c.Failed() && !strings.Contains(line, "run ended") {
				c.Log(line)
			}
		}
	})
	return worker
}

func (c *crew) dismiss(worker *exec.Cmd) {
	c.Helper()
	c.must(worker.Process.Signal(syscall.SIGTERM))
	c.must(worker.Wait())
}

// judge is a client that retries with its key until it is answered.
func (c *crew) judge(number int) (*jobs.Run, error) {
	code, want := fmt.Sprintf("def double(n):\n    return n * n + %d\n", number), verdict.Failed
	if number%10 == 0 {
		code, want = "def double(n):\n    return n + n\n", verdict.Proven
	}
	order := service.Order{Kind: service.KindCheck, Submission: service.Submission{
		Code: code, Spec: "from typing import Literal\ndef double(n: Literal[1, 2, 3, 4]) -> int:\n    return 2 * n\n",
	}}
	for {
		run, _, err := c.queue.Submit(c.ctx, order, fmt.Sprint(number))
		if errors.Is(err, jobs.ErrUnavailable) {
			continue
		}
		if err == nil {
			run, err = c.queue.Wait(c.ctx, run.ID)
		}
		if err == nil && (run.State != jobs.StateDone || run.Status != want) {
			err = fmt.Errorf("run %d is %s, %s and not %s: %s%s", number, run.State, run.Status, want, run.Error, run.Report)
		}
		return run, err
	}
}

func TestKilledWorkersLoseNoRun(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		c := newCrew(t, "")
		c.role = []string{"serve", "--addr", "127.0.0.1:0"}
		c.soak(1, nil)
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		server := pgtest.Start(t)
		newCrew(t, server.URL(t)).soak(3, server.Restart)
	})
}

// soak kills a worker up to 40 times, and crashes the database after every fourth.
func (c *crew) soak(size int, restartDatabase func() error) {
	workers := make([]*exec.Cmd, size)
	for i := range workers {
		workers[i] = c.hire("--slots", "2")
	}
	ended := make(chan string, *soakJobs)
	var clients sync.WaitGroup
	const clientCount = 64
	for first := range clientCount {
		clients.Go(func() {
			for number := first; number < *soakJobs; number += clientCount {
				if run, err := c.judge(number); err != nil {
					c.Error(err)
					ended <- ""
				} else {
					ended <- run.ID
				}
			}
		})
	}
	ids, kills, restarts := map[string]int{}, 0, 0
	for count := 1; count <= *soakJobs; count++ {
		ids[<-ended] = 0
		if count%max(10, *soakJobs/40) != 0 || count > *soakJobs-5 {
			continue
		}
		time.Sleep(rand.N(50 * time.Millisecond))
		victim := kills % size
		c.must(workers[victim].Process.Kill())
		if kills++; kills%4 == 1 && restartDatabase != nil {
			c.must(restartDatabase())
			restarts++
		}
		workers[victim] = c.hire("--slots", "2")
	}
	clients.Wait()

	if output, err := c.command("ledger", "verify").CombinedOutput(); err != nil {
		c.Errorf("the ledger does not verify: %s", output)
	}
	listed, err := c.command("ledger", "list", "--json", "--limit", "0").Output()
	c.must(err)
	var entries []struct{ ID string }
	c.must(json.Unmarshal(listed, &entries))
	for _, entry := range entries {
		ids[entry.ID]++
	}
	again := 0
	for id, count := range ids {
		starts := 0
		for event, err := range c.queue.Events(c.ctx, id, 0) {
			c.must(err)
			starts += bytes.Count(event.Data, []byte(`"state":"running"`))
		}
		if again += min(1, starts-1); count != 1 {
			c.Errorf("run %s has %d entries", id, count)
		}
	}
	if len(ids) != *soakJobs || len(entries) != *soakJobs {
		c.Errorf("%d submissions made %d runs and %d entries", *soakJobs, len(ids), len(entries))
	}
	c.Logf("%d runs, %d entries, %d kills, %d crashes of the database, %d runs started again", len(ids), len(entries), kills, restarts, again)
}

func TestATerminatedWorkerRequeues(t *testing.T) {
	t.Parallel()
	c := newCrew(t, "")
	slow := "import time\ndef double(n: int) -> int:\n    time.sleep(0.1)\n    return 2 * n\n"
	run, _, err := c.queue.Submit(c.ctx, service.Order{Kind: service.KindCheck, Submission: service.Submission{Code: slow, Spec: slow, Budget: "1m"}}, "")
	c.must(err)
	worker := c.hire("--grace", "0")
	for _, err := range c.queue.Events(c.ctx, run.ID, 1) {
		c.must(err)
		break
	}
	c.dismiss(worker)
	if stats, err := c.queue.Stats(c.ctx); err != nil || stats.Queued != 1 || stats.Running != 0 || stats.Workers != 0 {
		t.Errorf("it left %+v, %v", stats, err)
	}
	for _, args := range [][]string{{"--slots", "0"}, {"--grace", "soon"}, {"--python", "/absent/python"}} {
		cmd := c.command(append([]string{"worker"}, args...)...)
		if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != verdict.ExitUsage || !bytes.Contains(output, []byte(args[1])) {
			t.Errorf("%v gave %s", args, output)
		}
	}
}
