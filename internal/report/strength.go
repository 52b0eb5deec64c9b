package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

const survivorCure = "add an oracle, or an ensures, law or example that tells the candidate from the mutant on that call"

// strength prints how many planted bugs the spec caught, and each that it let through.
func (p *page) strength() {
	s := p.report.Strength
	if s == nil {
		return
	}
	tone := verdict.Supported
	if caughtAll(s) {
		tone = verdict.Verified
	}
	p.banner(tone, "STRENGTH", strengthConclusion(s))
	p.fields(uncounted(p.report)...)
	for _, line := range setApartLines(s) {
		p.line("    " + line)
	}
	for _, survivor := range s.Survivors[:min(len(s.Survivors), maxSurvivors)] {
		p.blank()
		p.line("  " + p.Status(tone, "survived") + "  " + oneLine(survivorTitle(survivor)))
		for _, line := range diffLines(survivor.Diff) {
			p.line(strings.TrimRight("  "+p.Quiet("|")+" "+p.Change(line), " "))
		}
		p.fields(survivorFields(survivor)...)
	}
	p.blank()
	if rest := len(s.Survivors) - maxSurvivors; rest > 0 {
		p.line("  ... and " + count(rest, "more survivor") + " (--json has them all)")
	}
	if len(s.Survivors) > 0 && !isTooWeak(p.report) {
		p.fields(value("to catch a survivor", survivorCure, reasonLength))
	}
}

func caughtAll(s *verdict.Strength) bool {
	return s.Total > 0 && s.Caught == s.Total && s.Untried+s.Shared+unreached(s) == 0
}

// isTooWeak reports whether a claim refuses the spec, and so says already what would strengthen it.
func isTooWeak(report *verdict.Report) bool {
	return slices.ContainsFunc(report.Claims, func(c verdict.Claim) bool { return c.Kind == verdict.KindStrength })
}

func strengthConclusion(s *verdict.Strength) string {
	if s.Total == 0 {
		return "no planted bug could be counted, so the spec's strength is unknown"
	}
	percent := math.Floor(min(max(100*float64(s.Caught)/float64(s.Total), 0), 100)) // so that only all is 100%
	return fmt.Sprintf("the spec caught %s of %s (%.0f%%)", Number(s.Caught), count(s.Total, "planted bug"), percent)
}

func unreached(s *verdict.Strength) (n int) {
	for _, mutant := range s.SetApart {
		if mutant.Unreached {
			n++
		}
	}
	return n
}

// setApartLines lets a reader tell the same function in other words from a difference that was not found.
func setApartLines(s *verdict.Strength) []string {
	var holes, others []string
	for _, mutant := range s.SetApart {
		place, change := Clip(location(verdict.Position{File: mutant.File, Line: mutant.Line}), nameLength), changeInBrief(mutant.Diff)
		if mutant.Unreached {
			holes = append(holes, Printable(place+" (never reached)  "+change))
		} else {
			others = append(others, Printable(place+"  "+change))
		}
	}
	lines := slices.Concat(holes, others)
	if rest := len(lines) - maxSetApart; rest > 0 {
		return append(lines[:maxSetApart], "... and "+Number(rest)+" more (--json has them all)")
	}
	return lines
}

// changeInBrief puts the first line that a diff removes and the first that it adds on one line.
func changeInBrief(diff string) string {
	was, _ := firstChanged(diff, "-")
	now, _ := firstChanged(diff, "+")
	return was + "  ->  " + now
}

func firstChanged(diff, sign string) (first string, hasMore bool) {
	lines := slices.DeleteFunc(hunkOf(diff), func(line string) bool { return !strings.HasPrefix(line, sign) })
	if len(lines) == 0 {
		return "", false
	}
	return Clip(strings.TrimSpace(lines[0][1:]), nameLength), len(lines) > 1
}

// uncounted accounts for the mutants that are in neither figure of the conclusion.
func uncounted(report *verdict.Report) []field {
	var setApart, untried, shared string
	if n := len(report.Strength.SetApart); n > 0 {
		setApart = Number(n) + " more, with no known input that differs from the candidate"
		if holes := unreached(report.Strength); holes > 0 {
			setApart += "; no input reached " + Number(holes) + " of them, so that code is untested"
		}
	}
	if n := report.Strength.Shared; n > 0 {
		shared = Number(n) + " more, in files that the spec imports too"
	}
	if n := report.Strength.Untried; n > 0 {
		untried = Number(n) + " more, for lack of time"
		if report.Replay == nil {
			untried += "; raise --budget to try them"
		}
	}
	return []field{value("untried", untried, reasonLength), value("not planted", shared, reasonLength), value("set apart", setApart, reasonLength)}
}

func survivorTitle(s verdict.Survivor) string {
	return fmt.Sprintf("%s in %s (%s)", location(verdict.Position{File: s.File, Line: s.Line}), s.Subject, s.Kind)
}

func survivorFields(s verdict.Survivor) []field {
	return []field{
		{"setup", s.Setup},
		value("call", s.Call, callLength),
		value("candidate", s.Candidate, valueLength),
		value("mutant", s.Got, valueLength),
	}
}

// hunkOf drops a diff's header, which the place beside it repeats, and the marks that only patch needs.
func hunkOf(diff string) []string {
	if diff == "" {
		return nil
	}
	diff = strings.NewReplacer("\r\n", "\n", "\uFEFF", "").Replace(diff)
	lines := strings.Split(strings.TrimSuffix(diff, "\n"), "\n")
	return lines[slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "@@") })+1:]
}

// diffLines returns a unified diff as it is shown.
func diffLines(diff string) []string {
	lines := bothEnds(hunkOf(diff), maxLines)
	for i, line := range lines {
		lines[i] = Printable(Clip(strings.ReplaceAll(line, "\t", tabSpaces), valueLength))
	}
	return lines
}
