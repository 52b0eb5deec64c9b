package change

import (
	"slices"
	"strings"

	"proofmark/internal/lang"
	"proofmark/internal/lang/testrun"
	"proofmark/internal/scratch"
)

// without makes a copy of the new tree in which some edits are undone. If that no longer builds, it excuses nothing.
func (j *judge) without(edits []*lang.Edit) (*scratch.Folder, error) {
	byFile := map[string][]*lang.Edit{}
	for _, edit := range edits {
		byFile[placeOf(edit).File] = append(byFile[placeOf(edit).File], edit)
	}
	plan := testrun.Plan{Tree: j.Trees.New}
	for file, undone := range byFile {
		text, existed := read(j.Trees.Old, file)
		hasOthers := slices.ContainsFunc(j.impact.Edits, func(edit *lang.Edit) bool { return placeOf(edit).File == file && !slices.Contains(undone, edit) })
		if hasOthers || !existed {
			text, _ = read(j.Trees.New, file)
			for _, edit := range undone {
				if edit.New == nil {
					text += "\n" + edit.OldSource + "\n"
				} else if edit.Old != nil {
					text = strings.Replace(text, edit.NewSource, edit.OldSource, 1)
				}
			}
		}
		plan.Restore = append(plan.Restore, testrun.File{Path: file, Content: []byte(text)})
	}
	return testrun.Stage(plan)
}
