package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/project"
	"proofmark/internal/report"
	"proofmark/internal/scratch"
	"proofmark/internal/service"
	"proofmark/internal/ui/hook"
)

const initHelp = `Init writes proofmark.toml, unless the project has settings already. For a named
Python function it starts NAME_spec.py beside its file, or adds to it. With
--hook it has a coding agent run ` + "`proofmark hook`" + `, which judges edits of
Python, Go, JavaScript and TypeScript.

Nothing that is in a file is changed or lost, and running it again does no harm.

Exit codes: 0 done, 2 nothing was written, or a file could not be.`

type initFlags struct {
	environmentFlags
	agents []string
	json   bool
}

// planned is a file that init writes, once all of them are known to be possible.
type planned struct {
	File    string `json:"file"`
	Action  string `json:"action"` // wrote, added to or kept
	Next    string `json:"next,omitempty"`
	path    string
	content []byte
}

func (run *invocation) initCommand() *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init [FUNCTION]",
		Short: "Write the settings, a starter spec or an agent's hook",
		Long:  initHelp,
		Example: `  proofmark init median
  proofmark init src/stats.py:median
  proofmark init --hook claude --hook cursor`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 {
				return fmt.Errorf("init takes one function, as NAME or FILE.py:NAME, but was given %d arguments", len(args))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return run.initialise(cmd, args, &f) },
	}
	cmd.Flags().StringSliceVar(&f.agents, "hook", nil, "have `AGENT` run the hook: claude, codex or cursor")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the result as JSON")
	f.register(cmd)
	completeWith(cmd, "hook", agentNames...)
	return cmd
}

func (run *invocation) initialise(cmd *cobra.Command, args []string, f *initFlags) error {
	s, settings, err := run.openProject()
	if err != nil {
		return err
	}
	if err := f.inherit(cmd, settings); err != nil {
		return err
	}
	plan := []*planned{{path: settings.File}}
	if settings.File == "" {
		plan[0].path, plan[0].content = project.StarterSettings(s.Root)
	}
	for _, function := range args {
		starter, err := s.StartSpec(cmd.Context(), function, run.options(f.environmentFlags))
		if err != nil {
			return err
		}
		next := fmt.Sprintf("say in it what %s must do, then run `proofmark check`", starter.Function)
		plan = append(plan, &planned{path: starter.Spec, content: []byte(starter.Text), Next: next})
	}
	for _, name := range f.agents {
		each, err := planHook(s.Root, name)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(plan, func(other *planned) bool { return other.path == each.path }) {
			plan = append(plan, each)
		}
	}
	for _, each := range plan {
		each.File = s.ProjectPath(each.path)
		if err := each.write(); err != nil {
			return fmt.Errorf("cannot write %s (%w); check its folder's permissions and room", each.File, ledger.Cause(err))
		}
	}
	return run.printPlan(plan, f.json)
}

func planHook(root, name string) (*planned, error) {
	agent, err := hook.ParseAgent(name)
	if err != nil {
		return nil, fmt.Errorf("--hook: %w", err)
	}
	p := &planned{path: filepath.Join(root, agent.SettingsFile()), Next: "start a new conversation, so that the agent reads it"}
	if agent == hook.Codex {
		p.Next = "trust the hook under /hooks in Codex, which skips it until then"
	}
	existing, err := os.ReadFile(p.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read %s (%w); check its permissions", agent.SettingsFile(), ledger.Cause(err))
	}
	if p.content, err = agent.Merge(hook.Repoint(existing, ownCommand()), ownCommand()); err != nil {
		return nil, fmt.Errorf("%s %w, so it is left as it is; mend it and run this again", agent.SettingsFile(), err)
	}
	if bytes.Equal(p.content, existing) {
		p.content = nil
	}
	return p, nil
}

// ownCommand is the bare name, which a team can share, unless an agent's PATH is unlikely to have this program.
func ownCommand() string {
	self, selfErr := os.Executable()
	found, err := exec.LookPath("proofmark")
	venv := os.Getenv("VIRTUAL_ENV")
	if selfErr != nil || err == nil && sameFile(found, self) && (venv == "" || !isInside(found, venv)) {
		return "proofmark"
	}
	return report.ShellCommand(filepath.ToSlash(self))
}

func (p *planned) write() error {
	if len(p.content) == 0 {
		p.Action, p.Next = "kept", ""
		return nil
	}
	p.Action = "wrote"
	if _, err := os.Stat(p.path); err == nil {
		p.Action = "added to"
	}
	if err := os.MkdirAll(filepath.Dir(p.path), 0o777); err != nil {
		return err
	}
	return scratch.Replace(service.RealPath(p.path), p.content)
}

func (run *invocation) printPlan(plan []*planned, asJSON bool) error {
	if asJSON {
		return report.JSON(run.stdout, map[string]any{"files": plan})
	}
	for _, each := range plan {
		line := each.Action + " " + each.File
		if each.Next != "" {
			line += "; " + each.Next
		}
		if _, err := fmt.Fprintf(run.stdout, "%s  %s\n", paletteFor(run.stdout).Status(verdict.Verified, "ok"), report.Printable(line)); err != nil {
			return err
		}
	}
	return nil
}
