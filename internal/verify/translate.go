package verify

import (
	"cmp"
	"maps"
	"slices"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
	"proofmark/internal/prove"
)

// translations are both sides of a check as the prover sees them.
type translations struct {
	candidate, spec lang.Translation
	described       *lang.Spec
	isOneModule     bool // the candidate imports nothing of the project
}

// translated fails if importing either side runs anything outside the allow-list.
func (s *session) translated() (*translations, error) {
	if s.translations == nil && s.untranslatable == nil {
		candidate, candidateErr := s.candidate.Translate()
		spec, specErr := s.translatedSpec()
		if s.untranslatable = cmp.Or(candidateErr, specErr); s.untranslatable == nil {
			s.translations = &translations{candidate, spec, s.described, len(s.candidate.Sources()) == 1}
		}
	}
	return s.translations, s.untranslatable
}

// A provable target can be stated to the prover, and can be shown to be pure.
type provable interface {
	statement(t *translations) (prove.Statement, error)
	purity(t *translations) error
}

func (x *subjectTarget) statement(t *translations) (prove.Statement, error) {
	subject := t.subject(x.Subject)
	var err error
	if subject.Candidate, err = t.candidate.Function(x.Name); err != nil {
		return nil, err
	}
	if typed, isTyped := t.candidate.(lang.Typed); isTyped {
		return subject, t.matchTypes(typed, x.Name, subject)
	}
	return subject, cmp.Or(t.matchNamesakes(), t.matchClasses(x.Domain, map[*domain.Domain]bool{}))
}

func (t *translations) subject(x *lang.Subject) *prove.Subject {
	predicates := func(all []lang.Predicate) (translated []prove.Predicate) {
		for _, p := range all {
			f, err := t.spec.FunctionAt(p.At)
			translated = append(translated, prove.Predicate{Code: prove.Code{Function: f, Err: err}, Picks: p.Picks, Class: p.Class})
		}
		return translated
	}
	subject := &prove.Subject{
		Arguments: x.Domain, HasOracle: x.HasOracle, Partial: x.Partial, Frames: t.candidate.Frames,
		Requires: predicates(x.Requires), Ensures: predicates(x.Ensures), Raises: predicates(x.Raises),
		KeepsArguments: !x.IgnoreMutation && (x.HasOracle || !slices.ContainsFunc(x.Ensures, func(p lang.Predicate) bool { return p.TakesAfter })),
	}
	subject.Signature.Function, subject.Signature.Err = t.oracle(x)
	return subject
}

// oracle makes sure that the function at the oracle's place is the one that its name is bound to, with nothing wrapped round it.
func (t *translations) oracle(x *lang.Subject) (*ir.Function, error) {
	f, err := t.spec.Function(x.Name)
	if _, isTyped := t.spec.(lang.Typed); isTyped || err != nil {
		return f, err
	}
	return t.spec.FunctionAt(x.At)
}

func unlike(class string) error {
	return &ir.Unsupported{Construct: "the class " + class + ", which the two files do not define alike"}
}

// matchNamesakes makes sure that a value means the same on both sides, since it becomes the other side's class of its name when it crosses.
func (t *translations) matchNamesakes() error {
	sameNames := func(a, b []string) bool {
		return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
	}
	for _, sides := range [][2]lang.Translation{{t.candidate, t.spec}, {t.spec, t.candidate}} {
		own, others := sides[0].Classes(), sides[1].Classes()
		for _, name := range slices.Sorted(maps.Keys(own)) {
			other, isDefined := others[name]
			_, _, err := sides[1].Class(name)
			if class := own[name]; class != nil && (err != nil || isDefined && (other == nil || !sameNames(class.Fields, other.Fields) || !sameNames(class.Members, other.Members))) {
				return unlike(name)
			}
		}
	}
	return nil
}

// matchClasses makes sure that each class of an argument is one that the IR can hold, on both sides.
func (t *translations) matchClasses(d *domain.Domain, seen map[*domain.Domain]bool) error {
	if seen[d] {
		return nil
	}
	seen[d] = true
	for _, part := range d.Parts {
		if err := t.matchClasses(part, seen); err != nil {
			return err
		}
	}
	name := d.Name
	if d.Value.Kind == value.Enum {
		name = d.Value.Text
	} else if d.Form != domain.Record {
		return nil
	}
	_, inSpec, specErr := t.spec.Class(name)
	_, inCandidate, err := t.candidate.Class(name)
	// A candidate of one module that lacks the class gets a stand-in that it cannot name.
	if err = cmp.Or(err, specErr); err == nil && (!inSpec || !inCandidate && !t.isOneModule) {
		return unlike(name)
	}
	return err
}

func (x *subjectTarget) purity(t *translations) error {
	return cmp.Or(t.candidate.Pure(x.Name), t.specPurity(x.Subject))
}

func (x *subjectTarget) hasPureSpec() bool {
	// A constructor or a Built helper runs too, and is not examined.
	if x.Domain.Holds(domain.Built, domain.Code, domain.Record, domain.NamedTuple, domain.Set, domain.FrozenSet) {
		return false
	}
	spec, err := x.translatedSpec()
	return err == nil && (&translations{spec: spec}).specPurity(x.Subject) == nil
}

func (t *translations) specPurity(x *lang.Subject) (err error) {
	if _, isTyped := t.spec.(lang.Typed); isTyped {
		return t.spec.Pure(x.Name)
	}
	if x.HasOracle {
		err = cmp.Or(t.spec.Pure(x.Name), t.spec.PureAt(x.At))
	}
	for _, predicate := range slices.Concat(x.Requires, x.Ensures, x.Raises) {
		err = cmp.Or(err, t.spec.PureAt(predicate.At))
	}
	return err
}

func (t *translations) specified(name string) *lang.Subject {
	at := slices.IndexFunc(t.described.Subjects, func(subject *lang.Subject) bool { return subject.Name == name && subject.Fault == nil })
	if at < 0 {
		return nil
	}
	return t.described.Subjects[at]
}

func (x *lawTarget) statement(t *translations) (prove.Statement, error) {
	f, err := t.spec.FunctionAt(x.At)
	if err != nil {
		return nil, err
	}
	if _, isTyped := t.candidate.(lang.Typed); isTyped {
		return nil, &ir.Unsupported{Construct: "a law about a port", At: f.At}
	}
	callee := func(stub *ir.Function) (*prove.Subject, error) {
		name, isCandidates := t.spec.Callee(stub)
		if !isCandidates {
			return nil, nil
		}
		subject := &prove.Subject{Frames: t.candidate.Frames}
		if specified := t.specified(name); specified != nil {
			subject = t.subject(specified)
			if err := t.matchClasses(specified.Domain, map[*domain.Domain]bool{}); err != nil {
				return nil, err
			}
		}
		var err error
		subject.Candidate, err = t.candidate.Function(name)
		return subject, err
	}
	return &prove.Law{Arguments: x.Domain, Function: f, Callee: callee}, cmp.Or(t.matchNamesakes(), t.matchClasses(x.Domain, map[*domain.Domain]bool{}))
}

func (x *lawTarget) purity(t *translations) error {
	// Only a law that translates is known to call nothing but the functions that it names.
	_, err := t.spec.FunctionAt(x.At)
	for _, name := range x.Functions {
		if err = cmp.Or(err, t.candidate.Pure(name)); t.specified(name) != nil {
			err = cmp.Or(err, t.specPurity(t.specified(name)))
		}
	}
	return err
}
