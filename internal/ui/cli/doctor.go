package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"proofmark/internal/agent"
	"proofmark/internal/bench"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/python"
	"proofmark/internal/project"
	"proofmark/internal/project/static/ruff"
	"proofmark/internal/prove/z3"
	"proofmark/internal/report"
	"proofmark/internal/sandbox"
	"proofmark/internal/service"
	"proofmark/internal/verify"
)

// diagnosis is what works on this machine.
type diagnosis struct {
	Ready   bool   `json:"ready"` // whether check can run
	Version string `json:"version"`
	Parts   []part `json:"parts"`
}

type part struct {
	Name   string `json:"name"`
	Works  bool   `json:"works"`
	Detail string `json:"detail"`
	Cure   string `json:"cure,omitempty"`
}

func (run *invocation) doctorCommand() *cobra.Command {
	var f environmentFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what works on this machine, and how to mend the rest",
		Long: `Doctor reads the settings, finds Python, Z3, ruff, Lean, Go, Node and the
TypeScript compiler, probes every sandbox and then runs a small real check. One
working sandbox is enough, and one language. Only proofs need Z3, only the
security gate needs ruff, and only the lean commands need Lean. If a model's
endpoint is set, doctor also checks the ids and prices against its list, which
costs nothing.

Exit codes: 0 check can run here, 3 it cannot.`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			d := run.examine(cmd, f)
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			if !d.Ready {
				run.exitCode = verdict.ExitUndecided
			}
			if asJSON {
				return report.JSON(run.stdout, d)
			}
			_, err := fmt.Fprint(run.stdout, d.text(paletteFor(run.stdout)))
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	f.register(cmd)
	return cmd
}

func (run *invocation) examine(cmd *cobra.Command, f environmentFlags) *diagnosis {
	ctx := cmd.Context()
	d := &diagnosis{Version: currentVersion()}

	root, settingsFile := ".", "none found, so the defaults apply"
	var agentSettings agent.Settings
	var agentErr error
	here, settingsErr := project.Open(".")
	if settingsErr == nil {
		root, settingsErr = here.Root, f.inherit(cmd, here.Settings)
		agentSettings, agentErr = agent.SettingsOf(here.Settings)
		if here.Settings.File != "" {
			settingsFile = here.Settings.File
		}
	}
	d.add("settings", settingsFile, settingsErr)

	interpreter, pythonErr := python.Find(ctx, f.python, root)
	if pythonErr != nil {
		d.add("python", "", pythonErr)
	} else {
		d.add("python", fmt.Sprintf("%s at %s, from %s", interpreter.Version, interpreter.Path, interpreter.Origin), nil)
	}

	d.Parts = append(d.Parts, solverPart(ctx), linterPart(ctx, interpreter), leanPart(ctx))

	var box *sandbox.Sandbox
	err := settingsErr
	if err == nil {
		box, err = (&service.Service{Root: root}).OpenSandbox(ctx, run.options(f))
	}
	toolchains := service.FindToolchains(ctx, root, box)
	d.Parts = append(d.Parts, toolchainParts(toolchains)...)

	for _, probe := range sandbox.Survey(ctx) {
		d.add("sandbox "+probe.Name, "passed its probe", probe.Err)
		d.Parts[len(d.Parts)-1].Cure = probe.Cure
	}

	if agentErr != nil { // check does not read that table
		d.add("models", "", agentErr)
	} else {
		d.Parts = append(d.Parts, modelParts(ctx, agentSettings.Models)...)
	}
	d.Parts = append(d.Parts, researchPart())

	if settingsErr != nil {
		return d
	}
	if pythonErr == nil || err == nil && box.UsesImage() { // an image brings its own Python
		detail := ""
		if err == nil {
			detail, err = trial(ctx, interpreter, box)
		}
		d.add("trial check", detail, err)
		d.Ready = err == nil
	} else if texts := trialWithoutPython(toolchains); texts != nil && err == nil && f.python == "" {
		detail, err := trialOf(ctx, texts, root, box)
		d.add("trial check", detail, err)
		d.Ready = err == nil
	}
	return d
}

func solverPart(ctx context.Context) part {
	cure := "run `proofmark setup`"
	if os.Getenv(z3.Override) != "" {
		cure = "unset " + z3.Override + ", and " + cure
	}
	path, err := z3.Find()
	if err != nil {
		return part{Name: "z3", Detail: "not found; checks run, but the solver's proofs are left out", Cure: cure}
	}
	version, err := z3.Probe(ctx, path)
	if err != nil {
		return part{Name: "z3", Detail: fmt.Sprintf("%s: %v", path, err), Cure: cure}
	}
	return part{Name: "z3", Works: true, Detail: version + " at " + path}
}

func linterPart(ctx context.Context, interpreter *python.Interpreter) part {
	beside := ""
	if interpreter != nil {
		beside = interpreter.Path
	}
	program, err := ruff.Find(ctx, beside, nil)
	if err != nil {
		return part{Name: "ruff", Detail: err.Error() + "; the security gate needs it", Cure: ruff.Cure}
	}
	return part{Name: "ruff", Works: true, Detail: program.Version + " at " + program.Path}
}

// trial shows that the parts also work together: this Python, inside that sandbox.
func trial(ctx context.Context, interpreter *python.Interpreter, box *sandbox.Sandbox) (string, error) {
	runner := bench.Runner{Sandbox: box, Settings: verify.DefaultSettings()}
	if interpreter != nil {
		runner.Python = interpreter.Path
	}
	result, err := runner.Check(ctx, bench.Case{
		Label:     bench.Right,
		Candidate: "def negate(flag):\n    return not flag\n",
		Spec:      "def negate(flag: bool):\n    return flag is False\n",
	})
	if err != nil {
		return "", err
	}
	if result.Outcome != bench.Accepted {
		return "", fmt.Errorf("%s in the %s sandbox: %s", result.Status, box.Name(), result.Reason)
	}
	return "ran in the " + box.Name() + " sandbox", nil
}

func (d *diagnosis) add(name, detail string, err error) {
	if err != nil {
		detail = err.Error()
	}
	d.Parts = append(d.Parts, part{Name: name, Works: err == nil, Detail: detail})
}

func (d *diagnosis) text(palette report.Palette) string {
	width := 0
	for _, p := range d.Parts {
		width = max(width, len(p.Name))
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\n", versionLine())
	for _, p := range d.Parts {
		mark := palette.Status(verdict.Verified, "ok")
		if !p.Works {
			mark = palette.Status(verdict.NotRun, "no")
		}
		fmt.Fprintf(&text, "%s  %-*s  %s\n", mark, width, p.Name, report.Printable(p.Detail))
		if p.Cure != "" {
			fmt.Fprintf(&text, "    %*s  %s %s\n", width, "", palette.Quiet("to mend:"), report.Printable(p.Cure))
		}
	}
	if d.Ready {
		fmt.Fprintf(&text, "\n%s: proofmark check can run here\n", palette.Status(verdict.Verified, "ready"))
	} else {
		fmt.Fprintf(&text, "\n%s: proofmark check needs valid settings, Python or another toolchain, and one sandbox that runs it\n",
			palette.Status(verdict.Failed, "not ready"))
	}
	return text.String()
}
