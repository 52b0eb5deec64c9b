package report

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"proofmark/internal/core/verdict"
)

// Event says in a line or a few what has happened in a run that writes code. It is empty for what only a bar should show.
func Event(event verdict.Event, palette Palette) string {
	switch attempt := event.Attempt; event.Kind {
	case verdict.EventStage:
		return palette.Quiet(oneLine(event.Text))
	case verdict.EventSpec:
		p := &page{Options: Options{Palette: palette}}
		p.frozenSpec(*event.Spec)
		return strings.Join(p.lines, "\n")
	case verdict.EventAsking:
		fresh := map[bool]string{true: "; starting afresh"}[attempt.Afresh]
		return palette.Quiet(oneLine(fmt.Sprintf("attempt %d: %s (%s%s)", attempt.Number, authorOf(*attempt), attempt.Why, fresh)))
	case verdict.EventAttempt:
		return "  " + palette.Status(attempt.Status, string(attempt.Status)) + "  " + oneLine(attempt.Reason)
	default:
		return ""
	}
}

func authorOf(attempt verdict.Attempt) string {
	if attempt.Tier == 0 {
		return "no model"
	}
	return attempt.Model
}

// frozenSpec shows all of a spec that is to be approved, since what is cut could not be.
func (p *page) frozenSpec(spec verdict.FrozenSpec) {
	if spec.Text == "" {
		p.line(p.Quiet(oneLine(fmt.Sprintf("the spec %s is frozen at %.12s", spec.Spec, spec.SHA256))))
	} else {
		p.line(p.Strong(oneLine(fmt.Sprintf("%s wrote this spec, %s:", spec.Author, spec.Spec))))
		for line := range strings.Lines(spec.Text) {
			p.line(strings.TrimRight("  | "+Printable(strings.TrimRight(line, "\r\n")), " "))
		}
	}
	var examples []string
	for _, example := range spec.Examples {
		examples = append(examples, example.Call+Remark(spec.Spec, example.Gives))
	}
	p.fields(field{"it computes", examples}, field{"lazy code meets it", spec.Lazy})
}

// patch prints a diff that applies as it is pasted, but for characters that would act on a terminal.
func (p *page) patch() {
	r := p.report
	if r.Patch == nil || *r.Patch == "" {
		return
	}
	if !r.Accepted && r.Agent != nil {
		p.line(p.Quiet(fmt.Sprintf("the patch of attempt %d, which is not accepted:", r.Agent.Shown)))
	}
	for line := range strings.Lines(*r.Patch) {
		pieces := strings.Split(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), "\t")
		for i := range pieces {
			pieces[i] = Printable(pieces[i])
		}
		text := strings.Join(pieces, "\t")
		if strings.HasSuffix(line, "\r\n") && !p.Colour {
			text += "\r"
		}
		p.line(p.Change(text))
	}
	p.blank()
}

func agentFields(r *verdict.Report) []field {
	var sources []string
	for _, claim := range r.Claims {
		if claim.Kind == verdict.KindResearch && claim.Source != "" {
			sources = append(sources, Clip(claim.Scope, nameLength)+" <"+Clip(claim.Source, valueLength)+">")
		} else if claim.Kind == verdict.KindResearch {
			sources = append(sources, "not run: "+Clip(strings.TrimSuffix(claim.Reason+"; "+claim.Cure, "; "), reasonLength))
		}
	}
	agent := r.Agent
	if agent == nil {
		return []field{{"research", sources}}
	}
	fields := []field{
		value("task", agent.Task, valueLength), {"research", sources},
		{"spec drafts", attemptLines(agent.SpecAttempts)}, {"attempts", attemptLines(r.Attempts)},
	}
	if len(agent.SpecAttempts) > 0 || slices.ContainsFunc(r.Attempts, func(attempt verdict.Attempt) bool { return attempt.Tier > 0 }) {
		fields = append(fields, value("spent", spending(agent.Usage), valueLength))
	}
	return append(fields, value("stopped", agent.StopReason, reasonLength))
}

func attemptLines(attempts []verdict.Attempt) (lines []string) {
	width := 0
	for _, attempt := range attempts {
		width = max(width, len(Clip(authorOf(attempt), nameLength)))
	}
	const most = 20
	if earlier := len(attempts) - most; earlier > 1 {
		lines, attempts = []string{fmt.Sprintf("%d earlier ones are in the JSON report", earlier)}, attempts[earlier:]
	}
	for _, attempt := range attempts {
		line := fmt.Sprintf("%d  %-10s  %-*s  %.1fs", attempt.Number, attempt.Status, width, Clip(authorOf(attempt), nameLength), attempt.Seconds)
		if attempt.Tier > 0 {
			line += ", " + spending(attempt.Usage)
		}
		lines = append(lines, line)
	}
	return lines
}

func spending(usage verdict.Usage) string {
	tokens, cost := "tokens unknown", "cost unknown"
	if usage.Tokens != nil {
		tokens = Number(usage.Tokens.Prompt) + " tokens in and " + Number(usage.Tokens.Completion) + " out"
	}
	if usage.Cost != nil {
		cost = Dollars(*usage.Cost)
	}
	return tokens + ", " + cost
}

// Dollars shows enough digits for a request that costs far less than a cent.
func Dollars(amount float64) string {
	if amount == 0 || amount >= 0.1 {
		return fmt.Sprintf("$%.2f", amount)
	}
	return fmt.Sprintf("$%.6f", amount)
}

// afterPatch is the next step once a patch is accepted.
func (p *page) afterPatch() string {
	switch r := p.report; {
	case r.Agent == nil || r.Agent.NotWritten != "":
		return ""
	case len(r.Agent.Written) > 0:
		return "wrote " + series(r.Agent.Written, maxLines)
	case r.Patch == nil || *r.Patch == "":
		return "nothing needs to change"
	case len(p.Command) > 0 && replayID(r) != "" && utf8.ValidString(*r.Patch): // the ledger holds it as JSON
		return "to apply it, from the project's root: " + ShellCommand(program, "ledger", "export", replayID(r), "--format", "patch") + " | git apply"
	default:
		return "nothing was written; --write does that"
	}
}

// agent has the room of the strength, which no such run measures.
func (c *comment) agent() {
	r := c.report
	if r.Patch == nil || r.Strength != nil {
		return
	}
	c.paragraph("### The patch\n")
	c.fit(setApartRoom, "line", bullets(agentFields(r)))
	if *r.Patch != "" {
		c.fit(survivorsRoom, "block", []string{"\n" + fenced("diff", diffLines(*r.Patch))})
	}
}

// Patch writes the exact diff of a run that has one, whatever its verdict.
func Patch(w io.Writer, report *verdict.Report) error {
	if report.Patch == nil {
		return errors.New("only a run of solve or fix has a patch; use another format")
	}
	_, err := io.WriteString(w, *report.Patch)
	return err
}
