package cli

import (
	"fmt"
	"log/slog"
	"runtime"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"proofmark/internal/project"
	"proofmark/internal/service/jobs"
)

func (run *invocation) workerCommand() *cobra.Command {
	var desk deskFlags
	worker := jobs.Worker{Slots: runtime.GOMAXPROCS(0), Grace: jobs.DefaultGrace}
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Take runs from the queue that serve fills",
		Long: `Take runs from the queue and record their reports, until stopped.

The queue is in the ledger's database: the project's own file, or the one that
PROOFMARK_DATABASE names. With PostgreSQL, workers may be on any number of machines.
On SIGTERM or Ctrl-C a worker takes no more runs, and requeues those that do not end
within the grace period. It logs to stderr, as JSON.`,
		Example: `  PROOFMARK_DATABASE=postgres://proofmark@db/proofmark proofmark worker --slots 4`,
		Args:    noArguments,
		RunE:    func(cmd *cobra.Command, _ []string) error { return run.work(cmd, &desk, worker) },
	}
	cmd.Flags().Var(parsed(&worker.Slots, "N", parseWorkerSlots), "slots", "how many runs at once: one for each core, unless set")
	cmd.Flags().Var(parsed(&worker.Grace, "DURATION", parseWorkerGrace), "grace", "how long runs may take to end, once told to stop")
	desk.register(cmd)
	return cmd
}

func (run *invocation) work(cmd *cobra.Command, flags *deskFlags, worker jobs.Worker) (err error) {
	if worker.Desk, _, err = run.openDesk(cmd, flags); err != nil {
		return err
	}
	// A worker that can run nothing would answer NOT_RUN to runs that another could have judged.
	if err := worker.Desk.ReadyForAny(cmd.Context()); err != nil {
		return err
	}
	queue, err := jobs.Open(cmd.Context(), jobs.Config{Service: worker.Desk.Service, Logger: slog.New(slog.NewJSONHandler(run.stderr, nil))})
	if err != nil {
		return err
	}
	defer queue.Close()
	return queue.Work(cmd.Context(), worker)
}

func parseWorkerSlots(text string) (int, error) {
	slots, err := strconv.Atoi(text)
	if err != nil || slots < 1 || slots > jobs.MaxSlots {
		return 0, fmt.Errorf("%q is not a number of slots; give one from 1 to %d", text, jobs.MaxSlots)
	}
	return slots, nil
}

func parseWorkerGrace(text string) (time.Duration, error) {
	if grace, err := time.ParseDuration(text); err == nil && grace == 0 {
		return 0, nil
	}
	return project.ParseBudget(text)
}
