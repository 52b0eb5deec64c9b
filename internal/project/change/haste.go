package change

import (
	"maps"
	"path"
	"slices"
	"strings"

	"proofmark/internal/lang"
)

func (j *judge) isJudged(file string) bool {
	return j.OnlyFiles == nil || slices.Contains(j.OnlyFiles, file)
}

// narrow keeps what the edits in some files reach.
func (j *judge) narrow(impact *lang.Impact) {
	isLeftOut := func(edit *lang.Edit) bool {
		return !slices.ContainsFunc([]*lang.Place{edit.Old, edit.New, {File: edit.Data}}, func(at *lang.Place) bool { return at != nil && j.isJudged(at.File) })
	}
	impact.Edits = slices.DeleteFunc(impact.Edits, isLeftOut)
	isUnreached := func(subject *lang.Affected) bool {
		return !slices.ContainsFunc(subject.Edits, func(edit *lang.Edit) bool { return !isLeftOut(edit) })
	}
	impact.Subjects, impact.Helpers = slices.DeleteFunc(impact.Subjects, isUnreached), slices.DeleteFunc(impact.Helpers, isUnreached)
	impact.Broken = slices.DeleteFunc(impact.Broken, func(problem lang.Problem) bool { return !j.isJudged(problem.At.File) })
	maps.DeleteFunc(impact.Modules, func(file, _ string) bool { return !j.isJudged(file) })
}

// namesReached returns the names by which a test could get at the change.
func namesReached(impact *lang.Impact) (names []string) {
	add := func(places ...*lang.Place) {
		for _, place := range places {
			if place == nil {
				continue
			}
			// Code that defines nothing runs when its file is imported or started.
			top, _, _ := strings.Cut(place.Name, ".")
			if top == "" {
				top = path.Base(strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(place.File, ".py"), "/__init__"), "/__main__"))
			}
			names = append(names, top)
		}
	}
	for _, subject := range impact.Subjects {
		names = append(names, subject.Name)
		add(subject.Old, subject.New)
	}
	for _, edit := range impact.Edits {
		add(edit.Old, edit.New)
	}
	names = append(names, impact.Names...)
	slices.Sort(names)
	return slices.Compact(names)
}
