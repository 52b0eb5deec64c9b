package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/languages"
	"proofmark/internal/project"
	"proofmark/internal/project/draft"
	"proofmark/internal/project/patch"
	"proofmark/internal/verify"
)

// locateTargets gives each target a file inside the project, and the spec that the user named or keeps beside it.
func (r *run) locateTargets() error {
	r.Targets = slices.Clone(r.Targets)
	for i := range r.Targets {
		target := &r.Targets[i]
		if err := r.locate(target); err != nil {
			return err
		}
		if slices.ContainsFunc(r.Targets[:i], func(other Target) bool { return other.File == target.File }) {
			return fmt.Errorf("%s is named twice; give each file one spec", target.File)
		}
	}
	return nil
}

func (r *run) locate(target *Target) (err error) {
	root := r.draft.Root()
	if target.File == "" {
		if target.File, err = r.fileFor(target.Spec); err != nil {
			return err
		}
	}
	if target.File, err = patch.Confine(root, target.File); err != nil {
		return err
	}
	if known := languages.Known(target.File); known != nil && r.Language != nil && known != r.Language {
		return fmt.Errorf("%s is %s, and the language asked for is %s; leave that out, or name another file", target.File, known.Title, r.Language.Title)
	}
	if err := r.draft.Include(target.File); err != nil {
		return err
	}
	if forbidden, is := errors.AsType[*draft.Forbidden](r.draft.GuardTarget(target.File)); is {
		return fmt.Errorf("%w; name a source file of the project's own code", forbidden)
	}
	if target.Spec == "" {
		target.Spec = project.SpecBeside(filepath.Join(root, target.File))
	}
	switch {
	case r.isFix() && r.draft.Original(target.File) == nil:
		return fmt.Errorf("there is no file %s; check its path, or write it with `proofmark solve`", target.File)
	case r.isFix() && target.Spec == "":
		return fmt.Errorf("%s has no spec to be repaired against; name one with --spec, or start one with `proofmark init`", target.File)
	case target.Spec == "":
		return nil
	}
	// A spec is only read, so it may lie anywhere.
	if inside, err := patch.Confine(root, target.Spec); err == nil {
		target.Spec = inside
	} else if !filepath.IsAbs(target.Spec) {
		target.Spec = filepath.Join(root, target.Spec)
	}
	if target.Spec == target.File {
		return fmt.Errorf("%s is named as its own spec; name another file with --spec", target.File)
	}
	return nil
}

// expectTargets returns a result if this machine cannot run their language.
func (r *run) expectTargets(ctx context.Context) (*Result, error) {
	targets := r.Targets
	if len(targets) == 0 {
		targets = []Target{{File: r.defaultFile("")}}
	}
	err := r.draft.Expect(ctx, targets)
	if missing, is := errors.AsType[*lang.Unavailable](err); is {
		r.stop(verdict.StopSettled, "no code could be run, so none was written")
		return &Result{Report: verify.Unattempted(verify.Request{Candidate: targets[0].File, Settings: r.settings}, missing.Reason)}, nil
	}
	return nil, err
}

// judgedBy returns "" unless a spec's name says which file it judges.
func (r *run) judgedBy(spec string) string {
	if !project.IsNamedAsSpec(spec) {
		return ""
	}
	file := project.JudgedBy(spec, r.draft.Root())
	if r.Language == nil || languages.Of(file) == r.Language {
		return file
	}
	return spec[:strings.LastIndex(spec, "_")] + r.Language.Extensions[0]
}

// fileFor names the file that a spec judges by convention or, if its name does not say, a new solution beside it.
func (r *run) fileFor(spec string) (string, error) {
	root := r.draft.Root()
	inside, err := patch.Confine(root, spec)
	if err != nil {
		inside = filepath.Base(spec)
	}
	if file := r.judgedBy(inside); file != "" {
		return file, nil
	}
	file := filepath.Join(filepath.Dir(inside), r.defaultFile(spec))
	if _, err := os.Lstat(filepath.Join(root, file)); err == nil {
		return "", fmt.Errorf("the name of %s does not say which file it judges, and %s exists; name the file with --out", spec, file)
	}
	return file, nil
}
