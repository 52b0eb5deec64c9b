package change

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/languages"
	"proofmark/internal/project"
)

// conclude turns what was found of each subject and each edit into claims.
func (j *judge) conclude() {
	j.add(j.judgeHelpers()...)
	for _, edit := range j.impact.Edits {
		for _, line := range edit.Outside {
			delete(j.reached, line)
		}
	}
	j.judgeBrokenFiles()
	for _, subject := range j.impact.Subjects {
		j.judgeSubject(subject)
	}
	j.judgeLooseEdits()
	j.withdrawPleasForTests()
	if len(j.report.Claims) == 0 {
		j.add(j.reachesNothing())
	}
	j.add(slices.DeleteFunc(j.tests.Claims, j.repeatsLoadFailure)...)
	j.report.Notes = append(j.report.Notes, j.tests.Notes...)
	j.countLines()
}

// withdrawPleasForTests drops the doubts that tests which were left out might have settled.
func (j *judge) withdrawPleasForTests() {
	j.report.Claims = slices.DeleteFunc(j.report.Claims, func(claim verdict.Claim) bool {
		isMoot := claim.Status == verdict.Unresolved && strings.HasPrefix(claim.Cure, "add a test") &&
			slices.ContainsFunc(j.parts, func(p *part) bool { return p.isUntested && p.family.Owns(claim.File) })
		isListed := func(told verdict.Unexercised) bool { return told.Subject == claim.Subject && told.File == claim.File }
		if isMoot && !slices.ContainsFunc(j.report.Change.NotExercised, isListed) {
			j.notExercised(claim.Subject, &lang.Place{File: claim.File}, "only tests could judge it, and "+errNeedless.Error())
		}
		return isMoot
	})
}

func (j *judge) repeatsLoadFailure(claim verdict.Claim) bool {
	return claim.Kind == verdict.KindLoads && slices.ContainsFunc(j.report.Claims, func(told verdict.Claim) bool {
		return told.Kind == verdict.KindLoads && told.Status == verdict.Failed && told.File == claim.File
	})
}

// judgeHelpers returns a doubt for each private function that differs where no caller's comparison has been. That is never
// a failure, since its callers may never give it that input.
func (j *judge) judgeHelpers() (doubts []verdict.Claim) {
	for _, helper := range j.impact.Helpers {
		found, edit := j.compared[helper].Claim, helper.Own[0]
		if found == nil || found.Kind != verdict.KindUnchanged || found.Status != verdict.Failed {
			continue
		}
		missed := slices.DeleteFunc(slices.Clone(edit.Lines), func(line lang.Line) bool { return j.reached[line] })
		if len(missed) < len(edit.Lines) && !slices.ContainsFunc(missed, func(line lang.Line) bool { return !slices.Contains(edit.Minor, line) }) {
			j.report.Notes = append(j.report.Notes, fmt.Sprintf("%s, at %s:%d, differs, though no caller that ran its edit showed that: %s", helper.Name, found.File, found.Line, found.Reason))
			continue
		}
		claim := j.weighed(helper, found, 0)
		claim.Reason += "; it is private, and no caller's comparison ran the changed " + listed(missed)
		claim.Status, claim.Cure = verdict.Unresolved, "mend it or, if the difference is meant or no caller can meet it, add --allow "+helper.Name
		doubts = append(doubts, claim)
	}
	return doubts
}

func (j *judge) judgeBrokenFiles() {
	for _, problem := range j.impact.Broken {
		isTold := func(result *verdict.Claim) bool {
			return result != nil && result.Kind == verdict.KindLoads && result.File == problem.At.File
		}
		if !slices.ContainsFunc(j.impact.Subjects, func(subject *lang.Affected) bool { return isTold(j.compared[subject].Claim) }) &&
			!slices.ContainsFunc(j.report.Claims, func(claim verdict.Claim) bool { return isTold(&claim) }) {
			j.add(verdict.Claim{
				Subject: problem.At.File, File: problem.At.File, Line: problem.At.Line, Name: string(verdict.KindLoads), Kind: verdict.KindLoads,
				Method: verdict.Static, Status: verdict.Failed, Reason: "does not parse: " + problem.Reason,
			})
		}
	}
}

func (j *judge) judgeSubject(subject *lang.Affected) {
	result, wasTried := j.compared[subject]
	place := cmp.Or(subject.New, subject.Old)
	if subject.Doubt != "" && !j.specified[subject] && !j.isMeant(subject) {
		claim := declared(subject, subject.Doubt)
		claim.Status, claim.Cure = verdict.Unresolved, "undo that or, if it is meant, add --allow "+subject.Name
		j.add(claim)
	}
	switch {
	case j.specified[subject]:
	case j.differsAsDeclared(subject):
		j.add(j.weighed(subject, new(declared(subject, subject.Difference)), 0))
	case subject.IsSame && subject.IsEdited:
		claim := declared(subject, "")
		claim.Status, claim.Scope = verdict.Supported, "has the value that it had"
		j.add(claim)
	case subject.IsSame, subject.Obstacle != "" && subject.Sort != lang.Function && !subject.IsEdited:
	case result.Claim != nil && j.repeatsLoadFailure(*result.Claim) && !isPython(subject):
	case result.Claim != nil:
		j.add(j.weighed(subject, result.Claim, result.Excused))
		if meant := j.allowedOwn(subject); len(linesOf(meant)) > 0 {
			j.add(j.byTests(subject.Name, place, meant, "a part of it is allowed to differ"))
		}
		for _, member := range slices.Sorted(maps.Keys(result.Unused)) {
			if len(subject.Members[member]) > 0 {
				j.notExercised(subject.Name+"."+member, place, result.Unused[member])
			}
		}
	case subject.New == nil && !j.allowances.subjects[subject]:
		j.add(j.weighed(subject, new(declared(subject, "is gone from "+subject.Module)), 0))
	case subject.New == nil:
		j.add(exercised(subject.Name, &lang.Place{File: place.File}, "is gone, which is allowed"))
	case j.proposal.hasLoaded(place.File) && (subject.Old == nil || j.allowances.subjects[subject]):
		j.judgeUnspecified(subject)
	case subject.Old == nil && j.isOnlyAName(subject):
	case subject.Old == nil:
		j.add(j.byTests(subject.Name, place, subject.Own, "it is new and has no spec"))
	case j.isMeant(subject) && (subject.IsEdited || j.allowances.subjects[subject]):
		j.add(j.byTests(subject.Name, place, subject.Own, "it is allowed to differ"))
	case j.isMeant(subject):
		j.notExercised(subject.Name, place, "it can differ only by what is allowed")
	case !wasTried && !isPython(subject) && j.hasFailed():
		j.notExercised(subject.Name, place, "its own code is the same, and "+errNeedless.Error())
	case !wasTried:
		j.notExercised(subject.Name, place, "it is one of many callers, and its own code is the same")
	default:
		j.notExercised(subject.Name, place, result.Obstacle)
		if subject.IsEdited {
			j.add(j.byTests(subject.Name, place, subject.Own, "it could not be compared with its old version: "+result.Obstacle))
		}
	}
}

func (j *judge) differsAsDeclared(subject *lang.Affected) bool {
	return subject.Difference != "" && !j.isMeant(subject) && !j.allowances.allowsAll(subject.Own)
}

// declared is a difference that shows without running anything.
func declared(subject *lang.Affected, reason string) verdict.Claim {
	place := cmp.Or(subject.New, &lang.Place{File: subject.Old.File})
	return verdict.Claim{
		Subject: subject.Name, File: place.File, Line: place.Line, Name: string(verdict.KindUnchanged), Kind: verdict.KindUnchanged, Method: verdict.Static,
		Status: verdict.Failed, Reason: reason,
	}
}

func (j *judge) allowedOwn(subject *lang.Affected) []*lang.Edit {
	return slices.DeleteFunc(slices.Clone(subject.Own), func(edit *lang.Edit) bool { return !j.allowances.edits[edit] })
}

func (j *judge) notExercised(name string, place *lang.Place, reason string) {
	j.report.Change.NotExercised = append(j.report.Change.NotExercised, verdict.Unexercised{Subject: name, File: place.File, Reason: reason})
}

// weighed says what a comparison's result is worth: a difference may be meant, and agreement means little where it missed the change.
func (j *judge) weighed(subject *lang.Affected, compared *verdict.Claim, excused int) verdict.Claim {
	claim := *compared
	if subject.TakesPrivate && claim.Status == verdict.Failed && claim.Counterexample != nil {
		claim.Reason += "; the input has unexported fields, so see that callers can make it"
	}
	switch {
	case claim.Kind == verdict.KindUnchanged && claim.Status == verdict.Failed && !j.Refactor:
		claim.Status, claim.Cure = verdict.Unresolved, "mend it or, if the difference is meant, add --allow "+subject.Name
		for _, edit := range subject.Edits {
			claim.Cause = verdict.Digest(claim.Cause + edit.NewSource)
		}
	case claim.Status.Reaches(verdict.Supported):
		if excused > 0 {
			claim.Status = verdict.Supported
			claim.Scope += fmt.Sprintf("; %d differ only by what is allowed", excused)
		}
		for _, edit := range subject.Own {
			if !j.allowances.edits[edit] {
				j.weighEdit(&claim, edit)
			}
		}
	}
	return claim
}

func (j *judge) weighEdit(claim *verdict.Claim, edit *lang.Edit) {
	missed := slices.DeleteFunc(slices.Clone(edit.Lines), func(line lang.Line) bool { return j.reached[line] })
	untested := j.unrun(missed)
	outside := slices.DeleteFunc(slices.Clone(untested), func(line lang.Line) bool { return !slices.Contains(edit.Outside, line) })
	isMajor := func(line lang.Line) bool { return !slices.Contains(edit.Minor, line) }
	switch {
	case len(missed) == 0 || claim.Status == verdict.Unresolved:
	case len(outside) > 0:
		claim.Status, claim.Cure = verdict.Unresolved, "add a test that does"
		unseen := "output, the environment and the clock"
		if !project.IsPython(outside[0].File) {
			unseen = "output, the environment, the clock and variables that functions share"
		}
		claim.Reason = "only tests judge " + unseen + ", and no passing test runs the changed " + listed(outside)
	case len(missed) == len(edit.Lines) && len(untested) > 0:
		claim.Status, claim.Cure = verdict.Unresolved, "add a test that does"
		claim.Reason = "no generated input reached the change to " + nameOf(placeOf(edit)) + ", and no passing test runs " + listed(untested)
	case len(untested) > 0:
		claim.Status, claim.Cure = verdict.Supported, "add a test that does"
		claim.Reason = "neither a generated input nor a passing test runs all of the changed " + listed(untested)
		if slices.ContainsFunc(untested, isMajor) {
			claim.Status = verdict.Unresolved
		}
	case claim.Reason == "":
		claim.Status, claim.Reason = verdict.Supported, "only tests judge the changed "+listed(missed)
	}
}

// isOnlyAName reports whether a subject is a new constant, all of whose uses were compared.
func (j *judge) isOnlyAName(subject *lang.Affected) bool {
	lines := linesOf(subject.Own)
	return subject.Sort == lang.Constant && len(lines) > 0 && !slices.ContainsFunc(lines, func(line lang.Line) bool { return !j.reached[line] })
}

func exercised(name string, place *lang.Place, scope string) verdict.Claim {
	return verdict.Claim{
		Subject: name, File: place.File, Line: place.Line, Name: string(verdict.KindExercised), Kind: verdict.KindExercised,
		Method: verdict.Tests, Status: verdict.Supported, Scope: scope,
	}
}

// byTests judges code that nothing can be compared with by whether its changed lines were run.
func (j *judge) byTests(name string, place *lang.Place, edits []*lang.Edit, why string) verdict.Claim {
	lines := linesOf(edits)
	claim := exercised(name, place, "has its changed lines run by passing tests")
	claim.Reason = why
	isAltered := slices.ContainsFunc(edits, func(edit *lang.Edit) bool {
		return edit.Old != nil && edit.New != nil && edit.Old.File == edit.New.File
	})
	switch unrun := j.unrun(lines); {
	case len(unrun) > 0:
		claim.Status, claim.Scope, claim.Cure = verdict.Unresolved, "", "add a test or a doctest that does, or a spec"
		if claim.Reason = why + ", and no passing test runs " + listed(unrun); !project.IsPython(place.File) {
			claim.Cure = "add a test that does, or a spec"
		}
	case len(lines) > 0 && slices.ContainsFunc(lines, func(line lang.Line) bool { return !j.tests.Covered[line] }):
		claim.Scope = "has its changed lines run by passing tests or by its callers' comparisons"
	case len(lines) > 0:
	case isAltered && !j.partOf(edits[0]).hasPassed() && !strings.Contains(why, "allowed"):
		claim.Status, claim.Scope, claim.Cure = verdict.Unresolved, "", "add a test that uses it"
		claim.Reason = why + ", and no suite of tests passed"
	default:
		claim.Scope = "has no changed line that a call could run"
	}
	return claim
}

func (j *judge) reachesNothing() verdict.Claim {
	scope := "reaches no public function or class"
	switch changed := len(j.Trees.Changed); {
	case changed == 0:
		scope = "is empty: the work tree is as it is in " + j.report.Change.Base
	case len(j.impact.Reworded) == changed && !slices.ContainsFunc(j.Trees.Changed, func(file string) bool { return languages.Known(file) == nil }):
		scope = "is only to comments, docstrings, annotations or layout"
	}
	claim := exercised("the change", &lang.Place{}, scope)
	claim.Method = verdict.Static
	return claim
}
