package change

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/verify"
)

const (
	// Callers whose own text is the same can only pass on a difference of what they call. Where that was compared
	// itself, the nearest few are run, since they may call it with other types. Where it was not, more are.
	maxCallersOfCompared = 12
	maxOtherCallers      = 60

	// Outside Python each file's callers need a build, or a compiler to read their types, so those of fewer files are run.
	maxFilesOfCompared = 3
	maxOtherFiles      = 12

	maxAtOnce = 4
)

// probeName is a name that every module has, so comparing it only imports both versions.
const probeName = "__name__"

// judgeEdited checks the specs, and compares the edited subjects with their old versions. It returns the callers that are left.
func (j *judge) judgeEdited(recording value.Value) (callers []*lang.Affected, err error) {
	if err := j.checkSpecs(); err != nil {
		return nil, err
	}
	var edited []*lang.Affected
	for _, subject := range j.impact.Subjects {
		switch {
		case subject.Old == nil || j.specified[subject] || j.isMeant(subject):
		case !isPython(subject) && (subject.New == nil || subject.Difference != "" || subject.IsSame):
		case subject.Obstacle != "":
			j.compared[subject] = verify.Compared{Obstacle: subject.Obstacle}
		case subject.IsEdited || subject.New == nil:
			edited = append(edited, subject)
		default:
			callers = append(callers, subject)
		}
	}
	return callers, j.compare(edited, recording, false)
}

// compareCallers also imports any other changed module, and compares the private functions that no caller has run.
func (j *judge) compareCallers(callers []*lang.Affected, recording value.Value) error {
	var ofCompared, others []*lang.Affected
	for _, caller := range callers {
		if slices.ContainsFunc(caller.Uses, func(used *lang.Affected) bool { return used.IsEdited && !j.isSettled(used) }) {
			others = append(others, caller)
		} else {
			ofCompared = append(ofCompared, caller)
		}
	}
	if err := j.compare(j.nearest(others, maxOtherCallers, maxOtherFiles), recording, len(others) > maxCallersOfCompared); err != nil {
		return err
	}
	if err := j.compare(append(j.nearest(ofCompared, maxCallersOfCompared, maxFilesOfCompared), j.importProbes()...), recording, true); err != nil {
		return err
	}
	if err := j.compareTables(); err != nil {
		return err
	}
	return j.compare(j.unreachedHelpers(), recording, false)
}

func (j *judge) nearest(callers []*lang.Affected, most, mostFiles int) (chosen []*lang.Affected) {
	if j.hasFailed() {
		mostFiles = 0
	}
	files := map[string]bool{}
	for _, caller := range callers {
		if !isPython(caller) && len(files) < mostFiles {
			files[caller.Old.File] = true
		}
		if (isPython(caller) || files[caller.Old.File]) && len(chosen) < most {
			chosen = append(chosen, caller)
		}
	}
	return chosen
}

// unreachedHelpers are the edited private functions of which no caller's comparison has run all that changed.
func (j *judge) unreachedHelpers() (helpers []*lang.Affected) {
	for _, helper := range j.impact.Helpers {
		edit := helper.Own[0]
		isSettled := slices.ContainsFunc(append([]*lang.Affected{helper}, j.impact.Subjects...), func(subject *lang.Affected) bool {
			claim := j.compared[subject].Claim
			return slices.Contains(subject.Own, edit) && (j.specified[subject] || j.allowances.subjects[subject] || claim != nil && claim.Status == verdict.Failed)
		})
		isUsed := edit.MayRun || slices.ContainsFunc(j.impact.Subjects, func(subject *lang.Affected) bool { return slices.Contains(subject.Own, edit) })
		if isUsed && !isSettled && !j.allowances.edits[edit] && slices.ContainsFunc(edit.Lines, func(line lang.Line) bool { return !j.reached[line] }) {
			helpers = append(helpers, helper)
		}
	}
	return helpers[:min(len(helpers), maxOtherCallers)]
}

// isMeant reports whether all that could make a subject differ is allowed.
func (j *judge) isMeant(subject *lang.Affected) bool {
	return j.allowances.subjects[subject] ||
		subject.Sort != lang.Class && subject.New != nil && len(subject.Edits) > 0 && len(j.allowances.meant(subject)) == len(subject.Edits)
}

func (j *judge) isSettled(subject *lang.Affected) bool {
	return j.compared[subject].Claim != nil || j.allowances.subjects[subject]
}

// importProbes stand for the changed modules that no comparison has imported.
func (j *judge) importProbes() (probes []*lang.Affected) {
	for _, file := range slices.Sorted(maps.Keys(j.impact.Modules)) {
		isOfModule := func(subject *lang.Affected) bool {
			return !isPython(subject) && subject.Module == j.impact.Modules[file]
		}
		isImported := slices.ContainsFunc(probes, isOfModule) || slices.ContainsFunc(j.impact.Subjects, func(subject *lang.Affected) bool {
			_, ran := j.compared[subject]
			return (ran && subject.Obstacle == "" || j.specified[subject]) && (isIn(file, subject) || isOfModule(subject))
		})
		if !isImported && exists(j.Trees.Old, file) && !j.isNoSubject(file) && !slices.Contains(j.impact.Reworded, file) && len(probes) < maxOtherCallers {
			place := &lang.Place{File: file}
			probes = append(probes, &lang.Affected{Module: j.impact.Modules[file], Name: probeName, Sort: lang.Constant, Old: place, New: place})
		}
	}
	return probes
}

// compare gives subjects that are defined together one set of workers, and runs a few sets at once.
func (j *judge) compare(subjects []*lang.Affected, recording value.Value, brief bool) error {
	var order []string
	groups := map[string][]*lang.Affected{}
	for _, subject := range subjects {
		key := fmt.Sprint(subject.Module, " ", subject.Old.File, " ", cmp.Or(subject.New, &lang.Place{}).File, j.allowances.meant(subject))
		if slices.Contains(j.impact.Helpers, subject) { // so that the lines which one that differs has run can be left out
			key += subject.Name
		}
		if groups[key] == nil {
			order = append(order, key)
		}
		groups[key] = append(groups[key], subject)
	}
	var running sync.WaitGroup
	turns, failures := make(chan struct{}, min(runtime.GOMAXPROCS(0), maxAtOnce)), make([]error, len(order))
	for i, key := range order {
		turns <- struct{}{}
		running.Go(func() {
			failures[i] = j.compareGroup(groups[key], recording, brief)
			<-turns
		})
	}
	running.Wait()
	return cmp.Or(failures...)
}

func (j *judge) compareGroup(group []*lang.Affected, recording value.Value, brief bool) error {
	first := group[0]
	comparison := verify.Comparison{Request: j.requestFor(cmp.Or(first.New, first.Old).File), Subjects: group, Allowed: j.allowances.meant(first), Brief: brief}
	if isPython(first) {
		comparison.Recording, comparison.ByName = recording, true
	} else if len(comparison.Allowed) > 0 {
		restored, err := j.without(comparison.Allowed)
		if err != nil {
			return err
		}
		defer restored.Remove()
		comparison.Restored = restored.Path
	}
	versions, err := verify.Compare(j.ctx, comparison)
	if err != nil && !isPython(first) && j.ctx.Err() == nil {
		versions, err = unopened(group, err), nil
	}
	if err != nil {
		return err
	}
	j.note(versions.Runtime, versions.Found, versions.Packages, versions.Solver)
	if result := versions.Subjects[first]; first.Name == probeName {
		j.judgeImport(first, result)
		return nil
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	maps.Copy(j.compared, versions.Subjects)
	if claim := versions.Subjects[first].Claim; slices.Contains(j.impact.Helpers, first) && (claim == nil || claim.Status != verdict.Verified) {
		return nil
	}
	for _, line := range versions.Reached {
		j.reached[line] = true
	}
	return nil
}

// unopened stands for a comparison that could not start. An old version that does not compile leaves the matter to the tests; nothing else does.
func unopened(group []*lang.Affected, cause error) *verify.Versions {
	versions := &verify.Versions{Subjects: map[*lang.Affected]verify.Compared{}}
	for _, subject := range group {
		claim := declared(subject, "could not be compared with its old version: "+cause.Error())
		claim.Status, claim.Method = verdict.NotRun, verdict.Differential
		versions.Subjects[subject] = verify.Compared{Claim: &claim}
		if unreadable := (*lang.UnreadableSpec)(nil); errors.As(cause, &unreadable) {
			versions.Subjects[subject] = verify.Compared{Obstacle: "the old version " + unreadable.Fault + ": " + unreadable.Reason}
		}
	}
	return versions
}

// judgeImport refuses a module that could be imported at BASE and now cannot.
func (j *judge) judgeImport(probe *lang.Affected, result verify.Compared) {
	if claim := result.Claim; claim != nil && claim.Kind == verdict.KindLoads {
		claim.Subject = probe.Module
		j.add(*claim)
	}
}
