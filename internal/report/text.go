package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

// Options say how and for whom a report is shown.
type Options struct {
	Palette
	Command []string // the words that repeat the run
}

// Text writes a report for a person: what broke, what is undecided, what held, and what to do next.
func Text(w io.Writer, report *verdict.Report, options Options) error {
	p := &page{Options: options, report: report}
	claims := triage(report)
	found := findings(claims.open)
	for _, f := range found[:min(len(found), maxFindings)] {
		p.finding(f)
	}
	if len(found) > maxFindings {
		p.unshown(found[maxFindings:])
	}
	p.blank()
	p.aside("also failed", claims.examples)
	p.aside("not run", claims.leftOut)
	for _, subject := range report.Subjects {
		if subject.Status.Reaches(verdict.Supported) {
			p.held(subject, claimsOf(report, subject))
		}
	}
	p.blank()
	for _, note := range report.Notes {
		p.line(p.Quiet("note:") + " " + Printable(Clip(note, reasonLength)))
	}
	p.closing()
	_, err := io.WriteString(w, strings.Join(p.lines, "\n")+"\n")
	return err
}

func claimsOf(report *verdict.Report, subject verdict.Subject) []verdict.Claim {
	return slices.DeleteFunc(slices.Clone(report.Claims), func(claim verdict.Claim) bool {
		return claim.Subject != subject.Name || claim.File != subject.File
	})
}

// unheld sorts the claims that did not hold by how much needs saying of them.
type unheld struct {
	open     []verdict.Claim // explained in full
	examples []string        // failed where a shrunk counterexample already shows the subject wrong
	leftOut  []string        // not run, since another claim had decided their subject
}

func triage(report *verdict.Report) unheld {
	var sorted unheld
	for _, subject := range report.Subjects {
		claims := claimsOf(report, subject)
		if slices.ContainsFunc(claims, faultsSpec) {
			// What a faulty spec says of the candidate counts for nothing.
			claims = slices.DeleteFunc(claims, func(c verdict.Claim) bool { return c.Status == verdict.Failed && !faultsSpec(c) })
		}
		refuted := slices.ContainsFunc(claims, func(c verdict.Claim) bool { return c.Status == verdict.Failed && c.Kind.General() })
		for _, claim := range claims {
			switch {
			case claim.Status.Reaches(verdict.Supported):
			case claim.Status == verdict.NotRun && subject.Status != verdict.NotRun:
				sorted.leftOut = appendNew(sorted.leftOut, claimTitle(claim))
			case claim.Status == verdict.Failed && refuted && isExample(claim) && claim.Spec != nil:
				sorted.examples = append(sorted.examples, "the "+string(claim.Kind)+" at "+location(*claim.Spec))
			default:
				sorted.open = append(sorted.open, claim)
			}
		}
	}
	return sorted
}

func (p *page) aside(label string, names []string) {
	if len(names) > 0 {
		p.line("  " + p.Quiet(label+": "+Printable(series(names, maxNames))))
	}
}

func faultsSpec(claim verdict.Claim) bool { return claim.Kind == verdict.KindSpec }

func (p *page) unshown(rest []*finding) {
	var subjects []string
	for _, f := range rest {
		subjects = appendNew(subjects, f.Subject)
	}
	p.blank()
	p.line(fmt.Sprintf("... and %s more, in %s (--json has them all)", Number(len(rest)), Printable(series(subjects, maxNames))))
}

func (p *page) closing() {
	r := p.report
	outcome := p.Status(r.Status, "refused")
	if r.Accepted {
		outcome = p.Status(verdict.Verified, "accepted")
	}
	summary := outcome + ": " + subjectCounts(r)
	if spec := p.namedSpec(); spec != "" {
		summary += ", against " + Printable(spec)
	}
	if circumstances := p.circumstances(); circumstances != "" {
		summary += " " + p.Quiet("("+Printable(circumstances)+")")
	}
	p.line(summary)
	if len(p.Command) > 0 {
		if step := p.nextStep(); step != "" {
			p.line(step)
		}
	}
}

func subjectCounts(report *verdict.Report) string {
	tallies := map[verdict.Status]int{}
	for _, subject := range report.Subjects {
		tallies[subject.Status]++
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
	return strings.Join(parts, ", ")
}

func inWords(status verdict.Status) string {
	return strings.ReplaceAll(strings.ToLower(string(status)), "_", " ")
}

func (p *page) namedSpec() string {
	for _, source := range p.report.Sources {
		if source.Role == verdict.RoleSpec {
			return source.Path
		}
	}
	return ""
}

func (p *page) circumstances() string {
	r := p.report
	if r.Runtime == "" {
		return "" // nothing ran
	}
	return fmt.Sprintf("%s, %s sandbox, %.1fs", r.Runtime, r.Sandbox, r.Seconds)
}

func (p *page) nextStep() string {
	r := p.report
	switch {
	case r.Accepted:
		return ""
	case r.Status == verdict.Failed:
		return "see it again: " + ShellCommand(p.Command...)
	case r.Status == verdict.NotRun:
		return "see what works here: " + ShellCommand(p.Command[0], "doctor")
	case r.Status == verdict.Unresolved:
		return "once that is settled: " + ShellCommand(p.Command...)
	default:
		return fmt.Sprintf("%s is required; to accept %s: %s", inWords(r.Settings.Require), inWords(r.Status),
			ShellCommand(requiring(p.Command, r.Status)...))
	}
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
