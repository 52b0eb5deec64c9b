package python

import (
	"errors"
	"path/filepath"
	"slices"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// freezeSpec makes the spec alone, for a candidate in another language.
func (w *Workspace) freezeSpec(origin lang.Origin) error {
	spec, err := w.loneSpec(origin)
	if err != nil {
		return err
	}
	if problem := spec.entry.problem; problem != nil {
		return &lang.UnreadableSpec{Name: spec.entry.name, Problem: *problem}
	}
	w.Spec, w.programs = spec, []*program{spec}
	return nil
}

func (w *Workspace) loneSpec(origin lang.Origin) (*program, error) {
	if stored := origin.Stored; stored != nil {
		at := slices.IndexFunc(stored.Recipe.Layouts, func(layout verdict.Layout) bool { return layout.Role == verdict.RoleSpec })
		if at < 0 {
			return nil, errors.New("the stored run does not say how its spec is made up, so it cannot be run again")
		}
		return w.restore(stored.Recipe.Layouts[at], stored.Sources)
	}
	path := origin.Spec.Path
	if origin.Spec.Text != nil {
		var err error
		if path, err = w.submit(moduleFile(path, SubmittedSpec), *origin.Spec.Text); err != nil {
			return nil, err
		}
	} else if candidate, err := filepath.Abs(origin.Candidate.Path); err == nil {
		w.hidden = append(w.hidden, candidate)
	}
	entry, err := w.read(path)
	if err != nil {
		return nil, err
	}
	w.hide(entry)
	return w.snapshot(entry, nil, verdict.RoleSpec)
}
