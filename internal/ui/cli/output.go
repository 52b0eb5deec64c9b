package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"proofmark/internal/core/verdict"
	"proofmark/internal/ledger"
	"proofmark/internal/report"
	"proofmark/internal/service"
	"proofmark/internal/ui/export"
)

// outputFlags say in which form a report goes where, and what the exit code tells of it.
type outputFlags struct {
	format format
	output string
	failOn failOn
}

// failOn says which runs exit with another code than 0.
type failOn string

const (
	failOnRefused failOn = "refused"
	failOnFailed  failOn = "failed"
)

func parseFailOn(text string) (failOn, error) {
	if choice := failOn(strings.ToLower(text)); choice == failOnRefused || choice == failOnFailed {
		return choice, nil
	}
	return "", fmt.Errorf("%q is not an outcome to fail on; use refused or failed", text)
}

// letsPass never covers a run that judged nothing, which would otherwise look like one that found nothing.
func (f failOn) letsPass(result *verdict.Report) bool {
	return f == failOnFailed && result.ExitCode() == verdict.ExitUndecided && !report.JudgedNothing(result)
}

func (f *outputFlags) register(cmd *cobra.Command) {
	cmd.Flags().Var(parsed(&f.format, "NAME", export.Parse), "format", strings.Join(formatNames, ", "))
	cmd.Flags().Var(parsed(&f.output, "FILE", parsePath), "output", "write the format to FILE (default format: by its extension)")
	completeWith(cmd, "format", formatNames...)
	// The other commands repeat or show a verdict that was already given.
	if name := cmd.Name(); name == "check" || name == "diff" {
		f.failOn = failOnRefused
		cmd.Flags().Var(parsed(&f.failOn, "WHAT", parseFailOn), "fail-on", "refused, or failed to exit 0 on what is only undecided")
		completeWith(cmd, "fail-on", string(failOnRefused), string(failOnFailed))
	}
}

// outlet delivers a report to stdout, to a file or to both.
type outlet struct {
	run             *invocation
	service         *service.Service
	file            destination
	onStdout, saved format // each empty if nothing goes there
	failOn          failOn
	command         []string
	recorded        *ledger.Run // if the report was read back from the ledger
}

// outlet refuses before the work whatever would fail after it. With no flags, stdout gets the usual format.
func (run *invocation) outlet(s *service.Service, f outputFlags, asJSON bool, usual format, kept ...keepsake) (*outlet, error) {
	if asJSON {
		usual = formatJSON
	}
	o := &outlet{run: run, service: s, file: destination{"output", f.output}, failOn: f.failOn}
	chosen := cmp.Or(f.format, formatOf(f.output), usual)
	if command := run.args[0]; chosen == formatPatch && (command == "check" || command == "diff") {
		return nil, fmt.Errorf("%s makes no patch; use another format, or `proofmark fix`", command)
	}
	if err := o.file.spare(slices.Concat(kept, evidenceOf(s))); err != nil {
		return nil, err
	}
	if f.output != "" && f.output != "-" && !o.file.is(run.stdout) {
		o.onStdout, o.saved = usual, chosen
	} else if o.onStdout, o.file.path = chosen, ""; asJSON && chosen != formatJSON {
		return nil, fmt.Errorf("--json and --format %s both want stdout; drop one, or add --output FILE", chosen)
	}
	if err := cmp.Or(o.file.spareSources(), o.file.prepare(nil)); err != nil {
		return nil, err
	}
	if chosen == formatInToto {
		if _, err := s.Keys.Signer(); err != nil {
			return nil, err
		}
	}
	return o, nil
}

func (o *outlet) save(result *verdict.Report) error {
	if o.saved == "" {
		return nil
	}
	// Only now are the modules known that the named files import.
	if err := o.file.spare(sourcesOf(result, o.service.Root)); err != nil {
		return err
	}
	var content bytes.Buffer
	if err := o.write(o.saved, &content, result, report.Options{Command: o.command}); err != nil {
		return err
	}
	return o.file.write(content.Bytes())
}

// write gives a recorded run's JSON as it was signed, which may have other fields than a report has now.
func (o *outlet) write(f format, w io.Writer, result *verdict.Report, options report.Options) error {
	if o.recorded != nil {
		return f.WriteRecorded(w, o.recorded, o.service, options)
	}
	return f.Write(w, result, o.service, options)
}

func (o *outlet) print(result *verdict.Report) error {
	return o.write(o.onStdout, o.run.stdout, result, report.Options{Palette: paletteFor(o.run.stdout), Command: o.command})
}

// conclude ends a command that made a new verdict, which prints whatever becomes of the file.
func (o *outlet) conclude(result *verdict.Report) error {
	o.run.exitCode = result.ExitCode()
	if o.failOn.letsPass(result) {
		o.run.exitCode = verdict.ExitAccepted
		o.run.remark("not accepted, but nothing failed, so --fail-on failed lets it pass")
	}
	o.command = append([]string{"proofmark"}, o.run.args...)
	o.run.fallShort(o.save(result))
	if o.onStdout == formatInToto && len(result.Sources) == 0 {
		o.run.fallShort(o.print(result)) // there is nothing to attest
		return report.Text(o.run.stderr, result, report.Options{Palette: paletteFor(o.run.stderr), Command: o.command})
	}
	if reason := result.Ledger.Reason; reason != "" && o.onStdout != formatText && o.onStdout != formatJSON {
		o.run.remark("not recorded: " + reason)
	}
	return o.print(result)
}

// fallShort reports a file that was asked for and not written. That is no success, but it never hides a refusal.
func (run *invocation) fallShort(err error) {
	if err != nil {
		run.remark(err.Error())
		run.exitCode = cmp.Or(run.exitCode, verdict.ExitUsage)
	}
}
