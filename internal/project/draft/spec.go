package draft

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"proofmark/internal/core/verdict"
	"proofmark/internal/project/patch"
	"proofmark/internal/verify"
)

// Target is a file that is to meet a spec. Both are named from the root with slashes, but a spec outside the project by its absolute path.
type Target struct{ File, Spec string }

// Spec is a target's spec, as it was examined.
type Spec struct {
	Target
	*verify.Survey
	// Text is set if the spec is no file of the project.
	Text *string
	// Lazy lists the lazy functions that meet it.
	Lazy []Lazy
	// Doubt, if its holder sets one, keeps what agrees with the spec at SUPPORTED.
	Doubt *verdict.Doubt
}

// Lazy is a function that shirks its work, and is not refused.
type Lazy struct {
	Function, Body string
	// MayBeMeant says that it does something, and that an oracle does the same.
	MayBeMeant bool
}

func (l Lazy) String() string { return l.Function + ": " + l.Body }

// IsFaulty reports whether the claims of its report find fault with the spec.
func (s *Spec) IsFaulty() bool { return len(s.Report.Claims) > 0 }

// Examine looks for faults in a spec, and tries lazy candidates on it. The text, if any, stands for a file that the project lacks.
func (d *Draft) Examine(ctx context.Context, target Target, text *string) (spec *Spec, err error) {
	spec = &Spec{Target: target, Text: text}
	if text != nil {
		before := d.Original(target.Spec)
		defer func() { err = errors.Join(err, put(d.old, target.Spec, before)) }()
		err = put(d.old, target.Spec, text)
	} else if !filepath.IsAbs(target.Spec) {
		err = d.Include(target.Spec)
	}
	if err != nil {
		return nil, err
	}
	if spec.Survey, err = d.survey(ctx, target); err != nil || spec.IsFaulty() {
		return spec, err
	}
	return spec, d.tryLazy(ctx, spec)
}

func (d *Draft) tryLazy(ctx context.Context, spec *Spec) error {
	against := standIn(spec.Target)
	for _, lazy := range spec.Brief.Lazy {
		if err := d.apply(patch.Patch{{Path: against.File, New: lazy.Source}}); err != nil {
			return err
		}
		request := d.requestFor(against)
		request.Settings.NoProofs, request.Settings.Thorough = true, false
		request.Only = func(function string) bool {
			isKnown := slices.ContainsFunc(spec.Lazy, func(known Lazy) bool { return known.Function == function })
			// Against an oracle, only an empty body says anything of a spec that its user wrote.
			return !isKnown && (lazy.IsEmpty || spec.Text != nil || !slices.Contains(spec.Oracles, function))
		}
		if !slices.ContainsFunc(spec.Functions, request.Only) {
			break
		}
		report, err := verify.Check(ctx, request)
		if err != nil {
			return err
		}
		for _, subject := range report.Subjects {
			if body := lazy.Bodies[subject.Name]; body != "" && request.Only(subject.Name) && subject.Status.Reaches(verdict.Supported) {
				spec.Lazy = append(spec.Lazy, Lazy{subject.Name, body, !lazy.IsEmpty && slices.Contains(spec.Oracles, subject.Name)})
			}
		}
	}
	return nil
}

// Freeze makes some specs the judges of every patch from now on.
func (d *Draft) Freeze(specs []*Spec) error {
	d.frozen = specs
	for _, spec := range specs {
		if d.request.EarlierFor != nil {
			d.witnesses[spec.File] = d.request.EarlierFor(spec.File)
		}
		if spec.Text != nil {
			if err := errors.Join(put(d.old, spec.Spec, spec.Text), put(d.new, spec.Spec, spec.Text)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Thawed returns an error if a file that was frozen is now different in the project.
func (d *Draft) Thawed() error {
	for _, spec := range d.frozen {
		for i, source := range spec.Sources() {
			file := source.Path
			if !filepath.IsAbs(file) {
				file = filepath.Join(d.request.Root, file)
			}
			if now, _ := os.ReadFile(file); string(now) != source.Content && (i > 0 || spec.Text == nil) {
				return fmt.Errorf("%s %w", source.Path, ErrThawed)
			}
		}
	}
	return nil
}

// Sources returns the spec's file, and then those that it imports.
func (s *Spec) Sources() []verdict.Source { return sourcesOf(s.Report, verdict.RoleSpec) }

func sourcesOf(report *verdict.Report, role verdict.Role) []verdict.Source {
	return slices.DeleteFunc(slices.Clone(report.Sources), func(source verdict.Source) bool { return source.Role != role })
}

// Digest is the SHA-256 of the spec's file.
func (s *Spec) Digest() string { return s.Sources()[0].SHA256 }
