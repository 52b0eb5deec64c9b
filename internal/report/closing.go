package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"proofmark/internal/core/verdict"
)

const (
	program  = "proofmark"
	idLength = 8 // of the prefix that is shown
)

func (p *page) closing() {
	r := p.report
	if reason := whyNotRecorded(r); reason != "" {
		p.line(p.Status(verdict.Unresolved, "not recorded:") + " " + oneLine(reason))
	}
	tone := r.Status
	if r.Accepted {
		tone = verdict.Verified
	}
	line := p.Status(tone, outcome(r)) + ": " + Printable(summary(r))
	if circumstances := p.circumstances(); circumstances != "" {
		line += " " + p.Quiet("("+Printable(circumstances)+")")
	}
	p.line(line)
	if r.Replay != nil {
		// The block that says so may have scrolled away by now.
		p.line(p.Strong(Printable(replayConclusion(r.Replay))))
	}
	if step := p.nextStep(); step != "" {
		p.line(Printable(step))
	}
}

func outcome(report *verdict.Report) string {
	if report.Accepted {
		return "accepted"
	}
	return "refused"
}

func summary(report *verdict.Report) string {
	if report.Lean != nil && report.Lean.Obligations > 0 {
		return leanSummary(report)
	}
	if spec := report.Named(verdict.RoleSpec); spec != nil && spec.Path != "" && report.Project == nil && report.Lean == nil && len(report.Recipe.Checks) < 2 {
		return subjectCounts(report) + ", against " + spec.Path
	}
	return subjectCounts(report)
}

// refusal stands in where no claim accounts for a refused run.
func refusal(report *verdict.Report) string {
	if report.Accepted && report.Tool != nil {
		return toolOutcome(report)
	}
	return "refused: " + summary(report) + "; " + requirement(report)
}

func subjectCounts(report *verdict.Report) string {
	tallies := map[verdict.Status]int{}
	subjects, _ := withoutPassedGates(subjectsOf(report))
	for _, s := range subjects {
		if len(s.claims) != 1 || s.claims[0].Kind != verdict.KindStrength {
			tallies[s.Status]++
		}
	}
	var parts []string
	for _, status := range []verdict.Status{
		verdict.Failed, verdict.Unresolved, verdict.NotRun, verdict.Supported, verdict.Verified, verdict.Proven,
	} {
		if n := tallies[status]; n > 0 {
			parts = append(parts, Number(n)+" "+inWords(status))
		}
	}
	if len(parts) == 0 {
		return "nothing was checked"
	}
	if isTooWeak(report) {
		parts = append(parts, "but short of --min-strength")
	}
	return strings.Join(parts, ", ")
}

func inWords(status verdict.Status) string {
	return strings.ReplaceAll(strings.ToLower(string(status)), "_", " ")
}

func recorded(report *verdict.Report) bool { return report.Ledger != nil && report.Ledger.Recorded }

func whyNotRecorded(report *verdict.Report) string {
	if report.Ledger == nil || report.Ledger.Recorded {
		return ""
	}
	return report.Ledger.Reason
}

func shortID(id string) string { return fmt.Sprintf("%.*s", idLength, id) }

// replayID is what names a recorded run in a command. It is empty for an id that we cannot have
// made, which a command might read as a flag or a file.
func replayID(report *verdict.Report) string {
	id := report.ID
	if report.Project != nil {
		id = failedPart(report)
	}
	if id = shortID(id); recorded(report) && strings.Trim(id, "0123456789abcdef") == "" {
		return id
	}
	return ""
}

func startTime(report *verdict.Report) string {
	if report.Started.IsZero() {
		return ""
	}
	return report.Started.UTC().Format(time.DateTime) + " UTC"
}

func (p *page) circumstances() string {
	r := p.report
	var parts []string
	if recorded(r) && r.ID != "" {
		parts = append(parts, "run "+shortID(r.ID))
	}
	if started := startTime(r); started != "" && len(p.Command) == 0 {
		parts = append(parts, "started "+started)
	}
	if r.Runtime != "" { // else nothing ran
		parts = append(parts, fmt.Sprintf("%s, %s sandbox, %.1fs", r.Runtime, r.Sandbox, r.Seconds))
	}
	return strings.Join(parts, ", ")
}

func (p *page) nextStep() string {
	r := p.report
	// A replay keeps the first run's sources and settings, so neither an edit nor a flag changes it.
	adjustable := len(p.Command) > 0 && r.Replay == nil
	switch {
	case r.Tool != nil && (r.Status.Reaches(verdict.Supported) || r.Tool.Reason != ""):
		return toolOutcome(r)
	case r.Accepted:
		return p.afterPatch()
	case r.Status == verdict.Failed && replayID(r) != "":
		return "see it again: " + ShellCommand(program, "replay", replayID(r))
	case r.Status == verdict.Failed && len(p.Command) > 0:
		return "see it again: " + ShellCommand(p.Command...)
	case r.Agent != nil && !r.Status.Reaches(verdict.Supported):
		return "" // the cure is beside why it stopped
	case r.Status == verdict.NotRun && len(p.Command) > 0:
		return "see what works here: " + ShellCommand(p.Command[0], "doctor")
	case r.Status == verdict.Unresolved && adjustable:
		return "once that is settled: " + ShellCommand(p.Command...)
	case !r.Status.Reaches(verdict.Supported):
		return ""
	case adjustable:
		return fmt.Sprintf("%s; to accept %s: %s", requirement(r), inWords(r.Status), ShellCommand(requiring(p.Command, r.Status)...))
	default:
		return requirement(r)
	}
}

func requirement(report *verdict.Report) string {
	return inWords(report.Settings.Require) + " is required"
}

// requiring rewrites a command to ask for another level of evidence.
func requiring(command []string, level verdict.Status) []string {
	end := slices.Index(command, "--")
	if end < 0 {
		end = len(command)
	}
	var words []string
	for i := 0; i < end; i++ {
		if command[i] == "--require" {
			i++
		} else if !strings.HasPrefix(command[i], "--require=") {
			words = append(words, command[i])
		}
	}
	return slices.Concat(words, []string{"--require", inWords(level)}, command[end:])
}
