package draft

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/ledger"
	"proofmark/internal/project/change"
	"proofmark/internal/project/patch"
	"proofmark/internal/verify"
)

// ErrThawed is wrapped when a spec is no longer what was frozen.
var ErrThawed = errors.New("changed after it was frozen; run again when the edits are done")

// Judged is the verdict on a patch.
type Judged struct {
	*verdict.Report
	// MeetsSpecs says that the frozen specs held. Only then is anything else asked of a patch.
	MeetsSpecs bool
}

// Judge holds a patch to the frozen specs, starting from every counterexample so far, and then to the rest of the project.
func (d *Draft) Judge(ctx context.Context, p patch.Patch) (*Judged, error) {
	for _, file := range p {
		if err := d.Guard(file.Path); err != nil {
			return nil, err
		}
	}
	if err := d.apply(p); err != nil {
		return nil, err
	}
	judged := &Judged{Report: verify.NewReport(d.request.Settings), MeetsSpecs: true}
	for _, spec := range d.frozen {
		check, err := d.check(ctx, spec, p)
		if err != nil {
			return nil, err
		}
		judged.MeetsSpecs = judged.MeetsSpecs && check.Status.Reaches(verdict.Supported)
		if check.Status.Reaches(verdict.Supported) {
			check.Grade = 1
		}
		judged.Grade += check.Grade / float64(len(d.frozen))
		Join(judged.Report, check, spec.Doubt)
	}
	if judged.MeetsSpecs && len(p) > 0 {
		if err := d.judgeRest(ctx, judged.Report); err != nil {
			return nil, err
		}
	}
	judged.Conclude()
	return judged, nil
}

// check tries a patch that passes a second time, on inputs that come from its own hash and so cannot have been foreseen.
func (d *Draft) check(ctx context.Context, spec *Spec, p patch.Patch) (*verdict.Report, error) {
	request := d.requestFor(spec.Target)
	request.Grades, request.Earlier = true, d.witnesses[spec.File]
	report, err := verify.Check(ctx, request)
	if err == nil && len(p) > 0 && report.Status.Reaches(verdict.Supported) && report.Status != verdict.Proven {
		request.Settings.Seed, request.Settings.NoProofs = seedOf(p, request.Settings.Seed), true
		var again *verdict.Report
		if again, err = verify.Check(ctx, request); err == nil && !again.Status.Reaches(report.Status) {
			report = again
		} else if err == nil {
			report.Notes = append(report.Notes, fmt.Sprintf("%s also held with the seed %d, which comes from the patch's own hash", spec.File, request.Settings.Seed))
		}
	}
	if err != nil {
		return nil, err
	}
	if len(report.Sources) == 0 { // it could not begin
		return report, nil
	}
	if !slices.EqualFunc(sourcesOf(report, verdict.RoleSpec), spec.Sources(), func(a, b verdict.Source) bool { return a.SHA256 == b.SHA256 }) {
		return nil, fmt.Errorf("the spec %s %w", spec.Spec, ErrThawed)
	}
	if len(p) == 0 {
		d.loaded[spec.File] = sourcesOf(report, verdict.RoleCandidate)
	}
	d.witnesses[spec.File] = ledger.Bounded(slices.Concat(report.Recipe.Found, d.witnesses[spec.File]))
	return report, nil
}

func seedOf(p patch.Patch, seed uint64) uint64 {
	hash := fnv.New32a()
	for _, file := range p {
		_, _ = fmt.Fprintln(hash, file.Path, file.New)
	}
	return seed + 1 + uint64(hash.Sum32())
}

func (d *Draft) judgeRest(ctx context.Context, report *verdict.Report) error {
	request, proposal := d.request, &change.Proposal{IsAskedFor: d.IsAskedFor}
	request.Trees = d.copies()
	for _, spec := range d.frozen {
		proposal.Specs, request.Secrets = append(proposal.Specs, spec.Spec), slices.Concat(request.Secrets, d.placesOf(spec.Spec))
		for _, function := range d.spelling(spec) {
			proposal.Specified = append(proposal.Specified, lang.Place{File: spec.File, Name: function})
		}
	}
	for _, source := range sourcesOf(report, verdict.RoleCandidate) {
		proposal.Loaded = append(proposal.Loaded, source.Path)
	}
	rest, err := change.JudgeProposal(ctx, request, proposal)
	if err != nil {
		return err
	}
	report.Claims, report.Notes = append(report.Claims, rest.Claims...), append(report.Notes, rest.Notes...)
	maps.Copy(report.Tools, rest.Tools)
	note := func(words string, names []string) {
		if names = slices.Compact(names); len(names) > 0 {
			report.Notes = append(report.Notes, words+strings.Join(names, ", "))
		}
	}
	note("compared with the old version, and no difference found: ", proposal.Unchanged)
	note("no spec judges these, beyond their use by what one does: ", proposal.Unjudged)
	for _, allowance := range rest.Change.Allowed {
		note("--allow "+allowance.Name+" let these differ: ", allowance.Covers)
	}
	return d.keepPatched(report, proposal.Loaded)
}

// keepPatched adds to the sources the patched files that no check loaded, so that the record holds the whole patch.
func (d *Draft) keepPatched(report *verdict.Report, loaded []string) error {
	for _, file := range d.applied {
		if slices.Contains(loaded, file) {
			continue
		}
		content, err := d.new.ReadFile(file)
		if err != nil {
			return err
		}
		source := verdict.Source{Role: verdict.RoleCandidate, Path: file, ProjectPath: file, SHA256: verdict.Digest(string(content))}
		source.Fill(string(content))
		report.Sources = append(report.Sources, source)
	}
	return nil
}
