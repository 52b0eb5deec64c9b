package jobs

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivertype"
)

// A run that starts again has had its wait.
const (
	priorityAgain = 1
	priorityNew   = 2
)

const queueName = "proofmark"

type jobArgs struct {
	Run string `json:"run"`
}

func (jobArgs) Kind() string { return "proofmark_run" }

func (t *transaction) addJob(r *record, priority int) error {
	options := &river.InsertOpts{Queue: queueName, Priority: priority, MaxAttempts: 1}
	inserted, err := t.q.river.InsertTx(t.ctx, t.tx, jobArgs{r.ID}, options)
	if err == nil {
		r.job = inserted.Job.ID
	}
	return err
}

// dropJob is plain SQL because River will not delete a job that it takes to be running.
func (t *transaction) dropJob(r *record) error {
	return t.exec("DELETE FROM river_job WHERE id = $1", r.job)
}

// newFetcher returns a client that hands jobs to the worker. It has no leader, since a run's own
// transactions do the cleaning, and the reaper the rescuing.
func (w *shift) newFetcher(jobs *watcher) (*river.Client[*sql.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[jobArgs]) error {
		w.take(job.Args.Run, job.ID)
		return nil
	}))
	return river.NewClient(riverDriver{w.q.dialect.driver, jobs}, &river.Config{
		ID: w.id, Logger: warningsOf(w.log), Workers: workers, Queues: map[string]river.QueueConfig{queueName: {MaxWorkers: w.Slots}},
		FetchCooldown: time.Millisecond, FetchPollInterval: w.q.dialect.fetchEvery, JobTimeout: -1, LeaderElectionDisabled: true,
	})
}

// riverDriver has River hear of new jobs from the hub. On SQLite its own listener polls a table.
type riverDriver struct {
	riverdriver.Driver[*sql.Tx]
	jobs *watcher
}

func (riverDriver) SupportsListener() bool     { return true }
func (riverDriver) SupportsListenNotify() bool { return false }

func (d riverDriver) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener {
	return riverListener{d.jobs}
}

func (d riverDriver) GetExecutor() riverdriver.Executor { return riverExecutor{d.Driver.GetExecutor()} }

// riverExecutor spares a transaction for each job: River need not mark as completed what dropJob removes.
type riverExecutor struct{ riverdriver.Executor }

func (riverExecutor) JobSetStateIfRunningMany(context.Context, *riverdriver.JobSetStateIfRunningManyParams) ([]*rivertype.JobRow, error) {
	return nil, nil
}

type riverListener struct{ jobs *watcher }

func (riverListener) Close(context.Context) error            { return nil }
func (riverListener) Connect(context.Context) error          { return nil }
func (riverListener) Listen(context.Context, string) error   { return nil }
func (riverListener) Unlisten(context.Context, string) error { return nil }
func (riverListener) Ping(context.Context) error             { return nil }
func (riverListener) Schema() string                         { return "" }
func (riverListener) SetAfterConnectExec(string)             {}

func (l riverListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-l.jobs.woken:
		return &riverdriver.Notification{Topic: "river_insert", Payload: `{"queue": "` + queueName + `"}`}, nil
	}
}

// warningsOf drops River's running commentary.
func warningsOf(log *slog.Logger) *slog.Logger { return slog.New(warnings{log.Handler()}) }

type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}
