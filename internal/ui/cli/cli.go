// Package cli is the command line. It turns flags into requests and prints the answers; it decides
// nothing.
//
// Results go to stdout and progress to stderr. An error is one sentence on stderr with stdout left
// empty, or with --json one object on stdout.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/project"
	"proofmark/internal/report"
	"proofmark/internal/service"
)

// exitInterrupted is what shells report for a program ended by Ctrl-C.
const exitInterrupted = 130

// invocation is one run of the program.
type invocation struct {
	args           []string
	stdout, stderr *os.File
	keys           ledger.Keyring
	exitCode       int // set by a command that reached a conclusion
}

// Main runs the command in os.Args and returns its exit code.
func Main() int {
	tuneCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C does not wait for the clean-up

	run := &invocation{args: os.Args[1:], stdout: os.Stdout, stderr: os.Stderr, keys: ledger.UserKeyring()}
	ran, err := run.rootCommand().ExecuteContextC(ctx)
	switch {
	case err == nil:
		return run.exitCode
	case ctx.Err() != nil:
		run.printError(errors.New("interrupted"))
		return exitInterrupted
	case ran.Name() == "hook":
		run.remark(err.Error())
		return exitHookFailed
	default:
		run.printError(err)
		return verdict.ExitUsage
	}
}

// tuneCollector suits a short run that makes much garbage and keeps little: collect seldom, but
// harder as the heap nears a limit that keeps the whole process under 200 MB.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(150 << 20)
	}
}

func (run *invocation) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "proofmark",
		Short: "Check code against a spec",
		Long: `Proofmark checks Python, Go, JavaScript and TypeScript against a spec. It accepts
the code and says what held, or refuses it with a small input that breaks it.`,
		Example: `  proofmark check stats.py --spec stats_spec.py
  proofmark check port.go --spec original.py
  proofmark doctor`,
		Version:                    currentVersion(),
		Args:                       rejectUnknownCommand,
		RunE:                       func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SilenceErrors:              true,
		SilenceUsage:               true,
		SuggestionsMinimumDistance: 2,
	}
	root.SetArgs(run.args)
	root.SetOut(run.stdout)
	root.SetErr(run.stderr)
	root.SetVersionTemplate(versionLine() + "\n")
	root.SetFlagErrorFunc(explainFlagError)
	root.AddCommand(run.checkCommand(), run.diffCommand(), run.fixCommand(), run.solveCommand(), run.initCommand(), run.hookCommand(), run.replayCommand(), run.ledgerCommand(),
		run.setupCommand(), run.doctorCommand(), run.benchCommand(), run.versionCommand())
	root.AddCommand(run.batchCommand(), run.mcpCommand(), run.workerCommand(), run.serveCommand(), run.toolCommand(), run.leanCommand())
	addCompletionCommand(root)
	return root
}

func (run *invocation) openProject() (*service.Service, project.Settings, error) {
	here, err := project.Open(".")
	if err != nil {
		return nil, project.Settings{}, err
	}
	return &service.Service{Root: here.Root, Database: os.Getenv(ledger.DatabaseVariable), Keys: run.keys, Version: currentVersion()}, here.Settings, nil
}

func (run *invocation) printError(err error) {
	if wantsJSON(run.args) && report.JSON(run.stdout, map[string]string{"error": err.Error()}) == nil {
		return
	}
	run.remark(err.Error())
}

func (run *invocation) remark(sentence string) {
	fmt.Fprintln(run.stderr, "proofmark:", report.Printable(sentence))
}

// wantsJSON reads the arguments itself, because the flag parser stops at the first bad flag.
func wantsJSON(args []string) bool {
	wanted := false
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if value, ok := strings.CutPrefix(arg, "--json="); ok {
			wanted, _ = strconv.ParseBool(value)
		}
		wanted = wanted || arg == "--json"
	}
	return wanted
}
