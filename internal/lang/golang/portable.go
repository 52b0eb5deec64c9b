package golang

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

const portCure = "use the types of the table for ports in docs/languages.md"

// intake narrows a spec's domain to what one form of a function can be given.
type intake struct {
	*program
	made   map[intakeKey]*domain.Domain
	limits []string // the integer types that left something out
}

type intakeKey struct {
	*domain.Domain
	*shape
}

// Intake implements lang.Portable.
func (p *program) Intake(name string, arguments *domain.Domain) (lang.Intake, *lang.Problem) {
	f := p.function(name)
	if f == nil || len(f.forms) == 0 { // which Misfit and the worker report
		return lang.Intake{Domain: arguments}, nil
	}
	var first *lang.Problem
	for i, each := range f.forms {
		in := &intake{program: p, made: map[intakeKey]*domain.Domain{}}
		narrowed, problem := in.arguments(arguments, each)
		if problem != nil {
			first = cmp.Or(first, problem)
			continue
		}
		if f.prefer(i); len(in.limits) == 0 {
			return lang.Intake{Domain: narrowed}, nil
		}
		return lang.Intake{Domain: narrowed, Limit: "integers that fit " + strings.Join(in.limits, " and ")}, nil
	}
	return lang.Intake{Domain: arguments}, first
}

func (in *intake) arguments(d *domain.Domain, f *form) (*domain.Domain, *lang.Problem) {
	narrowed := *d
	narrowed.Parts = slices.Clone(d.Parts)
	if d.Form == domain.Union { // one for each number of *args
		for i, part := range d.Parts {
			var problem *lang.Problem
			if narrowed.Parts[i], problem = in.arguments(part, f); problem != nil {
				return nil, problem
			}
		}
		return &narrowed, nil
	}
	isSequence := len(d.Parts) > 0 && d.Parts[len(d.Parts)-1].Holds(domain.List, domain.VarTuple, domain.Tuple, domain.Bytes)
	shapes := f.shapesFor(len(d.Parts), isSequence)
	if shapes == nil {
		return nil, &lang.Problem{
			Reason: fmt.Sprintf("takes (%s), where the spec takes %d", in.listed(f), len(d.Parts)), Cure: "give it one parameter for each of the spec's, in order",
			IsObstacle: len(d.Parts) > len(f.parameters) && d.Fields[len(f.parameters)].Optional,
		}
	}
	for i, part := range d.Parts {
		var err error
		if narrowed.Parts[i], err = in.narrow(part, shapes[i]); err != nil {
			return nil, &lang.Problem{Reason: fmt.Sprintf("cannot be given the spec's %s: %v", d.Fields[i].Name, err), Cure: portCure, IsObstacle: true}
		}
	}
	return &narrowed, nil
}

// shapesFor returns the type of each of some arguments, or nil. A variadic parameter takes one sequence, or else all the rest.
func (f *form) shapesFor(count int, endsInSequence bool) []*shape {
	shapes := []*shape{}
	for _, parameter := range f.parameters {
		shapes = append(shapes, parameter.shape)
	}
	if last := len(shapes) - 1; f.spreads(count, endsInSequence) && count >= last {
		return append(shapes[:last:last], slices.Repeat([]*shape{shapes[last].elem}, count-last)...)
	}
	if count != len(shapes) {
		return nil
	}
	return shapes
}

func (f *form) spreads(count int, endsInSequence bool) bool {
	return f.isVariadic && (count != len(f.parameters) || !endsInSequence)
}

func (in *intake) narrow(d *domain.Domain, s *shape) (*domain.Domain, error) {
	if known := in.made[intakeKey{d, s}]; known != nil {
		return known, nil
	}
	switch {
	case s.isClosed || s.kind == opaque:
		return nil, fmt.Errorf("no value of %s can be made", in.spell(s.typ))
	case d.Form == domain.Built:
		return d, nil
	case d.Form == domain.Literal:
		if _, err := in.carry(d.Value, s); !errors.Is(err, lang.ErrOutOfRange) {
			return d, err
		}
		in.limit(s)
		return newDomain(domain.Union), nil
	case s.kind == pointer && s.elem != s && d.Form != domain.Union:
		return in.narrow(d, s.elem)
	}
	narrowed := *d
	narrowed.Parts = slices.Clone(d.Parts)
	in.made[intakeKey{d, s}] = &narrowed
	s = holding(s, formKinds[d.Form])
	shapes, fits := partShapes(d, s)
	if !fits {
		return nil, fmt.Errorf("%s does not stand for %s", in.spell(s.typ), cmp.Or(d.Name, string(d.Form)))
	}
	if d.Form == domain.Int && s.kind == integer {
		least, greatest := s.bounds()
		if d.Min.Kind == value.None || d.Min.Int.Cmp(least) < 0 {
			narrowed.Min = value.OfInteger(least)
			in.limit(s)
		}
		if d.Max.Kind == value.None || d.Max.Int.Cmp(greatest) > 0 {
			narrowed.Max = value.OfInteger(greatest)
			in.limit(s)
		}
	}
	for i, part := range d.Parts {
		var err error
		if narrowed.Parts[i], err = in.narrow(part, shapes[i]); err != nil {
			return nil, err
		}
	}
	return &narrowed, nil
}

func (in *intake) limit(s *shape) {
	for s.kind == pointer {
		s = s.elem
	}
	if name := in.spell(holding(s, value.Int).typ.Underlying()); !slices.Contains(in.limits, name) {
		in.limits = append(in.limits, name)
	}
}

var formKinds = map[domain.Form]value.Kind{
	domain.Int: value.Int, domain.Float: value.Float, domain.Str: value.Str, domain.Bytes: value.Bytes,
	domain.List: value.List, domain.VarTuple: value.List, domain.Tuple: value.List, domain.Dict: value.Dict,
}

// holding returns the type as which an interface holds a kind of value. Any other shape is returned as it is.
func holding(s *shape, held value.Kind) *shape {
	if s.kind != anything {
		return s
	}
	basic := func(kind types.BasicKind) *shape {
		made := &shape{typ: types.Typ[kind]}
		made.setBasic(types.Typ[kind])
		return made
	}
	switch held {
	case value.Bool:
		return basic(types.Bool)
	case value.Int:
		return basic(types.Int)
	case value.Float:
		return basic(types.Float64)
	case value.Str:
		return basic(types.String)
	case value.Bytes:
		return &shape{kind: slice, typ: types.NewSlice(types.Universe.Lookup("byte").Type()), elem: basic(types.Byte)}
	case value.List, value.Tuple:
		return &shape{kind: slice, typ: types.NewSlice(s.typ.Underlying()), elem: s}
	case value.Dict:
		return &shape{kind: table, typ: types.NewMap(types.Typ[types.String], s.typ.Underlying()), key: basic(types.String), elem: s}
	default:
		return s
	}
}

// partShapes returns the type of each part of a domain, and whether the type can stand for the whole.
func partShapes(d *domain.Domain, s *shape) (shapes []*shape, fits bool) {
	each := func(part *shape) []*shape { return slices.Repeat([]*shape{part}, len(d.Parts)) }
	isOfLength := s.kind == slice || s.kind == array && d.MinLength == s.length && d.MaxLength == s.length
	switch d.Form {
	case domain.Union:
		return each(s), true
	case domain.Int:
		return nil, s.kind == integer || s.kind == bigInteger
	case domain.Float:
		return nil, s.kind == float && s.bits == 64
	case domain.Str:
		return nil, s.kind == text
	case domain.Bytes:
		return nil, s.isBytes() && isOfLength
	case domain.List, domain.VarTuple:
		return each(s.elem), isOfLength
	case domain.Tuple:
		return each(s.elem), s.kind == slice || s.kind == array && s.length == len(d.Parts)
	case domain.Set, domain.FrozenSet:
		return each(s.key), s.canBeSet()
	case domain.Dict:
		return []*shape{s.key, s.elem}, s.canBeDict()
	case domain.Record, domain.NamedTuple, domain.TypedDict:
		for _, wanted := range d.Fields {
			own := s.fieldFor(wanted.Name)
			if own == nil || wanted.Optional && d.Form == domain.TypedDict {
				return nil, false
			}
			shapes = append(shapes, own.shape)
		}
		return shapes, s.kind == structure
	default:
		return nil, false
	}
}

// canBeDict leaves out a map whose keys would be told apart by address, or could not be hashed.
func (s *shape) canBeDict() bool {
	return s.kind == table && s.key.find(map[*shape]bool{}, func(part *shape) bool { return part.kind == pointer }) == nil
}

func (s *shape) canBeSet() bool { return s.canBeDict() && (s.isSet() || s.elem.kind == boolean) }
