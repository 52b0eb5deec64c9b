package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

const (
	sarifSchema   = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	maxResults    = 5000    // GitHub shows no more
	resultsBytes  = 8 << 20 // before gzip; GitHub takes 10 MB after it
	messageLength = 2000    // of each line
)

// SARIF writes what refuses a run, and the planted bugs that survived, for code scanning.
func SARIF(w io.Writer, report *verdict.Report) error {
	a := &alerts{report: report, room: resultsBytes, results: []sarifResult{}, seen: map[string]int{}}
	subjects := subjectsOf(report)
	for _, f := range findings(triage(subjects).open) {
		a.finding(f)
	}
	for _, s := range subjects {
		if s.fallsShort(report) {
			a.shortfall(s)
		}
	}
	if isRefused(report) && len(a.results) == 0 {
		a.add(a.result(ruleUnresolved, verdict.RoleCandidate, verdict.Position{}, refusal(report), nil), "")
	}
	if replay := report.Replay; replay != nil && !replay.Reproduced {
		a.add(a.result(ruleNotReproduced, verdict.RoleCandidate, verdict.Position{}, replayConclusion(replay), replayLines(report)), "")
	}
	a.survivors()

	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: a.results, Properties: map[string]any{
		"accepted": report.Accepted, "status": oneLine(string(report.Status)), "resultsLeftOut": a.leftOut,
	}}
	run.Tool.Driver = sarifDriver{Name: program, Version: oneLine(report.Tools[program]), Rules: sarifRules}
	for _, fact := range runFacts(report) {
		run.Properties[fact.name] = fact.value
	}
	if report.Strength != nil {
		run.Properties["strength"] = strengthConclusion(report.Strength)
	}
	if report.Replay != nil {
		run.Properties["replay"] = oneLine(replayConclusion(report.Replay))
	}
	return JSON(w, sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}})
}

// alerts are the results of one report as they are gathered, gravest first.
type alerts struct {
	report  *verdict.Report
	results []sarifResult
	seen    map[string]int // results by fingerprint
	room    int
	leftOut int
}

func (a *alerts) finding(f *finding) {
	role, at := verdict.RoleCandidate, verdict.Position{File: f.File, Line: f.Line}
	inSpec := false
	if f.Counterexample != nil && f.Counterexample.At != nil {
		at = *f.Counterexample.At
	} else if f.Spec != nil && faultsSpec(f.Claim) {
		role, at, inSpec = verdict.RoleSpec, *f.Spec, true
	}
	rule, identity := ruleUnresolved, []string{f.Subject, claimTitle(f.Claim)}
	switch f.Status {
	case verdict.Failed:
		// Which claim of a subject breaks first depends on what the search began with.
		rule, identity = ruleFailed, []string{f.Subject}
	case verdict.NotRun:
		rule = ruleNotRun
	}
	if isStatic(f.Claim) {
		if identity = []string{f.Subject, f.Reason}; f.Status == verdict.Failed {
			rule = gateRule(f.Claim)
		}
	}
	result := a.result(rule, role, at, f.conclusion(), a.lines(f.evidenceAndCure()))
	if f.Spec != nil && !inSpec {
		spec := a.location(verdict.RoleSpec, *f.Spec)
		spec.Message = &sarifText{message(cmp.Or(claimTitle(f.Claim), "spec"), nil)}
		result.Related = []sarifLocation{spec}
	}
	a.add(result, f.File, identity...)
}

func (a *alerts) shortfall(s subject) {
	at := verdict.Position{File: s.File, Line: leadingClaim(s.claims).Line}
	a.add(a.result(ruleShort, verdict.RoleCandidate, at, s.shortfall(a.report), a.lines(heldFields(s.claims, nil))), s.File, s.Name)
}

func (a *alerts) survivors() {
	if a.report.Strength == nil {
		return
	}
	tooWeak := isTooWeak(a.report)
	for _, s := range a.report.Strength.Survivors {
		diff := diffLines(s.Diff)
		conclusion := fmt.Sprintf("the spec lets through a bug planted in %s (%s)", s.Subject, s.Kind)
		at := verdict.Position{File: s.File, Line: s.Line}
		result := a.result(ruleSurvivor, verdict.RoleCandidate, at, conclusion, slices.Concat(diff, a.lines(survivorFields(s))))
		if tooWeak {
			result.Level = "warning"
		}
		changes := slices.DeleteFunc(diff, func(line string) bool { return !strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "-") })
		a.add(result, s.File, append(changes, s.Subject)...)
	}
}

func (a *alerts) lines(fields []field) []string {
	return plainLines(a.report, func(p *page) { p.fields(fields...) })
}

func (a *alerts) result(rule sarifRule, role verdict.Role, at verdict.Position, conclusion string, evidence []string) sarifResult {
	return sarifResult{
		RuleID: rule.ID, Level: rule.Defaults.Level,
		Message:   sarifText{message(cmp.Or(strings.TrimSpace(conclusion), rule.Short.Text), evidence)},
		Locations: []sarifLocation{a.location(role, at)},
	}
}

func (a *alerts) location(role verdict.Role, at verdict.Position) sarifLocation {
	var l sarifLocation
	l.Physical.Artifact.URI = relativeURI(projectPath(a.report, at.File))
	l.Physical.Region = region(a.report, role, at)
	return l
}

// add keeps a result if there is room. Its fingerprint has no line and no input in it, so an
// alert stays the same alert when code moves or another counterexample is found.
func (a *alerts) add(result sarifResult, file string, identity ...string) {
	hash := verdict.Digest(fmt.Sprintf("%q %q %q", result.RuleID, projectPath(a.report, file), identity))[:16]
	a.seen[hash]++
	result.Fingerprints = map[string]string{"primaryLocationLineHash": fmt.Sprintf("%s:%d", hash, a.seen[hash])}
	encoded, _ := json.Marshal(result) // strings and integers always encode
	if len(a.results) == maxResults || len(encoded) > a.room {
		a.leftOut++
		return
	}
	a.room -= len(encoded)
	a.results = append(a.results, result)
}

// SARIF doubles braces that are not a placeholder's. Version 2.1.0 has no escape for [text](target),
// so its parenthesis is spelled as Python spells it in a string.
var messageEscapes = strings.NewReplacer("{", "{{", "}", "}}", "](", `]\x28`)

func message(conclusion string, evidence []string) string {
	lines := []string{oneLine(conclusion)}
	for _, line := range bothEnds(evidence, blockLines) {
		lines = append(lines, Clip(line, messageLength))
	}
	return messageEscapes.Replace(strings.Join(lines, "\n"))
}
