package report

import (
	"io"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

// The bytes that each part may take. They add up to 61,000, which leaves the headings and the
// conclusion room under the 65,536 characters of a GitHub comment.
const (
	replayRoom      = 4000
	subjectsRoom    = 5000
	findingsRoom    = 18000
	heldRoom        = 6000
	assumptionsRoom = 3000
	survivorsRoom   = 14000
	setApartRoom    = 5000
	notesRoom       = 3000
	runRoom         = 3000
)

// comment is the Markdown of one report as it is built.
type comment struct {
	strings.Builder
	report *verdict.Report
}

// Markdown writes a report for a pull request's comment or a job's summary.
func Markdown(w io.Writer, report *verdict.Report) error {
	c := &comment{report: report}
	subjects, passedGates := withoutPassedGates(subjectsOf(report))
	claims := triage(subjects)
	c.conclusion()
	c.subjects(subjects)
	c.findings(claims)
	if report.Lean == nil {
		c.held(subjects)
	} else {
		c.leanProgress()
	}
	c.assumptions(subjects)
	c.strength()
	c.agent()
	c.notes(claims, passedGates)
	c.run()
	_, err := io.WriteString(w, c.String())
	return err
}

func (c *comment) paragraph(text string) { c.WriteString("\n" + text + "\n") }

// fit writes the items that there is room for, and counts the rest.
func (c *comment) fit(room int, noun string, items []string) {
	rest := 0
	for _, item := range items {
		if len(item) > room {
			rest++
			continue
		}
		room -= len(item)
		c.WriteString(item)
	}
	if rest > 0 {
		c.paragraph("... and " + count(rest, "more "+noun) + " (the JSON report has them all)")
	}
}

func (c *comment) conclusion() {
	r := c.report
	result := program + " " + outcome(r) + ": " + prose(Clip(summary(r), 2*nameLength))
	if !r.Accepted && r.Status.Reaches(verdict.Supported) {
		result += " (" + prose(Clip(requirement(r), nameLength)) + ")"
	}
	if r.Replay == nil {
		c.WriteString("## " + result + "\n")
		return
	}
	c.WriteString("## " + program + " replay: " + prose(replayConclusion(r.Replay)) + "\n\n")
	c.fit(replayRoom, "line", bullets(replayFields(r.Replay)))
	c.paragraph("This time, " + result)
}

func (c *comment) subjects(subjects []subject) {
	if len(subjects) == 0 {
		return
	}
	var rows []string
	for _, s := range slices.SortedStableFunc(slices.Values(subjects), weakestFirst) {
		evidence := "see below"
		if s.held() {
			evidence = prose(s.extent())
		}
		rows = append(rows, row(statusLabel(s.Status), code(Clip(s.Name, nameLength)), code(Clip(s.File, nameLength)), evidence))
	}
	c.WriteString("\n" + row("Status", "Subject", "File", "Evidence") + row("---", "---", "---", "---"))
	c.fit(subjectsRoom, "subject", rows)
}

func weakestFirst(a, b subject) int {
	switch {
	case !a.Status.Reaches(b.Status):
		return -1
	case !b.Status.Reaches(a.Status):
		return 1
	default:
		return 0
	}
}

func statusLabel(status verdict.Status) string {
	if status == verdict.NotRun {
		return string(status) // an underscore inside a word is text
	}
	return prose(Clip(string(status), nameLength))
}

func (c *comment) findings(claims unheld) {
	var items []string
	for _, f := range findings(claims.open) {
		heading := "\n### " + statusLabel(f.Status) + " · " + prose(Clip(f.conclusion(), reasonLength)) + "\n\n"
		items = append(items, heading+fenced("text", plainLines(c.report, func(p *page) { p.explain(f) })))
	}
	c.fit(findingsRoom, "finding", items)
}

func (c *comment) held(subjects []subject) {
	var items []string
	for _, s := range subjects {
		if s.held() {
			lead := "- " + code(Clip(s.Name, nameLength)) + " " + prose(s.extent()) + "\n"
			items = append(items, strings.Join(append([]string{lead}, bullets(heldFields(s.claims, nil))...), "  "))
		}
	}
	if len(items) > 0 {
		c.paragraph("### What held\n")
		c.fit(heldRoom, "subject", items)
	}
}

// assumptions lists each once, and names its subjects unless every proof makes it.
func (c *comment) assumptions(subjects []subject) {
	var proven, all []string
	madeBy := map[string][]string{}
	for _, s := range subjects {
		made := assumptions(s.claims)
		if len(made) > 0 {
			proven = append(proven, s.Name)
		}
		for _, assumption := range made {
			if madeBy[assumption] == nil {
				all = append(all, assumption)
			}
			madeBy[assumption] = append(madeBy[assumption], s.Name)
		}
	}
	if len(all) == 0 {
		return
	}
	var items []string
	for _, assumption := range all {
		who := "every proof"
		if len(madeBy[assumption]) < len(proven) {
			who = code(Clip(series(madeBy[assumption], maxNames), valueLength))
		}
		items = append(items, "- for "+who+": "+prose(assumption)+"\n")
	}
	c.paragraph("<details><summary>What the proofs assume</summary>\n")
	c.fit(assumptionsRoom, "assumption", items)
	c.paragraph("</details>")
}

func (c *comment) strength() {
	s := c.report.Strength
	if s == nil {
		return
	}
	c.paragraph("### Strength: " + strengthConclusion(s))
	if items := bullets(uncounted(c.report)); len(items) > 0 {
		c.WriteString("\n" + strings.Join(items, ""))
	}
	if lines := setApartLines(s); len(lines) > 0 {
		c.fit(setApartRoom, "list", []string{"\n" + fenced("text", lines)})
	}
	if len(s.Survivors) == 0 {
		return
	}
	if !isTooWeak(c.report) {
		c.paragraph("To catch a survivor, " + survivorCure + ".")
	}
	var items []string
	for _, survivor := range s.Survivors {
		evidence := plainLines(c.report, func(p *page) { p.fields(survivorFields(survivor)...) })
		items = append(items, "\n**Survived:** "+prose(Clip(survivorTitle(survivor), valueLength))+"\n\n"+
			fenced("diff", diffLines(survivor.Diff))+"\n"+fenced("text", evidence))
	}
	c.fit(survivorsRoom, "survivor", items)
}

func (c *comment) notes(claims unheld, passedGates []string) {
	fields := []field{
		value("also failed", series(claims.examples, maxNames), reasonLength),
		value("not run", series(claims.leftOut, maxNames), reasonLength),
		value("gates passed", series(passedGates, maxNames), reasonLength),
	}
	fields = append(changeFields(c.report), fields...)
	for _, note := range c.report.Notes {
		fields = append(fields, value("note", note, reasonLength))
	}
	if items := bullets(fields); len(items) > 0 {
		c.paragraph("### Notes\n")
		c.fit(notesRoom, "note", items)
	}
}

func (c *comment) run() {
	c.paragraph("### This run\n")
	var items []string
	for _, fact := range runFacts(c.report) {
		items = append(items, "- "+fact.name+": "+code(fact.value)+"\n")
	}
	c.fit(runRoom, "line", items)
	if id := replayID(c.report); id != "" {
		c.paragraph("To replay it where it was recorded, or on any machine from a signed bundle:\n")
		c.WriteString(fenced("sh", []string{
			program + " replay " + id,
			program + " ledger export " + id + " --format intoto > run.json",
			program + " replay run.json --key PUBLIC_KEY",
		}))
	} else if reason := whyNotRecorded(c.report); reason != "" {
		c.paragraph("**Not recorded**, so it cannot be replayed: " + prose(Clip(reason, 2*nameLength)))
	} else {
		c.paragraph("To repeat it, check the same files with the same settings, and compare the fingerprint.")
	}
}
