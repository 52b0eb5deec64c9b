// Package draft judges patches on a scratch copy of a project: by specs that were frozen beforehand, and by all
// that a diff would ask of the rest. It does not know who wrote a patch, and never writes in the project.
package draft

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/python"
	"proofmark/internal/project"
	"proofmark/internal/project/change"
	"proofmark/internal/project/git"
	"proofmark/internal/project/patch"
	"proofmark/internal/verify"
)

// Draft is two copies of a project: as it was when the draft was opened, and with the patch that is being judged.
type Draft struct {
	// IsAskedFor is as for a change.Proposal.
	IsAskedFor func(name string) bool

	request     change.Request
	settings    project.Settings
	languages   []*lang.Language    // of the targets
	interpreter *python.Interpreter // nil if nothing is in Python
	trees       *git.Trees
	old, new    *os.Root
	listing     *git.Listing
	frozen      []*Spec
	applied     []string // the files in which the copies differ
	witnesses   map[string][]verdict.Witness
	loaded      map[string][]verdict.Source // by the check of each target as it was
}

// Open copies a project. Of the request, what names a base or its results is not used.
func Open(ctx context.Context, request change.Request) (*Draft, error) {
	d := &Draft{request: request, witnesses: map[string][]verdict.Witness{}, loaded: map[string][]verdict.Source{}}
	listing, err := git.List(ctx, request.Root)
	if err != nil {
		return nil, err
	}
	if d.trees, err = listing.CopyTwice(); err != nil {
		return nil, err
	}
	var oldErr, newErr error
	d.old, oldErr = os.OpenRoot(d.trees.Old)
	d.new, newErr = os.OpenRoot(d.trees.New)
	d.listing = listing
	d.settings, err = project.SettingsIn(d.trees.Old, request.Folder)
	if err = errors.Join(oldErr, newErr, err); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close removes the copies.
func (d *Draft) Close() {
	for _, root := range []*os.Root{d.old, d.new} {
		if root != nil {
			root.Close()
		}
	}
	d.trees.Remove()
}

// Root is the project's.
func (d *Draft) Root() string { return d.request.Root }

// Original returns a file as it was, or nil if there was none.
func (d *Draft) Original(file string) *string {
	if info, err := d.old.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > python.MaxSourceBytes {
		return nil
	}
	content, err := d.old.ReadFile(file)
	if err != nil {
		return nil
	}
	return new(string(content))
}

// Include copies a file that the user named, in case git ignores it. One that does not exist is no error.
func (d *Draft) Include(file string) error {
	source := filepath.Join(d.request.Root, file)
	info, err := os.Lstat(source)
	switch {
	case errors.Is(err, fs.ErrNotExist) || d.Original(file) != nil:
		return nil
	case err == nil && info.Size() > python.MaxSourceBytes:
		return fmt.Errorf("%s is larger than the limit of 1 MiB for a source file; split it", file)
	}
	content, err := os.ReadFile(source)
	if err != nil {
		return fmt.Errorf("%s cannot be read (%w); check its path and permissions", file, errors.Unwrap(err))
	}
	return errors.Join(put(d.old, file, new(string(content))), put(d.new, file, new(string(content))))
}

// put removes a file if the content is nil, with the folders that this leaves empty, as those could be imported.
func put(tree *os.Root, file string, content *string) error {
	if content == nil {
		for name := file; name != "." && tree.Remove(name) == nil; {
			name = path.Dir(name)
		}
		return nil
	}
	if err := errors.Join(tree.MkdirAll(path.Dir(file), 0o755), tree.WriteFile(file, []byte(*content), 0o644)); err != nil {
		return fmt.Errorf("%s cannot be written in a copy of the project (%w); check the path and TMPDIR", file, err)
	}
	return nil
}

// apply replaces whatever patch the new copy held.
func (d *Draft) apply(p patch.Patch) error {
	for _, file := range d.applied {
		if err := put(d.new, file, d.Original(file)); err != nil {
			return err
		}
	}
	d.applied = nil
	for _, file := range p {
		d.applied = append(d.applied, file.Path)
		if err := put(d.new, file.Path, &file.New); err != nil {
			return err
		}
	}
	return nil
}

func (d *Draft) copies() *lang.Trees {
	trees := &lang.Trees{Old: d.trees.Old, New: d.trees.New, Changed: slices.Sorted(slices.Values(d.applied)), Env: d.settings.Env, Roots: []string{".", "src"}}
	if d.interpreter != nil {
		trees.Roots = append(trees.Roots, d.interpreter.SourceRoots(d.request.Root)...)
	}
	return trees
}

// requestFor takes the spec and all that it imports from the old copy, where no patch reaches them.
func (d *Draft) requestFor(target Target) verify.Request {
	request := d.request.Request
	request.Trees, request.Candidate, request.Spec = d.copies(), filepath.Join(d.trees.New, target.File), target.Spec
	if !filepath.IsAbs(target.Spec) {
		request.Spec = filepath.Join(d.trees.Old, target.Spec)
	}
	request.Secrets = slices.Concat(request.Secrets, d.placesOf(target.Spec))
	if relative, absolute, isSet := d.settings.Tolerance(target.File); isSet && request.Settings.RelTol == verify.DefaultRelTol && request.Settings.AbsTol == 0 {
		request.Settings.RelTol, request.Settings.AbsTol = relative, absolute
	}
	return request
}

// placesOf returns every path at which a spec might be read.
func (d *Draft) placesOf(spec string) []string {
	if filepath.IsAbs(spec) {
		return []string{spec}
	}
	return []string{filepath.Join(d.request.Root, spec), filepath.Join(d.trees.Old, spec), filepath.Join(d.trees.New, spec)}
}
