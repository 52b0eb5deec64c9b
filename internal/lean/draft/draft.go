// Package draft is the output folder of a prover. It always builds, it never loses a settled obligation, and it
// survives a kill. Provers only propose edits; the gate decides which parts of them stay.
package draft

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lean"
)

// Draft is a tree on its way from a base to a solution. It is not safe for concurrent use.
type Draft struct {
	base   *lean.Base
	folder *folder
	files  lean.Files
	build  *lean.Build
	survey *lean.Survey
	holes  []Hole

	modules  []lean.Module
	imported map[string]lean.Files // by file, once asked for
	pace     time.Duration
}

// Open makes the folder from the base, or goes on from what an earlier run and its user left there.
// The caller must call Close.
func Open(ctx context.Context, base *lean.Base, out string) (*Draft, error) {
	folder, err := openFolder(out, base)
	if err != nil {
		return nil, err
	}
	d := &Draft{base: base, folder: folder}
	if err := d.load(ctx); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Draft) load(ctx context.Context) error {
	files, err := lean.ReadFiles(d.folder.path)
	if err != nil {
		return err
	}
	began := time.Now()
	survey, err := d.base.Survey(ctx, files)
	if err != nil {
		return err
	}
	d.pace = time.Since(began)
	if faults := survey.Faults(); len(faults) > 0 {
		return fmt.Errorf("%s does not pass the check of %s, so nothing in it was changed; mend it, or name another --out\n%s",
			d.folder.path, faults[0].Name, describe(faults[0].File, faults[0].Line, faults[0].Reason))
	}
	for name := range sources(d.base.Files()) {
		if _, ok := files[name]; !ok {
			return fmt.Errorf("%s has lost %s; put it back, or name another --out", d.folder.path, name)
		}
	}
	build, err := d.base.Build(ctx, files)
	if err != nil {
		return err
	}
	d.adopt(files, build, survey)
	return nil
}

func (d *Draft) adopt(files lean.Files, build *lean.Build, survey *lean.Survey) {
	if d.build != nil {
		d.build.Close()
	}
	d.files, d.build, d.survey = files, build, survey
	d.holes, d.modules, d.imported = d.findHoles(), build.Modules(), map[string]lean.Files{}
}

// Close lets another run have the folder.
func (d *Draft) Close() {
	if d.build != nil {
		d.build.Close()
	}
	d.folder.close()
}

// Base returns the project that is being solved.
func (d *Draft) Base() *lean.Base { return d.base }

// Files returns a copy of the tree.
func (d *Draft) Files() lean.Files { return maps.Clone(d.files) }

// Build returns the tree's build, which lasts until the next Apply.
func (d *Draft) Build() *lean.Build { return d.build }

// Report returns the gate's report on the tree.
func (d *Draft) Report() *verdict.Report { return d.survey.Report }

// FinalReport is the gate's report on the folder as it is now, which someone else may have edited.
func (d *Draft) FinalReport(ctx context.Context) (*verdict.Report, error) {
	files, err := lean.ReadFiles(d.folder.path)
	if err != nil {
		return nil, err
	}
	if maps.Equal(sources(files), sources(d.files)) {
		return d.Report(), nil
	}
	return d.base.Check(ctx, files)
}

// Pace is the longest that a build and the gate have taken on a tree that passed.
func (d *Draft) Pace() time.Duration { return d.pace }

// Holes lists all the holes, done or not, those of each module after those of its imports.
func (d *Draft) Holes() []Hole { return slices.Clone(d.holes) }

// Resumed reports whether an earlier run made the folder.
func (d *Draft) Resumed() bool { return d.folder.resumed }

// Swapped lists the definitions whose first filling was replaced, in this run or an earlier one.
func (d *Draft) Swapped() []string { return slices.Clone(d.folder.record.Swapped) }

// Added is a declaration that is not the base's.
type Added struct {
	lean.Declaration
	Text string

	at region
}

// Added lists the lemmas and helpers, imports first. One that is part of another, as a constructor is, is left out.
func (d *Draft) Added() (added []Added) {
	var wholes []region
	for _, hole := range d.holes {
		wholes = append(wholes, hole.at)
	}
	for _, declaration := range d.survey.Added {
		at := d.regionOf(declaration)
		if !slices.ContainsFunc(wholes, func(whole region) bool { return whole.overlaps(at) }) {
			wholes, added = append(wholes, at), append(added, Added{declaration, d.textOf(at), at})
		}
	}
	rank := map[string]int{}
	for i, module := range d.modules {
		rank[module.Name] = i
	}
	slices.SortStableFunc(added, func(a, b Added) int { return rank[a.Module] - rank[b.Module] })
	return added
}

func describe(file string, line int, text string) string {
	if file == "" {
		return text
	}
	return fmt.Sprintf("%s:%d: %s", file, line, text)
}
