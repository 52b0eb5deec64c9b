package gate

import (
	"slices"
	"strings"

	"proofmark/internal/lang"
	"proofmark/internal/lang/testrun"
)

// A comparison sets the runs on the new code against BASE's.
type comparison struct {
	findings
	gate     *Gate
	oldTests *testrun.Run // BASE's tests on the new code
	newTests *testrun.Run // nil if the change leaves the tests alone
	only     []string     // the files that newTests ran; nil for all

	isWhole bool // there is no BASE, and oldTests is the only run

	flaky, stillFailing []string
}

func fileOf(id string) string {
	file, _, _ := strings.Cut(id, "::")
	return file
}

// deciding returns the run that stands for the new suite in the file of a test.
func (c *comparison) deciding(id string) *testrun.Run {
	if c.newTests != nil && (c.only == nil || slices.Contains(c.only, fileOf(id))) {
		return c.newTests
	}
	return c.oldTests
}

// final returns a test's outcome in the new suite.
func (c *comparison) final(id string) testrun.Outcome {
	if c.newTests != nil && c.newTests.Outcomes[id].IsCollector {
		return c.newTests.Outcomes[id] // it may be a folder on the way to the files
	}
	return c.deciding(id).Of(id)
}

func (c *comparison) finalIDs() []string {
	ids := idsWhere(c.oldTests, func(o testrun.Outcome) bool { return c.deciding(o.ID) == c.oldTests })
	if c.newTests == nil {
		return ids
	}
	return append(ids, idsWhere(c.newTests, func(o testrun.Outcome) bool {
		return c.deciding(o.ID) == c.newTests || o.IsCollector && !slices.Contains(ids, o.ID)
	})...)
}

func (c *comparison) isChanged(file string) bool {
	return slices.Contains(c.gate.request.Changed, file)
}

// failedAlready counts the tests of a file that BASE could not import, unless the change rewrites it.
func (c *comparison) failedAlready(now testrun.Outcome) bool {
	was := c.gate.base.Of(now.ID)
	return was.State == testrun.Failed && (was.ID == now.ID || !c.isChanged(now.File))
}

func (c *comparison) compare() {
	base, ids := c.gate.base, c.finalIDs()
	unedited, edited := trace(base, c.oldTests.IDs, c.oldTests.Of), trace(base, ids, c.final)
	explained := map[string]bool{}
	for _, id := range base.IDs {
		switch was, now := base.Outcomes[id], edited.of(id); {
		case was.State == testrun.Skipped || was.State == testrun.XFailed:
		case was.IsCollector:
			isInside := func(later string) bool { return fileOf(later) == id }
			if c.gate.suite.IsModule(id) && c.isChanged(id) && !slices.ContainsFunc(ids, isInside) && c.deciding(id).Trouble == "" {
				c.weakened(was, "could not be imported at BASE, and the change drops its tests")
			} else {
				c.followAwaited(id)
			}
		default:
			c.follow(was, unedited.of(id), now)
			explained[now.ID] = explained[now.ID] || now.State == testrun.Failed && (!now.IsCollector || was.State == testrun.Passed)
		}
	}
	for _, id := range ids {
		switch now := c.final(id); {
		case now.State != testrun.Failed || explained[id]:
		case c.failedAlready(now):
			c.stillFailing = append(c.stillFailing, id)
		case c.baseIsKnown() || c.isChanged(now.File):
			c.failed(now, now, "fails", c.deciding(id) == c.oldTests)
		}
	}
	c.summarise(ids)
}

func (c *comparison) baseIsKnown() bool { return c.gate.base.HasCollected || c.gate.base.Trouble == "" }

// follow judges one test that ran at BASE, by its old self on the new code and by what the new suite has in its place.
func (c *comparison) follow(was, old, now testrun.Outcome) {
	const broke = "passed at BASE and now fails"
	passed := was.State == testrun.Passed
	switch {
	case now.State == testrun.Failed && passed:
		c.failed(was, now, broke, c.deciding(now.ID) == c.oldTests)
	case now.State == testrun.Failed && was.State == testrun.Unreached:
		c.undecided(was, now, "fails, and BASE's run ended before it showed whether that is new")
	case now.State == testrun.Failed:
		c.stillFailing = append(c.stillFailing, was.ID)
	case isFreeToChange(was, now):
	case old.LacksCoverage && now.State == testrun.Passed: // BASE's tests cannot be expected to run new code
	case old.State == testrun.Failed && passed && now.State != testrun.Passed && !c.isChanged(was.File):
		c.failed(was, old, broke, true)
	case old.State == testrun.Failed && now.State == testrun.Passed:
		c.weakenedBy(was, old, "fails on the new code as it was written at BASE, and the change edits it or what it relies on")
	case old.State == testrun.Failed:
		c.weakenedBy(was, old, "fails on the new code as it was written at BASE, and the change "+dropping(now))
	case was.State == testrun.Unreached && now.State != testrun.Absent:
	case isDropped(now, c.deciding(was.ID)):
		c.weakened(was, "ran at BASE, and the change "+dropping(now))
	case isDropped(old, c.oldTests):
		c.weakened(was, "ran at BASE, and the new code "+dropping(old))
	}
}

// followAwaited judges the tests of a file that BASE could not import, as when they are written before the code.
func (c *comparison) followAwaited(file string) {
	for _, id := range idsWhere(c.oldTests, func(o testrun.Outcome) bool { return o.State == testrun.Failed && fileOf(o.ID) == file }) {
		if old, now := c.oldTests.Outcomes[id], c.final(id); now.State != testrun.Failed && !old.IsCollector {
			c.follow(old, old, now)
		}
	}
}

// isFreeToChange covers a doctest that moved with its function, that belongs to a private one, or that never passed.
func isFreeToChange(was, now testrun.Outcome) bool {
	name := was.ID[strings.LastIndex(was.ID, ".")+1:]
	isPrivate := strings.HasPrefix(name, "_") && !strings.HasSuffix(name, "__")
	return was.IsDoctest && (was.State == testrun.Failed || now.State == testrun.Passed && (isPrivate || now.ID != was.ID) || now.State == testrun.Absent && isPrivate)
}

// isDropped leaves what a run never came to for the summary to refuse.
func isDropped(outcome testrun.Outcome, run *testrun.Run) bool {
	return outcome.State == testrun.Skipped || outcome.State == testrun.XFailed || outcome.State == testrun.Absent && run.Trouble == ""
}

func dropping(outcome testrun.Outcome) string {
	switch outcome.State {
	case testrun.Skipped:
		return withDetail("skips it", outcome.Reason)
	case testrun.XFailed:
		return withDetail("marks it as expected to fail", outcome.Reason)
	default:
		return "removes or deselects it"
	}
}

func (c *comparison) runs() []*testrun.Run {
	return slices.DeleteFunc([]*testrun.Run{c.oldTests, c.newTests}, func(run *testrun.Run) bool { return run == nil })
}

// covered counts what imports ran only in a run where some test passed.
func (c *comparison) covered() map[lang.Line]bool {
	covered := map[lang.Line]bool{}
	for _, run := range c.runs() {
		if idsWhere(run, hasPassed) == nil {
			continue
		}
		for _, line := range c.gate.request.Lines {
			if run.Covered[line] {
				covered[line] = true
			}
		}
	}
	return covered
}

func hasPassed(outcome testrun.Outcome) bool {
	return outcome.State == testrun.Passed && !outcome.IsSum
}
