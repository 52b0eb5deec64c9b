package cli

import (
	"errors"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"proofmark/internal/agent/model"
	"proofmark/internal/bench"
	"proofmark/internal/gateway/lanes"
	"proofmark/internal/project"
	"proofmark/internal/service"
)

type benchToolFlags struct {
	tools bool
	lanes []string
}

// lanesFlag adds up the names of a flag that is repeated.
type lanesFlag struct{ chosen *[]string }

func (lanesFlag) Type() string   { return "NAMES" }
func (lanesFlag) String() string { return "" }

func (f lanesFlag) Set(text string) error {
	for name := range strings.SplitSeq(text, ",") {
		lane, err := lanes.Find(strings.TrimSpace(name))
		if err != nil {
			return err
		}
		*f.chosen = append(*f.chosen, lane.Name)
	}
	return nil
}

func (f *benchToolFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.tools, "tools", false, "measure models on writing the lanes' tools")
	cmd.Flags().Var(lanesFlag{&f.lanes}, "lane", "with --tools, run only these lanes, with commas between them")
	var names []string
	for _, lane := range lanes.All() {
		names = append(names, lane.Name)
	}
	completeWith(cmd, "lane", names...)
}

func (run *invocation) benchTools(cmd *cobra.Command, f *benchFlags, root string, settings project.Settings) error {
	models, limits, err := run.benchModels(cmd, f, settings)
	if err != nil {
		return err
	}
	desk := &service.Desk{Service: &service.Service{Root: root, Keys: run.keys, Version: currentVersion()}, Options: run.options(f.environmentFlags)}
	box, err := desk.Ready(cmd.Context())
	if err != nil {
		return err
	}
	started := time.Now()
	card := bench.ToolRunner{
		Desk: desk, Settings: f.settings, Models: models, Limits: limits, Lanes: f.lanes, Redact: model.Redactor(os.Getenv), Say: sayOn(run.stderr),
	}.Run(cmd.Context())
	if len(card.Results) == 0 {
		return errors.New(card.Reason)
	}
	card.Sandbox = box.Name()
	return run.concludeBench(f, root, started, card, card.Stopped)
}
