package change

import (
	"maps"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/languages"
	"proofmark/internal/lang/python"
)

// judgeUnparsed holds a proposal to the text of each file that did not parse before it, as nothing there can be compared.
func (j *judge) judgeUnparsed() error {
	for _, file := range j.Trees.Changed {
		old, existed := read(j.Trees.Old, file)
		if !existed || slices.ContainsFunc(j.impact.Edits, func(edit *lang.Edit) bool { return edit.Old != nil && edit.Old.File == file }) {
			continue
		}
		parsed, err := j.parsed(file, old)
		if err != nil {
			return err
		}
		if current, _ := read(j.Trees.New, file); !parsed {
			definitions := languages.AuthorOf(file).Definitions
			j.compareTexts(file, definitions(old), definitions(current))
		}
	}
	return nil
}

func (j *judge) parsed(file, old string) (bool, error) {
	if languages.FamilyOf(file) != nil || j.interpreter == nil {
		return !slices.Contains(j.impact.Mended, file), nil
	}
	workspace := python.NewWorkspace(j.ctx, j.interpreter, j.Sandbox, j.Root, j.Secrets)
	defer workspace.Close()
	return workspace.SameMeaning(file, old, old)
}

func (j *judge) compareTexts(file string, old, current map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(old)) {
		place := lang.Place{File: file, Name: name}
		if old[name] == current[name] || strings.HasPrefix(name, "_") || slices.Contains(j.proposal.Specified, place) ||
			j.allowances.allows(name, func(allowed string) bool { return j.allowances.namesPlace(allowed, &place) }) {
			continue
		}
		reason := "it is edited, and its old version cannot be compared with it, as that file did not parse"
		if current[name] == "" {
			reason = "it is gone from " + file
		}
		j.add(verdict.Claim{
			Subject: name, File: file, Name: string(verdict.KindUnchanged), Kind: verdict.KindUnchanged, Method: verdict.Static,
			Status: verdict.Unresolved, Reason: reason, Cure: "undo that or, if it is meant, add --allow " + name,
		})
	}
}
