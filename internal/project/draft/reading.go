package draft

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/lang/python"
	"proofmark/internal/project"
	"proofmark/internal/project/gate"
)

// Sources lists the Python files that the author of a patch may read: no test, and no spec or copy of one.
func (d *Draft) Sources() []string {
	return slices.DeleteFunc(slices.Clone(d.listing.Files), func(file string) bool {
		if path.Ext(file) != ".py" || strings.HasSuffix(file, project.SpecSuffix) || gate.IsTestFile(file) || strings.Contains("/"+file, "/.") || d.settings.Excludes(file) {
			return true
		}
		content := d.Original(file)
		return content == nil || slices.ContainsFunc(d.frozen, func(spec *Spec) bool { return spec.Sources()[0].Content == *content })
	})
}

// Reading returns what the author of a patch may see of one of Sources. That is an outline if the file is larger than
// the room, or if a spec imports it, since the oracle's work may be done there.
func (d *Draft) Reading(ctx context.Context, file string, room int) (text string, isOutline bool, err error) {
	if text = *d.Original(file); len(text) <= room && !d.isImportedBySpec(file) {
		return text, false, nil
	}
	workspace := d.workspace(ctx)
	defer workspace.Close()
	text, err = workspace.Outline(file, text)
	return text, true, err
}

// Imported lists the project's files that a spec's file imports as it was, and then those that the spec does.
func (d *Draft) Imported(ctx context.Context, spec *Spec) (files []string, err error) {
	sources := spec.Sources()[1:]
	if d.Original(spec.File) != nil {
		workspace := d.workspace(ctx)
		defer workspace.Close()
		workspace.UseTrees(d.copies())
		if err := workspace.Freeze(filepath.Join(d.trees.Old, spec.File), ""); err != nil {
			return nil, err
		}
		sources = slices.Concat(workspace.Candidate.Sources()[1:], sources)
	}
	for _, source := range sources {
		files = append(files, source.ProjectPath)
	}
	return files, nil
}

// Emptied returns a spec's file with no bodies in the functions that the spec judges, or as it is if it does not parse.
func (d *Draft) Emptied(ctx context.Context, spec *Spec) (*string, error) {
	original := d.Original(spec.File)
	if original == nil {
		return nil, nil
	}
	workspace := d.workspace(ctx)
	defer workspace.Close()
	text, err := workspace.WithoutBodies(spec.File, *original, spec.Functions)
	if text == "" {
		return original, err
	}
	if strings.Contains(*original, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if strings.HasPrefix(*original, "\uFEFF") {
		text = "\uFEFF" + text
	}
	return &text, err
}

func (d *Draft) workspace(ctx context.Context) *python.Workspace {
	workspace := python.NewWorkspace(ctx, d.interpreter, d.request.Sandbox, d.request.Root, d.request.Secrets)
	workspace.Sealed = d.request.Sealed
	return workspace
}
