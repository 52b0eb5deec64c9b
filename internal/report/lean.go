package report

import (
	"cmp"
	"fmt"
	"slices"

	"proofmark/internal/core/verdict"
)

const leanMessageLength = 2000

func leanSummary(report *verdict.Report) string {
	text := progressOf(report.Lean.LeanCounts, "obligation")
	if report.Status == verdict.Failed {
		return "failed, with " + text
	}
	return text
}

func progressOf(counts verdict.LeanCounts, noun string) string {
	total := Number(counts.Obligations)
	if noun != "" {
		total = count(counts.Obligations, noun)
	}
	text := Number(counts.Closed) + " of " + total + " closed"
	if counts.Settled != counts.Closed {
		text += ", " + Number(counts.Settled) + " settled"
	}
	return text
}

func leanExtent(claim verdict.Claim) string {
	if claim.Kind == verdict.KindDefinition {
		return "is filled, with the base's type"
	}
	return "is proved as the base states it"
}

// leanHeld gives all the closed obligations one block, since a repository has hundreds.
func (p *page) leanHeld(subjects []subject) {
	if p.report.Lean == nil {
		return
	}
	var names, axioms, assuming []string
	for _, s := range subjects {
		if s.Status != verdict.Proven {
			continue
		}
		names = append(names, Clip(s.Name, nameLength))
		for _, assumption := range assumptions(s.claims) {
			assuming = appendNew(assuming, assumption)
		}
		for _, claim := range s.claims {
			for _, axiom := range claim.Axioms {
				axioms = appendNew(axioms, Clip(axiom, nameLength))
			}
		}
	}
	if len(names) > 0 {
		slices.Sort(axioms)
		p.headline(verdict.Proven, series(names, maxNames)+": checked by Lean's kernel against the base")
		p.fields(value("axioms", cmp.Or(series(axioms, maxLines), "none"), reasonLength), field{"assuming", atMost(assuming, "assumption")})
	}
}

func atMost(lines []string, noun string) []string {
	if len(lines) > maxLines+1 {
		return append(lines[:maxLines], "and "+count(len(lines)-maxLines, "more "+noun)+" (--json has them all)")
	}
	return lines
}

func leanFields(report *verdict.Report) []field {
	l := report.Lean
	if l == nil || l.Obligations == 0 {
		return nil
	}
	// The modules with most left to do come first.
	modules := slices.SortedStableFunc(slices.Values(l.Modules), func(a, b verdict.LeanModule) int {
		return cmp.Compare(b.Obligations-b.Closed, a.Obligations-a.Closed)
	})
	var progress, reused []string
	for _, m := range modules {
		progress = append(progress, Clip(m.Name, nameLength)+": "+progressOf(m.LeanCounts, ""))
	}
	for _, lemma := range slices.SortedStableFunc(slices.Values(l.Lemmas), func(a, b verdict.LeanLemma) int { return cmp.Compare(b.Reuse, a.Reuse) }) {
		if lemma.Reuse > 1 {
			reused = append(reused, Clip(lemma.Name, nameLength)+", under "+count(lemma.Reuse, "obligation"))
		}
	}
	lemmas := ""
	if len(l.Lemmas) > 0 {
		lemmas = fmt.Sprintf("%s added, %s shared; those hold %.0f%% of %s", Number(len(l.Lemmas)), Number(len(reused)), 100*l.SharedShare, count(l.ProofLines, "proof line"))
	}
	return append([]field{
		value("mode", l.Mode, nameLength),
		{"modules", atMost(progress, "module")},
		value("filled", series(l.Filled, maxNames), reasonLength),
		value("lemmas", lemmas, reasonLength),
		{"shared", atMost(reused, "lemma")},
	}, proverFields(report)...)
}

func (c *comment) leanProgress() {
	if items := bullets(leanFields(c.report)); len(items) > 0 {
		c.paragraph("### Progress\n")
		c.fit(heldRoom, "line", items)
	}
}
