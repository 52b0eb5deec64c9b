package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"proofmark/internal/agent"
	"proofmark/internal/agent/loop"
	"proofmark/internal/agent/model"
	"proofmark/internal/agent/research"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/project"
	"proofmark/internal/report"
	"proofmark/internal/service"
	"proofmark/internal/verify"
)

// generatingFlags are those of every command that writes code.
type generatingFlags struct {
	judgingFlags
	outputFlags
	attempts                              int
	cost                                  float64
	time                                  time.Duration
	allow                                 []string
	language                              *lang.Language
	noModel, write, approveSpec, noLedger bool
}

func (f *generatingFlags) registerModel(cmd *cobra.Command) {
	f.attempts, f.time = loop.DefaultAttempts, loop.DefaultTime
	flags := cmd.Flags()
	flags.Var(parsed(&f.attempts, "N", agent.ParseAttempts), "attempts", "the most replies to ask for")
	flags.Var(parsed(&f.cost, "USD", agent.ParseCost), "max-cost", "make no request that could take the cost past this")
	flags.Var(parsed(&f.time, "DURATION", project.ParseBudget), "max-time", "the most time for the whole run")
	flags.BoolVar(&f.noModel, "no-model", false, "ask no model")
	flags.BoolVar(&f.approveSpec, "approve-spec", false, "approve, unseen, a spec that a model wrote or that lazy code meets")
}

func (f *generatingFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.write, "write", false, "apply the patch, if it is accepted")
	f.registerModel(cmd)
	flags.StringArrayVar(&f.allow, "allow", nil, "let a function or a file that no spec judges change; may be repeated")
	f.judgingFlags.register(cmd)
	f.registerComparison(cmd)
	f.outputFlags.register(cmd)
	flags.BoolVar(&f.noLedger, "no-ledger", false, "neither record the run nor start from earlier counterexamples")
}

// limits takes from the project's settings whatever was not given as a flag.
func (f *generatingFlags) limits(cmd *cobra.Command, limits loop.Limits) loop.Limits {
	if cmd.Flags().Changed("attempts") {
		limits.Attempts = f.attempts
	}
	if cmd.Flags().Changed("max-cost") {
		limits.Cost = &f.cost
	}
	if cmd.Flags().Changed("max-time") {
		limits.Time = f.time
	}
	return limits
}

func (run *invocation) models(settings project.Settings) (*model.Models, error) {
	chosen, err := agent.SettingsOf(settings)
	if err != nil {
		return nil, err
	}
	return model.FromEnvironment(os.Getenv, chosen.Models)
}

// job reads the models and the limits. Only a repair can do without a model.
func (run *invocation) job(cmd *cobra.Command, f *generatingFlags, settings project.Settings, task string) (agent.Job, error) {
	chosen, err := agent.SettingsOf(settings)
	job := agent.Job{Task: task, Language: f.language, Limits: f.limits(cmd, chosen.Limits), Redact: model.Redactor(os.Getenv), NoModel: "--no-model was given"}
	if err != nil || f.noModel && task == "" {
		return job, err
	}
	if f.noModel {
		return job, errors.New("solve needs a model to write code; drop --no-model, or repair a file with `proofmark fix --no-model`")
	}
	job.NoModel = ""
	if job.Models, err = run.models(settings); errors.Is(err, model.ErrNotSet) && task == "" {
		return job, nil
	} else if err == nil && task != "" {
		job.Research, err = research.FromEnvironment(os.Getenv)
	}
	return job, err
}

// generate runs a task, or with none a repair. The targets' paths are as the user typed them.
func (run *invocation) generate(cmd *cobra.Command, f *generatingFlags, task string, targets []agent.Target) error {
	s, settings, err := run.openProject()
	if err != nil {
		return err
	}
	if err := f.inherit(cmd, settings); err != nil {
		return err
	}
	job, err := run.job(cmd, f, settings, task)
	if err != nil {
		return err
	}
	var named []keepsake
	for _, target := range targets {
		named = append(named, keepsake{target.File, judgedSource}, keepsake{target.Spec, judgedSource})
		job.Targets = append(job.Targets, agent.Target{File: fromWorkingFolder(s.Root, target.File), Spec: fromWorkingFolder(s.Root, target.Spec)})
	}
	out, err := run.outlet(s, f.outputFlags, f.json, formatText, named...)
	if err != nil {
		return err
	}
	teller := &teller{stream: run.stderr}
	job.Events, job.Approve = teller.hear, run.approval(f)
	options := run.options(f.environmentFlags)
	options.NoLedger, options.Progress = f.noLedger, func(p verify.Progress) { teller.show(step{p.Subject, p.Inputs, "inputs", p.Fraction}) }
	result, err := s.Solve(cmd.Context(), service.Solve{Job: job, Settings: f.settings, Allow: f.allow, Write: f.write, Options: options})
	if teller.wipe(); err != nil {
		return err
	}
	err = out.conclude(result)
	if result.Agent != nil && result.Agent.NotWritten != "" {
		run.fallShort(errors.New("nothing was written: " + result.Agent.NotWritten))
	}
	return err
}

// fromWorkingFolder does not clean the path, as a .. after a link does not undo it.
func fromWorkingFolder(root, path string) string {
	here, err := os.Getwd()
	if path == "" || filepath.IsAbs(path) || err != nil {
		return path
	}
	if here == root {
		return path
	}
	return here + string(filepath.Separator) + path
}

// approval asks only a person at a terminal, who has just been shown the spec there.
func (run *invocation) approval(f *generatingFlags) func(context.Context, verdict.FrozenSpec) bool {
	if f.approveSpec {
		return func(context.Context, verdict.FrozenSpec) bool { return true }
	}
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(run.stderr.Fd())) {
		return nil
	}
	answers := bufio.NewReader(os.Stdin)
	return func(ctx context.Context, spec verdict.FrozenSpec) bool {
		fmt.Fprintf(run.stderr, "Approve %s? Unapproved, the best status is SUPPORTED. [y/N] ", report.Printable(spec.Spec))
		answer := make(chan string, 1)
		go func() {
			line, _ := answers.ReadString('\n')
			answer <- strings.ToLower(strings.TrimSpace(line))
		}()
		select {
		case word := <-answer:
			return word == "y" || word == "yes"
		case <-ctx.Done():
			return false
		}
	}
}
