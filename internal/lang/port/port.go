// Package port lets a spec in one language judge a candidate in another.
package port

import (
	"context"
	"maps"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// workspace joins one workspace for each side.
type workspace struct {
	ofCandidate, ofSpec lang.Workspace
	candidate           *candidate
	spec                *spec
}

// Open freezes each side in its own language.
func Open(ctx context.Context, site lang.Site, origin lang.Origin, ofCandidate, ofSpec *lang.Language) (lang.Workspace, error) {
	w, specOnly, candidateOnly := &workspace{}, origin, origin
	specOnly.Candidate.IsForeign, candidateOnly.Spec.IsForeign = true, true
	var err error
	if w.ofSpec, err = ofSpec.Open(ctx, site, specOnly); err != nil {
		return nil, err
	}
	if w.ofCandidate, err = ofCandidate.Open(ctx, site, candidateOnly); err != nil {
		w.ofSpec.Close()
		return nil, err
	}
	own, _ := w.ofCandidate.Sides()
	_, judge := w.ofSpec.Sides()
	w.candidate = newCandidate(own.(lang.Portable))
	w.spec = &spec{Program: judge, candidate: w.candidate}
	return w, nil
}

func (w *workspace) Sides() (lang.Candidate, lang.Program) { return w.candidate, w.spec }

func (w *workspace) Runtime() string { return w.ofCandidate.Runtime() + ", " + w.ofSpec.Runtime() }

func (w *workspace) Packages() map[string]string {
	return joined(w.ofCandidate.Packages(), w.ofSpec.Packages())
}

func (w *workspace) Paths() map[string]verdict.PathKind {
	return joined(w.ofCandidate.Paths(), w.ofSpec.Paths())
}

func (w *workspace) Brief(subjects []*lang.Subject) (lang.Brief, error) {
	return w.ofSpec.Brief(subjects)
}

func (w *workspace) Close() {
	w.ofCandidate.Close()
	w.ofSpec.Close()
}

func joined[V any](first, second map[string]V) map[string]V {
	if len(first) == 0 {
		return second
	}
	both := maps.Clone(first)
	maps.Copy(both, second)
	return both
}
