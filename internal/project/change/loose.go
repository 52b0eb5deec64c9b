package change

import (
	"maps"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// judgeLooseEdits judges the edits that no public name reaches, and that may run all the same: in a script, or by a name that is made at run time.
func (j *judge) judgeLooseEdits() {
	isReached := map[*lang.Edit]bool{}
	for _, subject := range slices.Concat(j.impact.Subjects, j.impact.Helpers) {
		for _, edit := range subject.Edits {
			isReached[edit] = isReached[edit] || j.specified[subject] || !slices.Contains(j.impact.Helpers, subject)
		}
	}
	settings, running := map[string][]*lang.Edit{}, map[string][]*lang.Edit{}
	for _, p := range j.parts {
		for _, edit := range p.impact.Edits {
			switch file := placeOf(edit).File; {
			case edit.IsSetting && (j.proposal == nil || edit.Old != nil):
				settings[file] = append(settings[file], edit)
			case j.proposal != nil && j.judgeProposedScript(edit), isReached[edit]:
			case p.family == nil:
				j.judgeLoosePython(edit)
			case edit.MayRun:
				running[file] = append(running[file], edit)
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(settings)) {
		j.judgeSetting(file, settings[file][0])
	}
	for _, file := range slices.Sorted(maps.Keys(running)) {
		j.judgeRunning(file, running[file])
	}
}

func (j *judge) judgeLoosePython(edit *lang.Edit) {
	if edit.New == nil || len(edit.Lines) == 0 && edit.New.Name != "" || j.hasClaim(edit.New) {
		return
	}
	source, _ := read(j.Trees.New, edit.New.File)
	mayRun := edit.New.Name == "" || j.impact.Modules[edit.New.File] == "" || strings.HasSuffix(edit.New.File, "__main__.py") ||
		slices.ContainsFunc([]string{"__main__", "getattr(", "globals()"}, func(sign string) bool { return strings.Contains(source, sign) })
	if mayRun && j.allowances.edits[edit] {
		j.add(exercised(nameOf(edit.New), edit.New, "is called by no public name, and its edit is allowed"))
	} else if mayRun {
		claim := j.byTests(nameOf(edit.New), edit.New, []*lang.Edit{edit}, "no public name is seen to call it")
		if len(edit.Lines) == 0 {
			claim.Status, claim.Scope, claim.Reason = verdict.Unresolved, "", "its top-level code is changed, and no public name depends on that"
		}
		if claim.Status == verdict.Unresolved {
			claim.Cure = "add a test that does or, if the edit is meant, add --allow " + nameOf(edit.New)
		}
		j.add(claim)
	}
}

func (j *judge) hasClaim(place *lang.Place) bool {
	return slices.ContainsFunc(j.report.Claims, func(claim verdict.Claim) bool { return claim.File == place.File && claim.Subject == place.Name })
}

func (j *judge) judgeSetting(file string, edit *lang.Edit) {
	const why = "it changes how the code is built or loaded, or with which packages, which only tests can judge"
	claim := exercised(file, &lang.Place{File: file}, "is edited, and the tests passed")
	switch claim.Reason = why; {
	case j.allowances.edits[edit]:
		claim.Scope = "is edited, which is allowed"
	case !j.partOf(edit).hasPassed():
		claim.Status, claim.Scope, claim.Reason = verdict.Unresolved, "", why+", and no suite of them passed"
		claim.Cure = "add a test or, if the edit is meant, add --allow " + file
	}
	j.add(claim)
}

// judgeRunning gives one claim to the edits in a program's or a page's own code.
func (j *judge) judgeRunning(file string, edits []*lang.Edit) {
	place := &lang.Place{File: file, Line: placeOf(edits[0]).Line}
	if edits = slices.DeleteFunc(edits, func(edit *lang.Edit) bool { return j.allowances.edits[edit] }); len(edits) == 0 {
		j.add(exercised(file, place, "has edits that no exported name reaches, which are allowed"))
		return
	}
	claim := j.byTests(file, place, edits, "it has edits that no exported name reaches")
	if at := slices.IndexFunc(edits, func(edit *lang.Edit) bool { return edit.New == nil || edit.New.Name == "" && len(edit.Lines) == 0 }); at >= 0 {
		claim.Status, claim.Scope, claim.Reason = verdict.Unresolved, "", "what it does or offers by itself is changed, and no line is left that a test could run to show how"
		if j.partOf(edits[at]).family.IsSetting(file) {
			claim.Reason = "it changes how the package is imported or started, which its own tests do not show"
		}
	}
	if claim.Status == verdict.Unresolved {
		claim.Cure = "add a test; or, if the edit is meant, add --allow " + file + "; or, to leave such files unjudged, commit their path under `exclude` in the settings"
	}
	j.add(claim)
}
