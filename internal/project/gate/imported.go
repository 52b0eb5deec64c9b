package gate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/testrun"
)

// An importedRun is the new suite's run on the new code, made somewhere else.
type importedRun struct {
	tests []testrun.Outcome
	lines map[string][]int // nil without a coverage report
}

func importRun(request Request) (*importedRun, error) {
	if request.JUnit == "" {
		return nil, errors.New("--coverage does not say whether the tests passed; add --tests-from with the same run's JUnit report")
	}
	isFile := func(file string) bool { return filepath.IsLocal(file) && existsIn(request.New, file) }
	run := &importedRun{}
	content, err := readReport(request.JUnit)
	if err == nil {
		run.tests, err = parseJUnit(content, isFile)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read as a JUnit report (%w); write one with `pytest --junitxml FILE`", request.JUnit, err)
	}
	if request.Coverage == "" {
		return run, nil
	}
	var report coverageReport
	if content, err = readReport(request.Coverage); err == nil {
		report, err = parseCoverage(content)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read as a coverage report (%w); write one with `coverage xml`, `coverage json` or `coverage lcov`", request.Coverage, err)
	}
	run.lines = report.inProject(request.Roots, isFile)
	return run, nil
}

func readReport(name string) ([]byte, error) {
	const largest = 256 << 20
	file, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, largest+1))
	if len(content) > largest {
		return nil, errors.New("it is larger than 256 MiB")
	}
	return content, err
}

func (g *Gate) judgeImported(ctx context.Context, e edits) (Result, error) {
	f := new(g.newFindings())
	states := map[testrun.State]int{}
	for _, test := range g.imported.tests {
		if states[test.State]++; test.State == testrun.Failed {
			f.failed(test, test, "fails", false)
		}
	}
	if err := g.doubtEdits(ctx, e, f); err != nil {
		return Result{}, err
	}
	report, covered := filepath.Base(g.request.JUnit), map[lang.Line]bool{}
	const cure = "pass the report of a run of the whole suite"
	switch passed := states[testrun.Passed]; {
	case states[testrun.Unreached] > 0:
		f.conclude(verdict.Claim{Status: verdict.Unresolved, Reason: "the run in " + report + " was interrupted", Cure: cure})
	case len(g.imported.tests) == 0:
		f.conclude(verdict.Claim{Status: verdict.Unresolved, Reason: report + " holds no test", Cure: cure})
	case states[testrun.Skipped] == len(g.imported.tests):
		f.conclude(verdict.Claim{Status: verdict.Unresolved, Reason: "every test in " + report + " was skipped", Cure: cure})
	case passed > 0:
		f.conclude(verdict.Claim{Status: verdict.Supported, InputsChecked: passed, Scope: fmt.Sprintf(
			"a run made elsewhere, as %s tells it: %s passed, %d failed, %d skipped",
			report, count(passed, "test"), states[testrun.Failed], states[testrun.Skipped])})
		if states[testrun.Failed] == 0 { // a report does not say which test ran a line
			covered = g.importedCoverage(f)
		}
	}
	return f.result(covered), nil
}

func (g *Gate) importedCoverage(f *findings) map[lang.Line]bool {
	covered := map[lang.Line]bool{}
	var unmeasured []string
	for _, line := range g.request.Lines {
		ran, measured := g.imported.lines[line.File]
		if slices.Contains(ran, line.Number) {
			covered[line] = true
		} else if !measured && !slices.Contains(unmeasured, line.File) {
			unmeasured = append(unmeasured, line.File)
		}
	}
	if len(unmeasured) > 0 && g.imported.lines == nil {
		f.note("without --coverage, no changed line counts as run by a test")
	} else if len(unmeasured) > 0 {
		f.note("%s has nothing on %s", filepath.Base(g.request.Coverage), some(unmeasured))
	}
	return covered
}

// doubtEdits refuses every edit that could weaken the tests, since BASE's are not run to show that it does not.
func (g *Gate) doubtEdits(ctx context.Context, e edits, f *findings) error {
	const unchecked = ", and a run made elsewhere cannot show that BASE's tests still pass"
	versions := map[string][2][]byte{}
	for _, old := range e.restore {
		if now, exists := readIn(g.request.New, old.Path); exists && path.Ext(old.Path) == ".py" && old.Link == "" {
			versions[old.Path] = [2][]byte{append([]byte{}, old.Content...), append([]byte{}, now...)}
		}
	}
	var onlyAdds map[string]bool
	if len(versions) > 0 && g.request.Sandbox != nil && g.request.Interpreter != nil && g.isPython() {
		var err error
		if onlyAdds, err = g.suite.(*pythonSuite).OnlyAdditions(ctx, versions); err != nil {
			return err
		}
	}
	for _, old := range e.restore {
		if file := (testrun.Outcome{File: old.Path}); !existsIn(g.request.New, old.Path) {
			f.weakened(file, "is removed"+unchecked)
		} else if now, _ := readIn(g.request.New, old.Path); !onlyAdds[old.Path] && (g.isPython() || !g.suite.IsModule(old.Path) || !bytes.HasPrefix(now, old.Content)) {
			f.weakened(file, "is edited"+unchecked)
		}
	}
	for _, file := range e.added {
		if isConftest(file) && hasTestsUnder(g.request.Old, path.Dir(file)) || g.changesSettings(file) {
			f.weakened(testrun.Outcome{File: file}, "is new and can change which tests run"+unchecked)
		}
	}
	return nil
}

func hasTestsUnder(tree, folder string) bool {
	return surveySuite(filepath.Join(tree, folder)).hasTests
}
