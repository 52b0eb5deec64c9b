package cli

import (
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"proofmark/internal/agent"
	"proofmark/internal/agent/model"
	"proofmark/internal/agent/research"
	"proofmark/internal/project"
	"proofmark/internal/service"
)

// deskFlags are those of every command that takes orders from other programs.
type deskFlags struct {
	environmentFlags
	maxBudget time.Duration
}

func (f *deskFlags) register(cmd *cobra.Command) {
	f.maxBudget = service.DefaultMaxBudget
	cmd.Flags().SortFlags = false
	cmd.Flags().Var(parsed(&f.maxBudget, "DURATION", project.ParseBudget), "max-budget", "the largest budget that a request may ask for")
	f.environmentFlags.register(cmd)
}

// openDesk starts nothing.
func (run *invocation) openDesk(cmd *cobra.Command, f *deskFlags) (*service.Desk, project.Settings, error) {
	s, settings, err := run.openProject()
	if err != nil {
		return nil, settings, err
	}
	if err := f.inherit(cmd, settings); err != nil {
		return nil, settings, err
	}
	chosen, err := agent.SettingsOf(settings)
	if err != nil {
		return nil, settings, err
	}
	job := agent.Job{Limits: chosen.Limits, Redact: model.Redactor(os.Getenv)}
	if job.Models, err = model.FromEnvironment(os.Getenv, chosen.Models); err != nil && !errors.Is(err, model.ErrNotSet) {
		return nil, settings, err
	}
	if job.Research, err = research.FromEnvironment(os.Getenv); err != nil {
		return nil, settings, err
	}
	return &service.Desk{Service: s, Options: run.options(f.environmentFlags), Agent: job, MaxBudget: f.maxBudget}, settings, nil
}
