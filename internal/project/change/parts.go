package change

import (
	"cmp"
	"path"
	"slices"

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
	family  *languages.Family // nil for Python
	impact  *lang.Impact
	request *gate.Request // nil if no test can tell
	gate    *gate.Gate
	tests   gate.Result
	// isUntested says that its tests were left out, since the change had failed.
	isUntested bool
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
	family := languages.FamilyOf(file)
	return !j.settings.Excludes(file) && (family == nil || family.ImportsTests || !family.IsTest(file))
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
	// Python may serve a script as data, but a source that must be built is none.
	changed := slices.DeleteFunc(slices.Clone(j.Trees.Changed), func(file string) bool {
		family := languages.FamilyOf(file)
		return family != nil && family.IsBuilt
	})
	found, err := impact.Analyse(j.ctx, impact.Request{
		Interpreter: j.interpreter, Sandbox: j.Sandbox, Old: j.Trees.Old, New: j.Trees.New, Changed: changed,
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
