package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/testrun"
)

// maxClaims is how many tests of each status get a claim of their own.
const maxClaims = 10

// findings gather the claims and notes of a Result.
type findings struct {
	subject          string // of the claim on the whole suite
	allows           func(string) bool
	failures, doubts []verdict.Claim
	summary          []verdict.Claim
	notes            []string
}

func (g *Gate) newFindings() findings { return findings{subject: g.tests(), allows: g.request.Allows} }

func (f *findings) isAllowed(test testrun.Outcome) bool {
	return f.allows != nil && (test.ID != "" && f.allows(test.ID) || test.File != "" && test.File != test.ID && f.allows(test.File))
}

func claimOn(test testrun.Outcome, kind verdict.Kind, status verdict.Status, reason string) verdict.Claim {
	return verdict.Claim{
		Subject: cmp.Or(test.ID, test.File), File: test.File, Line: test.Line,
		Name: string(kind), Kind: kind, Status: status, Method: verdict.Tests, Reason: reason,
	}
}

func withDetail(phrase, detail string) string {
	if detail == "" {
		return phrase
	}
	return phrase + ": " + detail
}

// failed refuses a test by its failure, which may be that of the file that holds it.
func (f *findings) failed(test, failure testrun.Outcome, phrase string, excusable bool) {
	if failure.IsUnbuilt && !IsTestFile(failure.File) {
		f.unbuilt(failure)
		return
	}
	if excusable && f.isAllowed(test) {
		return
	}
	if failure.IsCollector {
		phrase = strings.Replace(phrase, "fails", "cannot be collected", 1)
	} else {
		test = failure // under its present name, at its present line
	}
	claim := claimOn(test, verdict.KindTests, verdict.Failed, withDetail(phrase, failure.Reason))
	claim.Traceback = failure.Traceback
	f.failures = append(f.failures, claim)
}

// unbuilt tells once of code that does not compile, however many tests that keeps from running.
func (f *findings) unbuilt(failure testrun.Outcome) {
	claim := claimOn(failure, verdict.KindLoads, verdict.Failed, "does not compile: "+failure.Reason)
	claim.Subject, claim.Method, claim.Traceback = failure.File, verdict.Static, failure.Traceback
	if !slices.ContainsFunc(f.failures, func(told verdict.Claim) bool { return told.Subject == claim.Subject }) {
		f.failures = append(f.failures, claim)
	}
}

func (f *findings) undecided(test, failure testrun.Outcome, reason string) {
	if !f.isAllowed(test) {
		claim := claimOn(test, verdict.KindTests, verdict.Unresolved, reason)
		claim.Traceback, claim.Cure = failure.Traceback, "make it pass, or accept it with --allow "+quoted(claim.Subject)
		f.doubts = append(f.doubts, claim)
	}
}

func (f *findings) weakened(test testrun.Outcome, reason string) {
	f.weakenedBy(test, testrun.Outcome{}, reason)
}

func (f *findings) weakenedBy(test, failure testrun.Outcome, reason string) {
	if !f.isAllowed(test) {
		claim := claimOn(test, verdict.KindJudge, verdict.Unresolved, reason)
		claim.Traceback, claim.Cure = failure.Traceback, "if that is meant, accept it with --allow "+quoted(claim.Subject)
		f.doubts = append(f.doubts, claim)
	}
}

// quoted makes a test's id safe to paste into a shell.
func quoted(word string) string {
	if strings.Trim(strings.ToLower(word), "abcdefghijklmnopqrstuvwxyz0123456789_./:-") == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// conclude sets the claim on the suite as a whole.
func (f *findings) conclude(claim verdict.Claim) {
	claim.Subject, claim.Name, claim.Kind, claim.Method = f.subject, string(verdict.KindTests), verdict.KindTests, verdict.Tests
	f.summary = []verdict.Claim{claim}
}

func (f *findings) note(format string, args ...any) {
	f.notes = append(f.notes, fmt.Sprintf(format, args...))
}

func (f *findings) result(covered map[lang.Line]bool) Result {
	if rest := len(f.failures) - maxClaims; rest > 0 {
		f.failures = f.failures[:maxClaims]
		f.note("%s failed, besides those shown", count(rest, "more test"))
	}
	if rest := len(f.doubts) - maxClaims; rest > 0 {
		// A weakened test stops an agent, so it is the last to be left out.
		rank := map[verdict.Kind]int{verdict.KindJudge: 1}
		slices.SortStableFunc(f.doubts, func(a, b verdict.Claim) int { return rank[b.Kind] - rank[a.Kind] })
		f.doubts = f.doubts[:maxClaims]
		f.note("the change edits, drops or leaves in doubt %s, besides those shown", count(rest, "more test"))
	}
	return Result{Claims: slices.Concat(f.failures, f.doubts, f.summary), Covered: covered, Notes: f.notes}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// some names the first few of a list.
func some(names []string) string {
	const shown = 3
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
