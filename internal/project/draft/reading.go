package draft

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/lang/languages"
	"proofmark/internal/lang/python"
	"proofmark/internal/project"
)

// Sources lists the files that the author of a patch may read: no test, and no spec or copy of one.
func (d *Draft) Sources() []string {
	return slices.DeleteFunc(slices.Clone(d.listing.Files), func(file string) bool {
		isOfUse := d.isInLanguage(file) || path.Ext(file) == ".py" && d.isImportedBySpec(file)
		if !isOfUse || project.IsNamedAsSpec(file) || isTest(file) || project.IsSetAside(file) || strings.Contains("/"+file, "/.") || d.settings.Excludes(file) {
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
	if outline := languages.AuthorOf(file).Outline; outline != nil {
		return outline(text), true, nil
	}
	workspace := d.workspace(ctx)
	defer workspace.Close()
	text, err = workspace.Outline(file, text)
	return text, true, err
}

// Imported lists the project's files that a spec's file imports as it was, and then those that the spec does.
func (d *Draft) Imported(ctx context.Context, spec *Spec) (files []string, err error) {
	sources := spec.Sources()[1:]
	if !IsPython(spec.File) {
		sources = slices.Concat(d.loaded[spec.File], sources)
	} else if d.Original(spec.File) != nil {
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
	if withoutBodies := languages.AuthorOf(spec.File).WithoutBodies; withoutBodies != nil {
		return new(cmp.Or(withoutBodies(*original, spec.Functions), *original)), nil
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
