package port

import (
	"maps"
	"slices"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// Where a spec may give one of several dataclasses, the port's value must show which by itself. To take the
// oracle's word for it would pass a Sub for an Add.

// variant returns the guide by which to read a struct or an object, given all that is declared there and what was settled on.
func (r *reader) variant(got value.Value, declared *domain.Domain, settled guide) guide {
	if settled.declared == nil {
		r.watchUndeclared(got, settled.like)
		return settled
	}
	var best []*domain.Domain
	score := poor
	for _, d := range alternatives(declared) {
		switch fit := suitability(d, got); {
		case d.Form != domain.Record || fit == poor || fit < score:
		case fit > score:
			best, score = []*domain.Domain{d}, fit
		case !slices.ContainsFunc(best, func(other *domain.Domain) bool { return other.Name == d.Name }):
			best = append(best, d)
		}
	}
	switch {
	case len(best) > 1:
		r.ambiguous(got, best[0].Name, best[1].Name)
	case len(best) == 1 && (settled.like == nil || settled.like.Text != best[0].Name):
		return guide{declared: best[0]}
	}
	return settled
}

// watchUndeclared notices when the oracle of a spec with no annotation gives two classes that one value would fit.
func (r *reader) watchUndeclared(got value.Value, like *value.Value) {
	if r.classes[like.Text] == nil {
		r.classes[like.Text] = keysOf(entriesOf(*like))
	}
	if got.Kind == value.Record && lang.Folded(got.Text) == lang.Folded(like.Text) {
		return
	}
	for _, class := range slices.Sorted(maps.Keys(r.classes)) {
		if class != like.Text && hasAll(got, r.classes[class]) && len(r.classes[class]) >= len(r.classes[like.Text]) {
			r.ambiguous(got, like.Text, class)
		}
	}
}

func (r *reader) ambiguous(got value.Value, one, other string) {
	r.unreadable(got, "what the port gives could stand for "+one+" as well as for "+other,
		"name the port's types as the spec's classes, give those classes different fields, or annotate the spec's result")
}
