package change

import (
	"cmp"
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
	"proofmark/internal/lang/python/impact"
	"proofmark/internal/lang/reach"
	"proofmark/internal/project"
	"proofmark/internal/project/gate"
	"proofmark/internal/project/static"
)

// part is what a change does in one language.
type part struct {
	family *languages.Family // nil for Python
	impact *lang.Impact
	gate   *gate.Gate // nil if no test can tell
	tests  gate.Result
}

// analyse finds the parts, and joins their impacts.
func (j *judge) analyse() error {
	j.progress("reading the change")
	for _, family := range languages.Families() {
		if !slices.ContainsFunc(j.Trees.Changed, func(file string) bool { return j.mayMatterTo(family, file) }) {
			continue
		}
		found, err := family.Analyse(j.ctx, reach.Request{
			Old: j.Trees.Old, New: j.Trees.New, Changed: j.Trees.Changed, Skip: j.isNoSubject, MayServe: j.mayServe,
			IsSpec: func(file string) bool { return j.isSpec(file) || j.proposal.hasApplied(file) },
		})
		if err != nil {
			return err
		}
		j.parts = append(j.parts, &part{family: family, impact: found})
	}
	if err := j.analysePython(); err != nil {
		return err
	}
	j.impact = &lang.Impact{Modules: map[string]string{}}
	for _, p := range j.parts {
		j.narrow(p.impact)
		j.impact.Join(p.impact)
	}
	return nil
}

// mayMatterTo reports whether a changed file is a family's own, or may be data that its code reads.
func (j *judge) mayMatterTo(family *languages.Family, file string) bool {
	if family.Owns(file) {
		return true
	}
	isData := family.IsBuilt || !project.IsPython(file) && languages.FamilyOf(file) == nil // a build can embed anything
	return isData && !j.settings.Excludes(file) && slices.ContainsFunc(j.files(), func(other string) bool { return path.Base(other) == family.Manifest })
}

// mayServe reports whether a file is left out only for being named like a test, so that it is code if other code imports it.
func (j *judge) mayServe(file string) bool {
	return !j.settings.Excludes(file) && !strings.HasSuffix(file, "_test.go")
}

// analysePython does without an interpreter wherever the change cannot concern one.
func (j *judge) analysePython() (err error) {
	isCode := func(file string) bool {
		return project.IsPython(file) && !j.isSpec(file) && !j.proposal.hasApplied(file)
	}
	isAlone := !slices.ContainsFunc(j.files(), func(file string) bool { return languages.FamilyOf(file) != nil })
	isChanged := slices.ContainsFunc(j.Trees.Changed, func(file string) bool { return project.IsPython(file) || static.DeclaresPackages(file) })
	hasCode := slices.ContainsFunc(j.files(), isCode)
	isNeeded := isAlone || isChanged || hasCode && gate.HasPythonTests(j.Trees.Old)
	if !isNeeded && !hasCode {
		return nil
	}
	if j.interpreter, err = python.FindFor(j.ctx, j.Sandbox, j.Python, j.Root); err != nil && !isNeeded {
		j.report.Notes = append(j.report.Notes, "the project's Python files, which are as they were, were not read: "+err.Error())
		return j.ctx.Err()
	} else if err != nil {
		return err
	}
	found, err := impact.Analyse(j.ctx, impact.Request{
		Interpreter: j.interpreter, Sandbox: j.Sandbox, Old: j.Trees.Old, New: j.Trees.New, Changed: j.Trees.Changed,
		Roots: j.interpreter.SourceRoots(j.Root), Skip: j.isNoSubject,
	})
	if err != nil {
		return err
	}
	// It cannot tell a source in another language from data.
	found.Reworded = slices.DeleteFunc(found.Reworded, func(file string) bool { return !project.IsPython(file) })
	if j.Trees.Roots = found.Roots; len(j.parts) == 0 || len(found.Edits) > 0 || isNeeded && hasCode {
		j.runtimes[j.interpreter.Runtime(j.Sandbox)] = true
		j.parts = slices.Insert(j.parts, 0, &part{impact: found})
	}
	return nil
}

// partOf returns the one that found an edit.
func (j *judge) partOf(edit *lang.Edit) *part {
	return j.parts[slices.IndexFunc(j.parts, func(p *part) bool { return slices.Contains(p.impact.Edits, edit) })]
}

func isPython(subject *lang.Affected) bool {
	return project.IsPython(cmp.Or(subject.New, subject.Old).File)
}

// beginTests runs BASE's tests on BASE's code, and returns how Python's called what the change reaches.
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
		j.progress("running the tests on " + j.report.Change.Base)
		if p.gate, err = gate.Begin(j.ctx, request); err != nil {
			return recording, err
		}
		if p.family == nil {
			recording, _ = value.Encoded(p.gate.Recorded()).Decode() // with none, types come from elsewhere
		}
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

// finishTests runs the tests on the new code, and joins what they say.
func (j *judge) finishTests() (err error) {
	j.tests.Covered = map[lang.Line]bool{}
	for _, p := range j.parts {
		if p.gate == nil {
			continue
		}
		if p.tests, err = p.gate.Judge(j.ctx); err != nil {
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

func (p *part) hasPassed() bool {
	return slices.ContainsFunc(p.tests.Claims, func(claim verdict.Claim) bool { return claim.Status == verdict.Supported })
}
