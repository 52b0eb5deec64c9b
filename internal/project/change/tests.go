package change

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/languages"
	"proofmark/internal/lang/python"
	"proofmark/internal/lang/reach"
	"proofmark/internal/project"
	"proofmark/internal/project/gate"
)

// graceOfTests is how long a suite that is not Python's is still waited for once a caller has failed the change.
const graceOfTests = 10 * time.Second

var errNeedless = errors.New("the change had failed already")

// beginTests plans each part's runs. It makes Python's first, on BASE's code, and returns how that called what the change reaches.
func (j *judge) beginTests() (recording value.Value, err error) {
	tested := slices.DeleteFunc(slices.Clone(j.parts), func(p *part) bool { return !j.concernsTests(p) })
	for _, p := range tested {
		request := gate.Request{
			Root: j.Root, Old: j.Trees.Old, New: j.Trees.New, Changed: j.Trees.Changed, Roots: j.Trees.Roots, Lines: linesOf(p.impact.Edits),
			Language: p.family, Interpreter: j.interpreter, Sandbox: j.Sandbox, Secrets: j.Secrets, Env: j.Trees.Env,
			Timeout: cmp.Or(j.settings.TestsTimeout, project.DefaultTestsTimeout), Allows: j.allowances.allowsTest,
			JUnit: j.JUnit, Coverage: j.Coverage, BaseIsWrong: j.proposal != nil,
		}
		if p.family == nil {
			j.addDoctests(&request, p.impact)
		} else {
			request.Reached = j.reachedIn(p)
		}
		if j.TestSeconds > 0 {
			request.Within, request.Reaching = time.Duration(j.TestSeconds*float64(time.Second))/time.Duration(len(tested)), namesReached(p.impact)
		}
		if p.request = &request; p.family != nil {
			continue
		}
		j.progress("running the tests on " + j.report.Change.Base)
		if p.gate, err = gate.Begin(j.ctx, request); err != nil {
			return recording, err
		}
		recording, _ = value.Encoded(p.gate.Recorded()).Decode() // with none, types come from elsewhere
	}
	return recording, nil
}

func (j *judge) concernsTests(p *part) bool {
	if p.family != nil {
		return len(j.reachedIn(p)) > 0 || j.JUnit != "" && p == j.parts[0]
	}
	return j.JUnit != "" || slices.ContainsFunc(j.Trees.Changed, j.mayMatterToTests)
}

func (j *judge) mayMatterToTests(file string) bool {
	isProse := slices.Contains([]string{".md", ".rst"}, path.Ext(file))
	return gate.IsTestFile(file) || !isProse && !j.settings.Excludes(file)
}

// reachedIn returns the files by which a family's suite finds the packages to test: what the edits reach, and what changed of
// its own files and of data. Data in a Python project is Python's, unless a definition names it.
func (j *judge) reachedIn(p *part) []string {
	files := slices.Clone(p.impact.Reached)
	for _, file := range j.Trees.Changed {
		isData := !project.IsPython(file) && languages.FamilyOf(file) == nil && !project.MayHoldSettings(file) && !strings.HasPrefix(path.Base(file), ".") &&
			(j.parts[0].family != nil || p.family.IsBuilt && gate.IsTestFile(file))
		if (p.family.Owns(file) || p.family.IsTest(file) || isData) && j.mayMatterToTests(file) && !j.isSpec(file) {
			files = append(files, file)
		}
	}
	return files
}

func (j *judge) addDoctests(request *gate.Request, found *lang.Impact) {
	var files []string
	for _, subject := range found.Subjects {
		files = append(files, cmp.Or(subject.New, subject.Old).File)
	}
	for _, file := range append(files, found.Reworded...) { // it may be a doctest that changed
		if !slices.Contains(request.Doctests, file) {
			request.Doctests = append(request.Doctests, file)
		}
	}
	if len(found.Subjects) > 0 {
		isTest := func(file string) bool { return project.IsPython(file) && gate.IsTestFile(file) }
		request.Plugin, request.PluginInput = python.Recorder(found.Subjects, reach.Files(j.Trees.Old, isTest), j.Trees.Changed)
	}
}

// finishTests makes the other runs, and joins what they say. All but Python's wait for mayStart, and the end of needed stops them.
func (j *judge) finishTests(needed context.Context, mayStart <-chan struct{}) (err error) {
	j.tests.Covered = map[lang.Line]bool{}
	for _, p := range j.parts {
		switch {
		case p.request == nil:
		case p.gate != nil:
			p.tests, err = p.gate.Judge(j.ctx)
		default:
			<-mayStart
			err = p.runTests(needed)
			if err != nil && errors.Is(context.Cause(needed), errNeedless) {
				p.tests.Notes, err = []string{"the " + p.family.Title + " tests were left out, as " + errNeedless.Error()}, nil
				p.isUntested = true
			}
		}
		if err != nil {
			return err
		}
		for _, claim := range p.tests.Claims { // a run made elsewhere is told of once
			if !slices.ContainsFunc(j.tests.Claims, func(told verdict.Claim) bool {
				return told.Reason == claim.Reason && told.Scope == claim.Scope && (told.Subject == claim.Subject || j.JUnit != "" && claim.File == "")
			}) {
				j.tests.Claims = append(j.tests.Claims, claim)
			}
		}
		j.tests.Notes = append(j.tests.Notes, p.tests.Notes...)
		maps.Copy(j.tests.Covered, p.tests.Covered)
	}
	return nil
}

func (p *part) runTests(ctx context.Context) (err error) {
	if ctx.Err() != nil && p.request.JUnit == "" {
		return ctx.Err()
	}
	if p.gate, err = gate.Begin(ctx, *p.request); err == nil {
		p.tests, err = p.gate.Judge(ctx)
	}
	return err
}

// hasFailed reports whether the specs or the comparisons have settled the run, whatever the tests say.
func (j *judge) hasFailed() bool {
	return len(j.impact.Broken) > 0 || slices.ContainsFunc(j.report.Claims, func(claim verdict.Claim) bool { return claim.Status == verdict.Failed }) ||
		j.Refactor && slices.ContainsFunc(j.impact.Subjects, func(subject *lang.Affected) bool {
			claim := j.compared[subject].Claim
			return !j.specified[subject] && (j.differsAsDeclared(subject) || claim != nil && claim.Status == verdict.Failed)
		})
}

func (p *part) hasPassed() bool {
	return slices.ContainsFunc(p.tests.Claims, func(claim verdict.Claim) bool { return claim.Status == verdict.Supported })
}
