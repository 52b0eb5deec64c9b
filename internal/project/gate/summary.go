package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/testrun"
)

const importCure = "run the suite where it works, and pass its results with --tests-from and --coverage"

// tally counts the tests of the new suite.
type tally struct{ passed, passedDoctests, skipped, all int }

func (c *comparison) tally(ids []string) (t tally) {
	for _, id := range ids {
		outcome := c.final(id)
		// One that is known only from its source, or by its cases, is not counted.
		if outcome.State == testrun.Unreached && !c.gate.isPython() || outcome.IsSum {
			continue
		}
		isSuite := !outcome.IsDoctest && !outcome.IsCollector || IsTestFile(outcome.File)
		switch {
		case hasPassed(outcome) && isSuite:
			t.passed++
		case hasPassed(outcome):
			t.passedDoctests++
		case isSuite && outcome.State != testrun.Failed:
			t.skipped++
		}
		if isSuite {
			t.all++
		}
	}
	if !c.gate.new.hasTests && t.all == 0 { // the change removes them all, which is judged test by test
		t.passed = len(idsWhere(c.oldTests, func(o testrun.Outcome) bool { return hasPassed(o) && !o.IsDoctest }))
	}
	return t
}

// summarise makes the claim on the suite as a whole, and the notes.
func (c *comparison) summarise(ids []string) {
	g, t := c.gate, c.tally(ids)
	applies := g.old.hasTests || g.new.hasTests || t.all > 0
	c.addNotes()
	troubled := slices.IndexFunc(c.runs(), func(run *testrun.Run) bool { return run.Trouble != "" })
	switch missing := g.suite.Missing(); {
	case missing != nil && (applies || !g.isPython() && g.new.hasSettings):
		c.conclude(verdict.Claim{Status: verdict.NotRun, Reason: missing.Reason, Cure: missing.Cure})
	case troubled >= 0 && g.isShortOfTime(c.runs()[troubled]):
		c.conclude(verdict.Claim{Status: verdict.NotRun, Reason: "the tests that reach the change need more time than they have here", Cure: "run `proofmark diff`"})
	case troubled >= 0 && (applies || g.base.Trouble == "" || !g.isPython()):
		c.conclude(c.endedEarly(c.runs()[troubled]))
	case troubled >= 0:
		c.note("the project has no tests, and its doctests do not run to their end, at BASE either: %s", g.base.Trouble)
	case !applies && t.passedDoctests > 0:
		c.note("the project has no tests; %s passed", count(t.passedDoctests, "doctest"))
	case !applies && !g.isPython() && len(c.stillFailing) > 0: // so nothing has shown that the new code compiles
		c.conclude(c.nothingPassed(tally{all: 1}))
	case !applies && !g.isPython():
		c.note("no %s were found for what the change reaches", g.tests())
	case !applies:
		c.note("the project has no tests")
	case !c.baseIsKnown():
		c.conclude(c.endedEarly(g.base))
	case t.passed > 0:
		c.conclude(verdict.Claim{Status: verdict.Supported, InputsChecked: t.passed + t.passedDoctests, Scope: c.scope(t)})
	case g.reach != nil && t.all == t.skipped:
		c.note("no test was seen to reach the change")
	case len(c.failures) == 0:
		c.conclude(c.nothingPassed(t))
	}
}

func (c *comparison) endedEarly(run *testrun.Run) verdict.Claim {
	which := "the new tests"
	switch run {
	case c.gate.base:
		which = "BASE's tests, on BASE's code,"
	case c.oldTests:
		which = "BASE's tests, on the new code,"
	}
	if c.isWhole {
		which = "the tests"
	}
	claim := verdict.Claim{Status: verdict.Unresolved, Traceback: run.Output, Cure: "mend what ends the run, or " + importCure}
	if claim.Reason = fmt.Sprintf("%s did not run to their end: %s", which, run.Trouble); run.During != "" {
		claim.Reason += ", during " + run.During
	}
	if run.TimedOut {
		claim.Cure = "if nothing hangs, give the tests more time, or " + importCure
	}
	return claim
}

func (c *comparison) nothingPassed(t tally) verdict.Claim {
	claim := verdict.Claim{Status: verdict.Unresolved, Cure: importCure}
	switch {
	case t.all == 0:
		claim.Reason, claim.Cure = "no test was collected, although there are test files", "see what `pytest --collect-only` finds in the project's root"
		if !c.gate.isPython() {
			claim.Cure = "see what the suite runs outside the sandbox, and " + importCure
		}
	case t.skipped == t.all:
		claim.Reason = "every test was skipped"
	default:
		claim.Reason = "no test passes in the sandbox"
		if len(c.stillFailing) > 0 {
			first := c.gate.base.Of(c.stillFailing[0])
			claim.Reason, claim.Traceback = withDetail(claim.Reason+", at BASE either", first.Reason), first.Traceback
		}
	}
	return claim
}

func (c *comparison) scope(t tally) string {
	scope := "BASE's tests on the new code"
	switch {
	case c.isWhole:
		scope = "the project's suite"
	case c.newTests == nil:
	case !c.gate.old.hasTests:
		scope = "the new tests"
	case c.only == nil:
		scope += ", then the new suite"
	default:
		scope += ", then the new ones in " + count(len(c.only), "file")
	}
	if c.gate.reach != nil {
		scope += ", where they reach the change"
	}
	scope += ": " + count(t.passed, "test")
	if t.passedDoctests > 0 {
		scope += " and " + count(t.passedDoctests, "doctest")
	}
	scope += " passed"
	if failed := t.all - t.passed - t.skipped; failed > 0 {
		scope += fmt.Sprintf(", %d failed", failed)
	}
	if t.skipped > 0 {
		scope += fmt.Sprintf(", %d skipped or expected to fail", t.skipped)
	}
	return scope
}

func (c *comparison) addNotes() {
	for _, run := range c.runs() {
		for _, note := range run.Notes {
			if !slices.Contains(c.notes, note) {
				c.note("%s", note)
			}
		}
	}
	if len(c.stillFailing) > 0 {
		first := c.gate.base.Of(c.stillFailing[0])
		names := slices.Clone(c.stillFailing)
		names[0] = fmt.Sprintf("%s (%s)", cmp.Or(names[0], first.File), first.Reason)
		c.note("%s failed at BASE already: %s", count(len(names), "test"), some(names))
		if box := c.gate.request.Sandbox; !box.ContainsSuites() {
			c.note("the %s sandbox gives tests no subprocesses, sockets or chmod; the namespaces and container sandboxes do", box.Name())
		}
	}
	if flaky := slices.Compact(slices.Sorted(slices.Values(c.flaky))); len(flaky) > 0 {
		c.note("%s passed only on a second run: %s", count(len(flaky), "flaky test"), some(flaky))
	}
	if c.gate.base.Trouble != "" && c.oldTests.Trouble == "" && c.baseIsKnown() {
		c.note("%s", c.endedEarly(c.gate.base).Reason)
	}
	for _, file := range slices.Sorted(maps.Keys(c.oldTests.Unimportable)) {
		c.note("the doctests of %s did not run, as it cannot be imported: %s", file, c.oldTests.Unimportable[file])
	}
}
